"""How large and how small the rest of the model lets each variable be."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from optmd.algebra import tree
from optmd.algebra.polynomial import Polynomial, Var
from optmd.algebra.rows import ModelColumn, Row
from optmd.caching import cached_on_owner
from optmd.checks.lookups import all_statements, declarations
from optmd.checks.memo import remembered
from optmd.checks.structure.expansion import expansions_of
from optmd.link.anchors import Anchor, Pair

MOST_COLUMNS = MOST_TERMS = 5000
PASSES = 4
Model = dict[Anchor, tuple[tuple[Row, ...], ...]]
Inequality = tuple[dict[Var, float], float]  # The terms are at most the number.


def inequalities(rows: Iterable[Row]) -> Iterator[Inequality]:
    for row in rows:
        if row.body.is_linear:
            if row.sense != ">=":
                yield row.body.linear, row.rhs
            if row.sense != "<=":
                yield (-row.body).linear, -row.rhs


def linear_rows(pair: Pair) -> Model | None:
    """Those of each block, by statement. None unless the model is small, linear and all read."""
    script = pair.script
    if script.unmarked or script.parse_diagnostics or any(a.block.unreadable for a in pair.anchors):
        return None
    model, terms = {}, 0
    for anchor in (each for each in pair.anchors if each.kind in ("constraint", "objective")):
        statements = complete_rows(pair, anchor)
        bodies = [row.body for rows in statements or () for row in rows]
        terms += sum(len(body.terms) for body in bodies)
        if statements is None or terms > MOST_TERMS or not all(b.is_linear for b in bodies):
            return None
        model[anchor] = statements
    return model


@remembered
def complete_rows(pair: Pair, anchor: Anchor) -> tuple[tuple[Row, ...], ...] | None:
    """The rows of each of the block's statements. None if any is too large or fails to build."""
    expansions = expansions_of(pair, anchor)
    is_complete = all(expansion.is_complete for expansion in expansions)
    return tuple(expansion.rows for expansion in expansions) if is_complete else None


def is_pointless(pair: Pair, objective: tree.Objective | None) -> bool:
    """Whether the best plan is to do nothing, or nothing is seen to limit the objective.

    With None, the objective is the one that `obj=` gives.
    """
    if objective:
        value = pair.evaluator.value(objective.value)
        gains = value.linear if isinstance(value, Polynomial) and value.is_linear else {}
    else:
        gains = {column.var: column.obj for column in columns_of(pair) if column.obj}
    if not gains or (model := linear_rows(pair)) is None:
        return False
    rows = [row for statements in model.values() for each in statements for row in each]
    bounds, sign = Bounds(pair, rows), 1 if objective and objective.sense == "max" else -1
    if all(sign * gain < 0 for gain in gains.values()):
        return all(limit >= 0 for _, limit in inequalities(rows)) and not any(bounds.lower.values())
    return any(math.isinf(bounds.most(var, sign * gain)) for var, gain in gains.items())


def costs_of(pair: Pair) -> dict[Var, float]:
    """What a unit of each variable takes from the objective, if there is one and it is linear."""
    objectives = [each for each in all_statements(pair) if isinstance(each, tree.Objective)]
    value = pair.evaluator.value(objectives[0].value) if len(objectives) == 1 else None
    if not (isinstance(value, Polynomial) and value.is_linear):
        return {}
    sign = 1 if objectives[0].sense == "min" else -1
    return {var: sign * weight for var, weight in value.linear.items()}


@cached_on_owner
def columns_of(pair: Pair) -> list[ModelColumn]:
    every = (column for each in declarations(pair) for column in pair.evaluator.columns(each))
    return list(islice(every, MOST_COLUMNS))


class Bounds:
    def __init__(self, pair: Pair, rows: Sequence[Row]) -> None:
        columns = columns_of(pair)
        self.switches = {column.var for column in columns if column.vtype == "B"}
        self.lower = {column.var: column.lb for column in columns}
        self.upper = {column.var: column.ub for column in columns}
        firm = list(inequalities(row for row in rows if not row.when))
        for _ in range(PASSES):
            before = dict(self.lower), dict(self.upper)
            for terms, limit in firm:
                for var, bound in self._implied(terms, limit):
                    self._tighten(var, terms[var], bound)
            if (self.lower, self.upper) == before:
                break
        self._assume_one_applies(inequalities(row for row in rows if row.when))

    def least(self, var: Var, coefficient: float) -> float:
        """The smallest value of the term."""
        bound = self.lower.get(var, -math.inf) if coefficient > 0 else self.upper.get(var, math.inf)
        return coefficient * bound

    def most(self, var: Var, coefficient: float) -> float:
        return -self.least(var, -coefficient)

    def _implied(self, terms: dict[Var, float], limit: float) -> Iterator[tuple[Var, float]]:
        least = {var: self.least(var, coefficient) for var, coefficient in terms.items()}
        endless = [var for var, value in least.items() if math.isinf(value)]
        total = sum(value for value in least.values() if not math.isinf(value))
        for var in () if len(endless) > 1 else endless or terms:
            yield var, (limit - total + (0 if endless else least[var])) / terms[var]

    def _tighten(self, var: Var, coefficient: float, bound: float) -> None:
        if coefficient > 0:
            self.upper[var] = min(self.upper.get(var, math.inf), bound)
        else:
            self.lower[var] = max(self.lower.get(var, -math.inf), bound)

    def _assume_one_applies(self, conditional: Iterable[Inequality]) -> None:
        """The loosest indicator on a variable may bind in every plan, which favours a small M."""
        loosest: dict[tuple[Var, float], float] = {}
        for terms, limit in conditional:
            if len(terms) == 1:
                [(var, coefficient)] = terms.items()
                key = var, math.copysign(1, coefficient)
                loosest[key] = max(loosest.get(key, -math.inf), limit / abs(coefficient))
        for (var, sign), limit in loosest.items():
            self._tighten(var, sign, sign * limit)
