"""Splits a paragraph into sentences. Where its lines happen to wrap makes no difference."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Literal

from optmd.text import LINE_END, Span

# Maths has no space just inside its dollars and no digit after them, which "$5 or $6" has.
MATHS = (
    r"\$\$[^$]{1,4000}\$\$"
    r"|(?<!\\)\$(?![\s$])(?:\\\$|[^$]){1,1000}+(?<![\s(])\$(?![\d.]?\d)"
)
_BOUNDARY = re.compile(
    rf"""
    (?P<kept>\\[$`]|`[^`]{{1,500}}`|{MATHS}|\\\(.{{1,1000}}?\\\)|\\\[.{{1,2000}}?\\\])
    | (?<![.!?…])[.!?…]+[)\]"'”’*_]*(?=\s) | [。！？]
    | [.:](?=-[ ][A-Z$])  # A list that lost its line ends in pasting.
    | (?<=[\r\n])(?=[ \t]*(?:[•◦▪‣]|\(?(?:[a-z]|[ivx]+|\d\d?)\)[ \t]))
    """,
    re.VERBOSE | re.DOTALL,
)
_NEVER_LAST = re.compile(
    r"(?<![\w.])(?:e\.g|i\.e|s\.t|w\.r\.t|cf|vs|viz|approx|incl|excl|resp|rev|mrs?|dr|prof"
    r"|(?-i:Ms|St|Mt))\.$",
    re.IGNORECASE,
)
_SOMETIMES_LAST = re.compile(
    r"(?<![\w.])(?:(?:[a-z]\.){2,}|(?:etc|no|nos|fig|eq|ca|est|avg|dept|inc|ltd|co|corp|sq|cu"
    r"|ft|lbs?|oz|hrs?|wk|yr|pcs|qty|gal|jan|feb|aug|sept?|oct|nov|dec)\.)$|\.\.$|…$",
    re.IGNORECASE,
)
_BEFORE_A_NUMBER = re.compile(r"(?:^|[^\w\s]\s*|\b[a-z]+\s+)(?:max|min)\.$", re.IGNORECASE)
_ENUMERATOR = re.compile(r"\W*(?:[A-Z]?\d{1,2}|[a-z])\.")
_NEXT = re.compile(r"\s*(\S)")
_BULLET = re.compile(r"\s*(?:[•◦▪‣]|-[ ](?=[A-Z$]))")
_LONGEST_ABBREVIATION = 24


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
        """A hash of the exact text, as a `background` line of format 1 has it."""
        return sha256(self.text.encode()).hexdigest()[:8]


@lru_cache(maxsize=20_000)
def split_sentences(paragraph: str) -> tuple[Span, ...]:
    cuts = [0]
    for match in _BOUNDARY.finditer(paragraph):
        if not match["kept"] and _ends_a_sentence(paragraph, cuts[-1], match.end()):
            cuts.append(match.end())
    if len(cuts) == 1 and _is_a_rule_a_line(paragraph):
        cuts += [match.end() for match in LINE_END.finditer(paragraph)]
    ends = [*cuts[1:], len(paragraph)]
    starts = (bullet.end() if (bullet := _BULLET.match(paragraph, cut)) else cut for cut in cuts)
    spans = (
        trimmed(paragraph, Span(*cut)) for cut in zip(starts, ends, strict=True) if cut[0] < cut[1]
    )
    return tuple(span for span in spans if any(map(_says_something, span.of(paragraph))))


def _says_something(character: str) -> bool:
    """Whether it is a letter, a digit or a symbol such as ❌, which is as good as a word."""
    return character.isalnum() or unicodedata.category(character) == "So"


def trimmed(text: str, span: Span) -> Span:
    piece = span.of(text).lstrip()
    start = span.end - len(piece)
    return Span(start, start + len(piece.rstrip()))


def _ends_a_sentence(paragraph: str, start: int, end: int) -> bool:
    tail = paragraph[max(start, end - _LONGEST_ABBREVIATION) : end]
    following = match[1] if (match := _NEXT.match(paragraph, end)) else ""
    if _NEVER_LAST.search(tail) or _ENUMERATOR.fullmatch(paragraph, start, end):
        return False
    if _BEFORE_A_NUMBER.search(tail):
        return not following.isdigit()
    return following.isupper() or not _SOMETIMES_LAST.search(tail.rstrip(")"))


def _is_a_rule_a_line(paragraph: str) -> bool:
    """Whether these are notes with no full stops, in which each line starts with a capital."""
    lines = LINE_END.split(paragraph)
    return not paragraph.rstrip().endswith((".", "?", "!", ":")) and all(
        re.match(r"\W*[A-Z][a-z]", line) for line in lines
    )
