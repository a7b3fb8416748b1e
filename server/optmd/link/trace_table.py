"""Traces a parameter's values to the cells of a Markdown table, by row and column label."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

from optmd.algebra import tree
from optmd.algebra.units import factor, measure
from optmd.errors import OptmdError
from optmd.link.entries import (
    Entry,
    Position,
    Trace,
    Traced,
    entries_of,
    is_number,
    likeness,
    same,
    stems,
    tidy,
)
from optmd.link.trace_text import Subject
from optmd.problem.document import Table
from optmd.problem.grid import Column, Grid, bare, grid_of, number_in, numbering, quantity_of_cell
from optmd.problem.reference import Selection, parse_reference, select
from optmd.text import Span

_SCALES = (1, 0.01, 100, 1000, 0.001, 60, 1 / 60, 1e6, -1)
_MOST_READINGS = 400
_MARGIN = re.compile(
    r"\b(?:total|demand|supply|capacity|availab|requir|limit|need|price|profit|cost|depot|m[ai][nx])",
    re.IGNORECASE,
)


class Place(NamedTuple):
    row: int | None  # None in the header.
    column: Column


@dataclass(frozen=True)
class Reading:
    """One way to take a parameter out of a table: a cell for each key."""

    cells: Mapping[tuple[Any, ...], Place]
    title: str = ""  # The heading of its column, or the label of its row.
    scale: float = 1
    whole: bool = True  # It leaves out no row or column that could belong.

    def value(self, key: tuple[Any, ...]) -> Any:
        row, column = self.cells[key]
        value = column.name if row is None else column.values[row]
        return tidy(value * self.scale) if isinstance(value, int | float) else value


@dataclass(frozen=True)
class TableTracer:
    table: Table
    define: tree.Define
    value: Any
    subject: Subject
    attributes: Mapping[str, str]
    words: frozenset[str]  # Those of the sentences quoted along with the header.
    was_traced: bool  # It held cells of this table, and differs only where the table has changed.

    @property
    def grid(self) -> Grid:
        return grid_of(self.table)

    def trace(self, entries: Sequence[Entry]) -> Trace | None:
        """None where the parameter does not follow the table's rows or columns."""
        if "select" in self.attributes:
            return self._selected(entries)
        if not entries or not self.grid.lines:
            return None
        return self._labels(entries) or self._groups(entries) or self._cells(entries)

    def _selected(self, entries: Sequence[Entry]) -> Trace | None:
        try:
            call = ast.parse(f"table(1, {self.attributes['select']})", mode="eval").body
            if not isinstance(call, ast.Call):
                return None
            selection = select(self.grid, parse_reference(call))
            expected = selection.data()
        except (SyntaxError, ValueError, RecursionError, OptmdError):
            return None
        certain = self._is_asked_for(selection) and not self._has_mixed_units(
            [Place(row, c) for row in selection.rows for c in filter(None, [selection.value])]
        )
        if selection.value:
            cell = Reading({(): Place(selection.rows[0], selection.value)}, selection.value.name)
            certain &= self._scale_by_unit(cell) == 1
        return self._compared(
            entries, expected, certain, selection.value or next(iter(selection.keys), None)
        )

    def _is_asked_for(self, selection: Selection) -> bool:
        """Which rows to take is a judgement, unless the name or the passage makes it."""
        words = self.subject.words | self.words
        kept = [rule for rule in selection.filters if rule.keeps]
        title = selection.value.name if selection.value else ""
        return (
            "empty" not in selection.options
            and len(kept) == len(selection.filters)
            and all(
                self._picks(rule.column.texts, list(map(str, rule.labels)), words) for rule in kept
            )
            and not self._rival(title, [column.name for column in self.grid.columns])
        )

    def _picks(self, among: Sequence[str], chosen: Sequence[str], words: frozenset[str]) -> bool:
        scores = {
            label: (likeness(stems(label), self.subject.words), likeness(stems(label), words))
            for label in among
        }
        others = max(
            (score for label, score in scores.items() if label not in chosen), default=(0, 0)
        )
        return all(scores[label] > others for label in chosen)

    def _compared(
        self, entries: Sequence[Entry], expected: Any, certain: bool, column: Column | None
    ) -> Trace:
        """Against a whole value that the table is known to give."""
        span = self._span(Place(None, column or self.grid.columns[0]))
        ours, theirs = _keyed(entries), _keyed(list(entries_of(expected, None)))
        traced = []
        for key, entry in ours.items():
            right = theirs.get(key)
            if right and same(right.value, entry.value):
                traced.append(Traced(entry, "sure", span=span))
            else:
                stated = f"{right.value}" if right else ""
                traced.append(Traced(entry, "wrong", right and right.value, stated, span))
        missing = tuple((", ".join(map(str, key)), span) for key in theirs if key not in ours)
        certain &= len(ours) == len(entries) and not missing
        certain &= all(each.status == "sure" for each in traced)
        kinds = {is_number(entry.value) for entry in (*entries, *theirs.values())}
        is_bad = len(kinds) > 1 and not isinstance(expected, list)
        return Trace(
            self.define,
            tuple(traced),
            certain and not is_bad,
            "table",
            missing,
            expected,
            False,
            is_bad,
        )

    def _labels(self, entries: Sequence[Entry]) -> Trace | None:
        """A list of the labels in a column or in the header."""
        if not isinstance(self.value, list) or any(len(entry.key) != 1 for entry in entries):
            return None
        options: list[tuple[list[Any], Column | None]] = []
        rows = range(len(self.grid.lines))
        for at, column in enumerate(self.grid.columns):
            if not column.numeric or not at or column.name == self.attributes.get("column"):
                labels = [label for label in column.labels(rows) if label != ""]
                options.append((_as_in_script(list(dict.fromkeys(labels)), self.value), column))
        options.append(
            (_as_in_script([c.name for c in self._headings(self.value)], self.value), None)
        )
        chosen = [o for o in options if o[1] and o[1].name == self.attributes.get("column")]
        labels, source = max(chosen or options, key=lambda o: len(set(o[0]) & set(self.value)))
        if not chosen and 2 * len(set(labels) & set(self.value)) < len(self.value):
            return None
        trace = self._compared(entries, labels, labels == self.value, source)
        rows_taken = (
            {row for row, text in enumerate(source.texts) if text in self.value}
            if source
            else set()
        )
        is_its_name = source is not None and stems(self.subject.name) <= stems(source.name)
        return replace(trace, may_be_a_part=not is_its_name or self._is_a_part(rows_taken))

    def _is_a_part(self, rows: set[int]) -> bool:
        """Few of the rows, all but one such as \"Demand\", or all of one kind."""
        others = set(range(len(self.grid.lines))) - rows
        if len(others) >= len(rows) or self.words:
            return True
        labels = self.grid.columns[0].texts
        if any(_MARGIN.search(labels[row]) for row in others):
            return True
        return any(
            (
                len(kinds := {column.values[row] for row in rows}) == 1
                and not kinds & {column.values[row] for row in others}
            )
            or all(column.values[row] in (0, None) for row in others)
            for column in self.grid.columns[1:]
        )

    def _groups(self, entries: Sequence[Entry]) -> Trace | None:
        """The labels of one column, grouped by another: the members of each sector."""
        if not isinstance(self.value, dict) or not all(
            isinstance(entry.value, str) and isinstance(entry.key[-1], Position)
            for entry in entries
        ):
            return None
        for outer, inner in product(self.grid.columns, repeat=2):
            groups: dict[str, list[str]] = {}
            for group, member in zip(outer.texts, inner.texts, strict=True):
                groups.setdefault(group, []).append(member)
            kept = sum(entry.value in groups.get(entry.key[0], ()) for entry in entries)
            if 2 * kept > len(entries):
                return self._compared(entries, groups, True, outer)
        return None

    def _cells(self, entries: Sequence[Entry]) -> Trace | None:
        if len({len(entry.key) for entry in entries}) > 1:
            return None
        scored = [
            self._scored(r, entries)
            for r, _ in zip(self._readings(entries), range(_MOST_READINGS), strict=False)
        ]
        titles = [reading.title for _, reading in scored]
        stated = self.attributes.get("column")
        scored = [each for each in scored if each[1].title == stated] or scored
        if self.was_traced and stated not in titles:
            scored = [each for each in scored if self._is_best(each[1].title, titles)] or scored
        if not scored:
            return None
        agreed, reading = max(
            scored, key=lambda s: (s[0], s[1].scale == 1, self._score(s[1].title), len(s[1].cells))
        )
        rival = self._rival(reading.title, titles)
        is_named = (
            reading.title == stated or len(scored) == 1 or self._is_best(reading.title, titles)
        )
        if rival and not stated and stems(_without_unit(rival)) == stems(self.subject.name):
            agreed, reading = next(each for each in scored if each[1].title == rival)
            rival, is_named = None, True
        elif (
            not is_named
            and (2 * agreed <= len(entries) or not entries[0].key)
            and agreed < len(entries)
        ) or (not (agreed or self.was_traced or reading.title == stated) and len(entries) > 2):
            return None
        traced = tuple(self._cell(entry, reading) for entry in entries)
        present = {entry.key for entry in entries}
        filled = [key for key in reading.cells if reading.value(key) is not None]
        missing = tuple(
            (", ".join(map(str, key)), self._span(reading.cells[key]))
            for key in filled
            if key not in present
        )
        certain = (
            is_named
            and reading.whole
            and not (rival or missing or self._has_mixed_units(list(reading.cells.values())))
            and reading.scale == self._scale_by_unit(reading)
            and all(each.status == "sure" for each in traced)
        )
        expected = _shaped(self.value, {key: reading.value(key) for key in filled})
        rows = {reading.cells[key].row or 0 for key in present if key in reading.cells}
        is_a_part = self._is_a_part(rows) if len(rows) < len(self.grid.lines) else len(missing) > 1
        is_bad = self._has_bad_cells(reading.cells, entries)
        expected = expected if is_named or 2 * agreed > len(entries) else None
        return Trace(
            self.define,
            traced,
            certain and not is_bad,
            "table",
            missing,
            expected,
            is_a_part,
            is_bad,
        )

    def _has_bad_cells(
        self, cells: Mapping[tuple[Any, ...], Place], entries: Sequence[Entry]
    ) -> bool:
        """A cell that is half typed must not be patched in, nor its entry taken out."""
        is_one_column = len({place.column for place in cells.values()}) == 1
        present, are_numbers = (
            {entry.key for entry in entries},
            all(is_number(e.value) for e in entries),
        )
        return any(
            (are_numbers and isinstance(column.values[row or 0], str))
            or (not column.texts[row or 0] and key in present and is_one_column)
            for key, (row, column) in cells.items()
        )

    def _cell(self, entry: Entry, reading: Reading) -> Traced:
        place = reading.cells.get(entry.key)
        if place is None or place.row is None:
            return Traced(entry, "wrong", span=self.table.header.span)
        right, text, span = (
            reading.value(entry.key),
            place.column.texts[place.row],
            self._span(place),
        )
        if same(right, entry.value) or text == entry.value:
            return Traced(entry, "sure", span=span)
        if right is None or is_number(right) != is_number(entry.value):
            # A dash may be coded as 0 or as a large number, and "yes" as 1.
            return Traced(
                entry, "derived" if right is None or isinstance(right, str) else "found", span=span
            )
        return Traced(entry, "wrong", right, text, span)

    def _readings(self, entries: Sequence[Entry]) -> Iterator[Reading]:
        """Each key is matched with a column of labels or with the header; the rest is tried."""
        grid, depth = self.grid, len(entries[0].key)
        rows = range(len(grid.lines))
        axes = [list(self._axes([entry.key[at] for entry in entries])) for at in range(depth)]
        for choice in product(*axes):
            across = [axis for axis in choice if isinstance(axis, dict)]
            down = [axis for axis in choice if isinstance(axis, tuple)]
            keys = [column for column, _ in down]
            if len(across) > 1 or len(set(keys)) < len(keys):
                continue
            others = [column for column in grid.columns if column not in keys]
            for columns in [list(across[0])] if across else [[column] for column in others]:
                for picked in [rows] if down else [[row] for row in rows]:
                    cells = {
                        tuple(
                            a[column] if isinstance(a, dict) else a[1][row] for a in choice
                        ): Place(row, column)
                        for row in picked
                        for column in columns
                    }
                    title = [] if down else [grid.columns[0].texts[picked[0]]]
                    title += [] if across else [columns[0].name]
                    left = [
                        c
                        for c in others
                        if c not in columns and c.numeric and c is not grid.columns[0]
                    ]
                    if len(cells) == len(picked) * len(columns):
                        yield Reading(cells, " ".join(title), whole=not (across and left))

    def _axes(
        self, keys: list[Any]
    ) -> Iterator[tuple[Column | None, list[Any]] | dict[Column, Any]]:
        """The key of each row, or of each column, where most of these keys are found so."""
        wanted, rows = list(dict.fromkeys(keys)), range(len(self.grid.lines))
        if isinstance(keys[0], Position):
            numeric = [column for column in self.grid.columns[1:] if column.numeric]
            if len(wanted) == len(rows):
                yield None, list(rows)
            if len(wanted) == len(numeric):
                yield dict(zip(numeric, wanted, strict=True))
            return
        for column in self.grid.columns:
            labels = _as_in_script(column.labels(rows), wanted)
            if 2 * len(set(labels) & set(wanted)) >= len(wanted) and "" not in labels:
                yield column, labels
        headings = self._headings(wanted)
        labels = _as_in_script([column.name for column in headings], wanted)
        if 2 * len(set(labels) & set(wanted)) >= len(wanted):
            yield dict(zip(headings, labels, strict=True))

    def _headings(self, keys: Sequence[Any]) -> list[Column]:
        """The columns that the keys name, with any others of the same series."""
        columns = self.grid.columns[1:]
        labels = _as_in_script([column.name for column in columns], keys)
        named = [c for c, label in zip(columns, labels, strict=True) if label in keys]
        series = numbering(column.name for column in named)
        return [
            c
            for c in columns
            if c in named
            or c.name in self.grid.columns[0].texts
            or (series and numbering([c.name]) == series)
        ]

    def _scored(self, reading: Reading, entries: Sequence[Entry]) -> tuple[int, Reading]:
        """How many entries agree, at the scale that suits the units or else most entries."""
        known = [entry for entry in entries if entry.key in reading.cells]
        usual = self._scale_by_unit(reading)
        best = -1, reading
        unit = self._unit(reading)
        is_known = self.was_traced or factor(unit, self.subject.unit)
        scales = (1, 0.01) if unit == "%" and not self.subject.unit else () if is_known else _SCALES
        for scale in dict.fromkeys((usual, *scales)):
            scaled = Reading(reading.cells, reading.title, scale, reading.whole)
            agreed = sum(same(scaled.value(entry.key), entry.value) for entry in known)
            telling = sum(bool(e.value) and same(scaled.value(e.key), e.value) for e in known)
            is_fair = (
                scale == usual
                or 2 * telling > sum(bool(e.value) for e in known) > 1
                or (telling and unit == "%")
            )
            best = max(best, (agreed, scaled), key=lambda each: each[0]) if is_fair else best
            if agreed == len(known):
                break
        return best

    def _unit(self, reading: Reading) -> str:
        row, column = next(iter(reading.cells.values()))
        quantity = quantity_of_cell(column.texts[row or 0])
        bracketed = re.search(r"[(\[]([^()\[\]]+)[)\]]$", reading.title)
        words = bracketed[1].split()[:1] if bracketed else reading.title.split()[-1:]
        units = [quantity.unit if quantity else "", *words]
        return next((unit for unit in units if measure(unit.partition("/")[0])), "")

    def _scale_by_unit(self, reading: Reading) -> float:
        return factor(self._unit(reading), self.subject.unit) or 1

    def _has_mixed_units(self, places: Sequence[Place]) -> bool:
        """ "30 min" above "2 h"."""
        cells = (quantity_of_cell(column.texts[row or 0]) for row, column in places)
        units = {measure(cell.unit) for cell in cells if cell} - {None}
        return len(units) > len({unit[0] for unit in units if unit})

    def _score(self, title: str) -> int:
        return likeness(self.subject.words, stems(title))

    def _is_best(self, title: str, titles: Sequence[str]) -> bool:
        return all(self._score(title) > self._score(other) for other in titles if other != title)

    def _rival(self, title: str, titles: Sequence[str]) -> str | None:
        """Another column or row that suits the parameter's name better."""
        labels = self.grid.columns[0].name
        best = max((t for t in titles if t != labels), key=self._score, default=title)
        return best if title and self._score(best) > self._score(title) else None

    def _span(self, place: Place) -> Span:
        if place.column not in self.grid.columns:
            return self.table.header.span
        cells = (
            self.table.columns
            if place.row is None
            else self.table.rows[self.grid.lines[place.row] - 1]
        )
        return cells[self.grid.columns.index(place.column)].span


