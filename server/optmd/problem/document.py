"""A problem as values. Every span is in the problem's source text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, Literal

from optmd.text import Span


@dataclass(frozen=True, slots=True)
class Quantity:
    """A number as the text gives it: "40 kg", "half", "30%", "1.15 million", "06:00"."""

    text: str
    span: Span
    value: float  # At face value: 30 for "30%", 1150000 for "1.15 million", 360 for "06:00".
    readings: tuple[float, ...]  # Each value that code may fairly give it: 30 and 0.3.
    unit: str = ""  # As written: "kg", "km/h", "$", "%", "chairs".
    # "share" is a percentage or fraction, "multiple" is "twice" or "3 times", "word" is "five".
    form: Literal["digits", "word", "share", "multiple", "ratio", "clock"] = "digits"


@dataclass(frozen=True, slots=True)
class Sentence:
    """The unit that anchors quote. A table's header row is one; so is prose inside its cells."""

    number: int  # From 1, in reading order.
    text: str  # The source, white space folded and comments left out.
    span: Span
    kind: Literal["prose", "heading", "table"]
    heading: str  # The nearest heading above it.
    paragraph: int  # Shared by the sentences of one paragraph, list item or cell.
    # All that it stands under, outermost first: headings, lead-ins, and a task's ticked box.
    place: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        """Of its exact text, as a `background` line of format 1 has it."""
        return sha256(self.text.encode()).hexdigest()[:8]


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    span: Span


@dataclass(frozen=True, slots=True)
class Table:
    header: Sentence
    columns: tuple[Cell, ...]
    rows: tuple[tuple[Cell, ...], ...]
    span: Span


@dataclass(frozen=True, slots=True)
class FileMention:
    path: str  # As written, relative to the problem.
    span: Span


@dataclass(frozen=True, eq=False)
class Problem:
    text: str
    title: str
    script_path: str | None  # From the front matter.
    sentences: tuple[Sentence, ...]
    tables: tuple[Table, ...]
    files: tuple[FileMention, ...]
    # `text` with spaces in place of comments, struck-out text, front matter and ">" marks.
    visible: str = ""
    front_matter: Mapping[str, Any] = field(default_factory=dict)
    # Why a sync must not run: conflict markers, broken front matter or a size limit.
    obstacle: str | None = None
    obstacle_span: Span | None = None
