"""Extraction and translation in one reply, and the correction of what was found wrong."""

from collections.abc import Mapping, Sequence

from optmd.drafting import context, items
from optmd.drafting.ask import ask_for_lines, worked_examples
from optmd.drafting.draft import Extraction
from optmd.link.anchors import Pair
from optmd.llm.interface import Llm, Message


async def extract(
    llm: Llm,
    pair: Pair,
    wanted: Mapping[int, str],
    redo: Mapping[str, str] | None = None,
    tried: Mapping[str, str] | None = None,
    blind: Sequence[str] = (),
    news: Sequence[str] = (),
) -> Extraction:
    """Drafts for the `wanted` sentences and the anchors to `redo`, each given with the reason.

    `tried` holds code that was refused. The code of the `blind` anchors is not shown.
    """
    redo, tried = redo or {}, tried or {}
    anchors = [pair.by_id[name] for name in (*redo, *blind) if name in pair.by_id]
    stated = sum(sentence.kind != "heading" for sentence in pair.problem.sentences)
    is_whole = not pair.anchors and len(wanted) >= stated
    drafts = await ask_for_lines(
        llm,
        "extract",
        items.drafts_in,
        items.grammar(is_whole),
        _preamble(),
        text=context.numbered_text(pair, [*wanted, *context.numbers_of(anchors)]),
        data=context.data_text(pair),
        model=context.model_text(pair, {*redo, *blind}),
        whole=is_whole,
        wanted=wanted,
        news=news,
        redo=[
            {
                "line": context.line(anchor, tried.get(anchor.id) or context.shown_code(anchor)),
                "reason": redo[anchor.id],
            }
            for anchor in anchors
            if anchor.id in redo
        ],
        blind=[
            context.line(anchor, "...", f'"{" ".join(anchor.block.marker.quotes)}"')
            for anchor in anchors
            if anchor.id in blind
        ],
    )
    cited = {number for draft in drafts for number in draft.sentences}
    return Extraction(tuple(drafts), tuple(number for number in wanted if number not in cited))


def _preamble() -> tuple[Message, ...]:
    prompts = worked_examples("indexed")
    messages = [Message("system", prompts["instructions"])]
    for example in prompts["examples"]:
        messages += [Message("user", example["problem"]), Message("assistant", example["model"])]
    return tuple(messages)
