"""Drafting with the small local LLM, a line at a time under a grammar."""
