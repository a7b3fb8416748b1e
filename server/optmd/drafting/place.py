"""Writes compiled blocks into a script, and takes out blocks that nothing uses."""

import re
from collections.abc import Iterable, Sequence

from optmd.algebra import tree
from optmd.drafting.compile import CompiledBlock
from optmd.errors import OptmdError
from optmd.link.anchors import Pair
from optmd.script.document import Block, Script
from optmd.script.edit.blocks import code_edit, indent_at, marker_edits, removal
from optmd.script.edit.placement import Places, removal_edits
from optmd.script.edit.preserve import undefined_names
from optmd.script.markers import marker_lines
from optmd.script.reader.read import read_script
from optmd.text import Edit, Span, apply_edits, newline_of

ORDER = {"parameter": 0, "objective": 2}


def place_blocks(pair: Pair, blocks: Sequence[CompiledBlock], dropped: Sequence[str] = ()) -> str:
    """The script with these blocks replaced or added, and the `dropped` ones removed.

    New blocks follow the order of the text, so that two git branches add theirs in two places.
    """
    script = pair.script
    edits = [edit for name in dropped for edit in removal_edits(script, script.by_id[name])]
    new = []
    for compiled in blocks:
        old = script.by_id.get(compiled.marker.id)
        if old is None:
            new.append(compiled)
        elif old.is_entry != compiled.is_entry or old.code == "pass":
            # A placeholder may stand after the blocks that are about to use it.
            edits += removal_edits(script, old)
            new.append(compiled)
        else:
            edits += marker_edits(script, old, compiled.marker)
            edits += [code_edit(script, old, compiled.code)] * (old.code != compiled.code)
    script = read_script(apply_edits(script.text, edits))
    if script.obstacle:
        return script.text
    places = Places(script)
    imports = [line for compiled in blocks for line in compiled.imports]
    edits = places.prologue(imports, [line for compiled in blocks for line in compiled.setup])
    entries = [block for block in script.blocks if block.is_entry]
    for following in (None, *entries) if any(c.is_entry for c in new) else ():
        own = [c for c in new if c.is_entry and _next_in_text(pair, c, entries) is following]
        if own:
            lines = [line for entry in own for line in _lines(entry)]
            edits += places.entries(lines, [name for c in own for name in c.defines], following)
    others = sorted((c for c in new if not c.is_entry), key=lambda c: ORDER.get(c.kind, 1))
    return _in_dependency_order(
        apply_edits(script.text, [*edits, *_insertions(pair, places, others)])
    )


def _next_in_text(pair: Pair, compiled: CompiledBlock, blocks: Sequence[Block]) -> Block | None:
    """The first of the trailing blocks whose sentences all come after the new block's."""
    own, following = max(compiled.draft.sentences, default=len(pair.problem.sentences)), None
    for block in reversed(blocks):
        numbers = [sentence.number for sentence in pair.by_id[block.id].sentences]
        if max(numbers, default=own + 1) <= own:
            break
        following = block
    return following


def _lines(compiled: CompiledBlock) -> list[str]:
    return [*marker_lines(compiled.marker), *compiled.code.split("\n")]


def _insertions(pair: Pair, places: Places, new: Sequence[CompiledBlock]) -> list[Edit]:
    """Puts each new block before its first user, and otherwise before the objective."""
    script = places.script
    existing = [block for block in script.blocks if not block.is_entry]
    final_objective = existing[-1] if existing and existing[-1].kind == "objective" else None
    # Ahead of a block in one of the user's loops or functions, it would become part of that.
    is_flat = places.takes_entries and all(
        indent_at(script, b.span.start) == "    " for b in existing
    )
    rules = [block for block in existing if block.kind == "constraint" and is_flat]
    needs = [(_undefined_names_in(block), block) for block in existing]
    edits = []
    for compiled in reversed(new):
        users = [block for uses, block in needs if uses & compiled.defines]
        if compiled.kind == "constraint":
            users += filter(None, [_next_in_text(pair, compiled, rules)])
        before = min(users, key=lambda block: block.span.start, default=final_objective)
        needs += [(set(compiled.uses), before)] if before else []
        edits.append(places.block(_lines(compiled), before))
    return edits[::-1]


def _undefined_names_in(block: Block) -> set[str]:
    nodes = (node for statement in block.statements for node in tree.walk(statement))
    return {node.spelling for node in nodes if isinstance(node, tree.Name) and node.is_missing}


def _in_dependency_order(text: str) -> str:
    """Moves each block that defines a name ahead of the first block that uses it."""
    seen = set()
    while text not in seen:
        seen.add(text)
        script = read_script(text)
        definers = {
            tree.Name(name).spelling: script.by_id[symbol.block]
            for name, symbol in script.symbols.items()
            if symbol.block and symbol.role != "local"
        }
        late = (
            (user, definer)
            for user in script.blocks
            for name in sorted(_undefined_names_in(user))
            if (definer := definers.get(name)) and definer.span.start > user.span.start
            if indent_at(script, definer.span.start) == indent_at(script, user.span.start)
            if not (definer.is_entry or user.is_entry)
        )
        if found := next(late, None):
            user, definer = found
            moved = definer.span.of(text).rstrip("\r\n") + newline_of(text) * 2
            ahead = Edit(Span(user.span.start, user.span.start), moved)
            text = apply_edits(text, [ahead, removal(script, definer)])
    return text


def without_unused(script: Script, ids: Iterable[str]) -> tuple[Script, list[str]]:
    """Removes each of these blocks that no code mentions. Also gives the ids removed."""
    waiting, dropped = [name for name in ids if name in script.by_id], []
    while True:
        for name in waiting:
            text = apply_edits(script.text, removal_edits(script, script.by_id[name]))
            given = (
                tree.Name(n).spelling
                for n, s in script.symbols.items()
                if s.block == name and s.role != "local"
            )
            names = "|".join(map(re.escape, {name, *given}))
            is_mentioned = re.search(
                rf"\b(?:{names})\b", re.sub(r"""#.*|name=f?"[^"]*\"""", "", text)
            )
            if not is_mentioned and not read_script(text).obstacle:
                script = read_script(text)
                dropped.append(name)
                waiting.remove(name)
                break
        else:
            return script, dropped


def require_names(before: Script, after: Script) -> None:
    """Refuses an edit that would stop the script with a NameError or a KeyError."""
    lost = undefined_names(after.text) - undefined_names(before.text)
    lost |= set().union(*map(_undefined_names_in, after.blocks)) - set().union(
        *map(_undefined_names_in, before.blocks)
    )
    code = re.sub(r"#.*", "", after.text)
    lost |= {
        block.id
        for block in before.blocks
        if block.is_entry
        and not (block.id in after.by_id and after.by_id[block.id].is_entry)
        and re.search(rf"""\b(?:data|DATA)\[["']{re.escape(block.id)}["']\]""", code)
    }
    if lost:
        names = ", ".join(f"`{name}`" for name in sorted(lost))
        raise OptmdError(
            f"The change would leave {names} undefined, though the script still uses it, so"
            " nothing was written. Change or remove the code that uses it first."
        )
