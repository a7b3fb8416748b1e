"""A sentence that no anchor quotes."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.checks.wording.amounts import readings
from optmd.checks.wording.comparisons import comparisons_of
from optmd.checks.wording.cues import limits_of
from optmd.checks.wording.judge import numbers_used
from optmd.checks.wording.scene import stage_of
from optmd.checks.wording.words import Phrase
from optmd.link.anchors import Pair
from optmd.link.drift import changes_of
from optmd.link.join import background_of
from optmd.problem.document import Sentence


def uncovered(pair: Pair) -> tuple[Sentence, ...]:
    """The sentences that are neither quoted nor known to be background."""
    if pair.script.seal:
        return tuple(s for c in changes_of(pair) if c.code == "uncovered-text" for s in c.sentences)
    known = {s for anchor in pair.anchors for s in anchor.sentences}
    known |= background_of(pair.problem, pair.script)
    sentences = pair.problem.sentences
    heading = {text for sentence in sentences for text in sentence.place}
    return tuple(
        sentence
        for sentence in sentences
        if sentence not in known
        and (
            sentence.kind != "heading"
            or (sentence.number > 1 and sentence.text not in heading and is_all_judged(pair))
            or _sets_a_limit(stage_of(pair).phrase(sentence))
        )
    )


def is_all_judged(pair: Pair) -> bool:
    """Each sentence was once read and found to be a rule or background, as when optmd writes."""
    script = pair.script
    if script.seal or script.background is not None:
        return True
    return bool(script.problem_path) and all(anchor.machine_written for anchor in pair.anchors)


def check_pair(pair: Pair) -> Iterator[Finding]:
    script = pair.script
    # With no script yet, or one that could not be read, every sentence would be reported.
    if script.seal or not script.blocks or not (sentences := uncovered(pair)):
        return
    if not (is_exact := is_all_judged(pair)):
        used = numbers_used(pair)
        stage = stage_of(pair)
        sentences = tuple(
            s for s in sentences if s.kind != "table" and _is_a_rule(stage.phrase(s), used)
        )
        message = "This looks like a rule, and nothing in the script implements it."
    else:
        message = "Nothing in the script implements this. Sync, or mark it as background."
    for sentence in sentences:
        yield Finding(
            "uncovered-text", "warning", message, problem_span=sentence.span, is_proved=is_exact
        )


def _sets_a_limit(phrase: Phrase) -> bool:
    return any(limit.stated for limit in limits_of(phrase))


def _is_a_rule(phrase: Phrase, used: frozenset[float]) -> bool:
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
