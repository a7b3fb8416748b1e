"""The verdict on passages, in their context, against the meanings of their code."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from optmd.drafting import context
from optmd.drafting.ask import Misshapen, ask_for_lines
from optmd.drafting.items import cited
from optmd.link.anchors import Anchor, Pair
from optmd.link.seals import reason_for
from optmd.llm.interface import Llm

_CLOSING = "rest right"
_DECORATION = ' \r.-*`"#[]'
_NO_OBJECTION = ("right", "correct", "ok", "none")


@dataclass(frozen=True)
class Verdicts:
    """An anchor that is in neither `right` nor `wrong` was not judged."""

    who: str
    right: frozenset[str] = frozenset()
    wrong: Mapping[str, str] = field(default_factory=dict)  # The reason, by id.
    missing: Mapping[int, str] = field(default_factory=dict)  # What a sentence asks for in vain.


@dataclass(frozen=True)
class Briefing:
    """What the verifier is told besides the problem and the model."""

    news: Sequence[str] = ()  # What the text has lost since the model was written.
    doubts: Mapping[str, str] = field(default_factory=dict)  # The rules', by id or sentence number.
    leaving: Collection[str] = ()  # The ids of blocks that are to be removed.


async def verify(
    llm: Llm, pair: Pair, meanings: Mapping[str, str], sentences: Sequence[int], briefing: Briefing
) -> Verdicts:
    """Judges the anchors whose meanings are given, and whether the sentences lack anything."""
    anchors = [pair.by_id[name] for name in meanings]
    objections = await ask_for_lines(
        llm,
        "verify",
        lambda reply: _objections_in(reply, pair),
        _grammar([*meanings, *map(str, sentences)]),
        text=context.numbered_text(pair, [*sentences, *context.numbers_of(anchors)]),
        data=context.data_text(pair),
        others=[
            context.line(anchor, _brief(pair, anchor))
            for anchor in context.surroundings(pair, {*meanings, *briefing.leaving})
        ],
        items=[context.line(anchor, meanings[anchor.id], _scope(anchor)) for anchor in anchors],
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
    """A small LLM may object once to each, so that it cannot run on."""
    lines = " ".join(f"({json.dumps(f'{subject}: ')} REASON)?" for subject in subjects)
    return f'start: {lines} "{_CLOSING}"\nREASON: /[^\\n]{{1,200}}\\n/'


def _objections_in(reply: str, pair: Pair) -> dict[str, str]:
    """The reasons, by id or sentence number. A line that is not understood may be an objection."""
    *lines, last = [line for line in reply.split("\n") if line.strip()] or [""]
    if last.strip(_DECORATION).lower() != _CLOSING:
        raise Misshapen(f'the last line is not "{_CLOSING}"')
    objections: dict[str, str] = {}
    for line in lines:
        subject, _, reason = line.partition(":")
        name = subject.strip(_DECORATION)
        if not (reason.strip(_DECORATION) and (name in pair.by_id or name.isdecimal())):
            raise Misshapen("a line does not start with an id or a sentence number")
        if reason.strip(_DECORATION).lower() not in _NO_OBJECTION:
            objections[name] = f"{objections.get(name, '')} {reason.strip(' *').rstrip()}".lstrip()
    return objections


def _brief(pair: Pair, anchor: Anchor) -> str:
    if anchor.kind == "parameter" or anchor.block.unreadable:
        return context.shown_code(anchor)
    return context.maths_text(pair, anchor)


def _scope(anchor: Anchor) -> str:
    """The words that the anchor answers for, where they are less than its sentences."""
    marker = anchor.block.marker
    whole = " ".join(sentence.text for sentence in anchor.sentences)
    words = marker.attributes.get("focus") or " ".join(marker.quotes)
    scope = f'"{words}"' if words != whole and not anchor.stale else ""
    return f"{scope} assumed: {reason_for(marker)}".strip() if anchor.assumed else scope
