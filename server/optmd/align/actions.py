"""The actions that a user asks for, and that may need an LLM."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from optmd.align.direct import anchor_named, repaired, require_writable, with_problem_edit
from optmd.align.session import Proposal, Session
from optmd.align.sync import is_reworded, why_stale
from optmd.checks.run import check, check_anchors
from optmd.errors import OptmdError
from optmd.link.anchors import Anchor, Pair
from optmd.link.join import rejoin
from optmd.llm.interface import LlmError
from optmd.text import Edit, apply_edits

if TYPE_CHECKING:
    from optmd.align.loop import Outcome


async def _run(
    pair: Pair,
    session: Session,
    writable: Collection[str],
    *,
    redo: dict[str, str] | None = None,
    wanted: Sequence[int] = (),
    verify: Collection[str] = (),
) -> "Outcome":
    # Imported here so that a repair with no LLM does not wait for pydantic and jinja2.
    from optmd.align.loop import Loop
    from optmd.align.methods import Order

    order = Order(dict.fromkeys(wanted, ""), redo or {})
    return await Loop(pair, session, writable).run(order, verify)


def _complaints(pair: Pair, anchor: Anchor) -> str:
    if anchor.stale:
        return why_stale(anchor)
    return " ".join(f.message for f in check_anchors(pair, [anchor.id]) if f.objects)


def _require_passage(anchor: Anchor) -> None:
    if not anchor.sentences and not (anchor.assumed and not anchor.stale):
        raise OptmdError(
            f"No sentence of the problem states `{anchor.id}`. Remove the block, or accept it."
        )


async def regenerate(pair: Pair, session: Session, name: str, hint: str = "") -> Proposal:
    """Writes one block again. Code that does not pass verification is not offered."""
    require_writable(pair)
    anchor = anchor_named(pair, name)
    _require_passage(anchor)
    if session.llm is None and not hint:
        mended, notes = repaired(pair, [name])
        if notes:
            return Proposal(mended.script.text, notes=tuple(notes))
    reason = _complaints(pair, anchor) or "The user asks for it to be written afresh."
    return await _rewritten(
        pair, session, name, f"{reason} The user adds: {hint}" if hint else reason
    )


async def debug(pair: Pair, session: Session, name: str, error: str) -> Proposal:
    """`error` must hold no data values."""
    require_writable(pair)
    anchor_named(pair, name)
    return await _rewritten(pair, session, name, f"Building the model fails: {error}")


async def _rewritten(pair: Pair, session: Session, name: str, reason: str) -> Proposal:
    session.need_llm()
    outcome = await _run(pair, session, [name], redo={name: reason})
    if outcome.failure:
        raise LlmError(outcome.failure)
    if outcome.objections:
        raise OptmdError(
            f"No code for `{name}` passed the check, so nothing was changed."
            f" {outcome.objections.get(name) or next(iter(outcome.objections.values()))}"
            " Try a hint, or reword the sentence."
        )
    note = f"Regenerated {name}." if outcome.written else f"{name} was found right as it stands."
    return Proposal(outcome.pair.script.text, notes=(note,))


async def fix(pair: Pair, session: Session, ids: Sequence[str] | None = None) -> Proposal:
    """Repairs what is misaligned: by rule where that is certain, and the rest with the LLM."""
    require_writable(pair)
    chosen = [anchor_named(pair, name).id for name in ids or pair.by_id]
    mended, notes = repaired(pair, chosen)
    findings = check(mended)
    objected = {finding.anchor for finding in findings if finding.objects}
    anchors = [a for a in map(mended.by_id.__getitem__, chosen) if is_reworded(a) or not a.stale]
    redo = {
        a.id: _complaints(mended, a)
        for a in anchors
        if (a.stale or a.id in objected) and (a.sentences or a.assumed)
    }
    # A block that was changed by hand, or asked for by name, is replaced only if it proves wrong.
    doubtful = [
        a.id
        for a in anchors
        if a.id not in redo and not a.sealed and (a.seal or (ids and not notes))
    ]
    failure = None
    if redo or (doubtful and session.llm):
        try:
            outcome = await _run(mended, session, [*redo, *doubtful], redo=redo, verify=doubtful)
        except LlmError as error:
            if not notes:
                raise
            failure = str(error)
        else:
            mended, failure = _without_failures(mended, outcome), outcome.failure
            notes += [
                f"Regenerated {n}." for n in sorted(outcome.written - set(outcome.objections))
            ]
    text = mended.script.text
    return Proposal(None if text == pair.script.text else text, notes=tuple(notes), failure=failure)


def _without_failures(before: Pair, outcome: "Outcome") -> Pair:
    """A person's code gives way only to code that passed."""
    after = outcome.pair
    failed = outcome.written.intersection(outcome.objections, before.by_id)
    edits = [
        Edit(after.by_id[name].block.span, before.by_id[name].block.span.of(before.script.text))
        for name in failed
        if after.by_id[name].block.is_entry == before.by_id[name].block.is_entry
    ]
    return rejoin(after, apply_edits(after.script.text, edits)) if edits else after


async def verify(pair: Pair, session: Session, ids: Sequence[str] | None = None) -> Proposal:
    """Seals the blocks that have no valid seal as checked or failed. No code changes."""
    require_writable(pair)
    anchors = [anchor_named(pair, name) for name in ids or pair.by_id]
    chosen = [
        anchor.id
        for anchor in anchors
        if (
            is_reworded(anchor)
            if anchor.stale
            else not anchor.sealed or (ids and not anchor.accepted)
        )
    ]
    if not chosen:
        return Proposal(notes=("Every block that can be verified has a valid seal.",))
    outcome = await _run(pair, replace(session, rounds=0), (), verify=chosen)
    passed = sum(outcome.pair.by_id[name].sealed for name in chosen)
    return Proposal(
        outcome.pair.script.text, notes=(f"Found {passed} of {len(chosen)} blocks right.",)
    )


async def add_missing(pair: Pair, session: Session, numbers: Sequence[int]) -> Proposal:
    require_writable(pair)
    ours = [anchor.id for anchor in pair.anchors if anchor.machine_written]
    outcome = await _run(pair, session, ours, wanted=numbers)
    note = f"Wrote {', '.join(sorted(outcome.written))}."
    note = note if outcome.written else "The LLM found nothing to add for this sentence."
    return Proposal(outcome.pair.script.text, notes=(note,), failure=outcome.failure)


async def reword(pair: Pair, session: Session, name: str) -> Proposal:
    """Changes the sentence to match the code."""
    from optmd.agents import reword as agent

    require_writable(pair)
    anchor = anchor_named(pair, name)
    prose = [sentence for sentence in anchor.sentences if sentence.kind == "prose"]
    stating = [s for s in prose if anchor.span and s.span.overlaps(anchor.span)] or prose
    if not stating or anchor.block.unreadable or anchor.stale:
        raise OptmdError(f"`{name}` has no sentence and exact meaning to match. Reword it by hand.")
    text = await agent.reword(session.need_llm(), pair, anchor, stating[-1].text)
    if not text or "<!--" in text:
        raise LlmError("The LLM's rewording was not usable. Reword the sentence by hand.")
    after = with_problem_edit(pair, Edit(stating[-1].span, text))
    shared = [
        a.id for a in after.anchors if a.block.marker.quotes != pair.by_id[a.id].block.marker.quotes
    ]
    outcome = await _run(after, replace(session, rounds=0), (), verify={name, *shared})
    if name in outcome.objections:
        raise OptmdError(f"The rewording did not match the code. {outcome.objections[name]}")
    return Proposal(outcome.pair.script.text, after.problem.text)
