"""Rewrites a passage to say what its code does."""

from optmd.agents import context
from optmd.agents.ask import Typed, ask
from optmd.link.anchors import Anchor, Pair
from optmd.llm.interface import Llm
from optmd.text import fold


class Rewording(Typed):
    passage: str


async def reword(llm: Llm, pair: Pair, anchor: Anchor, passage: str) -> str:
    meaning = context.meaning_text(pair, anchor)
    return fold((await ask(llm, "reword", Rewording, passage=passage, meaning=meaning)).passage)
