"""The text asks for the most and the code for the least, or the other way round."""

from collections.abc import Iterator
from dataclasses import replace

from optmd.algebra import tree
from optmd.checks.finding import Finding, Repair
from optmd.checks.wording.coded import Coded, Side, coded_in
from optmd.checks.wording.goals import Goal, goals_of
from optmd.checks.wording.scene import stage_of
from optmd.checks.wording.telling import place
from optmd.checks.wording.words import stem_set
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
    negated = _is_negated(coded, goal)
    if negated is None or source.position or (source.sense == goal.sense) != negated:
        return
    # Names may excuse the opposite sense, but are too weak to accuse the right one.
    if negated and coded.left.terms and any(figure.name for figure in coded.figures):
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


def _is_negated(objective: Coded, goal: Goal) -> bool | None:
    """Minimising cost less revenue is a way to maximise profit. None where it is unclear."""
    added, taken = objective.left, objective.right
    if taken.variables and _worth(added) != _worth(taken):
        return (_worth(added) > _worth(taken)) != (goal.sense == "max")
    if not added.variables:
        return None if added.terms else True
    if objective.terms and max(objective.terms.values()) < 0:
        return None if any(figure.name for figure in objective.figures) else True
    # With sales fixed, the most profit is the least cost.
    asks_for_gain = goal.sense == "max" and goal.phrase.content(goal.subject) & stem_set("gains")
    return None if asks_for_gain and _worth(added) < 0 else False


def _worth(side: Side) -> int:
    """1 for terms named as gains, -1 for losses."""
    return bool(side.words & stem_set("gains")) - bool(side.words & stem_set("losses"))
