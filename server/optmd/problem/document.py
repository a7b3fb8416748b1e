"""A problem as values. Every span is in the problem's source text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from optmd.language.sentences import Sentence
from optmd.text import Span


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
