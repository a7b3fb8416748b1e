"""What the parts of the local LLM ask of each other."""

from collections.abc import Sequence
from typing import Any, Protocol

# Prompt and reply together. On a processor each token holds 150 kB of memory.
CONTEXT_TOKENS = 10240


class Checkpoint(Protocol):
    def __call__(self, news: str = "") -> None:
        """Tells the user the news, if any, and raises if they have cancelled."""


class Network(Protocol):
    vocabulary_size: int

    def run(self, tokens: Sequence[int], start: int, last: int) -> Any:
        """Reads tokens after the first `start` it has read. Gives logits for the `last` few."""

    def remember(self, tokens: Sequence[int]) -> None:
        """Keeps, for other processes, the state after these tokens, which it has just read."""

    def recall(self, tokens: Sequence[int]) -> bool:
        """Whether it could return to the state after these tokens without reading them."""


def progress_bar(doing: str, done: float, total: float) -> str:
    """It moves in steps, since a log gets a line for each change."""
    filled = int(20 * done / total)
    return f"{doing} {'█' * filled}{'░' * (20 - filled)} {5 * filled}%"
