"""Decides which texts of the data files a remote LLM may see.

It may see names (of columns, sheets and JSON fields) and the labels that the problem's text
contains. The hard part is that a heading can be a label, as the sites across a price matrix are.
"""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from statistics import median
from typing import Any, NamedTuple

from optmd.data.files import DataFiles
from optmd.data.grid import Column, Grid
from optmd.data.records import KEY
from optmd.errors import OptmdError
from optmd.language.nouns import singular
from optmd.problem.document import Problem

SHARE_SAMPLES = "OPTMD_SHARE_SAMPLES"
# Chinese, Japanese and Korean put no space after a name, so each character counts as a word.
_UNSPACED = "\u3040-\u9fff\uac00-\ud7af"
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}][\u0300-\u036f]*)+")
# How a message lists what a file has in place of a label or column that it lacks.
CHOICES = re.compile(r'(?:(?<=\. It has )|(?<=, only ))("(?:[^"]|", (?:\.\.\., )?")*")')
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SNAKE_CASE = re.compile(r"[a-z]+(?:_[a-z]+)+")
_FIELD = re.compile(r"[a-z][a-z_]*")
_LONGEST_PATTERN = 24
_CELLS_COMPARED = 200
_FEWEST_IN_A_MATRIX = 3
_SURELY_A_MATRIX = 6
_LIKE_SIZE = 10  # The columns of a matrix hold one quantity, so they differ by less than this.


def shares_samples() -> bool:
    return os.environ.get(SHARE_SAMPLES, "").strip().lower() in ("1", "true", "yes", "on")


