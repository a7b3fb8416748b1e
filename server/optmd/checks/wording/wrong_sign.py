"""A term of a constraint is added where it should be taken away, or the other way round."""

from collections.abc import Iterator
from itertools import permutations

from optmd.algebra import tree
from optmd.algebra.terms import binary
from optmd.checks.finding import Finding
from optmd.checks.structure.passage import Text, named_with, quoted, spelled
from optmd.checks.structure.shape import Shape, Term, carried, is_positive, multiplied_out, rules_of
from optmd.language.nouns import is_symbolic, spoken
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint",)
MOST_NAMES = 8


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for shape in rules_of(pair, anchor):
        for each in shape.comparisons():
            # As `larger - smaller >= 0`.
            sides = (each.right, each.left) if each.op == "<=" else (each.left, each.right)
            terms = [
                t for t in multiplied_out(tree.Arithmetic("-", *sides)) if is_positive(shape, t)
            ]
            if each.op == "==":
                message = _balance(shape, terms)
            else:
                # With a twin the other way round, a step is an equation and may go down.
                message = _step(shape, terms) if len(rules_of(pair, anchor)) == 1 else None
            if message := message or _added(terms, quoted(anchor)):
                yield Finding("wrong-sign", "warning", message)
                return


def _balance(shape: Shape, terms: list[Term]) -> str | None:
    """What comes in has the sign of last period's stock, and what goes out has the other."""
    stocks = [used for used in carried(shape) if named_with(used.name, "stocks")]
    if len(stocks) != 1:
        return None
    before = {term.sign for term in terms if stocks[0] in term.references}
    flows = {name: signs for name, signs in _signs(terms).items() if len(signs) == len(before) == 1}
    # With something else coming in, what is made may be using this stock up.
    is_fed = any(named_with(name, "inflows") and signs == before for name, signs in flows.items())
    for name, signs in flows.items():
        comes = named_with(name, "inflows")
        goes = named_with(name, "sales" if shape.is_variable(name) else "demands")
        is_wrong = (comes and signs != before and not is_fed) or (goes and signs == before)
        if is_wrong and comes != goes and not named_with(name, "shortfalls"):
            effect = f"{'lowers' if comes else 'raises'} the {spoken(stocks[0].name)}"
            return f"In this balance, more `{tree.Name(name).spelling}` {effect}."
    return None


def _signs(terms: list[Term]) -> dict[str, set[int]]:
    """Of the terms that are one symbol, perhaps scaled."""
    found: dict[str, set[int]] = {}
    for term in terms:
        if len(used := term.references) == 1:
            found.setdefault(used[0].name, set()).add(term.sign)
    return found


def _step(shape: Shape, terms: list[Term]) -> str | None:
    """`time[j] >= time[i] + travel` along a leg that is taken rules out loops only by growing."""
    legs = [
        u for u in shape.references if binary(u.node, shape.symbols) and shape.axes.is_pair(u.name)
    ]
    parts = [(term, term.references) for term in terms]
    moving = [(term, used) for term, used in parts if any(shape.is_variable(u.name) for u in used)]
    counters = [(term, used[0]) for term, used in moving if len(used) == 1 and used[0] not in legs]
    if len(legs) != 1 or len(counters) != 2 or counters[0][1].name != counters[1][1].name:
        return None
    ends = {term.sign: used.keys[:1] for term, used in counters}
    if ends != {1: legs[0].keys[1:2], -1: legs[0].keys[:1]}:
        return None
    # What multiplies the leg's variable is a big-M, and is there with both signs.
    slack = {used for term, each in moving if legs[0] in each for used in each}
    for term, used in parts:
        if (
            len(used) == 1
            and term.sign > 0
            and used[0] not in slack
            and not shape.is_variable(used[0].name)
        ):
            return (
                f"Along a leg that is taken, `{counters[0][1].name}` may fall by the"
                f" {spoken(used[0].name)}, where it should have to rise."
            )
    return None


def _added(terms: list[Term], text: Text) -> str | None:
    signs = {
        name: own for name, own in _signs(terms).items() if len(own) == 1 and not is_symbolic(name)
    }
    if len(signs) > MOST_NAMES or not text.mentions(r"(?:plus|\+)"):
        return None
    for first, second in permutations(signs, 2):
        hit = signs[first] != signs[second] and text.find(
            "plus", first=spelled(spoken(first)), second=spelled(spoken(second))
        )
        if hit:
            return f"The text says *{hit.quote}*; the code takes one from the other."
    return None
