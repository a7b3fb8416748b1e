"""A data reference: how an LLM points at a table or file instead of retyping it.

It is written as a call, `table(1, keys="Item", value="Cost")`, and is parsed, never run.
"""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from optmd.data.grid import Column, Grid
from optmd.data.labels import Label, Value, as_labels, first_repeat, loose, number_in, numbering
from optmd.errors import OptmdError
from optmd.language.lists import few

ROW_NUMBER = "#"
_OPTION_TYPES: Mapping[str, tuple[type, ...]] = {
    "keys": (str, int, list, tuple),
    "value": (str, int),
    "columns": (str, list, tuple),
    "row": (str, int),
    "where": (dict,),
    "skip": (str, int, list, tuple),
    "numbered": (bool,),
    "empty": (int, float, type(None)),
    "split": (str,),
    "sheet": (str,),
    "path": (str, list, tuple),
}


class BadReference(OptmdError):
    """The reference is at fault, not the data, so the LLM that wrote it can put it right."""


@dataclass(frozen=True)
class Reference:
    source: int | str  # A table's number or a file's name.
    options: Mapping[str, Any]

    def listed(self, option: str) -> list[Any]:
        return _listed(self.options.get(option, []))


@dataclass(frozen=True)
class Filter:
    column: Column
    labels: Sequence[Label]  # As the column has them, whatever case the reference used.
    pattern: str = ""  # With "*" at either end, in place of labels.
    keeps: bool = True


@dataclass(frozen=True)
class Selection:
    """The cells that a reference means, and the labels that key them."""

    grid: Grid
    rows: Sequence[int]
    keys: Sequence[Column]
    value: Column | None = None
    across: Sequence[Column] = ()  # Columns whose headings are a further key.
    filters: Sequence[Filter] = ()
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def headings(self) -> list[Label]:
        return self._numbered(as_labels([column.name for column in self.across]))

    @property
    def lists_headings(self) -> bool:
        return bool(self.across) and not self.keys and not self.filters

    def labels(self) -> list[tuple[Label, ...]]:
        """One tuple for each row, empty when there are no keys."""
        parts = [column.labels(self.rows) for column in self.keys]
        # Rows that are labelled like the headings, as in a square matrix, are numbered too.
        series = numbering(column.name for column in self.across)
        if parts and (not self.across or (series and numbering(parts[-1]) == series)):
            parts[-1] = self._numbered(parts[-1])
        return list(zip(*parts, strict=True)) if parts else [() for _ in self.rows]

    def _numbered(self, labels: list[Label]) -> list[Label]:
        if not labels or not self.options.get("numbered"):
            return labels
        if not numbering(labels):
            raise BadReference("numbered=True needs labels that differ only in a number.")
        return [number_in(label) or 0 for label in labels]

    def data(self) -> Any:
        """A list of labels, a single cell, or a dictionary of cells."""
        self.validate()
        labels = self.labels()
        if self.lists_headings:
            return self.headings
        if not self.value and not self.across:
            return [_key(label) for label in dict.fromkeys(labels) if "" not in label]
        columns: list[tuple[tuple[Label, ...], Column]] = [((), self.value)] if self.value else []
        columns += (((h,), column) for h, column in zip(self.headings, self.across, strict=True))
        cells = {
            _key(label + heading): cell
            for row, label in zip(self.rows, labels, strict=True)
            for heading, column in columns
            if (cell := self._cell(column, row)) is not None
        }
        if self.value and not self.keys and not cells:
            raise BadReference(f"{self.grid.place(self.rows[0], self.value)} is empty.")
        return cells if self.keys or self.across else cells[()]

    def _cell(self, column: Column, row: int) -> Value | list[Label]:
        value = column.values[row]
        if separator := self.options.get("split"):
            parts = [] if value is None else column.texts[row].split(separator)
            return as_labels([part.strip() for part in parts if loose(part) not in ("", "none")])
        if value is None:
            return self.options.get("empty")
        return value if column.numeric or self.across or not self.keys else column.texts[row]

    def validate(self) -> None:
        """Raises BadReference unless each cell has a key of its own."""
        if self.lists_headings or not (self.value or self.across):
            return
        if not self.keys and len(self.rows) > 1:
            raise BadReference(
                f"That matches {len(self.rows)} rows of {self.grid.name}. "
                'Add keys="COLUMN" for a value per row, or row="LABEL" for one row.'
            )
        if repeat := first_repeat(self.labels()):
            first, second = (self.rows[at] for at in repeat)
            raise BadReference(
                f"{self.grid.place(second)} repeats the keys of {self.grid.line_word} "
                f"{self.grid.lines[first]}. Give keys=[...] enough columns to tell rows apart, "
                f'or keys="{ROW_NUMBER}" to key each row by its number.'
            )


