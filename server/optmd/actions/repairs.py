"""Repairs that need no LLM, and which of them are safe to make unasked."""

import re
from collections.abc import Collection
from dataclasses import replace

from optmd.actions.editing.guards import anchor_named, require_writable
from optmd.actions.editing.patch import patch
from optmd.actions.editing.proposal import Proposal
from optmd.actions.editing.queries import (
    mismatched,
    pair_seal,
)
from optmd.actions.editing.sealing import (
    edit_keeping_seals,
    update_seal,
    with_edits,
)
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
from optmd.text import Lines

MOST_REPAIRS_PER_BLOCK = 6
MOST_SHOWN = 3


def with_repair(pair: Pair, finding: Finding) -> Pair:
    """The pair with the finding's repair made. Raises Unrepairable if that would break it."""
    from optmd.script.edit.rewrite import Unrepairable, swap_edits

    require_writable(pair)
    if finding.repair is None:
        raise Unrepairable
    edits = swap_edits(pair.script, finding.repair.swaps)
    after = with_edits(pair, edits)
    if after.script.obstacle or _blocks_that_raise(after) - _blocks_that_raise(pair):
        raise Unrepairable
    is_sealed = any(anchor.sealed for anchor in _changed_by(pair, finding))
    return (
        patch(edit_keeping_seals(pair, edits, {}))
        if is_sealed and _copies_from_table(pair, finding)
        else after
    )


def _blocks_that_raise(pair: Pair) -> set[str | None]:
    return {finding.anchor for finding in check(pair) if finding.code == "would-raise"}


def apply_repair(pair: Pair, finding: Finding) -> Proposal:
    after = with_repair(pair, finding)
    return Proposal(after.script.text, notes=(f"{finding.anchor}: {title_of(finding)}.",))


def title_of(finding: Finding) -> str:
    """Says what the repair changes, so that whoever picks it can tell if it is right."""
    from optmd.script.edit.rewrite import smallest_swaps

    assert finding.repair
    differences = [_differing_tokens(old, new) for old, new in smallest_swaps(finding.repair.swaps)]
    # A longer change is named by the title alone.
    if not 0 < len(differences) <= MOST_SHOWN or any(
        len(was + now) > MOST_SHOWN for was, now in differences
    ):
        return finding.repair.title
    changes = ", ".join(f"{''.join(was)} becomes {''.join(now)}" for was, now in differences)
    return f"{finding.repair.title} ({changes})"


def _differing_tokens(old: tree.Node, new: tree.Node) -> tuple[list[str], list[str]]:
    was, now = (re.findall(r"[\w.]+|[<>=]=|\S", to_code(node)) for node in (old, new))
    while was[1:] and now[1:] and was[0] == now[0]:
        del was[0], now[0]
    while was[1:] and now[1:] and was[-1] == now[-1]:
        del was[-1], now[-1]
    return was, now


def _changed_by(pair: Pair, finding: Finding) -> list[Anchor]:
    swaps = finding.repair.swaps if finding.repair else ()
    blocks = {old.origin.block for old, _ in swaps if old.origin}
    return [pair.by_id[name] for name in blocks if name]


def is_fit(pair: Pair, finding: Finding) -> bool:
    """Whether the repair may be offered. A guess never changes another block whose seal holds."""
    others = (anchor for anchor in _changed_by(pair, finding) if anchor.id != finding.anchor)
    return finding.repair is not None and (
        finding.kind == "exact" or not any(a.sealed for a in others)
    )


def _copies_from_table(pair: Pair, finding: Finding) -> bool:
    """Whether the repair only copies a table's values, over none that the user accepted."""
    changed = _changed_by(pair, finding)
    return (
        finding.is_proved
        and finding.code in REPAIRED_FROM_A_TABLE
        and all(anchor.kind == "parameter" and anchor.seal for anchor in changed)
        and not any(anchor.accepted and not anchor.machine_written for anchor in changed)
        and not ambiguous_numbers(pair)
    )


