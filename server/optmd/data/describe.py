"""Describes the problem's tables and files for a prompt. More rows make it no longer."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from itertools import groupby, islice
from typing import Any

from optmd.data.disclosure import Disclosure, words_in
from optmd.data.files import DataFiles, inputs_of
from optmd.data.grid import Column, Grid, grid_of
from optmd.data.labels import number_in, numbering
from optmd.data.layout import NUMBER_LIKE
from optmd.data.records import records_grid
from optmd.data.shape import SharedLabels, compound_key, label_shape, number_shape
from optmd.errors import OptmdError
from optmd.language.lists import few
from optmd.language.units import measure
from optmd.problem.document import Problem
from optmd.problem.locate import sentences_at
from optmd.text import fold

_MOST_COLUMNS = 24
_MOST_LABELS = 10
_MOST_SHEETS = 12
_MOST_PATHS = 30
_SAMPLE_ROWS = 3
_CELLS_OF_A_SHORT_TABLE = 80
_QUOTED = re.compile(r"""(?<!\w)["'`“‘]([^"'`“”‘’\n]{1,40}?)[.,]?["'`”’]""")
# As in the heading "Orders (41,000 in all)". Not a year, nor the 100 of "per 100 g".
_AMOUNT = re.compile(r"(?<![\w.,])(?!(?:19|20)\d\d\b|1[0,]*(?![\d.,]))\d[\d.,]+\d(?![\w.,]\d|\w)")
_SCALARS = {str: "text", bool: "True or False", type(None): "empty"}
_LEGEND = "The files' values are hidden. In the pattern of a label, x is a letter and # a digit."


def describe_data(problem: Problem, files: DataFiles, view: "LabelView | None" = None) -> str:
    """A few lines on each table and file, showing as much as the `view` allows.

    Raises OptmdError for a file that cannot be read, or if all are missing.
    """
    view = view or LabelView(problem)
    lines: list[str] = []
    for number, table in enumerate(problem.tables, 1):
        grid = grid_of(table)
        in_sentences = len(sentences_at(problem, table.span)) > len(grid.lines)
        if in_sentences and not any(column.numeric for column in grid.columns[1:]):
            continue  # A table of rules is in the prompt already, as sentences.
        title = f"table({number}), at sentence {table.header.number}"
        if len(grid.lines) * len(grid.columns) <= _CELLS_OF_A_SHORT_TABLE:
            lines += [f"{title}:", *_rows(grid.columns, len(grid.lines))]
        else:
            lines += LabelView(problem, shows_numbers=True).table(title, grid)
    paths = {entry.path: files.from_problem(entry.path) for entry in inputs_of(problem, files)}
    lines += [_LEGEND] if paths and isinstance(view, ShapeView) else []
    for name, path in paths.items():
        if not files.has(path) and any(map(files.has, paths.values())):
            lines.append(f'file("{name}"): missing')
        elif path.lower().endswith(".json"):
            lines += islice(_json(view, name, files("json.load", path, {}), []), 4 * _MOST_PATHS)
        elif path.lower().endswith(".xlsx"):
            titles = [title for title, rows in files.worksheets(path).items() if len(rows) > 1]
            for title in titles[:_MOST_SHEETS]:
                # A sheet of notes or charts is no reason to refuse the others.
                with suppress(OptmdError) if titles[1:] else nullcontext():
                    grid = files.sheet(path, {"sheet_name": title}).grid
                    lines += view.table(f'file("{name}", sheet={view.names([title])})', grid)
        else:
            lines += view.table(f'file("{name}")', files.sheet(path).grid)
    return "\n".join(lines)


def _heading(title: str, grid: Grid) -> str:
    return f"{title}: {len(grid.lines)} row{'s' * (len(grid.lines) != 1)}"


def _rows(columns: Sequence[Column], count: int) -> Iterator[str]:
    return map("|".join, zip(*([c.name, *c.texts[:count]] for c in columns), strict=True))


class LabelView:
    """Shows the name, type and a few labels of each column. For the local LLM."""

    def __init__(self, problem: Problem, shows_numbers: bool = False) -> None:
        self._quoted = list(dict.fromkeys(_QUOTED.findall(problem.visible)))[:_MOST_PATHS]
        self._shows_numbers = shows_numbers

    def names(self, names: Sequence[str], most: int = _MOST_COLUMNS) -> str:
        return few(names, most)

    def labels(self, place: str, labels: Sequence[str]) -> str:
        return few(labels, _MOST_LABELS)

    def number(self, values: Sequence[Any]) -> str:
        return "a number"

    def table(self, title: str, grid: Grid) -> Iterator[str]:
        yield _heading(title, grid)
        for kind, names in islice(self._runs(title, grid, grid.columns), _MOST_COLUMNS):
            count = f" ({len(names)} columns)" if len(names) > _MOST_COLUMNS else ""
            yield f"- {self.names(names, 6 if count else _MOST_COLUMNS)}{count}: {kind}"

    def _runs(
        self, title: str, grid: Grid, columns: Sequence[Column]
    ) -> Iterator[tuple[str, list[str]]]:
        """Each description that neighbouring columns share, with their names."""

        def kind(column: Column) -> str:
            place = f"{title} {self.names([column.name])}"
            return self._kind(place, column, is_first=column is grid.columns[0])

        return ((words, [column.name for column in run]) for words, run in groupby(columns, kind))

    def _kind(self, place: str, column: Column, is_first: bool) -> str:
        filled = [value for value in column.values if value is not None]
        gaps = ", some empty" if len(filled) < len(column.values) else ""
        if not filled:
            return "empty"
        if isinstance(filled[0], list | dict):
            return "lists" if isinstance(filled[0], list) else "objects"
        if isinstance(filled[0], bool):
            return f"True or False{gaps}"
        texts = list(dict.fromkeys(filter(None, column.texts)))
        unique = "all different" if len(texts) == len(filled) else f"{len(texts)} different"
        if not column.numeric:
            within = (
                f'; {count} rows start with "{word}"'
                for word in (self._quoted if texts[_MOST_LABELS:] else ())
                if (count := sum(text.startswith(word) for text in column.texts))
            )
            return f"text{gaps}, {unique}: {self._cells(place, texts)}{''.join(within)}"
        kind = self._numbers(column)
        if is_first and filled[1:]:
            counts = filled == list(range(1, len(filled) + 1))
            kind += ", counting from 1" if counts else f", {unique}"
        elif set(filled) == {0, 1}:
            kind = "0 or 1"
        return kind + gaps + self._note_on_numbers(place, column, is_first)

    def _cells(self, place: str, texts: Sequence[str]) -> str:
        return self.labels(place, [t for t in texts if self._shows_numbers or not _is_figure(t)])

    def _numbers(self, column: Column) -> str:
        return f"numbers in {column.unit}" if column.unit else "numbers"

    def _note_on_numbers(self, place: str, column: Column, is_first: bool) -> str:
        stray = dict.fromkeys(column.texts[row] for row in column.stray_text_rows)
        words = [text for text in stray if is_first and not _is_figure(text)]
        example = f", such as {column.texts[0]}" if self._shows_numbers else ""
        return (f", and {few(words, 4)}" if words else "") + example


class SampleView(LabelView):
    """Also shows the first rows, for a user who has chosen to share them."""

    def number(self, values: Sequence[Any]) -> str:
        return f"a number, such as {values[0]}"

    def table(self, title: str, grid: Grid) -> Iterator[str]:
        yield from super().table(title, grid)
        rows = _rows(grid.columns[:_MOST_COLUMNS], _SAMPLE_ROWS)
        yield from (fold(row)[:500] for row in rows)


class ShapeView(LabelView):
    """Shows only names, types and patterns. For a remote LLM.

    `alias` gives the stand-in for a private label that the LLM must refer to.
    """

    def __init__(
        self, problem: Problem, disclosure: Disclosure, alias: Callable[[str], str]
    ) -> None:
        super().__init__(problem)
        self._disclosure, self._alias = disclosure, alias
        self._shared = SharedLabels()

    def names(self, names: Sequence[str], most: int = _MOST_COLUMNS) -> str:
        return few(map(self._name, names), most)

    def _name(self, name: str) -> str:
        def amount(found: re.Match[str]) -> str:
            return found[0] if self._disclosure.is_in_text(found[0]) else self._alias(found[0])

        return _AMOUNT.sub(amount, name) if self._disclosure.is_public(name) else self._alias(name)

    def labels(self, place: str, labels: Sequence[str]) -> str:
        return label_shape(labels, self._disclosure.is_public) + self._shared.note(place, labels)

    def number(self, values: Sequence[Any]) -> str:
        return f"a number ({number_shape(values)})"

    def table(self, title: str, grid: Grid) -> Iterator[str]:
        key = compound_key(grid)
        yield _heading(title, grid) + (f", told apart by {self.names(key)} together" if key else "")
        yield from islice(self._lines(title, grid), _MOST_COLUMNS)

    def _lines(self, title: str, grid: Grid) -> Iterator[str]:
        labelled = [column for column in grid.columns if column.name not in self._disclosure.names]
        counts = Counter(word for column in labelled for word in set(words_in(column.name)))
        topics = {word for word, count in counts.items() if count > 1 and not word.isdigit()}

        def topic(column: Column) -> str | None:
            """The words that a label shares with others: "cost" in "cost Bath". None for a name."""
            if column.name in self._disclosure.names or column is grid.columns[0]:
                return None
            return " ".join(
                w for w in words_in(column.name) if w in topics & self._disclosure.words
            )

        for words, run in groupby(grid.columns, key=topic):
            columns = list(run)
            if words is None or len(columns) == 1:
                for kind, names in self._runs(title, grid, columns):
                    yield f"- {self.names(names)}: {kind}"
            else:
                yield self._matrix(title, columns, words)

    def _matrix(self, title: str, columns: Sequence[Column], topic: str) -> str:
        """One line for a run of columns that are headed by labels."""
        names = [column.name for column in columns]
        whole = Column(
            "",
            [text for column in columns for text in column.texts],
            [value for column in columns for value in column.values],
            columns[0].unit,
        )
        about = f', all with "{topic}"' if topic else ""
        if numbering(names):
            counts = list(map(number_in, names)) == list(range(1, len(names) + 1))
            about += ", numbered from 1" if counts else ", numbered"
        return (
            f"- {self.names(names[:1])}, ..., {self.names(names[-1:])} ({len(names)} columns headed"
            f" by labels{about}: {self.labels(f'the headings of {title}', names)}):"
            f" {self._kind(f'the cells of {title}', whole, is_first=False)}"
        )

    def _cells(self, place: str, texts: Sequence[str]) -> str:
        order = ", in ascending order" if texts[2:] and texts == sorted(texts) else ""
        return (
            label_shape(texts, self._disclosure.is_public) + order + self._shared.note(place, texts)
        )

    def _numbers(self, column: Column) -> str:
        unit = f", in {column.unit}" if column.unit and self._has_a_unit(column) else ""
        return number_shape(column.values) + unit

    def _has_a_unit(self, column: Column) -> bool:
        """Whether the words beside the numbers are safe to show. They may be a street's name."""
        if self._disclosure.is_in_text(column.unit):
            return True
        is_needed = not column.name or self._disclosure.speaks_of(column.name)
        is_known = any(map(measure, words_in(column.unit)))
        return len(set(column.values) - {None}) > 1 and (is_needed or is_known)

    def _note_on_numbers(self, place: str, column: Column, is_first: bool) -> str:
        stray = list(dict.fromkeys(column.texts[row] for row in column.stray_text_rows))
        note = f", and text: {label_shape(stray, self._disclosure.is_public)}" if stray else ""
        return note + (self._shared.note(place, column.texts) if is_first else "")


def _is_figure(text: str) -> bool:
    """Whether the text is a number that was not read as one, such as "approx. 3.5"."""
    is_number_like = NUMBER_LIKE.fullmatch(text) and text[-1].isdigit()
    return bool(is_number_like or re.search(r"\d[.,]\d", text))


def _json(view: LabelView, name: str, content: Any, path: list[str]) -> Iterator[str]:
    title = f'file("{name}", path=[{view.names(path)}])' if path else f'file("{name}")'
    grid = records_grid(name, content)
    if (
        grid
        and grid.columns
        and (isinstance(content, list) or _share_fields(list(content.values())))
    ):
        yield from view.table(title, grid)
    elif isinstance(content, dict) and len(path) < 4 and not _is_lookup(content, path):
        for key, value in islice(content.items(), _MOST_PATHS):
            yield from _json(view, name, value, [*path, key])
    else:
        yield f"{title}: {_shape(view, title, [content])}"


def _share_fields(records: list[dict[str, Any]]) -> bool:
    return len(records) > 1 and all(records[0].keys() & record.keys() for record in records)


def _is_lookup(content: dict[str, Any], path: list[str]) -> bool:
    """Whether a JSON object maps labels to values of one layout, and is no set of fields."""
    kinds = {_layout(value) for value in islice(content.values(), _MOST_PATHS)}
    return len(kinds) == 1 and (bool(path) or len(content) > _MOST_PATHS)


def _layout(value: Any) -> object:
    if isinstance(value, dict):
        return tuple(value)
    return list if isinstance(value, list) else _SCALARS.get(type(value))


def _shape(view: LabelView, place: str, values: Sequence[Any], depth: int = 0) -> str:
    """Describes JSON values that stand side by side, going by the first."""
    first = values[0]
    alike = [value for value in values if type(value) is type(first)]
    if isinstance(first, dict | list) and (not first or depth > 3):
        return "a list" if isinstance(first, list) else "a dict"
    if isinstance(first, dict):
        keys = view.labels(f"the {'inner ' * depth}keys of {place}", list(first))
        members = [member for value in alike for member in value.values()]
        return f"a dict of {len(first)} ({keys}), each {_shape(view, place, members, depth + 1)}"
    if isinstance(first, list):
        items = [item for value in alike for item in value]
        size = f" of {len(first)}" if len(set(map(len, alike))) == 1 else ""
        if all(isinstance(item, str) and not _is_figure(item) for item in items):
            return f"a list{size}, labels: {view.labels(place, list(dict.fromkeys(items)))}"
        return f"a list{size}, each {_shape(view, place, items, depth + 1)}"
    return _SCALARS.get(type(first)) or view.number(values)
