"""What needs no LLM: following changed numbers, tables and ways of saving a file."""

from collections.abc import Collection, Iterator

from optmd.align.following import followers, is_followed
from optmd.align.patch_numbers import number_patches
from optmd.align.patch_tables import header_quotes, table_edits
from optmd.align.sealing import carried, following_tables, settled
from optmd.link.anchors import Pair
from optmd.link.loads import all_uses
from optmd.link.reloading import reloading
from optmd.link.table_changes import table_changes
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
    pair = carried(pair, *number_patches(pair, ours))
    pair = carried(pair, [], header_quotes(pair, ours))
    before, pair = pair, carried(pair, list(table_edits(pair, ours)), {})
    if pair.script.seal is None or not table_changes(pair)[0]:
        return pair
    patched = {a.id for a in pair.anchors if a.block.code != before.by_id[a.id].block.code}
    pair = following_tables(pair, followers(pair, patched))
    changed = table_changes(pair)[0]
    return settled(pair, pair, changes=[each.change for each in changed if is_followed(pair, each)])


def _loading_edits(pair: Pair, ours: Collection[str]) -> Iterator[Edit]:
    for loading in dict.fromkeys(use.loading for use in all_uses(pair)):
        better = reloading(pair, loading)
        if better and better.is_certain:
            homes = (a for a in pair.anchors if a.block.span.overlaps(better.edit.span))
            if all(anchor.id in ours for anchor in homes):
                yield better.edit
