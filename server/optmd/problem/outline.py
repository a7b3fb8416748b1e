"""What each paragraph stands under: its headings, and the lines that lead in to it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from optmd.problem.tokens import words_of

_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]*[^*_.?!]\1:?")
_BELOW_ANY_HEADING = 7


class Paragraph(NamedTuple):
    kind: Literal["prose", "heading", "table"]
    level: int  # A heading's level. Otherwise how many lists it is inside.
    sentences: Sequence[str]


def places_of(paragraphs: Sequence[Paragraph]) -> list[tuple[str, ...]]:
    """For each paragraph, outermost first. The title is left out, since all stands under it."""
    levels = [_level_as_heading(paragraphs, at) for at in range(len(paragraphs))]
    has_title = bool(levels) and 0 < levels[0] < min(filter(None, levels[1:]), default=9)
    headings: dict[int, str] = {}
    sections = []
    for at, (paragraph, level) in enumerate(zip(paragraphs, levels, strict=True)):
        if level:
            headings = {above: text for above, text in headings.items() if above < level}
        sections.append(tuple(headings.values()))
        if level and not (has_title and at == 0 and paragraph.kind == "heading"):
            headings[level] = paragraph.sentences[0]

    leads = [at for at in range(len(paragraphs)) if not levels[at] and _leads_in(paragraphs, at)]
    # With no colon, a lead-in counts only where it tells two lists, or like tables, apart.
    likes = {at: (sections[at], _looks(paragraphs[at + 1])) for at in leads}
    count = Counter(likes.values())
    telling = {at for at in leads if _ends_in_colon(paragraphs[at]) or count[likes[at]] > 1}
    places = []
    lead_ins: dict[int, str] = {}
    for at, paragraph in enumerate(paragraphs):
        depth = 0 if levels[at] else paragraph.level + (paragraph.kind == "table")
        lead_ins = {above: text for above, text in lead_ins.items() if above < depth}
        places.append((*sections[at], *lead_ins.values()))
        if paragraph.kind == "prose" and (depth or at in telling):
            lead_ins[depth] = paragraph.sentences[-1]
    return places


def _looks(paragraph: Paragraph) -> str:
    return words_of(paragraph.sentences[0]) if paragraph.kind == "table" else "list"


def _ends_in_colon(paragraph: Paragraph) -> bool:
    return words_of(paragraph.sentences[-1]).endswith(":")


def _leads_in(paragraphs: Sequence[Paragraph], at: int) -> bool:
    """A paragraph straight before a list or a table."""
    own, *following = paragraphs[at : at + 2]
    return (own.kind, own.level) == ("prose", 0) and any(
        each.kind == "table" or (each.kind == "prose" and each.level > 0) for each in following
    )


def _level_as_heading(paragraphs: Sequence[Paragraph], at: int) -> int:
    """People also head paragraphs with a bold line, or one such as "In winter:". 0 for others."""
    paragraph = paragraphs[at]
    if paragraph.kind == "heading":
        return paragraph.level
    if paragraph.kind == "table" or paragraph.level or len(paragraph.sentences) > 1:
        return 0
    if _ends_in_colon(paragraph):
        return 0 if _leads_in(paragraphs, at) else _BELOW_ANY_HEADING
    return _BELOW_ANY_HEADING if _BOLD_LINE.fullmatch(paragraph.sentences[0]) else 0
