"""Limits on input, set well above real use. Past one comes a quick refusal."""

MAX_PROBLEM_CHARACTERS = 2_000_000
MAX_FRONT_MATTER_CHARACTERS = 10_000
