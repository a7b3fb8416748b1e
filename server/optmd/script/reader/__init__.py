"""Reads a script with `ast` into the algebra tree. None of it is run."""
