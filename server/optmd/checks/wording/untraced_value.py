"""A parameter holds a number that its passage does not give."""

from collections.abc import Iterator

from optmd.checks.finding import Finding, Severity
from optmd.checks.matching.parameters import may_be_right
from optmd.language.units import COMMON_KNOWLEDGE
from optmd.link.anchors import Anchor, Pair
from optmd.link.tracing.values import traces_of

KINDS = ("parameter",)


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for trace in traces_of(pair, anchor):
        absent = [each for each in trace.traced if each.status == "absent"]
        if not absent or may_be_right(pair, anchor):
            continue
        first = absent[0]
        name = first.entry.named(trace.define.name)
        message = f"The code has `{name}` = {first.entry.value}, which the passage does not give."
        message += f" It has {first.stated}." if first.stated else ""
        message += f" {len(absent) - 1} more values are not given." if absent[1:] else ""
        is_known = not first.stated and all(a.entry.value in COMMON_KNOWLEDGE for a in absent)
        severity: Severity = "information" if is_known else "warning"
        span = pair.script.span_of(first.entry.node) if first.entry.node else None
        yield Finding("untraced-value", severity, message, script_span=span)
