"""Finds the checked version of a block again. Its seal proves that it is the right one."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import replace

from optmd.caching import cached_on_owner
from optmd.link.anchors import Pair, Version
from optmd.link.join import rejoin
from optmd.link.seals import recorded_hash, unsealed
from optmd.script.document import Block, Script
from optmd.script.edit.blocks import marker_edits, replacement
from optmd.text import LINE_END, Edit, apply_edits

Rewrite = Callable[[Script, Block, str], Edit]


def version_of(script: Script, block: Block) -> Version:
    text = textwrap.dedent(LINE_END.sub("\n", block.span.of(script.text))).rstrip("\n")
    return Version(block.marker.attributes["checked"], block.code, text, block.is_entry)


def candidates(pair: Pair) -> dict[str, Version]:
    """For each block whose seal is broken, an earlier version that claims that seal."""
    recorded = pair.script.seal.blocks if pair.script.seal else {}
    found = {}
    for anchor in pair.anchors:
        if anchor.seal and not anchor.seal.holds:
            own = recorded_hash(anchor.block.marker)
            wanted = recorded[anchor.id].get("seal") if anchor.id in recorded else own
            version = pair.history.find(anchor.id, wanted) if wanted else None
            if version and version.is_entry == anchor.block.is_entry:
                found[anchor.id] = version
    return found


def with_versions(
    pair: Pair, versions: Mapping[str, Version], rewrite: Rewrite = replacement
) -> Pair:
    edits = []
    for name, version in versions.items():
        block = pair.by_id[name].block
        marker = block.marker if "checked" in block.marker.attributes else unsealed(block.marker)
        marker = replace(marker, attributes={**marker.attributes, "checked": version.seal})
        edits += marker_edits(pair.script, block, marker)
        edits += [rewrite(pair.script, block, version.code)] * (version.code != block.code)
    return rejoin(pair, apply_edits(pair.script.text, edits)) if edits else pair


def as_checked(pair: Pair) -> Pair:
    """The pair with every such version put back. Those that are then sealed are proved."""
    return _restored(pair) or pair


@cached_on_owner
def _restored(pair: Pair) -> Pair | None:
    """None where nothing changes, since a pair that held itself would be a cycle."""
    restored = pair if pair.script.obstacle else with_versions(pair, candidates(pair))
    return None if restored is pair else restored
