"""Asks which sentences the blocks of an existing script were written for."""

from collections.abc import Mapping, Sequence

from optmd.drafting import context
from optmd.drafting.ask import JsonReply, ask
from optmd.link.anchors import Anchor, Pair
from optmd.llm.interface import Llm


class BlockMatch(JsonReply):
    id: str
    sentences: list[int] = []  # noqa: RUF012
    assumption: str = ""


class Pairing(JsonReply):
    parts: list[BlockMatch]


async def pair_up(
    llm: Llm, pair: Pair, names: Mapping[str, Sequence[str]], likely: Sequence[int]
) -> list[BlockMatch]:
    """The sentences of each named block. Of a long problem, the LLM sees those near `likely`."""
    parts = [_line(pair, pair.by_id[id], called) for id, called in names.items()]
    text = context.numbered_text(pair, likely)
    reply = await ask(llm, pair, "pairing", Pairing, text=text, parts=parts)
    numbers = {sentence.number for sentence in pair.problem.sentences}
    return [part for part in reply.parts if part.id in names and numbers.issuperset(part.sentences)]


def _line(pair: Pair, anchor: Anchor, called: Sequence[str]) -> str:
    as_code = anchor.kind == "parameter" or not anchor.block.statements
    body = context.shown_code(anchor) if as_code else context.meaning_text(pair, anchor)
    remarks = "; ".join(name for name in called if name != anchor.id)
    return f"{anchor.id} ({anchor.kind}): {body}" + f"  # {remarks}" * bool(remarks)
