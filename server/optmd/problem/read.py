"""Reads a problem's text into values. Half-typed text gives what can be read, never an error."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple
from urllib.parse import unquote

from optmd.language.sentences import Sentence, split_sentences
from optmd.limits import MAX_FRONT_MATTER_CHARACTERS, MAX_PROBLEM_CHARACTERS
from optmd.problem.document import Cell, FileMention, Problem, Table
from optmd.problem.markdown import Part, blanked, parts_of, stretches, without_comments
from optmd.problem.outline import Paragraph, places_of
from optmd.problem.tokens import STRUCK, words_of
from optmd.text import Span, fold

_FRONT_MATTER = re.compile(
    r"---[ \t]*\r?\n(?=\s*(?:#[^\n]*\n\s*)*[\w-]+:)(?:(?P<yaml>.*?)^(?:---|\.\.\.)[ \t]*\r?$)?",
    re.DOTALL | re.MULTILINE,
)
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: .*)?\r?$", re.MULTILINE)
_DATA_FILE = r"\.(?:csv|xlsx|json)"
_FILE = re.compile(
    rf"""
    \[[^\[\]\n]*\]\(\s*<?(?P<link>[^()<>\n]+?{_DATA_FILE})(?:\#[^()\n]*)?>?(?:\s+"[^"\n]*")?\s*\)
    | (?<!\w)[`"'“‘](?P<quoted>[^`"'“”‘’\n]{{1,200}}{_DATA_FILE})[`"'”’]
    | (?<![\w./\\:~-])(?P<bare>[\w./\\:~-]*\w{_DATA_FILE})(?![^\W_]|\.\w)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HAS_FILE = re.compile(_DATA_FILE, re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2,}")
_WORDS_IN_A_PROSE_CELL = 4
_TICKED = re.compile(r"\[[xX]\]\s+\Z")


class _FrontMatter(NamedTuple):
    values: Mapping[str, Any] = {}
    end: int = 0
    fault: str | None = None


@lru_cache(maxsize=16)
def read_problem(text: str) -> Problem:
    if len(text) > MAX_PROBLEM_CHARACTERS:
        too_long = (
            f"The problem has {len(text):,} characters, and the limit is "
            f"{MAX_PROBLEM_CHARACTERS:,}. Move its data into CSV files and name them in the text."
        )
        return Problem(text, "", None, (), (), (), obstacle=too_long, obstacle_span=Span(0, 1))
    front = _front_matter(match) if (match := _FRONT_MATTER.match(text)) else _FrontMatter()
    reader = _Reader(text, blanked(text[: front.end]) + without_comments(text[front.end :]))
    for offset, stretch in stretches(reader.visible):
        reader.read(offset, stretch)
    sentences, tables = reader.finish()

    obstacle, obstacle_span = front.fault, Span(0, 3) if front.fault else None
    if conflict := _CONFLICT.search(text):
        obstacle = "The problem has merge conflict markers. Resolve the conflict first."
        obstacle_span = Span(conflict.start(), conflict.start() + 7)
    script_path = front.values.get("script")
    return Problem(
        text=text,
        title=next((s.text for s in sentences[:1] if s.kind == "heading"), ""),
        script_path=script_path if isinstance(script_path, str) else None,
        sentences=tuple(sentences),
        tables=tuple(tables),
        files=tuple(reader.files),
        visible=reader.visible,
        front_matter=front.values,
        obstacle=obstacle,
        obstacle_span=obstacle_span,
    )


def _front_matter(match: re.Match[str]) -> _FrontMatter:
    if match["yaml"] is None:
        return _FrontMatter(fault="The front matter is never closed. End it with a line of ---.")
    if match.end() > MAX_FRONT_MATTER_CHARACTERS:
        limit = f"{MAX_FRONT_MATTER_CHARACTERS:,} characters"
        return _FrontMatter(fault=f"The front matter is longer than {limit}. Shorten it.")
    values, fault = _yaml(match["yaml"])
    return _FrontMatter(values, match.end(), fault)


@lru_cache(maxsize=16)
def _yaml(source: str) -> tuple[Mapping[str, Any], str | None]:
    import yaml

    try:
        values = yaml.safe_load(source)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        reason = getattr(error, "problem", None) or "it cannot be read"
        return {}, f"The front matter is not valid YAML: {reason}. Correct it or remove it."
    if not isinstance(values, dict):
        return {}, "The front matter must be lines of `key: value`, with a space after the colon."
    if not isinstance(values.get("script", ""), str):
        return values, "`script:` in the front matter must be a path, such as `script: plan.py`."
    return values, None


class _Found(NamedTuple):
    """A paragraph, heading or table, before what it stands under is known."""

    paragraph: Paragraph
    spans: list[Span]
    rows: Sequence[tuple[Cell, ...]] = ()  # Of a table, with the header first.
    end: int = 0


@dataclass
class _Reader:
    text: str
    visible: str
    found: list[_Found] = field(default_factory=list)
    files: list[FileMention] = field(default_factory=list)

    def read(self, offset: int, stretch: str) -> None:
        parts = parts_of(stretch)
        for position, part in enumerate(parts):
            span = _moved(part.span, offset)
            if part.kind == "prose" and (spans := self._split(span)):
                self.found.append(_Found(Paragraph("prose", part.level, self._texts(spans)), spans))
            elif part.kind == "heading" and span.start < span.end:
                heading = Paragraph("heading", part.level, self._texts([span]))
                self.found.append(_Found(heading, [span]))
            elif part.kind == "header row":
                rows = takewhile(lambda row: row.kind == "row", parts[position + 1 :])
                self._table(offset, part, list(rows))
        if _HAS_FILE.search(stretch):
            self.files += _files_in(stretch, offset)

    def _split(self, paragraph: Span) -> list[Span]:
        return [_moved(s, paragraph.start) for s in split_sentences(paragraph.of(self.visible))]

    def _texts(self, spans: list[Span]) -> list[str]:
        return [fold(span.of(self.visible)) for span in spans]

    def _table(self, offset: int, head: Part, body: list[Part]) -> None:
        columns, span = self._cells(offset, head, 0), _moved(head.span, offset)
        rows = [self._cells(offset, row, len(columns)) for row in body]
        kept = [
            cells
            for row, cells in zip(body, rows, strict=True)
            if not self._is_struck(row, cells, offset)
        ]
        end = (body[-1] if body else head).span.end + offset
        header = Paragraph("table", 0, self._texts([span]))
        self.found.append(_Found(header, [span], [columns, *kept], end))

    def _is_struck(self, row: Part, cells: tuple[Cell, ...], offset: int) -> bool:
        """Striking out a row's label takes the row out."""
        before = self.text[row.span.start + offset : cells[0].span.end]
        return not cells[0].text and bool(re.search(STRUCK, before))

    def finish(self) -> tuple[list[Sentence], list[Table]]:
        sentences: list[Sentence] = []
        tables, heading, number = [], "", 0
        places = places_of([each.paragraph for each in self.found])
        for (paragraph, spans, rows, end), place in zip(self.found, places, strict=True):
            if _TICKED.search(self.visible, max(spans[0].start - 8, 0), spans[0].start):
                place = (*place, "[x]")
            kind, number = paragraph.kind, number + 1
            for text, span in zip(paragraph.sentences, spans, strict=True):
                sentences.append(
                    Sentence(len(sentences) + 1, text, span, kind, heading, number, place)
                )
                if len(spans) > 1 and words_of(text).endswith(":"):
                    place = (*place, text)
            heading = paragraph.sentences[0] if kind == "heading" else heading
            if kind == "table":
                whole = Span(spans[0].start, end)
                tables.append(Table(sentences[-1], rows[0], tuple(rows[1:]), whole))
            for cell, label in _prose_cells(rows[1:]):
                spans, number = self._split(cell.span), number + 1
                for text, span in zip(self._texts(spans), spans, strict=True):
                    sentences.append(
                        Sentence(
                            len(sentences) + 1, text, span, "prose", heading, number, place + label
                        )
                    )
        return sentences, tables

    def _cells(self, offset: int, row: Part, width: int) -> tuple[Cell, ...]:
        """A short row is filled with empty cells. A long one keeps its extra cells."""
        missing = [Span(row.span.end, row.span.end)] * (width - len(row.cells))
        spans = (_moved(span, offset) for span in (*row.cells, *missing))
        return tuple(Cell(fold(span.of(self.visible)), span) for span in spans)


def _prose_cells(rows: Sequence[tuple[Cell, ...]]) -> Iterator[tuple[Cell, tuple[str, ...]]]:
    """Each with its row's label, which it stands under as under a heading."""
    prose = {
        column
        for row in rows
        for column, cell in enumerate(row)
        if " " in cell.text and len(_WORD.findall(cell.text)) >= _WORDS_IN_A_PROSE_CELL
    }
    for row in rows if prose else ():
        label = tuple(cell.text for column, cell in enumerate(row) if column not in prose)[:1]
        yield from ((c, label) for column, c in enumerate(row) if column in prose and " " in c.text)


def _moved(span: Span, offset: int) -> Span:
    return Span(span.start + offset, span.end + offset)


def _files_in(stretch: str, offset: int) -> Iterator[FileMention]:
    for match in _FILE.finditer(stretch):
        form = match.lastgroup or 0
        path = unquote(match[form]) if form == "link" else match[form]
        if "://" not in path:
            yield FileMention(path, _moved(Span(*match.span(form)), offset))
