"""Finds the changes to the text that take an LLM to follow, and runs the loop on them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from optmd.actions.editing.queries import pair_seal
from optmd.checks.exact.ambiguous_number import ambiguous_numbers
from optmd.drafting.draft import DraftRequest
from optmd.drafting.session import Session
from optmd.language.sentences import Sentence
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift.changes import changes_of
from optmd.link.drift.records import Change
from optmd.link.quoting import why_stale

if TYPE_CHECKING:
    from optmd.actions.loop.outcome import Outcome


@dataclass
class Backlog:
    """Work for the alignment loop. `wanted`, `redo` and `news` are as in a DraftRequest."""

    changes: list[Change] = field(default_factory=list)  # To record in the seal once handled.
    wanted: dict[int, str] = field(default_factory=dict)
    redo: dict[str, str] = field(default_factory=dict)
    news: list[str] = field(default_factory=list)
    is_only_deletion: bool = True


async def align(
    pair: Pair,
    session: Session,
    writable: Collection[str],
    work: Backlog,
    verify: Collection[str] = (),
    moved: Mapping[str, Sequence[Sentence]] | None = None,
) -> "Outcome":
    """Runs the alignment loop. See `AlignmentLoop` for the arguments."""
    # Imported here so that an action with no LLM does not wait for pydantic and jinja2.
    from optmd.actions.loop.alignment import AlignmentLoop

    request = DraftRequest(work.wanted, work.redo, news=tuple(work.news))
    return await AlignmentLoop(pair, session, writable).run(
        request, verify, moved or {}, work.changes
    )


def backlog(pair: Pair, session: Session, writable: Collection[str]) -> Backlog:
    """The work that changes to the text call for, apart from what waits for the user."""
    work = Backlog()
    ambiguous = ambiguous_numbers(pair)
    proposed = set(pair_seal(pair).proposals)
    # A small LLM can model a sentence, but not tell what a heading or a column does to a model.
    is_large_llm = session.gives_verdicts
    for change in changes_of(pair):
        is_a_sentence = change.code == "uncovered-text" and change.sentences[0].kind != "heading"
        is_of_rows = change.code == "stale-passage" and any(r.subject == "row" for r in change.old)
        affected = [name for name in change.anchors if name not in proposed]
        if change.side == "code" or not (is_large_llm or is_a_sentence):
            continue
        if change.anchors and not affected:
            continue
        is_users = change.anchors and set(writable).isdisjoint(affected)
        if is_of_rows and (ambiguous or is_users):
            continue
        work.changes.append(change)
        work.is_only_deletion &= not (change.sentences or change.anchors)
        reason = change.what
        is_new = is_a_sentence and not change.old
        work.wanted |= {s.number: "" if is_new else reason for s in change.sentences}
        work.news += [reason] * (not change.sentences)
        work.redo |= {name: reason for name in affected if not pair.by_id[name].stale}
    stale = [
        anchor
        for anchor in pair.anchors
        if anchor.stale
        and anchor.id not in proposed
        and not any(p.span and p.span.covers(span) for p in anchor.passages for span in ambiguous)
    ]
    due = [
        a
        for a in stale
        if a.id in writable and (is_reworded(a) or (is_large_llm and _is_still_needed(pair, a)))
    ]
    work.is_only_deletion &= not any(map(is_reworded, due))
    if due or work.changes:
        work.redo |= {anchor.id: why_stale(anchor) for anchor in (stale if is_large_llm else due)}
        if is_large_llm:
            quotes = (p.quote for anchor in stale for p in anchor.passages if p.status != "exact")
            work.news += (f'It no longer says "{quote}"' for quote in dict.fromkeys(quotes))
    return work


def is_reworded(anchor: Anchor) -> bool:
    """Whether the anchor's text has changed, with none of its passages gone."""
    return anchor.stale and all(passage.status != "gone" for passage in anchor.passages)


def _is_still_needed(pair: Pair, anchor: Anchor) -> bool:
    """Whether a block that has lost a sentence is more than a deleted rule, or part of one."""
    if anchor.kind == "constraint":
        return anchor.passages[-1].status != "gone" and anchor.sentences[-1].kind == "prose"
    if anchor.kind == "objective":
        return bool(anchor.sentences)
    return any(not user.stale or _is_still_needed(pair, user) for user in pair.users({anchor.id}))
