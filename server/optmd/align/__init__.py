"""The alignment loop and the actions users ask for. Returns texts; writes nothing."""
