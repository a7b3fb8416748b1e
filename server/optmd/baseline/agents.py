"""The agents of the SAC-Opt paper: a call for each anchor and stage. They are our baseline."""

from collections.abc import Sequence
from typing import Any, Literal

from optmd.drafting import context
from optmd.drafting.ask import Typed, ask
from optmd.link.anchors import Pair
from optmd.llm.interface import Llm


class Parameter(Typed):
    symbol: str
    definition: str
    value: str
    sentences: list[int]


class VariableEntry(Typed):
    symbol: str
    definition: str
    type: Literal["continuous", "integer", "binary"]
    over: list[str]
    sentences: list[int]


class Statement(Typed):
    id: str
    description: str
    sentences: list[int]


class StructuredData(Typed):
    parameters: list[Parameter]
    variables: list[VariableEntry]
    constraints: list[Statement]
    objective: list[Statement]


class Translation(Typed):
    reasoning: str
    code: str


class Description(Typed):
    reasoning: str
    description: str


class YesOrNo(Typed):
    answer: Literal["YES", "NO"]


def _problem(pair: Pair) -> dict[str, Any]:
    everything = [sentence.number for sentence in pair.problem.sentences]
    return {"text": context.numbered_text(pair, everything), "data": context.data_text(pair)}


async def extract(llm: Llm, pair: Pair, wanted: Sequence[int]) -> StructuredData:
    model = context.model_text(pair)
    return await ask(
        llm, "paper_extract", StructuredData, model=model, wanted=wanted, **_problem(pair)
    )


async def translate(
    llm: Llm, pair: Pair, description: str, names: Sequence[str], earlier: str = "", error: str = ""
) -> str:
    reply = await ask(
        llm,
        "paper_translate",
        Translation,
        description=description,
        names=names,
        earlier=earlier,
        error=error,
        **_problem(pair),
    )
    return reply.code


async def reconstruct(llm: Llm, pair: Pair, example: str, code: str, names: Sequence[str]) -> str:
    reply = await ask(
        llm,
        "paper_reconstruct",
        Description,
        example=example,
        code=code,
        names=names,
        **_problem(pair),
    )
    return reply.description


async def agree(llm: Llm, pair: Pair, original: str, rebuilt: str) -> bool:
    data = context.data_text(pair)
    reply = await ask(llm, "paper_verify", YesOrNo, original=original, rebuilt=rebuilt, data=data)
    return reply.answer == "YES"
