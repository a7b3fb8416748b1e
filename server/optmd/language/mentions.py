"""Finds where a sentence names each variable, and which numbers it gives for each."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from optmd.algebra.polynomial import Var
from optmd.language.cues import is_listed, subject_start
from optmd.language.nouns import stem
from optmd.language.quantities import Quantity
from optmd.language.words import VOCABULARY, Phrase, word_set

# The variables that a sentence may be telling apart, each with the words of its name.
Family = tuple[tuple[Var, frozenset[str]], ...]
Topic = Mapping[str, float]  # The words around a number, each weighted by how much it says of it.

_SYNONYMS = {
    stem(word): meaning
    for meaning, words in VOCABULARY.entries["synonyms"].items()
    for word in (meaning, *words.split())
}
_JOINS = ("-", "of", "a")
_ATTACHES = ("per", "for", "on", "each", "from", "by", "in")
# How much a word says about a number, by where it stands.
_AFTER, _BEFORE, _IN_THE_LEAD = 1.0, 0.7, 0.35


class Mention(NamedTuple):
    var: Var
    words: range


@dataclass(frozen=True, eq=False)
class Rate:
    """A number that may be a variable's coefficient."""

    phrase: Phrase
    at: int
    owner: Var | None  # None where it may belong to any.
    topic: Topic

    @property
    def quantity(self) -> Quantity:
        return self.phrase.amount(self.at)

    @property
    def unit(self) -> str:
        last = self.phrase.amount(_last_of_bare_list(self.phrase, self.at))
        return self.quantity.unit or last.unit

    @cached_property
    def measure(self) -> frozenset[str]:
        """The words straight after the number: "kg of flour"."""
        return frozenset(word for word, weight in self.topic.items() if weight == _AFTER)


def synonym(word: str) -> str:
    """The word that stands for this stem in a topic."""
    return str(_SYNONYMS.get(word, word))


def affinity(one: Topic, other: Topic) -> float:
    """How alike two topics are: the dot product of their weights."""
    return sum(weight * other.get(word, 0) for word, weight in one.items())


@lru_cache(maxsize=20_000)
def mentions_in(phrase: Phrase, family: Family) -> tuple[Mention, ...]:
    """Each run of words that names exactly one variable of the family."""
    present = [(var, words) for var, words in family if words & phrase.stems]
    found: list[Mention] = []
    at = 0
    while present and at < len(phrase.words):
        runs = [(*_run(phrase, at, words), var, words) for var, words in present]
        longest = max(len(matched) for matched, *_ in runs)
        best = [run for run in runs if len(run[0]) == longest] if longest else []
        if len(best) > 1:
            # "Oil Max" is the whole of one name and a part of "Oil Max Pro".
            best = [run for run in best if run[0] == run[3]]
        if len(best) == 1 and _names_the_variable(
            phrase, range(at, best[0][1]), best[0][0], best[0][3]
        ):
            found.append(Mention(best[0][2], range(at, best[0][1])))
            at = best[0][1]
        else:
            at += 1
    return tuple(found)


def mentioned(phrase: Phrase, family: Family, within: range) -> frozenset[Var]:
    return frozenset(m.var for m in mentions_in(phrase, family) if m.words.stop - 1 in within)


def _run(phrase: Phrase, start: int, words: frozenset[str]) -> tuple[frozenset[str], int]:
    """The words of a name that stand in a row from `start`, and where they end."""
    matched: set[str] = set()
    end = start
    for at in range(start, len(phrase.words)):
        word = phrase.words[at]
        is_article = word.text == "a" and (not at or word.span.of(phrase.source) == "a")
        if word.stem in words and word.stem not in matched and not is_article:
            matched.add(word.stem)
            end = at + 1
            if word.quantity and at == start:
                return frozenset(), start
        elif not matched or word.text not in _JOINS or at > end + 1:
            break
    return frozenset(matched), end


