"""What sync does with no LLM: follows changed numbers, tables and ways of saving a file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from optmd.align.patch_numbers import number_patches, refocused
from optmd.align.patch_tables import background_of, header_quotes, table_edits
from optmd.link.anchors import Pair
from optmd.link.join import join
from optmd.link.loads import all_uses
from optmd.link.reloading import reloading
from optmd.link.seals import seal_hash
from optmd.script.edit import background_edits, marker_edits
from optmd.script.read import read_script
from optmd.text import Edit, apply_edits


def patch(pair: Pair) -> str:
    """The script's new text. Whatever is in doubt is left as it is, for an LLM or the user."""
    script = pair.script
    if script.obstacle or pair.problem.obstacle or len(script.by_id) < len(script.blocks):
        return script.text
    pair = _changed(pair, list(_loading_edits(pair)), {})
    pair = _changed(pair, *number_patches(pair))
    pair = _changed(pair, [], header_quotes(pair))
    pair = _changed(pair, list(table_edits(pair)), {})
    if pair.script.background is None:
        return pair.script.text
    return apply_edits(pair.script.text, background_edits(pair.script, background_of(pair)))


def _loading_edits(pair: Pair) -> Iterator[Edit]:
    for loading in dict.fromkeys(use.loading for use in all_uses(pair)):
        better = reloading(pair, loading)
        if better and better.is_certain:
            homes = (a for a in pair.anchors if a.block.span.overlaps(better.edit.span))
            if all(anchor.machine_written for anchor in homes):
                yield better.edit


def _changed(pair: Pair, edits: list[Edit], quotes: Mapping[str, tuple[str, ...]]) -> Pair:
    """Applies the edits and new quotes. Every seal that held before holds after."""
    if not edits and not quotes:
        return pair
    script = read_script(apply_edits(pair.script.text, edits))
    if script.obstacle:
        return pair
    renewed = []
    for anchor, block in zip(pair.anchors, script.blocks, strict=True):
        marker = replace(block.marker, quotes=quotes.get(block.id, block.marker.quotes))
        if anchor.seal and anchor.seal.holds:
            seal = f"{anchor.seal.who}:{seal_hash(replace(block, marker=marker))}"
            marker = replace(marker, attributes={**marker.attributes, anchor.seal.verdict: seal})
        if block.id in quotes and "focus" in marker.attributes:
            focus = refocused(marker.attributes["focus"], block.marker.quotes, marker.quotes)
            marker = replace(marker, attributes={**marker.attributes, "focus": focus})
        renewed += marker_edits(script, block, marker)
    return join(pair.problem, read_script(apply_edits(script.text, renewed)), pair.evaluator.load)
