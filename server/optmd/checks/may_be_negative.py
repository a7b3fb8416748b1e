"""A variable keeps Gurobi's default lower bound of 0, though it should be able to go below."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import lru_cache

from optmd.algebra import tree
from optmd.algebra.normal import terms_of
from optmd.algebra.nouns import spoken
from optmd.algebra.terms import declaration_of, reference
from optmd.checks.finding import Finding, Repair
from optmd.checks.structure.passage import Text, named_with, quoted, siblings
from optmd.checks.structure.trial import finding_at
from optmd.link.anchors import Anchor, Pair

KINDS = ("variable", "constraint", "objective")


def context(pair: Pair, anchor: Anchor) -> Hashable:
    return _bounded_later(pair), any(other.kind == "variable" for other in siblings(pair, anchor))


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    symbols = pair.script.symbols
    declared = [s for s in anchor.block.statements if isinstance(s, tree.Declare)]
    if len(declared) == 1 and anchor.kind == "variable" and _stops_at_zero(pair, declared[0].name):
        notes = Text(symbols[declared[0].name].about, *anchor.block.marker.comments)
        is_alone = not any(other.kind == "variable" for other in siblings(pair, anchor))
        if hit := (is_alone and quoted(anchor).find("may_be_negative")) or notes.find(
            "may_be_negative"
        ):
            message = f"The text says *{hit.quote}*; with no `lb`, Gurobi keeps it at 0 or above."
            freed = replace(declared[0], lb=tree.Const(-math.inf))
            repair = Repair("Let it be negative", ((declared[0], freed),))
            is_negated = hit.phrase.has("negation", hit.phrase.clause(hit.words.start))
            yield from (
                []
                if is_negated
                else [finding_at(pair, declared[0], "may-be-negative", message, repair)]
            )
    for node in (node for statement in pair.normal(anchor) for node in tree.walk(statement)):
        match node:
            case tree.Call("gp.abs_", (argument,)) if (
                used := reference(argument)
            ) and _stops_at_zero(pair, used.name):
                message = (
                    f"The code takes the absolute value of {spoken(used.name)}, but with no `lb`"
                    " Gurobi keeps it at 0 or above, which rules out one direction."
                )
                yield finding_at(pair, node, "may-be-negative", message)
            case tree.Compare("==", left, right) if (used := reference(left)) and named_with(
                used.name, "signed"
            ):
                if _stops_at_zero(pair, used.name) and any(sign < 0 for sign, _ in terms_of(right)):
                    message = (
                        f"The {spoken(used.name)} is a difference, and with no `lb` Gurobi keeps it"
                        " at 0 or above. Give it `lb=-GRB.INFINITY` if it may be negative."
                    )
                    yield finding_at(pair, node, "may-be-negative", message, severity="information")


def _stops_at_zero(pair: Pair, name: str) -> bool:
    declared = declaration_of(name, pair.script.symbols)
    is_default = declared and declared.lb is None and declared.vtype != tree.Const("B")
    return bool(is_default) and name not in _bounded_later(pair)


@lru_cache(maxsize=2)
def _bounded_later(pair: Pair) -> frozenset[str]:
    statements = (s for block in pair.script.blocks for s in block.statements)
    bounds = (s for s in (*statements, *pair.script.unmarked) if isinstance(s, tree.Setting))
    return frozenset(n for s in bounds if s.attribute == "LB" for n in tree.names_in(s.variable))
