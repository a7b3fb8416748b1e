"""A script as values, and the comments that optmd keeps in it."""
