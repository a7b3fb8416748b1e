"""Converts between everyday units. A table, since loading pint takes longer than a whole check."""

import math
import re
from collections import Counter
from functools import lru_cache

from optmd.algebra.rounding import denoised
from optmd.language.nouns import singular

# Numbers in code that are as likely to change units as to come from the text.
UNIT_FACTORS = (7, 12, 24, 52, 60, 100, 365, 1000, 3600, 1e6)
PLAIN_FACTORS = (1, *UNIT_FACTORS)  # Literals that need no source in the text.
# Factors that hold whatever the calendar and the working day are.
TIME_FACTORS = (60, 3600)
DECIMAL_FACTORS = (100, 1e3, 1e4, 1e6)
FIXED_FACTORS = TIME_FACTORS + DECIMAL_FACTORS
THOUSANDS = (1, 1e3, 1e-3, 1e6, 1e-6)
# A parameter may hold these unstated. Not a million, which is more often an invented limit.
COMMON_KNOWLEDGE = (*(each for each in UNIT_FACTORS if each < 1e6), 1440)
# A stated limit times one of these is no big M. More factors would excuse round numbers by chance.
LIMIT_FACTORS = (1, 7, 24, 60, 100, 1000)
# What a table's column may be multiplied by as it is copied, the likeliest first.
COLUMN_FACTORS = (1, 0.01, 100, 1000, 0.001, 60, 1 / 60, 1e6, -1)
# How many of each shorter period a modeller reckons to a longer one.
PERIODS: dict[str, dict[str, int]] = {
    "minute": {"second": 60},
    "hour": {"second": 3600, "minute": 60},
    "day": {"minute": 1440, "hour": 24},
    "week": {"hour": 168, "day": 7},
    "month": {"day": 30, "week": 4},
    "quarter": {"week": 13, "month": 3},
    "year": {"hour": 8760, "day": 365, "week": 52, "month": 12, "quarter": 4},
}
_SIZES: dict[str, dict[str, float]] = {
    "time": {
        "s sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "day": 86_400,
        "wk week": 604_800,
    },
    "calendar": {"month": 1, "quarter": 3, "yr year annum": 12},
    "mass": {
        "mg milligram": 0.001,
        "g gram": 1,
        "kg kilo kilogram": 1000,
        "t tonne ton": 1e6,
        "oz ounce": 28.349523125,
        "lb": 453.59237,
        "short_ton": 907_184.74,
    },
    "length": {
        "mm millimetre millimeter": 0.001,
        "cm centimetre centimeter": 0.01,
        "m metre meter": 1,
        "km kilometre kilometer": 1000,
        "inch": 0.0254,
        "ft foot feet": 0.3048,
        "mi mile": 1609.344,
    },
    "volume": {"ml millilitre milliliter": 0.001, "l litre liter": 1, "m3 m³": 1000},
    "energy": {"kj": 1, "mj": 1e3, "gj": 1e6, "kwh": 3600, "mwh": 3.6e6, "gwh": 3.6e9},
    "power": {"watt": 1, "kw": 1e3, "mw": 1e6, "gw": 1e9},
    "money": {
        "cent pence": 0.01,
        "$ € £ ¥ usd eur gbp chf jpy cny dollar euro yuan": 1,
        "kusd keur kgbp k$ k€ k£ $k €k £k": 1e3,
        "musd meur mgbp m$ m€ m£ $m €m £m": 1e6,
    },
    "": {"fraction share ratio": 1, "% percent pct": 0.01, "bp": 1e-4},
}
_MEASURES = {
    word: (dimension, float(size))
    for dimension, sizes in _SIZES.items()
    for words, size in sizes.items()
    for word in words.split()
}


def measure(word: str) -> tuple[str, float] | None:
    """A unit's dimension, and its size among the units of that dimension."""
    word = word.lower()
    return _MEASURES.get(word) or _MEASURES.get(singular(word))


@lru_cache(maxsize=4096)
def factor(source: str, target: str) -> float | None:
    """The factor that converts `source` to `target`, or None if they are of different kinds.

    A word that is no unit is a thing counted, and changes nothing. Where only one side is a rate,
    as "$" and "USD/kg" are, the numerators alone are compared.
    """
    sides = [
        list(map(measure, re.split(r"\s*/\s*|\s+per\s+", u.strip()))) for u in (source, target)
    ]
    if not (sides[0][0] and sides[1][0]):
        return None
    if min(map(len, sides)) == 1 and sides[0][0][0] == sides[1][0][0]:
        sides = [side[:1] for side in sides]
    powers: Counter[str] = Counter()
    result = 1.0
    for side, sign in zip(sides, (1, -1), strict=True):
        for at, part in enumerate(side):
            dimension, size = part or ("", 1.0)
            power = -sign if at else sign
            powers[dimension] += power
            result *= size**power
    if any(power for name, power in powers.items() if name):
        return None
    rounded = denoised(result, 12)
    return rounded if math.isclose(rounded, result, rel_tol=1e-14) else result


def conversion(unit: str, into: str) -> float | None:
    """The factor between two units, or 1 if none is known. None for days: 8 hours or 24?"""
    size = factor(unit.partition("/")[0], into.partition("/")[0]) or 1.0
    is_days = any(measure(each) in (measure("day"), measure("week")) for each in (unit, into))
    return None if is_days and size != 1 else size
