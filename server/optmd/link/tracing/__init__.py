"""Traces each of a parameter's values to its place in the problem."""
