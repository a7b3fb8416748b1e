"""A constraint, bound or objective that no sentence asks for."""

from collections.abc import Iterator

from optmd.algebra import tree
from optmd.checks.finding import Finding
from optmd.link.anchors import Pair

_REMEDY = "Quote its sentence under the marker, or mark it `assumed` and give the reason."


def check_pair(pair: Pair) -> Iterator[Finding]:
    script = pair.script
    for statement in script.unmarked:
        noun = {tree.Objective: "objective", tree.Setting: "change"}.get(
            type(statement), "constraint"
        )
        message = f"No marker ties this {noun} to a sentence. Add one, or run `optmd link`."
        span = next(filter(None, map(script.span_of, tree.walk(statement))), None)
        yield Finding("unrequested-code", "warning", message, script_span=span)
    for anchor in pair.anchors:
        if anchor.kind in ("constraint", "objective") and not (anchor.passages or anchor.assumed):
            message = f"No sentence asks for `{anchor.id}`. {_REMEDY}"
            yield Finding("unrequested-code", "warning", message, anchor.id)
