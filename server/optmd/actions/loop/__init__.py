"""The alignment loop: draft, verify, correct, debug and seal."""
