"""Each file's text as the user sees it: the editor's buffer if it is open, or else the disk."""

from pathlib import Path
from typing import NamedTuple

from optmd.api.files import Document, identity
from optmd.caching import cached_on_owner
from optmd.data.files import WORKBOOK_SUFFIXES
from optmd.errors import OptmdError
from optmd.solver.inputs import digest_of, digest_of_text


class Stamp(NamedTuple):
    """Changes whenever a file does."""

    modified: int
    size: int
    inode: int


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return Stamp(status.st_mtime_ns, status.st_size, status.st_ino)


class Documents:
    """Gives the same Document for as long as a file is unchanged."""

    def __init__(self) -> None:
        self.buffers: dict[str, Document] = {}
        self._on_disk: dict[Path, tuple[Stamp | None, Document]] = {}

    def update(self, buffer: Document) -> None:
        self.buffers[buffer.identity] = buffer

    def close(self, path: Path) -> None:
        self.buffers.pop(identity(path), None)

    def get(self, path: Path) -> Document:
        """Raises OptmdError for a file that exists and cannot be read."""
        return self.buffers.get(identity(path)) or self._saved(path)

    def is_saved(self, buffer: Document) -> bool:
        try:
            return self._saved(buffer.path).text == buffer.text
        except OptmdError:
            return False

    def unsaved(self) -> dict[Path, str]:
        """The text of each buffer that differs from its file, by real path."""
        return {
            buffer.path.resolve(): buffer.text
            for buffer in self.buffers.values()
            # What an editor shows of a workbook is not its content.
            if buffer.path.suffix.lower() not in WORKBOOK_SUFFIXES
            and _digest(buffer) != digest_of(buffer.path)
        }

    def _saved(self, path: Path) -> Document:
        stamp = stamp_of(path)
        if path not in self._on_disk or self._on_disk[path][0] != stamp:
            self._on_disk[path] = stamp, Document.read(path)
        return self._on_disk[path][1]


@cached_on_owner
def _digest(buffer: Document) -> str:
    return digest_of_text(buffer.text)
