"""When a number in the code may be a number in the text."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import isclose

from optmd.algebra.rounding import denoised
from optmd.language.quantities import Quantity
from optmd.language.units import UNIT_FACTORS, factor, measure
from optmd.language.words import word_set

PLAIN_FACTORS = (1, *UNIT_FACTORS)  # Literals that need no source in the text.
_WIDEST_CONVERSION = 1000


def same(one: float, other: float) -> bool:
    """A third may be written 0.33 or 0.333."""
    if isclose(one, other, rel_tol=1e-9):
        return True
    is_near = abs(one - other) < min(0.005, abs(other) / 30)
    return is_near and other != round(other, 6) and any(one == round(other, n) for n in range(2, 9))


def among(value: float, values: Iterable[float]) -> bool:
    return any(same(value, other) for other in values)


@lru_cache(maxsize=20_000)
def readings(quantity: Quantity) -> tuple[float, ...]:
    """Also in nearby units: 8 hours may be 480."""
    sizes = (factor(quantity.unit, unit) for unit in sorted(word_set("units")) if quantity.unit)
    near = (size for size in sizes if size and max(size, 1 / size) <= _WIDEST_CONVERSION)
    converted = (denoised(quantity.value * size, 12) for size in near)
    return tuple(dict.fromkeys(map(abs, (*quantity.readings, *converted))))


def conversion(unit: str, into: str) -> float | None:
    """1 where the words show no difference. None for days, which may be of 8 hours or 24."""
    size = factor(unit.partition("/")[0], into.partition("/")[0]) or 1.0
    is_days = any(measure(each) in (measure("day"), measure("week")) for each in (unit, into))
    return None if is_days and size != 1 else size


def derived(ones: Iterable[float], others: Iterable[float]) -> Iterator[float]:
    """What a modeller may have worked out by hand from a number of each."""
    seconds = [other for other in others if other]
    for one in ones:
        for other in seconds:
            yield from (one * other, one / other, one + other, abs(one - other))
