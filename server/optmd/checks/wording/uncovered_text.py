"""A sentence that no anchor quotes."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.checks.matching.passage_context import text_index_of
from optmd.checks.matching.unquoted_rules import reads_as_a_rule
from optmd.language.cues import limits_of
from optmd.language.sentences import Sentence
from optmd.language.words import Phrase
from optmd.link.anchors import Pair
from optmd.link.drift.changes import changes_of
from optmd.link.join import background_of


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
            or _sets_a_limit(text_index_of(pair).phrase(sentence))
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
        sentences = tuple(s for s in sentences if reads_as_a_rule(pair, s))
        message = "This looks like a rule, and nothing in the script implements it."
    else:
        message = "Nothing in the script implements this. Sync, or mark it as background."
    for sentence in sentences:
        yield Finding(
            "uncovered-text", "warning", message, problem_span=sentence.span, is_proved=is_exact
        )


def _sets_a_limit(phrase: Phrase) -> bool:
    return any(limit.stated for limit in limits_of(phrase))
