"""Code that stops with an error when the script is run."""

from collections.abc import Iterator

from optmd.algebra.code import to_code
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.terms import parts_of
from optmd.algebra.tree import Const, Expr, Index, Name
from optmd.checks.finding import Finding, Severity, finding_at
from optmd.checks.structure.expansion import failures
from optmd.checks.structure.shape import axes_of
from optmd.link.anchors import Anchor, Pair

LONGEST_CODE_SHOWN = 60
_REMEDIES = {
    "missing-key": " Check its keys and the range of the loop.",
    "strict-inequality": " For whole numbers, move the limit by 1.",
    "unknown-name": "",
    "invalid": "",
}


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    errors = (error for error in failures(pair, anchor, *_REMEDIES) if not is_a_lookup(error))
    yield from filter(None, (stopping(pair, anchor, error) for error in errors))


def is_a_lookup(error: EvaluationError) -> bool:
    """A label is missing, and no key was miscounted. `unmatched_labels` reports it, once."""
    keys = error.node.keys if isinstance(error.node, Index) else ()
    parts = [part for key in keys for part in parts_of(key)]
    return error.key is not None and all(isinstance(part, Name | Const) for part in parts)


def stopping(pair: Pair, anchor: Anchor, error: EvaluationError) -> Finding | None:
    is_from_a_file = "file" in axes_of(pair).figures.dependencies(error.node)
    if is_from_a_file and (anchor.kind == "parameter" or error.kind == "invalid"):
        return None  # The rules on data files know the cell that is at fault.
    code = to_code(error.node) if isinstance(error.node, Expr) else ""
    place = f" at `{code}`" if 0 < len(code) <= LONGEST_CODE_SHOWN else ""
    message = f"The script would stop{place}: {error.message}.{_REMEDIES[error.kind]}"
    severity: Severity = "warning" if error.kind == "invalid" else "error"
    return finding_at(pair, error.node, "would-raise", message, severity=severity)
