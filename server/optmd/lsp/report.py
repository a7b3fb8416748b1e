"""What the panel shows, in the shape of `Report` in client/src/protocol.ts."""

from collections import defaultdict
from typing import Any

from optmd.link.anchors import Anchor
from optmd.lsp.analysis import Analysis
from optmd.lsp.editor import Editor
from optmd.problem.document import Sentence
from optmd.solver import wording
from optmd.solver.answer import Answer
from optmd.solver.tables import tables_of
from optmd.text import Span

Json = dict[str, Any]


def report(ls: Editor, params: Any) -> Json | None:
    if not (found := ls.find(params.uri)):
        return None
    analysis = found[0]
    problem, obstacle = analysis.pair.problem, analysis.pair.script.obstacle
    results = ls.pairs.results(analysis)
    return {
        "title": problem.title or analysis.problem.path.name,
        "obstacle": analysis.sources.trouble or (obstacle and obstacle.message),
        "passages": _passages(analysis),
        "answer": results.answer and _answer(analysis, results.answer, results.caution),
    }


def _passages(analysis: Analysis) -> list[Json]:
    """Each anchor stands once: under the sentence that it underlines, or alone at the end."""
    sentences = analysis.pair.problem.sentences
    anchors: dict[Sentence | None, list[Anchor]] = defaultdict(list)
    for anchor in analysis.pair.anchors:
        homes = (
            s for s in reversed(anchor.sentences) if anchor.span and s.span.overlaps(anchor.span)
        )
        anchors[next(homes, None)].append(anchor)
    loose = [f for f in analysis.findings_by_anchor.get(None, ()) if f.serious and f.problem_span]
    passages = []
    for sentence in sentences:
        about = [
            f.message for f in loose if f.problem_span and sentence.span.overlaps(f.problem_span)
        ]
        if anchors[sentence] or about:
            place = analysis.problem.location(sentence.span)
            passages.append(_passage(analysis, sentence.text, place, anchors[sentence], about))
    for anchor in anchors[None]:
        text = "Assumed, and not in the text:" if anchor.assumed else "Not in the text:"
        place = analysis.script.location(anchor.block.code_span)
        passages.append(_passage(analysis, text, place, [anchor], []))
    return passages


def _passage(
    analysis: Analysis, text: str, location: object, anchors: list[Anchor], messages: list[str]
) -> Json:
    findings = [f for anchor in anchors for f in analysis.findings_by_anchor.get(anchor.id, ())]
    return {
        "text": text,
        "location": location,
        "findings": [*messages, *(finding.message for finding in findings if finding.serious)],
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
        "notes": wording.explanation(answer),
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
