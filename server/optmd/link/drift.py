"""Every difference between a pair and its seal, but for those that a block's own seal shows."""

from functools import lru_cache

from optmd.link.anchors import Pair
from optmd.link.code_changes import code_changes, file_changes, missing_blocks
from optmd.link.records import Change
from optmd.link.table_changes import changes_to_tables
from optmd.link.text_changes import text_changes


@lru_cache(maxsize=4)
def changes_of(pair: Pair) -> tuple[Change, ...]:
    seal, script = pair.script.seal, pair.script
    # A file that could not be read has lost nothing.
    if (
        seal is None
        or (pair.problem.obstacle and not pair.problem.sentences)
        or (script.obstacle and not script.blocks)
    ):
        return ()
    in_code = () if script.obstacle else (*missing_blocks(pair, seal), *code_changes(pair, seal))
    return (
        *text_changes(pair, seal),
        *changes_to_tables(pair),
        *file_changes(pair, seal),
        *in_code,
    )


def outdated(pair: Pair) -> set[str]:
    """The ids of the blocks whose quotes stand, though what surrounds them has changed."""
    return {name for change in changes_of(pair) for name in change.anchors}
