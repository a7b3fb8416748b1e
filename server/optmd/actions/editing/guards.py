"""Checks that must pass before an action may change a script."""

from optmd.errors import OptmdError
from optmd.link.anchors import Anchor, Pair


def require_writable(pair: Pair) -> None:
    if pair.problem.obstacle:
        raise OptmdError(f"{pair.problem.obstacle} Nothing was written.")
    if pair.script.obstacle:
        raise OptmdError(f"{pair.script.obstacle.message} Nothing was written.")
    for diagnostic in pair.script.parse_diagnostics:
        if diagnostic.code == "duplicate-id":
            raise OptmdError(f"{diagnostic.message} Nothing was written.")


def anchor_named(pair: Pair, name: str) -> Anchor:
    if name not in pair.by_id:
        known = ", ".join(list(pair.by_id)[:30]) or "none"
        raise OptmdError(f"The script has no anchor `{name}`. Its anchors: {known}.")
    return pair.by_id[name]
