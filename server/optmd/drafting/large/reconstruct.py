"""The meaning of a block that we cannot read exactly. The LLM is not shown the passage."""

from optmd.drafting import context
from optmd.drafting.ask import Typed, ask
from optmd.link.anchors import Anchor, Pair
from optmd.llm.interface import Llm
from optmd.script.markers import STRING_OR_COMMENT


class Reconstruction(Typed):
    meaning: str


async def reconstruct(llm: Llm, pair: Pair, anchor: Anchor) -> str:
    names = [a for a in context.surroundings(pair, {anchor.id}) if a.kind != "constraint"]
    # A comment may repeat the passage, or be as wrong as the code.
    code = STRING_OR_COMMENT.sub(lambda m: "" if m[0].startswith("#") else m[0], anchor.block.code)
    shown, data = [*map(context.shown_code, names)], context.data_text(pair)
    reply = await ask(llm, "reconstruct", Reconstruction, code=code, names=shown, data=data)
    return reply.meaning
