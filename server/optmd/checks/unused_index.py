"""A loop whose index the constraint never uses, so that it adds one row over and over."""

import re
from collections.abc import Iterator

from optmd.algebra import tree
from optmd.checks.finding import Finding
from optmd.checks.structure.shape import rules_of
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint",)


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for shape in rules_of(pair, anchor):
        loops = [clause for clause in shape.clauses if isinstance(clause, tree.For)]
        parts = [
            clause.over if isinstance(clause, tree.For) else clause for clause in shape.clauses
        ]
        used = {name for part in (shape.body, *parts) for name in tree.names_in(part)}
        for loop in loops:
            own = tree.names_in(loop.target)
            idle = [index for index in own if index not in used and index[0] != "_"]
            # A column of a table may go unused, but half of a pair hardly.
            is_a_pair = len(own) == 2 and shape.indices[own[0]].is_like(shape.indices[own[1]])
            if idle and (idle == own or is_a_pair) and not _serves_a_neighbour(pair, anchor, loop):
                index = tree.Name(idle[0]).spelling
                noun = shape.indices[idle[0]].noun or f"`{index}`"
                message = (
                    f"The code repeats this constraint for each {noun}, but never uses `{index}`"
                    " in it. A filter or an index may be missing."
                )
                yield Finding(
                    "unused-index", "warning", message, script_span=pair.script.span_of(loop.over)
                )
                return


def _serves_a_neighbour(pair: Pair, anchor: Anchor, loop: tree.For) -> bool:
    """A constraint may sit, wastefully but rightly, inside a loop written for another."""
    own = {tree.Name(name).spelling for name in tree.names_in(loop.target)}
    if not any(re.search(rf"\bfor [\w, (]*\b{name}\b", anchor.block.code) for name in own):
        return True
    rules = (shape.clauses for shape in rules_of(pair, anchor))
    return (
        sum(any(isinstance(c, tree.For) and c.over == loop.over for c in each) for each in rules)
        > 1
    )
