"""Places in a text and edits to it. Offsets count code points; line ends stay as saved."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

# Not `str.splitlines`: Python, Markdown and editors end a line only at these.
LINE_END = re.compile(r"\r\n|\r|\n")


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def covers(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


class Edit(NamedTuple):
    span: Span
    text: str


class Lines:
    """Converts between offsets and lines, which count from 0."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts = [0, *(match.end() for match in LINE_END.finditer(text))]

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, line: int) -> str:
        """The line without its line end."""
        return self.text[self.start(line) : self.start(line + 1)].rstrip("\r\n")

    def start(self, line: int) -> int:
        return self.starts[line] if line < len(self.starts) else len(self.text)

    def line_of(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def offset_of_byte(self, line: int, column: int) -> int:
        """For positions from `ast`, whose columns count UTF-8 bytes."""
        start = self.start(line)
        return start + len(self.text[start : start + column].encode()[:column].decode())


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Insertions at one place keep their order."""
    pieces, position = [], 0
    for span, replacement in sorted(edits, key=lambda edit: edit.span):
        if span.start < position:
            raise ValueError("Edits overlap.")
        pieces += [text[position : span.start], replacement]
        position = span.end
    return "".join([*pieces, text[position:]])


def fold(text: str) -> str:
    return " ".join(text.split())


def newline_of(text: str) -> str:
    first = LINE_END.search(text)
    return first.group() if first else "\n"
