"""Converts between LSP's URIs and positions, and optmd's paths and offsets."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

from lsprotocol import types
from pygls import uris

from optmd.api import Document, Span

# The codec and its bytes per unit, for each way in which a client may count columns.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True, eq=False, kw_only=True)
class Buffer(Document):
    """A file that is open. pygls's own type splits lines at form feeds, which no editor does."""

    uri: str  # As the client spells it.
    lead: str  # A byte-order mark, which the client counts as a column.

    @classmethod
    def of(cls, path: Path, uri: str, text: str, version: int) -> Self:
        # Half of an emoji can arrive alone, and no codec takes it.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        lead = _BYTE_ORDER_MARK * text.startswith(_BYTE_ORDER_MARK)
        return cls(path, text[len(lead) :], version=version, uri=uri, lead=lead)


def path_of(uri: str) -> Path | None:
    path = uris.to_fs_path(uri)
    return Path(path) if path else None


def uri_of(document: Document) -> str:
    return document.uri if isinstance(document, Buffer) else _uri_of_path(document.path)


@lru_cache(maxsize=64)
def _uri_of_path(path: Path) -> str:
    return uris.from_fs_path(str(path)) or path.as_uri()


class Positions:
    """Counts columns in the client's encoding."""

    def __init__(self, encoding: str) -> None:
        self._codec, self._width = _CODECS[encoding]

    def position(self, document: Document, offset: int) -> types.Position:
        line = document.lines.line_of(offset)
        before = _lead(document, line) + document.text[document.lines.start(line) : offset]
        return types.Position(line, len(before.encode(self._codec)) // self._width)

    def range(self, document: Document, span: Span) -> types.Range:
        return types.Range(self.position(document, span.start), self.position(document, span.end))

    def location(self, document: Document, span: Span) -> types.Location:
        return types.Location(uri_of(document), self.range(document, span))

    def offset(self, document: Document, at: types.Position) -> int:
        lead = _lead(document, at.line)
        units = (lead + document.lines[at.line]).encode(self._codec)[: at.character * self._width]
        before = units.decode(self._codec, errors="ignore").removeprefix(lead)
        return document.lines.start(at.line) + len(before)

    def span(self, document: Document, extent: types.Range) -> Span:
        return Span(self.offset(document, extent.start), self.offset(document, extent.end))


def _lead(document: Document, line: int) -> str:
    return document.lead if line == 0 and isinstance(document, Buffer) else ""
