"""A loop whose index the constraint never uses, so that it adds one row over and over."""

import re
from collections.abc import Iterator

from optmd.algebra import tree
from optmd.algebra.terms import idle_indices
from optmd.checks.finding import Finding, finding_at
from optmd.checks.structure.shape import rules_of
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint",)


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    for shape in rules_of(pair, anchor):
        unused = idle_indices(shape.clauses, shape.body)
        for loop in shape.loops:
            own = tree.names_in(loop.target)
            idle = [index for index in own if index in unused and index[0] != "_"]
            # A column of a table may go unused, but half of a pair hardly.
            is_a_pair = len(own) == 2 and shape.indices[own[0]].is_like(shape.indices[own[1]])
            if idle and (idle == own or is_a_pair) and not _serves_a_neighbour(pair, anchor, loop):
                index = tree.Name(idle[0]).spelling
                noun = shape.indices[idle[0]].noun or f"`{index}`"
                message = (
                    f"The code repeats this constraint for each {noun}, but never uses `{index}`"
                    " in it. A filter or an index may be missing."
                )
                yield finding_at(pair, loop.over, "unused-index", message)
                return


def _serves_a_neighbour(pair: Pair, anchor: Anchor, loop: tree.For) -> bool:
    """A constraint may sit, wastefully but rightly, inside a loop written for another."""
    own = {tree.Name(name).spelling for name in tree.names_in(loop.target)}
    if not any(re.search(rf"\bfor [\w, (]*\b{name}\b", anchor.block.code) for name in own):
        return True
    rules = rules_of(pair, anchor)
    return sum(any(other.over == loop.over for other in rule.loops) for rule in rules) > 1
