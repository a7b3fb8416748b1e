"""Sends a prompt to an LLM and checks the form of its reply.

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

from optmd.drafting.public import ProblemText, make_public
from optmd.drafting.shown_data import ShownData
from optmd.link.anchors import Pair
from optmd.llm.interface import Llm, LlmError, Message, Request

_NOTE_ON_ALIASES = "(Each label_N stands for a label of a data file that is hidden from you.)"


class JsonReply(BaseModel):
    """A reply in JSON. An LLM that ignores the schema may leave out fields with a default."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class MalformedReply(Exception):
    """The reply is not in the form asked for. The message is for the LLM."""


AnyJsonReply = TypeVar("AnyJsonReply", bound=JsonReply)
Parsed = TypeVar("Parsed")


@cache
def _templates() -> jinja2.Environment:
    folder = resources.files("optmd.prompts")
    loader = jinja2.FunctionLoader(lambda name: (folder / name).read_text(encoding="utf-8"))
    return jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_masked,
    )


@jinja2.pass_context
def _masked(context: jinja2.runtime.Context, value: object) -> str:
    """Jinja calls this on each value that a template prints."""
    data: ShownData = context["data"]
    is_public = value is data or isinstance(value, ProblemText)
    return data.mask.applied(str(value)) if data.mask and not is_public else str(value)


@cache
def worked_examples(name: str) -> dict[str, Any]:
    return tomllib.loads((resources.files("optmd.prompts") / f"{name}.toml").read_text("utf-8"))


def _message(prompt: str, data: ShownData, **values: Any) -> Message:
    text = _templates().get_template(f"{prompt}.jinja").render(values, data=data).strip()
    has_aliases = data.mask and data.mask.has_aliases
    return Message("user", f"{text}\n{_NOTE_ON_ALIASES}" if has_aliases else text)


def _strict_schema(reply_type: type[JsonReply]) -> dict[str, Any]:
    """The JSON schema as strict servers want it, without titles, which only cost tokens."""
    whole = reply_type.model_json_schema()

    def trimmed(schema: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in schema:
            return trimmed(whole["$defs"][schema["$ref"].rpartition("/")[2]])
        kept: dict[str, Any] = {key: schema[key] for key in ("type", "enum") if key in schema}
        if "items" in schema:
            kept["items"] = trimmed(schema["items"])
        if fields := schema.get("properties"):
            kept["properties"] = {name: trimmed(part) for name, part in fields.items()}
            kept |= {"required": list(fields), "additionalProperties": False}
        return kept

    return trimmed(whole)


async def ask(
    llm: Llm, pair: Pair, prompt: str, reply_type: type[AnyJsonReply], **values: Any
) -> AnyJsonReply:
    """Fills in the template `prompt`, and parses the reply as JSON."""

    def read(text: str) -> AnyJsonReply:
        try:
            return reply_type.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            raise MalformedReply(
                f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
            ) from None

    data = ShownData(pair, is_local=llm.small)
    request = Request((_message(prompt, data, **values),), _strict_schema(reply_type))
    return await _ask_until_valid(llm, request, read, data)


async def ask_for_lines(
    llm: Llm,
    pair: Pair,
    prompt: str,
    read: Callable[[str], Parsed],
    grammar: str,
    preamble: tuple[Message, ...] = (),
    **values: Any,
) -> Parsed:
    """Fills in the template, and parses with `read`. Only a small LLM gets grammar and preamble."""
    data = ShownData(pair, is_local=llm.small)
    message = _message(prompt, data, small=llm.small, **values)
    request = Request((message,))
    if llm.small:
        request = Request((*preamble, message), grammar=grammar, preamble=len(preamble))
    return await _ask_until_valid(llm, request, read, data)


async def _ask_until_valid(
    llm: Llm, request: Request, read: Callable[[str], Parsed], data: ShownData
) -> Parsed:
    """If the reply is malformed, says what is wrong and asks once more."""
    replies, mask = [], data.mask
    for _ in range(2):
        replies.append(await llm.complete(request))
        text = replies[-1].text
        make_public(data.pair, text)
        try:
            return read(mask.restored(text) if mask else text)
        except MalformedReply as error:
            fault = str(error)
        masked = mask.applied(fault) if mask else fault
        again = Message("user", f"That is not the form asked for ({masked}). Send only that form.")
        turns = (*request.messages, Message("assistant", text), again)
        request = replace(request, messages=turns)
    for reply in replies:
        reply.forget()
    raise LlmError(
        f"The LLM {llm.name} twice gave a reply that makes no sense here ({fault})."
        " Try again, or choose a stronger LLM."
    )
