"""A parameter's value differs from its place in the problem."""

import re
from collections.abc import Iterator
from dataclasses import replace

from optmd.algebra import tree
from optmd.caching import query
from optmd.checks.finding import Finding, Repair
from optmd.checks.matching.parameters import may_be_right
from optmd.checks.wording.unmatched_labels import is_surplus
from optmd.data.grid import grid_of
from optmd.data.labels import bare, first_repeat
from optmd.language.lists import shortened
from optmd.link.anchors import Anchor, Pair
from optmd.link.loads import Use, loads_of
from optmd.link.tracing.entries import Position, Trace, Traced, likeness, stems
from optmd.link.tracing.values import (
    is_from_its_table,
    subject_of,
    tables_of,
    traces_of,
    was_copied,
)
from optmd.script.edit.literals import tree_of

KINDS = ("parameter",)
CODE = "wrong-value"
_MOST_NAMED = 3


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for use in loads_of(pair, anchor):
        yield from _wrong_column(pair, use)
    for trace in traces_of(pair, anchor):
        is_table, is_proved = trace.source == "table", is_from_its_table(pair, anchor, trace)
        wrong = [each for each in trace.traced if each.status == "wrong"]
        # Labels that differ are reported once for all blocks, by `unmatched_labels`.
        has_other_labels = trace.missing or (is_table and any(map(is_surplus, wrong)))
        wrong = [each for each in wrong if not (is_table and is_surplus(each))]
        # A seal covers a table's header only, so it outlives changes to the cells.
        follows_table = was_copied(anchor) and tables_of(pair, anchor)
        if follows_table and trace.fault:
            message, span = trace.fault
            yield Finding(CODE, "warning", message, problem_span=span, is_proved=True)
        elif wrong:
            is_read = is_table or not may_be_right(pair, anchor)
            if is_read and (was_copied(anchor) or not _may_be_reordered(pair, trace)):
                yield replace(_finding(pair, trace, wrong), is_proved=is_proved)
        elif follows_table and not has_other_labels and not _is_in_step(trace):
            labels = grid_of(tables_of(pair, anchor)[0]).columns[0].texts
            repeat = first_repeat(labels)
            cause = f' Two rows are labelled "{labels[repeat[0]]}".' if repeat else ""
            message = f"The table has changed, and no longer gives `{trace.define.name}`.{cause}"
            yield Finding(CODE, "warning", message, is_proved=True)


def _is_in_step(trace: Trace) -> bool:
    return trace.source == "table" and all(t.status in ("sure", "found") for t in trace.traced)


def _may_be_reordered(pair: Pair, trace: Trace) -> bool:
    """A list of figures follows the script's list of labels, which need not follow the table."""
    is_a_list = any(isinstance(part, Position) for part in trace.traced[0].entry.key)
    return is_a_list and trace.source == "table" and _has_its_own_order(pair)


@query
def _has_its_own_order(pair: Pair) -> bool:
    grids = [grid_of(table) for table in pair.problem.tables]
    orders = [list(map(bare, grid.columns[0].texts)) for grid in grids]
    orders += [[bare(column.name) for column in grid.columns[1:]] for grid in grids]
    for symbol in pair.script.symbols.values() if orders else ():
        match symbol.statement:
            case tree.Define(_, tree.Collection(_, items)):
                labels = [bare(str(item.value)) for item in items if isinstance(item, tree.Const)]
                if any(labels != order and sorted(labels) == sorted(order) for order in orders):
                    return True
    return False


def _finding(pair: Pair, trace: Trace, wrong: list[Traced]) -> Finding:
    def told(each: Traced) -> str:
        name, value = each.entry.named(trace.define.name), each.entry.value
        if not each.stated:
            return f"The {trace.source} has no value for `{name}`."
        return f"The {trace.source} says {each.stated}; the code has `{name}` = {value}."

    message = shortened(wrong, _MOST_NAMED, " ", gap=" {} more differ.", show=told)
    swaps: list[tuple[tree.Node, tree.Node]] = [
        (each.entry.node, tree_of(each.expected))
        for each in wrong
        if each.entry.node and each.expected is not None
    ]
    if len(swaps) < len(wrong):
        swaps = [] if trace.expected is None else [(trace.define.value, tree_of(trace.expected))]
    title = f"Use the {trace.source}'s {'values' if wrong[1:] else 'value'}"
    node = wrong[0].entry.node
    return Finding(
        CODE,
        "warning",
        message,
        problem_span=wrong[0].span,
        script_span=pair.script.span_of(node) if node else None,
        repair=Repair(title, tuple(swaps)) if swaps else None,
    )


def _wrong_column(pair: Pair, use: Use) -> Iterator[Finding]:
    """The parameter's name or its passage names one column of a file, and it reads another."""
    define = pair.script.symbols[use.name].statement
    if not use.loading.is_table or not isinstance(define, tree.Define):
        return
    grid, name = use.loading.sheet.grid, subject_of(pair, use.anchor, define).words
    used = use.columns(grid)
    if len(used) != 1 or any(isinstance(node, tree.Arithmetic) for node in tree.walk(define)):
        return
    quoted = re.findall(r"[`‘“\"]([^`‘’“”\"]+)[`’”\"]", " ".join(use.anchor.block.marker.quotes))
    others = [column for column in grid.columns if column not in map(grid.column, use.named)]
    named = [column for column in others if stems(column.name) == stems(use.name)]
    if used[0] not in map(grid.column, quoted):
        named += [c for c in others if c in map(grid.column, quoted) and c not in named]
    own = likeness(name, stems(used[0].name))
    named = [column for column in named if likeness(name, stems(column.name)) > own]
    nodes = [n for n in tree.walk(define) if isinstance(n, tree.Const) and n.value == used[0].name]
    if len(named) == 1:
        right = named[0].name
        swaps = tuple((node, tree.Const(right)) for node in nodes)
        yield Finding(
            CODE,
            "warning",
            f'`{use.name}` reads column "{used[0].name}" of {grid.name}, not "{right}".',
            repair=Repair(f'Read column "{right}"', swaps) if swaps else None,
        )
