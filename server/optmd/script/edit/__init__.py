"""Edits a script's blocks, leaving every other byte alone."""
