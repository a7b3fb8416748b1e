"""Whether a sentence that no anchor quotes reads as a rule of the model."""

from optmd.checks.matching.judge import numbers_used
from optmd.checks.matching.passage_context import text_index_of
from optmd.language.comparisons import comparisons_of
from optmd.language.cues import limits_of
from optmd.language.numbers import readings
from optmd.language.sentences import Sentence
from optmd.language.words import Phrase
from optmd.link.anchors import Pair
from optmd.problem.foreign_text import foreign_sentences


def reads_as_a_rule(pair: Pair, sentence: Sentence) -> bool:
    if sentence.kind == "table" or sentence.number in foreign_sentences(pair.problem):
        return False
    return _is_worded_as_one(text_index_of(pair).phrase(sentence), numbers_used(pair))


def _is_worded_as_one(phrase: Phrase, used: frozenset[float]) -> bool:
    limits = [
        limit
        for limit in limits_of(phrase)
        if limit.quantity.value
        and (limit.stated or (limit.quantity.form != "word" and limit.quantity.value != 1))
    ]
    unused = [limit for limit in limits if used.isdisjoint(readings(limit.quantity))]
    if comparisons_of(phrase) or any(limit.cue for limit in unused):
        return True
    # Every model uses a 1 somewhere, so that says nothing about "each gets exactly one".
    counts_one = any(limit.stated and limit.quantity.value == 1 for limit in limits)
    if (counts_one or phrase.has("demand")) and not phrase.has("question"):
        return True
    is_a_rate = phrase.has("separately") or phrase.has("per")
    if any(limit.stated for limit in limits) and (
        unused or not is_a_rate or phrase.has("prohibition")
    ):
        return True
    is_a_statement = len(phrase.content(range(len(phrase.words)))) > 2 or phrase.text(0) != "no"
    return (
        is_a_statement
        and phrase.has("prohibition")
        and (bool(unused) or not phrase.numbers)
        and not phrase.has("question")
    )
