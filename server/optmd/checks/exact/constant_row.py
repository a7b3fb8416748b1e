"""A constraint with no variable left in it. gurobipy adds it without a word."""

from collections.abc import Iterator

from optmd.algebra.rows import Row
from optmd.checks.finding import Finding, finding_at
from optmd.checks.structure.expansion import expansions_of
from optmd.explain.figures import label
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint",)
TOLERANCE = 1e-6  # Gurobi's, for feasibility.


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for trial in expansions_of(pair, anchor):
        constant = [row for row in trial.rows if not row.body.terms and not row.when]
        if not (trial.is_complete and constant):
            continue
        if broken := next(filter(_is_broken, constant), None):
            place = ", ".join(
                f"{index} = {label(value)}" for index, value in broken.indices.items()
            )
            message = (
                f"{f'For {place} this' if place else 'This'} constraint has no variable in it and"
                " is false, so no plan can satisfy the model. A sum in it may be empty."
            )
            yield finding_at(pair, trial.statement, "constant-row", message)
        elif len(constant) == len(trial.rows):
            message = (
                "This constraint has no variable left in it, so it restricts nothing. A sum may be"
                " empty, its terms may cancel, or data may stand where a variable should."
            )
            yield finding_at(pair, trial.statement, "constant-row", message)


def _is_broken(row: Row) -> bool:
    is_too_high, is_too_low = row.rhs < -TOLERANCE, row.rhs > TOLERANCE
    return (is_too_high and row.sense != ">=") or (is_too_low and row.sense != "<=")
