"""Seals record who found a block right or wrong. Their hash is part of the file format."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from optmd.link.anchors import Seal
from optmd.script.document import Block, Marker
from optmd.script.edit import marker_edits
from optmd.script.read import read_script
from optmd.script.syntax import digest
from optmd.text import apply_edits, fold

FAILED = "failed:"
ASSUMED = "Assumed: "  # Opens a reason that an LLM gave, to tell it from a person's comments.
VERDICTS: tuple[Literal["failed", "checked"], ...] = ("failed", "checked")


def reason_for(marker: Marker) -> str:
    """What an assumed block is verified against."""
    given = [line.removeprefix(ASSUMED) for line in marker.comments if line.startswith(ASSUMED)]
    return fold(
        " ".join(given or (line for line in marker.comments if not line.startswith(FAILED)))
    )


def seal_hash(block: Block) -> str:
    marker = block.marker
    reason = [reason_for(marker)] if "assumed" in marker.flags else []
    return digest("\n".join([*(marker.quotes or reason), "", block.syntax]))[:8]


def seal_of(block: Block) -> Seal | None:
    for verdict in VERDICTS:
        if verdict in block.marker.attributes:
            who, _, recorded = block.marker.attributes[verdict].rpartition(":")
            return Seal(verdict, who, recorded == seal_hash(block))
    return None


def unsealed(marker: Marker) -> Marker:
    return replace(
        marker,
        attributes={key: value for key, value in marker.attributes.items() if key not in VERDICTS},
        comments=tuple(line for line in marker.comments if not line.startswith(FAILED)),
    )


def sealed(block: Block, who: str, failure: str | None = None, edited: bool = False) -> Marker:
    """The block's marker with a fresh seal. The block must be read from the text as it stands."""
    marker = unsealed(block.marker)
    verdict = "checked" if failure is None else "failed"
    # A renewed seal keeps its place among the other keys.
    kept = block.marker if block.marker.attributes.keys() & VERDICTS == {verdict} else marker
    return replace(
        marker,
        attributes={**kept.attributes, verdict: f"{who}:{seal_hash(block)}"},
        flags=tuple(dict.fromkeys([*marker.flags, *["edited"] * edited])),
        comments=marker.comments + (() if failure is None else (f"{FAILED} {fold(failure)}",)),
    )


class Verdict(NamedTuple):
    who: str
    failure: str | None = None
    edited: bool = False


def with_seals(text: str, verdicts: Mapping[str, Verdict | None]) -> str:
    """The script with fresh seals on the blocks that have these ids. None takes a seal off."""
    script = read_script(text)
    edits = []
    for block in script.blocks:
        if block.id in verdicts:
            verdict = verdicts[block.id]
            marker = sealed(block, *verdict) if verdict else unsealed(block.marker)
            edits += marker_edits(script, block, marker)
    return apply_edits(text, edits)