def _without_unit(heading: str) -> str:
    return re.sub(r"\s*[(\[].*|\s+\S*[%/]\S*$", "", heading)


def _keyed(entries: Sequence[Entry]) -> dict[tuple[Any, ...], Entry]:
    """A member of a list is known by its value, so that an added row does not shift the rest."""
    keyed: dict[tuple[Any, ...], Entry] = {}
    members: dict[tuple[Any, ...], list[Any]] = {}
    for entry in entries:
        if entry.key and isinstance(entry.key[0], Position):
            members.setdefault(entry.key[:1], []).append(entry.value)
    for entry in entries:
        if entry.key[:1] in members and isinstance(entry.key[0], Position):
            keyed.setdefault(tuple(members[entry.key[:1]]), entry)
        elif entry.key and isinstance(entry.key[-1], Position):
            keyed[*entry.key[:-1], entry.value] = entry
        else:
            keyed[entry.key] = entry
    return keyed


def _as_in_script(labels: Sequence[Any], keys: Sequence[Any]) -> list[Any]:
    """The table's labels as the script spells them: "Wk 1" may be 1, and "Oak Desk" oak_desk."""
    if all(type(key) is int for key in keys):
        return [label if (n := number_in(label)) is None else n for label in labels]
    spelled = {bare(str(key)): key for key in keys}
    stemmed = {stems(str(key)): key for key in keys if stems(str(key))}
    exact = set(keys)
    return [
        label
        if label in exact
        else key
        if (key := spelled.get(bare(str(label)), stemmed.get(stems(_without_unit(str(label))))))
        is not None
        and key not in labels
        else label
        for label in labels
    ]


def _shaped(model: Any, cells: Mapping[tuple[Any, ...], Any]) -> Any:
    """The cells, nested as the script's value is."""
    if not isinstance(model, dict | list | tuple):
        return cells.get(())
    if not model:
        return None
    first = next(iter(model)) if isinstance(model, dict) else 0
    width = len(first) if isinstance(first, tuple) else 1
    groups: dict[Any, dict[tuple[Any, ...], Any]] = {}
    for key, value in cells.items():
        groups.setdefault(key[:width] if width > 1 else key[0], {})[key[width:]] = value
    inner = {key: _shaped(model[first], group) for key, group in groups.items()}
    return inner if isinstance(model, dict) else type(model)(inner.values())
