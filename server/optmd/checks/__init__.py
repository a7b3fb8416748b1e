"""One file per finding. Pure functions that need no LLM."""
