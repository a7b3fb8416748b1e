"""Findings as diagnostics, on the sentence and on the code; and states, for the gutter."""

from collections import Counter
from typing import Any

from lsprotocol import types

from optmd.checks.catalogue import pages
from optmd.checks.states import unsettled
from optmd.link.anchors import State
from optmd.lsp.analysis import Analysis
from optmd.lsp.documents import Document
from optmd.lsp.notices import Notice

_WORST_LAST: tuple[State, ...] = ("aligned", "unverified", "unreadable", "stale", "misaligned")


def diagnostics_in(analysis: Analysis, document: Document) -> list[types.Diagnostic]:
    each = (diagnostic_of(analysis, document, notice) for notice in analysis.notices_in(document))
    return [diagnostic for diagnostic in each if diagnostic]


def diagnostic_of(
    analysis: Analysis, document: Document, notice: Notice
) -> types.Diagnostic | None:
    finding = notice.finding
    span = analysis.span_in(document, finding)
    if span is None:
        return None
    partner, page = analysis.partner(document), pages().get(finding.code)
    related = None
    if other := analysis.span_in(partner, finding):
        label = "The text" if partner is analysis.problem else "The code"
        related = [types.DiagnosticRelatedInformation(partner.location(other), label)]
    return types.Diagnostic(
        range=document.range(span),
        message=notice.message,
        severity=types.DiagnosticSeverity[finding.severity.title()],
        code=finding.code,
        code_description=types.CodeDescription(href=page.as_uri()) if page else None,
        source="optmd",
        related_information=related,
    )


def states_in(analysis: Analysis, document: Document) -> dict[str, Any]:
    """A line that several anchors share is marked with the worst of their states."""
    states = analysis.states
    in_problem = document is analysis.problem
    # In the script the marker's line, which leaves the code's gutter free for breakpoints.
    places = [(a.span if in_problem else a.block.span, state) for a, state in states.items()]
    # A line with a warning never has a tick, and a sentence with no code gets a mark too.
    for finding in analysis.findings:
        if finding.serious and finding.topic != "solver" and (in_problem or not finding.anchor):
            is_wrong = finding.anchor and finding.is_mismatch
            places += [(analysis.span_in(document, finding), "misaligned" if is_wrong else "stale")]
    marks = {
        document.lines.line_of(span.start): state
        for span, state in sorted(places, key=lambda place: _WORST_LAST.index(place[1]))
        if span
    }
    return {
        "uri": document.uri,
        "problem": analysis.problem.uri,
        "marks": [{"line": line, "state": state} for line, state in marks.items()],
        "counts": Counter(states.values()),
        "unsettled": len(unsettled(analysis.findings)),
        "findings": sum(finding.serious for finding in analysis.findings),
    }
