"""The second opinion: the solver compares the code with a blind translation of its passage."""

from collections.abc import Sequence

from optmd.actions.loop.methods import method_for
from optmd.checks.finding import Finding
from optmd.drafting.draft import RULE_KINDS
from optmd.drafting.large.blind import blind
from optmd.drafting.session import Session
from optmd.link.anchors import Pair
from optmd.solver.compare import Equivalence, compare
from optmd.solver.counterexample import describe


async def second_opinion(pair: Pair, ids: Sequence[str] | None, session: Session) -> list[Finding]:
    """A finding for each constraint or objective among the ids, or for all that can have one."""
    wanted = [
        anchor.id
        for anchor in pair.anchors
        if anchor.kind in RULE_KINDS
        and (anchor.id in ids if ids is not None else not anchor.accepted)
        and (anchor.sentences or anchor.assumed)
    ]
    readable = [id for id in wanted if not pair.by_id[id].block.unreadable]
    results: dict[str, Equivalence] = {}
    if readable:
        second, translated = await blind(pair, readable, method_for(session))
        session.progress("Comparing the two readings")
        results = {c.anchor: c for c in await compare(pair, second, [*translated], session.python)}
    return [_finding(pair, results.get(id) or _skipped(id, id in readable)) for id in wanted]


def _skipped(id: str, is_readable: bool) -> Equivalence:
    why = "the LLM gave no usable one" if is_readable else "optmd cannot read the code exactly"
    return Equivalence(id, "undecided", why)


def _finding(pair: Pair, comparison: Equivalence) -> Finding:
    anchor, differs = pair.by_id[comparison.anchor], comparison.verdict == "different"
    return Finding(
        "counterexample" if differs else "second-opinion",
        "warning" if differs else "information",
        describe(comparison, pair),
        anchor.id,
        anchor.span,
        anchor.block.code_span,
    )
