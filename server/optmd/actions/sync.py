"""Creates a script, or brings it up to date with each change to the text."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from optmd.actions.editing.guards import require_writable
from optmd.actions.editing.patch import has_followed, patch
from optmd.actions.editing.proposal import FOLLOWED, Proposal
from optmd.actions.editing.sealing import with_pair_seal
from optmd.checks.exact.ambiguous_number import ambiguous_numbers
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.language.sentences import Sentence
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift.changes import changes_of
from optmd.link.drift.records import Change
from optmd.link.join import rejoin
from optmd.link.quoting import why_stale
from optmd.llm.interface import LlmError
from optmd.script.edit.placement import new_script
from optmd.text import newline_of

SAME_MEANING = 0.6  # Cosine similarity at which a new sentence may restate one that is gone.


@dataclass
class Backlog:
    """What the text has changed that takes an LLM to follow."""

    changes: list[Change] = field(default_factory=list)
    wanted: dict[int, str] = field(default_factory=dict)  # Sentences to model, each with why.
    redo: dict[str, str] = field(default_factory=dict)
    news: list[str] = field(default_factory=list)  # The changes that leave no sentence to point to.
    is_only_deletion: bool = True

    def __bool__(self) -> bool:
        return bool(self.changes or self.redo)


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
    sealed = with_pair_seal(pair)
    patched = patch(sealed)
    # A script that nobody has checked gets its seal with the first verdict, and not before.
    is_checked = pair.script.background is not None or any(a.seal for a in pair.anchors)
    notes = ("Upgraded to format 2.",) * (is_checked and sealed is not pair)
    notes += (FOLLOWED,) * has_followed(sealed, patched)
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
    from optmd.actions.loop.alignment import Loop
    from optmd.drafting.draft import DraftRequest

    session.need_llm()
    problem = pair.problem
    text = new_script(problem.title, session.problem_from_script, newline_of(problem.text))
    blank = with_pair_seal(rejoin(pair, text), takes_background=False)
    wanted = {sentence.number: "" for sentence in problem.sentences if sentence.kind != "heading"}
    outcome = await Loop(blank, session, ()).run(DraftRequest(wanted), changes=changes_of(blank))
    if not any(anchor.kind == "objective" for anchor in outcome.pair.anchors):
        reason = outcome.failure or next(iter(outcome.objections.values()), "")
        raise OptmdError(
            f"The LLM wrote no usable objective, so no script was written. {reason}"
            " Reword the problem, or choose a stronger LLM."
        )
    return Proposal(outcome.pair.script.text, notes=outcome.notes, failure=outcome.failure)


async def _update(pair: Pair, session: Session) -> Proposal:
    ours = [anchor.id for anchor in pair.anchors if anchor.machine_written]
    work = backlog(pair, session, ours)
    if not work or (work.is_only_deletion and session.llm is None):
        return Proposal()
    is_small = session.need_llm().small
    from optmd.actions.loop.alignment import Loop
    from optmd.drafting.draft import DraftRequest

    restated = await _restated(pair, ours, work) if is_small else {}
    request = DraftRequest(work.wanted, work.redo, news=tuple(work.news))
    outcome = await Loop(pair, session, ours).run(request, moved=restated, changes=work.changes)
    return Proposal(outcome.pair.script.text, notes=outcome.notes, failure=outcome.failure)


def backlog(pair: Pair, session: Session, writable: Collection[str]) -> Backlog:
    """Empty where all that has changed waits for the user."""
    work = Backlog()
    doubts = ambiguous_numbers(pair)
    waiting = set(pair.script.seal.proposals if pair.script.seal else ())
    # A small LLM can model a sentence, but not tell what a heading or a column does to a model.
    reads_all = session.gives_verdicts
    for change in changes_of(pair):
        is_a_sentence = change.code == "uncovered-text" and change.sentences[0].kind != "heading"
        is_of_rows = change.code == "stale-passage" and any(r.subject == "row" for r in change.old)
        open_anchors = [name for name in change.anchors if name not in waiting]
        if change.side == "code" or not (reads_all or is_a_sentence):
            continue
        if change.anchors and not open_anchors:
            continue
        if is_of_rows and (
            doubts or (change.anchors and not set(writable).intersection(open_anchors))
        ):
            continue
        work.changes.append(change)
        work.is_only_deletion &= not (change.sentences or change.anchors)
        told = change.what
        work.wanted |= {
            s.number: "" if is_a_sentence and not change.old else told for s in change.sentences
        }
        work.news += [told] * (not change.sentences)
        work.redo |= {name: told for name in open_anchors if not pair.by_id[name].stale}
    stale = [
        anchor
        for anchor in pair.anchors
        if anchor.stale
        and anchor.id not in waiting
        and not any(p.span and p.span.covers(span) for p in anchor.passages for span in doubts)
    ]
    due = [
        a
        for a in stale
        if a.id in writable and (is_reworded(a) or (reads_all and _lives_on(pair, a)))
    ]
    work.is_only_deletion &= not any(map(is_reworded, due))
    if due or work.changes:
        work.redo |= {anchor.id: why_stale(anchor) for anchor in (stale if reads_all else due)}
        if reads_all:
            quotes = (p.quote for anchor in stale for p in anchor.passages if p.status != "exact")
            work.news += (f'It no longer says "{quote}"' for quote in dict.fromkeys(quotes))
    return work


def is_reworded(anchor: Anchor) -> bool:
    return anchor.stale and all(passage.status != "gone" for passage in anchor.passages)


def _lives_on(pair: Pair, anchor: Anchor) -> bool:
    """It has lost a sentence, but it is more than a deleted rule or a part of one."""
    if anchor.kind == "constraint":
        return anchor.passages[-1].status != "gone" and anchor.sentences[-1].kind == "prose"
    if anchor.kind == "objective":
        return bool(anchor.sentences)
    return any(not user.stale or _lives_on(pair, user) for user in pair.users({anchor.id}))


async def _restated(
    pair: Pair, ours: Collection[str], work: Backlog
) -> Mapping[str, Sequence[Sentence]]:
    """Finds the new sentences that say what a lost one did, which a small LLM cannot do."""
    orphans = [a for a in pair.anchors if a.id in ours and a.stale and a.id not in work.redo]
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
