"""Replies kept on disk, so that a question is paid for once."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path

from optmd.llm.interface import Hesitation, Llm, Reply, Request

ABANDONED_SECONDS = 60


def cache_folder() -> Path:
    return user_cache_path("optmd", appauthor=False)


def digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


@contextmanager
def cache_entry(path: Path) -> Iterator[Path]:
    """Yields a temporary file, which then becomes `path`. Failing to write is no error."""
    partial = path.with_name(f"partial-{uuid4().hex}{path.suffix}")
    try:
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Left behind by a process that was killed.
            for other in path.parent.glob("partial-*"):
                if other.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    other.unlink()
        with suppress(OSError):
            yield partial
            os.replace(partial, path)
    finally:
        _remove(partial)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


class CachedLlm:
    """Caches an LLM's replies. `source`, its endpoint or weights, is part of the key."""

    def __init__(self, llm: Llm, source: str) -> None:
        self.name = llm.name
        self.small = llm.small
        self._llm = llm
        self._source = source

    async def complete(self, request: Request) -> Reply:
        key = digest([self._source, self._llm.name, asdict(request)])
        path = cache_folder() / "replies" / f"{key}.json"
        reply = _read(path)
        if reply is None:
            reply = await self._llm.complete(request)
            fields = [reply.text, reply.input_tokens, reply.output_tokens, reply.hesitations]
            with cache_entry(path) as entry:
                entry.write_text(json.dumps(fields))
        return replace(reply, forget=lambda: _remove(path))


def _read(path: Path) -> Reply | None:
    with suppress(OSError, ValueError, TypeError):
        match json.loads(path.read_bytes()):
            case [str(text), int(input_tokens), int(output_tokens), list(places)]:
                hesitations = tuple(Hesitation(int(at), str(t), float(p)) for at, t, p in places)
                return Reply(text, input_tokens, output_tokens, True, hesitations)
    return None
