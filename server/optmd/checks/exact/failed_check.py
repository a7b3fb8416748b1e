"""The last check found the block wrong, and neither it nor its passage has changed since."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    for anchor in pair.anchors:
        seal = anchor.seal
        if seal and seal.holds and seal.verdict == "failed" and not anchor.stale:
            _, _, reason = " ".join(anchor.block.marker.comments).partition("failed:")
            reason = reason.strip() or "The code does not say what the text says."
            message = f"{reason} (Found by {seal.who}.)"
            yield Finding("failed-check", "warning", message, anchor.id)
