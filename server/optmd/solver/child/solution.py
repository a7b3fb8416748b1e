"""Steps that every solver shares in reporting a solution, so that all report alike."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from optmd.solver.child.interface import BadRequest
from optmd.solver.child.results import ConstraintResult, Key, RowLocation, RowResult

TOLERANCE = 1e-6  # For feasibility.
# The barrier method stops a little short of a limit, and further from a large one.
LARGEST_NOISE = 1e-3
ROUND_OFF = 1e-14


class RowSensitivity(NamedTuple):
    """A row's slack and dual value, as the solver gives them."""

    location: RowLocation
    equation: bool
    rhs: float
    slack: float  # Of either sign.
    dual: float | None  # How the objective moves when the right-hand side grows by 1.
    smaller_side: Callable[[], float]  # Its value at the plan. Slow, and seldom needed.


def label_of(name: str, key: Key) -> str:
    """How one variable is named in JSON and in messages: `make[H20,3]`."""
    return f"{name}[{','.join(map(str, key))}]" if key else name


def tidy(value: float) -> float:
    """The value without the solver's round-off, which turns 12 into 11.999999999998."""
    return float(f"{round(value, 9):.12g}") + 0.0


def constraint_results(rows: Iterable[RowSensitivity]) -> list[ConstraintResult]:
    """Groups the rows by block, in the script's order, and takes tiny slacks for 0."""
    groups: dict[str | int, list[RowSensitivity]] = defaultdict(list)
    for row in rows:
        groups[row.location["block"] or row.location["line"]].append(row)
    results: list[ConstraintResult] = []
    for group in sorted(groups.values(), key=lambda group: group[0].location["line"]):
        found = [*map(_row_result, group)]
        at = min(range(len(found)), key=lambda at: (found[at]["equation"], found[at]["slack"]))
        results.append({"rows": found, "usage": _usage(group[at])})
    return results


def _row_result(row: RowSensitivity) -> RowResult:
    return {
        "location": row.location,
        "slack": _slack(row),
        "shadow_price": row.dual if row.equation or row.dual is None else abs(row.dual),
        "equation": row.equation,
    }


def _slack(row: RowSensitivity) -> float:
    noise = min(TOLERANCE * max(1.0, abs(row.rhs)), LARGEST_NOISE) + ROUND_OFF * abs(row.rhs)
    return tidy(abs(row.slack)) if abs(row.slack) > noise else 0.0


def _usage(row: RowSensitivity) -> float:
    """The smaller side of the row over its larger side."""
    if not (slack := _slack(row)):
        return 1.0
    smaller = row.smaller_side()
    return smaller / (smaller + slack)


def values_by_column(
    plan: Mapping[str, float], labels: Mapping[int, tuple[str, Key]]
) -> dict[int, float]:
    """Matches the user's plan to the columns, each of which has a name and a key.

    If the plan names one variable of a family, the family's others are 0.
    """

    def loosely(label: str) -> str:
        return "".join(label.split()).casefold()

    exact = {label_of(name, key): column for column, (name, key) in labels.items()}
    loose = {loosely(label): column for label, column in exact.items()}
    given = {}
    for label, value in plan.items():
        column = exact.get(label, loose.get(loosely(label)))
        if column is None:
            examples = {name: label_of(name, key) for name, key in labels.values()}
            raise BadRequest(
                f"The plan has {label}, which is no variable of the model. "
                f"Its variables are named like {', '.join([*examples.values()][:8])}."
            )
        given[column] = value
    named = {labels[column][0] for column in given}
    return {column: given.get(column, 0.0) for column, (name, _) in labels.items() if name in named}
