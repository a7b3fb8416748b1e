"""Seals record who found a block right or wrong. Their hash is part of the file format."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from optmd.link.anchors import Seal
from optmd.script.document import Block, Marker, Script
from optmd.script.edit.blocks import marker_edits
from optmd.script.reader.read import read_script
from optmd.script.reader.syntax import digest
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


def recorded_hash(marker: Marker) -> str:
    seals = (marker.attributes[verdict] for verdict in VERDICTS if verdict in marker.attributes)
    return next(seals, "").rpartition(":")[2]


def seal_of(block: Block, script: Script) -> Seal | None:
    """In a sealed pair, it holds only if it is the one that the pair's seal records."""
    record = script.seal.blocks.get(block.id) if script.seal else None
    verdict = next((each for each in VERDICTS if each in block.marker.attributes), None)
    if verdict is None:
        checked = (record.get("format1") or record.get("seal")) if record else "none"
        is_due = script.seal and checked not in ("", seal_hash(block))
        return Seal("checked", "", False) if is_due else None
    who, _, recorded = block.marker.attributes[verdict].rpartition(":")
    if record is None:
        return Seal(verdict, who, not script.seal and recorded == seal_hash(block))
    # An upgrade leaves markers as they are, and records what format 2 makes of each block.
    upgraded = record.get("format1")
    holds = seal_hash(block) in (recorded, upgraded)
    if upgraded == "broken" and not holds:
        holds = recorded == seal_hash(read_script(script.text, 1).by_id[block.id])
    is_cut_off = block.unreadable and not record.get("unread")
    return Seal(verdict, who, holds and record.get("seal") == recorded and not is_cut_off)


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
    overruled: frozenset[str] = frozenset()  # The findings that were seen and passed.


def with_seals(text: str, verdicts: Mapping[str, Verdict | None]) -> str:
    """The script with fresh seals on the blocks that have these ids. None takes a seal off."""
    script = read_script(text)
    edits = []
    for block in script.blocks:
        if block.id in verdicts:
            verdict = verdicts[block.id]
            marker = sealed(block, *verdict[:3]) if verdict else unsealed(block.marker)
            edits += marker_edits(script, block, marker)
    return apply_edits(text, edits)
