"""Runs the rules: pure functions from a pair to findings, which need no LLM."""
