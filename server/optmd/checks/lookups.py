"""Small questions about a script that many rules ask."""

from collections.abc import Iterator

from optmd.algebra.tree import Declare, Statement
from optmd.caching import query
from optmd.link.anchors import Anchor, Pair
from optmd.problem.foreign_text import foreign_sentences


def home_of(pair: Pair, name: str) -> Anchor | None:
    """The anchor whose block defines or declares the symbol."""
    symbol = pair.script.symbols.get(name)
    return pair.by_id.get(symbol.block or "") if symbol else None


def declarations(pair: Pair) -> list[Declare]:
    statements = (symbol.statement for symbol in pair.script.symbols.values())
    return [statement for statement in statements if isinstance(statement, Declare)]


def all_statements(pair: Pair) -> Iterator[Statement]:
    """Those with a marker and those without."""
    yield from pair.script.unmarked
    for block in pair.script.blocks:
        yield from block.statements


@query
def in_english(pair: Pair, anchor: Anchor) -> bool:
    foreign = foreign_sentences(pair.problem)
    return not foreign or all(sentence.number not in foreign for sentence in anchor.sentences)
