"""How large and how small the rest of the model lets each variable be."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from optmd.algebra import tree
from optmd.algebra.polynomial import Polynomial, Var
from optmd.algebra.rows import Column, Row
from optmd.checks.lookups import declarations
from optmd.checks.structure.trial import trials_of
from optmd.link.anchors import Pair

MOST_COLUMNS = 5000
PASSES = 4
Inequality = tuple[dict[Var, float], float]  # The terms are at most the number.


def inequalities(rows: Iterable[Row]) -> Iterator[Inequality]:
    for row in rows:
        if row.body.is_linear:
            if row.sense != ">=":
                yield row.body.linear, row.limit
            if row.sense != "<=":
                yield (-row.body).linear, -row.limit


def is_pointless(pair: Pair, objective: tree.Objective | None) -> bool:
    """Whether the best plan is to do nothing, or nothing is seen to limit the objective.

    With None, the objective is the one that `obj=` gives.
    """
    rules = (anchor for anchor in pair.anchors if anchor.kind == "constraint")
    trials = [trial for anchor in rules for trial in trials_of(pair, anchor)]
    is_unknown = pair.script.unmarked or any(anchor.block.unreadable for anchor in pair.anchors)
    if is_unknown or not all(trial.is_complete for trial in trials):
        return False
    rows = [row for trial in trials for row in trial.rows]
    if objective:
        value = pair.evaluator.value(objective.value)
        gains = value.linear if isinstance(value, Polynomial) and value.is_linear else {}
    else:
        gains = {column.var: column.obj for column in _columns(pair) if column.obj}
    sign = 1 if objective and objective.sense == "max" else -1
    if not gains or len(rows) > MOST_COLUMNS or not all(row.body.is_linear for row in rows):
        return False
    bounds = Bounds(pair, rows)
    if all(sign * gain < 0 for gain in gains.values()):
        return all(limit >= 0 for _, limit in inequalities(rows)) and not any(bounds.lower.values())
    return any(math.isinf(bounds.most(var, sign * gain)) for var, gain in gains.items())


def _columns(pair: Pair) -> list[Column]:
    every = (column for each in declarations(pair) for column in pair.evaluator.columns(each))
    return list(islice(every, MOST_COLUMNS))


class Bounds:
    def __init__(self, pair: Pair, rows: Sequence[Row]) -> None:
        columns = _columns(pair)
        self.lower = {column.var: column.lb for column in columns}
        self.upper = {column.var: column.ub for column in columns}
        firm = list(inequalities(row for row in rows if not row.when))
        for _ in range(PASSES):
            for terms, limit in firm:
                for var, bound in self._implied(terms, limit):
                    self._tighten(var, terms[var], bound)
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
