"""Puts a prompt to an LLM and checks the shape of its reply.

Every prompt for a remote LLM is made here, and every value that it prints is masked here.
"""

import tomllib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import resources
from typing import Any, TypeVar

import jinja2
from pydantic import BaseModel, ConfigDict, ValidationError

from optmd.drafting.public import OwnText, make_public
from optmd.drafting.shown_data import ShownData
from optmd.llm.interface import Llm, LlmError, Message, Request

_ON_ALIASES = "(Each label_N stands for a label of a data file that is hidden from you.)"


class Typed(BaseModel):
    """A reply. Fields with a default may be left out by an LLM that ignores the schema."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class Misshapen(Exception):
    """The reply is not in the form asked for. The message is for the LLM."""


AnyTyped = TypeVar("AnyTyped", bound=Typed)
Answer = TypeVar("Answer")


@cache
def _templates() -> jinja2.Environment:
    folder = resources.files("optmd.prompts")
    loader = jinja2.FunctionLoader(lambda name: (folder / name).read_text(encoding="utf-8"))
    return jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printed,
    )


@jinja2.pass_context
def _printed(context: jinja2.runtime.Context, value: object) -> str:
    data: ShownData = context["data"]
    is_public = value is data or isinstance(value, OwnText)
    return data.mask.applied(str(value)) if data.mask and not is_public else str(value)


@cache
def worked_examples(name: str) -> dict[str, Any]:
    return tomllib.loads((resources.files("optmd.prompts") / f"{name}.toml").read_text("utf-8"))


def _message(prompt: str, data: ShownData, **values: Any) -> Message:
    text = _templates().get_template(f"{prompt}.jinja").render(values, data=data).strip()
    return Message(
        "user", f"{text}\n{_ON_ALIASES}" if data.mask and data.mask.has_aliases else text
    )


def strict_schema(reply_type: type[Typed]) -> dict[str, Any]:
    """The schema as strict servers want it, without the words that only cost tokens."""
    whole = reply_type.model_json_schema()

    def lean(schema: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in schema:
            return lean(whole["$defs"][schema["$ref"].rpartition("/")[2]])
        kept: dict[str, Any] = {key: schema[key] for key in ("type", "enum") if key in schema}
        if "items" in schema:
            kept["items"] = lean(schema["items"])
        if fields := schema.get("properties"):
            kept["properties"] = {name: lean(part) for name, part in fields.items()}
            kept |= {"required": list(fields), "additionalProperties": False}
        return kept

    return lean(whole)


async def ask(
    llm: Llm, prompt: str, reply_type: type[AnyTyped], *, data: ShownData, **values: Any
) -> AnyTyped:
    """For a reply in JSON. A prompt that does not describe the data needs it for its mask."""

    def read(text: str) -> AnyTyped:
        try:
            return reply_type.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            raise Misshapen(f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()) from None

    data = ShownData(data.pair, is_local=llm.small)
    request = Request((_message(prompt, data, **values),), strict_schema(reply_type))
    return await _answered(llm, request, read, data)


async def ask_for_lines(
    llm: Llm,
    prompt: str,
    read: Callable[[str], Answer],
    grammar: str,
    preamble: tuple[Message, ...] = (),
    *,
    data: ShownData,
    **values: Any,
) -> Answer:
    """The grammar and the preamble are for a small LLM."""
    data = ShownData(data.pair, is_local=llm.small)
    message = _message(prompt, data, small=llm.small, **values)
    if not llm.small:
        return await _answered(llm, Request((message,)), read, data)
    request = Request((*preamble, message), grammar=grammar, preamble=len(preamble))
    return await _answered(llm, request, read, data)


async def _answered(
    llm: Llm, request: Request, read: Callable[[str], Answer], data: ShownData
) -> Answer:
    """Asks once more, saying what was wrong, if the reply has another shape."""
    replies, mask = [], data.mask
    for _ in range(2):
        replies.append(await llm.complete(request))
        text = replies[-1].text
        make_public(data.pair, text)
        try:
            return read(mask.restored(text) if mask else text)
        except Misshapen as error:
            fault = str(error)
        told = mask.applied(fault) if mask else fault
        again = Message("user", f"That is not the form asked for ({told}). Send only that form.")
        turns = (*request.messages, Message("assistant", text), again)
        request = replace(request, messages=turns)
    for reply in replies:
        reply.forget()
    raise LlmError(
        f"The LLM {llm.name} twice gave a reply that makes no sense here ({fault})."
        " Try again, or choose a stronger LLM."
    )
