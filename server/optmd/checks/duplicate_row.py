"""Two rows of a file have the same label, so one of them is lost."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from optmd.checks.data_files import about_file, once_each, taken, well_read
from optmd.checks.finding import Finding
from optmd.link.anchors import Pair
from optmd.problem.grid import Column, Grid
from optmd.problem.reference import first_repeat


def check_pair(pair: Pair) -> list[Finding]:
    return once_each(_repeats(pair))


def _repeats(pair: Pair) -> Iterator[Finding]:
    for use, grid in well_read(pair).items():
        keys = tuple(filter(None, map(grid.column, use.keys)))
        if len(keys) < len(use.keys) or use.calls("groupby", "drop_duplicates", "unique", "pivot"):
            continue
        labels, repeated = _repeated(keys)
        rows = taken(pair, use, grid, repeated)
        if repeat := first_repeat([labels[row] for row in rows[:1000]]):
            first, second = (rows[at] for at in repeat)
            message = _message(grid, first, second, labels[first])
            yield about_file(pair, use, Finding("duplicate-row", "error", message))


def _message(grid: Grid, first: int, second: int, label: tuple[str, ...]) -> str:
    return (
        f'{grid.place(second)} repeats "{", ".join(label)}" of {grid.line_word} '
        f"{grid.lines[first]}, and only the last would count. Remove or rename one."
    )


@lru_cache(maxsize=64)
def _repeated(keys: tuple[Column, ...]) -> tuple[list[tuple[str, ...]], Sequence[int]]:
    """Each row's label, and the rows that share theirs, side by side."""
    labels = list(zip(*(column.texts for column in keys), strict=True))
    rows: dict[tuple[str, ...], list[int]] = {}
    for row, label in enumerate(labels) if len(set(labels)) < len(labels) else ():
        rows.setdefault(label, []).append(row)
    return labels, [row for label, same in rows.items() if same[1:] and all(label) for row in same]
