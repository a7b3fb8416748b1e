"""Decides whether the code has taken in a table's change in full, so that no LLM need check it."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from optmd.actions.editing.queries import (
    constants_of,
)
from optmd.algebra.evaluate import EvaluationError
from optmd.checks.exact.ambiguous_number import ambiguous_numbers
from optmd.data.grid import DASHES, plain, quantity_of_cell
from optmd.data.labels import number_in, numbering
from optmd.language.numbers import is_plain_number
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift.records import cells_in
from optmd.link.drift.table_changes import TableChange, quoting, table_changes
from optmd.link.tracing.entries import entries_of
from optmd.link.tracing.values import traces_of, was_copied
from optmd.problem.document import Table
from optmd.problem.tokens import words_of

_DIGITS = re.compile(r"[-+−]?\d[\d,.' ]*|[-+−]?\.\d+")


def up_to_date_blocks(pair: Pair, patched: Collection[str]) -> set[str]:
    """The blocks that agree with their changed tables, and hold no figure derived from them."""
    changed = {each.table.header: each for each in table_changes(pair)[0]}
    return {
        anchor.id
        for anchor in pair.anchors
        if (own := [changed[s] for s in anchor.sentences if s in changed])
        and anchor.sealed
        and not anchor.stale
        and all(
            _is_simple(each) and _is_up_to_date(pair, anchor, each, anchor.id in patched)
            for each in own
        )
    }


def _is_up_to_date(pair: Pair, anchor: Anchor, change: TableChange, is_patched: bool) -> bool:
    if anchor.kind != "parameter":
        constants = [c for c in constants_of(anchor) if c not in (0, 1)]
        has_new_rows = any(not (row.old and row.new) for row in change.rows)
        return not anchor.block.unreadable and not any(
            is_plain_number(c) or (has_new_rows and c in _texts(change)) for c in constants
        )
    traces = traces_of(pair, anchor)
    if not traces or any(trace.source != "table" or trace.expected is None for trace in traces):
        return False
    # With no column named, it may match another than the one that it was copied from.
    if not (is_patched or was_copied(anchor) or "column" in anchor.block.marker.attributes):
        cells = {row.spans.get(name) for row in change.rows for name in row.columns}
        if any(each.span in cells for trace in traces for each in trace.traced):
            return False
    for trace in traces:
        if anchor in change.reordered:
            value = pair.evaluator.symbol(trace.define.name)
            if list(entries_of(value, None)) != list(entries_of(trace.expected, None)):
                return False
        is_new = any(not row.old for row in change.rows) or change.gained
        differing = [each for each in trace.traced if each.status not in ("sure", "found")]
        if not anchor.machine_written:  # What the user has accepted may differ, as it did before.
            differing = [each for each in differing if is_in_rows(each.entry.key, change)]
        if differing or (trace.missing and (is_new or not trace.may_be_a_part)):
            return False
    return True


def is_in_rows(key: tuple[Any, ...], change: TableChange) -> bool:
    """Whether an entry with this key may come from a row that has changed."""
    parts = {words_of(str(part)) for part in key}
    table = {words_of(cell.text) for row in change.table.rows for cell in row}
    changed = {words_of(row.label) for row in change.rows}
    for row in change.rows:
        changed.update(map(words_of, [*(row.new or row.old or {}).values()][:1]))
    return not parts & table or bool(parts & changed)


def _texts(change: TableChange) -> set[str]:
    return {plain(cell.text) for row in change.table.rows for cell in row}


def _cell_format(cell: str) -> str:
    """The words around a cell's number, such as its unit; "text" if it has no number."""
    return words_of(_DIGITS.sub("", plain(cell))) if quantity_of_cell(plain(cell)) else "text"


def _is_simple(change: TableChange) -> bool:
    """Whether only numbers and whole rows changed, or a series such as "Wk 1", "Wk 2" grew."""
    if not change.change.old or change.lost:
        return False
    head, *old_rows = (cells_in(record) for record in change.change.old)
    for column in change.gained:
        if not any(numbering([column, other]) for other in head):
            return False
    known = {
        words_of(name): {_cell_format(row[at]) for row in old_rows if at < len(row)}
        for at, name in enumerate(head)
    }
    gone = [words_of(row.label) for row in change.rows if not row.new]
    for row in change.rows:
        # "shelf (discontinued)" is not just another label.
        if not row.old and any(f" {label} " in f" {words_of(row.label)} " for label in gone):
            return False
        for name in row.columns if row.new else ():
            cell, before = row.new.get(name, ""), (row.old or {}).get(name, "")  # type: ignore[union-attr]
            shapes = (
                {_cell_format(before)} if quantity_of_cell(plain(before)) else known.get(name, ())
            )
            if cell and cell not in DASHES and _cell_format(cell) not in shapes:
                return False
    return True


def is_fully_applied(pair: Pair, change: TableChange) -> bool:
    """Whether the table's blocks are all up to date, and each changed cell is in one of them."""
    anchors = quoting(pair, change.table)
    is_doubtful = any(map(change.table.span.covers, ambiguous_numbers(pair)))
    if change.change.anchors or is_doubtful or not anchors or not _is_simple(change):
        return False
    markers = [anchor.block.marker for anchor in anchors if anchor.kind == "parameter"]
    coded_columns = {words_of(marker.attributes.get("column", "")) for marker in markers}
    labels = {words_of(str(label)) for anchor in anchors for label in _labels(pair, anchor)}
    old_cells = {words_of(cell) for record in change.change.old[1:] for cell in cells_in(record)}
    if any(not {words_of(plain(c)), str(number_in(c))} & labels for c in change.gained):
        return False
    for row in change.rows:
        is_a_name = not quantity_of_cell(row.label)
        if not row.new and is_a_name and _is_named_elsewhere(pair, row.label, change.table):
            return False
        for name in row.columns if row.new else ():
            cell = plain((row.new or {}).get(name, ""))
            if quantity_of_cell(cell) or not cell or cell in DASHES:
                is_in_code = not row.old or bool({name, ""} & coded_columns)
            else:
                is_new_label = not row.old and str(number_in(cell)) in labels
                is_in_code = (
                    words_of(cell) in labels
                    or is_new_label
                    or (
                        words_of(cell) in old_cells
                        and (not row.old or bool({name, ""} & coded_columns))
                    )
                )
            if not is_in_code:
                return False
    return True


def _labels(pair: Pair, anchor: Anchor) -> Iterator[Any]:
    for define in anchor.block.statements if anchor.kind == "parameter" else ():
        try:
            value = pair.evaluator.symbol(getattr(define, "name", ""))
        except EvaluationError:
            continue
        yield from (part for entry in entries_of(value, None) for part in (*entry.key, entry.value))


def _is_named_elsewhere(pair: Pair, label: str, table: Table) -> bool:
    """Whether the text still names a deleted row, and so may have a rule for it."""
    text = pair.problem.visible
    elsewhere = text[: table.span.start] + text[table.span.end :]
    return f" {words_of(label)} " in f" {words_of(elsewhere)} "


def replaced_numbers(change: TableChange) -> Iterator[float]:
    for row in change.rows:
        for name in row.columns if row.old and row.new else ():
            if quantity := quantity_of_cell(plain((row.old or {}).get(name, ""))):
                yield quantity.value