def is_reference(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("table", "file")


def parse_reference(call: ast.Call) -> Reference:
    function = ast.unparse(call.func)
    try:
        sources = [ast.literal_eval(argument) for argument in call.args]
        options = {
            keyword.arg or "**": ast.literal_eval(keyword.value) for keyword in call.keywords
        }
    except (ValueError, TypeError):
        raise BadReference(
            f"{function}(...) takes only literal text, numbers and lists. "
            "Compute with its result in a separate definition."
        ) from None
    if len(sources) != 1 or type(sources[0]) is not (int if function == "table" else str):
        raise BadReference('Write table(NUMBER, ...) or file("NAME", ...), with the rest by name.')
    for name, value in options.items():
        if name not in _OPTION_TYPES:
            raise BadReference(
                f"{function}(...) has no `{name}`. It takes {', '.join(_OPTION_TYPES)}."
            )
        if not isinstance(value, _OPTION_TYPES[name]):
            kinds = " or ".join(kind.__name__ for kind in _OPTION_TYPES[name])
            raise BadReference(f"`{name}` of {function}(...) must be {kinds}.")
    return Reference(sources[0], options)


def select(grid: Grid, reference: Reference) -> Selection:
    options = reference.options
    if not grid.lines:
        raise BadReference(f"There are no rows in {grid.name}.")
    if not {"keys", "value", "columns"} & set(options) or {"value", "columns"} <= set(options):
        raise BadReference("Give keys=, value= or columns=; not both value= and columns=.")
    keys = [_column(grid, name) for name in reference.listed("keys")]
    filters = [
        _filter(grid, _column(grid, n), wanted) for n, wanted in options.get("where", {}).items()
    ]
    if "row" in options:
        filters.append(_filter(grid, _labelling(grid, options["row"]), options["row"]))
    filters += (
        _filter(grid, _labelling(grid, s), s, keeps=False) for s in reference.listed("skip")
    )
    rows: Sequence[int] = range(len(grid.lines))
    for rule in filters:
        wanted, texts = set(map(str, rule.labels)), rule.column.texts
        rows = [row for row in rows if (texts[row] in wanted) == rule.keeps]
    if not rows:
        raise BadReference(f"No row of {grid.name} meets all of those conditions.")
    taken = [*keys, *(rule.column for rule in filters)] or grid.columns[:1]
    value = _column(grid, options["value"]) if "value" in options else None
    across = _across(grid, reference.listed("columns"), taken)
    return Selection(grid, rows, keys, value, across, filters, options)


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _key(labels: tuple[Label, ...]) -> Any:
    return labels[0] if len(labels) == 1 else labels


def _column(grid: Grid, name: object) -> Column:
    if column := grid.column(name) or grid.column("Unnamed: 0" if name == "" else name):
        return column
    if name == ROW_NUMBER:
        numbers = range(1, len(grid.lines) + 1)
        return Column(ROW_NUMBER, list(map(str, numbers)), numbers)
    names = few((column.name for column in grid.columns), 24)
    is_row = loose(name) in map(loose, grid.columns[0].texts)
    rest = f'. That is a row: use row="{name}", columns="*".' if is_row else f", only {names}."
    raise BadReference(f'There is no column "{name}" in {grid.name}{rest}')


def _labelling(grid: Grid, label: object) -> Column:
    """The first column that holds the label."""
    textual = (column for column in grid.columns if not column.numeric or column is grid.columns[0])
    return next((c for c in textual if loose(label) in map(loose, c.texts)), grid.columns[0])


def _filter(grid: Grid, column: Column, wanted: Any, keeps: bool = True) -> Filter:
    texts = list(dict.fromkeys(column.texts))
    place = f'column "{column.name}" of {grid.name}'
    known = f"It has {few(texts, 24)}."
    if isinstance(wanted, str) and wanted not in texts and (core := wanted.strip("*")) != wanted:
        tests = {f"{core}*": str.startswith, f"*{core}": str.endswith}
        found = [text for text in texts if tests.get(wanted, str.__contains__)(text, core)]
        if not found:
            raise BadReference(f'Nothing in {place} matches "{wanted}". {known}')
        return Filter(column, found, wanted, keeps)
    labels: list[Label] = []
    for label in _listed(wanted):
        found = [text for text in texts if text == label]
        found = found or [text for text in texts if loose(text) == loose(label)]
        found = found or [t for t, v in zip(column.texts, column.values, strict=True) if v == label]
        if not found:
            home = _labelling(grid, label)
            if loose(label) in map(loose, home.texts):
                known = f'That is in column "{home.name}".'
            elif grid.column(label):
                known = "That is a column."
            raise BadReference(f'There is no "{label}" in {place}. {known}')
        labels += dict.fromkeys(found)
    return Filter(column, labels, "", keeps)


def _across(grid: Grid, names: list[Any], taken: Sequence[Column]) -> list[Column]:
    """The columns that `columns=` names: all others, a run with "...", or a list."""
    match names:
        case ["*"]:
            others = [column for column in grid.columns if column not in taken]
            if not others:
                raise BadReference(f"There are no other columns in {grid.name}. Use value=.")
            # A column of remarks is no part of a matrix of numbers.
            numbers = [c for c in others if c.numeric or len(c.gaps) == len(c.values)]
            return numbers if any(column.numeric for column in numbers) else others
        case [*start, between, last] if start and between in (..., "..."):
            first, end = (grid.columns.index(_heading(grid, name)) for name in (start[0], last))
            return list(grid.columns[min(first, end) : max(first, end) + 1])
    return [_heading(grid, name) for name in names]


def _heading(grid: Grid, name: object) -> Column:
    column = _column(grid, name)
    if column not in grid.columns:
        raise BadReference(f'"{ROW_NUMBER}" can only be one of the keys.')
    return column
