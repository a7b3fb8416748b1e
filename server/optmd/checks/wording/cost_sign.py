"""A cost that the objective rewards, or a gain that it counts against the plan."""

from collections.abc import Iterator

from optmd.algebra import tree
from optmd.algebra.terms import reference
from optmd.checks.finding import Finding
from optmd.checks.structure.passage import named_with
from optmd.checks.structure.shape import Shape, Term, is_positive, multiplied_out, shapes_of
from optmd.language.nouns import spoken
from optmd.link.anchors import Anchor, Pair

KINDS = ("objective",)


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for shape in shapes_of(pair, anchor):
        if not isinstance(shape.statement, tree.Objective):
            continue
        way = 1 if shape.statement.sense == "max" else -1
        wanted: dict[tuple[str, str], set[bool]] = {}
        for term in multiplied_out(shape.statement.value):
            wanted.setdefault(_kind(shape, term), set()).add(term.sign * way > 0)
        # With every sign against it the sense is what is wrong, and another rule says so.
        if not any((kind != "cost") in signs for (kind, _), signs in wanted.items()):
            continue
        for (kind, name), signs in wanted.items():
            if kind and signs == {kind == "cost"}:
                effect = "better" if kind == "cost" else "worse"
                message = (
                    f"The sign of the {spoken(name)} is such that more of it makes a plan {effect}."
                )
                yield Finding("cost-sign", "warning", message)
                return


def _kind(shape: Shape, term: Term) -> tuple[str, str]:
    """Whether the term is a cost or a gain, and the parameter that shows it."""
    names = [
        used.name for power, factor in term.factors if power > 0 and (used := reference(factor))
    ]
    data = [name for name in names if name in shape.symbols and not shape.is_variable(name)]
    if any(named_with(name, "forgone") for name in names):
        return "", ""
    if is_positive(shape, term):
        for name in data:
            is_cost, is_gain = named_with(name, "costs"), named_with(name, "gains")
            if is_cost != is_gain and not (is_cost and named_with(name, "savings")):
                return "cost" if is_cost else "gain", name
    return "", ""
