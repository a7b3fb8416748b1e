"""A block has one number that nothing explains, and its passage has one that nothing uses."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations

from optmd.algebra import tree
from optmd.algebra.rounding import denoised
from optmd.algebra.units import UNIT_FACTORS
from optmd.checks.memo import per_anchor
from optmd.checks.not_english import in_english
from optmd.checks.wording.amounts import among, derived, readings
from optmd.checks.wording.coded import coded_in, numbers_in
from optmd.checks.wording.doubts import Number, accounts_of
from optmd.checks.wording.telling import place
from optmd.checks.wording.words import stems_of_name
from optmd.link.anchors import Anchor, Pair
from optmd.problem.document import Quantity

_MOST_OPERANDS = 6


def mistyped(pair: Pair, anchor: Anchor) -> tuple[tree.Const, Number] | None:
    literals, accounts = _amounts(pair, anchor), accounts_of(pair)
    if not literals or anchor.assumed or anchor.stale or not in_english(pair, anchor):
        return None
    passage = [accounts.stage.phrase(sentence) for sentence in anchor.sentences]
    given = [phrase.amount(at) for phrase in passage for at in phrase.numbers]
    known = [value for quantity in given for value in _values(quantity)]
    strays = [n for n in literals if accounts.is_stray(_size(n)) and not among(_size(n), known)]
    if len(set(map(_size, strays))) != 1:
        return None
    coded, wanted = next(iter(coded_in(pair, anchor)), None), _size(strays[0])
    words, is_a_count = (coded.vocabulary, coded.is_a_count) if coded else (frozenset[str](), True)
    near = accounts.within_reach(anchor)
    unused = [each for each in near if each.phrase in passage and _may_be_meant(pair, anchor, each)]
    if len(unused) != 1:
        return None
    (number,) = unused
    is_understood = accounts.knows_the_unit(number, words | stems_of_name(anchor.id), is_a_count)
    if not is_understood or set(accounts.unexplained(anchor, coded, number)) - {number}:
        return None
    if number.may_be_multiplied(wanted, words):
        return None
    operands = {_values(quantity) for quantity in given if quantity is not number.quantity}
    operands |= {(value,) for value in numbers_in(pair, anchor) - {0, 1, wanted, *known}}
    distant = frozenset(value for each in near for value in _values(each.quantity))
    distant |= _constants(pair)
    start = _values(number.quantity)
    is_too_many = len(operands) > _MOST_OPERANDS
    if is_too_many or _follows(wanted, start, frozenset(operands), distant):
        return None
    return strays[0], number


def _may_be_meant(pair: Pair, anchor: Anchor, number: Number) -> bool:
    span = place(pair, anchor, number.phrase, range(number.at, number.at + 1))
    is_quoted = span and any(p.span and p.span.covers(span) for p in anchor.passages)
    is_taken = not accounts_of(pair).taken[number.phrase].isdisjoint(readings(number.quantity))
    is_an_amount = number.is_stated or not number.is_a_word or len(readings(number.quantity)) > 1
    return bool(is_quoted) and is_an_amount and not is_taken and number.quantity.form != "clock"


@per_anchor
def _amounts(pair: Pair, anchor: Anchor) -> tuple[tree.Const, ...]:
    """The literals in its arithmetic and its bounds, but not keys, ranges or a big-M."""
    figures = (figure for coded in coded_in(pair, anchor) for figure in coded.figures)
    nodes = [figure.node for figure in figures if not (figure.borrowed or figure.switched)]
    for each in anchor.block.statements:
        if isinstance(each, tree.Declare):
            nodes += filter(None, (each.lb, each.ub))
    return tuple(node for node in nodes if isinstance(node, tree.Const) and 0 < _size(node) < 1e9)


def _constants(pair: Pair) -> frozenset[float]:
    """The single figures that have a name, by which a row may have been divided through."""
    values = (getattr(symbol.statement, "value", None) for symbol in pair.script.symbols.values())
    return frozenset(_size(value) for value in values if isinstance(value, tree.Const))


def _size(literal: tree.Const) -> float:
    return abs(literal.value) if isinstance(literal.value, int | float) else 0


def _values(quantity: Quantity) -> tuple[float, ...]:
    share = min(readings(quantity)) if quantity.form == "share" else None
    return (*readings(quantity), *(() if share is None else (1 + share, abs(1 - share))))


@lru_cache(maxsize=1000)
def _follows(
    wanted: float,
    start: tuple[float, ...],
    operands: frozenset[tuple[float, ...]],
    distant: frozenset[float],
) -> bool:
    """In up to two steps of arithmetic, or one and a change of units, perhaps rounded."""

    def results() -> Iterator[float]:
        once = [*start, *derived(start, (value for each in operands for value in each))]
        yield from (*once, *derived(start, distant), *derived(start, start), *derived([1], start))
        sizes = (size for size in UNIT_FACTORS if size != 100)
        yield from (value * size**power for size in sizes for power in (1, -1) for value in once)
        for first, second in permutations(operands, 2):
            yield from derived(derived(start, first), second)
            yield from derived(derived(first, second), start)

    # It may be rounded at its last digit, or be one past a strict limit.
    places = len(f"{wanted:.10f}".rstrip("0").partition(".")[2])
    margin = min(10.0**-places, wanted / 20)
    return any(abs(denoised(result, 9) - wanted) < margin for result in results()) or any(
        abs(value - wanted) <= 1 <= wanted / 2 for value in start[:1]
    )
