"""Reads a problem's text into values. Half-typed text gives what can be read, never an error."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from optmd.limits import MAX_FRONT_MATTER_CHARACTERS, MAX_PROBLEM_CHARACTERS
from optmd.problem.document import Cell, FileMention, Problem, Sentence, Table
from optmd.problem.markdown import Part, blanked, parts_of, stretches, without_comments
from optmd.problem.sentences import split_sentences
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
    reader = _Reader(blanked(text[: front.end]) + without_comments(text[front.end :]))
    for offset, stretch in stretches(reader.visible):
        reader.read(offset, stretch)
    obstacle, obstacle_span = front.fault, Span(0, 3) if front.fault else None
    if conflict := _CONFLICT.search(text):
        obstacle = "The problem has merge conflict markers. Resolve the conflict first."
        obstacle_span = Span(conflict.start(), conflict.start() + 7)
    script_path = front.values.get("script")
    return Problem(
        text=text,
        title=next((s.text for s in reader.sentences[:1] if s.kind == "heading"), ""),
        script_path=script_path if isinstance(script_path, str) else None,
        sentences=tuple(reader.sentences),
        tables=tuple(reader.tables),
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


@dataclass
class _Reader:
    visible: str
    sentences: list[Sentence] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    files: list[FileMention] = field(default_factory=list)
    heading: str = ""
    paragraph: int = 0

    def read(self, offset: int, stretch: str) -> None:
        parts = parts_of(stretch)
        for position, part in enumerate(parts):
            span = _moved(part.span, offset)
            if part.kind == "prose":
                self._prose(span)
            elif part.kind == "heading" and span.start < span.end:
                self.paragraph += 1
                self.heading = self._sentence(span, "heading").text
            elif part.kind == "header row":
                rows = takewhile(lambda row: row.kind == "row", parts[position + 1 :])
                self._table(offset, part, list(rows))
        if _HAS_FILE.search(stretch):
            self.files += _files_in(stretch, offset)

    def _prose(self, paragraph: Span) -> None:
        self.paragraph += 1
        for span in split_sentences(paragraph.of(self.visible)):
            self._sentence(_moved(span, paragraph.start), "prose")

    def _sentence(self, span: Span, kind: Literal["prose", "heading", "table"]) -> Sentence:
        text = fold(span.of(self.visible))
        number = len(self.sentences) + 1
        self.sentences.append(Sentence(number, text, span, kind, self.heading, self.paragraph))
        return self.sentences[-1]

    def _table(self, offset: int, head: Part, body: list[Part]) -> None:
        self.paragraph += 1
        header = self._sentence(_moved(head.span, offset), "table")
        columns = self._cells(offset, head, 0)
        rows = tuple(self._cells(offset, row, len(columns)) for row in body)
        end = (body[-1] if body else head).span.end + offset
        self.tables.append(Table(header, columns, rows, Span(header.span.start, end)))
        prose = {
            column
            for row in rows
            for column, cell in enumerate(row)
            if " " in cell.text and len(_WORD.findall(cell.text)) >= _WORDS_IN_A_PROSE_CELL
        }
        for row in rows if prose else ():
            for column, cell in enumerate(row):
                if column in prose and " " in cell.text:
                    self._prose(cell.span)

    def _cells(self, offset: int, row: Part, width: int) -> tuple[Cell, ...]:
        """A short row is filled with empty cells. A long one keeps its extra cells."""
        missing = [Span(row.span.end, row.span.end)] * (width - len(row.cells))
        spans = (_moved(span, offset) for span in (*row.cells, *missing))
        return tuple(Cell(fold(span.of(self.visible)), span) for span in spans)


def _moved(span: Span, offset: int) -> Span:
    return Span(span.start + offset, span.end + offset)


def _files_in(stretch: str, offset: int) -> Iterator[FileMention]:
    for match in _FILE.finditer(stretch):
        form = match.lastgroup or 0
        path = unquote(match[form]) if form == "link" else match[form]
        if "://" not in path:
            yield FileMention(path, _moved(Span(*match.span(form)), offset))
