"""A table is read the wrong way round, or at another item's entry."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, combinations, islice

from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.normal import inline
from optmd.algebra.terms import VariableReference
from optmd.checks.finding import Finding, finding_at
from optmd.checks.structure.shape import Shape, multiplied_out, shapes_of
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint", "objective", "definition")
MOST_PAIRS_COMPARED = 400


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for shape in shapes_of(pair, anchor):
        for data, decided, why in islice(chain(_transposed(pair, shape), _crossed(shape)), 1):
            message = f"The code takes `{to_code(data.node)}` for `{to_code(decided.node)}`: {why}."
            yield finding_at(pair, data.node, "swapped-keys", message)


def _transposed(
    pair: Pair, shape: Shape
) -> Iterator[tuple[VariableReference, VariableReference, str]]:
    pairs = [
        u
        for u in shape.references
        if len(u.keys) > 1 and u.keys[0] != u.keys[1] and shape.axes.is_pair(u.name)
    ]
    decided = [used for used in pairs if shape.is_variable(used.name)]
    ways = {used.keys[:2] for used in decided}
    for data in pairs:
        # A round trip takes both directions of the table.
        both = any(
            other.name == data.name and other.keys[:2] == data.keys[1::-1] for other in pairs
        )
        opposite = next((used for used in decided if used.keys[:2] == data.keys[1::-1]), None)
        if (
            opposite
            and not both
            and data.keys[:2] not in ways
            and _has_direction(pair, shape, data)
        ):
            yield data, opposite, "the keys are the other way round, and the table is not symmetric"


def _has_direction(pair: Pair, shape: Shape, data: VariableReference) -> bool:
    first, second = data.keys[:2]
    if not (isinstance(first, tree.Name) and isinstance(second, tree.Name)) or len(data.keys) > 2:
        return False
    entry = inline(data.node, shape.symbols, ("local", "definition"))
    labels = shape.axes.of_symbol(data.name)[1].labels
    for one, other in islice(combinations(labels, 2), MOST_PAIRS_COMPARED):
        with suppress(EvaluationError):
            there = pair.evaluator.value(entry, {first.id: one, second.id: other})
            if there != pair.evaluator.value(entry, {first.id: other, second.id: one}):
                return True
    return False


def _crossed(shape: Shape) -> Iterator[tuple[VariableReference, VariableReference, str]]:
    """In `price["a"] * x["a"] + price["a"] * x["b"]` the other terms show what was meant."""
    for side in shape.sides:
        products: dict[tuple[str, str], list[tuple[VariableReference, VariableReference]]] = {}
        for term in multiplied_out(side):
            used = [u for u in term.references if len(u.keys) == 1]
            if (
                len(used) == 2
                and all(isinstance(u.keys[0], tree.Const) for u in used)
                and term.sign > 0
            ):
                data, decided = sorted(used, key=lambda u: shape.is_variable(u.name))
                if shape.is_variable(decided.name) and not shape.is_variable(data.name):
                    products.setdefault((data.name, decided.name), []).append((data, decided))
        for found in products.values():
            # One entry times a bracket of several variables is a share, and no slip.
            if len({id(data.node) for data, _ in found}) == len(found) > 1:
                for data, decided in found:
                    own = getattr(decided.keys[0], "value", None)
                    axes = shape.axes.of_symbol(data.name)
                    if data.keys != decided.keys and axes and own in axes[0].labels:
                        yield data, decided, "that is another item's figure"
