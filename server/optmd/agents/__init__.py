"""One question to an LLM each: a prompt and a typed reply."""
