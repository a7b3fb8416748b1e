"""A block supplies something that the text needs but does not say."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.link.anchors import Pair
from optmd.link.seals import reason_for


def check_pair(pair: Pair) -> Iterator[Finding]:
    for anchor in pair.anchors:
        if anchor.assumed:
            reason = reason_for(anchor.block.marker)
            reason = reason or f"`{anchor.id}`. Give the reason in a comment under its marker."
            yield Finding("assumption", "information", f"Assumed: {reason}", anchor.id)
