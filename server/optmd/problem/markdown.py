"""Finds the paragraphs, headings and tables of a Markdown text, with exact spans.

The text is parsed in stretches that do not depend on one another, so that a keystroke costs one.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from optmd.language.sentences import trimmed
from optmd.problem.tokens import STRUCK
from optmd.text import LINE_END, Lines, Span

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FENCE = r"^[ ]{0,3}(?P<fence>`{3,}(?=[^`\r\n]*\r?$)|~{3,})(?s:.*?)(?:^[ ]{0,3}(?P=fence)|\Z)"
_HIDDEN = re.compile(
    rf"{_FENCE}|`[^`\r\n]+`|(?P<hidden><!--(?s:(?!<!--).)*?-->|^[ ]{{0,3}}>(?:[ ]?>)*(?!=)|\x00"
    rf"|(?<=[#*+-])\xa0|{STRUCK})",
    re.MULTILINE,
)
_STRETCH_START = re.compile(
    rf"{_FENCE}|\$\$[^$]{{1,4000}}\$\$|(?P<start>^[ \t]*\r?\n(?=\S)|^(?=[-*+] +[^\s|]))",
    re.MULTILINE,
)
_TASK_BOX = re.compile(r"\[[ xX]\]\s+")
_PIPE = re.compile(r"(?<!\\)\|")


class Part(NamedTuple):
    """Spans count from the start of the stretch."""

    kind: Literal["prose", "heading", "header row", "row"]
    span: Span
    cells: tuple[Span, ...] = ()
    level: int = 0  # A heading's level, or how many lists a paragraph is inside.


def blanked(text: str) -> str:
    return re.sub(r"[^\r\n]", " ", text)


def without_comments(text: str) -> str:
    """Spaces stand in for comments, struck-out text and block quote marks, so offsets hold.

    So they do for the no-break space that pasting leaves after a heading's or a list's mark.
    """
    if not any(mark in text for mark in ">~\x00\xa0"):
        return text
    return _HIDDEN.sub(lambda match: blanked(match[0]) if match["hidden"] else match[0], text)


def stretches(text: str) -> Iterator[tuple[int, str]]:
    starts = [
        0,
        *(match.end() for match in _STRETCH_START.finditer(text) if match.lastgroup == "start"),
    ]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        yield start, text[start:end]


@lru_cache(maxsize=20_000)
def parts_of(stretch: str) -> tuple[Part, ...]:
    if stretch.lstrip().startswith("$$"):
        return (Part("prose", trimmed(stretch, Span(0, len(stretch)))),)
    lines = Lines(stretch)
    tokens = _parser().parse(stretch)
    parts: list[Part] = []
    kind: Literal["prose", "heading"]
    for position, token in enumerate(tokens):
        first, last = token.map or (0, 0)
        if token.type == "fence":
            parts += (Part("prose", _line(lines, line)) for line in range(first + 1, last))
        elif token.type == "table_open":
            parts.append(Part("header row", _line(lines, first), _cells(lines, first)))
            # Prose typed straight under a table ends it.
            end = next((n for n in range(first + 2, last) if "|" not in lines[n]), last)
            parts += (Part("row", _line(lines, n), _cells(lines, n)) for n in range(first + 2, end))
            parts.append(Part("prose", Span(lines.start(end), lines.start(last))))
        elif token.type in ("paragraph_open", "heading_open"):
            content = tokens[position + 1].content
            # A paragraph above a line of dashes, as at the foot of an e-mail, is no heading.
            is_prose = token.type == "paragraph_open" or (
                "#" not in token.markup and ("\n" in content or content.endswith("."))
            )
            kind, level = (
                ("prose", token.level // 2) if is_prose else ("heading", int(token.tag[1]))
            )
            parts.append(Part(kind, _span_of(content, lines, first), level=level))
    return tuple(parts)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Indented text, HTML and link definitions are all part of the problem, so they stay prose.
    unwanted = ["code", "html_block", "reference", "inline", "text_join"]
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable(unwanted)


def _span_of(content: str, lines: Lines, first: int) -> Span:
    """markdown-it gives only line numbers, and the content without its list marks and indents."""
    pieces = [piece.strip() for piece in LINE_END.split(content)]
    # It also strips lines that hold nothing but unusual white space.
    while first < len(lines) and pieces[0] not in lines[first]:
        first += 1
    last = first + len(pieces) - 1
    start = lines.start(first) + max(lines[first].rfind(pieces[0]), 0)
    end = lines.start(last) + max(lines[last].rfind(pieces[-1]), 0) + len(pieces[-1])
    box = _TASK_BOX.match(lines.text, start, end)
    return Span(box.end() if box else start, end)


def _line(lines: Lines, line: int) -> Span:
    return trimmed(lines.text, Span(lines.start(line), lines.start(line + 1)))


def _cells(lines: Lines, line: int) -> tuple[Span, ...]:
    start, end = _line(lines, line)
    pipes = [match.start() for match in _PIPE.finditer(lines.text, start, end)]
    edges = sorted(
        {*pipes, start if start in pipes else start - 1, end - 1 if end - 1 in pipes else end}
    )
    return tuple(trimmed(lines.text, Span(left + 1, right)) for left, right in pairwise(edges))
