"""Traces each value of a parameter to its place in the problem, which earns `checked=text`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from optmd import limits
from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.terms import lists_figures
from optmd.caching import cached_on_owner, query
from optmd.data.grid import grid_of
from optmd.errors import OptmdError
from optmd.language.numbers import gives, is_plain_number, same
from optmd.language.quantities import quantities_in
from optmd.language.units import UNIT_FACTORS
from optmd.link.anchors import Anchor, Pair
from optmd.link.loads import Use, loads_of
from optmd.link.reloading import reloading
from optmd.link.tracing.entries import Trace, Traced, entries_of, likeness, stems
from optmd.link.tracing.from_table import TableTracer
from optmd.link.tracing.from_text import Subject, trace_text
from optmd.link.tracing.passage import Prose, prose_of
from optmd.problem.document import Table
from optmd.text import Span

# With these, a parameter is no longer a file's column as it stands.
_ALTERING_CALLS = ("fillna", "dropna", "sum", "mean", "min", "max", "iloc", "loc", "drop")
_COMPUTING = (tree.Arithmetic, tree.Negate, tree.Slice)


def fully_traced(pair: Pair, anchor: Anchor) -> bool:
    """Whether the block is a parameter whose every value is where the problem puts it.

    It is false whenever another reading is possible; an LLM is then asked instead.
    """
    if anchor.kind != "parameter" or anchor.stale or anchor.assumed or not anchor.passages:
        return False
    if uses := loads_of(pair, anchor):
        try:
            return len(uses) == 1 and _is_its_column(pair, uses[0])
        except (EvaluationError, OptmdError):
            return False
    traces = traces_of(pair, anchor)
    return 0 < len(traces) == len(anchor.block.statements) and all(t.certain for t in traces)


@cached_on_owner
def traces_of(pair: Pair, anchor: Anchor) -> list[Trace]:
    """A trace for each value that the block spells out. Spans are in the problem."""
    traces = []
    # An assumed number has no place in the problem, but cells that were copied do.
    has_a_place = anchor.passages and (not anchor.assumed or was_copied(anchor))
    for define in anchor.block.statements if has_a_place else ():
        if isinstance(define, tree.Define) and _is_spelled_out(define.value):
            try:
                value = pair.evaluator.symbol(define.name)
            except EvaluationError:
                continue
            if trace := _trace(pair, anchor, define, value):
                traces.append(trace)
    return traces


def _is_spelled_out(expr: tree.Node) -> bool:
    """Whether the values are literals, though the keys may come from a loop over other data."""
    match expr:
        case tree.Comprehension(element=element):
            return _is_spelled_out(element)
        case tree.Choice(_, then, otherwise):
            return _is_spelled_out(then) and _is_spelled_out(otherwise)
        case tree.Expr() if lists_figures(expr):
            return True
        case tree.Name():
            return False
        case tree.Call(function) if function.startswith(("pandas", "json")):
            return False
    return all(map(_is_spelled_out, tree.children(expr)))


def was_copied(anchor: Anchor) -> bool:
    """Whether the block is known to have held its table's cells.

    If so, any difference is a change to the table.
    """
    was_traced = anchor.sealed and anchor.seal is not None and anchor.seal.who == "text"
    attributes = anchor.block.marker.attributes
    has_its_column = "column" in attributes and anchor.machine_written
    return was_traced or "select" in attributes or has_its_column


def is_from_its_table(pair: Pair, anchor: Anchor, trace: Trace) -> bool:
    """Whether a seal or the marker says which cells it holds, so that they are no guess."""
    column = anchor.block.marker.attributes.get("column")
    is_stated = any(c.name == column for t in tables_of(pair, anchor) for c in grid_of(t).columns)
    return trace.source == "table" and (was_copied(anchor) or is_stated)


def subject_of(pair: Pair, anchor: Anchor, define: tree.Define) -> Subject:
    attributes, about = anchor.block.marker.attributes, pair.script.symbols[define.name].about
    name = tree.Name(define.name).spelling
    return Subject(name, attributes.get("unit", ""), about, attributes.get("focus", ""))


@query
def tables_of(pair: Pair, anchor: Anchor) -> list[Table]:
    headers = {sentence.number for sentence in anchor.sentences if sentence.kind == "table"}
    return [table for table in pair.problem.tables if table.header.number in headers]


def quoted_prose(anchor: Anchor) -> Prose:
    """The quotes as the script has them, with header rows left blank."""
    quotes = (
        "" if {s.kind for s in p.sentences} == {"table"} else p.quote for p in anchor.passages
    )
    return prose_of(tuple(quotes))


def _trace(pair: Pair, anchor: Anchor, define: tree.Define, value: object) -> Trace | None:
    entries = list(islice(entries_of(value, define.value), limits.MAX_TRACED_VALUES + 1))
    if len(entries) > limits.MAX_TRACED_VALUES:
        return None
    subject, prose = subject_of(pair, anchor, define), quoted_prose(anchor)
    tables, attributes = tables_of(pair, anchor), anchor.block.marker.attributes
    tracers = (
        TableTracer(
            t, define, value, entries, subject, attributes, stems(prose.text), was_copied(anchor)
        )
        for t in tables
    )
    if found := [trace for tracer in tracers if (trace := tracer.trace())]:
        best = max(found, key=lambda trace: sum(each.status == "sure" for each in trace.traced))
        return _with_exceptions(best, tables, subject, prose)
    trace = trace_text(define, entries, subject, prose)
    if _is_a_formula_on(define.value, prose):
        derived = (t if t.status == "sure" else Traced(t.entry, "derived") for t in trace.traced)
        trace = replace(trace, traced=tuple(derived))
    is_partial = any(
        len(quantities_in(p.quote)) < sum(len(quantities_in(s.text)) for s in p.sentences)
        for p in anchor.passages
    )
    traced = tuple(_located(pair, anchor, prose, tables, each) for each in trace.traced)
    missing = tuple((label, _span(pair, anchor, prose, span)) for label, span in trace.missing)
    certain = trace.certain and not tables and not is_partial
    return replace(trace, traced=traced, missing=missing, certain=certain)


def _is_a_formula_on(value: tree.Expr, prose: Prose) -> bool:
    """Whether the value is arithmetic on the passage's numbers, as `8.5 * 190 - 720` may be."""
    literals = [node.value for node in tree.walk(value) if isinstance(node, tree.Const)]
    numbers = [each for each in literals if isinstance(each, int | float)]
    given = [n for n in numbers if any(gives(quantity, n) for quantity in prose.quantities)]
    rest = set(numbers) - {*given, 1, *UNIT_FACTORS}
    return isinstance(value, tree.Arithmetic) and len(given) > 1 and not rest


