"""Runs Gurobi in a child process."""
