"""A made-up constant that switches a rule off is too small to do so, or dangerously large."""

import math
from collections.abc import Iterator, Sequence

from optmd.algebra import tree
from optmd.algebra.polynomial import Var
from optmd.algebra.rows import Row
from optmd.algebra.terms import binary, declaration_of
from optmd.caching import cached_on_owner, query
from optmd.checks.finding import Finding, Severity
from optmd.checks.lookups import home_of
from optmd.checks.memo import remembered
from optmd.checks.structure.bounds import Bounds, complete_rows, inequalities
from optmd.checks.structure.passage import around, named_with
from optmd.checks.structure.shape import axes_of, index_sets, multiplied_out, rules_of
from optmd.explain.figures import label
from optmd.language.nouns import TIMES, head_of
from optmd.language.numbers import gives
from optmd.language.units import LIMIT_FACTORS
from optmd.link.anchors import Anchor, Pair
from optmd.problem.locate import quantities_of

KINDS = ("constraint",)
INTEGRALITY_TOLERANCE = 1e-5  # Gurobi's default: a binary this far from 0 still counts as 0.
LARGE, HUGE = 1e6, 1e8
# Bounds from single rows overstate what a variable can reach, so a near miss passes.
MARGIN = 1.2
MOST_ROWS = 5000


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for m in sorted(_constants(pair, anchor)):
        if _is_in_the_text(pair, m):
            continue
        need, var = _needed(pair, anchor, m)
        if var and m * MARGIN < need < math.inf and not 0 < _demand(pair, var) <= m:
            figures = axes_of(pair).figures
            is_private = any(figures.is_private(tree.Name(name)) for name in figures.symbols)
            message = (
                f"The big-M of {label(m)} is too small: with the rule switched off it still limits"
                f" `{var.name}`, and so rules out plans that the text allows."
            )
            enough = (
                "" if is_private else f" The other constraints call for {label(math.ceil(need))}."
            )
            yield Finding("big-m", "warning", message + enough)
        elif m >= LARGE:
            leak = m * INTEGRALITY_TOLERANCE
            message = (
                f"With a big-M of {label(m)}, Gurobi's tolerance lets about {label(leak)} through"
                " while the binary counts as off. Use the least bound that holds, or an indicator."
            )
            is_grave = m >= HUGE or leak >= need > 0
            severity: Severity = "warning" if is_grave else "information"
            yield Finding("big-m", severity, message, is_proved=True)


@remembered
def _constants(pair: Pair, anchor: Anchor) -> frozenset[float]:
    """Numbers that multiply nothing but a binary, and that the passage does not give."""
    found = []
    comparisons = (c for shape in rules_of(pair, anchor) for c in shape.comparisons())
    for side in (side for c in comparisons if c.op != "==" for side in (c.left, c.right)):
        for term in multiplied_out(side):
            rest = [part for _, part in term.factors if not binary(part, pair.script.symbols)]
            if (
                len(rest) == 1 < len(term.factors)
                and not term.clauses
                and _is_made_up(pair, rest[0])
            ):
                found.append(axes_of(pair).figures.value(rest[0]))
    text = around(anchor)
    return frozenset(
        float(m)
        for m in found
        if isinstance(m, int | float) and m > 1
        if anchor.assumed or not any(m > by and text.states(m / by) for by in LIMIT_FACTORS)
    )


def _is_made_up(pair: Pair, factor: tree.Expr) -> bool:
    if isinstance(factor, tree.Name) and (symbol := pair.script.symbols.get(factor.id)):
        home = home_of(pair, factor.id)
        is_a_big_m = named_with(factor.id, "big_m") or bool(home and home.assumed)
        return is_a_big_m and not tree.names_in(symbol.statement)
    return not tree.names_in(factor)


@query
def _is_in_the_text(pair: Pair, m: float) -> bool:
    """Or the size of a set, as in a cut against subtours."""
    if any(abs(len(labels) - m) <= 1 for labels in index_sets(pair)):
        return True
    sentences = (s for s in pair.problem.sentences if s.kind == "prose")
    return any(gives(q, m, signed=False) for s in sentences for q in quantities_of(pair.problem, s))


@cached_on_owner
def _firm_rows(pair: Pair) -> Sequence[Row] | None:
    """The rows with no big-M. None where some are unknown: those may make a small M right."""
    rows: list[Row] = []
    if pair.script.unmarked or any(anchor.block.unreadable for anchor in pair.anchors):
        return None
    for anchor in (each for each in pair.anchors if each.kind in ("constraint", "objective")):
        made_up = [m for m in _constants(pair, anchor) if not _is_in_the_text(pair, m)]
        if (statements := complete_rows(pair, anchor)) is None:
            return None
        for own in statements:
            if len(rows) > MOST_ROWS:
                return None
            rows += [row for row in own if not _switches(pair, row.body.linear, made_up)]
    return rows


@cached_on_owner
def _bounds(pair: Pair) -> Bounds | None:
    rows = _firm_rows(pair)
    return None if rows is None else Bounds(pair, rows)


def _switches(pair: Pair, terms: dict[Var, float], constants: Sequence[float]) -> list[Var]:
    declared = {
        var: declaration_of(var.name, pair.script.symbols)
        for var in terms
        if abs(terms[var]) in constants
    }
    return [var for var, each in declared.items() if each and each.vtype == tree.Const("B")]


@query
def _needed(pair: Pair, anchor: Anchor, m: float) -> tuple[float, Var | None]:
    """The least M that frees each variable, taken one at a time, and the one that asks most."""
    worst: tuple[float, Var | None] = 0.0, None
    if (bounds := _bounds(pair)) is None:
        return worst
    rows = (row for statement in complete_rows(pair, anchor) or () for row in statement)
    for terms, limit in inequalities(rows):
        if not (switches := _switches(pair, terms, [m])):
            continue
        strict = limit - sum(max(terms[var], 0) for var in switches)
        rest = {var: weight for var, weight in terms.items() if var not in switches}
        # Every variable starts from its lower bound, and one at a time rises to its upper.
        base = sum(weight * bounds.lower.get(var, -math.inf) for var, weight in rest.items())
        for var, weight in rest.items():
            need = base + bounds.most(var, weight) - bounds.least(var, weight) - strict
            if weight > 0 and need > worst[0]:
                worst = need, var
    return worst


@query
def _demand(pair: Pair, var: Var) -> float:
    """All that the model asks of this item. No sensible plan makes more at once."""

    def total(place: int | None) -> float:
        def asked(row: Row) -> float:
            own = {
                other: weight for other, weight in row.body.linear.items() if other.name == var.name
            }
            signs = {1 if weight > 0 else -1 for weight in own.values()}
            is_alike = any(place is None or other.key[place] == var.key[place] for other in own)
            # One start time set against another asks for nothing, and nor does a ceiling.
            if not is_alike or len(signs) != 1 or row.sense == ("<=" if 1 in signs else ">="):
                return 0
            return row.rhs * signs.pop()

        return max(0, sum(map(asked, _firm_rows(pair) or ())))

    axes = axes_of(pair).of_symbol(var.name)
    places = [at for at, axis in enumerate(axes) if head_of(axis.noun) not in TIMES]
    return min(filter(None, map(total, places)), default=total(None))
