"""A cell that the script reads is empty, or holds text where numbers belong."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from optmd.checks.data.data_files import (
    ByIdentity,
    about_file,
    failure_of,
    once_each,
    taken,
    well_read,
)
from optmd.checks.finding import Finding, Severity
from optmd.data.grid import Column, Grid
from optmd.link.anchors import Pair
from optmd.link.loads import Use, all_uses
from optmd.link.tracing.entries import Entry, Position, entries_of

CODE = "bad-cell"
_CELLS_FOR_ONE_SLIP = 8
_NOT_A_LABEL = re.compile(r"-?(?:0|[1-9]\d*)(?:[.,]\d+)?|n/a", re.IGNORECASE)


def check_pair(pair: Pair) -> list[Finding]:
    return once_each(
        about_file(pair, use, finding) for use in all_uses(pair) for finding in _faults(pair, use)
    )


def _faults(pair: Pair, use: Use) -> Iterator[Finding]:
    grid = well_read(pair).get(use)
    # A first row with text in place of its numbers looks like the header, and hides the real one.
    is_misjudged = grid and use.loading.is_table and not all(map(grid.column, use.named))
    if grid:
        yield from _in_cells(pair, use, grid)
    if (is_misjudged or not (grid or use.loading.is_table)) and not failure_of(pair, use):
        entry = _odd_entry(ByIdentity(pair.evaluator.symbol(use.name)))
        if entry:
            fault = "is text, not a number" if isinstance(entry.value, str) else "has no value"
            message = f"In {use.loading.path}, `{entry.named(use.name)}` {fault}."
            yield Finding(CODE, "warning", message)


@lru_cache(maxsize=64)
def _odd_entry(held: ByIdentity) -> Entry | None:
    """For data whose cells have no place that can be named."""
    for entry in entries_of(held.value, None):
        value = entry.value
        is_a_label = entry.key and isinstance(entry.key[-1], Position)
        is_text = isinstance(value, str) and not is_a_label and _NOT_A_LABEL.fullmatch(value)
        if value is None or is_text or (isinstance(value, float) and math.isnan(value)):
            # One word makes pandas read the numbers around it as text too.
            return next(_words_in(held), entry) if is_text else entry
    return None


def _words_in(held: ByIdentity) -> Iterator[Entry]:
    texts = (entry for entry in entries_of(held.value, None) if isinstance(entry.value, str))
    return (e for e in texts if len(e.key) == 1 and not _NOT_A_LABEL.fullmatch(e.value))


def _in_cells(pair: Pair, use: Use, grid: Grid) -> Iterator[Finding]:
    keys, columns = list(filter(None, map(grid.column, use.keys))), use.columns(grid)
    is_a_matrix = use.calls("stack", "iloc") and any(column.numeric for column in columns)
    # One text cell makes pandas read all of its column as text, unless the script converts it.
    is_converted = use.calls("astype", "replace") and not failure_of(pair, use)
    for column in columns if (keys or use.calls("iloc", "tolist")) and not is_converted else ():
        slips = _text_rows(grid, column, is_a_matrix)
        if slips and column is not grid.columns[0]:
            place = _places(grid, column, slips)
            yield Finding(CODE, "error", f"{place} is not a number. Type one there.")
    is_handled = use.calls("dropna", "fillna", "notna", "isna")
    for column in [*keys, *([] if is_handled else columns)]:
        if rows := taken(pair, use, grid, column.gaps):
            # Some labels, such as a job's predecessor, may rightly be blank.
            is_optional = column not in keys and not column.numeric and len(rows) < len(grid.lines)
            severity: Severity = "information" if is_optional else "error"
            place = _places(grid, column, rows)
            yield Finding(CODE, severity, f"{place} is empty. Fill it in, or remove the row.")
    blanks = (
        grid.cached((CODE, *columns), lambda: _blanks(grid, columns))
        if use.calls("stack") and use.calls("dropna")
        else []
    )
    if blanks and not use.conditions:
        # One blank in a full matrix is more likely forgotten than meant.
        is_odd = len(blanks) == 1 and len(grid.lines) * len(columns) > _CELLS_FOR_ONE_SLIP
        more = f", like {len(blanks) - 1} more," if blanks[1:] else ""
        message = (
            f"{grid.place(*blanks[0])}{more} is empty and so left out. If that is meant, type -."
        )
        yield Finding(CODE, "warning" if is_odd else "information", message)


def _text_rows(grid: Grid, column: Column, needs_numbers: bool) -> Sequence[int]:
    """JSON can hold a whole column of numbers as text."""
    is_quoted = grid.line_word == "record" and all(map(_NOT_A_LABEL.fullmatch, column.texts[:100]))
    return column.text_rows if column.numeric or needs_numbers or is_quoted else ()


def _places(grid: Grid, column: Column, rows: Sequence[int]) -> str:
    more = f", like {len(rows) - 1} more in that column," if rows[1:] else ""
    return grid.place(rows[0], column) + more


def _blanks(grid: Grid, columns: Sequence[Column]) -> list[tuple[int, Column]]:
    """Neither a dash nor the diagonal of a matrix is a blank."""
    return [
        (row, column)
        for column in columns
        for row in column.gaps
        if not column.texts[row] and grid.columns[0].texts[row] != column.name
    ]
