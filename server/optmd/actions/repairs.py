"""Repairs that need no LLM, and which of them are safe to make unasked."""

import re
from collections.abc import Collection
from dataclasses import replace

from optmd.actions.editing.guards import anchor_named, require_writable
from optmd.actions.editing.patch import patch
from optmd.actions.editing.proposal import Proposal
from optmd.actions.editing.sealing import carried, settled
from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.checks.exact.ambiguous_number import ambiguous_numbers
from optmd.checks.finding import Finding
from optmd.checks.run import check, check_anchors
from optmd.errors import OptmdError
from optmd.findings import REPAIRED_FROM_A_TABLE
from optmd.link.anchors import Anchor, Pair, Version
from optmd.link.join import rejoin
from optmd.link.restoring import as_checked, candidates, with_versions
from optmd.link.seals import ASSUMED, Verdict, recorded_hash, seal_hash, unsealed
from optmd.script.edit.blocks import code_edit, marker_edits
from optmd.script.edit.placement import Places
from optmd.script.markers import read_comments
from optmd.text import Lines, apply_edits

MOST_REPAIRS_A_BLOCK = 6
MOST_SHOWN = 3


def with_repair(pair: Pair, finding: Finding) -> Pair:
    from optmd.script.edit.rewrite import Unrepairable, swap_edits

    require_writable(pair)
    if finding.repair is None:
        raise Unrepairable
    edits = swap_edits(pair.script, finding.repair.swaps)
    after = rejoin(pair, apply_edits(pair.script.text, edits))
    if after.script.obstacle or _raising(after) - _raising(pair):
        raise Unrepairable
    is_sealed = any(anchor.sealed for anchor in changed_by(pair, finding))
    return patch(carried(pair, edits, {})) if is_sealed and _copies(pair, finding) else after


def _raising(pair: Pair) -> set[str | None]:
    return {finding.anchor for finding in check(pair) if finding.code == "would-raise"}


def apply_repair(pair: Pair, finding: Finding) -> Proposal:
    after = with_repair(pair, finding)
    return Proposal(after.script.text, notes=(f"{finding.anchor}: {title_of(finding)}.",))


def title_of(finding: Finding) -> str:
    """Says what the repair changes, so that whoever picks it can tell if it is right."""
    from optmd.script.edit.rewrite import smallest_swaps

    assert finding.repair
    told = [_differing(old, new) for old, new in smallest_swaps(finding.repair.swaps)]
    # A longer change is named by the title alone.
    if not 0 < len(told) <= MOST_SHOWN or any(len(was + now) > MOST_SHOWN for was, now in told):
        return finding.repair.title
    changes = ", ".join(f"{''.join(was)} becomes {''.join(now)}" for was, now in told)
    return f"{finding.repair.title} ({changes})"


def _differing(old: tree.Node, new: tree.Node) -> tuple[list[str], list[str]]:
    was, now = (re.findall(r"[\w.]+|[<>=]=|\S", to_code(node)) for node in (old, new))
    while was[1:] and now[1:] and was[0] == now[0]:
        del was[0], now[0]
    while was[1:] and now[1:] and was[-1] == now[-1]:
        del was[-1], now[-1]
    return was, now


def changed_by(pair: Pair, finding: Finding) -> list[Anchor]:
    swaps = finding.repair.swaps if finding.repair else ()
    blocks = {old.origin.block for old, _ in swaps if old.origin}
    return [pair.by_id[name] for name in blocks if name]


def is_fit(pair: Pair, finding: Finding) -> bool:
    """A guess about one block is no reason to change another whose seal holds."""
    others = (anchor for anchor in changed_by(pair, finding) if anchor.id != finding.anchor)
    return finding.repair is not None and (
        finding.kind == "exact" or not any(a.sealed for a in others)
    )


def _copies(pair: Pair, finding: Finding) -> bool:
    """From a table into the blocks that are sealed to it, over nothing that the user accepted."""
    changed = changed_by(pair, finding)
    return (
        finding.is_proved
        and finding.code in REPAIRED_FROM_A_TABLE
        and all(anchor.kind == "parameter" and anchor.seal for anchor in changed)
        and not any(anchor.accepted and not anchor.machine_written for anchor in changed)
        and not ambiguous_numbers(pair)
    )


def _is_part_of_more(pair: Pair, anchor: Anchor) -> bool:
    """Its edit may go with an edit to an input or a user of it, which nothing objects to."""
    edited = {each.id for each in pair.anchors if each.seal and not each.seal.holds}
    related = edited & {*pair.inputs(anchor), *(user.id for user in pair.users({anchor.id}))}
    return bool(related and related - {f.anchor for f in check(pair) if f.is_mismatch})


def has_grown(pair: Pair, name: str) -> bool:
    """The user has added a rule to the block, which going back would delete."""

    def count(anchor: Anchor) -> int:
        return sum(not isinstance(each, tree.Define) for each in anchor.block.statements)

    return name in pair.by_id and count(pair.by_id[name]) > count(as_checked(pair).by_id[name])


def is_safe(pair: Pair, finding: Finding) -> bool:
    """Its result matches a broken seal, or it copies from the place that a block is sealed to."""
    changed = changed_by(pair, finding)
    if not (is_fit(pair, finding) and changed and all(anchor.seal for anchor in changed)):
        return False
    if any(not anchor.sealed and _is_part_of_more(pair, anchor) for anchor in changed):
        return False
    if _copies(pair, finding):
        return True
    if any(anchor.sealed for anchor in changed):
        return False
    try:
        after = with_repair(pair, finding)
    except OptmdError:
        return False
    return all(after.by_id[anchor.id].sealed for anchor in changed)


