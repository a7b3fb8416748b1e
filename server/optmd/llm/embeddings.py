"""Measures how alike texts are in meaning. It is blind to direction and to numbers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from optmd.llm.extra import needs_extra
from optmd.llm.interface import LlmError

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"

_may_download = ContextVar("may_download", default=True)


@contextmanager
def downloading(is_allowed: bool) -> Iterator[None]:
    """Allows or forbids downloading the encoder. If forbidden, it must be on disk already."""
    token = _may_download.set(is_allowed)
    try:
        yield
    finally:
        _may_download.reset(token)


def similarities(queries: Sequence[str], candidates: Sequence[str]) -> list[list[float]]:
    """Cosine similarities, a row for each query. The first call blocks for seconds."""
    if not queries or not candidates:
        return [[] for _ in queries]
    texts = [*queries, *candidates]
    vectors = _encoder().encode(texts, normalize_embeddings=True, show_progress_bar=False)
    rows: list[list[float]] = (vectors[: len(queries)] @ vectors[len(queries) :].T).tolist()
    return rows


@cache
def _encoder() -> Any:
    with needs_extra("Comparing by similarity", "use `--verifier llm`"):
        from huggingface_hub import try_to_load_from_cache

        on_disk = try_to_load_from_cache(ENCODER, "model.safetensors", revision=REVISION)
        if not (isinstance(on_disk, str) or _may_download.get()):
            raise LlmError("The embeddings are downloaded only when the local LLM is chosen.")
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    # The copy on disk comes first, so that no network is needed after the first use.
    for local_files_only in (True, not _may_download.get()):
        try:
            return SentenceTransformer(
                ENCODER, device="cpu", revision=REVISION, local_files_only=local_files_only
            )
        except (OSError, ValueError) as error:
            failure = error
    raise LlmError(f"Cannot download {ENCODER} (90 MB). Check the network.") from failure
