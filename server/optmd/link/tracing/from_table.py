"""Traces a parameter's values to the cells of a Markdown table, by row and column label."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from typing import Any

from optmd.algebra import tree
from optmd.data.grid import Column, Grid, grid_of
from optmd.data.reference import Filter, parse_reference, select
from optmd.errors import OptmdError
from optmd.language.numbers import is_plain_number, same
from optmd.language.units import COLUMN_FACTORS, factor
from optmd.link.tracing import cells
from optmd.link.tracing.cells import CellMapping, CellPosition, Key
from optmd.link.tracing.entries import Entry, Position, Trace, Traced, entries_of, likeness, stems
from optmd.link.tracing.from_text import Subject
from optmd.problem.document import Table
from optmd.text import Span

_MOST_MAPPINGS = 400
# Rows that stand apart from the things that the other rows list.
_SUMMARY_ROW = re.compile(
    r"\b(?:total|demand|supply|capacity|availab|requir|limit|need|price|profit|cost|depot|min|max)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TableTracer:
    """Compares one parameter with one table."""

    table: Table
    define: tree.Define
    value: Any
    entries: Sequence[Entry]
    subject: Subject
    attributes: Mapping[str, str]
    words: frozenset[str]  # Stems of the sentences quoted along with the header.
    was_copied: bool  # It held this table's cells, and differs only where the table has changed.

    @cached_property
    def grid(self) -> Grid:
        return grid_of(self.table)

    def trace(self) -> Trace | None:
        """The trace, or None if the parameter does not follow the table's rows or columns."""
        if "select" in self.attributes:
            return self._selected()
        if not self.entries or not self.grid.lines:
            return None
        return self._labels() or self._groups() or self._cells()

    def _selected(self) -> Trace | None:
        """Traces a parameter whose marker says which cells it holds, with `select`."""
        try:
            call = ast.parse(f"table(1, {self.attributes['select']})", mode="eval").body
            if not isinstance(call, ast.Call):
                return None
            selection = select(self.grid, parse_reference(call))
            expected = selection.data()
        except (SyntaxError, ValueError, RecursionError, OptmdError):
            return None
        column, rows = selection.value, selection.rows
        places = [
            CellPosition(row, c) for row in rows for c in ([column] if column else selection.across)
        ]
        title = column.name if column else ""
        mapping = CellMapping({(at,): place for at, place in enumerate(places)}, title)
        alike = [c.name for c in self.grid.columns[1:] if column and c.numeric == column.numeric]
        certain = (
            "empty" not in selection.options
            and all(map(self._is_asked_for, selection.filters))
            and self._is_best(mapping.title, alike)
            and self._scale_by_unit(mapping) == 1
        )
        trace = self._compared(expected, certain, column or next(iter(selection.keys), None))
        has_lost = any(each.status == "wrong" and not each.stated for each in trace.traced)
        return self._with_fault(trace, mapping, places if has_lost else [])

    def _is_asked_for(self, rule: Filter) -> bool:
        """Whether the parameter's name or passage singles out the rows that a filter keeps."""
        scores = {
            label: (self._score(label), likeness(stems(label), self.words))
            for label in rule.column.texts
        }
        others = max((s for label, s in scores.items() if label not in rule.labels), default=(0, 0))
        return rule.keeps and all(scores[str(label)] > others for label in rule.labels)

    def _compared(self, expected: Any, certain: bool, column: Column | None) -> Trace:
        """Compares the entries with the whole value that the table is known to give."""
        span = self._span(column or self.grid.columns[0])
        ours, theirs = _keyed(self.entries), _keyed(list(entries_of(expected, None)))
        traced = []
        for key, entry in ours.items():
            right = theirs.get(key)
            if right and same(right.value, entry.value):
                traced.append(Traced(entry, "sure", span=span))
            else:
                stated = f"{right.value}" if right else ""
                traced.append(Traced(entry, "wrong", right and right.value, stated, span))
        missing = tuple((", ".join(map(str, key)), span) for key in theirs if key not in ours)
        certain &= len(ours) == len(self.entries) and not missing
        certain &= all(each.status == "sure" for each in traced)
        return Trace(self.define, tuple(traced), certain, "table", missing, expected)

    def _labels(self) -> Trace | None:
        """Traces a list of the labels in a column or in the header."""
        listed, grid, stated = self.value, self.grid, self.attributes.get("column")
        if not isinstance(listed, list) or any(len(entry.key) != 1 for entry in self.entries):
            return None
        every_row = range(len(grid.lines))
        options: dict[Column | None, list[Any]] = {
            column: [label for label in dict.fromkeys(column.labels(every_row)) if label != ""]
            for column in grid.columns
            if not column.numeric or column is grid.columns[0] or column.name == stated
        }
        options[None] = [column.name for column in cells.headed_by(grid, listed)]
        options = {source: cells.as_in_script(labels, listed) for source, labels in options.items()}
        shared = {source: len(set(labels) & set(listed)) for source, labels in options.items()}
        chosen = [source for source in options if source and source.name == stated]
        source = max(chosen or options, key=shared.__getitem__)
        if not chosen and 2 * shared[source] < len(listed):
            return None
        scores = [self._score(column.name) for column in options if column]
        is_best = source is None or self._score(source.name) == max(scores)
        trace = self._compared(options[source], is_best and options[source] == listed, source)
        if source is None or not stems(self.subject.name) <= stems(source.name):
            return replace(trace, may_be_a_part=True)
        rows = {row for row, text in enumerate(source.texts) if text in listed}
        return replace(trace, may_be_a_part=self._is_a_part(rows))

    def _is_a_part(self, rows: set[int]) -> bool:
        """Whether the rows look chosen: few, all but one such as "Demand", or all of a kind."""
        others = set(range(len(self.grid.lines))) - rows
        labels = self.grid.columns[0].texts
        if (
            len(others) >= len(rows)
            or self.words
            or any(_SUMMARY_ROW.search(labels[r]) for r in others)
        ):
            return True
        for column in self.grid.columns[1:]:
            inside, outside = ({column.values[row] for row in part} for part in (rows, others))
            if (len(inside) == 1 and not inside & outside) or outside <= {0, None}:
                return True
        return False

    def _looks_sparse_on_purpose(
        self, mapping: CellMapping, present: Mapping[Key, CellPosition]
    ) -> bool:
        """Whether the cells of a matrix that are left out look chosen, and not forgotten."""
        values = mapping.filled
        columns = {place.column for place in present.values()}
        absent = [
            value
            for key, value in values.items()
            if key not in present and value != 0
            # A table of distances needs neither its diagonal nor its other half.
            if len(set(key)) > 1 and not (key[::-1] in present and values.get(key[::-1]) == value)
        ]
        if len(absent) < 2:
            return not absent
        kept = [values[key] for key in present if key in values]
        is_numeric = all(map(is_plain_number, values.values()))
        is_cut_off = is_numeric and min(absent) > max(kept, default=0)
        lacks_columns = any(place.column not in columns for place in mapping.cells.values())
        return bool(self.words) or is_cut_off or lacks_columns

    def _groups(self) -> Trace | None:
        """Traces the labels of one column grouped by another: the members of each sector."""
        if not isinstance(self.value, dict) or not all(
            isinstance(entry.value, str) and isinstance(entry.key[-1], Position)
            for entry in self.entries
        ):
            return None
        for outer, inner in product(self.grid.columns, repeat=2):
            groups: dict[str, list[str]] = {}
            for group, member in zip(outer.texts, inner.texts, strict=True):
                groups.setdefault(group, []).append(member)
            kept = sum(entry.value in groups.get(entry.key[0], ()) for entry in self.entries)
            if 2 * kept > len(self.entries):
                return self._compared(groups, True, outer)
        return None

    def _cells(self) -> Trace | None:
        """Traces each entry to the cell that its keys pick out."""
        chosen = (
            self._best_mapping() if len({len(entry.key) for entry in self.entries}) == 1 else None
        )
        if chosen is None:
            return None
        mapping, is_named = chosen
        mixed = mapping.units if mapping.has_mixed_units else []
        traced = tuple(self._cell(entry, mapping, mixed) for entry in self.entries)
        present = {e.key: mapping.cells[e.key] for e in self.entries if e.key in mapping.cells}
        missing = tuple(
            (", ".join(map(str, key)), self._span(place.column, place.row))
            for key, place in mapping.cells.items()
            if key in mapping.filled and key not in present
        )
        certain = (
            is_named
            and mapping.is_whole
            and not (mapping.is_transposed or missing)
            and mapping.scale == self._scale_by_unit(mapping)
            and all(each.status == "sure" for each in traced)
        )
        rows = {place.row for place in present.values()}
        lacks_rows = len(rows) < len({place.row for place in mapping.cells.values()})
        is_a_part = (
            self._is_a_part(rows) if lacks_rows else self._looks_sparse_on_purpose(mapping, present)
        )
        expected = cells.shaped(self.value, mapping.filled)
        trace = Trace(self.define, traced, certain, "table", missing, expected, is_a_part)
        return self._with_fault(trace, mapping, list(present.values()))

    def _best_mapping(self) -> tuple[CellMapping, bool] | None:
        """The cells that the parameter came from, and whether its name alone points to them."""
        mappings = cells.mappings_for(self.grid, self.entries, by_values=not self.was_copied)
        found = list(islice(mappings, _MOST_MAPPINGS))
        titles = [mapping.title for mapping in found if self._has_same_type(mapping)]
        stated = [r for r in found if r.title == self.attributes.get("column")]
        named = [r for r in found if r.title in titles and self._is_best(r.title, titles)]
        name = stems(self.subject.name)
        namesakes = [r for r in named if stems(cells.without_unit(r.title)) == name]
        known = stated or (named if self.was_copied else namesakes)
        if self.was_copied:
            known = [mapping for mapping in known if not mapping.is_transposed] or known
        scored = [self._scaled(mapping) for mapping in known or found]
        if not known and all(agreed < len(self.entries) for agreed, _ in scored):
            shuffled = [each for mapping in found if (each := self._shuffled(mapping))]
            if len(shuffled) == 1:
                return shuffled[0], False
        if not scored:
            return None
        agreed, mapping = max(
            scored, key=lambda s: (s[0], s[1].scale == 1, self._score(s[1].title))
        )
        is_named = any(mapping.title == each.title for each in named)
        count = len(self.entries)
        # A name such as `profit` may be for values worked out from the table, so some must agree.
        fits = 2 * agreed > count or (is_named and (agreed or count <= 2))
        return (mapping, is_named) if fits or known else None

    def _shuffled(self, mapping: CellMapping) -> CellMapping | None:
        """The mapping at a scale that gives these very values, though under other labels."""
        values = sorted(entry.value for entry in self.entries if is_plain_number(entry.value))
        if len(values) < len(self.entries) or any(e.key not in mapping.cells for e in self.entries):
            return None
        for scale in (self._scale_by_unit(mapping), *COLUMN_FACTORS):
            scaled = replace(mapping, scale=scale)
            given = sorted(filter(is_plain_number, (scaled.value(e.key) for e in self.entries)))
            # Flags and ranks are alike by chance.
            is_distinctive = not set(values) <= set(range(len(values) + 1))
            if is_distinctive and len(given) == len(values) and all(map(same, given, values)):
                return scaled
        return None

    def _has_same_type(self, mapping: CellMapping) -> bool:
        """Whether the cells and the entries are both numbers, or both not."""
        place = next(iter(mapping.cells.values()))
        return place.column.numeric == is_plain_number(self.entries[0].value) or not mapping.title

    def _scaled(self, mapping: CellMapping) -> tuple[int, CellMapping]:
        """The mapping at the scale that suits the units or most entries, and how many agree."""
        known = [entry for entry in self.entries if entry.key in mapping.cells]
        usual, unit = self._scale_by_unit(mapping), next(iter(mapping.units), "")
        is_share = unit == "%" and not self.subject.unit
        is_settled = self.was_copied or factor(unit, self.subject.unit)
        best = -1, mapping
        others = (0.01,) if is_share else () if is_settled else COLUMN_FACTORS
        for scale in dict.fromkeys((usual, *others)):
            scaled = replace(mapping, scale=scale)
            agreeing = [e.value for e in known if same(scaled.value(e.key), e.value)]
            nonzero_agreeing, nonzero = sum(map(bool, agreeing)), sum(bool(e.value) for e in known)
            is_fair = (
                scale == usual
                or 2 * nonzero_agreeing > nonzero > 1
                or (nonzero_agreeing and is_share)
            )
            if is_fair and len(agreeing) > best[0]:
                best = len(agreeing), scaled
            if len(agreeing) == len(known):
                break
        return best

    def _cell(self, entry: Entry, mapping: CellMapping, mixed: Sequence[str]) -> Traced:
        place = mapping.cells.get(entry.key)
        if place is None:
            return Traced(entry, "wrong", span=self.table.header.span)
        right, span = mapping.value(entry.key), self._span(place.column, place.row)
        if mixed and isinstance(face := place.column.values[place.row], int | float):
            scales = (1, *(factor(place.unit, unit) or 1 for unit in (*mixed, self.subject.unit)))
            is_given = any(same(face * scale, entry.value) for scale in scales)
            return Traced(entry, "found" if is_given else "wrong", None, place.text, span)
        if same(right, entry.value) or place.text == entry.value:
            return Traced(entry, "sure", span=span)
        if right is None or is_plain_number(right) != is_plain_number(entry.value):
            # A dash may be coded as 0 or as a large number, and "yes" as 1.
            return Traced(entry, "derived", span=span)
        return Traced(entry, "wrong", right, place.text, span)

    def _with_fault(
        self, trace: Trace, mapping: CellMapping, filled: Sequence[CellPosition]
    ) -> Trace:
        """The trace, marked if a cell is half typed, so that the cell is not copied.

        `filled` are the cells that have had a value.
        """
        faults = [(place, "is empty") for place in filled if not place.text]
        if all(is_plain_number(entry.value) for entry in self.entries):
            texts = (p for p in mapping.cells.values() if type(p.column.values[p.row]) is str)
            faults += ((place, "is not a number") for place in texts)
        if mapping.has_mixed_units:
            odd = next(p for p in mapping.cells.values() if p.unit not in ("", mapping.units[-1]))
            faults.append((odd, f"is in {odd.unit}, while others are in {mapping.units[-1]}"))
        if not faults:
            return trace
        (row, column), fault = faults[0]
        message = f'Column "{column.name}" of row "{self.grid.columns[0].texts[row]}" {fault}.'
        span = self._span(column, row)
        return replace(trace, certain=False, expected=None, fault=(message, span))

    def _scale_by_unit(self, mapping: CellMapping) -> float:
        return factor(next(iter(mapping.units), ""), self.subject.unit) or 1

    def _score(self, title: str) -> int:
        return likeness(self.subject.words, stems(title))

    def _is_best(self, title: str, titles: Sequence[str]) -> bool:
        return all(self._score(title) > self._score(other) for other in titles if other != title)

    def _span(self, column: Column, row: int | None = None) -> Span:
        if column not in self.grid.columns:
            return self.table.header.span
        line = self.table.columns if row is None else self.table.rows[self.grid.lines[row] - 1]
        return line[self.grid.columns.index(column)].span


def _keyed(entries: Sequence[Entry]) -> dict[Key, Entry]:
    """Entries by key. A list's member is keyed by its value, so a new row shifts no others."""
    members: dict[Any, list[Any]] = {}
    for entry in entries:
        if entry.key and isinstance(entry.key[0], Position):
            members.setdefault(entry.key[0], []).append(entry.value)
    keyed: dict[Key, Entry] = {}
    for entry in entries:
        if members:
            keyed.setdefault(tuple(members[entry.key[0]]), entry)
        elif entry.key and isinstance(entry.key[-1], Position):
            keyed[*entry.key[:-1], entry.value] = entry
        else:
            keyed[entry.key] = entry
    return keyed
