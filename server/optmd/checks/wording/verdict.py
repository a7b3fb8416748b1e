"""How one piece of code stands to the words that state it, and the arithmetic of deciding so."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import isclose
from typing import Literal

from optmd.algebra.polynomial import Var
from optmd.checks.wording.coded import Coded, Figure
from optmd.checks.wording.comparisons import Comparison
from optmd.checks.wording.cues import Cue, Limit
from optmd.checks.wording.mentions import Rate
from optmd.checks.wording.words import VOCABULARY, stem
from optmd.problem.document import Quantity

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
UNIT_FACTORS = (1, 7, 12, 24, 52, 60, 100, 365, 1000, 3600, 1e6)
_CONVERSIONS = {
    stem(unit): tuple(sizes)
    for units, sizes in VOCABULARY["conversions"].items()
    for unit in units.split()
}


@dataclass(frozen=True)
class Verdict:
    coded: Coded
    claim: Limit | Comparison | None  # None for the objective.
    fault: Fault | None = None
    sense: str = ""  # How the code bounds the claim's number or subject.
    found: float = 0.0  # The code's number, on the scale of the text.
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


def same(one: float, other: float) -> bool:
    """A third may be written 0.33 or 0.333."""
    if isclose(one, other, rel_tol=1e-9):
        return True
    return other != round(other, 6) and any(one == round(other, n) != 0 for n in range(2, 9))


def among(value: float, values: Iterable[float]) -> bool:
    return any(same(value, other) for other in values)


def readings(quantity: Quantity) -> Iterator[float]:
    """Also in the other units of its kind: 8 hours may be 480."""
    yield from map(abs, quantity.readings)
    for size in _CONVERSIONS.get(stem(quantity.unit), ()):
        yield from (abs(quantity.value) * size, abs(quantity.value) / size)


def derived(ones: Iterable[float], others: Iterable[float]) -> Iterator[float]:
    """What a modeller may have worked out by hand from a number of each."""
    seconds = [other for other in others if other]
    for one in ones:
        for other in seconds:
            yield from (one * other, one / other, one + other, abs(one - other))
