"""Links an existing script to a problem."""
