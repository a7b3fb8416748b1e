"""The interfaces between the parts of the local LLM."""

from collections.abc import Sequence
from typing import Any, Protocol

# Prompt and reply together. On a processor each token holds 150 kB of memory.
CONTEXT_TOKENS = 10240


class ProgressHook(Protocol):
    def __call__(self, news: str = "") -> None:
        """Reports the progress, if any is given, and raises if the user has cancelled."""


class Network(Protocol):
    """The neural network, which keeps its state after the tokens that it has read."""

    vocabulary_size: int

    def run(self, tokens: Sequence[int], start: int, last: int) -> Any:
        """Keeps the first `start` tokens, reads these, and gives logits for the `last` few."""

    def remember(self, tokens: Sequence[int]) -> None:
        """Stores the state after these tokens, which it has just read, for other processes."""

    def recall(self, tokens: Sequence[int]) -> bool:
        """Loads the stored state after these tokens. False if there is none."""


def progress_bar(doing: str, done: float, total: float) -> str:
    """A bar that moves in steps of 5%, since a log gets a line for each change."""
    filled = int(20 * done / total)
    return f"{doing} {'█' * filled}{'░' * (20 - filled)} {5 * filled}%"
