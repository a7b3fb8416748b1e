"""Finds where a sentence asks for the most or the least, and of what."""

from functools import lru_cache
from typing import NamedTuple

from optmd.language.cues import limits_of
from optmd.language.words import Phrase


class Goal(NamedTuple):
    phrase: Phrase
    sense: str
    words: range
    subject: range


@lru_cache(maxsize=20_000)
def goals_of(phrase: Phrase) -> tuple[Goal, ...]:
    bounds = {
        at for limit in limits_of(phrase) if limit.cue and limit.stated for at in limit.cue.words
    }
    goals = []
    for sense in ("max", "min"):
        for words in phrase.find(f"goals.{sense}"):
            clause = phrase.clause(words.start)
            texts = phrase.text(words.start - 1), phrase.text(words.stop - 1)
            if texts in (("at", "most"), ("at", "least")) or not bounds.isdisjoint(words):
                continue
            subject = range(words.start + 1, clause.stop)
            if phrase.text(words.start) == "as" or not phrase.content(
                range(words.stop, clause.stop)
            ):
                # The subject comes first in "keep the cost as low as possible".
                subject = range(max(clause.start, words.start - 5), words.stop)
            goals.append(Goal(phrase, sense, words, subject))
    # "Minimise" outranks a passing "the most".
    verbs = [goal for goal in goals if "imi" in phrase.text(goal.words.start)]
    return tuple(verbs or goals)