def words_in(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def phrase(text: str) -> str:
    """A label's words, so that spacing, quotes and capitals make no difference."""
    return " ".join(words_in(text))


def pattern_of(text: str) -> str:
    """A cell with its letters and digits masked: "Xxx ##" for "Bay 12"."""

    def masked(character: str) -> str:
        if character.isnumeric():
            return "#"
        if unicodedata.category(character)[0] in "LM":
            return "X" if character.isupper() else "x"
        return character

    return "".join(map(masked, text[:_LONGEST_PATTERN])) + "…" * (len(text) > _LONGEST_PATTERN)


def texts_of(grid: Grid) -> set[str]:
    """The cells that hold text. One that repeats its heading is a second header row."""
    return {
        text
        for column in grid.columns
        for text in {column.texts[row] for row in column.text_rows} - {column.name}
    }


def texts_within(content: Any, with_keys: bool) -> Iterator[str]:
    """Every text in a JSON value."""
    pending = [content]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            pending += [*value.values(), *(value if with_keys else ())]
        elif isinstance(value, list):
            pending += value


class Headings(NamedTuple):
    """The headings of one table, the keys of one JSON object or the sheets of one workbook."""

    cells: Mapping[str, Sequence[Any]]  # Some of what stands under each.
    is_nested: bool = False  # An object inside another is most often keyed by labels.
    first: str | None = None  # The column of a table that labels its rows.
    is_json: bool = False


class Disclosure:
    """Sorts the texts of the problem's files, or of `paths`, into public and private."""

    def __init__(self, problem: Problem, files: DataFiles, paths: Sequence[str] = ()) -> None:
        words = words_in(problem.visible)
        singulars = list(map(singular, words))
        self.words = {*words, *singulars}
        self._text = f" {' '.join(words)} \n {' '.join(singulars)} "
        self._grids: list[Grid] = []
        self._contents: list[Any] = []
        self._workbooks: list[dict[str, Grid]] = []
        for path in paths or dict.fromkeys(files.from_problem(m.path) for m in problem.files):
            # Nothing is known of a file that cannot be read, so nothing of it is public.
            with suppress(OptmdError):
                self._read(files, path)

    def _read(self, files: DataFiles, path: str) -> None:
        if path.lower().endswith(".json"):
            self._contents.append(files("json.load", path, {}))
        elif path.lower().endswith(".xlsx"):
            sheets = {}
            for title in files.worksheets(path):
                with suppress(OptmdError):
                    sheets[title] = files.sheet(path, {"sheet_name": title}).grid
            self._workbooks.append(sheets)
            self._grids += sheets.values()
        else:
            self._grids.append(files.sheet(path).grid)

    def is_in_text(self, label: str) -> bool:
        """Whether the problem has the label, whatever its case, punctuation or number."""
        return any(
            not words or (self.words.issuperset(words) and f" {' '.join(words)} " in self._text)
            for words in map(words_in, {label, _CAMEL_CASE.sub(" ", label)})
        )

    def is_public(self, text: str) -> bool:
        return text in self.names or self.is_in_text(text)

    @cached_property
    def names(self) -> frozenset[str]:
        return self._names_and_labels[0]

    @property
    def labels(self) -> set[str]:
        """Every text of the files that is not a name, whether or not the problem contains it."""
        return (self._cells | self._names_and_labels[1]) - self.names

    @cached_property
    def _cells(self) -> set[str]:
        in_json = texts_within(self._contents, with_keys=False)
        return set(in_json).union(*map(texts_of, self._grids))

    @cached_property
    def _cell_phrases(self) -> set[str]:
        return set(map(phrase, self._cells))

    @cached_property
    def _names_and_labels(self) -> tuple[frozenset[str], frozenset[str]]:
        """The headings that are names, and those that are labels anywhere."""
        judged = []
        for grid in self._grids:
            cells = {column.name: column.values[:_CELLS_COMPARED] for column in grid.columns}
            group = Headings(cells, first=grid.columns[0].name)
            judged.append((group, self._labels_among(group) | self._first_cells(grid)))
        for sheets in self._workbooks:
            layouts = {t: repr([c.name for c in grid.columns]) for t, grid in sheets.items()}
            group = Headings({title: [layout] for title, layout in layouts.items()})
            judged.append((group, self._labels_among(group) | self._titles_of_twins(layouts)))
        for content in self._contents:
            judged += self._objects([content], is_nested=False)
        labels = frozenset(label for _, found in judged for label in found)
        names = frozenset(name for group, _ in judged for name in group.cells) - labels
        return names | {KEY} if self._contents else names, labels

    def _objects(self, values: list[Any], is_nested: bool) -> list[tuple[Headings, set[str]]]:
        """Judges the keys of JSON values that stand side by side, and of all that they hold."""
        items = [item for value in values if isinstance(value, list) for item in value]
        judged = self._objects(items, is_nested=False) if items else []
        members = defaultdict(list)
        for value in values:
            for key, member in value.items() if isinstance(value, dict) else ():
                members[key].append(member)
        if members:
            cells = {key: own[:_CELLS_COMPARED] for key, own in members.items()}
            group = Headings(cells, is_nested, is_json=True)
            layouts = {k: repr(sorted(own[0])) for k, own in cells.items() if type(own[0]) is dict}
            labels = self._labels_among(group) | self._titles_of_twins(layouts)
            judged.append((group, labels))
            pooled = [member for key in members if key in labels for member in members[key]]
            judged += self._objects(pooled, is_nested=False)
            for key in members.keys() - labels:
                judged += self._objects(members[key], is_nested=True)
        return judged

    def _labels_among(self, group: Headings) -> set[str]:
        """The headings that are labels, such as places, and not the names of fields."""
        counts = Counter(word for heading in group.cells for word in set(_parts(heading)))
        shared = {word for word, count in counts.items() if count >= _FEWEST_IN_A_MATRIX}
        unknown = {heading for heading in group.cells if not self.speaks_of(heading, shared)}
        listed = {heading for heading in group.cells if phrase(heading) in self._cell_phrases}
        labels = listed if len(listed) > 1 else listed & unknown
        labels |= {heading for heading, cells in group.cells.items() if _is_a_cell(heading, cells)}
        kinds = _grouped_by_content(group)
        labels |= self._proper_names(group, kinds)
        for alike in kinds:
            unmentioned = [group.cells[heading] for heading in alike if heading in unknown]
            is_a_lookup = group.is_nested and len(kinds) == 1 and 2 * len(unmentioned) >= len(alike)
            is_a_matrix = 2 * len(unmentioned) > len(alike) and (
                len(unmentioned) >= _SURELY_A_MATRIX
                or (len(unmentioned) >= _FEWEST_IN_A_MATRIX and _are_of_one_size(unmentioned))
            )
            # Programmers spell the names of fields so, and seldom labels.
            is_a_matrix &= not any(
                _SNAKE_CASE.fullmatch(heading) and shared.isdisjoint(_parts(heading))
                for heading in unknown.intersection(alike)
            )
            if is_a_lookup or is_a_matrix or len(listed.intersection(alike)) > 1:
                labels |= {heading for heading in alike if not self._is_all_spoken_of(heading)}
            elif listed & unknown & set(alike):
                labels |= unknown.intersection(alike)
        return labels

    def _proper_names(self, group: Headings, kinds: list[list[str]]) -> set[str]:
        """Capitalised headings in a file whose names are not, as in "mill,Leeds,York"."""
        capitalised = {heading for heading in group.cells if heading[:2].istitle()}
        unmentioned = {heading for heading in capitalised if not self._has_each_word(heading)}
        if group.is_json:
            stand_out = any(key[:1].islower() for key in group.cells)
            return unmentioned if stand_out or 2 * len(unmentioned) > len(group.cells) else set()
        if not (group.first or "")[:1].islower():
            return set()
        runs = (capitalised.intersection(alike) for alike in kinds)
        rows = (r for r in runs if len(r) > 1 and _are_of_one_size(group.cells[h] for h in r))
        return unmentioned & set[str]().union(*rows)

    def _titles_of_twins(self, layouts: Mapping[str, str]) -> set[str]:
        """The titles of sheets or records that share a layout and are not in the text.

        There is probably one for each customer or site, so the titles are labels.
        """
        twins = defaultdict(list)
        for title, layout in layouts.items():
            twins[layout].append(title)
        unknown = (own for own in twins.values() if own[1:] and not any(map(self.speaks_of, own)))
        return {title for own in unknown for title in own}

    def _first_cells(self, grid: Grid) -> set[str]:
        """The headings that may be a first row of data, in a sheet with no numbers.

        A heading over labels that recur would recur too, if it were one of them.
        """
        if any(column.numeric or _is_categorical(column) for column in grid.columns):
            return set()
        return {
            column.name
            for column in grid.columns
            if not (_FIELD.fullmatch(column.name) or self._has_each_word(column.name))
            and all(self._counts[text] == 1 for text in column.texts if text)
        }

    @cached_property
    def _counts(self) -> Counter[str]:
        columns = (column for grid in self._grids for column in grid.columns if not column.numeric)
        return Counter(text for column in columns for text in column.texts)

    def _has_each_word(self, heading: str) -> bool:
        words = [word for word in _parts(heading) if len(word) > 3]
        return all(map(self._has_stem, words)) if words else self.speaks_of(heading)

    def speaks_of(self, heading: str, shared: Collection[str] = ()) -> bool:
        """Whether the text has a word, or its long form, that tells this heading from the rest."""
        own = [word for word in _parts(heading) if word not in shared]
        words = own or [word for word in _parts(heading) if len(word) > 1]
        # Beside longer words, a short one such as "and" says nothing.
        words = [word for word in words if len(word) > 3] or words
        return any(self._has_stem(word) or self._has_long_form(word) for word in words)

    def _is_all_spoken_of(self, heading: str) -> bool:
        """Whether the text has every word of the heading, as of "Capacity" beside a matrix."""
        words = [word for word in _parts(heading) if len(word) > 2]
        return bool(words) and self.words.issuperset(map(singular, words))

    @cached_property
    def _stems(self) -> set[str]:
        return {word[:length] for word in self.words for length in (3, 4)}

    def _has_stem(self, word: str) -> bool:
        return word in self.words or (len(word) > 2 and word[:4] in self._stems)

    def _has_long_form(self, word: str) -> bool:
        """Whether the word abbreviates one in the text, as "qty" does "quantity"."""
        return len(word) <= 3 and any(map(re.compile(".*".join(word)).match, self.words))


def _parts(heading: str) -> list[str]:
    """A heading's words, without digits: "max" and "load" for "MaxLoad2"."""
    return words_in(re.sub(r"\d+", " ", _CAMEL_CASE.sub(" ", heading)))


def _is_a_cell(heading: str, cells: Sequence[Any]) -> bool:
    """Whether a heading is a number, date or address: data that was taken for the header."""
    if "@" in heading or not _parts(heading):
        return bool(words_in(heading))
    pattern = pattern_of(heading)
    alike = sum(isinstance(cell, str) and pattern_of(cell) == pattern for cell in cells)
    return "#" in pattern and 2 * alike > len(cells)


def _is_categorical(column: Column) -> bool:
    """Whether the column repeats a few labels, as "Grade" does "senior" and "junior"."""
    texts = list(filter(None, column.texts))
    return len(set(texts)) < len(texts) and column.name not in texts


def _grouped_by_content(group: Headings) -> list[list[str]]:
    """Groups headings by what they hold. Text columns must share a value, and objects a key."""
    kinds = defaultdict(list)
    group_of: dict[str, str] = {}
    for heading, cells in group.cells.items():
        filled = [cell for cell in cells if cell is not None] or [0]
        kind: object = next((t for t in (dict, list) if isinstance(filled[0], t)), float)
        texts = [cell for cell in filled if isinstance(cell, str)]
        kind = str if 2 * len(texts) > len(filled) else kind
        marks = list(filled[0]) if kind is dict else texts if kind is str and texts[1:] else []
        if marks and not group.is_nested:
            leader = next((group_of[mark] for mark in marks if mark in group_of), heading)
            group_of |= dict.fromkeys(marks, leader)
            kind = kind, leader
        if heading != group.first:
            kinds[kind].append(heading)
    return list(kinds.values())


def _are_of_one_size(columns: Iterable[Sequence[Any]]) -> bool:
    """Whether the columns' numbers are of one order of magnitude."""
    listed = (cells[0] if cells and isinstance(cells[0], list) else cells for cells in columns)
    numbers = ([abs(c) for c in cells if c and isinstance(c, int | float)] for cells in listed)
    sizes = [median(own) for own in numbers if own]
    return not sizes or max(sizes) <= _LIKE_SIZE * min(sizes)
