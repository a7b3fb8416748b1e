"""How alike two texts are in meaning. Good for finding; blind to direction and to numbers."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from optmd.llm.extra import needs_extra
from optmd.llm.interface import LlmError

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def similarities(queries: Sequence[str], candidates: Sequence[str]) -> list[list[float]]:
    """Cosines, a row for each query. Blocks, for seconds the first time."""
    if not queries or not candidates:
        return [[] for _ in queries]
    texts = [*queries, *candidates]
    vectors = _encoder().encode(texts, normalize_embeddings=True, show_progress_bar=False)
    rows: list[list[float]] = (vectors[: len(queries)] @ vectors[len(queries) :].T).tolist()
    return rows


@cache
def _encoder() -> Any:
    with needs_extra("Comparing by similarity", "use `--verifier llm`"):
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    # The copy on disk comes first, so that no network is needed after the first use.
    for local_files_only in (True, False):
        try:
            return SentenceTransformer(ENCODER, device="cpu", local_files_only=local_files_only)
        except (OSError, ValueError) as error:
            failure = error
    raise LlmError(f"Cannot download {ENCODER} (90 MB). Check the network.") from failure
