"""The agents of the SAC-Opt paper, which make one call for each anchor and stage."""

from collections.abc import Sequence
from typing import Any, Literal

from optmd.drafting import context
from optmd.drafting.ask import AnyJsonReply, JsonReply, ask
from optmd.link.anchors import Pair
from optmd.llm.interface import Llm


class Parameter(JsonReply):
    symbol: str
    definition: str
    value: str
    sentences: list[int]


class VariableEntry(JsonReply):
    symbol: str
    definition: str
    type: Literal["continuous", "integer", "binary"]
    over: list[str]
    sentences: list[int]


class Statement(JsonReply):
    id: str
    description: str
    sentences: list[int]


class StructuredData(JsonReply):
    parameters: list[Parameter]
    variables: list[VariableEntry]
    constraints: list[Statement]
    objective: list[Statement]


class Translation(JsonReply):
    reasoning: str
    code: str


class Description(JsonReply):
    reasoning: str
    description: str


class YesOrNo(JsonReply):
    answer: Literal["YES", "NO"]


async def _ask_with_problem(
    llm: Llm, pair: Pair, prompt: str, reply_type: type[AnyJsonReply], **values: Any
) -> AnyJsonReply:
    """Asks with the whole problem in the prompt, as the paper's agents do."""
    everything = [sentence.number for sentence in pair.problem.sentences]
    text = context.numbered_text(pair, everything)
    return await ask(llm, pair, prompt, reply_type, text=text, **values)


async def extract(llm: Llm, pair: Pair, wanted: Sequence[int]) -> StructuredData:
    values = {"model": context.model_text(pair), "wanted": wanted}
    return await _ask_with_problem(llm, pair, "paper_extract", StructuredData, **values)


async def translate(
    llm: Llm, pair: Pair, description: str, names: Sequence[str], earlier: str, error: str
) -> str:
    values = {"description": description, "names": names, "earlier": earlier, "error": error}
    return (await _ask_with_problem(llm, pair, "paper_translate", Translation, **values)).code


async def reconstruct(llm: Llm, pair: Pair, example: str, code: str, names: Sequence[str]) -> str:
    values = {"example": example, "code": code, "names": names}
    reply = await _ask_with_problem(llm, pair, "paper_reconstruct", Description, **values)
    return reply.description


async def agree(llm: Llm, pair: Pair, original: str, rebuilt: str) -> bool:
    reply = await ask(llm, pair, "paper_verify", YesOrNo, original=original, rebuilt=rebuilt)
    return reply.answer == "YES"
