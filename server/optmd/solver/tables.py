"""Lays the plan out as tables for reading."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from optmd.explain.figures import unit_words
from optmd.solver.answer import Answer, Decision, figure
from optmd.solver.child.results import Key

NOISE = 1e-6
MOST_COLUMNS = 16
MOST_ROWS = 60
FEW = 20  # Up to this many values, zeros are worth a row each.


class PlanTable(NamedTuple):
    title: str
    anchor: str | None
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    labels: int  # How many of the first columns hold labels, and not values.
    footnote: str = ""


def tables_of(answer: Answer) -> list[PlanTable]:
    plan = [*map(_denoised, answer.plan)]
    singles = [decision for decision in plan if not decision.axes]
    tables = [_table(decision) for decision in plan if decision.axes]
    if singles:
        rows = [
            (each.name, _cell(each, each.values[()]), each.about or unit_words(each.unit))
            for each in singles
        ]
        width = 3 if any(row[2] for row in rows) else 2
        columns, cut = ("decision", "value", "")[:width], tuple(row[:width] for row in rows)
        tables.insert(0, PlanTable("", singles[0].anchor, columns, cut, 1))
    return [_cut(table) for table in tables]


def _table(decision: Decision) -> PlanTable:
    remark = ", ".join(filter(None, [decision.about, unit_words(decision.unit)]))
    title = f"{decision.name} ({remark})" if remark else decision.name
    grid = _choices(decision) or _matrix(decision) or _list(decision)
    return grid._replace(title=title, anchor=decision.anchor)


def _choices(decision: Decision) -> PlanTable | None:
    """If binary variables pick one label of their last key, a grid that shows that label."""
    chosen = [key for key, value in decision.values.items() if value]
    cells = {key[:-1]: str(key[-1]) for key in chosen}
    if not decision.binary or len(decision.axes) < 3 or len(cells) < len(chosen):
        return None
    return _grid(decision.axes[:-1], [key[:-1] for key in decision.values], cells)


def _matrix(decision: Decision) -> PlanTable | None:
    if len(decision.axes) < 2:
        return None
    cells = {key: _cell(decision, value) for key, value in decision.values.items() if value}
    return _grid(decision.axes, decision.values, cells)


def _grid(axes: Sequence[str], keys: Iterable[Key], cells: dict[Key, str]) -> PlanTable | None:
    keys = list(keys)
    heads, tails = [*dict.fromkeys(k[:-1] for k in keys)], [*dict.fromkeys(k[-1] for k in keys)]
    if len(tails) > MOST_COLUMNS:
        return None
    # Two keys over one set, as in a route, take the same order.
    if set(tails) == {head[-1] for head in heads} and len(axes) == 2:
        tails = [head[0] for head in heads]
    rows = [(*map(str, head), *(cells.get((*head, tail), "·") for tail in tails)) for head in heads]
    labels = len(axes) - 1
    used = rows if len(rows) <= FEW else [row for row in rows if set(row[labels:]) != {"·"}]
    corner = f"{axes[-2]} \\ {axes[-1]}" if axes[-1] else axes[-2]
    columns = (*axes[:-2], corner.strip(), *map(str, tails))
    return PlanTable("", None, columns, tuple(used), labels, _zeros(len(rows) - len(used)))


def _list(decision: Decision) -> PlanTable:
    values = decision.values
    shown = {key: value for key, value in values.items() if value or len(values) <= FEW}
    rows = tuple((*map(str, key), _cell(decision, value)) for key, value in shown.items())
    columns = (*decision.axes, decision.name)
    return PlanTable("", None, columns, rows, len(decision.axes), _zeros(len(values) - len(shown)))


def _cell(decision: Decision, value: float) -> str:
    return ("yes" if value else "no") if decision.binary else figure(value)


def _denoised(decision: Decision) -> Decision:
    """The decision with values within the solver's tolerance of 0 set to 0."""
    values = {key: value if abs(value) > NOISE else 0 for key, value in decision.values.items()}
    return replace(decision, values=values)


def _zeros(count: int) -> str:
    return f"{count:,} rows of zeros are left out." if count else ""


def _cut(table: PlanTable) -> PlanTable:
    if len(table.rows) <= MOST_ROWS:
        return table
    more = f"{len(table.rows) - MOST_ROWS:,} more rows: `optmd solve --out` writes them all."
    return table._replace(rows=table.rows[:MOST_ROWS], footnote=f"{more} {table.footnote}".strip())
