"""Turns an answer's conflict, ray, violations and error into findings on their blocks."""

from collections.abc import Iterator

from optmd.checks.finding import Finding, Severity
from optmd.language.lists import listing, shortened
from optmd.link.anchors import Pair
from optmd.solver import wording
from optmd.solver.answer import Answer, Failure, RowSource
from optmd.text import Span


def findings_of(answer: Answer, pair: Pair) -> list[Finding]:
    """The findings for the pair that was solved. None says that code and text differ."""

    def finding(code: str, severity: Severity, message: str, at: RowSource | Failure) -> Finding:
        anchor = pair.by_id.get(at.anchor or "")
        lines, line = pair.script.lines, max(at.line - 1, 0)
        code_span = Span(lines.start(line), lines.start(line) + len(lines[line]))
        if anchor and isinstance(at, RowSource):
            code_span = anchor.block.code_span
        passage = anchor.span if anchor else None
        return Finding(code, severity, message, at.anchor, passage, code_span)

    findings = [finding("infeasible", "error", *each) for each in _conflicts(answer)]
    for group in wording.by_source(answer.ray).values():
        message = f"Nothing limits {wording.details(group)}, so there is no best plan."
        findings.append(finding("unbounded", "error", message, group[0]))
    for place, how in wording.broken_rules(answer.plan_check) if answer.plan_check else ():
        message = f"Your plan breaks {wording.source_of(place)} ({how})."
        findings.append(finding("plan-breaks-rule", "warning", message, place))
    if failure := answer.failure:
        [message] = wording.failure(answer)
        findings.append(finding("run-time-error", "error", message, failure))
    return findings


def _conflicts(answer: Answer) -> Iterator[tuple[str, RowSource]]:
    groups = wording.by_source(answer.conflict)
    changes = wording.by_source(breach.place for breach in answer.smallest_change)
    for source, group in groups.items():
        others = [other for other in groups if other != source]
        company = shortened(others, 6) if len(others) > 6 else listing(others)
        message = f"No plan meets {wording.places(group)}"
        message += f" together with {company}." if others else "."
        yield (
            message + f" {wording.smallest_change(answer.smallest_change)}" * (source in changes),
            group[0],
        )
