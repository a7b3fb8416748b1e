"""Asks whether the meaning of each block agrees with its passage."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from optmd.drafting import context
from optmd.drafting.ask import MalformedReply, ask_for_lines
from optmd.drafting.items import cited
from optmd.link.anchors import Anchor, Pair
from optmd.link.seals import reason_for
from optmd.llm.interface import Llm

_LAST_LINE = "rest right"
_DECORATION = ' \r.-*`"#[]'
_NO_OBJECTION = ("right", "correct", "ok", "none")


@dataclass(frozen=True)
class Verdicts:
    """A judge's verdicts. An anchor that is in neither `right` nor `wrong` was not judged."""

    who: str  # The judge, as a seal names it.
    right: frozenset[str] = frozenset()
    wrong: Mapping[str, str] = field(default_factory=dict)  # The reason, by id.
    missing: Mapping[int, str] = field(default_factory=dict)  # What the model lacks, by sentence.


@dataclass(frozen=True)
class Briefing:
    """Extra notes for the verifier, besides the problem and the model."""

    news: Sequence[str] = ()  # As in `DraftRequest`.
    doubts: Mapping[str, str] = field(default_factory=dict)  # Guesses, by id or sentence number.
    leaving: Collection[str] = ()  # The ids of blocks that are to be removed.


async def verify(
    llm: Llm, pair: Pair, meanings: Mapping[str, str], sentences: Sequence[int], briefing: Briefing
) -> Verdicts:
    """Judges the anchors whose meanings are given, and whether the sentences lack anything."""
    anchors = [pair.by_id[name] for name in meanings]
    objections = await ask_for_lines(
        llm,
        pair,
        "verify",
        lambda reply: _objections_in(reply, pair),
        _grammar([*meanings, *map(str, sentences)]),
        text=context.numbered_text(pair, [*sentences, *context.numbers_of(anchors)]),
        others=[
            context.line(anchor, _summary(pair, anchor))
            for anchor in context.surroundings(pair, {*meanings, *briefing.leaving})
        ],
        items=[
            context.line(anchor, meanings[anchor.id], _scope_note(anchor)) for anchor in anchors
        ],
        sentences=cited(sentences),
        news=briefing.news,
        doubts={
            subject: doubt
            for subject, doubt in briefing.doubts.items()
            if subject in meanings or subject in map(str, sentences)
        },
    )
    wrong = {name: reason for name, reason in objections.items() if name in pair.by_id}
    numbers = (int(subject) for subject in objections if subject not in wrong and len(subject) < 9)
    return Verdicts(
        llm.name,
        frozenset(meanings).difference(wrong),
        wrong,
        {n: objections.get(str(n), "") for n in numbers if 0 < n <= len(pair.problem.sentences)},
    )


def _grammar(subjects: Sequence[str]) -> str:
    """Lets a small LLM object only once to each subject, so that it cannot run on."""
    lines = " ".join(f"({json.dumps(f'{subject}: ')} REASON)?" for subject in subjects)
    return f'start: {lines} "{_LAST_LINE}"\nREASON: /[^\\n]{{1,200}}\\n/'


def _objections_in(reply: str, pair: Pair) -> dict[str, str]:
    """The reasons, by id or sentence number. An odd line may be an objection, so it is refused."""
    *lines, last = [line for line in reply.split("\n") if line.strip()] or [""]
    if last.strip(_DECORATION).lower() != _LAST_LINE:
        raise MalformedReply(f'the last line is not "{_LAST_LINE}"')
    objections: dict[str, str] = {}
    for line in lines:
        subject, _, reason = line.partition(":")
        name = subject.strip(_DECORATION)
        if not (reason.strip(_DECORATION) and (name in pair.by_id or name.isdecimal())):
            raise MalformedReply("a line does not start with an id or a sentence number")
        if reason.strip(_DECORATION).lower() not in _NO_OBJECTION:
            objections[name] = f"{objections.get(name, '')} {reason.strip(' *').rstrip()}".lstrip()
    return objections


def _summary(pair: Pair, anchor: Anchor) -> str:
    if anchor.kind == "parameter" or anchor.block.unreadable:
        return context.shown_code(anchor)
    return context.maths_text(pair, anchor)


def _scope_note(anchor: Anchor) -> str:
    """The words that the block stands for, if not its whole sentences, and any assumption."""
    marker = anchor.block.marker
    whole = " ".join(sentence.text for sentence in anchor.sentences)
    words = marker.attributes.get("focus") or " ".join(marker.quotes)
    scope = f'"{words}"' if words != whole and not anchor.stale else ""
    return f"{scope} assumed: {reason_for(marker)}".strip() if anchor.assumed else scope
