"""Solves models in a child process, and puts the answers into words and tables."""