def _is_part_of_larger_edit(pair: Pair, anchor: Anchor) -> bool:
    """Whether an input or a user of the block was edited too, with no finding against it."""
    edited = {each.id for each in pair.anchors if each.seal and not each.seal.holds}
    related = edited & {*pair.inputs(anchor), *(user.id for user in pair.users({anchor.id}))}
    return bool(related and related - mismatched(pair))


def has_grown(pair: Pair, name: str) -> bool:
    """Whether the user has added a rule to the block, which restoring it would delete."""

    def count(anchor: Anchor) -> int:
        return sum(not isinstance(each, tree.Define) for each in anchor.block.statements)

    return name in pair.by_id and count(pair.by_id[name]) > count(as_checked(pair).by_id[name])


def is_safe(pair: Pair, finding: Finding) -> bool:
    """Whether the repair may be made unasked: it restores a seal, or copies from a table."""
    changed = _changed_by(pair, finding)
    if not (is_fit(pair, finding) and changed and all(anchor.seal for anchor in changed)):
        return False
    if any(not anchor.sealed and _is_part_of_larger_edit(pair, anchor) for anchor in changed):
        return False
    if _copies_from_table(pair, finding):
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
    pair, notes = _restore_blocks(pair, ids)
    seen, is_allowed = {pair.script.text}, is_fit if unsafe else is_safe
    for _ in range(MOST_REPAIRS_PER_BLOCK * len(ids)):
        for finding in check_anchors(pair, ids):
            if not (finding.is_mismatch and is_allowed(pair, finding)):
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


def _restore_blocks(pair: Pair, ids: Collection[str]) -> tuple[Pair, list[str]]:
    """Takes offered changes, and restores lost blocks and edits that a rule objects to."""
    notes: list[str] = []
    wrong = [pair.by_id[name] for name in mismatched(pair) if name in pair.by_id]
    # A fault in a rule may lie in the edited parameter that it uses.
    objected = {a.id for a in wrong} | {name for a in wrong if a.sealed for name in pair.inputs(a)}
    held = {
        a.id
        for a in pair.anchors
        if a.id in objected
        and can_restore(pair, a.id)
        and (has_grown(pair, a.id) or _is_part_of_larger_edit(pair, a))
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
    """Whether the block is edited or lost, and its checked version can be found."""
    if name not in pair.by_id:
        return _lost_version(pair, name) is not None
    anchor = pair.by_id[name]
    if anchor.seal is None or anchor.seal.holds or name not in as_checked(pair).by_id:
        return False
    earlier = as_checked(pair).by_id[name]
    is_same = (
        earlier.block.code == anchor.block.code and earlier.block.marker == anchor.block.marker
    )
    return earlier.sealed and not is_same


def _lost_version(pair: Pair, name: str) -> Version | None:
    record = pair_seal(pair).blocks.get(name)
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
    version, order = _lost_version(pair, name), list(pair_seal(pair).blocks)
    assert version
    later = order[order.index(name) :]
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
    return with_edits(pair, edits)


def proposed_version(pair: Pair, name: str) -> Version | None:
    """The verified change that sync offered for a block, unless that has been edited since."""
    record = pair_seal(pair).proposals.get(name)
    if not record or not record.get("seal"):
        return None
    is_current = record.get("replaces") == seal_hash(pair.by_id[name].block)
    return pair.history.find(name, record.get("seal")) if is_current else None


def take_proposal(pair: Pair, name: str) -> Proposal:
    """Applies the change that sync offered for a block of the user's."""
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
    after = with_edits(pair, edits)
    anchor = after.by_id[name]
    if anchor.stale or seal_hash(anchor.block) != recorded_hash(offered):
        raise OptmdError(f"The change to `{name}` no longer fits the text. Regenerate it.")
    require_names(pair.script, after.script)
    after = update_seal(pair, after, {name: Verdict(version.seal.rpartition(":")[0])})
    return Proposal(after.script.text, notes=(f"Took the change to {name}.",))
