"""Python tests a variable before it has a value, and finds it true."""

from collections.abc import Iterator

from optmd.checks.finding import Finding, finding_at
from optmd.checks.structure.expansion import failures
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint", "objective", "definition", "variable")


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for error in failures(pair, anchor, "variable-as-condition"):
        message = (
            "A variable has no value while the model is built, so Python takes this as always"
            " true. Multiply by the variable, or use an indicator, `gp.and_` or `gp.or_`."
        )
        yield finding_at(pair, error.node, "variable-as-condition", message, severity="error")
