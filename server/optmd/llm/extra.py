"""What the `local` extra adds: its packages, and files from the model hub."""

from collections.abc import Iterator
from contextlib import contextmanager

from optmd.llm.interface import LlmError


@contextmanager
def needs_extra(purpose: str, otherwise: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise LlmError(
            f"{purpose} needs optmd's `local` extra ({error}). "
            f"Run `pip install '.[local]'` in optmd's folder, or {otherwise}."
        ) from error
