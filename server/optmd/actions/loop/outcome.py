"""Turns the loop's best attempt into a sealed script, with nothing in it dropped unsaid."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from optmd.actions.editing.sealing import settled
from optmd.actions.loop.attempt import RULES, Attempt, put_back
from optmd.drafting import context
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
MOST_CHANGES_TOLD = 12


@dataclass(frozen=True)
class Outcome:
    pair: Pair
    written: frozenset[str]
    objections: Mapping[str, str]  # What is still wrong, by id.
    notes: tuple[str, ...] = ()  # Each change, for the user.
    failure: str | None = None  # The LLM gave out part of the way.


def concluded(
    start: Pair, attempt: Attempt, writable: Collection[str], changes: Sequence[Change], who: str
) -> Outcome:
    pair = attempt.pair
    failures = _failures(attempt)
    # The user's code gives way only to code that passed.
    writable = {
        name
        for name in writable
        if name in start.by_id
        and (
            start.by_id[name].machine_written
            or name not in attempt.written
            or _has_passed(attempt, name, failures)
        )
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
    answered = _answered(attempt, changes)
    tried = settled(start, pair, seals, answered)
    pair.history.keep(tried)

    # What may not be written is put back, and offered.
    theirs = {
        name
        for name in start.by_id.keys() & pair.by_id.keys()
        if name in attempt.unwanted
        or (name not in writable and (name in attempt.written or start.by_id[name].stale))
    }
    seen_at = {
        name: [
            s
            for s in tried.by_id[name].sentences
            if s.text not in start.by_id[name].block.marker.quotes
        ]
        for name in theirs - attempt.unwanted
    }
    proposals = [*_proposals(start, tried, attempt, theirs)]
    pair = put_back(pair, start, theirs)
    orphans = [
        a.id
        for a in pair.anchors
        if a.id in writable and a.kind not in RULES and _is_orphan(a) and a.machine_written
    ]
    pair = rejoin(pair, without_unused(pair.script, orphans if attempt.written else ())[0].text)
    seals = {
        name: seal for name, seal in seals.items() if name in pair.by_id and name not in theirs
    }
    final = settled(start, pair, seals, answered, proposals, seen_at)
    require_names(start.script, final.script)
    final.history.keep(final)
    written = attempt.written - theirs
    notes = (*_notes(start, final, written), *_set_aside(final, answered), *_unmet(attempt))
    return Outcome(final, written, failures | attempt.objections, notes)


def _has_passed(attempt: Attempt, name: str, failures: Collection[str]) -> bool:
    return name in attempt.verdicts and name not in {*attempt.objections, *failures}


def _is_orphan(anchor: Anchor) -> bool:
    return anchor.stale and not anchor.sentences


def _failures(attempt: Attempt) -> dict[str, str]:
    failures = {
        name: f"No usable code was written. {why}" for name, (_, why) in attempt.refused.items()
    }
    failures |= attempt.doubts
    for number, reason in attempt.omissions.items():
        # Were it only left out, an anchor that quotes the same sentence would hide the gap.
        quoting = [
            anchor
            for anchor in attempt.pair.anchors
            if number in context.numbers_of([anchor]) and anchor.id not in attempt.unwanted
        ]
        if quoting:
            last = max(reversed(quoting), key=lambda anchor: anchor.id in attempt.scope)
            failures.setdefault(last.id, f"Part of the sentence has no code. {reason}")
    return failures


def _answered(attempt: Attempt, changes: Sequence[Change]) -> list[Change]:
    """The changes that have been read, and found to ask for nothing more."""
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


def _proposals(start: Pair, tried: Pair, attempt: Attempt, theirs: set[str]) -> Iterator[Record]:
    for name in sorted(theirs):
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


def _notes(start: Pair, final: Pair, written: Collection[str]) -> Iterator[str]:
    if not start.anchors:
        yield f"Wrote {len(final.anchors)} blocks."
        return
    changed = [anchor for anchor in final.anchors if anchor.id in written]
    for anchor in changed[:MOST_CHANGES_TOLD]:
        verb = "Changed" if anchor.id in start.by_id else "Added"
        yield f"{verb} {anchor.id}: {_meaning(final, anchor)}"
    if rest := changed[MOST_CHANGES_TOLD:]:
        yield f"Also wrote {', '.join(anchor.id for anchor in rest)}."
    if gone := [name for name in start.by_id if name not in final.by_id]:
        yield f"Removed {', '.join(gone)}, which the model no longer needs."


def _set_aside(final: Pair, answered: Sequence[Change]) -> Iterator[str]:
    quoted = {sentence for anchor in final.anchors for sentence in anchor.sentences}
    new = (s for c in answered if c.code == "uncovered-text" and not c.old for s in c.sentences)
    aside = [f"“{excerpt(s.text)}”" for s in new if s.kind != "heading" and s not in quoted]
    if aside:
        yield f"Read as background, with no rule: {shortened(aside, MOST_CHANGES_TOLD)}."


def _unmet(attempt: Attempt) -> Iterator[str]:
    for number, reason in attempt.omissions.items():
        sentence = attempt.pair.problem.sentences[number - 1]
        yield f"Still lacking for “{excerpt(sentence.text)}”: {reason}"
