"""A variable keeps Gurobi's default lower bound of 0, though it should be able to go below."""

import math
from collections.abc import Iterator
from dataclasses import replace

from optmd.algebra import tree
from optmd.algebra.terms import declaration_of, reference, terms_of
from optmd.caching import query
from optmd.checks.finding import Finding, Repair, finding_at
from optmd.checks.lookups import all_statements
from optmd.checks.structure.bounds import inequalities
from optmd.checks.structure.expansion import expansions_of
from optmd.checks.structure.passage import Text, named_with, quoted, siblings
from optmd.language.nouns import is_symbolic
from optmd.language.words import stems_of_name
from optmd.link.anchors import Anchor, Pair

KINDS = ("variable", "constraint", "objective")
CODE = "may-be-negative"


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    if anchor.kind == "variable":
        yield from _by_the_text(pair, anchor)
    else:
        yield from _by_its_floor(pair, anchor)
        yield from _by_its_use(pair, anchor)


def _by_the_text(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    own = [s for s in anchor.block.statements if isinstance(s, tree.Declare)]
    if len(own) != 1 or not _stops_at_zero(pair, (declared := own[0]).name):
        return
    about = pair.script.symbols[declared.name].about
    hits = list(Text(about, *anchor.block.marker.comments).all("may_be_negative"))
    words = stems_of_name(f"{declared.name} {about}")
    for hit in quoted(anchor).all("may_be_negative"):
        is_named = words & hit.phrase.content(hit.phrase.clause(hit.words.start))
        if is_named or (is_symbolic(declared.name) and not _shares_its_passage(pair, anchor)):
            hits.append(hit)
    for hit in hits:
        if not hit.phrase.has("negation", hit.phrase.clause(hit.words.start)):
            message = f"The text says *{hit.quote}*; with no `lb`, Gurobi keeps it at 0 or above."
            freed = replace(declared, lb=tree.Const(-math.inf))
            repair = Repair("Let it be negative", ((declared, freed),))
            # A number in the passage may be the floor.
            is_certain = not quoted(anchor).quantities
            yield finding_at(pair, declared, CODE, message, repair if is_certain else None)
            return


def _by_its_floor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    """Nobody writes `x >= -10` for an x that cannot go below 0."""
    for trial in expansions_of(pair, anchor):
        match getattr(trial.statement, "relation", None):
            case (
                tree.Compare(">=", value, floor)
                | tree.Compare("<=", floor, value)
                | tree.Between(value, floor)
            ):
                used = reference(value)
                is_signed = isinstance(floor, tree.Negate | tree.Const)
                floors = [
                    limit
                    for terms, limit in inequalities(trial.rows)
                    if list(terms.values()) == [-1]
                ]
                if (
                    used
                    and is_signed
                    and floors
                    and min(floors) > 0
                    and _stops_at_zero(pair, used.name)
                ):
                    message = _unfreed(used.name, "gives", "a negative floor")
                    yield replace(finding_at(pair, floor, CODE, message), is_proved=True)


def _by_its_use(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for node in (node for statement in pair.normal(anchor) for node in tree.walk(statement)):
        match node:
            case tree.Call("gp.abs_", (value,)):
                if (used := reference(value)) and _stops_at_zero(pair, used.name):
                    yield finding_at(
                        pair, node, CODE, _unfreed(used.name, "takes", "as an absolute value")
                    )
            case tree.Compare("==", value, formula) if used := reference(value):
                is_a_difference = any(sign < 0 for sign, _ in terms_of(formula))
                if (
                    is_a_difference
                    and named_with(used.name, "signed")
                    and _stops_at_zero(pair, used.name)
                ):
                    message = _unfreed(used.name, "sets", "to a difference")
                    yield finding_at(pair, node, CODE, message, severity="information")


def _unfreed(name: str, verb: str, how: str) -> str:
    return (
        f"The code {verb} `{tree.Name(name).spelling}` {how}, but with no `lb` Gurobi keeps it at"
        " 0 or above. Declare it with `lb=-GRB.INFINITY` if it may be negative."
    )


def _shares_its_passage(pair: Pair, anchor: Anchor) -> bool:
    return any(other.kind == "variable" for other in siblings(pair, anchor))


def _stops_at_zero(pair: Pair, name: str) -> bool:
    declared = declaration_of(name, pair.script.symbols)
    is_default = declared and declared.lb is None and declared.vtype != tree.Const("B")
    return bool(is_default) and name not in _bounded_later(pair)


@query
def _bounded_later(pair: Pair) -> frozenset[str]:
    bounds = (s for s in all_statements(pair) if isinstance(s, tree.Setting))
    return frozenset(n for s in bounds if s.attribute == "LB" for n in tree.names_in(s.variable))
