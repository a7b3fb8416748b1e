"""Finds the words, such as "at most", that make each number of a sentence a bound."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from optmd.language.quantities import Quantity
from optmd.language.words import VOCABULARY, Phrase, word_set

OPPOSITE = {"<=": ">=", ">=": "<=", "==": "=="}
_BETWEEN = re.compile(r"\bbetween # (?:[^\s#]+ ){0,3}?and #")
_RANGE = re.compile(r"# (?:to|-|–) #")
_FARTHEST_CUE = 14
_LONGEST_UNIT = 4


@dataclass(frozen=True)
class Cue:
    """Words that give the sense of a bound."""

    words: range
    sense: str  # "<=", ">=" or "==", after any negation; "?" where the words leave it open.
    # "stated" by "at most", "implied" by "available" or "needs", "owned" by "we have".
    strength: Literal["stated", "implied", "owned"] = "stated"
    strict: bool = False
    is_noun: bool = False


@dataclass(frozen=True)
class Limit:
    """A number that a constraint may have as its limit."""

    phrase: Phrase
    at: int
    cue: Cue | None

    @property
    def quantity(self) -> Quantity:
        return self.phrase.amount(self.at)

    @property
    def stated(self) -> bool:
        return self.cue is not None and self.cue.strength == "stated"

    @property
    def is_factor(self) -> bool:
        return self.quantity.form in ("share", "multiple", "ratio")

    @property
    def is_supply(self) -> bool:
        """Whether it is said to be available: then it is no rate, and its users share it."""
        return self.cue is not None and self.phrase.has("available_after", self.cue.words)

    @property
    def words(self) -> range:
        """The positions of the number, and of its cue where that is close."""
        if self.cue is None or not self.stated or abs(self.cue.words.start - self.at) > 6:
            return range(self.at, self.at + 1)
        return range(min(self.at, self.cue.words.start), max(self.at + 1, self.cue.words.stop))


@lru_cache(maxsize=20_000)
def cues_of(phrase: Phrase) -> tuple[Cue, ...]:
    """The cues of a sentence. Of two that overlap, as in "less than or equal to", the longer."""
    found = [
        (words, kind, sense)
        for kind in ("plain", "inclusive", "strict", "noun")
        for sense in VOCABULARY.entries["cues"][kind]
        for words in phrase.find(f"cues.{kind}.{sense}")
    ]
    cues: list[Cue] = []
    for words, kind, sense in sorted(found, key=lambda each: (each[0].start, -len(each[0]))):
        if cues and words.start < cues[-1].words.stop:
            continue
        if kind == "noun" and _is_a_name_or_unit(phrase, words):
            continue
        is_waived = phrase.has("waiver", range(phrase.clause(words.start).start, words.start))
        if is_waived or is_conditional(phrase, words.start):
            cues.append(Cue(words, "?"))
        elif kind in ("plain", "noun"):
            cues.append(Cue(words, sense, is_noun=kind == "noun"))
        else:
            after = cues[-1].words.stop if cues else 0
            cues.append(
                comparative_bound(phrase, Cue(words, sense, strict=kind == "strict"), after)
            )
    return tuple(cues)


def comparative_bound(phrase: Phrase, cue: Cue, after: int = 0) -> Cue:
    """The bound that a comparative such as "more than" sets, after any negation.

    It sets one only when it is denied or demanded. Otherwise its sense is "?".
    """
    start = cue.words.start
    scope = range(subject_start(phrase, start, after), start)
    if negations := phrase.find("patterns.negation", scope):
        is_double = sum(phrase.text(words.start) != "nor" for words in negations) > 1
        # People mean either thing by "must not fall short by less than 5".
        is_double = is_double or (phrase.text(start - 1) == "by" and cue.sense == "<=")
        if is_double or phrase.text(negations[0].stop) == "only":
            return Cue(cue.words, "?")
        first = negations[0].start if negations[0].stop >= start - 1 else start
        # The "not" of "cannot" and "can't" is quoted with its verb.
        first -= first > 0 and phrase.words[first - 1].span.end == phrase.words[first].span.start
        return Cue(range(first, cue.words.stop), OPPOSITE[cue.sense], strict=False)
    rest = range(cue.words.stop, phrase.clause(start).stop)
    if phrase.has("refusal", rest):
        return Cue(cue.words, OPPOSITE[cue.sense])
    opens_with_not = phrase.has("negation", range(1)) and not after
    denied_elsewhere = opens_with_not or phrase.has("negation", rest)
    is_symbol = not phrase.text(start).isalpha()
    demanded = is_symbol or phrase.has("obligation", range(scope.start, start + 1))
    return cue if demanded and not denied_elsewhere else Cue(cue.words, "?")


def subject_start(phrase: Phrase, at: int, after: int = 0) -> int:
    """The start of the clause, taking "and" as a break when a rule stands on each side of it."""
    start = phrase.clause(at).start
    for position in range(at - 1, start, -1):
        if phrase.text(position) == "and":
            earlier = range(start, position)
            has_a_number = any(n in earlier for n in phrase.numbers)
            if after > start or has_a_number or phrase.has("verb", earlier):
                return position + 1
    return start


def is_conditional(phrase: Phrase, at: int) -> bool:
    """Whether the word is in a condition: "if we make more than 40" sets no limit."""
    before = range(phrase.clause(at).start, at)
    if not phrase.has("condition", before) or phrase.has("question", range(at, len(phrase.words))):
        return False
    # With no comma, a second subject or a "must" shows that the condition has ended.
    return len(phrase.find("patterns.pronoun", before)) < 2 and not phrase.has("obligation", before)


@lru_cache(maxsize=20_000)
def limits_of(phrase: Phrase) -> tuple[Limit, ...]:
    """A Limit for each number of the sentence."""
    limits: list[Limit] = []
    edges = (-1, *phrase.numbers, len(phrase.words))
    for previous, at, following in zip(edges, edges[1:], edges[2:], strict=False):
        cue = (
            _cue_before(phrase, previous, at)
            or _cue_after(phrase, at, following)
            or _range_end(phrase, at)
        )
        is_multiple = phrase.amount(at).form == "multiple"
        if cue is None and limits and is_listed(phrase, previous, at) and not is_multiple:
            cue = limits[-1].cue
        limits.append(Limit(phrase, at, cue or _implied(phrase, previous, at)))
    return tuple(
        limit if limit.cue and limit.cue.sense != "?" else replace(limit, cue=None)
        for limit in limits
    )


def is_listed(phrase: Phrase, previous: int, at: int) -> bool:
    """Whether the number carries on a list: "at least 4 loaves and 6 cakes"."""
    position = at - 1
    while phrase.text(position) in word_set("fillers") - {"is", "are", "be", "total"}:
        position -= 1
    if phrase.text(position) not in ("and", "or", ","):
        return False
    return phrase.clause(previous).stop >= position - 1 and (
        (phrase.amount(previous).form == "clock") == (phrase.amount(at).form == "clock")
    )


def _cue_before(phrase: Phrase, previous: int, at: int) -> Cue | None:
    for words in phrase.matches(_BETWEEN):
        if at in (words.start + 1, words.stop - 1) and not is_conditional(phrase, at):
            return Cue(words, ">=" if at == words.start + 1 else "<=")
    if phrase.text(at - 1) == "by" and phrase.amount(at).form == "clock":
        return Cue(range(at - 1, at), "<=")
    cue = next((cue for cue in reversed(cues_of(phrase)) if previous < cue.words.stop <= at), None)
    if cue is None:
        return None
    gap = phrase.texts(range(cue.words.stop, at))
    if "by" in gap:
        return None
    if all(word in word_set("fillers") or word == ":" for word in gap):
        return cue
    in_another_clause = phrase.clause(cue.words.start).stop < at - 1 or "and" in gap[-3:]
    if in_another_clause or len(gap) > _FARTHEST_CUE:
        return None
    is_adverb = phrase.text(cue.words.start) == "at" and len(gap) == 1
    is_linked = gap[-1] in word_set("links") and (cue.is_noun or gap[-1] == "of")
    is_goal = cue.is_noun and phrase.has("question", range(phrase.clause(at).start, at))
    return cue if is_adverb or (is_linked and not is_goal) else None


def _cue_after(phrase: Phrase, at: int, following: int) -> Cue | None:
    if (symbol := phrase.text(at + 1)) in ("<=", ">=") and phrase.text(at - 1) not in ("+", "-"):
        return Cue(range(at + 1, at + 2), OPPOSITE[symbol])
    near = range(at + 1, min(at + 1 + _LONGEST_UNIT, following))
    for sense in ("<=", ">="):
        for words in phrase.find(f"cues.after.{sense}", near):
            between = set(phrase.texts(range(at, words.start)))
            leads_on = words.stop == following or phrase.text(words.stop) == "of"
            if not (leads_on or between & {"and", "but", "a", "the", "with", "for"}):
                is_unit = len(words) == 1 and _is_a_name(phrase, words)
                return None if is_unit or is_conditional(phrase, at) else Cue(words, sense)
    later = (cue for cue in cues_of(phrase) if at < cue.words.start < following)
    return next((cue for cue in later if refers_back(phrase, cue)), None)


def refers_back(phrase: Phrase, cue: Cue) -> bool:
    """Whether the cue's number came earlier: "they ordered 90; we cannot go under that"."""
    after = range(cue.words.stop, phrase.clause(cue.words.start).stop)
    return phrase.texts(after) in (["that"], ["this"], ["it"])


