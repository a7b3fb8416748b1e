"""The steps that actions share and that need no LLM: guards, patches and sealing."""
