"""Something to tell the user."""

from dataclasses import dataclass
from typing import Literal

from optmd.algebra.tree import Node
from optmd.link.anchors import Pair
from optmd.text import Edit, Span

Severity = Literal["error", "warning", "information", "hint"]


@dataclass(frozen=True)
class Repair:
    """A change to the code that is certain to say what the text says."""

    title: str  # "Use at most, as the text does"
    # Each node, as read from the script, and the tree to stand in its place.
    swaps: tuple[tuple[Node, Node], ...]


@dataclass(frozen=True)
class Finding:
    code: str  # Stable, kebab-case, and the name of its module here.
    severity: Severity
    message: str
    anchor: str | None = None
    # Where these are None, the anchor's passage and code are used.
    problem_span: Span | None = None
    script_span: Span | None = None
    repair: Repair | None = None
    rewording: Edit | None = None  # The change to the problem that would match the code.

    @property
    def serious(self) -> bool:
        return self.severity in ("error", "warning")

    @property
    def objects(self) -> bool:
        """It says that code and text differ, and not merely that nobody has compared them."""
        uncompared = ("stale-passage", "broken-seal", "unreadable")
        from_solving = ("infeasible", "unbounded", "run-time-error", "plan-breaks-rule")
        return self.serious and self.code not in uncompared + from_solving


def finding_at(
    pair: Pair,
    node: Node,
    code: str,
    message: str,
    repair: Repair | None = None,
    severity: Severity = "warning",
) -> Finding:
    return Finding(code, severity, message, script_span=pair.script.span_of(node), repair=repair)
