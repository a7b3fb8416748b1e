"""Code that stops with an error when the script is run."""

from collections.abc import Iterator

from optmd.algebra.code import to_code
from optmd.algebra.tree import Expr
from optmd.checks.finding import Finding, finding_at
from optmd.checks.structure.shape import axes_of
from optmd.checks.structure.trial import failures
from optmd.link.anchors import Anchor, Pair

LONGEST_CODE_SHOWN = 60
_REMEDIES = {
    "missing-key": " Check its keys and the range of the loop.",
    "strict-inequality": " For whole numbers, move the limit by 1.",
    "unknown-name": "",
    "invalid": "",
}


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for error in failures(pair, anchor, *_REMEDIES):
        is_from_a_file = "file" in axes_of(pair).figures.traits(error.node)
        if is_from_a_file and (anchor.kind == "parameter" or error.kind == "invalid"):
            continue  # The rules on data files know the cell that is at fault.
        code = to_code(error.node) if isinstance(error.node, Expr) else ""
        place = f" at `{code}`" if 0 < len(code) <= LONGEST_CODE_SHOWN else ""
        message = f"The script would stop{place}: {error.message}.{_REMEDIES[error.kind]}"
        yield finding_at(
            pair,
            error.node,
            "would-raise",
            message,
            severity="warning" if error.kind == "invalid" else "error",
        )
