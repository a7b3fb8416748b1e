"""An LLM inside this process. Nothing leaves the machine."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from optmd.llm.extra import needs_extra
from optmd.llm.interface import Reply, Request
from optmd.llm.network import ProgressHook

if TYPE_CHECKING:
    from optmd.llm.decoding import Decoder

DEFAULT_WEIGHTS = "HuggingFaceTB/SmolLM3-3B"
# The commit that was measured and tested. Its owner could change the main branch at any time.
REVISIONS = {DEFAULT_WEIGHTS: "fcdab600285a1a9288ed2b08a38e2499bb9cca79"}

# One set of weights fills the memory and one request the processor, however many are opened.
_worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="local-llm")
_loaded: "dict[str, Decoder]" = {}


class LocalLlm:
    small = True

    def __init__(self, weights: str, progress: Callable[[str], None]) -> None:
        self.source = _source(weights)
        self.revision = REVISIONS.get(self.source)
        self.name = "-".join(Path(self.source).name.split())
        self._progress = progress

    async def complete(self, request: Request) -> Reply:
        loop = asyncio.get_running_loop()
        cancelled = threading.Event()
        told = ""

        def checkpoint(news: str = "") -> None:
            nonlocal told
            if cancelled.is_set():
                raise asyncio.CancelledError
            if news and news != told:
                told = news
                loop.call_soon_threadsafe(self._progress, news)

        try:
            return await loop.run_in_executor(_worker, self._answer, request, checkpoint)
        finally:
            cancelled.set()

    def _answer(self, request: Request, checkpoint: ProgressHook) -> Reply:
        if self.source not in _loaded:
            _loaded.clear()
            with needs_extra("The local LLM", "choose `--llm openai:NAME`"):
                from optmd.llm.loading import load

                _loaded[self.source] = load(self.source, self.revision, checkpoint)
        return _loaded[self.source].answer(request, checkpoint)


def _source(weights: str) -> str:
    """A repository's name, or a folder's full path. Only what looks like a path is a folder."""
    if weights.startswith((".", "~")) or Path(weights).is_absolute():
        return str(Path(weights).expanduser().resolve())
    return weights
