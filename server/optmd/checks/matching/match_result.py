"""How one piece of code stands to the words that state it."""

from dataclasses import dataclass
from typing import Literal

from optmd.algebra.polynomial import Var
from optmd.checks.matching.row_summary import Figure, RowSummary
from optmd.language.comparisons import Comparison
from optmd.language.cues import Cue, Limit
from optmd.language.mentions import Rate

Fault = Literal[
    "direction",
    "limit",
    "swap",  # Two variables have each other's coefficients.
    "coefficient",
    "variable",  # The limit is on another variable.
    "missing",
    "reversed",  # A is twice B for B is twice A.
    "base",  # A share of the rest for a share of the whole, or the other way.
]


@dataclass(frozen=True)
class MatchResult:
    coded: RowSummary
    claim: Limit | Comparison | None  # None for the objective.
    fault: Fault | None = None
    sense: str = ""  # How the code bounds the claim's number or subject.
    found: float = 0.0  # The code's number, on the scale of the text.
    scale: float = 1.0  # What the code has multiplied the text's numbers by.
    variables: tuple[Var, ...] = ()
    rates: tuple[Rate, ...] = ()
    # The numbers that would put the code right, where that is certain.
    corrections: tuple[tuple[Figure, float], ...] = ()
    on_the_left: bool | None = None  # Where the code has the thing that is bounded, if known.
    certain: bool = True  # Whether turning the comparison round is the whole remedy.


def opposes(cue: Cue | None, sense: str | None) -> bool:
    """Words that only imply a direction are also met by an equation."""
    if cue is None or sense is None or sense == cue.sense:
        return False
    return cue.strength == "stated" or sense != "=="