def _names_the_variable(
    phrase: Phrase, run: range, matched: frozenset[str], name: frozenset[str]
) -> bool:
    """Whether the words name the variable, unlike the A of "6 mg of vitamin A"."""
    is_letter = all(len(word) == 1 for word in matched)
    if matched == name and not is_letter:
        return True
    is_an_actor = word_set("actors") & {phrase.text(run.stop - 1), phrase.text(run.stop)}
    if is_an_actor and len(matched) == 1 < len(name) and not is_letter:
        return False
    lead = phrase.texts(range(run.start - 4, run.start))
    if is_letter:
        return not (lead[0] == "#" and lead[2] == "of")
    return not (lead[1] == "#" and lead[3] == "of") or len(matched) > 1


@lru_cache(maxsize=20_000)
def amounts_in(phrase: Phrase, family: Family) -> tuple[int, ...]:
    """The numbers that are no part of a variable's name."""
    named = {at for mention in mentions_in(phrase, family) for at in mention.words}
    # The "one" of "a large one" is a pronoun.
    named |= {at for at in phrase.numbers if at - 1 in named and phrase.words[at].stem == "one"}
    return tuple(at for at in phrase.numbers if at not in named)


def _last_of_bare_list(phrase: Phrase, at: int) -> int:
    """The last number of a list such as "6, 4 and 5 minutes", whose words serve for all."""
    while True:
        later = at + 1 + (phrase.text(at + 1) == ",")
        later += phrase.text(later) == "and"
        if later == at + 1 or phrase.text(later) != "#":
            return at
        at = later


@lru_cache(maxsize=20_000)
def following(phrase: Phrase, family: Family, at: int) -> range:
    """The words that say what the number counts."""
    at = _last_of_bare_list(phrase, at)
    amounts = amounts_in(phrase, family)
    end = min([phrase.clause(at).stop, *(later for later in amounts if later > at)])
    joins = (n for n in range(at + 1, end) if phrase.text(n) in ("and", "or"))
    return range(at + 1, next(joins, end))


@lru_cache(maxsize=20_000)
def preceding(phrase: Phrase, family: Family, at: int) -> range:
    """The words that lead up to the number, or to the list that it is in."""
    earlier = [amount for amount in amounts_in(phrase, family) if amount < at]
    if earlier and is_listed(phrase, earlier[-1], at):
        return preceding(phrase, family, earlier[-1])
    start = following(phrase, family, earlier[-1]).stop if earlier else 0
    return range(min(max(start, subject_start(phrase, at)), at), at)


@lru_cache(maxsize=20_000)
def topic_of(phrase: Phrase, family: Family, at: int) -> Topic:
    lead = range(amounts_in(phrase, family)[0])
    topic = dict.fromkeys(topic_words(phrase, family, lead), _IN_THE_LEAD)
    topic |= dict.fromkeys(topic_words(phrase, family, preceding(phrase, family, at)), _BEFORE)
    topic |= dict.fromkeys(topic_words(phrase, family, following(phrase, family, at)), _AFTER)
    if unit := _SYNONYMS.get(stem(phrase.amount(at).unit)):
        topic[unit] = _AFTER
    return topic


def topic_words(phrase: Phrase, family: Family, within: range) -> Iterator[str]:
    named = {at for mention in mentions_in(phrase, family) for at in mention.words}
    for at in within:
        word = phrase.words[at]
        # The capital of "vitamin A" tells it from "vitamin D".
        is_letter = len(word.text) == 1 and at > 0 and word.span.of(phrase.source).isupper()
        is_label = word.quantity is not None and at not in phrase.numbers
        is_content = word.text[0].isalpha() and word.text not in word_set("empty")
        if at not in named and (is_letter or is_label or is_content):
            yield synonym(word.stem)


def rates_among(phrases: Sequence[Phrase], family: Family) -> list[Rate]:
    rates: list[Rate] = []
    order: tuple[Var, ...] = ()
    for phrase in phrases:
        rates += _rates_in(phrase, family, order if "respectively" in phrase.line else ())
        named = tuple(mention.var for mention in mentions_in(phrase, family))
        order = named if len(named) == len(set(named)) > 1 else order
    return rates


@lru_cache(maxsize=20_000)
def _rates_in(phrase: Phrase, family: Family, order: tuple[Var, ...]) -> tuple[Rate, ...]:
    """The rates of one sentence. A bare "respectively" refers to the variables in `order`."""
    amounts = [at for at in amounts_in(phrase, family) if not _counts_one_item(phrase, family, at)]
    listed = _paired_in_order(phrase, family, amounts, order)
    owners = {
        at: _owner(phrase, family, amounts, at) for at in amounts if at not in listed
    } | listed
    return tuple(Rate(phrase, at, owners[at], topic_of(phrase, family, at)) for at in amounts)


