"""A variable has another's number, or one that the text does not give for it."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.checks.matching.judge import faults
from optmd.checks.matching.messages import (
    claim_span,
    code_span,
    names,
    rate_of,
    renumbering,
    rule_of,
)
from optmd.explain.figures import label
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    for anchor, verdict in faults(pair, "swap", "coefficient", "variable"):
        given = " and ".join(map(rate_of, verdict.rates))
        if verdict.fault == "swap":
            message = f"The text gives {given}; the code swaps {names(verdict.variables)}."
        elif verdict.fault == "coefficient":
            message = f"The text gives {given}; the code has {label(verdict.found)}."
        else:
            assert verdict.claim is not None
            coded, meant = (names([var]) for var in verdict.variables)
            rule = rule_of(verdict.claim)
            message = f"“{rule}” is said of {meant}; the code applies it to {coded}."
        yield Finding(
            "wrong-coefficient",
            "warning",
            message,
            anchor.id,
            claim_span(pair, anchor, verdict),
            code_span(pair, anchor, verdict.coded.source),
            renumbering(pair, anchor, verdict, "Use the text's numbers"),
        )
