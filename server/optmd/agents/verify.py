"""The verdict on passages, in their context, against the meanings of their code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from optmd.agents import context
from optmd.agents.ask import Typed, ask
from optmd.link.anchors import Anchor, Pair
from optmd.link.seals import reason_for
from optmd.llm.interface import Llm


@dataclass(frozen=True)
class Verdicts:
    """An anchor that is in neither `right` nor `wrong` was not judged."""

    who: str
    right: frozenset[str] = frozenset()
    wrong: Mapping[str, str] = field(default_factory=dict)  # The reason, by id.
    missing: Mapping[int, str] = field(default_factory=dict)  # What a sentence asks for in vain.


class Wrong(Typed):
    id: str
    reason: str


class Missing(Typed):
    sentence: int
    reason: str


class Judgement(Typed):
    wrong: list[Wrong]
    missing: list[Missing] = []  # noqa: RUF012
    right: list[str]


async def verify(
    llm: Llm, pair: Pair, meanings: Mapping[str, str], sentences: Sequence[int]
) -> Verdicts:
    """Judges the anchors whose meanings are given, and whether the sentences lack anything."""
    anchors = [pair.by_id[name] for name in meanings]
    reply = await ask(
        llm,
        "verify",
        Judgement,
        text=context.numbered_text(pair, [*sentences, *context.numbers_of(anchors)]),
        data=context.data_text(pair),
        others=[
            f"{context.label(anchor)}: {_brief(pair, anchor)}"
            for anchor in context.surroundings(pair, meanings)
        ],
        items=[f"{context.label(a)}{_scope(a)}: {meanings[a.id]}" for a in anchors],
        sentences=list(sentences),
    )
    wrong = {item.id: item.reason for item in reply.wrong if item.id in meanings}
    return Verdicts(
        llm.name,
        frozenset(reply.right).intersection(meanings).difference(wrong),
        wrong,
        {item.sentence: item.reason for item in reply.missing if item.sentence in sentences},
    )


def _brief(pair: Pair, anchor: Anchor) -> str:
    if anchor.kind == "parameter" or anchor.block.unreadable:
        return context.shown_code(anchor)
    return context.maths_text(pair, anchor)


def _scope(anchor: Anchor) -> str:
    """The words that the anchor answers for, where they are less than its sentences."""
    marker = anchor.block.marker
    whole = " ".join(sentence.text for sentence in anchor.sentences)
    words = marker.attributes.get("focus") or " ".join(marker.quotes)
    scope = f' for "{words}"' if words != whole and not anchor.stale else ""
    return scope + (f' assuming "{reason_for(marker)}"' if anchor.assumed else "")
