"""A large data file is first read on a thread, which leaves it in the caches of lower layers."""

import asyncio
from collections.abc import Hashable
from dataclasses import replace
from threading import Thread

from optmd.api.editor.documents import stamp_of
from optmd.api.files import PairFiles
from optmd.checks.run import check
from optmd.link.loads import all_uses

LARGE_BYTES = 500_000


class LargeData:
    def __init__(self) -> None:
        self._read: dict[Hashable, bool] = {}  # False while it is being read.

    def awaited(self, files: PairFiles) -> list[str]:
        """The pair's large files that are still being read. Asking starts the reading."""
        paths = {use.loading.path for use in all_uses(files.pair)}
        large = {path: stamp for path in paths if (stamp := _stamp_if_large(files, path))}
        if unread := [stamp for stamp in large.values() if stamp not in self._read]:
            self._read |= dict.fromkeys(unread, False)
            # Once the analysis that asked is out: the two would halve each other's speed.
            reader = Thread(target=self._warm, args=(files, unread), daemon=True)
            asyncio.get_running_loop().call_soon(reader.start)
        return sorted(path for path, stamp in large.items() if not self._read[stamp])

    def _warm(self, files: PairFiles, stamps: list[Hashable]) -> None:
        try:
            check(replace(files).pair)
        finally:
            self._read |= dict.fromkeys(stamps, True)


def _stamp_if_large(files: PairFiles, path: str) -> Hashable:
    file = files.script.path.parent / path
    if not (stamp := stamp_of(file)):
        return None
    if files.unsaved and (text := files.unsaved.get(file.resolve())) is not None:
        return (file, hash(text)) if len(text) > LARGE_BYTES else None
    return stamp if stamp.size > LARGE_BYTES else None
