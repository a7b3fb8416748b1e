"""The text asks for the most and the code for the least, or the other way round."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from optmd.algebra import tree
from optmd.algebra.terms import product_of
from optmd.checks.finding import Finding, Repair
from optmd.checks.lookups import all_statements, declarations, home_of, in_english
from optmd.checks.matching.messages import place
from optmd.checks.matching.passage_context import text_index_of
from optmd.checks.matching.row_summary import RowSummary, Side, coded_in, objective_of
from optmd.checks.structure.bounds import is_pointless
from optmd.language.goals import Goal, goals_of
from optmd.language.mentions import synonym
from optmd.language.words import stem_set
from optmd.link.anchors import Anchor, Pair
from optmd.text import Edit

CODE = "objective-sense"
_VERBS = {"min": "minimise", "max": "maximise"}
_MOST_COSTS_READ = 200


def check_pair(pair: Pair) -> Iterator[Finding]:
    for anchor in pair.anchors:
        is_readable = not (anchor.stale or anchor.block.unreadable)
        if anchor.kind == "objective" and is_readable and in_english(pair, anchor):
            yield from _of_objective(pair, anchor)
    if "ModelSense" not in pair.script.text and not any(
        isinstance(each, tree.Objective) for each in all_statements(pair)
    ):
        yield from _of_declared_costs(pair)


def _of_objective(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    goals = [goal for s in anchor.sentences for goal in goals_of(text_index_of(pair).phrase(s))]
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
    if not _is_understood(pair, coded, goal, source):
        return
    words = goal.phrase.quote(goal.words)
    span = place(pair, anchor, goal.phrase, goal.words)
    does = f"{_VERBS[source.sense]}s" + " its negative" * negated
    turned = replace(source, sense="min" if source.sense == "max" else "max")
    repair = Repair(f"{_VERBS[turned.sense].capitalize()}, as the text asks", ((source, turned),))
    start = words[:3].lower() in _VERBS and "imi" in words and not negated
    rewording = source.sense.capitalize() if words[0].isupper() else source.sense
    yield Finding(
        CODE,
        "warning",
        f"The text says *{words}*; the code {does}.",
        anchor.id,
        span,
        repair=repair,
        rewording=Edit(span, rewording + words[3:]) if span and start else None,
    )


def _of_declared_costs(pair: Pair) -> Iterator[Finding]:
    """`obj=` makes an objective with no statement of its own, which Gurobi minimises."""
    costly = [each for each in declarations(pair) if each.obj is not None]
    if not costly or pair.script.obstacle or any(a.block.unreadable for a in pair.anchors):
        return
    prose = (sentence for sentence in pair.problem.sentences if sentence.kind == "prose")
    asked = [(s, goal) for s in prose for goal in goals_of(text_index_of(pair).phrase(s))]
    if {goal.sense for _, goal in asked} != {"max"}:
        return
    (sentence, goal), anchor = asked[0], home_of(pair, costly[0].name)
    coded = objective_of(pair, _total_cost(pair, costly))
    if _is_negated(coded, goal) is False and _is_understood(pair, coded, goal, None):
        message = (
            f"The text says *{goal.phrase.quote(goal.words)}*; the code gives the objective with"
            " `obj=`, which Gurobi minimises. Set the model's `ModelSense` to `GRB.MAXIMIZE`."
        )
        span = goal.phrase.span_in(sentence, goal.words)
        yield Finding(CODE, "warning", message, anchor.id if anchor else None, span)


def _total_cost(pair: Pair, costly: list[tree.Declare]) -> tree.Expr:
    """One term for each variable, with the sign that its costs have on the data."""
    total: tree.Expr = tree.Const(0)
    for each in costly:
        costs = [column.obj for column in islice(pair.evaluator.columns(each), _MOST_COSTS_READ)]
        names = (name for name in tree.names_in(each.obj or each) if name in pair.script.symbols)
        term = product_of([(1, tree.Name(name)) for name in (*names, each.name)])
        total = tree.Arithmetic("+" if sum(costs) >= 0 else "-", total, term)
    return total


def _is_negated(objective: RowSummary, goal: Goal) -> bool | None:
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


def _is_understood(
    pair: Pair, coded: RowSummary, goal: Goal, source: tree.Objective | None
) -> bool:
    """Whether the goal speaks of what the code adds up. The least idle time is the most work."""
    phrase = goal.phrase
    subject = range(goal.words.stop, phrase.clause(goal.words.start).stop)
    subject = subject if phrase.content(subject) else goal.subject
    said = phrase.content(subject) - phrase.content(goal.words)
    natural, contrary = ("gains", "losses") if goal.sense == "max" else ("losses", "gains")
    turned = {phrase.words[w.stop - 1].stem for w in phrase.find("patterns.complement", subject)}
    if (turned | said & stem_set(contrary)) - coded.words:
        return False
    if _meanings(said | coded.left.words) & _meanings(stem_set(natural)):
        return True
    described = (each.stems for each in text_index_of(pair).phrases if each is not phrase)
    is_known = _meanings(said) <= _meanings(coded.words.union(*described))
    return is_known or is_pointless(pair, source)


def _meanings(stems: Iterable[str]) -> set[str]:
    return set(map(synonym, stems))
