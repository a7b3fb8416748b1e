"""Two rows of a file have the same label, so one of them is lost."""

from collections.abc import Iterator, Sequence
from functools import partial

from optmd.checks.data.data_files import about_file, once_each, taken, well_read
from optmd.checks.finding import Finding
from optmd.data.grid import Column
from optmd.data.labels import first_repeat
from optmd.link.anchors import Pair

CODE = "duplicate-row"
_MOST_COMPARED = 1000


def check_pair(pair: Pair) -> list[Finding]:
    return once_each(_repeats(pair))


def _repeats(pair: Pair) -> Iterator[Finding]:
    for use, grid in well_read(pair).items():
        keys = list(filter(None, map(grid.column, use.keys)))
        if len(keys) < len(use.keys) or use.calls("groupby", "drop_duplicates", "unique", "pivot"):
            continue
        rows = taken(pair, use, grid, grid.cached((CODE, *keys), partial(_repeated, keys)))
        labels = [", ".join(column.texts[row] for column in keys) for row in rows[:_MOST_COMPARED]]
        if repeat := first_repeat(labels):
            first, second = (rows[at] for at in repeat)
            message = (
                f'{grid.place(second)} repeats "{labels[repeat[0]]}" of {grid.line_word} '
                f"{grid.lines[first]}, and only the last would count. Remove or rename one."
            )
            yield about_file(pair, use, Finding(CODE, "error", message))


def _repeated(keys: Sequence[Column]) -> list[int]:
    """The rows that share their label with another, side by side."""
    if any(len(set(column.texts)) == len(column.texts) for column in keys):
        return []
    rows: dict[tuple[str, ...], list[int]] = {}
    for row, label in enumerate(zip(*(column.texts for column in keys), strict=True)):
        rows.setdefault(label, []).append(row)
    return [row for label, same in rows.items() if same[1:] and all(label) for row in same]
