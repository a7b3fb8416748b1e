"""Drafting and verifying with a large LLM: a prompt and a typed reply each."""
