"""Prints what code means, in English and in mathematics. Never sees a passage."""
