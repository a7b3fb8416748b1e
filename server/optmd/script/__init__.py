"""Reads a script with `ast` and edits its blocks with libcst."""
