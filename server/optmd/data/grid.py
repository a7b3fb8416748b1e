"""Rows and columns of data, whether they come from a Markdown table or a file."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import compress, count, repeat
from typing import Any, TypeVar

from optmd.algebra.rounding import whole_if_it_is
from optmd.data.labels import Label, Value, as_labels, bare
from optmd.language.quantities import Quantity, quantities_in
from optmd.problem.document import Table

T = TypeVar("T")

# Written on purpose for "does not apply", unlike a cell left blank.
DASHES = frozenset({"-", "--", "---", "–", "—", "n/a", "N/A", "n.a."})
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,2}|`)(.+)\1")
_UNIT = re.compile(r"(?:[ /]+(?:per )?(?:[^\W\d_]+[²³23]?\.?|[$€£¥₹%])){0,3}|[$€£¥₹]|°[CF]?")
_TIGHT_UNITS = frozenset({"h", "hr", "hrs", "min", "s", "kg", "g", "mg", "t", "km", "m", "cm", "l"})
_DECIMAL_COMMA = re.compile(r"^\D{0,4}\d+,\d\d?(?=\D*$)|^\D{0,4}0,\d+$")
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    texts: Sequence[str]
    values: Sequence[Value]  # A number where the cell is one, None where it is blank or a dash.
    unit: str = ""  # What a file writes beside every number: "€", "kg".

    @cached_property
    def numeric(self) -> bool:
        """Whether at least half of the filled cells are numbers."""
        kinds = list(map(type, self.values))
        return 0 < kinds.count(int) + kinds.count(float) >= kinds.count(str)

    @cached_property
    def gaps(self) -> list[int]:
        """The rows that are blank or hold a dash."""
        values = self.values if None in self.values else ()
        return [row for row, value in enumerate(values) if value is None]

    @cached_property
    def text_rows(self) -> Sequence[int]:
        return list(compress(range(len(self.values)), map(isinstance, self.values, repeat(str))))

    @property
    def stray_text_rows(self) -> Sequence[int]:
        """The rows that hold text among numbers."""
        return self.text_rows if self.numeric else ()

    def labels(self, rows: Iterable[int]) -> list[Label]:
        return as_labels([self.texts[row] for row in rows], [self.values[row] for row in rows])


@dataclass(frozen=True, eq=False)
class Grid:
    name: str  # As messages call it: "table 2", "sites.csv".
    columns: tuple[Column, ...]
    lines: Sequence[int]  # Where each row stands in its source, from 1.
    line_word: str = "row"
    serial: int = field(default_factory=count().__next__)
    _cache: dict[Hashable, Any] = field(default_factory=dict)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Computes a result once for this version of the file, which may be large."""
        if key not in self._cache:
            self._cache[key] = compute()
        result: T = self._cache[key]
        return result

    def column(self, name: object) -> Column | None:
        """The column of that name, or the only one that differs in case, spacing or punctuation."""
        found = [column for column in self.columns if column.name == name]
        found = found or [c for c in self.columns if bare(c.name) == bare(str(name))]
        return found[0] if len(found) == 1 else None

    def place(self, row: int, column: Column | None = None) -> str:
        where = f"{self.name}, {self.line_word} {self.lines[row]}"
        return f'{where}, column "{column.name}"' if column else where


def ends_in_totals(columns: Sequence[Column]) -> Column | None:
    """The column that calls the last row a total, if that row does add up the rows above it."""
    if not columns or len(columns[0].texts) < 2:
        return None
    named = next((column for column in columns if _TOTAL.fullmatch(column.texts[-1])), None)
    for column in columns if named else ():
        *parts, total = column.values
        added = sum(part for part in parts if isinstance(part, int | float))
        if isinstance(total, int | float) and abs(added - total) <= 0.005 * abs(total):
            return named
    return None


def plain(cell: str) -> str:
    """A Markdown cell without its emphasis."""
    emphasis = _EMPHASIS.fullmatch(cell)
    return (emphasis[2] if emphasis else cell).replace("\\|", "|").strip()


@lru_cache(maxsize=40_000)
def quantity_of_cell(text: str) -> Quantity | None:
    """The number that a Markdown cell is, with at most a unit: "$1,480" or "4 h", not "Wk 1"."""
    # Alone in a cell, "4,5" cannot be two items of a list, as it can in a sentence.
    read = _DECIMAL_COMMA.sub(lambda number: number[0].replace(",", "."), text)
    read = re.sub(r"^\$([^$]+)\$$", r" \1 ", read)
    read = re.sub(r"(?<=\d) (?=\d{3}(?!\d))", "'", read)
    found = quantities_in(read)
    if len(found) != 1 or read[: found[0].span.start].strip(" +"):
        return None
    rest = read[found[0].span.end :].rstrip()
    return found[0] if _UNIT.fullmatch(rest) or rest in _TIGHT_UNITS else None


def _value_of_cell(text: str) -> Value:
    if not text or text in DASHES:
        return None
    quantity = quantity_of_cell(text)
    return whole_if_it_is(quantity.value) if quantity else text


def grid_of(table: Table, name: str = "the table") -> Grid:
    """A Markdown table as a grid, without its empty rows or a row of totals."""
    cells = tuple(tuple(cell.text for cell in row) for row in (table.columns, *table.rows))
    return _grid(cells, name)


@lru_cache(maxsize=256)
def _grid(cells: tuple[tuple[str, ...], ...], name: str) -> Grid:
    names = distinct_names(map(plain, cells[0]))

    def columns(lines: list[int]) -> tuple[Column, ...]:
        texts = ([plain(cells[line][at]) for line in lines] for at in range(len(names)))
        return tuple(
            Column(name, column, list(map(_value_of_cell, column)))
            for name, column in zip(names, texts, strict=True)
        )

    lines = [line for line in range(1, len(cells)) if any(cells[line])]
    grid = Grid(name, columns(lines), lines)
    return Grid(name, columns(lines[:-1]), lines[:-1]) if ends_in_totals(grid.columns) else grid


def distinct_names(headings: Iterable[str]) -> list[str]:
    """The headings, with blank and repeated ones named as pandas names them."""
    names: dict[str, None] = {}
    for position, heading in enumerate(headings):
        name, seen = heading or f"Unnamed: {position}", 0
        while name in names:
            seen += 1
            name = f"{heading}.{seen}"
        names[name] = None
    return list(names)
