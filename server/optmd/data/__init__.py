"""Tables and data files: reading them, describing them, and references to them."""
