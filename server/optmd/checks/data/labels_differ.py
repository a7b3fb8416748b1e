"""Two files list the same things, but not under the same labels."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

from optmd.checks.data.data_files import about_file, well_read
from optmd.checks.finding import Finding, Severity
from optmd.data.grid import Column, Grid
from optmd.data.labels import bare
from optmd.language.lists import shortened
from optmd.link.anchors import Pair
from optmd.link.loads import Use

CODE = "labels-differ"


class LabelSource(NamedTuple):
    """A column of labels, or with `column` None the headings of a matrix."""

    grid: Grid
    column: Column | None
    headings: tuple[str, ...] = ()

    def place(self, label: str) -> str:
        if self.column is None:
            return f"the header of {self.grid.name}"
        return self.grid.place(self.column.texts.index(label))


def check_pair(pair: Pair) -> Iterator[Finding]:
    axes: dict[LabelSource, Use] = {}
    for use, grid in well_read(pair).items():
        for column in filter(None, map(grid.column, use.keys)):
            axes.setdefault(LabelSource(grid, column), use)
        if use.calls("stack", "iloc"):
            axes.setdefault(LabelSource(grid, None, tuple(c.name for c in use.columns(grid))), use)
    for first, second in combinations(axes, 2):
        key = (
            CODE,
            first[1:],
            second.grid.serial,
            second.column and second.column.name,
            second.headings,
        )
        if first.grid is not second.grid and (
            finding := first.grid.cached(key, partial(_difference, first, second))
        ):
            yield about_file(pair, axes[second], finding)


def _difference(first: LabelSource, second: LabelSource) -> Finding | None:
    (ours, is_unique), (theirs, is_unique_too) = _labels(first), _labels(second)
    only_ours = [label for label in ours if label not in theirs]
    only_theirs = [label for label in theirs if label not in ours]
    shared = len(ours) - len(only_ours)
    respelled = {bare(label): label for label in only_theirs} if only_ours else {}
    for label in only_ours if respelled else ():
        if other := respelled.get(bare(label)):
            message = (
                f'{first.place(label)} has "{label}", but {second.place(other)} has "{other}".'
            )
            return Finding(CODE, "warning", f"Labels differ: {message} Spell them alike.")
    names = {bare(axis.column.name) if axis.column else None for axis in (first, second)}
    are_numbers = all(map(str.isdecimal, ours)) and (len(names) > 1 or None in names)
    if are_numbers or 2 * shared < max(len(ours), len(theirs)) or not (only_ours or only_theirs):
        return None
    quoted = '"{}"'.format
    sides = [(first, only_ours, second), (second, only_theirs, first)]
    told = [
        f"{axis.place(only[0])} has {shortened(only, 1, show=quoted)}, "
        f"which {other.grid.name} lacks"
        for axis, only, other in sides
        if only
    ]
    # A file may rightly cover only some of the things, as a list of exceptions or of arcs does.
    is_partial = len(told) == 1 or not (is_unique or is_unique_too)
    severity: Severity = "information" if is_partial else "warning"
    return Finding(CODE, severity, f"Labels differ: {'; '.join(told)}.")


def _labels(axis: LabelSource) -> tuple[dict[str, None], bool]:
    texts = [text for text in (axis.column.texts if axis.column else axis.headings) if text]
    labels = dict.fromkeys(texts)
    return labels, len(labels) == len(texts)
