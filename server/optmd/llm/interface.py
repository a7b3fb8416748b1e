"""The interface that every LLM back end implements, with its requests and replies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from optmd.errors import OptmdError


class LlmError(OptmdError):
    """The LLM is missing, down or refuses. Asking again at once will not help."""


class TooLong(LlmError):
    """The request or its reply does not fit the LLM. A shorter request may."""


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]  # If the last is the assistant's, a small LLM continues it.
    schema: dict[str, Any] | None = None  # The strict JSON schema of the reply.
    grammar: str | None = None  # In Lark notation; only for a small LLM.
    max_tokens: int | None = None
    preamble: int = 0  # How many leading messages never vary; the local LLM reads those once.


class Hesitation(NamedTuple):
    """A place in a reply where the LLM nearly chose another token."""

    offset: int
    rival: str
    probability: float  # Of the rival token.


@dataclass(frozen=True)
class Reply:
    text: str  # Without reasoning or a code fence around it.
    input_tokens: int = 0  # The local LLM counts only those that it had not already read.
    output_tokens: int = 0
    cached: bool = False
    hesitations: tuple[Hesitation, ...] = ()  # Only the local LLM reports these.
    # Call it on a reply that proves to be nonsense, or the cache would give it again.
    forget: Callable[[], None] = field(default=lambda: None, compare=False, repr=False)


@dataclass
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Llm(Protocol):
    name: str  # As a seal records it: "SmolLM3-3B".
    small: bool  # It takes a grammar, and needs the compact prompts.

    async def complete(self, request: Request) -> Reply:
        """Answers the request. Cancelling the task stops the work."""
