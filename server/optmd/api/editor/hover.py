"""The same card on a sentence and on its code: meaning, maths, code, state and result."""

from collections.abc import Iterator

from optmd.api.analysis import Analysis
from optmd.api.editor.markup import plain, plain_lines, python, table
from optmd.api.editor.notices import spaced
from optmd.api.editor.view import View, touches
from optmd.checks.exact.broken_seal import what_changed
from optmd.checks.states import troubled
from optmd.findings import TEXT_WITHOUT_CODE
from optmd.language.lists import shortened
from optmd.link.anchors import Anchor
from optmd.link.drift.records import excerpt
from optmd.link.seals import reason_for
from optmd.problem.locate import sentences_at
from optmd.solver import wording
from optmd.solver.answer import Answer
from optmd.solver.tables import tables_of
from optmd.text import Span

MOST_CARDS = 4
MOST_LINES = 12
_CHECKERS = {"user": "accepted by you", "text": "every value traced to the text"}


def hover_at(view: View, offset: int) -> str:
    """Markdown, with a card for each anchor at the offset. Empty if there is nothing to say."""
    analysis, anchors = view.analysis, view.anchors_at(Span(offset, offset))
    cards = ["\n\n".join(_card(view, anchor)) for anchor in anchors[:MOST_CARDS]]
    if rest := anchors[MOST_CARDS:]:
        # The worst first, so that the cut never hides them.
        rest.sort(key=lambda anchor: analysis.states[anchor] == "aligned")
        named = [f"{spaced(anchor.id)} ({analysis.states[anchor]})" for anchor in rest]
        cards.append(plain(f"Also here: {shortened(named, 10)}."))
    if not (cards or view.is_script) and _lacks_code(analysis, offset):
        cards.append("**Not in the script**, so the plan takes no account of it.")
    return "\n\n---\n\n".join(cards)


def _lacks_code(analysis: Analysis, offset: int) -> bool:
    return any(
        finding.code in TEXT_WITHOUT_CODE
        and finding.problem_span
        and touches(finding.problem_span, Span(offset, offset))
        # A reworded title, or the title standing in for a sentence that is gone, lacks nothing.
        and all(
            s.kind != "heading" for s in sentences_at(analysis.pair.problem, finding.problem_span)
        )
        for finding in analysis.findings
    )


def _card(view: View, anchor: Anchor) -> Iterator[str]:
    analysis, meaning = view.analysis, view.meaning(anchor)
    yield f"**{plain(anchor.id)}** · {anchor.kind} · {_state_in_words(analysis, anchor)}"
    if changed := what_changed(analysis.pair, anchor):
        yield plain(f"The code has been edited. {changed}")
    # Its warning may stand far away, on a heading or a table.
    for finding in analysis.findings:
        if finding.change and anchor.id in finding.change.anchors and not anchor.stale:
            place = finding.problem_span.of(view.pair.problem.text) if finding.problem_span else ""
            yield plain(f"At “{excerpt(place)}”: " * bool(place) + finding.change.what)
    if view.is_script and anchor.sentences:
        yield "> " + plain(" ".join(sentence.text for sentence in anchor.sentences))
    yield plain(meaning.english)
    if anchor.assumed:
        yield plain(f"Assumed: {reason_for(anchor.block.marker)}")
    # A parameter's maths would only repeat its code.
    if meaning.maths and anchor.kind != "parameter":
        yield plain_lines(_first_lines(meaning.maths))
    yield python("\n".join(_first_lines(anchor.block.code)))
    if analysis.answer:
        yield from _result(analysis.answer, anchor)


def _state_in_words(analysis: Analysis, anchor: Anchor) -> str:
    state, seal = analysis.states[anchor], anchor.seal
    if seal and anchor.sealed and state in ("aligned", "unreadable"):
        return f"{state}, {_CHECKERS.get(seal.who) or f'checked by {plain(seal.who)}'}"
    if state == "unverified" and anchor.sealed:
        names = map(spaced, sorted(troubled(analysis.states) & analysis.pair.inputs(anchor)))
        return (
            f"**unverified**, since it uses {plain(', '.join(names))}, which must be settled first"
        )
    if state == "unverified":
        return "unverified, changed since it was checked" if seal else "unverified, never checked"
    return f"**{state}**"


def _result(answer: Answer, anchor: Anchor) -> Iterator[str]:
    if any(goal.anchor == anchor.id and goal.value is not None for goal in answer.objectives):
        yield plain(wording.headline(answer))
    for tightness in answer.tightness:
        if tightness.anchor == anchor.id and tightness.rows:
            yield "In the plan: " + plain_lines(wording.tightest(tightness, answer.objective_unit))
    own = tuple(decision for decision in answer.plan if decision.anchor == anchor.id)
    for plan in tables_of(Answer(answer.status, plan=own)):
        yield table(plan.columns, plan.rows[:MOST_LINES])
        if plan.footnote or len(plan.rows) > MOST_LINES:
            yield "Some rows are left out."


def _first_lines(text: str) -> list[str]:
    lines = text.split("\n")
    return [*lines[:MOST_LINES], "…"] if len(lines) > MOST_LINES + 1 else lines
