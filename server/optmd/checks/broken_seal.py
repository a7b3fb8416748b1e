"""A block was edited after it was last checked."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    for anchor in pair.anchors:
        # Half-typed code has its syntax error, and may yet turn out unchanged.
        is_half_typed = pair.script.obstacle and anchor.block.unreadable
        if (seal := anchor.seal) and not (seal.holds or anchor.stale or is_half_typed):
            who = {"user": "you accepted it", "text": "it was traced to the text"}
            since = who.get(seal.who, f"{seal.who} checked it")
            message = f"`{anchor.id}` has changed since {since}. Run `optmd verify`, or accept it."
            yield Finding("broken-seal", "warning", message, anchor.id)
