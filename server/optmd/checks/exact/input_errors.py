"""Passes on what the readers of the two files found amiss, each under its own code."""

from collections.abc import Iterator

from optmd.checks.finding import Finding, Severity
from optmd.findings import READER_ERRORS
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    problem, script = pair.problem, pair.script
    if problem.obstacle:
        yield Finding("unusable-problem", "error", problem.obstacle, None, problem.obstacle_span)
    for each in filter(None, (script.obstacle, *script.parse_diagnostics)):
        is_error = each is script.obstacle or each.code in READER_ERRORS
        severity: Severity = "error" if is_error else "warning"
        yield Finding(each.code, severity, each.message, each.block, script_span=each.span)