def repaired(pair: Pair, ids: Collection[str], unsafe: bool = False) -> tuple[Pair, list[str]]:
    """Makes every safe repair to these anchors, and if asked the others too."""
    pair, notes = _gone_back(pair, ids)
    seen = {pair.script.text}
    for _ in range(MOST_REPAIRS_A_BLOCK * len(ids)):
        for finding in check_anchors(pair, ids):
            if not (
                finding.is_mismatch and is_fit(pair, finding) and (unsafe or is_safe(pair, finding))
            ):
                continue
            try:
                after = with_repair(pair, finding)
            except OptmdError:
                continue
            # Two rules could undo each other's work for ever.
            if after.script.text not in seen:
                seen.add(after.script.text)
                notes.append(f"{finding.anchor}: {title_of(finding)}.")
                pair = after
                break
        else:
            break
    return pair, notes


def _gone_back(pair: Pair, ids: Collection[str]) -> tuple[Pair, list[str]]:
    """An edit is the user's intent, so it is undone only where a check objects to it."""
    notes: list[str] = []
    wrong = {
        pair.by_id[f.anchor]
        for f in check(pair)
        if f.is_mismatch and f.anchor and f.anchor in pair.by_id
    }
    # A fault in a rule may lie in the edited parameter that it uses.
    objected = {a.id for a in wrong} | {name for a in wrong if a.sealed for name in pair.inputs(a)}
    held = {
        a.id
        for a in pair.anchors
        if a.id in objected
        and can_restore(pair, a.id)
        and (has_grown(pair, a.id) or _is_part_of_more(pair, a))
    }
    for name in ids:
        if name in pair.by_id and proposed_version(pair, name):
            step = take_proposal
        elif can_restore(pair, name) and (name in objected - held or name not in pair.by_id):
            step = restore
        else:
            continue
        try:
            proposal = step(pair, name)
        except OptmdError:
            continue
        pair = rejoin(pair, proposal.script or pair.script.text)
        notes += proposal.notes
    return pair, notes


def can_restore(pair: Pair, name: str) -> bool:
    if name not in pair.by_id:
        return _lost_version(pair, name) is not None
    anchor = pair.by_id[name]
    if anchor.seal is None or anchor.seal.holds or name not in as_checked(pair).by_id:
        return False
    earlier = as_checked(pair).by_id[name]
    return earlier.sealed and (earlier.block.code, earlier.block.marker) != (
        anchor.block.code,
        anchor.block.marker,
    )


def _lost_version(pair: Pair, name: str) -> Version | None:
    record = pair.script.seal.blocks.get(name) if pair.script.seal else None
    return pair.history.find(name, record.get("seal")) if record and record.get("seal") else None


def restore(pair: Pair, name: str) -> Proposal:
    """Goes back to the checked code, and keeps the comments and names that have been added."""
    require_writable(pair)
    if not can_restore(pair, name):
        raise OptmdError(f"The checked version of `{name}` cannot be found. Regenerate it.")
    if name in pair.by_id:
        after = with_versions(pair, {name: candidates(pair)[name]}, code_edit)
    else:
        after = _with_lost_block(pair, name)
    if name not in after.by_id or not after.by_id[name].sealed:
        raise OptmdError(
            f"The checked version of `{name}` no longer fits: a name or a block that it uses has"
            " changed. Restore that first, or regenerate it."
        )
    return Proposal(after.script.text, notes=(f"Restored {name} as it was checked.",))


def _with_lost_block(pair: Pair, name: str) -> Pair:
    version, seal = _lost_version(pair, name), pair.script.seal
    assert version and seal
    later = list(seal.blocks)[list(seal.blocks).index(name) :]
    blocks = (pair.by_id[other].block for other in later if other in pair.by_id)
    following = next((block for block in blocks if block.is_entry == version.is_entry), None)
    places, lines = Places(pair.script), version.text.split("\n")
    if not version.is_entry:
        edits = [places.block(lines, following)]
    elif places.takes_entries:
        has_alias = f'data["{name}"]' in pair.script.text
        edits = places.entries(lines, [name] * (not has_alias), following)
    else:
        edits = []
    return rejoin(pair, apply_edits(pair.script.text, edits))


def proposed_version(pair: Pair, name: str) -> Version | None:
    """The verified change that sync offered for a block, unless that has been edited since."""
    record = pair.script.seal.proposals.get(name) if pair.script.seal else None
    if (
        record
        and record.get("seal")
        and record.get("replaces") == seal_hash(pair.by_id[name].block)
    ):
        return pair.history.find(name, record.get("seal"))
    return None


def take_proposal(pair: Pair, name: str) -> Proposal:
    from optmd.drafting.place import require_names

    require_writable(pair)
    block = anchor_named(pair, name).block
    version = proposed_version(pair, name)
    if version is None:
        raise OptmdError(f"The change to `{name}` is no longer at hand. Regenerate it.")
    offered = read_comments(Lines(version.text)).markers[0].marker
    theirs = (line for line in unsealed(block.marker).comments if not line.startswith(ASSUMED))
    marker = replace(offered, comments=tuple(dict.fromkeys([*offered.comments, *theirs])))
    edits = [*marker_edits(pair.script, block, marker), code_edit(pair.script, block, version.code)]
    after = rejoin(pair, apply_edits(pair.script.text, edits))
    anchor = after.by_id[name]
    if anchor.stale or seal_hash(anchor.block) != recorded_hash(offered):
        raise OptmdError(f"The change to `{name}` no longer fits the text. Regenerate it.")
    require_names(pair.script, after.script)
    after = settled(pair, after, {name: Verdict(version.seal.rpartition(":")[0])})
    return Proposal(after.script.text, notes=(f"Took the change to {name}.",))
