"""Extraction and translation in one reply, and the correction of what was found wrong."""

from collections.abc import Mapping, Sequence

from optmd.agents import context
from optmd.agents.ask import Typed, ask
from optmd.agents.draft import Draft, Extraction
from optmd.link.anchors import Pair
from optmd.llm.interface import Llm

ASSUMED = "assumed:"


class Item(Typed):
    id: str
    sentences: list[int] = []  # noqa: RUF012
    code: str
    unit: str = ""
    note: str = ""


class Items(Typed):
    items: list[Item]


async def extract(
    llm: Llm,
    pair: Pair,
    wanted: Mapping[int, str],
    redo: Mapping[str, str] | None = None,
    tried: Mapping[str, str] | None = None,
    blind: Sequence[str] = (),
) -> Extraction:
    """Drafts for the `wanted` sentences and the anchors to `redo`, each given with the reason.

    `tried` holds code that was refused. The code of the `blind` anchors is not shown.
    """
    redo, tried = redo or {}, tried or {}
    anchors = [pair.by_id[name] for name in (*redo, *blind) if name in pair.by_id]
    reply = await ask(
        llm,
        "extract",
        Items,
        text=context.numbered_text(pair, [*wanted, *context.numbers_of(anchors)]),
        data=context.data_text(pair),
        model=context.model_text(pair, {*redo, *blind}),
        whole=not pair.anchors
        and len(wanted) >= sum(s.kind != "heading" for s in pair.problem.sentences),
        wanted=wanted,
        redo=[
            {
                "label": context.label(anchor),
                "code": tried.get(anchor.id) or context.shown_code(anchor),
                "reason": context.without_file_values(pair, redo[anchor.id]),
            }
            for anchor in anchors
            if anchor.id in redo
        ],
        blind=[
            {"label": context.label(anchor), "quotes": anchor.block.marker.quotes}
            for anchor in anchors
            if anchor.id in blind
        ],
    )
    drafts = tuple(map(_draft, reply.items))
    cited = {number for draft in drafts for number in draft.sentences}
    return Extraction(drafts, tuple(number for number in wanted if number not in cited))


def _draft(item: Item) -> Draft:
    """The kind is settled later, by the code. The note serves as whatever fits that kind."""
    about, _, assumption = item.note.partition(ASSUMED)
    about = about.strip(" ;,.")
    sentences = tuple(dict.fromkeys(item.sentences))
    return Draft(
        item.id, "constraint", sentences, item.code, item.unit, about, about, assumption.strip()
    )
