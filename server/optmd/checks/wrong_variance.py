"""A variance that drops its covariances, or is held to a volatility that is not squared."""

from collections.abc import Iterator

from optmd.algebra import tree
from optmd.algebra.terms import Reference, binary
from optmd.checks.finding import Finding
from optmd.checks.structure.passage import around, named_with, quoted
from optmd.checks.structure.shape import Shape, Term, multiplied_out, shapes_of
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint", "objective")


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for shape in shapes_of(pair, anchor):
        if not any(named_with(used.name, "covariances") for used in shape.references):
            continue
        terms = [term for side in shape.sides for term in multiplied_out(side)]
        forms = [(term, table) for term in terms if (table := _covariance(shape, term))]
        if len(forms) == 1 and (message := _partial(*forms[0]) or _unsquared(anchor, shape, terms)):
            yield Finding("wrong-variance", "warning", message)


def _covariance(shape: Shape, term: Term) -> Reference | None:
    used = term.references
    amounts = [u for u in used if shape.is_variable(u.name) and not binary(u.node, shape.symbols)]
    if not term.clauses or len(amounts) != 2:
        return None
    return next((u for u in used if len(u.keys) == 2 and named_with(u.name, "covariances")), None)


def _partial(term: Term, table: Reference) -> str | None:
    tests = [clause.test for clause in term.clauses if isinstance(clause, tree.Where)]
    is_filtered = any(
        isinstance(t, tree.Compare) and {t.left, t.right} == set(table.keys) for t in tests
    )
    if table.keys[0] == table.keys[1] or (is_filtered and len(term.factors) == 3):
        return (
            f"The code takes only part of `{table.name}`. A variance counts every entry, each"
            " pair in both orders."
        )
    return None


def _unsquared(anchor: Anchor, shape: Shape, terms: list[Term]) -> str | None:
    text = quoted(anchor)
    limits = [term for term in terms if not term.clauses]
    if len(limits) != 1 or not text.find("spread") or around(anchor).find("variance"):
        return None
    values = (shape.figures.glance(factor) for power, factor in limits[0].factors if power > 0)
    if sum(isinstance(value, int | float) and text.states(value) for value in values) == 1:
        return (
            "The text limits the volatility, which is the square root of the variance; the code"
            " holds the variance itself to that limit."
        )
    return None
