"""Each anchor's state. None is greener than the blocks that it uses."""

from collections.abc import Iterable, Mapping

from optmd.checks.finding import Finding
from optmd.link.anchors import Anchor, Pair, State
from optmd.link.drift.changes import outdated


def states_of(pair: Pair, findings: Iterable[Finding]) -> dict[Anchor, State]:
    objected = {finding.anchor for finding in findings if finding.is_mismatch}
    waiting = outdated(pair) | set(pair.script.seal.proposals if pair.script.seal else ())

    def own(anchor: Anchor) -> State:
        if anchor.stale:
            return "stale"
        if anchor.id in objected:
            return "misaligned"
        if anchor.id in waiting:
            return "stale"
        if anchor.block.unreadable and not anchor.accepted:
            return "unreadable"
        return "aligned" if anchor.sealed else "unverified"

    states = {anchor: own(anchor) for anchor in pair.anchors}
    for user in pair.users(troubled(states)):
        states[user] = "unverified" if states[user] == "aligned" else states[user]
    return states


def troubled(states: Mapping[Anchor, State]) -> set[str]:
    """The ids of the blocks that are wrong or have changed, and that others could use."""
    return {
        anchor.id
        for anchor, state in states.items()
        if anchor.kind not in ("constraint", "objective")
        and (state in ("misaligned", "stale") or (anchor.seal and not anchor.seal.holds))
    }


def unsettled(findings: Iterable[Finding]) -> list[Finding]:
    """The errors and warnings that no anchor's state shows."""
    return [
        finding
        for finding in findings
        if finding.serious
        and finding.anchor is None
        and finding.topic != "solver"
        and not (finding.change and finding.change.anchors)
    ]
