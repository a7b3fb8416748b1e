"""An LLM that the front reaches itself, such as an editor's own chat model."""

import json
from collections.abc import Awaitable, Callable

from optmd.llm.cache import CachedLlm
from optmd.llm.failures import TOO_LONG, quoted, reason_in
from optmd.llm.interface import Llm, LlmError, Message, Reply, Request, TooLong
from optmd.llm.replies import answer_in

# Takes each message's role and content. Gives the reply, or raises LlmError with the bare reason.
Ask = Callable[[list[dict[str, str]]], Awaitable[str]]


def editor_llm(name: str | None, ask: Ask) -> Llm:
    """With no name the model is unknown, so its replies are not cached."""
    return _EditorLlm("editor", ask) if name is None else CachedLlm(_EditorLlm(name, ask), "editor")


class _EditorLlm:
    small = False

    def __init__(self, name: str, ask: Ask) -> None:
        self.name, self._ask = name, ask

    async def complete(self, request: Request) -> Reply:
        messages = list(request.messages)
        if request.schema:
            # The editor's API cannot hold a reply to a schema.
            schema = json.dumps(request.schema)
            messages.append(Message("user", f"Reply with JSON alone, in this schema: {schema}"))
        try:
            text = await self._ask([message._asdict() for message in messages])
        except LlmError as error:
            failure = TooLong if TOO_LONG.search(str(error)) else LlmError
            reason = quoted(reason_in(str(error)))
            raise failure(f"The editor's LLM did not answer. {reason}") from error
        return Reply(answer_in(text, wants_json=request.schema is not None))
