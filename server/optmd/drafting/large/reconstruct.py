"""Asks what a block means, where optmd cannot read it. The LLM is not shown the passage."""

from optmd.drafting import context
from optmd.drafting.ask import JsonReply, ask
from optmd.link.anchors import Anchor, Pair
from optmd.llm.interface import Llm
from optmd.script.markers import STRING_OR_COMMENT


class Reconstruction(JsonReply):
    meaning: str


async def reconstruct(llm: Llm, pair: Pair, anchor: Anchor) -> str:
    names = [a for a in context.surroundings(pair, {anchor.id}) if a.kind != "constraint"]
    # A comment may repeat the passage, or be as wrong as the code.
    code = STRING_OR_COMMENT.sub(lambda m: "" if m[0].startswith("#") else m[0], anchor.block.code)
    shown = [*map(context.shown_code, names)]
    reply = await ask(llm, pair, "reconstruct", Reconstruction, code=code, names=shown)
    return reply.meaning
