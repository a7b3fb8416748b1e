"""Rewrites a passage to say what its code does."""

from optmd.drafting import context
from optmd.drafting.ask import JsonReply, ask
from optmd.drafting.shown_data import ShownData
from optmd.errors import OptmdError
from optmd.link.anchors import Anchor, Pair
from optmd.llm.interface import Llm
from optmd.text import fold


class Rewording(JsonReply):
    passage: str


async def reword(llm: Llm, pair: Pair, anchor: Anchor, passage: str) -> str:
    meaning = context.meaning_text(pair, anchor)
    reply = await ask(llm, pair, "reword", Rewording, passage=passage, meaning=meaning)
    text = fold(reply.passage)
    if (mask := ShownData(pair).mask) and mask.has_labels(text):
        # Once in the problem, the label would be sent when the new sentence is verified.
        raise OptmdError(
            "The new sentence names a label from a data file, which the LLM is not shown. If that"
            f" is fine, write it yourself: {text}"
        )
    return text
