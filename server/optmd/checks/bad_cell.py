"""A cell that the script reads is empty, or holds text where numbers belong."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from optmd.checks.data_files import about_file, failure_of, once_each, taken, well_read
from optmd.checks.finding import Finding, Severity
from optmd.link.anchors import Pair
from optmd.link.loads import Use
from optmd.problem.grid import Column, Grid

CODE = "bad-cell"
_CELLS_FOR_ONE_SLIP = 8


def check_pair(pair: Pair) -> list[Finding]:
    return once_each(
        about_file(pair, use, finding)
        for use, grid in well_read(pair)
        for finding in _faults(pair, use, grid)
    )


def _faults(pair: Pair, use: Use, grid: Grid) -> Iterator[Finding]:
    keys, columns = list(filter(None, map(grid.column, use.keys))), use.columns(grid)
    for column in columns if keys or use.calls("iloc") else ():
        # One text cell makes pandas read all of its column as text, unless the script converts it.
        is_converted = use.calls("astype", "replace") and not failure_of(pair, use)
        if column.slips and not is_converted and column is not grid.columns[0]:
            place = _places(grid, column, column.slips)
            yield Finding(CODE, "error", f"{place} is not a number. Type one there.")
    is_handled = use.calls("dropna", "fillna", "notna", "isna")
    for column in [*keys, *([] if is_handled else columns)]:
        if rows := taken(pair, use, grid, column.gaps):
            severity: Severity = "error" if column.numeric or column in keys else "information"
            place = _places(grid, column, rows)
            yield Finding(CODE, severity, f"{place} is empty. Fill it in, or remove the row.")
    blanks = _blanks(grid, tuple(columns)) if use.calls("stack") and use.calls("dropna") else []
    if blanks and not use.conditions:
        # One blank in a full matrix is more likely forgotten than meant.
        is_odd = len(blanks) == 1 and len(grid.lines) * len(columns) > _CELLS_FOR_ONE_SLIP
        more = f", like {len(blanks) - 1} more," if blanks[1:] else ""
        message = (
            f"{grid.place(*blanks[0])}{more} is empty and so left out. If that is meant, type -."
        )
        yield Finding(CODE, "warning" if is_odd else "information", message)


def _places(grid: Grid, column: Column, rows: Sequence[int]) -> str:
    more = f", like {len(rows) - 1} more in that column," if rows[1:] else ""
    return grid.place(rows[0], column) + more


@lru_cache(maxsize=64)
def _blanks(grid: Grid, columns: tuple[Column, ...]) -> list[tuple[int, Column]]:
    """Neither a dash nor the diagonal of a matrix is a blank."""
    return [
        (row, column)
        for column in columns
        for row in column.gaps
        if not column.texts[row] and grid.columns[0].texts[row] != column.name
    ]
