"""Whether the numbers in two terms of one kind make up for the sizes of their units."""

from collections.abc import Mapping
from itertools import islice, product
from math import isclose, prod
from typing import NamedTuple

from optmd.algebra import tree
from optmd.checks.structure.dimensions import COUNTED, measure_of
from optmd.checks.structure.measures import Measured
from optmd.checks.structure.passage import Text
from optmd.explain.figures import Figures
from optmd.language.units import DECIMAL_FACTORS, FIXED_FACTORS, TIME_FACTORS

MOST_NUMBERS = 8


class Slip(NamedTuple):
    """What the first term needs to be multiplied by, and what the code has."""

    needed: float
    applied: float
    mend: tuple[tree.Const, int] | None  # Where one conversion is made with the wrong number.


def converts(value: object, factors: tuple[float, ...] = FIXED_FACTORS) -> bool:
    if not isinstance(value, int | float) or not value:
        return False
    return any(isclose(max(abs(value), 1 / abs(value)), factor) for factor in factors)


def slip_between(first: Measured, second: Measured, text: Text, figures: Figures) -> Slip | None:
    both = first, second
    shares = [
        n for term in both for n in term.data if not measure_of(figures.symbols[n].unit).dimensions
    ]
    bare = [
        (sign * power, value)
        for sign, term in zip((1, -1), both, strict=True)
        for power, value in term.bare
    ]
    literals = [*first.literals, *((-power, const) for power, const in second.literals)]
    # A parameter with no unit may be a percentage, or a rate in units of its own.
    is_unclear = any(shares or (value > 1 and not converts(value)) for _, value in bare)
    if is_unclear or len(literals) + len(bare) > MOST_NUMBERS:
        return None
    units = [measure_of(unit) for term in both for unit in term.units]
    factors: tuple[float, ...] = TIME_FACTORS * any("time" in unit.dimensions for unit in units)
    factors += DECIMAL_FACTORS * bool(
        shares or any(set(unit.physical) - {"time"} for unit in units)
    )
    # A number that the text states, or that converts nothing, may be part of the rule itself.
    unstated = [(power, const) for power, const in literals if not text.states(_size(const))]
    choices: list[tuple[float, ...]] = [(value**power, 1) for power, value in bare]
    for power, const in literals:
        is_meant_to_convert = (power, const) in unstated and converts(const.value, factors)
        choices.append((_size(const) ** power,) + (1,) * (not is_meant_to_convert))
    # A point may be one of a score, or of a percentage.
    has_points = any(COUNTED + "point" in unit.dimensions for unit in units)
    if has_points or any(
        _may_be_a_fraction(figures.peek_if_cheap(tree.Name(name))) for name in shares
    ):
        choices.append((1, 100, 0.01))
    needed = first.measure.size / second.measure.size
    if any(isclose(prod(choice), needed, rel_tol=0.01) for choice in product(*choices)):
        return None
    applied = prod(_size(const) ** power for power, const in literals)
    mend = None
    if len(unstated) == len(literals) == 1 and converts(unstated[0][1].value):
        power, const = unstated[0]
        right = needed**power
        mend = (const, round(right)) if right > 1 and converts(right, factors) else None
    return Slip(needed, applied, mend)


def _size(const: tree.Const) -> float:
    return abs(const.value) if isinstance(const.value, int | float) else 1.0


def _may_be_a_fraction(value: object) -> bool:
    """15% is often stored as 0.15 and still marked as percent."""
    values = islice(value.values(), 200) if isinstance(value, Mapping) else [value]
    return all(not isinstance(each, int | float) or abs(each) <= 1 for each in values)
