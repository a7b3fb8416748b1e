"""The checks that need an LLM and change nothing: its verdict, and a blind second reading."""

from collections.abc import Sequence

from optmd.agents.extract import extract
from optmd.agents.verify import Briefing
from optmd.align.compile import Compiler, tidied
from optmd.align.methods import Order, method_for
from optmd.align.place import placed
from optmd.align.session import Session
from optmd.checks.finding import Finding
from optmd.checks.uncovered_text import is_all_judged, uncovered
from optmd.link.anchors import Pair
from optmd.link.join import rejoin
from optmd.link.tracing import fully_traced


async def deep_findings(
    pair: Pair, session: Session, ids: Sequence[str] | None = None
) -> tuple[list[Finding], dict[str, str]]:
    """What the LLM objects to, and its reading of each unreadable block by id."""
    method = method_for(session)
    chosen = [
        anchor.id
        for anchor in pair.anchors
        if (ids is None or anchor.id in ids)
        and not (anchor.stale or anchor.accepted)
        and not fully_traced(pair, anchor)
    ]
    loose = set(uncovered(pair)) if is_all_judged(pair) else set()
    sentences = [
        s for s in pair.problem.sentences if ids is None and s.kind == "prose" and s not in loose
    ]
    session.progress("Verifying the model against the text")
    verdicts = await method.judge(
        pair, chosen, [sentence.number for sentence in sentences], Briefing()
    )
    findings = [
        Finding(
            "llm-verdict",
            "warning",
            f"{reason} ({verdicts.who})",
            name,
            pair.by_id[name].span,
            pair.by_id[name].block.code_span,
        )
        for name, reason in verdicts.wrong.items()
        if not pair.by_id[name].accepted
    ]
    for number, reason in verdicts.missing.items():
        message = (
            f"The script lacks something that this sentence asks for. {reason} ({verdicts.who})"
        )
        span = pair.problem.sentences[number - 1].span
        findings.append(Finding("llm-verdict", "warning", message, problem_span=span))
    return findings, method.reconstructions


async def blind(pair: Pair, ids: Sequence[str], session: Session) -> tuple[Pair, list[str]]:
    """The pair with these blocks translated again from their passages alone, and which were."""
    llm = session.need_llm()
    if llm.small:
        order = Order(redo=dict.fromkeys(ids, ""))
        extraction = await method_for(session).draft(pair, order)
    else:
        extraction = await extract(llm, pair, {}, blind=ids)
    drafts = [
        draft
        for draft in tidied(extraction.drafts)
        if draft.id in ids or draft.id not in pair.by_id
    ]
    blocks = [each for each in Compiler(pair, takes_entries=False).all(drafts) if not each.error]
    done = [each.marker.id for each in blocks if each.marker.id in ids]
    needed = [
        each
        for each in blocks
        if each.marker.id in done or each.kind in ("parameter", "definition")
    ]
    return rejoin(pair, placed(pair, needed)), done
