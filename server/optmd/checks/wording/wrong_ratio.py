"""A ratio is the wrong way round, or a share is taken of the wrong thing."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.checks.matching.judge import faults
from optmd.checks.matching.messages import claim_span, code_span, names, rule_of
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    for anchor, verdict in faults(pair, "reversed", "base"):
        assert verdict.claim is not None
        does = "has the two things the other way round"
        if verdict.fault == "base":
            row = verdict.coded.terms or {}
            how = "alone" if len(verdict.variables) < len(row) else "together"
            does = f"takes the share of {names(verdict.variables, row)} {how}"
        message = f"The text says “{rule_of(verdict.claim)}”; the code {does}."
        where = claim_span(pair, anchor, verdict), code_span(pair, anchor, verdict.coded.source)
        yield Finding("wrong-ratio", "warning", message, anchor.id, *where)
