"""A block is outside the subset of gurobipy that is read exactly."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    for anchor in pair.anchors:
        if construct := anchor.block.unreadable:
            message = f"optmd cannot read {construct}, so no rule checks `{anchor.id}`."
            yield Finding("unreadable", "information", message, anchor.id)
