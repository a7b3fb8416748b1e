"""What needs no LLM: following changed numbers, tables and ways of saving a file."""

from collections.abc import Collection, Iterator

from optmd.actions.editing.derived_constants import derived_from
from optmd.actions.editing.patch_numbers import number_patches
from optmd.actions.editing.patch_tables import header_quotes, table_edits
from optmd.actions.editing.sealing import carried, following_tables, settled, with_doubts
from optmd.actions.editing.table_uses import followers, is_followed, replaced_numbers
from optmd.link.anchors import Pair
from optmd.link.drift.changes import deleted_rules
from optmd.link.drift.table_changes import table_changes
from optmd.link.loads import all_uses
from optmd.link.reloading import reloading
from optmd.text import Edit


def patch(pair: Pair, also: Collection[str] = ()) -> Pair:
    """Whatever is in doubt is left as it is, for an LLM or the user.

    Only blocks that optmd wrote are patched, and sealed blocks of the user's with an id in `also`.
    """
    script = pair.script
    if script.obstacle or pair.problem.obstacle or len(script.by_id) < len(script.blocks):
        return pair
    ours = {a.id for a in pair.anchors if a.machine_written or (a.sealed and a.id in also)}
    pair = carried(pair, list(_loading_edits(pair, ours)), {})
    edits, quotes, replaced = number_patches(pair, ours)
    pair = carried(pair, edits, quotes)
    pair = carried(pair, [], header_quotes(pair, ours))
    before, pair = pair, carried(pair, list(table_edits(pair, ours)), {})
    if pair.script.seal is None:
        return pair
    followed = []
    if table_changes(pair)[0]:
        patched = {a.id for a in pair.anchors if a.block.code != before.by_id[a.id].block.code}
        pair = following_tables(pair, followers(pair, patched))
        followed = [each for each in table_changes(pair)[0] if is_followed(pair, each)]
    if changes := [*(each.change for each in followed), *deleted_rules(pair)]:
        pair = settled(pair, pair, changes=changes)
    replaced += (number for each in followed for number in replaced_numbers(each))
    return with_doubts(pair, derived_from(pair, replaced))


def has_followed(before: Pair, after: Pair) -> bool:
    """Some code was patched, and not only quotes or the seal."""
    old, new = ([block.syntax for block in each.script.blocks] for each in (before, after))
    return old != new


def _loading_edits(pair: Pair, ours: Collection[str]) -> Iterator[Edit]:
    for loading in dict.fromkeys(use.loading for use in all_uses(pair)):
        better = reloading(pair, loading)
        if better and better.is_certain:
            homes = (a for a in pair.anchors if a.block.span.overlaps(better.edit.span))
            if all(anchor.id in ours for anchor in homes):
                yield better.edit
