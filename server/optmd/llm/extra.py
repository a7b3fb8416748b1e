"""What the `local` extra adds: packages that a base install lacks."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from optmd.llm.interface import LlmError


@contextmanager
def needs_extra(purpose: str, otherwise: str) -> Iterator[None]:
    """Goes around the first import of those packages."""
    # Both report to their makers unless told not to before they are imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        yield
    except ImportError as error:
        raise LlmError(
            f"{purpose} needs optmd's `local` extra ({error}). "
            f"Run `pip install '.[local]'` in optmd's folder, or {otherwise}."
        ) from error
