"""Asks the LLM for its verdict on a pair, and changes nothing."""

from collections.abc import Sequence

from optmd.actions.loop.methods import method_for
from optmd.checks.finding import Finding
from optmd.checks.wording.uncovered_text import is_all_judged, uncovered
from optmd.drafting.large.verify import Briefing
from optmd.drafting.session import Session
from optmd.link.anchors import Pair
from optmd.link.tracing.values import fully_traced


async def deep_findings(
    pair: Pair, session: Session, ids: Sequence[str] | None = None
) -> tuple[list[Finding], dict[str, str]]:
    """The LLM's objections as findings, and its reading of each unreadable block by id."""
    method = method_for(session)
    chosen = [
        anchor.id
        for anchor in pair.anchors
        if (ids is None or anchor.id in ids)
        and not (anchor.stale or anchor.accepted)
        and not fully_traced(pair, anchor)
    ]
    unmodelled = set(uncovered(pair)) if is_all_judged(pair) else set()
    sentences = [
        s
        for s in pair.problem.sentences
        if ids is None and s.kind == "prose" and s not in unmodelled
    ]
    session.progress("Verifying the model against the text")
    verdicts = await method.judge(pair, chosen, [s.number for s in sentences], Briefing())
    findings = []
    for name, reason in verdicts.wrong.items():
        anchor, message = pair.by_id[name], f"{reason} ({verdicts.who})"
        if not anchor.accepted:
            spans = anchor.span, anchor.block.code_span
            findings.append(Finding("llm-verdict", "warning", message, name, *spans))
    for number, reason in verdicts.missing.items():
        message = (
            f"The script lacks something that this sentence asks for. {reason} ({verdicts.who})"
        )
        span = pair.problem.sentences[number - 1].span
        findings.append(Finding("llm-verdict", "warning", message, problem_span=span))
    return findings, method.reconstructions
