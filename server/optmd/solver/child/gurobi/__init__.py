"""Runs a script, or compares two readings, with Gurobi."""
