"""Finds the numbers in a text, however they are written. Labels such as H20 are not numbers."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from math import isfinite
from pathlib import Path
from typing import Literal

from optmd.algebra.rounding import denoised
from optmd.language.sentences import MATHS
from optmd.text import Span

_WORDS = tomllib.loads(Path(__file__).with_name("numbers.toml").read_text("utf-8"))
_CARDINALS, SCALES, _DENOMINATORS = (_WORDS[k] for k in ("cardinals", "scales", "denominators"))
_NOT_UNITS = frozenset(_WORDS["not_units"].split())


@dataclass(frozen=True, slots=True)
class Quantity:
    """A number as the text gives it: "40 kg", "half", "30%", "1.15 million", "06:00"."""

    text: str
    span: Span
    value: float  # At face value: 30 for "30%", 1150000 for "1.15 million", 360 for "06:00".
    readings: tuple[float, ...]  # Each value that code may fairly give it: 30 and 0.3.
    unit: str = ""  # As written: "kg", "km/h", "$", "%", "chairs".
    # "share" is a percentage or fraction, "multiple" is "twice" or "3 times", "word" is "five".
    form: Literal["digits", "word", "share", "multiple", "ratio", "clock"] = "digits"


def _any_of(words: Iterable[str]) -> str:
    return rf"(?:{'|'.join(sorted(words, key=len, reverse=True))})"


_SMALL = (
    rf"(?:{_any_of(w for w, n in _CARDINALS.items() if n >= 20)}[-\s]"
    rf"{_any_of(w for w, n in _CARDINALS.items() if 0 < n < 10)}|{_any_of(_CARDINALS)})\b"
)
_SCALE = rf"{_any_of(SCALES)}\b"
_SEPARATOR = r"(?:[,'’\u00a0\u202f\u2009]|\{,\}|\\,|[ ](?=0\d\d))"
_DIGITS = rf"(?:[1-9]\d{{0,2}}(?:{_SEPARATOR}\d{{3}}(?!\d)){{1,6}}|\d{{1,30}})(?:\.\d+)?|\.\d+"
_CURRENCY = r"\\?[$€£¥₹]|\b(?-i:USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|Rs\.?)"
_QUANTITY = re.compile(
    rf"""
    (?P<skipped>
        \]\([^()\s]*\) | https?://\S+ | \b\d[\w-]{{0,50}}\.(?:csv|xlsx|json)\b
        | [_^]\{{[^{{}}]*\}} | (?<=[\w}})])[_^]\d+
        | \b\d{{4}}-\d\d-\d\d\b | \b\d\d?[/.]\d\d?[/.]\d{{2,4}}\b | \b\d+(?:st|nd|rd|th)\b
        | \b(?:no|any|each|every|which|the)[-\s]one\b(?!\s+(?:hundred|thousand|million))
        | \bone(?:-(?:way|off|time)|\s+another)\b | \b(?:first|second|other)\s+half\b
    )
    | (?P<sign>(?<![\w)\]}}%.-])[-−](?=[$€£]?\.?\d))?
      (?:(?P<currency>{_CURRENCY})\s?)?
      (?:
        \\[td]?frac\s*(?:\{{(?P<top>\d+)\}}|(?P<top1>\d))\s*(?:\{{(?P<under>\d+)\}}|(?P<under1>\d))
      | (?:(?<![^\W_])|(?(currency)|(?!)))(?:
          (?P<hour>[01]?\d|2[0-4])
              (?:(?::|\.(?=\d\d\s?[ap]m))(?P<minute>[0-5]\d)(?!\d|\.\d)|(?=\s?[ap]\.?m\b))
              (?:\s?(?P<half_day>[ap])(?:m\b|\.m\b\.?))?
        | (?P<named_hour>{_any_of(_WORDS["hours"])})\b
        | (?P<ratio>\d+(?:\.\d+)?(?:(?::|\s:\s)\d+(?:\.\d+)?)+)
        | (?:(?P<whole>\d+)\s)?(?P<slash>\d\d?/[1-9]\d?0?)(?![\d/]|[.,]\d)(?:(?:rd|th)s?\b)?
        | (?:(?P<units>\d+)\s?)?(?P<vulgar>[¼-¾⅐-⅞])
        | (?<![\d,])(?P<comma>\d+,\d\d?)(?=\s?[%€]|\s(?!and\b|or\b)[a-z])
        | (?P<digits>{_DIGITS})(?:e(?P<exponent>[-+]?\d\d?)\b
              |\s*(?:\\times|[x×])\s*10\^\{{?(?P<power>-?\d\d?)\}}?)?
        | (?P<multiple>{_any_of(_WORDS["multiples"])})\b(?!-)
        | (?:(?P<ones>{_SMALL})\s+and\s+)?(?P<count>a|an|{_SMALL})[-\s]
              (?P<parts>{_any_of(_DENOMINATORS)})s?\b
        | (?P<half>half)\b(?:\s+an?\b)?
        | (?P<words>(?:{_SMALL}|a(?=\s+{_SCALE}))(?:\s+{_SCALE}(?:\s+(?:and\s+)?{_SMALL})?)*)
        )
      )
      (?:\s*(?P<scale>{_SCALE})|(?P<short>k|(?(currency)(?:mn?|bn?)|(?!)))\b)?
      (?:\s?(?P<percent>\\?%|per\s?cent\b|pct\b)|\s?(?P<points>bps?\b|basis\s+points?\b)
        |(?P<times>\s+times\b|[x×](?=\s+(?:as|the|more)\b)|-?fold\b))?
    | (?P<label>(?-i:[A-Z]{{2,}})-\d+|\\[a-z]+|[^\W\d]\w*)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_UNIT = re.compile(r"[\s-]?([$€£]|°?[^\W\d_]+[²³]?(?:/[^\W\d_]+)*)")
