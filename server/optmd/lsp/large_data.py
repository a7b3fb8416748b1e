"""A large data file is first read on a thread, which leaves it in the caches of lower layers."""

import asyncio
from threading import Thread

from optmd.checks.run import check
from optmd.link.anchors import Pair
from optmd.link.loads import all_uses
from optmd.lsp.analysis import Sources
from optmd.lsp.documents import Stamp, stamp_of

LARGE_BYTES = 500_000


class LargeData:
    def __init__(self) -> None:
        self._read: dict[Stamp, bool] = {}  # False while it is being read.

    def awaited(self, sources: Sources, pair: Pair) -> list[str]:
        """The pair's large files that are still being read. Asking starts the reading."""
        paths = {use.loading.path for use in all_uses(pair)}
        stamps = {path: stamp_of(sources.script.path.parent / path) for path in paths}
        large = {path: each for path, each in stamps.items() if each and each.size > LARGE_BYTES}
        if unread := [stamp for stamp in large.values() if stamp not in self._read]:
            self._read |= dict.fromkeys(unread, False)
            # Once the analysis that asked is out: the two would halve each other's speed.
            reader = Thread(target=self._warm, args=(sources, unread), daemon=True)
            asyncio.get_running_loop().call_soon(reader.start)
        return sorted(path for path, stamp in large.items() if not self._read[stamp])

    def _warm(self, sources: Sources, stamps: list[Stamp]) -> None:
        try:
            check(sources.open())
        finally:
            self._read |= dict.fromkeys(stamps, True)
