"""Finds a quote in the problem, whatever the layout and emphasis.

Matching is by whole words and numbers, so "at most 40" is not found in "at most 400" or "40.5".
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from optmd.caching import WeakAttribute, cached_on_owner
from optmd.language.quantities import Quantity, quantities_in
from optmd.language.sentences import Sentence
from optmd.problem.document import Problem
from optmd.problem.tokens import tokens_of, words_of
from optmd.text import Span


def locate(problem: Problem, quote: str, under: str | None = None) -> Span | None:
    """Of several matches, the first that is whole sentences, or else the first.

    `under` keeps to the text below that heading, for as long as there is such a heading.
    """
    if whole := _sentences(problem).named(quote, under):
        return whole.span
    index = _index(problem)
    tokens, _ = tokens_of(quote)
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


def headings_in(row: str) -> tuple[str, ...]:
    """The cells of a table's header row, in an order that moving a column does not change."""
    return tuple(sorted(filter(None, map(words_of, row.split("|")))))


class _Sentences:
    problem = WeakAttribute[Problem]()

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.by_words: dict[str | tuple[str, ...], list[Sentence]] = defaultdict(list)
        for sentence in problem.sentences:
            key = headings_in if sentence.kind == "table" else words_of
            self.by_words[key(sentence.text)].append(sentence)

    @cached_property
    def headings(self) -> set[str]:
        return {words_of(s.text) for s in self.problem.sentences if s.kind == "heading"}

    def named(self, quote: str, under: str | None) -> Sentence | None:
        found = self.by_words.get(words_of(quote), [])
        if "|" in quote:
            found = found or self.by_words.get(headings_in(quote), [])
        if under and words_of(under) in self.headings:
            found = [s for s in found if words_of(s.heading) == words_of(under)]
        # A heading may repeat the words of the sentence that was quoted.
        return min(found, key=lambda sentence: sentence.text != quote, default=None)


class _Index:
    def __init__(self, problem: Problem) -> None:
        self.tokens: list[str] = []
        self.spans: list[Span] = []
        offset = 0
        for line in problem.visible.split("\n"):
            tokens, spans = tokens_of(line)
            self.tokens += tokens
            self.spans += [Span(start + offset, end + offset) for start, end in spans]
            offset += len(line) + 1
        self.positions: dict[str, list[int]] = defaultdict(list)
        for position, token in enumerate(self.tokens):
            self.positions[token].append(position)
        self.sentence_starts = {sentence.span.start for sentence in problem.sentences}
        self.sentence_ends = {sentence.span.end for sentence in problem.sentences}
        headings = [sentence for sentence in problem.sentences if sentence.kind == "heading"]
        edges = [*(bisect_left(self.spans, (h.span.start,)) for h in headings), len(self.tokens)]
        self.sections: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for heading, section in zip(headings, pairwise(edges), strict=True):
            self.sections[words_of(heading.text)].append(section)

    def positions_of(self, tokens: list[str], under: str | None) -> Iterator[int]:
        if not tokens:
            return
        counts = [len(self.positions.get(token, ())) for token in tokens]
        rarest = counts.index(min(counts))
        found = self.positions.get(tokens[rarest], [])
        for first, last in self.sections.get(words_of(under or ""), [(0, len(self.tokens))]):
            for position in found[bisect_left(found, first + rarest) : bisect_left(found, last)]:
                start = position - rarest
                if self.tokens[start : start + len(tokens)] == tokens:
                    yield start

    def span(self, position: int, length: int) -> Span:
        return Span(self.spans[position].start, self.spans[position + length - 1].end)


@cached_on_owner
def _sentences(problem: Problem) -> _Sentences:
    return _Sentences(problem)


@cached_on_owner
def _index(problem: Problem) -> _Index:
    return _Index(problem)


def quantities_of(problem: Problem, sentence: Sentence) -> tuple[Quantity, ...]:
    return quantities_in(sentence.span.of(problem.visible), sentence.span.start)
