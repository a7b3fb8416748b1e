"""Whether a sentence that no anchor quotes reads as a rule of the model."""

from functools import lru_cache

from optmd.checks.wording.amounts import readings
from optmd.checks.wording.comparisons import comparisons_of
from optmd.checks.wording.cues import limits_of
from optmd.checks.wording.judge import numbers_used
from optmd.checks.wording.scene import stage_of
from optmd.checks.wording.words import Phrase, stems_of_name
from optmd.link.anchors import Pair
from optmd.problem.document import Sentence
from optmd.problem.language import foreign_sentences


def reads_as_a_rule(pair: Pair, sentence: Sentence) -> bool:
    """Not if it names nothing that the model has, as "invoices are due within 30 days" does not."""
    if sentence.kind == "table" or sentence.number in foreign_sentences(pair.problem):
        return False
    phrase = stage_of(pair).phrase(sentence)
    said = phrase.content(range(len(phrase.words)))
    return not said.isdisjoint(_topics(pair)) and _is_worded_as_one(phrase, numbers_used(pair))


@lru_cache(maxsize=2)
def _topics(pair: Pair) -> frozenset[str]:
    """The words of the script's names, of the tables, and of sentences that give its figures."""
    stage, used = stage_of(pair), numbers_used(pair)
    cells = (cell.text for table in pair.problem.tables for row in table.rows for cell in row)
    phrases = (
        phrase
        for number, phrase in enumerate(stage.phrases, 1)
        if stage.quoting.get(number)
        or any(phrase.amount(at).value in used for at in phrase.numbers)
    )
    names = map(stems_of_name, (*pair.script.symbols, *cells))
    return frozenset().union(*names, *(phrase.stems for phrase in phrases))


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
