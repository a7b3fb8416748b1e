"""Matches a block's numbers, terms and sense with its passage, for the rules."""
