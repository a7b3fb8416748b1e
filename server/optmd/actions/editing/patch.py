"""Updates the code for changed numbers, tables and file formats, with no LLM."""

from collections.abc import Collection, Iterator

from optmd.actions.editing.derived_constants import derived_from
from optmd.actions.editing.patch_numbers import number_patches
from optmd.actions.editing.patch_tables import header_quotes, table_edits
from optmd.actions.editing.sealing import (
    edit_keeping_seals,
    update_seal,
    with_current_tables,
    with_derived_constants,
)
from optmd.actions.editing.table_uses import is_fully_applied, replaced_numbers, up_to_date_blocks
from optmd.link.anchors import Pair
from optmd.link.drift.changes import deleted_rules
from optmd.link.drift.table_changes import table_changes
from optmd.link.loads import all_uses
from optmd.link.reloading import reloading
from optmd.text import Edit


def patch(pair: Pair, also: Collection[str] = ()) -> Pair:
    """Makes the updates that are certain, and leaves the rest for an LLM or the user.

    Only blocks that optmd wrote are patched, and sealed blocks of the user's with an id in `also`.
    """
    script = pair.script
    if script.obstacle or pair.problem.obstacle or len(script.by_id) < len(script.blocks):
        return pair
    patchable = {a.id for a in pair.anchors if a.machine_written or (a.sealed and a.id in also)}
    pair = edit_keeping_seals(pair, list(_loading_edits(pair, patchable)), {})
    edits, quotes, replaced = number_patches(pair, patchable)
    pair = edit_keeping_seals(pair, edits, quotes)
    pair = edit_keeping_seals(pair, [], header_quotes(pair, patchable))
    before, pair = pair, edit_keeping_seals(pair, list(table_edits(pair, patchable)), {})
    if pair.script.seal is None:
        return pair
    applied = []
    if table_changes(pair)[0]:
        patched = {a.id for a in pair.anchors if a.block.code != before.by_id[a.id].block.code}
        pair = with_current_tables(pair, up_to_date_blocks(pair, patched))
        applied = [each for each in table_changes(pair)[0] if is_fully_applied(pair, each)]
    if changes := [*(each.change for each in applied), *deleted_rules(pair)]:
        pair = update_seal(pair, pair, changes=changes)
    replaced += (number for each in applied for number in replaced_numbers(each))
    return with_derived_constants(pair, derived_from(pair, replaced))


def has_patched_code(before: Pair, after: Pair) -> bool:
    """Whether any code changed, and not only quotes or the seal."""
    old, new = ([block.syntax for block in each.script.blocks] for each in (before, after))
    return old != new


def _loading_edits(pair: Pair, patchable: Collection[str]) -> Iterator[Edit]:
    """Edits to the calls that load a file which is now saved in another way."""
    for loading in dict.fromkeys(use.loading for use in all_uses(pair)):
        better = reloading(pair, loading)
        if better and better.is_certain:
            blocks = (a for a in pair.anchors if a.block.span.overlaps(better.edit.span))
            if all(anchor.id in patchable for anchor in blocks):
                yield better.edit
