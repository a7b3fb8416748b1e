"""A fixed key stands where the index of the loop belongs."""

from collections.abc import Iterator
from typing import Any

from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.algebra.terms import shift_of
from optmd.checks.finding import Finding, finding_at
from optmd.checks.lookups import in_english
from optmd.checks.structure.passage import around, noun_slots
from optmd.checks.structure.shape import Shape, Subscript, multiplied_out, shapes_of
from optmd.explain.figures import is_scalar
from optmd.language.numbers import is_number
from optmd.language.words import stems_of_name
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint", "objective")


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for shape in shapes_of(pair, anchor):
        # A parameter such as `depot` is a key that was fixed on purpose.
        fixed = (p for p in shape.places if p.role == "fixed" and not isinstance(p.key, tree.Name))
        for place in fixed:
            value = shape.figures.peek(place.key)
            index = is_scalar(value) and _index_for(shape, place, value)
            if index and not _is_asked_for(pair, anchor, shape, place, index):
                spelling = f"`{tree.Name(index).spelling}`"
                message = (
                    f"The code takes `{to_code(place.used.node)}` for every"
                    f" {place.axis.noun or spelling}, where the rest moves with {spelling}."
                )
                yield finding_at(pair, place.key, "stuck-index", message)
                return


def _index_for(shape: Shape, place: Subscript, value: Any) -> str | None:
    """An index in whose loop the key stands, and which runs over the same labels."""
    terms = (term for side in shape.sides for term in multiplied_out(side))
    loops = (c for term in terms if place.used in term.references for c in term.clauses)
    inner = (n for loop in loops if isinstance(loop, tree.For) for n in tree.names_in(loop.target))
    for index in (*shape.for_all, *inner):
        moving = [other for other in shape.places if index in tree.names_in(other.key)]
        # `x[t] <= x[1]` sets each against the first.
        if any(other.used.name == place.used.name for other in moving):
            continue
        is_alike = any(
            other.axis.labels == place.axis.labels and other.axis.noun == place.axis.noun
            for other in moving
        )
        is_reached = value in shape.indices[index].labels or _is_a_balance(shape, index)
        if is_alike and is_reached and value in place.axis.labels:
            return index
    return None


def _is_a_balance(shape: Shape, index: str) -> bool:
    """An equation that ties a variable to its value one step earlier."""
    steps = {(p.used.name, shift_of(p.key)) for p in shape.decided}
    is_stepping = any(
        (name, (index, shift[1] + 1)) in steps
        for name, shift in steps
        if shift and shift[0] == index
    )
    return is_stepping and all(each.op == "==" for each in shape.comparisons())


def _is_asked_for(pair: Pair, anchor: Anchor, shape: Shape, place: Subscript, index: str) -> bool:
    text, value = around(anchor), shape.figures.peek(place.key)
    if is_number(value):
        # Where the code counts from 0, week 1 of the text is week 0 of the code.
        is_named = text.states(value) or text.states(value + 1)
    else:
        is_named = text.has_label(value) or any(
            stems_of_name(value) & p.stems for p in text.phrases
        )
    if is_named or _is_a_balance(shape, index):
        return is_named
    slots = noun_slots(place.axis.noun or "index")
    return not in_english(pair, anchor) or bool(text.find("part_of_range", **slots))
