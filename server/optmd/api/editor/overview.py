"""A whole pair at a glance: each passage with its meanings and warnings, and the last plan."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from optmd.api.editor.plans import Plan
from optmd.api.editor.view import View
from optmd.api.files import Document
from optmd.language.sentences import Sentence
from optmd.link.anchors import Anchor
from optmd.link.seals import reason_for
from optmd.problem.locate import sentences_at
from optmd.solver import wording
from optmd.solver.tables import tables_of
from optmd.text import Span

Json = dict[str, Any]
Locate = Callable[[Document, Span], object]  # Gives the front's own form of a place in a file.
Section = tuple[Sentence, ...] | Anchor  # An anchor with no sentence stands by itself.


def overview(view: View, plan: Plan | None, locate: Locate) -> Json:
    """Has the shape of `Report` in client/src/protocol.ts, which the panel shows."""
    files, obstacle, problem = view.analysis.files, view.pair.script.obstacle, View(view.analysis)
    return {
        "title": view.pair.problem.title or files.problem.path.name,
        "obstacle": files.error or (obstacle and obstacle.message),
        "passages": _passages(problem, locate),
        "answer": plan and _answer(problem, plan, locate),
    }


def _passages(view: View, locate: Locate) -> list[Json]:
    """Each anchor and each warning stands once, under its passage. Those with none come first."""
    pair = view.pair
    sections = {anchor: _section_of(anchor) for anchor in pair.anchors}
    anchors: dict[Section, list[Anchor]] = defaultdict(list)
    for anchor, section in sections.items():
        anchors[section or anchor].append(anchor)
    messages: dict[Section, list[str]] = defaultdict(list)
    for finding, message, _ in view.notices:
        if finding.serious and (owner := pair.by_id.get(finding.anchor or "")):
            messages[sections[owner] or owner].append(message)
        elif finding.serious:
            span = finding.problem_span
            messages[sentences_at(pair.problem, span) if span else ()].append(message)

    def order(section: Section) -> tuple[int, list[int]]:
        if isinstance(section, Anchor):
            return (0 if section in messages else 2), []
        return int(bool(section)), [sentence.number for sentence in section]

    return [
        _passage(view, section, anchors[section], messages.get(section, []), locate)
        for section in sorted({**anchors, **messages}, key=order)
    ]


def _section_of(anchor: Anchor) -> tuple[Sentence, ...]:
    """The anchor's sentences in the paragraph that it underlines."""
    underlined = {
        s.paragraph for s in anchor.sentences if anchor.span and s.span.overlaps(anchor.span)
    }
    own = (sentence for sentence in anchor.sentences if sentence.paragraph in underlined)
    return tuple(sorted(own, key=lambda sentence: sentence.number))


def _shown(sentence: Sentence) -> str:
    if sentence.kind == "table":
        return f"Table: {sentence.text.strip('| ').replace(' | ', ', ')}"
    return sentence.text


def _passage(
    view: View, section: Section, anchors: list[Anchor], messages: list[str], locate: Locate
) -> Json:
    problem, script = view.document, view.partner.document
    if isinstance(section, Anchor):
        text = (
            f"Assumed: {reason_for(section.block.marker)}"
            if section.assumed
            else "Not in the text:"
        )
        location = locate(script, section.block.code_span)
    elif section:
        text = " ".join(map(_shown, section))
        location = locate(problem, Span(section[0].span.start, section[-1].span.end))
    else:
        text, location = "The problem as a whole:", locate(problem, Span(0, 0))
    return {
        "text": text,
        "location": location,
        "findings": messages,
        "anchors": [
            {
                "id": anchor.id,
                "state": view.analysis.states[anchor],
                "english": view.meaning(anchor).english,
                "latex": view.meaning(anchor).latex,
                "location": locate(script, anchor.block.code_span),
            }
            for anchor in anchors
        ],
    }


def _answer(view: View, plan: Plan, locate: Locate) -> Json:
    answer = plan.answer
    rows = sorted((each for each in answer.tightness if each.rows), key=lambda each: -each.usage)
    return {
        "headline": wording.headline(answer),
        "caution": plan.caution,
        "notes": [*wording.failure(answer), *wording.explanation(answer)],
        "stale": view.analysis.answer is not answer,
        "tables": [table._asdict() for table in tables_of(answer)],
        "constraints": [
            {
                "label": wording.source_of(each),
                "tightness": each.usage,
                "note": wording.hint(each, answer.objective_unit),
                "location": locate(*_source(view, each.anchor, each.line)),
            }
            for each in rows
        ],
    }


def _source(view: View, name: str | None, line: int) -> tuple[Document, Span]:
    """A constraint's sentence, or else its line of the script."""
    anchor, script = view.pair.by_id.get(name or ""), view.partner.document
    if anchor and anchor.span:
        return view.document, anchor.span
    start = script.lines.start(max(line - 1, 0))
    return script, Span(start, start)
