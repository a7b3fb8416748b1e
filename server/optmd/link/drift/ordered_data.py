"""Finds the data whose order matters, because the model steps through it."""

from collections.abc import Iterator

from optmd.algebra import tree
from optmd.algebra.symbols import Symbols
from optmd.caching import cached_on_owner
from optmd.link.anchors import Pair

# These give the same for any order of their arguments, or keep it for whatever uses their result.
_ANY_ORDER = frozenset(
    "len sum min max set frozenset sorted any all list tuple dict range abs".split()  # noqa: SIM905
) | {"itertools.product", "gp.max_", "gp.min_", "gp.and_", "gp.or_", "gp.tuplelist", "gp.tupledict"}
_BY_KEY = ("items", "keys", "values", "get")


@cached_on_owner
def stepped_through(pair: Pair) -> frozenset[str]:
    """The ids of the blocks that hold such data. Code that cannot be read may step through any."""
    if any(block.unreadable for block in pair.script.blocks):
        return frozenset(pair.by_id)
    symbols = pair.script.symbols
    statements = [each for block in pair.script.blocks for each in block.statements]
    statements += (symbol.statement for symbol in symbols.values() if symbol.block is None)
    pending = [part for each in statements for part in _taken_in_order(each, symbols)]
    names: set[str] = set()
    while pending:
        fresh = {name for name in tree.names_in(pending.pop()) if name in symbols} - names
        names |= fresh
        pending += (symbols[name].statement for name in fresh)
    return frozenset(filter(None, (symbols[name].block for name in names)))


def _taken_in_order(statement: tree.Node, symbols: Symbols) -> Iterator[tree.Node]:
    for node in tree.walk(statement):
        match node:
            case tree.Index(base) if not _has_keys(base, symbols):
                yield base
            case tree.Call(function, args) if function not in _ANY_ORDER:
                yield from (
                    each for each in args if not isinstance(each, tree.Index | tree.Arithmetic)
                )
            case tree.Member(receiver, name) if name not in _BY_KEY:
                yield receiver


def _has_keys(value: tree.Node, symbols: Symbols) -> bool:
    match value:
        case tree.Name(name) if name in symbols:
            return _has_keys(symbols[name].statement, symbols)
        case tree.Define(_, inner) | tree.Index(inner):
            return _has_keys(inner, symbols)
        case tree.Declare(container=kind) | tree.Comprehension(kind):
            return kind != "list"
    return isinstance(value, tree.Dictionary)
