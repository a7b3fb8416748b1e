"""Turns messages into tokens, with the tokenizer and chat template of the weights.

transformers does this too, but importing it takes longer than loading the weights.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from optmd.llm.interface import LlmError, Message

FILES = ("tokenizer.json", "tokenizer_config.json", "chat_template.jinja")

# Templates print the date; a changing one would outdate the stored preamble every night.
_TODAY = "01 July 2025"


def shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


class Chat:
    def __init__(self, folder: Path) -> None:
        self.definition, settings = ((folder / name).read_text("utf-8") for name in FILES[:2])
        self._tokenizer = Tokenizer.from_str(self.definition)
        self._tokenizer.no_truncation()
        added = self._tokenizer.get_added_tokens_decoder().values()
        self._controls = [token.content for token in added if token.content.startswith("<")]
        config = json.loads(settings)
        self._marks = {
            name: mark["content"] if isinstance(mark := config.get(name), dict) else mark or ""
            for name in ("bos_token", "eos_token")
        }
        end = self._tokenizer.token_to_id(self._marks["eos_token"])
        path = folder / FILES[2]
        source = path.read_text("utf-8") if path.is_file() else config.get("chat_template")
        if end is None or not isinstance(source, str):
            raise LlmError("These weights have no chat template. Choose instruction-tuned ones.")
        self.end: int = end
        # `generation` is a tag of transformers' that only marks text for training.
        source = re.sub(r"(\{%-?\s*)generation\b", r"\1if true", source)
        source = re.sub(r"(\{%-?\s*)endgeneration\b", r"\1endif", source)
        self._template = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        ).from_string(source)

    def prompt(self, messages: Sequence[Message]) -> list[int]:
        begun = ""
        if messages and messages[-1].role == "assistant":
            messages, begun = messages[:-1], self._defused(messages[-1].content)
        try:
            text = self._template.render(
                messages=[{"role": role, "content": self._defused(c)} for role, c in messages],
                add_generation_prompt=True,
                enable_thinking=False,
                strftime_now=lambda _: _TODAY,
                **self._marks,
            )
        except TemplateError as error:
            raise LlmError(
                f"The chat template of these weights failed ({error}). Choose other weights."
            ) from error
        return list(self._tokenizer.encode(text + begun, add_special_tokens=False).ids)

    def opening(self, messages: Sequence[Message]) -> list[int]:
        """The tokens that start every conversation which goes on from these messages."""
        one, other = (self.prompt([*messages, Message("user", text)]) for text in "A1")
        return one[: shared_length(one, other)]

    def _defused(self, content: str) -> str:
        """Breaks up control tokens, so that a user's text cannot end its own turn."""
        for control in self._controls:
            content = content.replace(control, f"< {control[1:]}")
        return content
