"""Rules on the data files that a script reads."""