def _with_exceptions(
    trace: Trace, tables: Sequence[Table], subject: Subject, prose: Prose
) -> Trace:
    """Excuses the entries that a quoted sentence or second table gives in place of a cell."""
    others = [*(q.value for q in prose.quantities), *(_cell_values(tables) if tables[1:] else ())]
    if not others:
        return trace

    def excused(each: Traced) -> Traced:
        value = each.entry.value
        is_stated = is_plain_number(value) and (
            value in others or any(gives(q, value, subject.unit) for q in prose.quantities)
        )
        return replace(each, status="found") if each.status == "wrong" and is_stated else each

    traced = tuple(map(excused, trace.traced))
    labels = [label for each in traced for label in each.entry.key if isinstance(label, str)]
    if traced != trace.traced or prose.mentions(labels):
        return replace(trace, traced=traced, certain=False, expected=None)
    return trace


def _cell_values(tables: Sequence[Table]) -> list[Any]:
    return [v for table in tables for column in grid_of(table).columns for v in column.values]


def _located(
    pair: Pair, anchor: Anchor, prose: Prose, tables: Sequence[Table], each: Traced
) -> Traced:
    """The entry with its span in the problem.

    One that the quote lacks is also sought in the rest of the sentence, and in quoted tables.
    """
    if each.status == "absent" or (each.status == "wrong" and tables):
        value = each.entry.value
        around = prose_of(tuple(sentence.text for sentence in anchor.sentences))
        cells = filter(is_plain_number, _cell_values(tables))
        in_a_cell = any(same(value, cell) or same(value, cell * 0.01) for cell in cells)
        if in_a_cell or any(gives(quantity, value) for quantity in around.quantities):
            return Traced(each.entry, "found")
        return Traced(each.entry, "absent", stated=each.stated)
    return replace(each, span=_span(pair, anchor, prose, each.span))


def _span(pair: Pair, anchor: Anchor, prose: Prose, span: Span | None) -> Span | None:
    """Converts a place in the quotes to the same words in the problem."""
    if span is None:
        return None
    line = prose.text.count("\n", 0, span.start)
    passage, source = anchor.passages[line], _sources(pair, anchor)[line]
    if passage.span is None or passage.status != "exact":
        return None
    start = prose.text.rfind("\n", 0, span.start) + 1
    first, last = (len("".join(prose.text[start:end].split())) for end in span)
    marks = [passage.span.start + m.start() for m in re.finditer(r"\S", source)]
    return Span(marks[first], marks[last - 1] + 1) if last <= len(marks) else None


@query
def _sources(pair: Pair, anchor: Anchor) -> list[str]:
    """Each passage as the problem has it, with its own white space."""
    return [p.span.of(pair.problem.visible) if p.span else "" for p in anchor.passages]


def _is_its_column(pair: Pair, use: Use) -> bool:
    """Whether the parameter is a whole column of a file, and the one that its name suggests."""
    define, *others = use.anchor.block.statements
    if not isinstance(define, tree.Define) or not use.loading.is_table or use.conditions or others:
        return False
    pair.evaluator.symbol(define.name)
    if reloading(pair, use.loading):
        return False
    grid = use.loading.sheet.grid
    if use.calls(*_ALTERING_CALLS) or any(isinstance(n, _COMPUTING) for n in tree.walk(define)):
        return False
    columns = use.columns(grid) or [c for key in use.keys if (c := grid.column(key))]
    if not columns or any(c.gaps or c.stray_text_rows for c in columns):
        return False
    rest = [c for c in grid.columns if c not in columns and c not in map(grid.column, use.keys)]
    if len(columns) > 1 or not rest:
        return not rest
    name = subject_of(pair, use.anchor, define).words
    scores = [likeness(name, stems(column.name)) for column in (*columns, *rest)]
    is_the_only_one = all(column.numeric != columns[0].numeric for column in rest)
    return scores[0] > max(scores[1:]) or (is_the_only_one and scores[0] == max(scores))