def _range_end(phrase: Phrase, at: int) -> Cue | None:
    """The cue that a range gives its ends: "2 to 3 markers" suggests a least and a most."""
    for words in phrase.matches(_RANGE):
        low, high = words.start, words.stop - 1
        is_rising = phrase.amount(low).value < phrase.amount(high).value
        if at in (low, high) and is_rising and phrase.text(low - 1) != "from":
            return Cue(words, ">=" if at == low else "<=", "implied")
    return None


def _implied(phrase: Phrase, previous: int, at: int) -> Cue | None:
    """The cue that a word such as "has" or "needs" gives a number that has no stated one."""
    if is_conditional(phrase, at) or phrase.amount(at).form not in ("digits", "word"):
        return None
    before = range(max(subject_start(phrase, at), previous + 1), at)
    last = at
    for later in phrase.numbers:
        if later > last and is_listed(phrase, last, later):
            last = later
    after = range(at + 1, next((n for n in phrase.numbers if n > last), len(phrase.words)))
    after = range(after.start, min(after.stop, phrase.clause(last).stop))
    # In "a 40 hour week" the number only describes.
    describes = phrase.text(at - 1) in ("a", "an") and phrase.amount(at).unit.isalpha()
    if describes or phrase.has("negation", before):
        return None
    cue = _nearest_implied(phrase, before, after)
    # What is demanded to be available is a floor.
    is_demanded = cue is not None and cue.sense == "<=" and phrase.has("obligation", before)
    return None if is_demanded else cue


