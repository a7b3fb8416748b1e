"""Each file's text as the user sees it: the editor's buffer if it is open, or else the disk."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls import uris

from optmd.data.files import WORKBOOK_SUFFIXES
from optmd.solver.inputs import digest_of, digest_of_text
from optmd.text import Lines, Span
from optmd.workspace.files import read_text

# The codec and its bytes per unit, for each way in which a client may count columns.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_BYTE_ORDER_MARK = "\ufeff"


class Stamp(NamedTuple):
    modified: int
    size: int
    inode: int


@dataclass(frozen=True, eq=False)
class Document:
    """One version of a file. pygls's own splits lines at form feeds, which no editor does."""

    path: Path
    uri: str
    text: str
    encoding: str
    version: int | None = None  # None unless it is open.
    exists: bool = True
    lead: str = ""  # A byte-order mark that the client counts as a column.

    @property
    def is_open(self) -> bool:
        return self.version is not None

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def digest(self) -> str:
        return digest_of_text(self.text)

    def position(self, offset: int) -> types.Position:
        codec, width = _CODECS[self.encoding]
        line = self.lines.line_of(offset)
        before = self.lead * (line == 0) + self.text[self.lines.start(line) : offset]
        return types.Position(line=line, character=len(before.encode(codec)) // width)

    def range(self, span: Span) -> types.Range:
        return types.Range(start=self.position(span.start), end=self.position(span.end))

    def location(self, span: Span) -> types.Location:
        return types.Location(uri=self.uri, range=self.range(span))

    def offset(self, position: types.Position) -> int:
        codec, width = _CODECS[self.encoding]
        lead = self.lead * (position.line == 0)
        units = (lead + self.lines[position.line]).encode(codec)[: position.character * width]
        before = units.decode(codec, errors="ignore").removeprefix(lead)
        return self.lines.start(position.line) + len(before)

    def span(self, extent: types.Range) -> Span:
        return Span(self.offset(extent.start), self.offset(extent.end))


class Documents:
    """Gives the same Document for as long as a file is unchanged."""

    def __init__(self, encoding: str = "utf-16") -> None:
        self._encoding = encoding
        self.buffers: dict[str, Document] = {}
        self._on_disk: dict[Path, tuple[Stamp | None, Document]] = {}

    def update(self, uri: str, text: str, version: int) -> None:
        if path := path_of(uri):
            # Half of an emoji can arrive alone, and no codec takes it.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            lead = _BYTE_ORDER_MARK * text.startswith(_BYTE_ORDER_MARK)
            document = Document(path, uri, text[len(lead) :], self._encoding, version, lead=lead)
            self.buffers[identity(path)] = document

    def close(self, uri: str) -> None:
        if path := path_of(uri):
            self.buffers.pop(identity(path), None)

    def get(self, path: Path) -> Document:
        return self.buffers.get(identity(path)) or self.saved(path)

    def unsaved(self) -> dict[Path, str]:
        """The text of each buffer that differs from its file, by real path."""
        return {
            buffer.path.resolve(): buffer.text
            for buffer in self.buffers.values()
            # What an editor shows of a workbook is not its content.
            if buffer.path.suffix.lower() not in WORKBOOK_SUFFIXES
            and buffer.digest != digest_of(buffer.path)
        }

    def saved(self, path: Path) -> Document:
        """A missing file is an empty Document. One that cannot be read raises OptmdError."""
        stamp = stamp_of(path)
        if path not in self._on_disk or self._on_disk[path][0] != stamp:
            self._on_disk[path] = stamp, self.made_up(path, read_text(path))
        return self._on_disk[path][1]

    def made_up(self, path: Path, text: str | None) -> Document:
        uri = uris.from_fs_path(str(path)) or path.as_uri()
        return Document(path, uri, text or "", self._encoding, exists=text is not None)


def path_of(uri: str) -> Path | None:
    path = uris.to_fs_path(uri)
    return Path(path) if path else None


def identity(path: Path) -> str:
    """The same for every spelling of a file: through a link, or with another drive letter case."""
    return os.path.normcase(os.path.realpath(path))


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return Stamp(status.st_mtime_ns, status.st_size, status.st_ino)
