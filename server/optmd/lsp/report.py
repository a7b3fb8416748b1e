"""What the panel shows, in the shape of `Report` in client/src/protocol.ts."""

from collections import defaultdict
from typing import Any

from optmd.language.sentences import Sentence
from optmd.link.anchors import Anchor
from optmd.link.seals import reason_for
from optmd.lsp.analysis import Analysis
from optmd.lsp.editor import Editor
from optmd.problem.locate import sentences_at
from optmd.solver import wording
from optmd.solver.answer import Answer
from optmd.solver.tables import tables_of
from optmd.text import Span

Json = dict[str, Any]
Home = tuple[Sentence, ...] | Anchor  # An anchor with no sentence stands by itself.


def report(ls: Editor, params: Any) -> Json | None:
    if not (found := ls.find(params.uri)):
        return None
    analysis = found[0]
    problem, obstacle = analysis.pair.problem, analysis.pair.script.obstacle
    plan = ls.pairs.results(analysis).plan
    ls.pairs.on_show = analysis.problem.path
    return {
        "title": problem.title or analysis.problem.path.name,
        "obstacle": analysis.sources.trouble or (obstacle and obstacle.message),
        "passages": _passages(analysis),
        "answer": plan and _answer(analysis, plan.answer, plan.caution),
    }


def _passages(analysis: Analysis) -> list[Json]:
    """Each anchor and each warning stands once, under its passage. Those with none come first."""
    pair = analysis.pair
    homes = {anchor: _home(anchor) for anchor in pair.anchors}
    anchors: dict[Home, list[Anchor]] = defaultdict(list)
    for anchor, home in homes.items():
        anchors[home or anchor].append(anchor)
    messages: dict[Home, list[str]] = defaultdict(list)
    for finding, message, _ in analysis.notices_in(analysis.problem):
        if finding.serious and (owner := pair.by_id.get(finding.anchor or "")):
            messages[homes[owner] or owner].append(message)
        elif finding.serious:
            span = finding.problem_span
            messages[sentences_at(pair.problem, span) if span else ()].append(message)

    def order(home: Home) -> tuple[int, list[int]]:
        if isinstance(home, Anchor):
            return (0 if home in messages else 2), []
        return int(bool(home)), [sentence.number for sentence in home]

    return [
        _passage(analysis, home, anchors[home], messages.get(home, []))
        for home in sorted({**anchors, **messages}, key=order)
    ]


def _home(anchor: Anchor) -> tuple[Sentence, ...]:
    """Its sentences in the paragraph that it underlines."""
    underlined = {
        s.paragraph for s in anchor.sentences if anchor.span and s.span.overlaps(anchor.span)
    }
    own = (sentence for sentence in anchor.sentences if sentence.paragraph in underlined)
    return tuple(sorted(own, key=lambda sentence: sentence.number))


def _shown(sentence: Sentence) -> str:
    if sentence.kind == "table":
        return f"Table: {sentence.text.strip('| ').replace(' | ', ', ')}"
    return sentence.text


def _passage(analysis: Analysis, home: Home, anchors: list[Anchor], messages: list[str]) -> Json:
    if isinstance(home, Anchor):
        text = f"Assumed: {reason_for(home.block.marker)}" if home.assumed else "Not in the text:"
        location = analysis.script.location(home.block.code_span)
    elif home:
        text = " ".join(map(_shown, home))
        location = analysis.problem.location(Span(home[0].span.start, home[-1].span.end))
    else:
        text, location = "The problem as a whole:", analysis.problem.location(Span(0, 0))
    return {
        "text": text,
        "location": location,
        "findings": messages,
        "anchors": [
            {
                "id": anchor.id,
                "state": analysis.state(anchor),
                "english": analysis.meaning(anchor).english,
                "latex": analysis.meaning(anchor).latex,
                "location": analysis.script.location(anchor.block.code_span),
            }
            for anchor in anchors
        ],
    }


def _answer(analysis: Analysis, answer: Answer, caution: str) -> Json:
    rows = sorted((each for each in answer.tightness if each.rows), key=lambda each: -each.usage)
    return {
        "headline": wording.headline(answer),
        "caution": caution,
        "notes": [*wording.failure(answer), *wording.explanation(answer)],
        "stale": analysis.answer is not answer,
        "tables": [table._asdict() for table in tables_of(answer)],
        "constraints": [
            {
                "label": wording.source_of(each),
                "tightness": each.usage,
                "note": wording.hint(each, answer.objective_unit),
                "location": _source(analysis, each.anchor, each.line),
            }
            for each in rows
        ],
    }


def _source(analysis: Analysis, name: str | None, line: int) -> object:
    anchor = analysis.pair.by_id.get(name or "")
    if anchor and anchor.span:
        return analysis.problem.location(anchor.span)
    start = analysis.script.lines.start(max(line - 1, 0))
    return analysis.script.location(Span(start, start))
