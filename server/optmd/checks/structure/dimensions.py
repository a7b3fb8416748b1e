"""What a `unit=` says, as dimensions and a size."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from optmd.language.nouns import singular
from optmd.language.quantities import SCALES
from optmd.language.units import measure as size_of

_SCALES = SCALES | {"k": 1e3, "ppm": 1e-6}
SECONDS_IN_A_DAY = 86_400
DAYS_IN_A_MONTH = 365.25 / 12
_PART = re.compile(r"(/|\bper\b)|(\d+(?:\.\d+)?)|([kM]?[$€£][kM]?|[^\W\d_]+\d?|%)(?:\^(\d))?")
COUNTED = "#"  # Starts the dimension of a thing counted.


@dataclass(frozen=True)
class Measure:
    dimensions: Mapping[str, int] = field(default_factory=dict)
    size: float = 1.0
    period: float = 1.0  # The part of the size that comes from days, weeks, months and years.

    def times(self, other: "Measure", power: int = 1) -> "Measure":
        merged = dict(self.dimensions)
        for name, exponent in other.dimensions.items():
            merged[name] = merged.get(name, 0) + exponent * power
        dimensions = {name: exponent for name, exponent in merged.items() if exponent}
        return Measure(dimensions, self.size * other.size**power, self.period * other.period**power)

    @property
    def physical(self) -> dict[str, int]:
        """People leave out "per item" and "per week" freely, but not "per kg"."""
        return {n: e for n, e in self.dimensions.items() if n[0] != COUNTED and n != "period"}


@lru_cache(maxsize=2_000)
def measure_of(unit: str) -> Measure:
    """Everything after the first "/" divides: EUR/pallet/km."""
    measure, power = Measure(), 1
    for divides, number, word, exponent in _PART.findall(unit.replace("_", " ")):
        if divides:
            power = -1
        elif word:
            measure = measure.times(_word(word), power * int(exponent or 1))
        elif float(number):
            measure = measure.times(Measure(size=float(number)), power)
    return measure


def _word(word: str) -> Measure:
    one = singular(word.lower())
    match size_of(word):
        # Periods are kept apart from time, because a working day has no fixed number of hours.
        case "time", size if size >= SECONDS_IN_A_DAY:
            return Measure({"period": 1}, period=size / SECONDS_IN_A_DAY)
        case "calendar", size:
            return Measure({"period": 1}, period=size * DAYS_IN_A_MONTH)
        case "power", watts:
            return Measure({"energy": 1, "time": -1}, watts / 1000)  # Energy is in kJ.
        case dimension, size:
            return Measure({dimension: 1} if dimension else {}, size)
    if one in _SCALES:
        return Measure(size=_SCALES[one])
    return Measure({COUNTED + ("item" if one in ("unit", "piece") else one): 1})