_MATHS = re.compile(MATHS)
_GLUED_COMMAND = re.compile(r"\\(?:[lg]eq?|[lg]eqslant|[lg]t|neq?|cdot|approx)(?=\d)")
_RANGE = re.compile(r"\s*(?:-|–|—|to|and)\s*")
_CHANGE = re.compile(r"\s*(?:(more|higher|greater|above|extra|over)|less|lower|fewer|below|off)\b")


def quantities_in(text: str, offset: int = 0) -> tuple[Quantity, ...]:
    found = _quantities(text)
    if not offset:
        return found
    return tuple(replace(q, span=Span(q.span.start + offset, q.span.end + offset)) for q in found)


@lru_cache(maxsize=40_000)
def _quantities(text: str) -> tuple[Quantity, ...]:
    # The dollars around maths are not money.
    plain = _MATHS.sub(lambda maths: re.sub(r"(?<!\\)\$", " ", maths[0]), text)
    plain = _GLUED_COMMAND.sub(lambda command: " " * len(command[0]), plain)
    matches = [m for m in _QUANTITY.finditer(plain) if not m["skipped"] and not m["label"]]
    found = []
    for match, following in zip_longest(matches, matches[1:]):
        suffix = following if following and _shares_suffix(match, following) else match
        quantity = _quantity(match, suffix)
        if isfinite(quantity.value):
            found.append(quantity)
    return tuple(found)


def _shares_suffix(first: re.Match[str], second: re.Match[str]) -> bool:
    """Whether a suffix belongs to both ends, as in "10 to 20%" and "between 1 and 2 million"."""
    link = _RANGE.fullmatch(first.string, first.end(), second.start())
    if not link or first.lastgroup != "digits" or not second["digits"]:
        return False
    is_range = "and" not in link[0] or first.string[: first.start()].rstrip().endswith("etween")
    return is_range and _plain(first["digits"]) < _plain(second["digits"])


