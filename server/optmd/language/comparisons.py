"""Sentences that set one thing against another: "at least twice as many cakes as loaves"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from optmd.language.cues import (
    OPPOSITE,
    Cue,
    Limit,
    comparative_bound,
    cues_of,
    is_conditional,
    limits_of,
    refers_back,
    subject_start,
)
from optmd.language.quantities import Quantity
from optmd.language.words import Phrase

_SPLIT = re.compile(
    r"\b(?:as \w+|more|fewer|less) (?:[^\s,;]+ ){1,12}?(?:as|than)(?![^ ])"
    r"|\bas many (?:[^\s,;]+ ){1,5}?and\b"
)
_NUMBER_OF = re.compile(
    r"\bthe (?:number|amount) of (?:[^\s,;]+ ){1,6}?(?:as|than|to that|compared)\b"
)
_SHARE_VERB = re.compile(r"\b(?:be|is|are|comes? from|go(?:es)? (?:to|on|into)|to(?= be))(?![^ ])")
_RATIO_OF = re.compile(r"\bratio (?:of|between) (?:[^\s,;]+ ){1,8}?(?:to|and)\b")
_FEWER = ("fewer", "less")


@dataclass(frozen=True)
class Comparison:
    """A rule of the form `subject sense factor × object`. Ranges count words."""

    phrase: Phrase
    cue: Cue
    subject: range
    object: range
    at: int | None = None  # The factor's place.
    lead: range = range(0)  # Where the subject may be instead: "Ann has as many cats as Bo".
    # In "at least 1 nurse for every 5 beds". It is a plain limit unless both are variables.
    per: float | None = None

    @property
    def quantity(self) -> Quantity | None:
        return None if self.at is None else self.phrase.amount(self.at)

    @property
    def is_share(self) -> bool:
        """Whether the factor is a share, so that the subject may be a part of the object."""
        return self.quantity is not None and self.quantity.form == "share" and not self.is_change

    @property
    def is_change(self) -> bool:
        """Whether the factor is a change, as in "20% more than" and "20% less than"."""
        quantity = self.quantity
        return quantity is not None and quantity.unit == "%" and len(quantity.readings) > 2

    @property
    def factor(self) -> float:
        if self.quantity is None:
            return 1.0
        if self.per:
            return self.quantity.value / self.per
        # "20% more" has 1.2 as its last reading, and "20%" has 0.2.
        return self.quantity.readings[-1] if self.quantity.unit == "%" else self.quantity.value

    @property
    def words(self) -> range:
        places = [*self.cue.words, *([] if self.at is None else [self.at])]
        return range(min(places), max(places) + 1)


@lru_cache(maxsize=20_000)
def comparisons_of(phrase: Phrase) -> tuple[Comparison, ...]:
    found = [*_with_factor(phrase), *_without_factor(phrase), *_for_every(phrase)]
    return tuple(
        # "At least 20% less" is at most 0.8 times.
        replace(each, cue=replace(each.cue, sense=OPPOSITE[each.cue.sense]))
        if each.is_change and each.factor < 1
        else each
        for each in found
        if each.cue.sense != "?" and not (each.is_share and _is_of_the_rest(each))
    )


def _is_of_the_rest(share: Comparison) -> bool:
    """Whether the share is of all but the subject, as in "60% must not be corn"."""
    words = range(share.words.stop, share.phrase.clause(share.words.stop).stop)
    return share.phrase.has("negation", words) or share.phrase.has("exception", words)


def _with_factor(phrase: Phrase) -> Iterator[Comparison]:
    for limit in limits_of(phrase):
        at, form = limit.at, limit.quantity.form
        clause = rule_around(phrase, at)
        ratio = next((r for r in phrase.matches(_RATIO_OF) if r.start < at), None)
        cue = limit.cue if limit.stated else None
        if form == "multiple" and phrase.has("per", range(at + 1, at + 2)):
            continue
        if cue is None:
            # "Must be twice" is an equation, which modellers often relax upwards.
            is_demanded = phrase.has("obligation", range(max(clause.start, at - 4), at))
            starts_a_sum = any(at <= each.words.start < clause.stop for each in cues_of(phrase))
            if form != "multiple" or not is_demanded or starts_a_sum or is_conditional(phrase, at):
                continue
            cue = Cue(range(at, at + 1), ">=", "implied")
        before = range(clause.start, min(cue.words.start, at))
        after = range(at + 1, clause.stop)
        splits = (*phrase.matches(_SPLIT), *phrase.matches(_NUMBER_OF))
        split = next((each for each in splits if each.start == at + 1), None)
        verbs = [verb for verb in phrase.matches(_SHARE_VERB) if verb.start in after]
        if ratio:
            rest = range(ratio.stop, min(cue.words.start, at))
            yield Comparison(phrase, cue, range(ratio.start + 2, ratio.stop - 1), rest, at)
        elif form == "ratio" and (to := next((n for n in before if phrase.text(n) == "to"), None)):
            yield Comparison(phrase, cue, range(before.start, to), range(to + 1, before.stop), at)
        elif form != "share" and (form != "multiple" or phrase.text(at + 1) in _FEWER):
            continue
        elif split and phrase.content(inner := range(split.start + 1, split.stop - 1)):
            yield Comparison(phrase, cue, inner, range(split.stop, clause.stop), at, before)
        elif form == "share" and verbs:
            part, whole = range(verbs[0].stop, clause.stop), range(at + 1, verbs[0].start)
            yield Comparison(phrase, cue, part, whole, at)
        elif form == "share" and phrase.text(at + 1) != "of" and not before:
            yield Comparison(phrase, cue, after, range(0), at)
        else:
            yield Comparison(phrase, cue, before, after, at)


def _without_factor(phrase: Phrase) -> Iterator[Comparison]:
    numbered = {limit.cue.words for limit in limits_of(phrase) if limit.cue}
    cues = [cue for cue in cues_of(phrase) if cue.words not in numbered and not cue.is_noun]
    for split in phrase.matches(_SPLIT):
        first, clause = split.start, rule_around(phrase, split.start)
        near = range(first - 3, clause.stop)
        is_numbered = any(at in near and _counts(phrase, at) for at in phrase.numbers)
        if is_numbered or phrase.text(first + 1) == "than" or is_conditional(phrase, first):
            continue
        if phrase.text(first) == "as":
            cue = next((cue for cue in cues if cue.words.stop == first), None)
            cues = [each for each in cues if each is not cue]
        else:
            sense = "<=" if phrase.text(first) in _FEWER else ">="
            cue = comparative_bound(phrase, Cue(range(first, first + 1), sense, strict=True))
        inner = range(first + 1, split.stop - 1)
        if cue:
            lead = range(clause.start, cue.words.start)
            yield Comparison(phrase, cue, inner, range(split.stop, clause.stop), lead=lead)
    for cue in cues:
        clause = rule_around(phrase, cue.words.start)
        rest = range(cue.words.stop, clause.stop)
        is_doubled = any(other.words.start == rest.start for other in cues_of(phrase))
        texts = phrase.texts(cue.words)
        is_adverb = texts[0] == "at" and texts[-1].startswith(("max", "min"))
        # In "10 units less than" the number is the limit.
        lead = range(cue.words.start - 2, cue.words.start + 1)
        is_offset = any(at in lead for at in phrase.numbers) and not phrase.has("verb", lead)
        has_an_amount = phrase.text(rest.start) == "#" or "by" in phrase.texts(rest)
        if not (is_offset or is_doubled or is_adverb or has_an_amount or refers_back(phrase, cue)):
            yield Comparison(phrase, cue, range(clause.start, cue.words.start), rest)
    for words in phrase.find("patterns.implication"):
        clause = phrase.clause(words.start)
        before, after = range(clause.start, words.start), range(words.stop, clause.stop)
        denials = phrase.has("negation", before), phrase.has("negation", after)
        if denials == (phrase.text(words.start) == "unless", False):
            yield Comparison(phrase, Cue(words, "<=", "implied"), before, after)


def _for_every(phrase: Phrase) -> Iterator[Comparison]:
    for limit in limits_of(phrase):
        if limit.cue is None or not limit.stated or limit.quantity.form not in ("digits", "word"):
            continue
        at, end = limit.at, rule_around(phrase, limit.at).stop
        for words in phrase.find("patterns.for_every")[:1]:
            per = phrase.amount(words.stop).value if phrase.text(words.stop) == "#" else 1
            if words.start < at:
                subject, other = range(at + 1, end), range(words.stop, limit.words.start)
            else:
                subject, other = range(at + 1, words.start), range(words.stop, end)
            if per and subject and other:
                yield Comparison(phrase, limit.cue, subject, other, at, per=per)


def _counts(phrase: Phrase, at: int) -> bool:
    """Whether the number belongs to a comparative, unlike the 2 of "type 2"."""
    return phrase.text(at + 1) in ("more", "fewer", "less", "as") or phrase.text(at - 1) == "than"


@lru_cache(maxsize=20_000)
def rule_around(phrase: Phrase, at: int) -> range:
    """The clause, cut at an "and" that starts another rule."""
    clause = phrase.clause(at)
    starts = [cue.words.start for cue in cues_of(phrase) if cue.words.start > at + 1]
    starts += [verb.start for verb in phrase.find("patterns.verb", range(at + 1, clause.stop))]
    later = (subject_start(phrase, start, at + 1) - 1 for start in starts if start in clause)
    stop = min((end for end in later if end > at), default=clause.stop)
    return range(subject_start(phrase, at), stop)


def is_complement(limit: Limit, names: frozenset[str]) -> bool:
    """Whether the limit counts the opposite of what the code's names do.

    "At least 2 days off" caps the days worked.
    """
    phrase = limit.phrase
    found = phrase.find("patterns.complement", rule_around(phrase, limit.at))
    return any(phrase.words[words.stop - 1].stem not in names for words in found)
