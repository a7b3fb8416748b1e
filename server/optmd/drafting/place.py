"""Writes compiled blocks into a script, over their old selves or in a place of their own."""

import re
from collections.abc import Iterable, Sequence

from optmd.algebra import tree
from optmd.drafting.compile import Compiled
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


def placed(pair: Pair, blocks: Sequence[Compiled], dropped: Sequence[str] = ()) -> str:
    """New blocks follow the order of the text, so that two branches add theirs in two places."""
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
        own = [c for c in new if c.is_entry and _following(pair, c, entries) is following]
        if own:
            lines = [line for entry in own for line in _lines(entry)]
            edits += places.entries(lines, [name for c in own for name in c.gives], following)
    others = sorted((c for c in new if not c.is_entry), key=lambda c: ORDER.get(c.kind, 1))
    return _in_order(apply_edits(script.text, [*edits, *_insertions(pair, places, others)]))


def _following(pair: Pair, compiled: Compiled, blocks: Sequence[Block]) -> Block | None:
    """The first of the blocks at the end whose sentences all come after the new one's."""
    own, following = max(compiled.draft.sentences, default=len(pair.problem.sentences)), None
    for block in reversed(blocks):
        numbers = [sentence.number for sentence in pair.by_id[block.id].sentences]
        if max(numbers, default=own + 1) <= own:
            break
        following = block
    return following


def _lines(compiled: Compiled) -> list[str]:
    return [*marker_lines(compiled.marker), *compiled.code.split("\n")]


def _insertions(pair: Pair, places: Places, new: Sequence[Compiled]) -> list[Edit]:
    script = places.script
    standing = [block for block in script.blocks if not block.is_entry]
    closing = standing[-1] if standing and standing[-1].kind == "objective" else None
    # Ahead of a block in one of the user's loops or functions, it would become part of that.
    is_flat = places.takes_entries and all(
        indent_at(script, b.span.start) == "    " for b in standing
    )
    rules = [block for block in standing if block.kind == "constraint" and is_flat]
    needs = [(_missing(block), block) for block in standing]
    edits = []
    for compiled in reversed(new):
        users = [block for uses, block in needs if uses & compiled.gives]
        if compiled.kind == "constraint":
            users += filter(None, [_following(pair, compiled, rules)])
        before = min(users, key=lambda block: block.span.start, default=closing)
        needs += [(set(compiled.uses), before)] if before else []
        edits.append(places.block(_lines(compiled), before))
    return edits[::-1]


def _missing(block: Block) -> set[str]:
    nodes = (node for statement in block.statements for node in tree.walk(statement))
    return {node.spelling for node in nodes if isinstance(node, tree.Name) and node.is_missing}


def _in_order(text: str) -> str:
    """Moves each block that gives a name ahead of the first block that needs it."""
    seen = set()
    while text not in seen:
        seen.add(text)
        script = read_script(text)
        homes = {
            tree.Name(name).spelling: script.by_id[symbol.block]
            for name, symbol in script.symbols.items()
            if symbol.block and symbol.role != "local"
        }
        late = (
            (user, home)
            for user in script.blocks
            for name in sorted(_missing(user))
            if (home := homes.get(name)) and home.span.start > user.span.start
            if indent_at(script, home.span.start) == indent_at(script, user.span.start)
            if not (home.is_entry or user.is_entry)
        )
        if found := next(late, None):
            user, home = found
            moved = home.span.of(text).rstrip("\r\n") + newline_of(text) * 2
            ahead = Edit(Span(user.span.start, user.span.start), moved)
            text = apply_edits(text, [ahead, removal(script, home)])
    return text


def without_unused(script: Script, ids: Iterable[str]) -> tuple[Script, list[str]]:
    """Takes out those of the blocks whose names no other code mentions, the user's own included."""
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
    lost |= set().union(*map(_missing, after.blocks)) - set().union(*map(_missing, before.blocks))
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
