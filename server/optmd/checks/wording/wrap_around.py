"""The first period follows on from the last, though the text has no cycle."""

from collections.abc import Iterator
from dataclasses import replace

from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.algebra.terms import VariableReference, shift_of
from optmd.caching import query
from optmd.checks.finding import Finding, finding_at
from optmd.checks.lookups import in_english
from optmd.checks.structure.expansion import failures, negative_key
from optmd.checks.structure.passage import appears, around, named_with
from optmd.checks.structure.shape import Shape, rules_of
from optmd.checks.structure.uses import used_by
from optmd.language.nouns import spoken, words_of
from optmd.language.numbers import is_number
from optmd.link.anchors import Anchor, Pair
from optmd.problem.document import Problem

KINDS = ("constraint",)


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    if _has_a_cycle(pair.problem) or around(anchor).find("cyclic"):
        return
    for shape in rules_of(pair, anchor):
        if (node := negative_key(pair, shape.normal)) and not failures(pair, anchor, "missing-key"):
            message = (
                f"In the first row `{to_code(node)}` has a negative index, which Python takes"
                " from the end of the list. The first period then follows on from the last."
            )
            yield replace(finding_at(pair, node, "wrap-around", message), is_proved=True)
        elif in_english(pair, anchor) and (carried := _carried_round(shape)):
            for name in _openings(pair):
                if set(words_of(carried.name)) & set(words_of(name)) and name not in used_by(
                    pair, anchor
                ):
                    message = (
                        f"The code opens with the last period's {spoken(carried.name)}."
                        f" The text gives the {spoken(name)}, which this block does not use."
                    )
                    yield finding_at(pair, carried.node, "wrap-around", message)
                    return


def _carried_round(shape: Shape) -> VariableReference | None:
    """The last period's variable, where it stands in for the previous one."""
    stepping = {p.used.name for p in shape.decided if (shift := shift_of(p.key)) and shift[1] < 0}
    for place in shape.decided:
        if isinstance(place.key, tree.Arithmetic) and place.key.op == "%":
            return place.used
        if place.role == "fixed" and place.used.name in stepping and place.axis.labels:
            value = shape.figures.peek(place.key)
            if is_number(value) and value == place.axis.labels[-1]:
                return place.used
    return None


@query
def _openings(pair: Pair) -> tuple[str, ...]:
    symbols = pair.script.symbols
    return tuple(n for n in symbols if symbols[n].role == "parameter" and named_with(n, "openings"))


@query
def _has_a_cycle(problem: Problem) -> bool:
    return appears("cyclic", problem.visible)
