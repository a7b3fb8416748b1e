"""The actions on existing blocks that may need an LLM: regenerate, fix, verify and reword."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from optmd.actions.backlog import Backlog, align, backlog, is_reworded
from optmd.actions.editing.guards import anchor_named, require_writable
from optmd.actions.editing.patch import patch
from optmd.actions.editing.proposal import FOLLOWED, Proposal
from optmd.actions.editing.queries import lost_blocks, machine_written, pair_seal
from optmd.actions.editing.sealing import with_pair_seal, writable_and_sealed
from optmd.actions.repairs import repaired
from optmd.actions.rewording import with_problem_edits
from optmd.checks.overruling import can_be_overruled, subjects_of
from optmd.checks.run import check
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.findings import TEXT_WITHOUT_CODE
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift.changes import changes_of, outdated
from optmd.link.quoting import why_stale
from optmd.llm.interface import LlmError
from optmd.text import Edit


def _objections(pair: Pair) -> dict[str, str]:
    """By id, why each block is wrong or stale."""
    found: dict[str, str] = {}
    for finding in check(pair):
        if finding.anchor and (finding.is_mismatch or finding.code == "proposed-change"):
            found[finding.anchor] = f"{found.get(finding.anchor, '')} {finding.message}".strip()
    return found | {anchor.id: why_stale(anchor) for anchor in pair.anchors if anchor.stale}


async def regenerate(pair: Pair, session: Session, name: str, hint: str = "") -> Proposal:
    """Writes one block again. Code that does not pass verification is not offered."""
    require_writable(pair)
    if not anchor_named(pair, name).is_stated:
        raise OptmdError(
            f"No sentence of the problem states `{name}`. Remove the block, or accept it."
        )
    if session.llm is None and not hint:
        fixed, notes = repaired(pair, [name])
        if notes:
            return Proposal(fixed.script.text, notes=tuple(notes))
    reason = _objections(pair).get(name, "The user asks for it to be written afresh.")
    return await _rewrite_block(pair, session, name, _with_hint(pair, reason, hint))


def _with_hint(pair: Pair, reason: str, hint: str) -> str:
    from optmd.drafting.public import make_public

    make_public(pair, hint)  # The user typed it for the LLM to read.
    return f"{reason} The user adds: {hint}" if hint else reason


async def debug(pair: Pair, session: Session, name: str, error: str) -> Proposal:
    """Writes a block again after a run-time error. `error` must hold no data values."""
    require_writable(pair)
    anchor_named(pair, name)
    return await _rewrite_block(pair, session, name, f"Building the model fails: {error}")


async def _rewrite_block(pair: Pair, session: Session, name: str, reason: str) -> Proposal:
    session.need_llm()
    outcome = await align(with_pair_seal(pair), session, [name], Backlog(redo={name: reason}))
    if outcome.failure:
        raise LlmError(outcome.failure)
    wrong = [outcome.objections[n] for n in (name, *outcome.written) if n in outcome.objections]
    if wrong:
        raise OptmdError(
            f"No code for `{name}` passed the check, so nothing was changed. {wrong[0]}"
            " Try a hint, or reword the sentence."
        )
    is_right = name in outcome.pair.by_id and outcome.pair.by_id[name].sealed
    notes = outcome.notes or (f"{name} was found right as it stands.",) * is_right
    return Proposal(outcome.pair.script.text, notes=notes)


async def fix(
    pair: Pair,
    session: Session,
    ids: Sequence[str] | None = None,
    hint: str = "",
    unsafe: bool = False,
) -> Proposal:
    """Makes the safe repairs, and has the LLM mend the rest. Only verified code replaces code."""
    require_writable(pair)
    lost = lost_blocks(pair)
    chosen = [n if n in lost else anchor_named(pair, n).id for n in ids or [*pair.by_id, *lost]]
    # Format 1 could not record that a table whose quote is patched has a new column.
    is_behind = any(anchor.stale and anchor.sealed for anchor in pair.anchors)
    start = with_pair_seal(pair) if is_behind else pair
    fixed = patch(start, also=chosen)
    notes = [FOLLOWED] * (fixed.script.text != start.script.text)
    fixed = fixed if notes else pair
    if not hint:  # A hint says that the code is to be other than it was.
        fixed, repair_notes = repaired(fixed, chosen, unsafe)
        notes += repair_notes
    sealed, failure = with_pair_seal(fixed), None
    work, doubtful = _work_to_fix(sealed, session, chosen, ids is not None and not notes, hint)
    if ids is not None:
        work.redo = {name: why for name, why in work.redo.items() if name in chosen}
        work.changes = [change for change in work.changes if change.code == "missing-block"]
        work.wanted = {s.number: c.message for c in work.changes for s in c.sentences}
    if (work.redo or work.wanted or work.changes or doubtful) and (session.llm or hint):
        writable = {*work.redo, *doubtful, *(machine_written(sealed) if ids is None else ())}
        try:
            outcome = await align(sealed, session, writable, work, doubtful)
        except LlmError as error:
            if not notes:
                raise
            failure = str(error)
        else:
            fixed, failure = outcome.pair, outcome.failure
            notes += outcome.notes
    elif work.redo or work.wanted or doubtful:
        notes.append("What is left has no safe repair without an LLM.")
    fixed.history.keep(fixed)
    text = fixed.script.text
    return Proposal(None if text == pair.script.text else text, notes=tuple(notes), failure=failure)


def _work_to_fix(
    pair: Pair, session: Session, chosen: Collection[str], are_named: bool, hint: str
) -> tuple[Backlog, list[str]]:
    """The work for the LLM, and the blocks to verify first and replace only if wrong."""
    work, objections = backlog(pair, session, chosen), _objections(pair)
    for name, change in lost_blocks(pair).items():
        if name in chosen and change.sentences:
            work.changes.append(change)
            work.wanted |= {sentence.number: change.message for sentence in change.sentences}
    findings = [finding for finding in check(pair) if finding.anchor and finding.serious]
    certain = {
        finding.anchor
        for finding in findings
        if finding.code == "proposed-change"
        or (finding.is_mismatch and (finding.kind == "exact" or not session.gives_verdicts))
    }
    proposals = pair_seal(pair).proposals
    doubtful = []
    for anchor in (pair.by_id[name] for name in chosen if name in pair.by_id):
        is_to_go = anchor.id in proposals and proposals[anchor.id].get("remove")
        if is_to_go or not anchor.is_stated:
            continue
        if anchor.id in certain or (hint and (are_named or anchor.id in objections)):
            work.redo[anchor.id] = objections.get(anchor.id, "The user asks for it again.")
        elif anchor.stale or anchor.id in work.redo:
            continue
        elif anchor.id in objections or (not anchor.sealed and (anchor.seal or are_named)):
            doubtful.append(anchor.id)
    if hint and not work.redo:
        if not (doubtful or work.wanted):
            raise OptmdError("No block is wrong. Name the one that the hint is for, with --anchor.")
        work.redo = dict.fromkeys(doubtful, "It was edited.")
    work.redo = {name: _with_hint(pair, reason, hint) for name, reason in work.redo.items()}
    work.wanted = {number: _with_hint(pair, reason, hint) for number, reason in work.wanted.items()}
    return work, doubtful


async def verify(pair: Pair, session: Session, ids: Sequence[str] | None = None) -> Proposal:
    """Seals the blocks that have no valid seal as checked or failed. No code changes."""
    require_writable(pair)
    named = [anchor_named(pair, name).id for name in ids or pair.by_id]
    reads_whole_text = session.gives_verdicts and ids is None
    sealed = with_pair_seal(pair, takes_background=not reads_whole_text)
    doubts = [f for f in check(sealed) if f.is_mismatch and can_be_overruled(f) and not f.is_proved]
    waiting = {a.id for finding in doubts for a in subjects_of(sealed, finding)} | outdated(sealed)

    def needs_verdict(anchor: Anchor) -> bool:
        if anchor.stale:
            return is_reworded(anchor)
        is_in_doubt = session.gives_verdicts and anchor.id in waiting
        return not anchor.sealed or is_in_doubt or bool(ids and not anchor.accepted)

    chosen = [name for name in named if needs_verdict(sealed.by_id[name])]
    changes = [
        change for change in changes_of(sealed) if reads_whole_text and change.side == "text"
    ]
    if not chosen and not changes:
        return Proposal(notes=("Every block that can be verified has a valid seal.",))
    work = Backlog(changes, news=[c.what for c in changes if c.old and c.code != "uncovered-text"])
    outcome = await align(sealed, replace(session, rounds=0), chosen, work, chosen)
    passed = sum(outcome.pair.by_id[name].sealed for name in chosen)
    notes = (f"Found {passed} of {len(chosen)} blocks right.",) * bool(chosen)
    return Proposal(outcome.pair.script.text, notes=(*notes, *outcome.notes))


async def add_missing(pair: Pair, session: Session, numbers: Sequence[int]) -> Proposal:
    """Writes the code that these sentences ask for and the model lacks."""
    pair = writable_and_sealed(pair)
    changes = [
        change
        for change in changes_of(pair)
        if change.code in TEXT_WITHOUT_CODE
        and any(sentence.number in numbers for sentence in change.sentences)
    ]
    lost = {s.number: c.message for c in changes if c.side == "code" for s in c.sentences}
    work = Backlog(changes, dict.fromkeys(numbers, "") | lost)
    outcome = await align(pair, session, machine_written(pair), work)
    notes = outcome.notes or ("The LLM found nothing to add for this sentence.",)
    return Proposal(outcome.pair.script.text, notes=notes, failure=outcome.failure)


async def reword(pair: Pair, session: Session, name: str) -> Proposal:
    """Changes the sentence to match the code."""
    from optmd.drafting.large import reword as agent

    pair = writable_and_sealed(pair)
    anchor = anchor_named(pair, name)
    prose = [sentence for sentence in anchor.sentences if sentence.kind == "prose"]
    stating = [s for s in prose if anchor.span and s.span.overlaps(anchor.span)] or prose
    if not stating or anchor.block.unreadable or anchor.stale:
        raise OptmdError(f"`{name}` has no sentence and exact meaning to match. Reword it by hand.")
    text = await agent.reword(session.need_llm(), pair, anchor, stating[-1].text)
    if not text or "<!--" in text:
        raise LlmError("The LLM's rewording was not usable. Reword the sentence by hand.")
    after, moved = with_problem_edits(pair, [Edit(stating[-1].span, text)])
    ids = {name, *moved}
    outcome = await align(after, replace(session, rounds=0), ids, Backlog(), ids, moved)
    if name in outcome.objections:
        raise OptmdError(f"The rewording did not match the code. {outcome.objections[name]}")
    return Proposal(outcome.pair.script.text, after.problem.text)
