"""Every difference between a pair and its seal, but for those that a block's own seal shows."""

from optmd.caching import cached_on_owner
from optmd.link.anchors import Pair
from optmd.link.drift.code_changes import code_changes, file_changes, missing_blocks
from optmd.link.drift.records import Change
from optmd.link.drift.table_changes import changes_to_tables
from optmd.link.drift.text_changes import text_changes
from optmd.script.pair_seal import PairSeal


@cached_on_owner
def changes_of(pair: Pair) -> tuple[Change, ...]:
    seal, script = pair.script.seal, pair.script
    # A file that could not be read has lost nothing.
    if (
        seal is None
        or (pair.problem.obstacle and not pair.problem.sentences)
        or (script.obstacle and not script.blocks)
    ):
        return ()
    found = [*text_changes(pair, seal), *changes_to_tables(pair), *file_changes(pair, seal)]
    if not script.obstacle:
        gone = deleted_rules(pair)
        found += (change for change in missing_blocks(pair, seal) if change not in gone)
        found += code_changes(pair, seal)
    return tuple(found)


def deleted_rules(pair: Pair) -> list[Change]:
    """The blocks that are gone together with their sentences, which leaves the two sides agreed."""
    seal = pair.script.seal or PairSeal()
    gone = [c for c in missing_blocks(pair, seal) if c.old[0].get("text") and not c.sentences]
    # Unless a sentence has only been reworded.
    is_in_flux = gone and (any(a.stale for a in pair.anchors) or any(text_changes(pair, seal)))
    return [] if is_in_flux else gone


def outdated(pair: Pair) -> set[str]:
    """The ids of the blocks whose quotes stand, though what surrounds them has changed."""
    return {name for change in changes_of(pair) for name in change.anchors}
