"""What has become of the headings and background, and of where each quoted sentence stands."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from optmd.language.sentences import Sentence
from optmd.link.anchors import Anchor, Pair
from optmd.link.drift import records
from optmd.link.drift.records import Change, excerpt, text_record
from optmd.link.join import LEAST_LIKENESS
from optmd.problem.tokens import digest_of
from optmd.script.pair_seal import PairSeal, Record
from optmd.text import Span

Place = tuple[str, ...]
MOST_COMPARED = 200  # Past so many sentences gone, none is matched with its rewording.


def text_changes(pair: Pair, seal: PairSeal) -> Iterator[Change]:
    problem = pair.problem
    recorded = {_identity(record): record for record in seal.by_subject["text"]}
    front = records.front_matter_record(problem)
    present = {(digest_of(s.text), records.place_of(s)) for s in problem.sentences}
    present |= {_identity(front)} if front else set()
    gone = [record for identity, record in recorded.items() if identity not in present]
    quoted = {sentence.number for anchor in pair.anchors for sentence in anchor.sentences}
    unread = [
        sentence
        for sentence in problem.sentences
        if sentence.number not in quoted
        and sentence.kind != "table"
        and (digest_of(sentence.text), records.place_of(sentence)) not in recorded
    ]
    if front and _identity(front) not in recorded:
        old = _taken(gone, [record for record in gone if record.note == front.note])
        message = "The front matter has changed since the script was checked."
        yield Change("stale-passage", message, problem_span=Span(0, 3), old=old, new=(front,))
    yield from _moves(pair, seal, unread, gone)
    for sentence in unread:
        old = _taken(gone, _likest(sentence, gone))
        message = "Nothing in the script implements this. Sync, or mark it as background."
        if old or sentence.kind == "heading":
            was = f" It read “{old[0].note}”." if old else ""
            what = "has changed" if old else "is new"
            message = f"This {what} since the script was checked.{was} Sync, or accept it."
        yield Change(
            "uncovered-text",
            message,
            sentences=(sentence,),
            problem_span=sentence.span,
            old=old,
            new=(text_record(sentence),),
        )
    for record in gone:
        message = (
            f"The problem no longer says “{record.note}”, which it did when the script was"
            " checked. Sync, or accept the change."
        )
        yield Change("stale-passage", message, problem_span=_where(pair, record), old=(record,))
    yield from _ranks(pair, seal)
    for anchor in pair.anchors:
        if anchor.record and len(numbers := anchor.record.listed("derived")) == 2:
            message = (
                f"The code for this has {numbers[0]}, which may have been worked out from a"
                f" {numbers[1]} that the text has since changed. Sync, or accept it."
            )
            yield Change(
                "stale-passage",
                message,
                anchors=(anchor.id,),
                problem_span=anchor.span,
                script_span=anchor.block.code_span,
                is_of_numbers=True,
            )


def _identity(record: Record) -> tuple[str, str]:
    return record.key, record.get("under")


def _taken(pool: list[Record], wanted: Sequence[Record]) -> tuple[Record, ...]:
    pool[:] = [record for record in pool if record not in wanted]
    return tuple(wanted)


def _likest(sentence: Sentence, gone: Sequence[Record]) -> list[Record]:
    if not 0 < len(gone) <= MOST_COMPARED:
        return []
    from rapidfuzz import fuzz

    best = max(gone, key=lambda record: fuzz.ratio(record.note, excerpt(sentence.text)))
    return [best] * (fuzz.ratio(best.note, excerpt(sentence.text)) >= LEAST_LIKENESS)


def _where(pair: Pair, record: Record) -> Span | None:
    """The heading that it stood under, or else the first line."""
    sentences = pair.problem.sentences
    above = (s for s in sentences if digest_of(*s.place, s.text) == record.get("under"))
    return next((sentence.span for sentence in (*above, *sentences[:1])), None)


def _moves(
    pair: Pair, seal: PairSeal, unread: list[Sentence], gone: list[Record]
) -> Iterator[Change]:
    """One change for each place that things have come to. It takes what it explains."""
    anchors: dict[Place, list[Anchor]] = defaultdict(list)
    sentences: dict[Place, list[Sentence]] = defaultdict(list)
    for anchor in pair.anchors:
        record = seal.blocks.get(anchor.id)
        if record and not anchor.stale and record.get("under") != records.places_of(anchor):
            known = record.listed("under")
            moved = [s for s in anchor.sentences if records.place_of(s) not in known]
            moved = [s for s in moved if s.place] or moved or list(anchor.sentences)
            if moved:
                anchors[moved[-1].place].append(anchor)
                sentences[moved[-1].place] += (s for s in moved if s.place == moved[-1].place)
    keys = {record.key for record in gone}
    for sentence in [s for s in unread if digest_of(s.text) in keys]:
        sentences[sentence.place].append(sentence)
    for place, moved in sentences.items():
        heads = [s for s in unread if s.text in place]
        own = [*heads, *(s for s in moved if s in unread)]
        unread[:] = [sentence for sentence in unread if sentence not in own]
        new = tuple(map(text_record, own))
        old = _taken(gone, [r for r in gone if r.key in {each.key for each in new}])
        old += _taken(gone, [record for record in gone if record.get("leads")])
        where = f"under “{excerpt(place[-1])}”" if place else "under no heading"
        message = f"This now stands {where}, which may change what it means."
        if renamed := [s for s in heads if digest_of(s.text) not in keys]:
            message = "This is new or has changed, and may change what the rules under it mean."
        yield Change(
            "stale-passage",
            f"{message} Sync, or accept the change.",
            anchors=tuple(anchor.id for anchor in anchors[place]),
            sentences=tuple(dict.fromkeys([*heads, *moved])),
            problem_span=(renamed or moved)[0].span,
            old=old,
            new=new,
        )


def _ranks(pair: Pair, seal: PairSeal) -> Iterator[Change]:
    goals = [anchor for anchor in pair.anchors if anchor.kind == "objective"]
    moved = [
        goal
        for goal in goals
        if (record := seal.blocks.get(goal.id))
        and record.get("rank")
        and goal.sealed
        and record.get("rank") != records.rank_of(pair, goal)
    ]
    if moved and all(goal.sealed and not goal.stale for goal in goals):
        yield Change(
            "stale-passage",
            "The goals stand in another order than when they were ranked. Sync, or accept it.",
            anchors=tuple(goal.id for goal in moved),
            sentences=tuple(s for goal in moved for s in goal.sentences),
            problem_span=min(goal.span for goal in moved if goal.span),
        )
