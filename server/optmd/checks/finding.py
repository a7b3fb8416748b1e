"""Something to tell the user."""

from dataclasses import dataclass
from typing import Literal

from optmd.algebra.tree import Node
from optmd.findings import CODES, Kind, Topic
from optmd.link.anchors import Pair
from optmd.link.drift.records import Change
from optmd.text import Edit, Span

Severity = Literal["error", "warning", "information", "hint"]


@dataclass(frozen=True)
class Repair:
    """A change to the code that would answer a finding."""

    title: str  # "Use at most, as the text does"
    # Each node, as read from the script, and the tree to stand in its place.
    swaps: tuple[tuple[Node, Node], ...]


@dataclass(frozen=True)
class Finding:
    code: str  # One of `findings.CODES`.
    severity: Severity
    message: str
    anchor: str | None = None
    # Where these are None, the anchor's passage and code are used.
    problem_span: Span | None = None
    script_span: Span | None = None
    repair: Repair | None = None
    rewording: Edit | None = None  # The change to the problem that would match the code.
    is_proved: bool = False  # Exact, though other findings of its code are guesses.
    change: Change | None = None  # Where it is a difference from the pair's seal.

    @property
    def kind(self) -> Kind:
        return "exact" if self.is_proved else CODES[self.code].kind

    @property
    def topic(self) -> Topic:
        return CODES[self.code].topic

    @property
    def serious(self) -> bool:
        return self.severity in ("error", "warning")

    @property
    def is_mismatch(self) -> bool:
        """It says that code and text differ, and not merely that nobody has compared them."""
        return self.serious and self.topic in ("code", "data", "verdict")


def finding_at(
    pair: Pair,
    node: Node,
    code: str,
    message: str,
    repair: Repair | None = None,
    severity: Severity = "warning",
) -> Finding:
    return Finding(code, severity, message, script_span=pair.script.span_of(node), repair=repair)
