"""A rule that can never bind, a variable that is pushed only one way, or a dwarfed cost."""

from collections.abc import Iterator
from typing import NamedTuple

from optmd.algebra import tree
from optmd.algebra.polynomial import Polynomial, Var
from optmd.algebra.rows import Row
from optmd.checks.finding import Finding
from optmd.checks.matching.judge import verdicts
from optmd.checks.matching.unused_numbers import ledger_of
from optmd.checks.memo import remembered
from optmd.checks.structure.bounds import Bounds, Inequality, Model, inequalities, linear_rows
from optmd.checks.structure.expansion import expansions_of
from optmd.checks.structure.locks import one_sided
from optmd.checks.structure.magnitudes import out_of_scale
from optmd.checks.structure.passage import around
from optmd.explain.figures import label
from optmd.language.comparisons import Comparison
from optmd.link.anchors import Anchor, Pair

CODE = "no-effect"
# A generous limit is common. One that is this far out of reach is in the wrong unit.
OUT_OF_REACH = 50
LOPSIDED = 8
SLACK = "slack"  # Stands for a reason where no plan comes up against a rule.


class _Doubt(NamedTuple):
    anchor: str
    message: str
    is_of_its_limit: bool = False  # It blames the rule's limit or comparison.


def check_pair(pair: Pair) -> Iterator[Finding]:
    for name, message, is_of_its_limit in _doubt_of_each_block(pair):
        anchor = pair.by_id[name]
        if anchor.stale or (is_of_its_limit and _is_as_worded(pair, anchor)):
            continue
        if message != SLACK:
            yield Finding(CODE, "warning", message, name)
        # Many a right rule is slack on today's data, so that alone shows nothing.
        elif stray := ledger_of(pair).unsourced(anchor):
            message = f"This rule can never bind, and its {label(stray)} is not in the text."
            yield Finding(CODE, "warning", message, name)


@remembered
def _doubt_of_each_block(pair: Pair) -> list[_Doubt]:
    """Of several on one block, the last is shown."""
    model = linear_rows(pair)
    return list({doubt.anchor: doubt for doubt in _doubts(pair, model)}.values()) if model else []


def _doubts(pair: Pair, model: Model) -> Iterator[_Doubt]:
    limits = _Limits(pair, [row for block in model.values() for rows in block for row in rows])
    stated = {a: rows for a, rows in model.items() if a.sentences and not (a.assumed or a.stale)}
    for anchor, statements in stated.items():
        if anchor.kind == "objective":
            yield from (_Doubt(anchor.id, m) for m in out_of_scale(pair, anchor, limits.implied))
        elif len(anchor.block.statements) == len(statements) == 1 and limits.is_slack(*statements):
            yield _Doubt(anchor.id, SLACK)
    yield from (_Doubt(anchor.id, why, flag) for anchor, why, flag in one_sided(pair, model))
    for anchor, statements in stated.items():
        reasons = (limits.why_idle(anchor, at, rows) for at, rows in enumerate(statements))
        if reason := next(filter(None, reasons), None):
            yield _Doubt(anchor.id, f"This rule can never bind: {reason}", True)


def _is_as_worded(pair: Pair, anchor: Anchor) -> bool:
    """Its limit or its comparison is the text's, so whatever is amiss lies elsewhere."""
    found = verdicts(pair).get(anchor, ())
    return bool(found) and all(
        verdict
        and not verdict.fault
        and (verdict.found or isinstance(verdict.claim, Comparison))
        and all(figure.is_scalar for figure in verdict.coded.figures)
        for verdict in found
    )


class _Limits:
    def __init__(self, pair: Pair, rows: list[Row]) -> None:
        self.pair = pair
        self.declared, self.implied = Bounds(pair, ()), Bounds(pair, rows)

    def why_idle(self, anchor: Anchor, at: int, rows: tuple[Row, ...]) -> str | None:
        """`at` is the statement's place in its block."""
        if not rows or any(row.when or row.sense == "==" or not row.body.terms for row in rows):
            return None
        sides = list(inequalities(rows))
        if all(0 < OUT_OF_REACH * _most(terms, self.implied) <= limit for terms, limit in sides):
            return (
                f"its limit is over {OUT_OF_REACH} times what the other rules allow. It may be in"
                " the wrong unit."
            )
        if all(_most(terms, self.implied) <= OUT_OF_REACH * limit < 0 for terms, limit in sides):
            return (
                f"the other rules already require over {OUT_OF_REACH} times its minimum. It may be"
                " in the wrong unit."
            )
        if self._is_always_met(sides):
            is_far_off = self._is_lopsided(expansions_of(self.pair, anchor)[at].statement)
            reason = "it holds for any amounts whatever. A number in it may be in the wrong unit."
            return reason if is_far_off else None
        (terms, limit), *more = sides
        is_a_switch = (
            list(terms.values()) == [limit] == [1] and terms.keys() <= self.declared.switches
        )
        if is_a_switch and not more and len(anchor.block.statements) == 1:
            is_named = any(around(anchor).has_label(str(key)) for var in terms for key in var.key)
            if is_named and not around(anchor).states(1):
                return "a yes or no is never more than 1."
        return None

    def is_slack(self, rows: tuple[Row, ...]) -> bool:
        sides = list(inequalities(rows))
        has_room = all(_most(terms, self.implied) < limit - 1e-6 for terms, limit in sides)
        return bool(sides) and (has_room or self._is_always_met(sides))

    def _is_always_met(self, sides: list[Inequality]) -> bool:
        return all(limit == 0 and _most(terms, self.declared) <= 0 for terms, limit in sides)

    def _is_lopsided(self, statement: tree.Statement) -> bool:
        """Every ingredient may meet a specification, but hardly many times over."""
        match statement:
            case tree.Constraint(tree.Compare(_, left, right), clauses):
                bound = next(self.pair.evaluator.bindings(clauses))
                sides = [self.pair.evaluator.value(side, bound) for side in (left, right)]
                sizes = [
                    sum(map(abs, s.terms.values())) for s in sides if isinstance(s, Polynomial)
                ]
                return len(sizes) == 2 and max(sizes) >= LOPSIDED * min(sizes) > 0
        return False


def _most(terms: dict[Var, float], bounds: Bounds) -> float:
    return sum(bounds.most(var, weight) for var, weight in terms.items())
