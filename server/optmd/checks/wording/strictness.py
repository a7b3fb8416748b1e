"""The text says "more than" of whole things, and the code allows as many."""

from collections.abc import Iterator
from dataclasses import replace

from optmd.algebra import tree
from optmd.algebra.terms import declaration_of
from optmd.checks.finding import Finding, Repair
from optmd.checks.matching.judge import faults
from optmd.checks.matching.messages import claim_span, code_span, rule_of
from optmd.checks.matching.row_summary import RowSummary
from optmd.language.cues import Limit
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    for anchor, verdict in faults(pair, None):
        claim, coded = verdict.claim, verdict.coded
        if not (claim and claim.cue and claim.cue.strict and _is_whole(pair, coded)):
            continue
        allows_equal = abs(coded.limit) == (claim.quantity.value if isinstance(claim, Limit) else 0)
        if allows_equal and isinstance(source := coded.source, tree.Compare):
            step = tree.Arithmetic("+" if source.op == ">=" else "-", source.right, tree.Const(1))
            repair = Repair("Rule out the equal case", ((source, replace(source, right=step)),))
            message = f"The text says “{rule_of(claim)}”; the code also allows them to be equal."
            where = claim_span(pair, anchor, verdict), code_span(pair, anchor, source)
            # People often say "more than" and mean "at least", so this is no warning.
            yield Finding("strictness", "information", message, anchor.id, *where, repair)


def _is_whole(pair: Pair, coded: RowSummary) -> bool:
    terms = coded.terms or {}
    declared = [declaration_of(var.name, pair.script.symbols) for var in terms]
    return (
        coded.sense != "=="
        and bool(terms)
        and all(each and each.vtype in (tree.Const("I"), tree.Const("B")) for each in declared)
        and all(float(value).is_integer() for value in (*terms.values(), coded.limit))
    )
