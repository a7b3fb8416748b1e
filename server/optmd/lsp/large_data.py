"""A large data file is first read on a thread, which leaves it in the caches of lower layers."""

import asyncio
from collections.abc import Hashable
from threading import Thread

from optmd.checks.run import check
from optmd.link.anchors import Pair
from optmd.link.loads import all_uses
from optmd.lsp.analysis import Sources
from optmd.lsp.documents import stamp_of

LARGE_BYTES = 500_000


class LargeData:
    def __init__(self) -> None:
        self._read: dict[Hashable, bool] = {}  # False while it is being read.

    def awaited(self, sources: Sources, pair: Pair) -> list[str]:
        """The pair's large files that are still being read. Asking starts the reading."""
        paths = {use.loading.path for use in all_uses(pair)}
        large = {path: stamp for path in paths if (stamp := _stamp_if_large(sources, path))}
        if unread := [stamp for stamp in large.values() if stamp not in self._read]:
            self._read |= dict.fromkeys(unread, False)
            # Once the analysis that asked is out: the two would halve each other's speed.
            reader = Thread(target=self._warm, args=(sources, unread), daemon=True)
            asyncio.get_running_loop().call_soon(reader.start)
        return sorted(path for path, stamp in large.items() if not self._read[stamp])

    def _warm(self, sources: Sources, stamps: list[Hashable]) -> None:
        try:
            check(sources.open())
        finally:
            self._read |= dict.fromkeys(stamps, True)


def _stamp_if_large(sources: Sources, path: str) -> Hashable:
    file = sources.script.path.parent / path
    if not (stamp := stamp_of(file)):
        return None
    if sources.unsaved and (text := sources.unsaved.get(file.resolve())) is not None:
        return (file, hash(text)) if len(text) > LARGE_BYTES else None
    return stamp if stamp.size > LARGE_BYTES else None
