"""Findings as diagnostics, on the sentence and on the code; and states, for the gutter."""

from collections import Counter
from typing import Any

from lsprotocol import types

from optmd.checks.catalogue import pages
from optmd.checks.finding import Finding
from optmd.checks.states import unsettled
from optmd.link.anchors import State
from optmd.lsp.analysis import Analysis
from optmd.lsp.documents import Document

_WORST_LAST: tuple[State, ...] = ("aligned", "unverified", "unreadable", "stale", "misaligned")


def diagnostics_in(analysis: Analysis, document: Document) -> list[types.Diagnostic]:
    each = (diagnostic_of(analysis, document, finding) for finding in analysis.findings)
    return [diagnostic for diagnostic in each if diagnostic]


def diagnostic_of(
    analysis: Analysis, document: Document, finding: Finding
) -> types.Diagnostic | None:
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
        message=finding.message,
        severity=types.DiagnosticSeverity[finding.severity.title()],
        code=finding.code,
        code_description=types.CodeDescription(href=page.as_uri()) if page else None,
        source="optmd",
        related_information=related,
    )


def states_in(analysis: Analysis, document: Document) -> dict[str, Any]:
    """A line that several anchors share is marked with the worst of their states."""
    states = analysis.states
    marks = {}
    for anchor in sorted(states, key=lambda anchor: _WORST_LAST.index(states[anchor])):
        # In the script the marker's line, which leaves the code's gutter free for breakpoints.
        span = anchor.span if document is analysis.problem else anchor.block.span
        if span:
            marks[document.lines.line_of(span.start)] = states[anchor]
    loose = unsettled(analysis.findings)
    for finding in analysis.findings:
        span = analysis.span_in(document, finding)
        # A line with a warning never has a tick, and a sentence with no code gets a mark too.
        if span and finding.serious and finding.topic != "solver":
            line = document.lines.line_of(span.start)
            if marks.get(line, "aligned" if finding.anchor is None else "") in (
                "aligned",
                "unverified",
            ):
                marks[line] = "stale"
    return {
        "uri": document.uri,
        "problem": analysis.problem.uri,
        "marks": [{"line": line, "state": state} for line, state in marks.items()],
        "counts": Counter(states.values()),
        "unsettled": len(loose),
        "findings": sum(finding.serious for finding in analysis.findings),
    }
