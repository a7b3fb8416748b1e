"""Code that all drafting methods share: prompts, masking, and turning drafts into blocks."""
