"""Rules whose findings follow from a seal, Python's rules or the model's rows."""
