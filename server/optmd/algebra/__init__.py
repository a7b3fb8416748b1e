"""The algebra tree, its normal form, its values, and its printing as code."""
