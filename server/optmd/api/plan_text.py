"""A solve's answer as sentences and tables, for a front that shows it as text."""

from collections.abc import Iterable
from typing import NamedTuple

from optmd.api.solving import SolveReport
from optmd.language.cues import cues_of
from optmd.language.sentences import Sentence
from optmd.language.words import phrase_of
from optmd.link.anchors import Anchor
from optmd.link.seals import reason_for
from optmd.solver import wording
from optmd.solver.answer import RowSource, Tightness
from optmd.solver.tables import PlanTable, tables_of
from optmd.text import Lines, fold

LONGEST_SENTENCE = 70


class PlanText(NamedTuple):
    headline: str
    explanation: list[str]
    body: list[PlanTable | str]  # Tables, with any paragraph that introduces one.


def describe_plan(report: SolveReport) -> PlanText:
    answer = report.answer
    explanation = wording.explanation(answer)
    if report.baseline:
        explanation.append(wording.what_if(answer, report.baseline))
    conflicts = wording.by_source(answer.conflict).values()
    body: list[PlanTable | str] = []
    body += _rules(report, "In conflict", [(rows[0], wording.details(rows)) for rows in conflicts])
    if answer.plan_check:
        body.append(wording.plan_check(answer, answer.plan_check))
        body += _rules(report, "", wording.broken_rules(answer.plan_check))
    else:
        hints = [(each, wording.hint(each, answer.objective_unit)) for each in answer.tightness]
        body += [*tables_of(answer), *_rules(report, "Rules", hints, shorten=True)]
    return PlanText(wording.headline(answer), explanation, body)


def _rules(
    report: SolveReport,
    title: str,
    remarks: Iterable[tuple[RowSource | Tightness, str]],
    shorten: bool = False,
) -> list[PlanTable]:
    """A table of rules, each with a remark and its sentence. With no rules there is no table."""
    rows = []
    for rule, remark in remarks:
        anchor = report.pair.by_id.get(rule.anchor or "")
        text = _sentence_of(anchor, report.files.problem.lines) if anchor else ""
        if shorten and len(text) > LONGEST_SENTENCE:
            text = f"{text[: LONGEST_SENTENCE - 1]}…"
        rows.append((wording.source_of(rule), remark, text))
    columns = ("rule", "", "line and sentence")
    return [PlanTable(title, None, columns, tuple(rows), len(columns))] if rows else []


def _sentence_of(anchor: Anchor, lines: Lines) -> str:
    """Of several sentences, the longest that sets a limit is likeliest to be the rule itself."""

    def weight(sentence: Sentence) -> tuple[bool, bool, int]:
        return sentence.kind == "prose", bool(cues_of(phrase_of(sentence.text))), len(sentence.text)

    span = anchor.span
    if len(anchor.sentences) > 1 and "focus" not in anchor.block.marker.attributes:
        span = max(anchor.sentences, key=weight).span
    if span is None:
        return f"assumed: {reason_for(anchor.block.marker)}" if anchor.assumed else ""
    return f"{lines.line_of(span.start) + 1}: {fold(span.of(lines.text))}"
