"""A sum leaves out something that the text counts in it."""

from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.checks.wording.cues import Limit
from optmd.checks.wording.judge import faults
from optmd.checks.wording.telling import amount, claim_span, code_span, names, rate_of
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    for anchor, verdict in faults(pair, "missing"):
        left_out = f"the code leaves out {names(verdict.variables)}."
        if verdict.rates:
            message = f"The text gives {' and '.join(map(rate_of, verdict.rates))}; {left_out}"
        elif not verdict.variables and isinstance(verdict.claim, Limit):
            message = f"The text gives {amount(verdict.claim)}; the code has no term for it."
        else:
            message = f"The text counts more than the code does here; {left_out}"
        where = claim_span(pair, anchor, verdict), code_span(pair, anchor, verdict.coded.source)
        yield Finding("missing-term", "warning", message, anchor.id, *where)
