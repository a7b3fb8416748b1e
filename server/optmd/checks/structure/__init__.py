"""The shape of a block (its indices, terms, units and rows), for the rules that judge it."""
