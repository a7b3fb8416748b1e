"""Limits on input, set well above real use. Past one comes a quick refusal."""

MAX_PROBLEM_CHARACTERS = 2_000_000
MAX_FRONT_MATTER_CHARACTERS = 10_000

SCRIPT_CHARACTERS = 5_000_000
ANCHORS = 10_000
NESTING = 200  # Levels of brackets and operators in one expression.
# Loop steps spent on one value or row, and the size of one collection or variable.
EXPANSION = 2_000_000
