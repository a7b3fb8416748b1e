"""The ways in which a parameter's keys could pick cells out of a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from optmd.algebra.rounding import tidy
from optmd.data.grid import Column, Grid, quantity_of_cell
from optmd.data.labels import bare, number_in, numbering
from optmd.language.units import factor, measure
from optmd.link.tracing.entries import Entry, Position, stems

Key = tuple[Any, ...]


class CellPosition(NamedTuple):
    row: int
    column: Column

    @property
    def text(self) -> str:
        return self.column.texts[self.row]

    @property
    def unit(self) -> str:
        quantity = quantity_of_cell(self.text)
        return quantity.unit if quantity and measure(quantity.unit.partition("/")[0]) else ""


class RowKeys(NamedTuple):
    """The key of each row. Without a column, rows are keyed by their position."""

    column: Column | None
    keys: Sequence[Any]


ColumnKeys = dict[Column, Any]  # The key of each column.


@dataclass(frozen=True)
class CellMapping:
    """One way to give each of a parameter's keys a cell."""

    cells: Mapping[Key, CellPosition]
    title: str  # The heading of its column, or the label of its row.
    scale: float = 1
    is_whole: bool = True  # It leaves out no column that could belong.
    is_transposed: bool = False  # A square matrix, read from column to row.

    def value(self, key: Key) -> Any:
        row, column = self.cells[key]
        value = column.values[row]
        return tidy(value * self.scale) if isinstance(value, int | float) else value

    @cached_property
    def filled(self) -> dict[Key, Any]:
        """The value of each cell that has one."""
        return {key: value for key in self.cells if (value := self.value(key)) is not None}

    @cached_property
    def units(self) -> list[str]:
        """The units that the heading and the cells state."""
        bracketed = re.search(r"[(\[]([^()\[\]]+)[)\]]$", self.title)
        words = bracketed[1].split()[:1] if bracketed else self.title.split()[1:][-1:]
        stated = [word for word in words if measure(word.partition("/")[0])]
        found = (place.unit for place in self.cells.values())
        return list(dict.fromkeys(filter(None, [*found, *stated])))

    @property
    def has_mixed_units(self) -> bool:
        """Whether its units differ in size, as with "30 min" above "2 h"."""
        return any(factor(a, b) not in (None, 1) for a, b in product(self.units[:8], repeat=2))


def mappings_for(grid: Grid, entries: Sequence[Entry], by_values: bool) -> Iterator[CellMapping]:
    """Each mapping that matches every subscript with a column of labels or with the header.

    With `by_values`, a key may also match a column that holds its values.
    """
    rows = range(len(grid.lines))
    axes = [list(_axes(grid, keys)) for keys in zip(*(e.key for e in entries), strict=True)]
    for at, options in enumerate(axes if by_values else ()):
        for named in (axis for axis in options if isinstance(axis, dict)):
            named.update(_columns_by_values(grid, named, entries, at))
    for choice in product(*axes):
        across = [axis for axis in choice if isinstance(axis, dict)]
        down = [axis.column for axis in choice if isinstance(axis, RowKeys)]
        if len(across) > 1 or len(set(down)) < len(down):
            continue
        others = [column for column in grid.columns if column not in down]
        is_square = len(axes) == 2 and all(len({type(axis) for axis in each}) > 1 for each in axes)
        for columns in [list(across[0])] if across else [[column] for column in others]:
            left = [c for c in others if c.numeric and c not in (*columns, grid.columns[0])]
            for picked in [rows] if down else [[row] for row in rows]:
                places = [CellPosition(row, column) for row in picked for column in columns]
                cells = {_key(choice, place): place for place in places}
                title = [] if down else [grid.columns[0].texts[picked[0]]]
                title += [] if across else [columns[0].name]
                if len(cells) == len(places):
                    is_transposed = is_square and isinstance(choice[0], dict)
                    yield CellMapping(
                        cells, " ".join(title), 1, not (across and left), is_transposed
                    )


