"""Whether a sentence asks for the most or the least, and of what."""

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
            is_idiom = phrase.text(words.start - 1) == "at" and phrase.text(words.stop - 1) in (
                "most",
                "least",
            )
            if bounds.isdisjoint(words) and not is_idiom:
                after = range(words.start + 1, clause.stop)
                is_passive = (
                    not phrase.content(range(words.stop, clause.stop))
                    or phrase.text(words.start) == "as"
                )
                subject = (
                    range(max(clause.start, words.start - 5), words.stop) if is_passive else after
                )
                goals.append(Goal(phrase, sense, words, subject))
    # "Minimise" outranks a passing "the most".
    verbs = [goal for goal in goals if "imi" in phrase.text(goal.words.start)]
    return tuple(verbs or goals)
