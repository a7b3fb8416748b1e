"""Reads a CSV file or a worksheet, and works out the pandas call that reads it the same way.

The script runs without optmd, so whatever tidying a file needs must be spelled out in that call.
"""

import csv
import io
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import accumulate, compress, zip_longest
from typing import Any

from optmd.data.grid import DASHES, Column, Grid, distinct_names, ends_in_totals
from optmd.data.labels import loose
from optmd.data.layout import Row, find_header, is_data, separator_of
from optmd.data.numerals import ParsedColumn, decimal_mark, first_ambiguous, read_column
from optmd.errors import OptmdError

# pandas takes these for empty cells unless it is told otherwise, though NA may be North America.
_LOST_LABELS = frozenset({"NA", "None", "null", "NULL", "nan", "NaN", "<NA>"})
_KEPT_BY_PANDAS = DASHES - {"n/a", "N/A"}


@dataclass(frozen=True, eq=False)
class Sheet:
    """A file's table, and the options and tidying that pandas needs to read it the same way."""

    grid: Grid
    options: Mapping[str, Any] = field(default_factory=dict)  # For read_csv or read_excel.
    names: Mapping[Any, str] = field(default_factory=dict)  # From pandas' names to the grid's.
    unused: tuple[str, ...] = ()  # Columns with no heading and no values.
    padded: bool = False  # Some labels have spaces around them.
    empty_rows: bool = False
    totals: str | None = None  # The column that labels a last row of totals.
    decorated: tuple[str, ...] = ()  # Columns whose numbers carry a sign, a unit or spaces.
    dates: tuple[str, ...] = ()
    spellings: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # "north": "North".


def read_csv_text(name: str, text: str, decimal: str | None = None) -> Sheet:
    """Reads CSV text. `decimal` is the mark that a script states, for ambiguous numbers."""
    try:
        separator = separator_of(text)
        spaced = f'{separator} "' in text
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=spaced
        )
        # Most cells repeat, and one string for each would be most of the memory in use.
        rows = [tuple(map(sys.intern, row)) for row in reader]
        lines: Sequence[int] = range(1, len(rows) + 1)
        if reader.line_num != len(rows):
            heights = (1 + sum(cell.count("\n") for cell in row) for row in rows)
            lines = list(accumulate(heights, initial=1))
    except csv.Error as error:
        raise OptmdError(f"{name} is not valid CSV: {error}. Look for an unclosed quote.") from None
    options: dict[str, Any] = {"sep": separator} if separator != "," else {}
    if spaced:
        options["skipinitialspace"] = True
    sheet = _read_rows(name, rows, lines, options, decimal)
    return replace(sheet, grid=replace(sheet.grid, line_word="line"))


def read_cells(name: str, cells: Sequence[Sequence[Any]]) -> Sheet:
    """Reads a worksheet's values, in which an empty cell is None or ""."""
    rows = [tuple(map(_text_of, row)) for row in cells]
    has_fractions = any(isinstance(cell, float) for row in cells for cell in row)
    sheet = _read_rows(name, rows, range(1, len(rows) + 1), {}, "." if has_fractions else None)
    heading = cells[find_header(rows)[0]]
    names = distinct_names(_text_of(cell).strip() for cell in heading)
    first_row = cells[sheet.grid.lines[0] - 1]
    dates = tuple(n for n, cell in zip(names, first_row, strict=True) if isinstance(cell, date))
    if any(isinstance(cell, date) for cell in heading):
        # A date cannot be written as a literal to rename it.
        return replace(sheet, options={**sheet.options, "names": names}, names={}, dates=dates)
    numbers = {c: n for n, c in zip(names, heading, strict=True) if isinstance(c, int | float)}
    return replace(sheet, names={**sheet.names, **numbers}, dates=dates)


def _text_of(cell: Any) -> str:
    if isinstance(cell, datetime):
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else str(cell)


