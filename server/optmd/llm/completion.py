"""A chat completion, put together from the pieces that a server streams or from one whole."""

import json
import re
from dataclasses import dataclass
from typing import Any

from optmd.llm.interface import Request

# The finish reasons of OpenAI, and of servers that pass on their LLM's own.
ENDED = frozenset({"stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete"})
OUT_OF_TOKENS = frozenset({"length", "max_tokens", "max_output_tokens", "model_length"})
FILTERED = frozenset({"content_filter", "safety", "refusal", "recitation", "prohibited_content"})
# Tokenizers cut a text into such pieces first, and then make at least one token of each.
_PIECE = re.compile(
    r"(?:[^\r\n\w]|_)?[^\W\d_]+(?:'[a-z]{1,2})?|\d{1,3}| ?(?:[^\s\w]|_)+[\r\n]*|\s*[\r\n]+"
)


@dataclass
class Completion:
    """The reply so far. `add` takes each streamed piece, or the whole reply."""

    text: str = ""
    reasoning: str = ""
    refusal: str = ""
    finish: str | None = None
    error: Any = None  # Once it has answered 200, a server can only report one in the body.
    input_tokens: int = 0
    output_tokens: int = 0
    has_choice: bool = False
    is_closed: bool = False  # The stream had its last line, `[DONE]`.

    def add(self, piece: Any) -> None:
        if not isinstance(piece, dict):
            raise ValueError("not a chat completion")
        self.error = self.error or piece.get("error")
        if isinstance(usage := piece.get("usage"), dict):
            self._count(usage)
        # Azure's first piece, and the piece that has the usage, have no choice.
        match piece.get("choices"):
            case [dict() as choice, *_]:
                self._add_choice(choice)

    def _add_choice(self, choice: dict[str, Any]) -> None:
        self.has_choice = True
        self.error = self.error or choice.get("error")
        if finish := choice.get("finish_reason"):
            # A gateway may close every stream with a "stop" of its own, also after "length".
            if self.finish is None or self.finish in ENDED:
                self.finish = str(finish).lower()
        elif "delta" not in choice and "finish_reason" not in choice and "message" in choice:
            self.finish = "stop"  # A whole reply, from a server that never gives a reason.
        message = choice.get("delta" if "delta" in choice else "message")
        if isinstance(message, dict):
            self.text += _text_of(message.get("content"))
            self.reasoning += _text_of(message.get("reasoning_content") or message.get("reasoning"))
            self.refusal += _text_of(message.get("refusal"))
            self.refusal += _text_of(message.get("content"), "refusal")

    def _count(self, usage: dict[str, Any]) -> None:
        read = _as_count(usage.get("prompt_tokens"))
        details = usage.get("prompt_tokens_details")
        cached = _as_count(details.get("cached_tokens")) if isinstance(details, dict) else 0
        # Most servers count the tokens that they had cached among the prompt's. Some do not.
        self.input_tokens = (read + cached if cached > read else read) or self.input_tokens
        self.output_tokens = _as_count(usage.get("completion_tokens")) or self.output_tokens


def _text_of(content: Any, kind: str = "text") -> str:
    """The text in a message's content, which may be a list of parts. Thinking is left out."""
    if isinstance(content, list):
        return "".join(_text_of(part, kind) for part in content)
    if isinstance(content, dict):
        is_wanted = content.get("type", "text") in (kind, f"output_{kind}")
        return _text_of(content.get(kind)) if is_wanted and not content.get("thought") else ""
    return content if isinstance(content, str) and kind == "text" else ""


def _as_count(count: Any) -> int:
    return count if isinstance(count, int) else 0


def was_truncated(request: Request, tokens_read: int) -> bool:
    """Whether the server silently dropped part of the prompt, as Ollama does."""
    prompt = "\n".join(message.content for message in request.messages)
    if not 0 < tokens_read < len(_PIECE.findall(prompt)):
        return False
    # A gateway with no tokenizer reports an estimate, which may be that low too. A limit on the
    # context is a round number, so such a number must match an estimate closely.
    schema = json.dumps(request.schema) if request.schema else ""
    estimates = len(prompt) / 4, len(prompt + schema) / 4, len(prompt.split())
    is_round = tokens_read % 100 == 0 or (tokens_read + 4) % 256 <= 8
    tolerance = 10 * len(request.messages) if is_round else 0.15 * tokens_read
    return all(abs(tokens_read - estimate) > tolerance for estimate in estimates)
