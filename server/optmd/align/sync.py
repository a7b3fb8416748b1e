"""Creates a script, or brings it up to date by changing only the anchors affected."""

import asyncio
from collections.abc import Sequence

from optmd.align.direct import reported_sentences, require_writable
from optmd.align.patch import patch
from optmd.align.session import Proposal, Session
from optmd.checks.uncovered_text import uncovered
from optmd.errors import OptmdError
from optmd.link.anchors import Anchor, Pair
from optmd.link.join import rejoin
from optmd.llm.interface import LlmError
from optmd.problem.document import Sentence
from optmd.script.places import new_script
from optmd.text import newline_of

SAME_MEANING = 0.6  # Cosine similarity at which a new sentence may restate one that is gone.


async def sync(pair: Pair, session: Session) -> Proposal:
    require_writable(pair)
    if all(sentence.kind == "heading" for sentence in pair.problem.sentences):
        raise OptmdError(
            f"{session.problem_path.name} states no problem yet. Write what is to be decided, the"
            " rules, and what to make as large or as small as possible."
        )
    if not pair.script.text.strip():
        return await _create(pair, session)
    if not pair.anchors:
        raise OptmdError(
            f"{session.script_path.name} has no optmd markers, so sync leaves it alone. Adopt it"
            " with `optmd link`, or name another path with `script:` in the front matter."
        )
    patched = rejoin(pair, patch(pair))
    notes = ("Followed the changed numbers and data.",) * (patched.script.text != pair.script.text)
    try:
        proposal = await _update(patched, session)
    except LlmError as error:
        if not notes:
            raise
        proposal = Proposal(failure=str(error))
    text = proposal.script or patched.script.text
    changed = None if text == pair.script.text else text
    return Proposal(changed, notes=notes + proposal.notes, failure=proposal.failure)


async def _create(pair: Pair, session: Session) -> Proposal:
    from optmd.align.loop import Loop
    from optmd.align.methods import Order

    session.need_llm()
    problem = pair.problem
    text = new_script(problem.title, session.problem_from_script, newline_of(problem.text))
    blank = rejoin(pair, text)
    outcome = await Loop(blank, session, ()).run(Order({s.number: "" for s in uncovered(blank)}))
    if not any(anchor.kind == "objective" for anchor in outcome.pair.anchors):
        reason = outcome.failure or next(iter(outcome.objections.values()), "")
        raise OptmdError(
            f"The LLM wrote no usable objective, so no script was written. {reason}"
            " Reword the problem, or choose a stronger LLM."
        )
    note = f"Wrote {len(outcome.pair.anchors)} blocks."
    return Proposal(outcome.pair.script.text, notes=(note,), failure=outcome.failure)


async def _update(pair: Pair, session: Session) -> Proposal:
    new = reported_sentences(pair)
    ours = [anchor for anchor in pair.anchors if anchor.machine_written]
    redo = {anchor.id: why_stale(anchor) for anchor in ours if is_reworded(anchor)}
    if not new and not redo:
        return Proposal()
    session.need_llm()
    from optmd.align.loop import Loop
    from optmd.align.methods import Order

    restated = await _restated(
        [anchor for anchor in ours if anchor.stale and anchor.id not in redo], new
    )
    redo |= {name: why_stale(pair.by_id[name]) for name in restated}
    new = [sentence for sentence in new if not any(sentence in own for own in restated.values())]
    loop = Loop(pair, session, [anchor.id for anchor in ours])
    outcome = await loop.run(Order({sentence.number: "" for sentence in new}, redo), moved=restated)
    notes = (f"Wrote {', '.join(sorted(outcome.written))}.",) * bool(outcome.written)
    return Proposal(outcome.pair.script.text, notes=notes, failure=outcome.failure)


def is_reworded(anchor: Anchor) -> bool:
    return anchor.stale and all(passage.status != "gone" for passage in anchor.passages)


def why_stale(anchor: Anchor) -> str:
    changed = " ".join(passage.quote for passage in anchor.passages if passage.status != "exact")
    return f'The text has changed. It used to read: "{changed}"'


async def _restated(
    orphans: Sequence[Anchor], new: Sequence[Sentence]
) -> dict[str, list[Sentence]]:
    """For anchors whose passage is gone, the new sentences that say the same in other words."""
    if not orphans or not new:
        return {}
    from optmd.llm.embeddings import similarities

    quotes = list({p.quote: None for a in orphans for p in a.passages if p.status == "gone"})
    try:
        scores = await asyncio.to_thread(similarities, quotes, [sentence.text for sentence in new])
    except LlmError:
        return {}  # Without the `local` extra, the LLM may still reuse an orphan's id.
    nearest = {
        quote: (new[row.index(max(row))],)
        for quote, row in zip(quotes, scores, strict=True)
        if max(row) >= SAME_MEANING
    }
    found = {a.id: [p.sentences or nearest.get(p.quote, ()) for p in a.passages] for a in orphans}
    return {
        name: list(dict.fromkeys(sum(parts, ()))) for name, parts in found.items() if all(parts)
    }
