"""What users ask for. Actions return new texts, and the caller saves them."""
