"""Updates parameters and quotes for a Markdown table whose cells, rows or layout have changed."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from optmd.actions.editing.table_uses import is_in_rows
from optmd.checks.exact.ambiguous_number import ambiguous_numbers
from optmd.data.grid import plain
from optmd.data.labels import loose
from optmd.language.numbers import is_plain_number
from optmd.link.anchors import Anchor, Pair, Passage
from optmd.link.drift.table_changes import table_changes
from optmd.link.tracing.entries import Trace
from optmd.link.tracing.values import tables_of, traces_of, was_copied
from optmd.script.edit.literals import literal_edits, number_edit
from optmd.text import Edit


def table_edits(pair: Pair, patchable: Collection[str]) -> Iterator[Edit]:
    doubts = ambiguous_numbers(pair)
    for anchor in pair.anchors:
        if anchor.kind == "parameter" and anchor.id in patchable and not anchor.stale:
            if any(table.span.covers(span) for span in doubts for table in tables_of(pair, anchor)):
                continue
            edits = [_edits(pair, anchor, trace) for trace in traces_of(pair, anchor)]
            if None not in edits:
                yield from dict.fromkeys(edit for each in edits for edit in each or ())


def _edits(pair: Pair, anchor: Anchor, trace: Trace) -> list[Edit] | None:
    """The edits that bring one parameter in line with its table, or None if that cannot be done."""
    if trace.source != "table" or trace.expected is None:
        return []
    # An LLM may have passed it as a part of the table, or with a dash coded as a number.
    is_plain = not trace.may_be_a_part and all(t.status in ("sure", "wrong") for t in trace.traced)
    wrong = [each for each in trace.traced if each.status == "wrong"]
    kept = []  # The values that the user has accepted in place of the table's.
    if not anchor.machine_written:
        changes = [c for c in table_changes(pair)[0] if c.table.header in anchor.sentences]
        changes = [c for c in changes if anchor.id in c.change.anchors and c.change.old]
        if not changes:
            return []
        kept = [each for each in wrong if not any(is_in_rows(each.entry.key, c) for c in changes)]
    if (was_copied(anchor) or is_plain) and not kept:
        value = pair.evaluator.symbol(trace.define.name)
        return literal_edits(pair.script, trace.define.value, value, trace.expected)
    edits = (
        number_edit(pair.script, each.entry.node, each.expected)
        for each in wrong
        if each not in kept and each.entry.node and is_plain_number(each.expected)
    )
    return list(filter(None, edits))


def header_quotes(pair: Pair, patchable: Collection[str]) -> dict[str, tuple[str, ...]]:
    """New quotes where a header has been laid out anew, or has gained a column."""
    quotes = {}
    for anchor in pair.anchors:
        if anchor.stale and anchor.id in patchable:
            passages = [_new_header(pair, anchor, passage) for passage in anchor.passages]
            if None not in passages:
                renewed = replace(anchor, passages=tuple(filter(None, passages)))
                pairs = zip(anchor.passages, renewed.passages, strict=True)
                is_wider = any(
                    len(_headings(old.quote)) < len(_headings(new.quote)) for old, new in pairs
                )
                if not is_wider or _still_matches_table(pair, renewed):
                    quotes[anchor.id] = tuple(passage.quote for passage in renewed.passages)
    return quotes


def _headings(row: str) -> set[str]:
    return {loose(plain(cell.strip())) for cell in row.split("|")} - {""}


def _new_header(pair: Pair, anchor: Anchor, passage: Passage) -> Passage | None:
    if passage.status == "exact":
        return passage
    old, under = _headings(passage.quote), anchor.block.marker.attributes.get("under")
    tables = [
        table
        for table in pair.problem.tables
        if "|" in passage.quote
        and old <= _headings(table.header.text)
        and under in (None, table.header.heading)
    ]
    if len(tables) != 1:
        return None
    return Passage(tables[0].header.text, "exact", tables[0].header.span, (tables[0].header,))


def _still_matches_table(pair: Pair, anchor: Anchor) -> bool:
    """Whether a parameter's values can still be traced to its table, with the new column."""
    traces = traces_of(pair, anchor) if anchor.kind == "parameter" else []
    return bool(traces) and all(t.source == "table" and t.expected is not None for t in traces)
