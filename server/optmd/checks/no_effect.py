"""A rule that can never bind, or that leaves a variable with no reason to be above zero."""

from collections.abc import Hashable, Iterator

from optmd.algebra import tree
from optmd.algebra.polynomial import Polynomial, Var
from optmd.algebra.rows import Row
from optmd.checks.finding import Finding
from optmd.checks.lookups import all_statements, declarations
from optmd.checks.memo import fingerprint
from optmd.checks.structure.bounds import Bounds, Model, columns_of, inequalities, linear_rows
from optmd.checks.structure.passage import around
from optmd.checks.structure.trial import trials_of
from optmd.checks.wording.comparisons import Comparison
from optmd.checks.wording.judge import verdicts
from optmd.link.anchors import Anchor, Pair

CODE = "no-effect"
# A generous limit is common. One that is this far out of reach is in the wrong unit.
OUT_OF_REACH = 50
LOPSIDED = 8
_found: dict[Hashable, dict[str, str]] = {}


def check_pair(pair: Pair) -> Iterator[Finding]:
    # Most keystrokes change no block, and bounds take long to work out.
    key = (*(fingerprint(pair, anchor) for anchor in pair.anchors), *map(repr, declarations(pair)))
    if (model := linear_rows(pair)) and key not in _found:
        _found.clear()
        _found[key] = dict(_idle(pair, model))
    for name, message in _found.get(key, {}).items() if model else ():
        if not _is_as_worded(pair, pair.by_id[name]):
            yield Finding(CODE, "warning", message, name)


def _idle(pair: Pair, model: Model) -> Iterator[tuple[str, str]]:
    for name, anchor in _unwanted(pair, model):
        message = (
            f"The objective wants `{tree.Name(name).spelling}` low, and every rule only limits"
            " it from above, so it will always be 0. A comparison may be the wrong way round."
        )
        if not anchor.stale:
            yield anchor.id, message
    limits = _Limits(pair, [row for block in model.values() for rows in block for row in rows])
    for anchor, statements in model.items():
        if anchor.sentences and not (anchor.assumed or anchor.stale):
            reasons = (limits.why_idle(anchor, at, rows) for at, rows in enumerate(statements))
            if reason := next(filter(None, reasons), None):
                yield anchor.id, f"This rule can never bind: {reason}"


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
        if all(limit == 0 and _most(terms, self.declared) <= 0 for terms, limit in sides):
            is_far_off = self._is_lopsided(trials_of(self.pair, anchor)[at].statement)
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


def _unwanted(pair: Pair, model: Model) -> Iterator[tuple[str, Anchor]]:
    """Variables that only cost, each with the one block that limits it."""
    objectives = [each for each in all_statements(pair) if isinstance(each, tree.Objective)]
    value = pair.evaluator.value(objectives[0].value) if len(objectives) == 1 else None
    if not (isinstance(value, Polynomial) and value.is_linear):
        return
    sign = 1 if objectives[0].sense == "min" else -1
    costs = {var: sign * weight for var, weight in value.linear.items()}
    wanted = {var.name for var, cost in costs.items() if cost < 0}
    wanted |= {column.var.name for column in columns_of(pair) if column.lb}
    holders: dict[str, set[Anchor]] = {}
    for anchor, statements in model.items():
        rows = [row for each in statements for row in each]
        wanted |= {row.when[0].name for row in rows if row.when}
        for terms, _ in inequalities(rows):
            for var, weight in terms.items():
                holders.setdefault(var.name, set()).add(anchor)
                wanted |= {var.name} if weight < 0 else set()
    # Where nothing is wanted, it is the objective's sense that is wrong.
    for name in sorted({var.name for var in costs} - wanted) if wanted else ():
        if len(holders.get(name, ())) == 1:
            yield name, holders[name].pop()
