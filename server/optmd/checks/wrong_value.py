"""A parameter's value differs from its place in the problem."""

import re
from collections.abc import Iterator

from optmd.algebra import tree
from optmd.checks.finding import Finding, Repair
from optmd.link.anchors import Anchor, Pair
from optmd.link.entries import Trace, Traced, likeness, stems
from optmd.link.loads import Use, loads_of
from optmd.link.tracing import subject_of, tables_of, traces_of, was_copied
from optmd.problem.grid import grid_of
from optmd.problem.labels import first_repeat
from optmd.script.literals import tree_of

KINDS = ("parameter",)
CODE = "wrong-value"
_MOST_NAMED = 3


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for use in loads_of(pair, anchor):
        yield from _wrong_column(pair, use)
    for trace in traces_of(pair, anchor):
        wrong = [each for each in trace.traced if each.status == "wrong"]
        # A seal covers a table's header only, so it outlives changes to the cells.
        follows_table = was_copied(anchor) and tables_of(pair, anchor)
        if follows_table and trace.fault:
            yield Finding(CODE, "warning", trace.fault[0], problem_span=trace.fault[1])
        elif wrong:
            yield _finding(pair, trace, wrong)
        elif follows_table and not trace.missing and not _is_in_step(trace):
            labels = grid_of(tables_of(pair, anchor)[0]).columns[0].texts
            repeat = first_repeat(labels)
            cause = f' Two rows are labelled "{labels[repeat[0]]}".' if repeat else ""
            message = f"The table has changed, and no longer gives `{trace.define.name}`.{cause}"
            yield Finding(CODE, "warning", message)


def _is_in_step(trace: Trace) -> bool:
    return trace.source == "table" and all(t.status in ("sure", "found") for t in trace.traced)


def _finding(pair: Pair, trace: Trace, wrong: list[Traced]) -> Finding:
    def told(each: Traced) -> str:
        name, value = each.entry.named(trace.define.name), each.entry.value
        if not each.stated:
            is_member = isinstance(value, str)
            return f"The {trace.source} has no {value if is_member else f'value for `{name}`'}."
        return f"The {trace.source} says {each.stated}; the code has `{name}` = {value}."

    more = len(wrong) - _MOST_NAMED
    message = " ".join([*map(told, wrong[:_MOST_NAMED]), *[f"{more} more differ."] * (more > 0)])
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
