"""The text asks for the most and the code for the least, or the other way round."""

from collections.abc import Iterator
from dataclasses import replace

from optmd.algebra import tree
from optmd.checks.finding import Finding, Repair
from optmd.checks.wording.coded import Coded, coded_in, words_in
from optmd.checks.wording.goals import Goal, goals_of
from optmd.checks.wording.scene import stage_of
from optmd.checks.wording.telling import place
from optmd.checks.wording.words import stem, word_set
from optmd.link.anchors import Anchor, Pair
from optmd.text import Edit

KINDS = ("objective",)
_VERBS = {"min": "minimise", "max": "maximise"}


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    goals = [goal for s in anchor.sentences for goal in goals_of(stage_of(pair).phrase(s))]
    objectives = [coded for coded in coded_in(pair, anchor) if coded.sense in _VERBS]
    if len(objectives) != 1 or len({goal.sense for goal in goals}) != 1:
        return
    (coded,), goal = objectives, goals[0]
    source = coded.source
    assert isinstance(source, tree.Objective)
    negated = _is_negated(pair, coded, goal)
    if negated is None or source.position or (source.sense == goal.sense) != negated:
        return
    words = goal.phrase.quote(goal.words)
    span = place(pair, anchor, goal.phrase, goal.words)
    does = f"{_VERBS[source.sense]}s" + " its negative" * negated
    turned = replace(source, sense="min" if source.sense == "max" else "max")
    start = words[:3].lower() in _VERBS and "imi" in words and not negated
    rewording = source.sense.capitalize() if words[0].isupper() else source.sense
    yield Finding(
        "objective-sense",
        "warning",
        f"The text says *{words}*; the code {does}.",
        problem_span=span,
        repair=Repair(
            f"{_VERBS[turned.sense].capitalize()}, as the text asks", ((source, turned),)
        ),
        rewording=Edit(span, rewording + words[3:]) if span and start else None,
    )


def _is_negated(pair: Pair, coded: Coded, goal: Goal) -> bool | None:
    """Minimising cost less revenue is a way to maximise profit. None where it is unclear."""
    if coded.terms and len({value > 0 for value in coded.terms.values()}) == 1:
        negative = max(coded.terms.values()) < 0
        return None if negative and coded.left else negative or _is_the_opposite(pair, coded, goal)
    if not coded.left or not coded.right:
        return not coded.left or _is_the_opposite(pair, coded, goal)
    added, taken = _leaning(pair, coded.left), _leaning(pair, coded.right)
    return (added - taken > 0) != (goal.sense == "max") if added != taken else False


def _is_the_opposite(pair: Pair, coded: Coded, goal: Goal) -> bool | None:
    """With sales fixed, the most profit is the least cost, so that is left alone."""
    is_of_costs = _leaning(pair, coded.left) < 0
    asks_for_gain = goal.phrase.content(goal.subject) & _stems("gains")
    return None if goal.sense == "max" and asks_for_gain and is_of_costs else False


def _leaning(pair: Pair, terms: tuple[tree.Expr, ...]) -> int:
    """1 for terms named as gains, -1 for losses."""
    words = words_in(pair, terms)
    return bool(words & _stems("gains")) - bool(words & _stems("losses"))


def _stems(name: str) -> set[str]:
    return {stem(word) for word in word_set(name)}
