"""The pair differs from its seal, a change waits for the user, or the seal is of format 1."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.link.anchors import Pair
from optmd.link.drift.changes import changes_of
from optmd.link.drift.records import Change


def check_pair(pair: Pair) -> Iterator[Finding]:
    script, seal = pair.script, pair.script.seal
    if seal is None:
        if any(anchor.seal for anchor in pair.anchors):
            message = "The script has format 1, which shows fewer changes. Sync to upgrade it."
            yield Finding(
                "old-format",
                "information",
                message,
                script_span=script.header_line or pair.anchors[0].block.code_span,
            )
        return
    if not seal.records and pair.anchors:
        message = (
            "The `# optmd:` lines at the foot of the script are gone, so nothing shows what has"
            " changed since it was checked. Put them back, or verify or accept the pair."
        )
        yield Finding("broken-seal", "warning", message, script_span=script.header_line)
        return
    for change in changes_of(pair) if pair.anchors or seal.blocks else ():
        if not _is_told_elsewhere(pair, change):
            yield Finding(
                change.code,
                "warning",
                change.message,
                problem_span=change.problem_span,
                script_span=change.script_span,
                is_proved=True,
                change=change,
            )
    for name, proposal in seal.proposals.items():
        if name in pair.by_id:
            yield Finding("proposed-change", "warning", proposal.note, name)


def _is_told_elsewhere(pair: Pair, change: Change) -> bool:
    assert pair.script.seal
    if change.is_of_values:
        return any(anchor.seal and not anchor.seal.holds for anchor in pair.anchors)
    if change.code == "uncovered-text":  # A table that its blocks say is new.
        return any(not pair.by_id[name].sealed for name in change.anchors)
    return bool(change.anchors) and all(n in pair.script.seal.proposals for n in change.anchors)
