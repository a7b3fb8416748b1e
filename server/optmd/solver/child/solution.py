"""Reports how tight each constraint is, in the same way whichever solver found the plan."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

TOLERANCE = 1e-6  # For feasibility, as Gurobi has it.
# The barrier method stops a little short of a limit, and further from a large one.
LARGEST_NOISE = 1e-3
ROUND_OFF = 1e-14


class RowSensitivity(NamedTuple):
    place: dict[str, Any]
    slack: float
    shadow_price: float | None
    equation: bool
    smaller_side: Callable[[], float]  # Reading a row is slow, and few are needed.


def tidy(value: float) -> float:
    """Without the solver's round-off, which turns 12 into 11.999999999998."""
    return float(f"{round(value, 9):.12g}") + 0.0


def denoised_slack(slack: float, limit: float) -> float:
    noise = min(TOLERANCE * max(1.0, abs(limit)), LARGEST_NOISE) + ROUND_OFF * abs(limit)
    return tidy(abs(slack)) if abs(slack) > noise else 0.0


def tightness_by_block(rows: Iterable[RowSensitivity]) -> list[dict[str, Any]]:
    groups: dict[str | int, list[RowSensitivity]] = {}
    for row in rows:
        groups.setdefault(row.place["block"] or row.place["line"], []).append(row)
    return [
        {
            "rows": [row[:4] for row in group],
            "usage": _usage(min(group, key=lambda row: (row.equation, row.slack))),
        }
        for group in sorted(groups.values(), key=lambda group: group[0].place["line"])
    ]


def _usage(row: RowSensitivity) -> float:
    """The smaller side of the row over its larger side."""
    if not row.slack:
        return 1.0
    smaller = row.smaller_side()
    return smaller / (smaller + row.slack)
