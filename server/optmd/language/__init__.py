"""Reads English: sentences, numbers, units, nouns, limits and comparisons."""