def _quantity(match: re.Match[str], suffix: re.Match[str]) -> Quantity:
    text, span = match[0], Span(*match.span())
    if match["hour"] or match["named_hour"]:
        minutes = _minutes(match)
        return Quantity(text, span, minutes, (minutes, minutes / 60), form="clock")
    if match["ratio"]:
        parts = [float(part) for part in match["ratio"].split(":")]
        value = parts[0] / (parts[1] or 1)
        shares = (part / (sum(parts) or 1) for part in parts)
        return Quantity(text, span, value, _distinct(value, *parts, *shares), form="ratio")
    face = _face_value(match) * (-1 if match["sign"] else 1)
    if suffix["percent"]:
        change = _CHANGE.match(match.string, suffix.end())
        factor = [1 + face / 100 if change[1] else 1 - face / 100] if change else []
        return Quantity(text, span, face, _distinct(face, face / 100, *factor), "%", "share")
    if suffix["points"]:
        return Quantity(text, span, face, _distinct(face, face / 1e4, face / 100), "bp", "share")
    if match["multiple"] or suffix["times"]:
        return Quantity(text, span, face, (face,), form="multiple")
    unit = (match["currency"] or "").lstrip("\\") or _unit_after(suffix)
    if scale := suffix["scale"] or suffix["short"]:
        value = denoised(face * (SCALES | _WORDS["short_scales"])[scale.casefold()])
        return Quantity(text, span, value, _distinct(value, face, value / 1000), unit)
    if match["digits"] or match["comma"]:
        return Quantity(text, span, face, (face,), unit)
    if match["words"] or face >= 1:
        return Quantity(text, span, face, (face,), unit, "word")
    return Quantity(text, span, face, (face, denoised(face * 100)), unit, "share")


def _face_value(match: re.Match[str]) -> float:
    if match["digits"]:
        return denoised(
            _plain(match["digits"]) * 10.0 ** int(match["exponent"] or match["power"] or 0)
        )
    if match["comma"]:
        return float(match["comma"].replace(",", "."))
    if top := match["top"] or match["top1"]:
        return float(top) / (float(match["under"] or match["under1"]) or 1)
    if match["slash"]:
        top, under = match["slash"].split("/")
        return float(match["whole"] or 0) + int(top) / int(under)
    if match["vulgar"]:
        return float(match["units"] or 0) + unicodedata.numeric(match["vulgar"])
    if match["multiple"]:
        return float(_WORDS["multiples"].get(match["multiple"].casefold(), "nan"))
    if match["parts"]:
        parts = float(_DENOMINATORS.get(match["parts"].casefold(), "nan"))
        return _spelled(match["ones"] or "") + _spelled(match["count"]) / parts
    return 0.5 if match["half"] else _spelled(match["words"])


def _plain(digits: str) -> float:
    return float(re.sub(r"[^\d.]", "", digits))


def _spelled(words: str) -> float:
    total = group = 0.0
    for word in re.findall(r"\w+", words.casefold()):
        if word not in SCALES:
            group += 1 if word in ("a", "an") else _CARDINALS.get(word, 0)
        elif SCALES[word] < 1000:
            group *= SCALES[word]
        else:
            total, group = total + group * SCALES[word], 0
    return total + group


def _minutes(match: re.Match[str]) -> float:
    hour = float(match["hour"] or _WORDS["hours"].get(match["named_hour"].casefold(), "nan"))
    if match["half_day"]:
        hour = hour % 12 + (12 if match["half_day"] in "pP" else 0)
    return 60 * hour + int(match["minute"] or 0)


def _unit_after(match: re.Match[str]) -> str:
    unit = _UNIT.match(match.string, match.end())
    return unit[1] if unit and unit[1].lower() not in _NOT_UNITS else ""


def _distinct(*values: float) -> tuple[float, ...]:
    return tuple(dict.fromkeys(map(denoised, values)))
