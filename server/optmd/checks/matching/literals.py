"""A block's own numbers beside those of its passage, before any arithmetic is tried."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from optmd.algebra import tree
from optmd.algebra.rounding import denoised
from optmd.checks.matching.abstention import Number
from optmd.checks.matching.passage_context import text_index_of
from optmd.checks.memo import remembered
from optmd.language.hand_arithmetic import Operand
from optmd.language.numbers import among, readings
from optmd.language.quantities import Quantity
from optmd.language.units import PLAIN_FACTORS, THOUSANDS, factor, measure
from optmd.language.words import Phrase
from optmd.link.anchors import Anchor, Pair

_MOST_DIVIDED = 12


class Literals(NamedTuple):
    values: frozenset[float]  # With their ratios, where the row may have been multiplied through.
    strays: dict[float, tree.Const]  # Those that the passage does not give.
    unmatched: tuple[int, ...]  # The places, in `passage_of`, of the numbers that it lacks.

    def has(self, quantity: Quantity) -> bool:
        """A 1 goes unwritten: `x >= y` may say "half"."""
        forms = forms_of(quantity)
        return 1 in forms or any(among(value, forms) for value in self.values)


def passage_of(pair: Pair, anchor: Anchor) -> list[Number]:
    return _numbers_in(_prose_of(pair, anchor))


def literals_of(pair: Pair, anchor: Anchor) -> Literals:
    return _literals_of(pair, anchor, _prose_of(pair, anchor))


def _prose_of(pair: Pair, anchor: Anchor) -> tuple[Phrase, ...]:
    return tuple(text_index_of(pair).phrase(s) for s in anchor.sentences if s.kind == "prose")


def _numbers_in(phrases: Iterable[Phrase]) -> list[Number]:
    numbers = (Number(phrase, at) for phrase in phrases for at in phrase.numbers)
    return [number for number in numbers if not number.is_a_heading]


@remembered
def _literals_of(pair: Pair, anchor: Anchor, prose: tuple[Phrase, ...]) -> Literals:
    passage = [number.quantity for number in _numbers_in(prose)]
    given = frozenset().union(*map(forms_of, passage))
    is_copied = anchor.kind == "parameter" and any(s.kind == "table" for s in anchor.sentences)
    own = dict(() if is_copied else _amounts(anchor.block.statements))
    strays = {v: node for v, node in own.items() if v not in PLAIN_FACTORS and not among(v, given)}
    values = set(own)
    if strays or any(quantity.form in ("share", "ratio") for quantity in passage):
        values |= {one / other for one, other in permutations(sorted(own)[:_MOST_DIVIDED], 2)}
    found = Literals(frozenset(values - {1}), strays, ())
    lacking = (at for at, each in enumerate(passage) if not (_is_a_date(each) or found.has(each)))
    return found._replace(unmatched=tuple(at for at in lacking if passage[at].value))


def _amounts(nodes: Iterable[tree.Node | None]) -> Iterator[tuple[float, tree.Const]]:
    """The literals in arithmetic and bounds, but not keys, ranges or filters."""
    for node in nodes:
        match node:
            case tree.Const(int() | float() as value) if 0 < abs(value) < 1e9:
                yield abs(value), node
            case tree.Index(base) | tree.Select(base):
                yield from _amounts([base])
            case tree.Choice(_, then, otherwise):
                yield from _amounts([then, otherwise])
            case tree.Dictionary(_, values):
                yield from _amounts(values)
            case tree.Declare(_, _, _, lb, ub, obj):
                yield from _amounts([lb, ub, obj])
            case tree.Node() if not isinstance(node, tree.For | tree.Where):
                yield from _amounts(tree.children(node))


def _is_a_date(quantity: Quantity) -> bool:
    is_a_year = re.fullmatch(r"19\d[1-9]|20[0-4][1-9]|20[1-4]0", quantity.text)
    return quantity.form == "clock" or bool(is_a_year)


def is_an_amount(number: Number) -> bool:
    """Not a count in words, an aside in brackets, a name, a date or the 12 of "12-week plan"."""
    quantity, source = number.quantity, number.phrase.source
    before, after = source[: quantity.span.start], source[quantity.span.end :]
    if number.is_a_word or re.search(r"\([^)]*$", before) or "quarter" in quantity.text:
        return False
    is_a_name = re.search(r"\s[A-Z]\w*\.?\s$|[#§]$", before) or re.match(
        r"[-/]|\s[A-Z][a-z]", after
    )
    return bool(quantity.form != "digits" or measure(quantity.unit) or not is_a_name)


def operand_of(quantity: Quantity, beside: Iterable[Number] = ()) -> Operand:
    """Also in the units of the numbers beside it, as in "1 h 30 min"."""
    if quantity.form == "share":
        share = abs(quantity.value) / {"%": 100, "bp": 1e4}.get(quantity.unit, 1)
        return share, 1 + share, abs(1 - share), share / (abs(1 - share) or 1)
    sizes = {1, *(factor(quantity.unit, each.quantity.unit) or 1 for each in beside)}
    converted = tuple(abs(quantity.value) * size for size in sorted(sizes)[:3])
    return quantity.readings if quantity.form == "ratio" else converted


@lru_cache(maxsize=20_000)
def forms_of(quantity: Quantity) -> frozenset[float]:
    """Each value that it may have in code with no other number's help."""
    own = operand_of(quantity)
    scaled = (value * size for value in own[:3] for size in decimals_of(quantity))
    inverses = (1 / abs(value) for value in (*own, *quantity.readings) if value)
    values = [*readings(quantity), *own, *scaled, *inverses]
    return frozenset(denoised(value, 12) for value in values)


def decimals_of(quantity: Quantity) -> tuple[float, ...]:
    """The powers of ten by which code may scale it."""
    if quantity.form == "share":
        return 1, 100
    kind, _ = measure(quantity.unit.partition("/")[0]) or ("", 0)
    return (*THOUSANDS, 100, 0.01) if kind in ("money", "length") else THOUSANDS
