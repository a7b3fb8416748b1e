"""Turns the loop's best attempt into a sealed script, with a note on each change."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from optmd.actions.editing.sealing import update_seal
from optmd.actions.loop.attempt import Attempt, put_back
from optmd.drafting import context
from optmd.drafting.draft import RULE_KINDS
from optmd.drafting.place import require_names, without_unused
from optmd.explain.meaning import meaning_of
from optmd.language.lists import shortened
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift.changes import changes_of
from optmd.link.drift.records import Change, excerpt
from optmd.link.join import rejoin
from optmd.link.seals import Verdict, recorded_hash, seal_hash
from optmd.script.pair_seal import Record

LONGEST_MEANING = 300
MOST_CHANGES_LISTED = 12


@dataclass(frozen=True)
class Outcome:
    pair: Pair
    written: frozenset[str]
    objections: Mapping[str, str]  # The faults that remain, by id.
    notes: tuple[str, ...] = ()  # Each change, for the user.
    failure: str | None = None  # The LLM's error, if it failed part of the way.


def conclude(
    start: Pair, attempt: Attempt, writable: Collection[str], changes: Sequence[Change], who: str
) -> Outcome:
    """Seals the attempt, and restores the user's blocks. `who` is named on seals that failed."""
    pair = attempt.pair
    failures = _failures(attempt)
    # The user's code is replaced only by code that passed.
    passed = attempt.verdicts.keys() - {*attempt.objections, *failures}
    writable = {
        name
        for name in start.by_id.keys() & writable
        if start.by_id[name].machine_written or name not in attempt.written or name in passed
    }
    seals: dict[str, Verdict | None] = {}
    for name in {*attempt.scope, *failures} - attempt.unwanted:
        verdict, before = attempt.verdicts.get(name), start.by_id.get(name)
        if name in failures and not (verdict and verdict.failure):
            verdict = Verdict(who, failures[name])
        is_users = bool(before and name not in attempt.written and not before.machine_written)
        # A block of which no judge had anything to say keeps the seal that still holds.
        is_untouched = (
            before and before.sealed and pair.by_id[name].sealed and name not in attempt.objections
        )
        if not pair.by_id[name].stale and (verdict or not is_untouched):
            seals[name] = verdict and verdict._replace(edited=is_users)
    handled = _handled_changes(attempt, changes)
    tried = update_seal(start, pair, seals, handled)
    pair.history.keep(tried)

    # The blocks that may not be written are restored, and their changes are offered.
    restored = {
        name
        for name in start.by_id.keys() & pair.by_id.keys()
        if name in attempt.unwanted
        or (name not in writable and (name in attempt.written or start.by_id[name].stale))
    }
    seen_at = {}
    for name in restored - attempt.unwanted:
        quotes = start.by_id[name].block.marker.quotes
        seen_at[name] = [s for s in tried.by_id[name].sentences if s.text not in quotes]
    proposals = [*_proposals(start, tried, attempt, restored)]
    pair = put_back(pair, start, restored)
    orphans = [
        a.id
        for a in pair.anchors
        if a.id in writable and a.kind not in RULE_KINDS and _is_orphan(a) and a.machine_written
    ]
    pair = rejoin(pair, without_unused(pair.script, orphans if attempt.written else ())[0].text)
    seals = {
        name: seal for name, seal in seals.items() if name in pair.by_id and name not in restored
    }
    final = update_seal(start, pair, seals, handled, proposals, seen_at)
    require_names(start.script, final.script)
    final.history.keep(final)
    written = attempt.written - restored
    notes = (
        *_change_notes(start, final, written),
        *_background_notes(final, handled),
        *_omission_notes(attempt),
    )
    return Outcome(final, written, failures | attempt.objections, notes)


def _is_orphan(anchor: Anchor) -> bool:
    return anchor.stale and not anchor.sentences