def _counts_one_item(phrase: Phrase, family: Family, at: int) -> bool:
    """Whether the number only counts one item, as in "to bake one cake takes 3 eggs"."""
    return phrase.amount(at).value == 1 and any(
        mention.words.start == at + 1
        or (mention.words.start == at + 3 and phrase.text(at + 2) == "of")
        for mention in mentions_in(phrase, family)
    )


def _paired_in_order(
    phrase: Phrase, family: Family, amounts: list[int], order: tuple[Var, ...]
) -> dict[int, Var | None]:
    """The variable of each number in paired lists: "loaves and cakes earn $2 and $3"."""
    mentions = mentions_in(phrase, family)
    groups: list[list[Mention]] = []
    for mention in mentions:
        gap = range(groups[-1][-1].words.stop, mention.words.start) if groups else range(0)
        is_joined = len(gap) <= 4 and any(phrase.text(at) in ("and", "or", ",") for at in gap)
        if is_joined and not any(groups[-1][0].words.start - 3 <= at < gap.stop for at in amounts):
            groups[-1].append(mention)
        else:
            groups.append([mention])
    lists: list[list[int]] = []
    for at in amounts:
        carries_on = lists and is_listed(phrase, lists[-1][-1], at)
        if carries_on and not mentioned(phrase, family, range(lists[-1][-1], at)):
            lists[-1].append(at)
        else:
            lists.append([at])
    is_respective = "respectively" in phrase.line
    owners: dict[int, Var | None] = dict.fromkeys(amounts) if is_respective else {}
    for numbers in lists:
        earlier = [group for group in groups if group[0].words.start < numbers[0]]
        named = [mention.var for mention in (earlier[-1:] or groups[:1] or [[]])[0]]
        if is_respective and not mentions:
            named = [*order]
        if len(set(named)) > 1:
            lead = range(numbers[0] - 2, numbers[0])
            is_shared = phrase.has("separately", lead) or "both" in phrase.line
            is_paired = len(named) == len(numbers) and (is_respective or not is_shared)
            # Later names speak for themselves: "For buns and pies: $2 a bun and $3 a pie".
            if is_paired or len(groups) == 1:
                owners |= zip(numbers, named, strict=True) if is_paired else dict.fromkeys(numbers)
    return owners


def _owner(phrase: Phrase, family: Family, amounts: list[int], at: int) -> Var | None:
    """The variable that a number is said of, going by the nearest mentions."""
    mentions = mentions_in(phrase, family)
    earlier = [mention for mention in mentions if mention.words.start < at]
    later = [mention for mention in mentions if mention.words.start > at]
    after = following(phrase, family, at) if _last_of_bare_list(phrase, at) == at else range(0)
    if later and later[0].words.start in after:
        start = later[0].words.start
        is_summed = {"plus", "minus", "+", "-"} & set(phrase.texts(range(at, start)))
        is_multiple = phrase.amount(at).form == "multiple"
        if is_multiple and is_summed and earlier:
            return earlier[-1].var
        link = phrase.texts(range(max(start - 3, at + 1), start))
        if not link or is_multiple or any(word in _ATTACHES for word in link):
            return later[0].var
    if not mentions:
        return None
    if mentions[0].words.start < amounts[0]:
        return earlier[-1].var
    # The sentence opened with a number, so names follow their numbers unless one leads this clause.
    if earlier and earlier[-1].words.start >= preceding(phrase, family, at).start > amounts[0]:
        return earlier[-1].var
    return later[0].var if later else None


def peers_of(present: Collection[Var], rates: Sequence[Rate]) -> tuple[Var, ...]:
    """Absent variables that the text describes in the same way as those present."""
    measures = frozenset().union(*(rate.measure for rate in rates if rate.owner in present))
    alike = (rate.owner for rate in rates if rate.measure & measures)
    return tuple(var for var in dict.fromkeys(alike) if var and var not in present)
