"""A table has a row, or a range a member, that the parameter lacks."""

from collections.abc import Iterator

from optmd.checks.finding import Finding, Repair
from optmd.link.anchors import Anchor, Pair
from optmd.link.tracing import traces_of, was_copied
from optmd.problem.labels import few
from optmd.script.literals import tree_of

KINDS = ("parameter",)


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for trace in traces_of(pair, anchor):
        if not trace.missing or (trace.may_be_a_part and not was_copied(anchor)):
            continue
        labels = few(label for label, _ in trace.missing)
        swaps = () if trace.expected is None else ((trace.define.value, tree_of(trace.expected)),)
        yield Finding(
            "missing-row",
            "warning",
            f"The {trace.source} has {labels}, which `{trace.define.name}` lacks.",
            problem_span=trace.missing[0][1],
            repair=Repair(f"Add what the {trace.source} has", swaps) if swaps else None,
        )
