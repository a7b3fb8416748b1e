"""The prompts, as Jinja templates."""
