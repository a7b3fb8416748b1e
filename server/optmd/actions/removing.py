"""Takes rules out of the script, with whatever only they used."""

from collections.abc import Sequence

from optmd.actions.editing.guards import anchor_named, require_writable
from optmd.actions.editing.proposal import Proposal
from optmd.actions.editing.queries import (
    lost_blocks,
    pair_seal,
)
from optmd.actions.editing.sealing import (
    update_seal,
    with_pair_seal,
    with_records,
)
from optmd.drafting.draft import RULE_KINDS
from optmd.errors import OptmdError
from optmd.link.anchors import Pair
from optmd.link.drift.changes import changes_of
from optmd.link.join import rejoin
from optmd.script.edit.placement import removal_edits
from optmd.script.reader.read import read_script
from optmd.text import apply_edits


def remove(pair: Pair, ids: Sequence[str]) -> Proposal:
    from optmd.drafting.place import require_names, without_unused

    require_writable(pair)
    if any(anchor.seal for anchor in pair.anchors):
        pair = with_pair_seal(pair)
    lost = {name: change for name, change in lost_blocks(pair).items() if name in ids}
    names = [name for name in dict.fromkeys(ids) if name not in lost]
    anchors = [anchor_named(pair, name) for name in names]
    script = pair.script
    for name in names:
        if users := [a.id for a in pair.users({name}) if a.id not in names]:
            raise OptmdError(
                f"`{name}` is still used by {', '.join(users)}. Remove or regenerate that first."
            )
        script = read_script(apply_edits(script.text, removal_edits(script, script.by_id[name])))
        if script.obstacle:
            raise OptmdError(f"`{name}` is all that its loop or function holds. Remove it by hand.")
    inputs = {name for anchor in anchors for name in pair.inputs(anchor)} - set(names)
    quotes = {quote for anchor in anchors for quote in anchor.block.marker.quotes}
    inputs |= {
        anchor.id
        for anchor in pair.anchors
        if anchor.kind == "parameter"
        and anchor.stale
        and not anchor.sentences
        and (lost or quotes.intersection(anchor.block.marker.quotes))
    }
    script, unused = without_unused(script, [a.id for a in pair.anchors if a.id in inputs])
    require_names(pair.script, script)
    after = rejoin(pair, script.text)
    if after.script.seal:
        after = update_seal(pair, after, changes=lost.values())
        after = _release_sentences(pair, after, names)
    also = f", with {', '.join(unused)}, which nothing else used" if unused else ""
    return Proposal(after.script.text, notes=(f"Removed {', '.join(ids)}{also}.",))


def _release_sentences(before: Pair, after: Pair, names: Sequence[str]) -> Pair:
    """Makes background of the sentences that gave only a removed rule's figures.

    If the text still states the rule, the block's record is kept, so that a warning remains.
    """
    proposed = pair_seal(before).proposals
    removed = (before.by_id[name] for name in names)
    stated = [a for a in removed if a.sentences and not a.stale and a.id not in proposed]
    rules = {sentence for anchor in stated for sentence in anchor.sentences}
    quoted = {sentence for anchor in before.anchors for sentence in anchor.sentences}
    freed = [
        change
        for change in changes_of(after)
        if change.code == "uncovered-text"
        and quoted.issuperset(change.sentences)
        and rules.isdisjoint(change.sentences)
    ]
    after = update_seal(after, after, changes=freed)
    kept = [a.record for a in stated if a.record and a.kind in RULE_KINDS]
    return with_records(after, kept)
