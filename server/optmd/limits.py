"""Limits on input, set well above real use. Past one comes a quick refusal."""

MAX_PROBLEM_CHARACTERS = 2_000_000
MAX_FRONT_MATTER_CHARACTERS = 10_000

MAX_SCRIPT_CHARACTERS = 5_000_000
MAX_ANCHORS = 10_000
MAX_NESTING = 200  # Levels of brackets and operators in one expression.
# Loop steps spent on one value or row, and the size of one collection or variable.
MAX_EXPANSION = 2_000_000
MAX_REMEMBERED_ANCHORS = 30_000

SOLVE_SECONDS = 300.0  # Unless the user sets another limit.
EXPLAIN_SECONDS = 20.0  # For each step of explaining why there is no plan.
MAX_DATA_FILE_BYTES = 100_000_000  # Of a workbook, once unpacked.
COMPARED_ROWS = 50_000  # Rows, or variables, of a model whose two readings are compared.
COMPARE_SECONDS = 15.0  # For each anchor.
MAX_TRACED_VALUES = 50_000  # In one parameter; a larger one is left to an LLM.
MAX_RULE_CHARACTERS = 800  # The wording rules do not read a longer sentence.
MAX_TRACED_PAIRS = 10_000  # A parameter's values, times the numbers in the prose that it quotes.
