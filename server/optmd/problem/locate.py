"""Finds a quote in the problem, whatever the white space.

Matching is by whole words and numbers, so "at most 40" is not found in "at most 400" or "40.5".
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from optmd.problem.document import Problem, Sentence
from optmd.text import Span

_TOKEN = re.compile(r"(?:(?<![\w)\]}%])[-−.](?=\d))?[^\W_]+(?:(?<=\d)[.,:/]\d+)*(?:(?<=\d)%)?|\S")


def locate(problem: Problem, quote: str, under: str | None = None) -> Span | None:
    """Of several matches, the first that is whole sentences, or else the first.

    `under` keeps to the text below that heading, for as long as there is such a heading.
    """
    index = _index(problem)
    tokens, _ = _tokens(quote)
    first = None
    for position in index.positions_of(tokens, under):
        span = index.span(position, len(tokens))
        if span.start in index.sentence_starts and span.end in index.sentence_ends:
            return span
        first = first or span
    if first is None and "> " in quote:
        # A person may copy the marks of a block quote along with its words.
        return locate(problem, quote.replace("> ", ""), under)
    return first


def sentences_at(problem: Problem, span: Span) -> tuple[Sentence, ...]:
    first = bisect_right(problem.sentences, span.start, key=lambda s: s.span.end)
    last = bisect_left(problem.sentences, span.end, key=lambda s: s.span.start)
    return problem.sentences[first:last]


@lru_cache(maxsize=40_000)
def _tokens(text: str) -> tuple[list[str], list[int]]:
    matches = list(_TOKEN.finditer(text))
    return [match[0] for match in matches], [match.start() for match in matches]


class _Index:
    def __init__(self, problem: Problem) -> None:
        self.tokens: list[str] = []
        self.starts: list[int] = []
        offset = 0
        for line in problem.visible.split("\n"):
            tokens, starts = _tokens(line)
            self.tokens += tokens
            self.starts += [start + offset for start in starts]
            offset += len(line) + 1
        self.positions: dict[str, list[int]] = defaultdict(list)
        for position, token in enumerate(self.tokens):
            self.positions[token].append(position)
        self.sentence_starts = {sentence.span.start for sentence in problem.sentences}
        self.sentence_ends = {sentence.span.end for sentence in problem.sentences}
        headings = [sentence for sentence in problem.sentences if sentence.kind == "heading"]
        edges = [*(bisect_left(self.starts, h.span.start) for h in headings), len(self.tokens)]
        self.sections: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for heading, section in zip(headings, pairwise(edges), strict=True):
            self.sections[heading.text].append(section)

    def positions_of(self, tokens: list[str], under: str | None) -> Iterator[int]:
        if not tokens:
            return
        counts = [len(self.positions.get(token, ())) for token in tokens]
        rarest = counts.index(min(counts))
        found = self.positions.get(tokens[rarest], [])
        for first, last in self.sections.get(under or "", [(0, len(self.tokens))]):
            for position in found[bisect_left(found, first + rarest) : bisect_left(found, last)]:
                start = position - rarest
                if self.tokens[start : start + len(tokens)] == tokens:
                    yield start

    def span(self, position: int, length: int) -> Span:
        last = position + length - 1
        return Span(self.starts[position], self.starts[last] + len(self.tokens[last]))


_index = lru_cache(maxsize=8)(_Index)
