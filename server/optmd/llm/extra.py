"""Guards the import of the packages that only the `local` extra installs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from optmd.llm.interface import LlmError


@contextmanager
def needs_extra(purpose: str, otherwise: str) -> Iterator[None]:
    """Turns an ImportError inside it into advice on installing the extra."""
    # Both report to their makers unless told not to before they are imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        yield
    except ImportError as error:
        raise LlmError(
            f"{purpose} needs optmd's `local` extra ({error}). "
            f"Run `pip install '.[local]'` in optmd's folder, or {otherwise}."
        ) from error
