"""Reads a file's columns of numbers: decimal commas, thousands separators, currency signs."""

import re
from collections import Counter
from collections.abc import Sequence
from math import isfinite
from typing import NamedTuple

from optmd.data.grid import DASHES, Column
from optmd.data.labels import Value

CURRENCY = r"[$€£¥₹]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD"
_PLAIN = re.compile(r"[-+0-9.eE\n]*")
_MAY_BE_A_NUMBER = re.compile(rf"\n[-+]?(?:[.,]?[0-9]|{CURRENCY})")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SAMPLE_CELLS = 2000


def _number(decimal: str, groups: str) -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<sign>[-+])?(?:(?P<before>{CURRENCY})\s?(?(sign)|(?P<late_sign>-)?))?
        (?P<digits>(?:[1-9][0-9]{{0,2}}(?:(?P<group>[{groups}'’\s])[0-9]{{3}})+|[0-9]{{1,18}})
            (?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)
        (?:(?(before)(?!)|(?(group)(?!)|(?P<exponent>[eE][-+]?[0-9]{{1,2}})))
          |(?P<after>\s?(?:%|{CURRENCY})|\s[^\W\d]+(?:/[^\W\d]+)?))?""",
        re.VERBOSE,
    )


_NUMBERS = {".": _number(".", ","), ",": _number(",", ".")}


class ParsedColumn(NamedTuple):
    """A column, and what pandas must be told to read it so."""

    column: Column
    thousands: bool = False
    decorated: bool = False  # Its numbers carry signs or spaces that have to be removed.


def decimal_mark(columns: Sequence[Sequence[str]]) -> str | None:
    """The mark that the numbers show the file to use; None if they read either way."""
    votes: Counter[str] = Counter()
    for texts in columns:
        for text in texts[:_SAMPLE_CELLS]:
            if "," in text or "." in text:
                marks = [mark for mark, number in _NUMBERS.items() if number.fullmatch(text)]
                votes.update(marks if len(marks) == 1 else ())
    return max(".,", key=votes.__getitem__) if votes else None


def first_ambiguous(texts: Sequence[str], marks: str) -> int | None:
    """The first cell such as "1.234", which is either about one or over a thousand."""
    for row, text in enumerate(texts):
        if any(mark in text for mark in marks):
            match = _NUMBERS["."].fullmatch(text)
            if match and _AMBIGUOUS.fullmatch(match["digits"]):
                return row
    return None


def read_column(name: str, texts: Sequence[str], decimal: str, is_first: bool) -> ParsedColumn:
    if (numbers := _plain_numbers(texts, decimal)) is not None:
        return ParsedColumn(Column(name, texts, numbers))
    distinct = set(texts) - DASHES - {""}
    if distinct and distinct <= {"True", "TRUE", "true", "False", "FALSE", "false"}:
        truths = {text: text.lower() == "true" for text in distinct}
        return ParsedColumn(Column(name, texts, list(map(truths.get, texts))))
    if not _MAY_BE_A_NUMBER.search("\n" + "\n".join(texts)):
        is_full = DASHES.isdisjoint(texts) and all(texts)
        return ParsedColumn(
            Column(name, texts, texts if is_full else [t if t in distinct else None for t in texts])
        )
    found = {text: match for text in distinct if (match := _NUMBERS[decimal].fullmatch(text))}
    units = Counter(map(_unit, found.values()))
    unit = max(units, key=units.__getitem__, default="")
    # "5 k" among plain numbers is not 5, and a first column of "1 bed", "2 bed" is labels.
    fitting = {"", *(u for u in units if re.fullmatch(CURRENCY, u))}
    if unit in fitting:
        unit = max(fitting - {""}, key=lambda sign: (units[sign], sign), default="")
        fitting = {"", unit}
    else:
        fitting = set() if is_first else {unit}
    found = {text: match for text, match in found.items() if _unit(match) in fitting}
    if 2 * len(found) < len(distinct) or _has_codes(list(found)):
        found = {}
    values: dict[str, Value] = {text: text for text in distinct}
    values.update((text, _value(match, decimal)) for text, match in found.items())
    groups = {match["group"] for match in found.values()} - {None}
    return ParsedColumn(
        Column(name, texts, list(map(values.get, texts)), unit if found else ""),
        thousands=bool(groups & {",", "."}),
        decorated=bool(found and (unit or groups - {",", "."})),
    )


def _plain_numbers(texts: Sequence[str], decimal: str) -> list[Value] | None:
    """The values if all are plain numbers, which is common and needs no pattern for each cell."""
    joined = "\n".join(texts)
    if not _PLAIN.fullmatch(joined) or (decimal == "," and "." in joined) or _has_codes(texts):
        return None
    try:
        numbers = list(map(float if re.search("[.eE]", joined) else int, texts))
        return [*numbers] if isfinite(sum(numbers)) else None
    except (ValueError, OverflowError):
        return None


def _has_codes(texts: Sequence[str]) -> bool:
    """Whether any cell starts with 0, as the code "007" does and a number does not."""
    return re.search(r"\n0[0-9]+\n", "\n" + "\n".join(texts) + "\n") is not None


def _unit(match: re.Match[str]) -> str:
    return " ".join(filter(None, (match["before"], (match["after"] or "").strip())))


def _value(match: re.Match[str], decimal: str) -> int | float:
    digits = re.sub(rf"[^0-9{decimal}]", "", match["digits"]).replace(",", ".")
    text = (match["sign"] or match["late_sign"] or "") + digits + (match["exponent"] or "")
    return float(text) if "." in digits or match["exponent"] else int(text)
