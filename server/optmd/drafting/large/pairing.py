"""Asks which sentences the blocks of an existing script were written for."""

from collections.abc import Mapping, Sequence

from optmd.drafting import context
from optmd.drafting.ask import Typed, ask
from optmd.link.anchors import Anchor, Pair
from optmd.llm.interface import Llm


class BlockMatch(Typed):
    id: str
    sentences: list[int] = []  # noqa: RUF012
    assumption: str = ""


class Pairing(Typed):
    parts: list[BlockMatch]


async def pair_up(
    llm: Llm, pair: Pair, names: Mapping[str, Sequence[str]], likely: Sequence[int]
) -> list[BlockMatch]:
    """For the blocks named. Of a long problem, the LLM sees what surrounds the likely sentences."""
    reply = await ask(
        llm,
        "pairing",
        Pairing,
        text=context.numbered_text(pair, likely),
        data=context.data_text(pair),
        parts=[_line(pair, pair.by_id[id], called) for id, called in names.items()],
    )
    numbers = {sentence.number for sentence in pair.problem.sentences}
    return [part for part in reply.parts if part.id in names and numbers.issuperset(part.sentences)]


def _line(pair: Pair, anchor: Anchor, called: Sequence[str]) -> str:
    as_code = anchor.kind == "parameter" or not anchor.block.statements
    body = context.shown_code(anchor) if as_code else context.meaning_text(pair, anchor)
    remarks = "; ".join(name for name in called if name != anchor.id)
    return f"{anchor.id} ({anchor.kind}): {body}" + f"  # {remarks}" * bool(remarks)
