"""Decides whether a number in the code matches a number in the text."""

from collections.abc import Iterable
from functools import lru_cache
from math import isclose
from numbers import Real
from typing import Any

from optmd.algebra.rounding import denoised
from optmd.language.quantities import Quantity
from optmd.language.units import factor
from optmd.language.words import word_set

_WIDEST_CONVERSION = 1000


def is_number(value: Any) -> bool:
    """Whether the value can be computed with. True and False count, as 1 and 0."""
    return isinstance(value, Real)


def is_plain_number(value: Any) -> bool:
    """Whether the value is a number that a text could state: no bool, and within a float."""
    return isinstance(value, float) or (type(value) is int and value.bit_length() < 1000)


def same(value: Any, stated: Any, *, rounded: bool = False) -> bool:
    """Whether two numbers agree to nine digits, or two other values are equal.

    With `rounded`, the value may also be a recurring decimal cut short: 0.33 for a third.
    """
    try:
        if isclose(value, stated, rel_tol=1e-9):
            return True
    except (TypeError, OverflowError):
        return bool(value == stated)
    return (
        rounded
        and abs(value - stated) < min(0.005, abs(stated) / 30)
        and stated != round(stated, 6)
        and any(value == round(stated, places) for places in range(2, 9))
    )


def among(value: float, stated: Iterable[float]) -> bool:
    """Whether the value is one of the stated numbers, perhaps rounded."""
    return any(same(value, each, rounded=True) for each in stated)


def gives(quantity: Quantity, value: float, unit: str = "", *, signed: bool = True) -> bool:
    """Whether code that works in `unit` may write the quantity as this value.

    A parameter must have the text's sign. In a formula, the sign may belong to an operator.
    """
    values = named_readings(quantity, unit).values()
    return any(same(value, each) or (not signed and same(value, -each)) for each in values)


def named_readings(quantity: Quantity, unit: str) -> dict[str, float]:
    """Each value that code may give a number, by how it is reached. "exact" needs no guess."""
    value, found = quantity.value, {}
    if quantity.form == "clock":
        found = {"minutes": value, "hours": value / 60}
        scale = factor("min", unit)
    elif quantity.form == "share":
        value *= factor(quantity.unit, "fraction") or 1
        found = {"fraction": value, "percent": value * 100, "rise": 1 + value, "fall": 1 - value}
        found |= {"points": quantity.value} if quantity.unit == "bp" else {}
        scale = factor("fraction", unit) or 1
    else:
        found = {"face": value}
        found |= {f"part {at}": part for at, part in enumerate(quantity.readings[1:])}
        scale = factor(quantity.unit, unit) or 1
        if scale != 1:
            return {"exact": value * scale}
    return found | ({"exact": value * scale} if scale else {})


@lru_cache(maxsize=20_000)
def readings(quantity: Quantity) -> tuple[float, ...]:
    """Each unsigned value that code in an unknown unit may give a number: 8 hours may be 480."""
    sizes = (factor(quantity.unit, unit) for unit in sorted(word_set("units")) if quantity.unit)
    near = (size for size in sizes if size and max(size, 1 / size) <= _WIDEST_CONVERSION)
    converted = (denoised(quantity.value * size, 12) for size in near)
    return tuple(dict.fromkeys(map(abs, (*quantity.readings, *converted))))
