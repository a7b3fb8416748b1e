"""Reads a problem: sentences, quantities, tables and data files."""
