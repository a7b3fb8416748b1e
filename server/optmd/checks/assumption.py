"""A block supplies something that the text needs but does not say."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    for anchor in pair.anchors:
        if anchor.assumed:
            reason = " ".join(anchor.block.marker.comments).partition("failed:")[0].strip()
            reason = reason or f"`{anchor.id}`. Give the reason in a comment under its marker."
            yield Finding("assumption", "information", f"Assumed: {reason}", anchor.id)
