"""A sentence as a row of words, marks and numbers, and the vocabulary to search it with."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from optmd.language.nouns import stem, words_of
from optmd.language.quantities import Quantity, quantities_in
from optmd.language.sentences import Sentence
from optmd.language.vocabulary import Vocabulary
from optmd.limits import MAX_RULE_CHARACTERS
from optmd.text import Span, fold

VOCABULARY = Vocabulary(Path(__file__).with_name("vocabulary.toml"))
word_set = VOCABULARY.words
_TOKEN = re.compile(
    r"can(?=not\b|['’]t)|[^\W\d_]+(?=n['’]t)|n?['’]t\b|['’]s\b|<=|>=|\\[a-z]+"
    r"|[^\W_]+(?:_[^\W_]+)*|\.(?=\s*$)|[^\s.*`\"'“”‘’$#_]",
    re.IGNORECASE,
)
_SPELLINGS = {
    **dict.fromkeys(["n't", "n’t", "'t", "’t"], "not"),
    **dict.fromkeys(["≤", "\\le", "\\leq", "\\leqslant"], "<="),
    **dict.fromkeys(["≥", "\\ge", "\\geq", "\\geqslant"], ">="),
    **dict.fromkeys(["'s", "’s"], "s"),
    "wo": "will",
}
_SUBSCRIPT = re.compile(r"(?<=\b[A-Za-z])_(?=\d+\b)")  # X_1 is X1.
_NAME_PART = re.compile(r"[A-Z]+\d+|[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+")


class Word(NamedTuple):
    text: str  # In lower case; "#" for a number.
    stem: str
    span: Span
    quantity: Quantity | None = None


@cache
def stem_set(name: str) -> frozenset[str]:
    return frozenset(map(stem, word_set(name)))


@lru_cache(maxsize=50_000)
def stems_of_name(name: str, against: Literal["prose", "headings"] = "prose") -> frozenset[str]:
    """The stems of the words that tell an identifier, label or comment from others.

    Against prose, words such as "total" say nothing. Against a table's headings they tell
    "Total cost" from "Cost", and the digits of "co2" stay with their word.
    """
    if against == "headings":
        words = [word.casefold() for word in words_of(name.replace("#", " "))]
        kept = {stem(word) for word in words} - word_set("empty_in_headings")
        return frozenset(kept | ({"a"} & {*words[-1:]}))  # The A of "plant_a" is no article.
    return frozenset(
        stem(part.lower())
        for part in _NAME_PART.findall(_SUBSCRIPT.sub("", name))
        # A lone letter may tell two names apart, and the US of "US equity" is not "us".
        if len(part) == 1
        or part.lower() not in word_set("empty")
        or (part.isupper() and not name.isupper())
    )


@dataclass(frozen=True, eq=False)
class Phrase:
    """A sentence split into words. Spans count from the start of `source`; ranges count words."""

    source: str
    words: tuple[Word, ...]

    @cached_property
    def line(self) -> str:
        """The words with one space between them, for patterns to search."""
        return " ".join(word.text for word in self.words)

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(word.stem for word in self.words)

    @cached_property
    def numbers(self) -> tuple[int, ...]:
        """The positions of the amounts. The 4 of "week 4" is a name, and so is left out."""
        return tuple(at for at, w in enumerate(self.words) if w.quantity and not self._is_label(at))

    @cached_property
    def _breaks(self) -> list[int]:
        return [found.start for found in self.find("patterns.clause_end")]

    @cached_property
    def _found(self) -> dict[str, list[range]]:
        return {}

    def find(self, path: str, within: range | None = None) -> list[range]:
        """Each match of a pattern of the vocabulary, such as "patterns.negation"."""
        if path not in self._found:
            self._found[path] = list(self.matches(VOCABULARY.pattern(path)))
        found = self._found[path]
        return found if within is None else [each for each in found if each.start in within]

    def has(self, name: str, within: range | None = None) -> bool:
        return bool(self.find(f"patterns.{name}", within))

    def matches(self, expression: re.Pattern[str]) -> Iterator[range]:
        for match in expression.finditer(self.line):
            first = self.line.count(" ", 0, match.start())
            yield range(first, first + match[0].count(" ") + 1)

    def clause(self, at: int) -> range:
        before, after = bisect_left(self._breaks, at), bisect_right(self._breaks, at)
        start = self._breaks[before - 1] + 1 if before else 0
        return range(start, self._breaks[after] if after < len(self._breaks) else len(self.words))

    def text(self, at: int) -> str:
        return self.words[at].text if 0 <= at < len(self.words) else ""

    def texts(self, within: range) -> list[str]:
        return [self.text(at) for at in within]

    def amount(self, at: int) -> Quantity:
        quantity = self.words[at].quantity
        assert quantity is not None
        return quantity

    def content(self, within: range) -> frozenset[str]:
        """The stems of the words in the range that carry meaning."""
        words = (self.words[at] for at in within)
        empty = word_set("empty")
        return frozenset(w.stem for w in words if w.text[0].isalpha() and w.text not in empty)

    def span(self, within: range) -> Span:
        return Span(self.words[within.start].span.start, self.words[within.stop - 1].span.end)

    def span_in(self, sentence: Sentence, within: range) -> Span:
        """The words' place in the problem, given the sentence that they were read from."""
        return Span(*(sentence.span.start + end for end in self.span(within)))

    def quote(self, within: range) -> str:
        return fold(self.span(within).of(self.source))

    def _is_label(self, at: int) -> bool:
        if not self.amount(at).text.isdigit():
            return False
        if at >= 2 and self.text(at - 1) in ("to", "-") and self.words[at - 2].quantity:
            return self._is_label(at - 2)
        named = VOCABULARY.pattern("patterns.labelled").fullmatch(self.text(at - 1))
        return bool(named) and self.text(at - 2) not in ("a", "per", "each", "every", "#")


@lru_cache(maxsize=20_000)
def phrase_of(source: str) -> Phrase:
    """Splits a sentence. One past the limit, such as a pasted table, gets no words."""
    if len(source) > MAX_RULE_CHARACTERS:
        return Phrase(source, ())
    words: list[Word] = []
    position = 0
    for quantity in (*quantities_in(source), None):
        end = quantity.span.start if quantity else len(source)
        for match in _TOKEN.finditer(source, position, end):
            text = _SPELLINGS.get(match[0].lower(), match[0].lower())
            if text != "." or not quantity:
                words.append(Word(text, stem(_SUBSCRIPT.sub("", text)), Span(*match.span())))
        if quantity:
            words.append(Word("#", quantity.text.lower(), quantity.span, quantity))
            position = quantity.span.end
    return Phrase(source, tuple(words))
