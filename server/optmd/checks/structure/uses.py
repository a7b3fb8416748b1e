"""Which symbols each block rests on."""

import re
from collections.abc import Iterable, Mapping

from optmd.algebra import tree
from optmd.algebra.symbols import Symbols
from optmd.caching import query
from optmd.checks.memo import remembered
from optmd.checks.structure.shape import axes_of, index_sets
from optmd.language.numbers import is_number
from optmd.link.anchors import Anchor, Pair
from optmd.script.document import Script

_WORD = re.compile(r"\w+")
# Comments, docstrings, and lines such as `price = data["price"]`.
_NO_USE = re.compile(
    r'''#.*|"""(?s:.*?)"""|^[ \t]*[\w, ]+=(?: *\w+\[["']\w+["']\],?)+''', re.MULTILINE
)


def reached(nodes: Iterable[tree.Node], symbols: Symbols) -> frozenset[str]:
    """The symbols under the nodes, and those that they are made from in turn."""
    found: set[str] = set()
    pending = list(nodes)
    while pending:
        for name in tree.names_in(pending.pop()):
            if name in symbols and name not in found:
                found.add(name)
                pending.append(symbols[name].statement)
    return frozenset(found)


@remembered
def tables_read_by(pair: Pair, anchor: Anchor) -> frozenset[str]:
    """The tables whose figures the block rests on, and not only their keys as in `list(cost)`."""
    symbols, found = pair.script.symbols, set()
    pending: list[tree.Node] = [*anchor.block.statements]
    while pending:
        match node := pending.pop():
            case tree.For(_, tree.Name(name)) | tree.Call("list" | "len", (tree.Name(name),)) if (
                is_a_table(pair, name)
            ):
                pass
            case tree.Name(name) if name in symbols and name not in found:
                found.add(name)
                pending.append(symbols[name].statement)
            case _:
                pending += tree.children(node)
    return frozenset(name for name in found if is_a_table(pair, name))


def is_a_table(pair: Pair, name: str) -> bool:
    """A parameter with a figure for each of some things."""
    symbol = pair.script.symbols.get(name)
    is_given = symbol and symbol.role == "parameter"
    value = axes_of(pair).figures.peek_if_cheap(tree.Name(name)) if is_given else None
    if isinstance(value, list):
        return bool(value) and is_number(value[0]) and tuple(value) not in [*index_sets(pair)]
    return isinstance(value, Mapping) and is_number(next(iter(value.values()), None))


def _acting(statements: Iterable[tree.Statement]) -> list[tree.Node]:
    """What changes the model by itself. Data and variables count only where these use them."""
    found: list[tree.Node] = []
    for statement in statements:
        if isinstance(statement, tree.Declare):
            found += [statement, *([tree.Name(statement.name)] if statement.obj else [])]
        elif not isinstance(statement, tree.Define):
            found.append(statement)
    return found


@remembered
def used_by(pair: Pair, anchor: Anchor) -> frozenset[str]:
    nodes = pair.normal(anchor) if anchor.kind == "definition" else _acting(pair.normal(anchor))
    return reached(nodes, pair.script.symbols)


@query
def unused(pair: Pair) -> frozenset[str]:
    """Marked symbols that nothing rests on, and that code we cannot read does not name."""
    script = pair.script
    used = set(reached(_acting(script.unmarked), script.symbols))
    for anchor in pair.anchors:
        if anchor.kind not in ("parameter", "definition"):
            used |= used_by(pair, anchor)
    idle = [name for name in script.symbols.keys() - used if script.symbols[name].block]
    if not idle or not any(anchor.kind in ("constraint", "objective") for anchor in pair.anchors):
        return frozenset()
    opaque = [block.code for block in script.blocks if block.unreadable]
    opaque += [
        each.span.of(script.text)
        for each in script.parse_diagnostics
        if each.code == "stray-change"
    ]
    # Solver settings and reports may read data. Printing a variable is no use of it.
    named_elsewhere = set(
        _WORD.findall(_NO_USE.sub("", "\n".join([*opaque, _scaffolding(script)])))
    )
    excused = [
        symbol
        for symbol in map(tree.Name, idle)
        if symbol.spelling in named_elsewhere
        if opaque or script.symbols[symbol.id].role != "variable"
    ]
    return frozenset(idle) - reached(excused, script.symbols)


def _scaffolding(script: Script) -> str:
    edges = [0, *(edge for block in script.blocks for edge in block.span), len(script.text)]
    return "\n".join(
        script.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)
    )


def overlap(rule: Anchor, parameter: Anchor) -> bool:
    """Whether the rule quotes the prose that states the parameter."""
    stated = [
        p.span for p in parameter.passages if p.span and all(s.kind != "table" for s in p.sentences)
    ]
    return any(p.span and p.span.overlaps(span) for p in rule.passages for span in stated)


def is_part_of_a_set(pair: Pair, name: str) -> bool:
    """Whether it lists some, but not all, of the labels that a variable has."""
    own = set(axes_of(pair).of_set(tree.Name(name))[0].labels)
    wholes = [set(labels) for labels in index_sets(pair)]
    is_named = all(isinstance(label, str) for label in own)
    return bool(own) and is_named and own not in wholes and any(own < whole for whole in wholes)
