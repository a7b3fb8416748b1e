"""Compares each Markdown table with its record, whatever the order of its rows and columns."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from optmd.caching import cached_on_owner
from optmd.data.grid import distinct_names, quantity_of_cell
from optmd.language.lists import few, shortened
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift import records
from optmd.link.drift.ordered_data import stepped_through
from optmd.link.drift.records import Change
from optmd.problem.document import Table
from optmd.problem.tokens import digest_of, words_of
from optmd.script.pair_seal import PairSeal, Record
from optmd.text import Span

Row = Mapping[str, str]  # The words of each cell that is not empty, by those of its heading.
MOST_NAMED = 3


class RowChange(NamedTuple):
    old: Row | None
    new: Row | None
    spans: Mapping[str, Span]  # Of the new row's cells.

    @property
    def label(self) -> str:
        row = self.new or self.old or {}
        return next(
            (text for text in row.values() if not quantity_of_cell(text)),
            next(iter(row.values()), ""),
        )

    @property
    def columns(self) -> list[str]:
        """Those whose cell differs."""
        old, new = self.old or {}, self.new or {}
        return [name for name in {**new, **old} if not _same(old.get(name), new.get(name))]


@dataclass(frozen=True)
class TableChange:
    table: Table
    gained: Sequence[str]
    lost: Sequence[str]
    rows: Sequence[RowChange]
    reordered: Sequence[Anchor]  # Those that the model steps through, if the order has changed.
    change: Change


def _same(old: str | None, new: str | None) -> bool:
    return words_of(old or "") == words_of(new or "")


def version_of(pair: Pair, table: Table) -> str:
    """A block that is checked while its table has unsettled changes records this."""
    return digest_of(*(record.note for record in records.table_records(pair.problem, table)))


def quoting(pair: Pair, table: Table) -> list[Anchor]:
    return [anchor for anchor in pair.anchors if table.header in anchor.sentences]


@cached_on_owner
def table_changes(pair: Pair) -> tuple[list[TableChange], list[Change]]:
    """The tables that differ from their records, and the changes for those that are gone."""
    seal = pair.script.seal or PairSeal()
    recorded: list[list[Record]] = []
    latest: dict[str, list[Record]] = {}
    for record in seal.records:
        if record.subject == "table":
            recorded.append([record])
            latest[record.key] = recorded[-1]
        elif record.subject == "row" and record.key in latest:
            latest[record.key].append(record)
    matches: dict[int, list[Record]] = {}
    for is_exact in (True, False):
        for number, table in enumerate(pair.problem.tables):
            if number not in matches and (old := _likest(table, recorded, is_exact)):
                matches[number] = old
                recorded.remove(old)
    found = (
        _compared(pair, seal, t, matches.get(n, [])) for n, t in enumerate(pair.problem.tables)
    )
    first = pair.problem.sentences[0].span if pair.problem.sentences else None
    gone = [
        Change(
            "stale-passage",
            f"The table {old[0].note} is gone. Sync, or accept the change.",
            problem_span=first,
            old=tuple(old),
        )
        for old in recorded
    ]
    return list(filter(None, found)), gone


def _names(cells: Sequence[str]) -> list[str]:
    return distinct_names(map(words_of, cells))


def _likest(table: Table, recorded: list[list[Record]], is_exact: bool) -> list[Record] | None:
    if is_exact:
        return next((old for old in recorded if old[0].key == records.table_key(table)), None)
    names = set(_names([cell.text for cell in table.columns]))
    shared = [len(names.intersection(_names(records.cells_in(old[0])))) for old in recorded]
    return recorded[shared.index(max(shared))] if any(shared) else None


def _compared(pair: Pair, seal: PairSeal, table: Table, old: list[Record]) -> TableChange | None:
    new = records.table_records(pair.problem, table)
    if old == new:
        return None
    before, after = (records.cells_in(each[0]) if each else [] for each in (old, new))
    was, now = _names(before), _names(after)
    gained = [text for text, name in zip(after, now, strict=True) if name not in was]
    lost = [text for text, name in zip(before, was, strict=True) if name not in now]
    old_rows, new_rows = (_rows(each, set(was) ^ set(now)) for each in (old, new))
    rows = _row_changes(table, now, old_rows, new_rows) if old else []
    anchors = quoting(pair, table)
    has_moved = _order(old_rows, new_rows) != _order(new_rows, old_rows)
    has_turned = [n for n in was if n in now] != [n for n in now if n in was]
    reordered = [
        anchor
        for anchor in anchors
        if (has_moved or (has_turned and "column" not in anchor.block.marker.attributes))
        and anchor.id in stepped_through(pair)
    ]
    # Where a quoted table stands is in the records of its blocks.
    is_elsewhere = bool(old) and not anchors and old[0].get("under") != new[0].get("under")
    if not (gained or lost or rows or reordered or is_elsewhere):
        return None
    code, span = "stale-passage", table.header.span
    if not old:
        code, message = "uncovered-text", "This table is new since the script was checked."
    elif gained or lost:
        told = [f"gained {few(gained)}"] * bool(gained) + [f"lost {few(lost)}"] * bool(lost)
        code, message = (
            "changed-columns",
            f"The table has {' and '.join(told)} since the script was checked.",
        )
        span = next((cell.span for cell in table.columns if cell.text in gained), span)
    elif rows:
        titles = dict(zip(now, after, strict=True))
        differences = shortened(
            rows, MOST_NAMED, " ", gap=" {} more rows differ.", show=lambda row: _told(row, titles)
        )
        message = f"{differences} Not all of the script is known to have followed."
        span = next((r.spans[c] for r in rows for c in r.columns if c in r.spans), span)
    elif reordered:
        message = "The table is in another order, and the model steps through it in the old one."
    else:
        message = "This table now stands under another heading."
    touched = {name for row in rows for name in row.columns}
    version = version_of(pair, table)
    outdated = [
        anchor.id
        for anchor in anchors
        if (anchor in reordered or not old or gained or lost or _holds(anchor, rows, touched, now))
        and not (anchor.id in seal.blocks and version in seal.blocks[anchor.id].listed("table"))
    ]
    change = Change(
        code,
        f"{message} Sync, or accept the change.",
        anchors=tuple(outdated),
        sentences=(table.header,),
        problem_span=span,
        old=tuple(old),
        new=tuple(new),
        is_of_numbers=any(
            re.search(r"\d", (cells or {}).get(name, ""))
            for row in rows
            for name in row.columns
            for cells in (row.old, row.new)
        ),
    )
    return TableChange(table, gained, lost, rows, reordered, change)


def _holds(anchor: Anchor, rows: Sequence[RowChange], touched: set[str], names: list[str]) -> bool:
    """A parameter that holds one column is not touched by the numbers of another."""
    column = words_of(anchor.block.marker.attributes.get("column", ""))
    return bool(rows) and (
        column not in names
        or column in touched
        or names[0] in touched
        or not all(
            quantity_of_cell((cells or {}).get(name, ""))
            for row in rows
            for name in row.columns
            for cells in (row.old, row.new)
        )
    )


def _rows(table: Sequence[Record], left_out: set[str]) -> list[Row]:
    rows: list[Row] = []
    names = _names(records.cells_in(table[0])) if table else []
    for record in table[1:]:
        cells = records.cells_in(record)
        named = zip([*names, *map(str, range(len(names), len(cells)))], cells, strict=False)
        rows.append({name: text for name, text in named if text and name not in left_out})
    return rows


def _key(row: Row) -> frozenset[tuple[str, str]]:
    return frozenset((name, words_of(text)) for name, text in row.items())


def _order(rows: Sequence[Row], others: Sequence[Row]) -> list[str]:
    """The labels of the rows that both versions have."""
    ours, theirs = ([words_of(RowChange(r, r, {}).label) for r in each] for each in (rows, others))
    return list(filter(set(theirs).__contains__, ours))


def _row_changes(
    table: Table, names: Sequence[str], old: Sequence[Row], new: Sequence[Row]
) -> list[RowChange]:
    """A row that is gone and a new one are taken as one row if they have the same label."""
    spare = Counter(map(_key, old))
    spare.subtract(map(_key, new))
    gone: dict[str, list[Row]] = {}
    for row in old:
        if row and spare[_key(row)] > 0:
            spare[_key(row)] -= 1
            gone.setdefault(words_of(RowChange(row, None, {}).label), []).append(row)
    changes = []
    for row, cells in zip(new, table.rows, strict=True):
        if row and spare[_key(row)] < 0:
            spare[_key(row)] += 1
            spans = {name: cell.span for name, cell in zip(names, cells, strict=False)}
            change = RowChange(None, row, spans)
            if earlier := gone.get(words_of(change.label)):
                change = change._replace(old=max(earlier, key=lambda r: len(_key(r) & _key(row))))
                earlier.remove(change.old or {})
            changes.append(change)
    return [*changes, *(RowChange(row, None, {}) for rows in gone.values() for row in rows)]


def _told(row: RowChange, titles: Mapping[str, str]) -> str:
    if row.old is None or row.new is None:
        return f"The row “{row.label}” is {'gone' if row.old else 'new'}."
    cells = (
        f"{titles.get(name, 'a cell')} was {row.old.get(name, 'empty')} and is now"
        f" {row.new.get(name, 'empty')}"
        for name in row.columns[:MOST_NAMED]
    )
    return f"For {row.label}, {'; '.join(cells)}."


def changes_to_tables(pair: Pair) -> Iterator[Change]:
    changed, gone = table_changes(pair)
    yield from (each.change for each in changed)
    yield from gone
