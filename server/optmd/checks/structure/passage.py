"""Searches what an anchor quotes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from optmd.caching import cached_on_owner, query
from optmd.language.nouns import head_of, plural, singular, words_of
from optmd.language.numbers import gives
from optmd.language.quantities import Quantity
from optmd.language.sentences import split_sentences
from optmd.language.vocabulary import Vocabulary, whole_words
from optmd.language.words import Phrase, phrase_of
from optmd.link.anchors import Anchor, Pair

_WORDING = Vocabulary(Path(__file__).with_name("wording.toml"))
known = _WORDING.words
# A sentence shared by more rules than this is a heading for them, and tells none of them apart.
MOST_SIBLINGS = 12


class Hit(NamedTuple):
    phrase: Phrase
    words: range

    @property
    def quote(self) -> str:
        return self.phrase.quote(self.words)

    @property
    def quantity(self) -> Quantity | None:
        """The first number in it."""
        return next(filter(None, (self.phrase.words[at].quantity for at in self.words)), None)

    @property
    def is_at_an_end(self) -> bool:
        """In the middle of a sentence, "each" may only describe the things that are added up."""
        return self.words.start < 3 or self.words.stop >= len(self.phrase.words) - 1

    def before(self) -> Quantity | None:
        """The nearest number before it."""
        earlier = reversed(self.phrase.words[: self.words.start])
        return next((word.quantity for word in earlier if word.quantity), None)

    def preceding(self) -> Quantity | None:
        """The number that it starts with, or else the nearest before it."""
        return self.phrase.words[self.words.start].quantity or self.before()


class Text:
    def __init__(self, *sources: str) -> None:
        self.phrases = [phrase_of(s.of(text)) for text in sources for s in split_sentences(text)]

    def all(self, name: str, /, **slots: str) -> Iterator[Hit]:
        expression = _WORDING.pattern(f"patterns.{name}", **slots)
        for phrase in self.phrases:
            yield from (Hit(phrase, words) for words in phrase.matches(expression))

    def find(self, name: str, /, **slots: str) -> Hit | None:
        return next(self.all(name, **slots), None)

    def mentions(self, slot: str) -> int:
        """How many times."""
        expression = whole_words(slot)
        return sum(len(expression.findall(phrase.line)) for phrase in self.phrases)

    def has_label(self, label: str) -> bool:
        """A label of one letter must be a capital, and not the article that opens a sentence."""
        if len(label) > 1:
            return bool(self.mentions(spelled(label)))
        lead = r"[^.]\W" if label in "AI" else r"\b"
        return any(
            re.search(rf"{lead}{re.escape(label)}\b(?!['’]\w\w|['’]m)", p.source)
            for p in self.phrases
        )

    @property
    def quantities(self) -> list[Quantity]:
        return [word.quantity for phrase in self.phrases for word in phrase.words if word.quantity]

    def states(self, value: float) -> bool:
        return any(gives(quantity, value, signed=False) for quantity in self.quantities)


def quoted(anchor: Anchor) -> Text:
    """The prose that the block answers to. It may bring a finding."""
    if focus := anchor.block.marker.attributes.get("focus"):
        return Text(focus)
    prose = (p for p in anchor.passages if all(s.kind != "table" for s in p.sentences))
    return Text(*(passage.quote for passage in prose))


def around(anchor: Anchor) -> Text:
    """The whole sentences and the block's own comments. They may only excuse."""
    return Text(*(sentence.text for sentence in anchor.sentences), *anchor.block.marker.comments)


@query
def siblings(pair: Pair, anchor: Anchor) -> list[Anchor]:
    """The other rules that quote one of its sentences, and may implement part of it."""
    by_sentence = _rules_by_sentence(pair)
    sharing = (
        other for s in anchor.sentences for other in by_sentence.get(s.number, [])[:MOST_SIBLINGS]
    )
    return [other for other in dict.fromkeys(sharing) if other is not anchor]


@cached_on_owner
def _rules_by_sentence(pair: Pair) -> dict[int, list[Anchor]]:
    found: dict[int, list[Anchor]] = {}
    for anchor in pair.anchors:
        for sentence in anchor.sentences if anchor.kind != "parameter" else ():
            found.setdefault(sentence.number, []).append(anchor)
    return found


def named_with(symbol: str, kind: str) -> bool:
    return not known(kind).isdisjoint(word.lower() for word in words_of(symbol))


def noun_slots(noun: str) -> dict[str, str]:
    head = head_of(noun).lower()
    return {"one": re.escape(head), "many": re.escape(plural(head))}


@lru_cache(maxsize=10_000)
def spelled(name: str) -> str:
    """A slot for a name or label as a sentence would have it, in the singular or the plural."""
    *start, last = phrase_of(name.replace("_", " ")).line.split() or [name.lower()]
    if whole := next(
        (w for w in known("calendar") if not start and len(last) > 2 and w.startswith(last)), None
    ):
        return f"(?:{last}|{whole}s?)"
    forms = "|".join(map(re.escape, dict.fromkeys([last, singular(last), plural(singular(last))])))
    return "".join(f"{re.escape(word)} (?:- )?" for word in start) + f"(?:{forms})"


def appears(name: str, text: str) -> bool:
    """A quick search of a whole problem, for a pattern that has no numbers or slots."""
    line = " ".join(re.findall(r"\w+", text.lower()))
    return bool(_WORDING.pattern(f"patterns.{name}").search(line))
