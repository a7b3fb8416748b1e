"""What the panel shows, in the shape of `Report` in client/src/protocol.ts."""

from collections import defaultdict
from typing import Any

from optmd.link.anchors import Anchor
from optmd.link.seals import reason_for
from optmd.lsp.analysis import Analysis
from optmd.lsp.editor import Editor
from optmd.problem.document import Sentence
from optmd.problem.locate import sentences_at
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
    plan = ls.pairs.results(analysis).plan
    ls.pairs.on_show = analysis.problem.path
    return {
        "title": problem.title or analysis.problem.path.name,
        "obstacle": analysis.sources.trouble or (obstacle and obstacle.message),
        "passages": _passages(analysis),
        "answer": plan and _answer(analysis, plan.answer, plan.caution),
    }


def _passages(analysis: Analysis) -> list[Json]:
    """Each anchor stands once, under its passage; so does each sentence that lacks an anchor."""
    anchors: dict[tuple[Sentence, ...], list[Anchor]] = defaultdict(list)
    for anchor in analysis.pair.anchors:
        anchors[_home(anchor)].append(anchor)
    loose: dict[tuple[Sentence, ...], list[str]] = defaultdict(list)
    for finding in analysis.findings_by_anchor.get(None, ()):
        if finding.serious and finding.problem_span:
            loose[sentences_at(analysis.pair.problem, finding.problem_span)].append(finding.message)
    passages = []
    for home in sorted({*anchors, *loose} - {()}, key=lambda home: [s.number for s in home]):
        place = analysis.problem.location(Span(home[0].span.start, home[-1].span.end))
        text = " ".join(map(_shown, home))
        passages.append(_passage(analysis, text, place, anchors[home], loose[home]))
    for anchor in anchors[()]:
        text = (
            f"Assumed: {reason_for(anchor.block.marker)}" if anchor.assumed else "Not in the text:"
        )
        place = analysis.script.location(anchor.block.code_span)
        passages.append(_passage(analysis, text, place, [anchor], []))
    return passages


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
