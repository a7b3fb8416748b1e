"""A sum leaves out something that the text counts in it."""

from collections.abc import Iterator

from optmd.algebra import tree
from optmd.algebra.terms import reference
from optmd.checks.finding import Finding, Repair
from optmd.checks.matching.columns import LeftOut, left_out
from optmd.checks.matching.judge import faults
from optmd.checks.matching.messages import amount, claim_span, code_span, names, place, rate_of
from optmd.checks.matching.row_summary import RowSummary, coded_in
from optmd.checks.matching.unused_numbers import ledger_of
from optmd.explain.figures import label
from optmd.language.cues import Limit
from optmd.language.lists import listing
from optmd.link.anchors import Anchor, Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    worded = faults(pair, "missing")
    for anchor, verdict in worded:
        lack = f"the code leaves out {names(verdict.variables)}."
        if verdict.rates:
            message = f"The text gives {' and '.join(map(rate_of, verdict.rates))}; {lack}"
        elif not verdict.variables and isinstance(verdict.claim, Limit):
            message = f"The text gives {amount(verdict.claim)}; the code has no term for it."
        else:
            message = f"The text counts more than the code does here; {lack}"
        where = claim_span(pair, anchor, verdict), code_span(pair, anchor, verdict.coded.source)
        yield Finding("missing-term", "warning", message, anchor.id, *where)
    told = {anchor for anchor, _ in worded}
    for anchor, (phrase, at), stray in ledger_of(pair).leftovers:
        if not stray:
            told.add(anchor)
            message = (
                f"The text gives {amount(Limit(phrase, at, None))}, which never reaches the model."
                " A term or a factor may be missing."
            )
            words = place(pair, anchor, phrase, range(at, at + 1))
            yield Finding("missing-term", "warning", message, anchor.id, words)
    for anchor in pair.anchors:
        is_open = not (anchor.stale or anchor.block.unreadable or anchor in told)
        if anchor.kind in ("constraint", "objective") and is_open:
            for coded in coded_in(pair, anchor)[:1]:
                if gap := left_out(pair, anchor, coded):
                    yield _of_a_column(pair, anchor, coded, gap)


def _of_a_column(pair: Pair, anchor: Anchor, coded: RowSummary, gap: LeftOut) -> Finding:
    given = listing([f"{label(value)} for {label(key)}" for key, value in gap.figures.items()])
    lacking = listing([label(key) for key in gap.figures])
    message = f"The sum leaves out {lacking}: the problem gives {given}, which nothing uses."
    span = code_span(pair, anchor, coded.source)
    swap = _with_terms(coded, gap) if span else None
    repair = Repair(f"Add {lacking} to the sum", (swap,)) if swap else None
    return Finding("missing-term", "warning", message, anchor.id, None, span, repair)


def _with_terms(coded: RowSummary, gap: LeftOut) -> tuple[tree.Node, tree.Node] | None:
    """Only where the sum ends in a plain `figure * variable`, which the new terms can follow."""
    for total in tree.children(coded.source):
        match total:
            case tree.Arithmetic("+", _, tree.Arithmetic("*", _, tree.Index(base, keys) as last)):
                used = reference(last)
                if not used or used.name != gap.variable or used.keys != keys:
                    continue
                longer: tree.Expr = total
                for key, value in gap.figures.items():
                    own = (*keys[: gap.place], tree.Const(key), *keys[gap.place + 1 :])
                    figure: tree.Expr = tree.Const(value)
                    if gap.parameter:
                        figure = tree.Index(tree.Name(gap.parameter), (tree.Const(key),))
                    term = tree.Arithmetic("*", figure, tree.Index(base, own))
                    longer = tree.Arithmetic("+", longer, term)
                return total, longer
    return None