def _failures(attempt: Attempt) -> dict[str, str]:
    """By id, why a block must be sealed as failed, whatever the verifier said of it."""
    failures = {
        name: f"No usable code was written. {why}" for name, (_, why) in attempt.refused.items()
    }
    failures |= attempt.doubts
    for number, reason in attempt.omissions.items():
        # A block that quotes the sentence would hide the gap, so that block is marked as failed.
        quoting = [
            anchor
            for anchor in attempt.pair.anchors
            if number in context.numbers_of([anchor]) and anchor.id not in attempt.unwanted
        ]
        if quoting:
            last = max(reversed(quoting), key=lambda anchor: anchor.id in attempt.scope)
            failures.setdefault(last.id, f"Part of the sentence has no code. {reason}")
    return failures


def _handled_changes(attempt: Attempt, changes: Sequence[Change]) -> list[Change]:
    """The changes whose sentences the verifier has read, and found to lack nothing."""
    read = attempt.read - attempt.missing.keys()
    asked = {sentence for change in changes for sentence in change.sentences}
    # A block that is gone may have left its sentences, and a new block may have its table.
    later = [
        change
        for change in changes_of(attempt.pair)
        if change.code == "uncovered-text" and asked.isdisjoint(change.sentences)
    ]
    return [
        change
        for change in (*changes, *later)
        if all(sentence.number in read for sentence in change.sentences)
    ]


def _meaning(pair: Pair, anchor: Anchor) -> str:
    meaning = meaning_of(anchor.block.statements, pair.script.symbols, pair.evaluator)
    return excerpt(meaning.gist, LONGEST_MEANING)


def _proposals(start: Pair, tried: Pair, attempt: Attempt, restored: set[str]) -> Iterator[Record]:
    for name in sorted(restored):
        anchor = tried.by_id[name]
        if name in attempt.unwanted:
            if not _is_orphan(start.by_id[name]):
                note = f"The text no longer asks for `{name}`. Remove it, or accept it to keep it."
                yield Record("proposal", name, (("remove", "yes"),), note)
        elif name in attempt.written or name in attempt.objections:
            note = f"The text now needs `{name}` to change."
            if anchor.sealed:
                note += f" The change on offer: {_meaning(tried, anchor)}"
            else:
                note += f" {attempt.objections.get(name, '')}"
            passed = recorded_hash(anchor.block.marker) if anchor.sealed else ""
            record = Record("proposal", name, note=note.strip())
            yield record.with_fields(seal=passed, replaces=seal_hash(start.by_id[name].block))


def _change_notes(start: Pair, final: Pair, written: Collection[str]) -> Iterator[str]:
    if not start.anchors:
        yield f"Wrote {len(final.anchors)} blocks."
        return
    changed = [anchor for anchor in final.anchors if anchor.id in written]
    for anchor in changed[:MOST_CHANGES_LISTED]:
        verb = "Changed" if anchor.id in start.by_id else "Added"
        yield f"{verb} {anchor.id}: {_meaning(final, anchor)}"
    if rest := changed[MOST_CHANGES_LISTED:]:
        yield f"Also wrote {', '.join(anchor.id for anchor in rest)}."
    if gone := [name for name in start.by_id if name not in final.by_id]:
        yield f"Removed {', '.join(gone)}, which the model no longer needs."


def _background_notes(final: Pair, handled: Sequence[Change]) -> Iterator[str]:
    quoted = {sentence for anchor in final.anchors for sentence in anchor.sentences}
    new = (s for c in handled if c.code == "uncovered-text" and not c.old for s in c.sentences)
    aside = [f"“{excerpt(s.text)}”" for s in new if s.kind != "heading" and s not in quoted]
    if aside:
        yield f"Read as background, with no rule: {shortened(aside, MOST_CHANGES_LISTED)}."


def _omission_notes(attempt: Attempt) -> Iterator[str]:
    for number, reason in attempt.omissions.items():
        sentence = attempt.pair.problem.sentences[number - 1]
        yield f"Still lacking for “{excerpt(sentence.text)}”: {reason}"
