"""Writes compiled blocks into a script, over their old selves or in a place of their own."""

import re
from collections.abc import Sequence

from optmd.align.compile import Compiled
from optmd.script.document import Block, Script
from optmd.script.edit import code_edit, marker_edits
from optmd.script.markers import marker_lines
from optmd.script.places import Places, removal_edits
from optmd.script.read import read_script
from optmd.text import Edit, apply_edits

ORDER = {"parameter": 0, "objective": 2}


def placed(script: Script, blocks: Sequence[Compiled], dropped: Sequence[str] = ()) -> str:
    edits = [edit for name in dropped for edit in removal_edits(script, script.by_id[name])]
    new, rewritten = [], []
    for compiled in blocks:
        old = script.by_id.get(compiled.marker.id)
        if old is None:
            new.append(compiled)
        elif old.is_entry != compiled.is_entry or old.code == "pass":
            # A placeholder may stand after the blocks that are about to use it.
            edits += removal_edits(script, old)
            new.append(compiled)
        else:
            rewritten.append(compiled)
            edits += marker_edits(script, old, compiled.marker)
            edits += [code_edit(script, old, compiled.code)] * (old.code != compiled.code)
    script = read_script(apply_edits(script.text, edits))
    places = Places(script)
    imports = [line for compiled in blocks for line in compiled.imports]
    edits = places.prologue(imports, [line for compiled in blocks for line in compiled.setup])
    if entries := [compiled for compiled in new if compiled.is_entry]:
        names = [name for entry in entries for name in entry.gives]
        edits += places.entries([line for entry in entries for line in _lines(entry)], names)
    others = sorted((c for c in new if not c.is_entry), key=lambda c: ORDER.get(c.kind, 1))
    return apply_edits(script.text, [*edits, *_insertions(places, others, rewritten)])


def without_unused(script: Script, name: str) -> str | None:
    """None if any other code, the user's own included, still mentions the block's name."""
    text = placed(script, (), [name])
    is_mentioned = re.search(rf"^(?![ \t]*#).*\b{re.escape(name)}\b", text, re.MULTILINE)
    return None if is_mentioned else text


def _lines(compiled: Compiled) -> list[str]:
    return [*marker_lines(compiled.marker), *compiled.code.split("\n")]


def _insertions(
    places: Places, new: Sequence[Compiled], rewritten: Sequence[Compiled]
) -> list[Edit]:
    """Each goes ahead of the first block that needs it, or else of a closing objective."""
    script = places.script
    standing = [block for block in script.blocks if not block.is_entry]
    closing = standing[-1] if standing and standing[-1].kind == "objective" else None
    needs: list[tuple[frozenset[str], Block | None]] = [
        (compiled.uses, script.by_id[compiled.marker.id])
        for compiled in rewritten
        if not compiled.is_entry
    ]
    edits = []
    for compiled in reversed(new):
        users = [block for uses, block in needs if block and uses & compiled.gives]
        before = min(users, key=lambda block: block.span.start, default=closing)
        needs.append((compiled.uses, before))
        edits.append(places.block(_lines(compiled), before))
    return edits[::-1]
