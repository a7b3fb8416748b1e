"""After a solve: slack, shadow prices and values, at the end of each sentence and block."""

from collections import defaultdict
from collections.abc import Iterator

from optmd.api.editor.view import View, touches
from optmd.solver import wording
from optmd.solver.answer import Answer, figure
from optmd.solver.child.solution import label_of
from optmd.text import Span

MOST_VALUES = 3


def hints_in(view: View, visible: Span) -> dict[int, str]:
    """The hint to show at each offset."""
    if not (answer := view.analysis.answer):
        return {}
    hints: dict[int, list[str]] = defaultdict(list)
    # Editors cut a long hint short, so values give way to anything else at the same place.
    for group in (_outcomes(answer), _values(answer)):
        taken = set(hints)
        for name, hint in group:
            anchor = view.pair.by_id.get(name or "")
            # Beside words that the code has not followed, a hint would pass for theirs.
            span = anchor and not anchor.stale and view.span_of(anchor)
            if span and touches(span, visible) and span.end not in taken:
                hints[span.end].append(hint)
    return {end: "; ".join(texts) for end, texts in hints.items()}


def _outcomes(answer: Answer) -> Iterator[tuple[str | None, str]]:
    for tightness in answer.tightness:
        if tightness.rows:
            yield tightness.anchor, wording.hint(tightness, answer.objective_unit)
    for goal in answer.objectives:
        if goal.value is not None:
            yield goal.anchor, f"{goal.name} = {wording.amount(goal.value, goal.unit)}"


def _values(answer: Answer) -> Iterator[tuple[str | None, str]]:
    for decision in answer.plan:
        if len(decision.values) <= MOST_VALUES:
            for key, value in decision.values.items():
                yield decision.anchor, f"{label_of(decision.name, key)} = {figure(value)}"
