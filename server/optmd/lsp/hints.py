"""After a solve: slack, shadow prices and values, at the end of each sentence and block."""

from collections import defaultdict
from collections.abc import Iterator

from lsprotocol import types

from optmd.lsp.analysis import touches
from optmd.lsp.editor import Editor
from optmd.solver import wording
from optmd.solver.answer import Answer, figure
from optmd.solver.child.solution import label_of

MOST_VALUES = 3


def inlay_hints(ls: Editor, params: types.InlayHintParams) -> list[types.InlayHint] | None:
    found = ls.find(params.text_document.uri)
    if not found or not (answer := found[0].answer):
        return None
    analysis, document = found
    visible = document.span(params.range)
    hints: dict[int, list[str]] = defaultdict(list)
    # Editors cut a long hint short, so values give way to anything else at the same place.
    for group in (_outcomes(answer), _values(answer)):
        taken = set(hints)
        for name, hint in group:
            anchor = analysis.pair.by_id.get(name or "")
            # Beside words that the code has not followed, a hint would pass for theirs.
            span = anchor and not anchor.stale and analysis.home_in(document, anchor)
            if span and touches(span, visible) and span.end not in taken:
                hints[span.end].append(hint)
    return [
        types.InlayHint(position=document.position(end), label="; ".join(texts), padding_left=True)
        for end, texts in hints.items()
    ]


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
