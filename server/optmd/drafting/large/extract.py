"""Asks for a model, or for corrections to one. One reply both extracts and translates."""

from collections.abc import Sequence

from optmd.drafting import context, items
from optmd.drafting.ask import ask_for_lines, worked_examples
from optmd.drafting.draft import DraftRequest, Extraction
from optmd.link.anchors import Pair
from optmd.llm.interface import Llm, Message


async def extract(
    llm: Llm, pair: Pair, request: DraftRequest, blind: Sequence[str] = ()
) -> Extraction:
    """Drafts what the request asks for, and the `blind` anchors, whose code is not shown."""
    wanted, redo, tried = request.wanted, request.redo, request.tried
    anchors = [pair.by_id[name] for name in (*redo, *blind) if name in pair.by_id]
    stated = sum(sentence.kind != "heading" for sentence in pair.problem.sentences)
    is_whole = not pair.anchors and len(wanted) >= stated
    drafts = await ask_for_lines(
        llm,
        pair,
        "extract",
        items.drafts_in,
        items.grammar(is_whole),
        _preamble(),
        text=context.numbered_text(pair, [*wanted, *context.numbers_of(anchors)]),
        model=context.model_text(pair, {*redo, *blind}),
        whole=is_whole,
        wanted=wanted,
        news=request.news,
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
    return Extraction.of(drafts, wanted)


def _preamble() -> tuple[Message, ...]:
    prompts = worked_examples("indexed")
    messages = [Message("system", prompts["instructions"])]
    for example in prompts["examples"]:
        messages += [Message("user", example["problem"]), Message("assistant", example["model"])]
    return tuple(messages)
