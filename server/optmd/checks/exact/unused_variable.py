"""A variable that no constraint and no objective holds."""

from collections.abc import Iterator

from optmd.algebra.tree import Name
from optmd.checks.finding import Finding
from optmd.checks.structure.uses import unused
from optmd.link.anchors import Pair


def check_pair(pair: Pair) -> Iterator[Finding]:
    for name in sorted(unused(pair)):
        symbol = pair.script.symbols[name]
        if symbol.role == "variable":
            message = (
                f"No constraint or objective uses `{Name(name).spelling}`, so its value in the plan"
                " means nothing. A term or a rule may be missing."
            )
            span = pair.script.span_of(symbol.statement)
            yield Finding("unused-variable", "warning", message, symbol.block, script_span=span)
