"""An exception from the script: where it arose, and its message with and without data."""

import re
import traceback
from typing import Any

from optmd.solver.child.gurobi.recorder import QUADRATIC_RANGE
from optmd.solver.child.results import ScriptError

# A message can quote a label or a figure from a data file in any way, so only words known to be
# harmless are kept: these, and those of the script itself.
WORDS_OF_ERRORS = """
a ambiguous an and are argument arguments array associated at attribute be between bool bound by
call callable can cannot column columns concatenate constr constraint constraints convert could
dataframe defined dict directory division divisor do does duplicate empty enough error expected
expression file float for found function generator genexpr gurobipy got has have in index indicator
indices inequality inf infinity instances int integer integers interpreted invalid is it iterable
key keys keyword length linear linexpr list literal local many missing model module modulo multiply
must name named nan nlexpr no non none nonetype not nonlinear number numeric object of on only
operand operation or out parse position positional quadexpr quadratic range real required retrieve
s sequence series set slices str string subscriptable such support supported takes tempconstr the
to too truth tuple tupledict type unable unexpected unhashable unpack unsupported value values var
variable variables where with zero
"""
HINTS = {
    "NotImplementedError": "gurobipy has no strict <, >, max() or min() on expressions",
    "EOFError": "nobody can answer input() while optmd runs the script",
}
# These quote no data, so an LLM may see them whole.
NEEDS_VERSION_14 = (
    "Nonlinear constraints must take the form y=f(x)",
    "Objective must be linear or quadratic",
)


def describe(
    error: BaseException, filename: str, source: str, blocks: dict[int, str]
) -> ScriptError:
    lines = [
        line for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == filename
    ]  # fmt: skip
    kind, text = type(error).__name__, str(error)
    if isinstance(error, SyntaxError) and error.filename == filename:
        lines, text = [error.lineno or 0], error.msg
    line = next((line for line in reversed(lines) if line in blocks), lines[-1] if lines else 0)
    redacted = _redact(text, source)
    if isinstance(error, KeyError) and error.args:
        text = f"there is no entry for {error.args[0]!r}"
        redacted = f"there is no entry for a key of the form {_shape(error.args[0])}"
    elif kind in HINTS and (not text or kind == "EOFError"):
        text = redacted = HINTS[kind]
    elif text in NEEDS_VERSION_14:
        text = redacted = (
            f"{text} before Gurobi 14; set a new, free variable equal to the nonlinear term, and "
            "use that"
        )
    elif text == QUADRATIC_RANGE:
        redacted = text
    return {
        "anchor": blocks.get(line),
        "line": line,
        "message": f"{kind}: {text[:500]}",
        "redacted": f"{kind}: {redacted[:500]}",
    }


def _redact(text: str, source: str) -> str:
    harmless = set(re.findall(r"[^\W\d]\w*", f"{WORDS_OF_ERRORS} {source}".casefold()))
    kept = re.sub(r"\w+", lambda word: word[0] if word[0].casefold() in harmless else "…", text)
    return re.sub(r"…(\W{0,2}…)+", "…", kept)


def _shape(key: Any) -> str:
    return f"({', '.join(map(_shape, key))})" if isinstance(key, tuple) else type(key).__name__