def _read_rows(
    name: str, rows: Sequence[Row], lines: Sequence[int], options: dict[str, Any], mark: str | None
) -> Sheet:
    kept = list(compress(range(len(rows)), map(str.strip, map("".join, rows))))
    if not kept:
        raise OptmdError(f"{name} is empty. Save or export it again.")
    header, start = find_header(rows)
    kept = [at for at in kept if at >= start]
    if not kept:
        raise OptmdError(f"{name} has a header but no rows of data. Save or export it again.")
    if start > header + 1:
        options["skiprows"] = [*range(header), header + 1]
    elif header:
        options["skiprows"] = header
    heading = rows[header]
    if is_data(heading):
        raise OptmdError(
            f"{name}, line {lines[header]} holds numbers where the header should be. "
            "Add a row above it that names each column."
        )
    raw = list(zip_longest(heading, *map(rows.__getitem__, kept), fillvalue=""))
    for extra in raw[len(heading) :]:
        if row := next((row for row, cell in enumerate(extra) if cell.strip()), 0):
            raise OptmdError(
                f"{name}, line {lines[kept[row - 1]]} has more cells than the header. Put quotes "
                "around a value that holds the separator, such as a number with a comma."
            )
        options["index_col"] = False
    names = distinct_names(cell.strip() for cell in heading)
    texts = {name: list(map(str.strip, raw[at][1:])) for at, name in enumerate(names)}
    unused = [n for at, n in enumerate(names) if not heading[at].strip() and not any(texts[n])]
    texts = {name: cells for name, cells in texts.items() if name not in unused}
    places = [lines[at] for at in kept]
    mark = decimal_mark(list(texts.values())) or mark
    decimal = mark or _assumed_mark(name, texts, places, options)

    def read(end: int | None) -> list[ParsedColumn]:
        return [
            read_column(name, cells[:end], decimal, is_first=not at)
            for at, (name, cells) in enumerate(texts.items())
        ]

    parsed = read(None)
    totals = ends_in_totals([entry.column for entry in parsed])
    if totals:
        parsed, places = read(-1), places[:-1]
    spellings = {e.column.name: found for e in parsed if (found := _spellings(e.column))}
    columns = tuple(_respelled(e.column, spellings.get(e.column.name)) for e in parsed)
    padded = any(
        texts[column.name] != list(raw[names.index(column.name)][1:]) for column in columns
    )
    pandas_names = dict(zip(names, distinct_names(heading), strict=True))
    return Sheet(
        Grid(name, columns, places),
        options | _parsing(parsed, decimal, totals, pandas_names),
        names={theirs: ours for ours, theirs in pandas_names.items() if theirs != ours},
        unused=tuple(unused),
        padded=padded,
        empty_rows=len(kept) < len(rows) - start - rows[start:].count(()),
        totals=totals.name if totals else None,
        decorated=tuple(entry.column.name for entry in parsed if entry.decorated),
        spellings=spellings,
    )


def _assumed_mark(
    name: str, texts: Mapping[str, Sequence[str]], lines: Sequence[int], options: Mapping[str, Any]
) -> str:
    """The decimal mark where no number shows it. Raises OptmdError if a guess would matter.

    Spreadsheets that separate cells with commas write decimal points. Others may not.
    """
    doubtful = {",": "", ";": ".,"}.get(options.get("sep", ","), ",")
    for column, cells in texts.items() if doubtful else ():
        if (row := first_ambiguous(cells, doubtful)) is not None:
            raise OptmdError(
                f'{name}, line {lines[row]}, column "{column}": the mark in this number may be a '
                "decimal mark or a thousands separator. Remove it if it separates thousands, or "
                "else add a 0 to the end of the number."
            )
    return "."


def _parsing(
    parsed: Sequence[ParsedColumn], decimal: str, totals: Column | None, names: Mapping[str, str]
) -> dict[str, Any]:
    """The options that make pandas read each cell as the grid has it."""
    options: dict[str, Any] = {"decimal": ","} if decimal == "," else {}
    if any(entry.thousands and not entry.decorated for entry in parsed):
        options["thousands"] = "." if decimal == "," else ","
    labels = [entry.column for entry in parsed if str in set(map(type, entry.column.values))]
    textual = [entry.column.name for entry in parsed if entry.decorated]
    textual += [column.name for column in labels if _all_digits(column.texts)]
    if textual:
        options["dtype"] = {names[name]: "str" for name in textual}
    cells = set[str]().union(*(e.column.texts for e in parsed if None in e.column.values))
    empty = sorted(cells & _KEPT_BY_PANDAS) + ([totals.texts[-1]] if totals else [])
    if any(_LOST_LABELS.intersection(column.texts) for column in labels if not column.numeric):
        options["keep_default_na"] = False
        empty = ["", *sorted(cells & DASHES - _KEPT_BY_PANDAS), *empty]
    return options | ({"na_values": empty} if empty else {})


def _all_digits(texts: Iterable[str]) -> bool:
    return all(text.isdigit() or not text for text in texts)


def _spellings(column: Column) -> dict[str, str]:
    """Maps rare spellings of a label to the usual one: "north" among several "North"."""
    if column.numeric or not any(isinstance(value, str) for value in column.values):
        return {}
    if 3 * len(set(column.texts)) > 2 * len(column.texts) + 2:
        return {}
    counts = Counter(column.texts)
    groups = defaultdict(list)
    for text, _ in counts.most_common():
        groups[loose(text)].append(text)
    return {
        other: usual for usual, *others in groups.values() for other in others if counts[usual] > 1
    }


def _respelled(column: Column, spellings: Mapping[str, str] | None) -> Column:
    if not spellings:
        return column
    texts = [spellings.get(text, text) for text in column.texts]
    values = [value and text for text, value in zip(texts, column.values, strict=True)]
    return Column(column.name, texts, values)
