"""Reads a problem's Markdown into sentences and tables, and finds quotes in it."""
