"""Creates a script, or brings it up to date with each change to the text."""

import asyncio
from collections.abc import Collection, Mapping, Sequence

from optmd.actions.backlog import Backlog, align, backlog
from optmd.actions.editing.guards import require_writable
from optmd.actions.editing.patch import has_patched_code, patch
from optmd.actions.editing.proposal import FOLLOWED, Proposal
from optmd.actions.editing.queries import (
    machine_written,
)
from optmd.actions.editing.sealing import with_pair_seal
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.language.sentences import Sentence
from optmd.link.anchors import Pair
from optmd.link.drift.changes import changes_of
from optmd.link.join import rejoin
from optmd.link.quoting import why_stale
from optmd.llm.interface import LlmError
from optmd.script.edit.placement import new_script
from optmd.text import newline_of

SAME_MEANING = 0.6  # Cosine similarity at which a new sentence may restate one that is gone.


async def sync(pair: Pair, session: Session) -> Proposal:
    """Patches what it can with no LLM, and has the LLM follow the other changes."""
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
    sealed = with_pair_seal(pair)
    patched = patch(sealed)
    # A script that nobody has checked gets its seal with the first verdict, and not before.
    is_checked = pair.script.background is not None or any(a.seal for a in pair.anchors)
    notes = ("Upgraded to format 2.",) * (is_checked and sealed is not pair)
    notes += (FOLLOWED,) * has_patched_code(sealed, patched)
    is_changed = bool(notes) or patched.script.text != sealed.script.text
    try:
        proposal = await _update(patched, session)
    except LlmError as error:
        if not is_changed:
            raise
        proposal = Proposal(failure=str(error))
    text = proposal.script or (patched if is_changed else pair).script.text
    pair.history.keep(patched)
    changed = None if text == pair.script.text else text
    return Proposal(changed, notes=notes + proposal.notes, failure=proposal.failure)


async def _create(pair: Pair, session: Session) -> Proposal:
    session.need_llm()
    problem = pair.problem
    text = new_script(problem.title, session.problem_from_script, newline_of(problem.text))
    blank = with_pair_seal(rejoin(pair, text), takes_background=False)
    wanted = {sentence.number: "" for sentence in problem.sentences if sentence.kind != "heading"}
    outcome = await align(blank, session, (), Backlog([*changes_of(blank)], wanted))
    if not any(anchor.kind == "objective" for anchor in outcome.pair.anchors):
        reason = outcome.failure or next(iter(outcome.objections.values()), "")
        raise OptmdError(
            f"The LLM wrote no usable objective, so no script was written. {reason}"
            " Reword the problem, or choose a stronger LLM."
        )
    return Proposal(outcome.pair.script.text, notes=outcome.notes, failure=outcome.failure)


async def _update(pair: Pair, session: Session) -> Proposal:
    writable = machine_written(pair)
    work = backlog(pair, session, writable)
    if not (work.changes or work.redo) or (work.is_only_deletion and session.llm is None):
        return Proposal()
    is_small = session.need_llm().small
    restated = await _find_restatements(pair, writable, work) if is_small else {}
    outcome = await align(pair, session, writable, work, moved=restated)
    return Proposal(outcome.pair.script.text, notes=outcome.notes, failure=outcome.failure)


async def _find_restatements(
    pair: Pair, writable: Collection[str], work: Backlog
) -> Mapping[str, Sequence[Sentence]]:
    """Finds the new sentences that restate a lost one, which a small LLM cannot do.

    Their blocks are added to the work's `redo`, and they are taken out of its `wanted`.
    """
    orphans = [a for a in pair.anchors if a.id in writable and a.stale and a.id not in work.redo]
    new = [pair.problem.sentences[number - 1] for number in work.wanted]
    quotes = list({p.quote: None for a in orphans for p in a.passages if p.status == "gone"})
    if not quotes or not new:
        return {}
    from optmd.llm.embeddings import similarities

    try:
        scores = await asyncio.to_thread(similarities, quotes, [sentence.text for sentence in new])
    except LlmError:
        return {}
    nearest = {
        quote: (new[row.index(max(row))],)
        for quote, row in zip(quotes, scores, strict=True)
        if max(row) >= SAME_MEANING
    }
    found = {a.id: [p.sentences or nearest.get(p.quote, ()) for p in a.passages] for a in orphans}
    restated = {n: list(dict.fromkeys(sum(parts, ()))) for n, parts in found.items() if all(parts)}
    for name, sentences in restated.items():
        work.redo[name] = why_stale(pair.by_id[name])
        for sentence in sentences:
            work.wanted.pop(sentence.number, None)
    return restated