def _nearest_implied(phrase: Phrase, before: range, after: range) -> Cue | None:
    found = [
        Cue(words, sense, "owned" if kind == "owned" else "implied")
        for kind in ("implied", "owned")
        for sense in VOCABULARY.entries["cues"][kind]
        for words in phrase.find(f"cues.{kind}.{sense}", before)
        if kind != "owned"
        or set(phrase.texts(range(words.stop, before.stop))) <= word_set("fillers") | {"got"}
    ]
    nearest = max(found, key=lambda cue: (cue.words.stop, len(cue.words)), default=None)
    if nearest is None or nearest.strength == "owned":
        for name, sense in (("available_after", "<="), ("needed_after", ">=")):
            for words in phrase.find(f"patterns.{name}", after):
                return Cue(words, sense, "implied")
        if phrase.has("to_be_served", after):
            return None
    return nearest


def _is_a_name_or_unit(phrase: Phrase, words: range) -> bool:
    """Whether it is the "min" of "15 min" or the "Max" of "Oil Max", which bound nothing."""
    return phrase.text(words.start - 1) in ("#", "/") or _is_a_name(phrase, words)


def _is_a_name(phrase: Phrase, words: range) -> bool:
    return phrase.text(words.start - 1).isalpha() and phrase.quote(words).istitle()
