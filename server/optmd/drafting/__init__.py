"""What every way of drafting shares: prompts, masking, and turning drafts into blocks."""
