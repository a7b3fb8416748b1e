"""The part of a problem that bears on one anchor, with no offsets, so that it can be a key."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

from optmd.algebra.polynomial import Var
from optmd.algebra.tree import Name
from optmd.caching import WeakAttribute, cached_on_owner
from optmd.checks.lookups import declarations, home_of
from optmd.checks.matching.row_summary import RowSummary, coded_in, numbers_in
from optmd.checks.memo import remembered
from optmd.language.comparisons import Comparison, comparisons_of
from optmd.language.cues import Limit, limits_of
from optmd.language.mentions import Family, mentions_in
from optmd.language.numbers import readings
from optmd.language.sentences import Sentence
from optmd.language.words import Phrase, phrase_of, stems_of_name
from optmd.link.anchors import Anchor, Pair
from optmd.text import Span

LARGEST_FAMILY = 12
_NEIGHBOURS = 20  # Sentences on each side of a passage in which its rates are looked for.
_LONGEST_NAMING_QUOTE = 5
_LABEL = re.compile(r"""name\s*=\s*["']([^"']*)""")


@dataclass(frozen=True)
class PassageContext:
    quoted: tuple[tuple[Phrase, Span], ...]  # Each sentence of the passage, and the part quoted.
    families: tuple[Family, ...]  # One for each of the block's `RowSummary`.
    around: tuple[Phrase, ...]  # Sentences that may give the variables' rates.
    taken: tuple[frozenset[float], ...]  # The numbers of all anchors that quote each sentence.
    shared: bool  # Another constraint quotes one of the sentences.
    settled: frozenset[Limit] = frozenset()  # Limits to pass over, since other rows have them.

    @cached_property
    def phrases(self) -> tuple[Phrase, ...]:
        return tuple(dict.fromkeys([*self.around, *(phrase for phrase, _ in self.quoted)]))

    @cached_property
    def limits(self) -> list[Limit]:
        return [
            limit
            for phrase, part in self.quoted
            for limit in limits_of(phrase)
            if part.overlaps(limit.quantity.span) and limit not in self.settled
        ]

    @cached_property
    def spoken(self) -> list[float]:
        """Each value that the passage's numbers may have in code."""
        return [value for limit in self.limits for value in readings(limit.quantity)]

    @cached_property
    def unused(self) -> list[Limit]:
        """The numbers that no anchor quoting the passage has."""
        return [
            limit
            for limit in self.limits
            if limit.quantity.value > 0
            and all(taken.isdisjoint(readings(limit.quantity)) for taken in self.taken)
        ]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [
            comparison
            for phrase, part in self.quoted
            for comparison in comparisons_of(phrase)
            if part.overlaps(phrase.span(comparison.words))
        ]


class TextIndex:
    """Sentence analysis shared by a pair's anchors."""

    pair = WeakAttribute[Pair]()

    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        visible = pair.problem.visible
        self.phrases = [phrase_of(s.span.of(visible)) for s in pair.problem.sentences]
        self.quoting: dict[int, list[Anchor]] = defaultdict(list)
        for anchor in pair.anchors:
            for sentence in anchor.sentences:
                self.quoting[sentence.number].append(anchor)
        self._taken: dict[int, frozenset[float]] = {}
        self._names: dict[Var, frozenset[str]] = {}
        scalars = [Var(each.name) for each in declarations(pair) if not each.sets]
        # In a small model, a sentence may be about any of the single variables.
        self.family = self._family(scalars if len(scalars) <= LARGEST_FAMILY else ())

    def phrase(self, sentence: Sentence) -> Phrase:
        return self.phrases[sentence.number - 1]

    def taken(self, sentence: Sentence) -> frozenset[float]:
        if sentence.number not in self._taken:
            quoting = self.quoting.get(sentence.number, ())
            numbers = (numbers_in(self.pair, anchor) for anchor in quoting)
            self._taken[sentence.number] = frozenset().union(*numbers)
        return self._taken[sentence.number]

    def scene(self, anchor: Anchor) -> PassageContext:
        quoted = tuple(
            (self.phrase(sentence), Span(*(end - sentence.span.start for end in passage.span)))
            for passage in anchor.passages
            for sentence in passage.sentences
            if passage.span and sentence.kind != "table"
        )
        families = tuple(map(self._family_with, _members(self.pair, anchor)))
        sentences = anchor.sentences
        around: list[Phrase] = []
        if any(families) and sentences:
            first, last = sentences[0].number - 1, sentences[-1].number
            around = self.phrases[
                max(min(first, last - 1) - _NEIGHBOURS, 0) : max(last, first) + _NEIGHBOURS
            ]
            if len(self.phrases) > 2 * _NEIGHBOURS:
                around = self._about(around, families)
        others = (o for sentence in sentences for o in self.quoting[sentence.number])
        return PassageContext(
            quoted,
            families,
            tuple(around),
            tuple(map(self.taken, sentences)),
            any(other is not anchor and other.kind == "constraint" for other in others),
        )

    def family_of(self, coded: RowSummary) -> Family:
        return self._family_with(_members_of(self.pair, coded))

    def _family_with(self, own: tuple[Var, ...]) -> Family:
        is_scalar = own and not any(var.key for var in own)
        return self.family if self.family and is_scalar else self._family(own)

    def _about(self, phrases: Iterable[Phrase], families: Iterable[Family]) -> list[Phrase]:
        """In a long problem, only sentences that name a variable in full."""
        names = {name for family in families for _, name in family}
        return [phrase for phrase in phrases if any(map(phrase.stems.issuperset, names))]

    def _family(self, members: Iterable[Var]) -> Family:
        return tuple((var, self._name(var)) for var in members)

    def _name(self, var: Var) -> frozenset[str]:
        if var not in self._names:
            symbol = self.pair.script.symbols[var.name]
            home = home_of(self.pair, var.name)
            sources = [Name(var.name).spelling, *map(str, var.key)]
            if not var.key and not any(len(word) > 1 for word in stems_of_name(var.name)):
                span = self.pair.script.span_of(symbol.statement)
                labels = _LABEL.findall(span.of(self.pair.script.text)) if span else []
                sources += [symbol.about, *labels, *(_naming_words(home) if home else ())]
            self._names[var] = stems_of_name(" ".join(sources))
        return self._names[var]


@cached_on_owner
def text_index_of(pair: Pair) -> TextIndex:
    return TextIndex(pair)


def _naming_words(anchor: Anchor) -> list[str]:
    marker = anchor.block.marker
    options = [marker.attributes.get("focus", ""), *marker.quotes]
    return [words for words in options if len(words.split()) <= _LONGEST_NAMING_QUOTE]


@remembered
def _members(pair: Pair, anchor: Anchor) -> tuple[tuple[Var, ...], ...]:
    return tuple(_members_of(pair, coded) for coded in coded_in(pair, anchor))


def _members_of(pair: Pair, coded: RowSummary) -> tuple[Var, ...]:
    """The variables of a short row whose names could tell them apart in a sentence."""
    own = tuple(coded.terms or ())
    if not 0 < len(own) <= LARGEST_FAMILY:
        return ()
    if not coded.repeats and len({var.name for var in own}) == 1 and len(own[0].key) == 1:
        keys = pair.evaluator.symbol(own[0].name)
        if isinstance(keys, Mapping) and len(keys) <= LARGEST_FAMILY:
            return tuple(Var(own[0].name, (key,)) for key in keys)
    return own


@lru_cache(maxsize=4096)
def as_used(family: Family, phrases: tuple[Phrase, ...]) -> Family:
    """The names as this text uses them: a word that it uses of all tells none apart."""
    spoken = frozenset().union(*(phrase.stems for phrase in phrases))
    names = {var: words & spoken for var, words in family}
    trimmed = tuple(names.items())
    for phrase in phrases:
        for first, second in combinations(mentions_in(phrase, trimmed), 2):
            one, other = ({phrase.words[at].stem for at in m.words} for m in (first, second))
            if first.var != second.var:
                # After "large ship", "ship" alone no longer means `small_ship`.
                if first.words.stop == second.words.start and other < names[second.var]:
                    names[first.var] |= other
            elif phrase.text(first.words.stop) in (":", ",", "(", "-") and one.isdisjoint(other):
                # After "three bags: dark and filter", "bags" no longer means `filter_bags`.
                names[first.var] -= one
    return tuple(names.items())