def _columns_by_values(
    grid: Grid, named: ColumnKeys, entries: Sequence[Entry], at: int
) -> ColumnKeys:
    """The columns that hold most of an unmatched key's values, whatever their headings."""
    values: dict[Any, Counter[Any]] = defaultdict(Counter)
    for entry in entries:
        if entry.key[at] not in named.values() and isinstance(entry.key[at], str):
            values[entry.key[at]][entry.value] += 1
    found: ColumnKeys = {}
    for key, own in values.items():
        free = (c for c in grid.columns[1:] if c.numeric and c not in named and c not in found)
        shared = {column: (own & Counter(column.values)).total() for column in free}
        if shared and 2 * max(shared.values()) > own.total():
            found[max(shared, key=shared.__getitem__)] = key
    return found


def _key(axes: Sequence[RowKeys | ColumnKeys], place: CellPosition) -> Key:
    return tuple(a.keys[place.row] if isinstance(a, RowKeys) else a[place.column] for a in axes)


def _axes(grid: Grid, keys: Sequence[Any]) -> Iterator[RowKeys | ColumnKeys]:
    """Each column of labels, or the header, that has at least half of these keys."""
    wanted, rows = list(dict.fromkeys(keys)), range(len(grid.lines))
    if isinstance(keys[0], Position):
        numeric = [column for column in grid.columns[1:] if column.numeric]
        if len(wanted) == len(rows):
            yield RowKeys(None, rows)
        # A list may hold a row's figures for the days, and not the other figures beside them.
        for start in range(len(numeric) - len(wanted) + 1):
            if len(wanted) == len(numeric) or len(wanted) > 2:
                yield dict(zip(numeric[start:], wanted, strict=False))
        return
    for column in grid.columns:
        labels = as_in_script(column.labels(rows), wanted)
        if 2 * len(set(labels) & set(wanted)) >= len(wanted) and "" not in labels:
            yield RowKeys(column, labels)
    columns = headed_by(grid, wanted)
    labels = as_in_script([column.name for column in columns], wanted)
    if 2 * len(set(labels) & set(wanted)) >= len(wanted):
        yield dict(zip(columns, labels, strict=True))


def headed_by(grid: Grid, keys: Sequence[Any]) -> list[Column]:
    """The columns that the keys name, with any others of the same series or matrix."""
    columns = grid.columns[1:]
    labels = as_in_script([column.name for column in columns], keys)
    named = [column for column, label in zip(columns, labels, strict=True) if label in keys]
    series = numbering(column.name for column in named)
    return [
        column
        for column in columns
        if column in named
        or column.name in grid.columns[0].texts
        or (series and numbering([column.name]) == series)
    ]


def as_in_script(labels: Sequence[Any], keys: Sequence[Any]) -> list[Any]:
    """The table's labels as the script spells them: "Wk 1" may be 1, and "Oak Desk" oak_desk."""
    if all(type(key) is int for key in keys):
        return [label if (number := number_in(label)) is None else number for label in labels]
    unmatched = set(keys) - set(labels)
    by_letters = {bare(str(key)): key for key in unmatched}
    by_words = {stems(str(key)): key for key in unmatched if stems(str(key))}
    exact = set(keys)

    def spelled(label: Any) -> Any:
        words = stems(without_unit(str(label)))
        return by_letters.get(bare(str(label)), by_words.get(words, label))

    return [label if label in exact or not unmatched else spelled(label) for label in labels]


def without_unit(heading: str) -> str:
    return re.sub(r"\s*[(\[].*|\s+\S*[%/]\S*$", "", heading)


def shaped(model: Any, cells: Mapping[Key, Any]) -> Any:
    """The cells, nested as the script's value is."""
    if not isinstance(model, dict | list | tuple):
        return cells.get(())
    if not model:
        return None
    first = next(iter(model)) if isinstance(model, dict) else 0
    width = len(first) if isinstance(first, tuple) else 1
    groups: dict[Any, dict[Key, Any]] = {}
    for key, value in cells.items():
        groups.setdefault(key[:width] if width > 1 else key[0], {})[key[width:]] = value
    inner = {key: shaped(model[first], group) for key, group in groups.items()}
    return inner if isinstance(model, dict) else type(model)(inner.values())
