"""Compares and numbers the labels of rows and columns."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from optmd.text import fold

Label = int | float | str
Value = Label | None

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_NUMBERED = re.compile(r"([^0-9]*)([0-9]{1,9})([^0-9]*)")


def loose(label: object) -> str:
    """The label without differences of case, spacing or a final full stop."""
    return fold(unicodedata.normalize("NFKC", str(label)).casefold()).rstrip(".")


def bare(name: str) -> str:
    """The label without spaces or punctuation either."""
    return re.sub(r"[\s_.,()\[\]`*-]+", "", loose(name))


def as_labels(texts: Sequence[str], values: Sequence[Value] = ()) -> list[Label]:
    """Texts as labels: numbers only if all are, so that "Depot, 1, 2" match anywhere."""
    if all(map(_WHOLE.fullmatch, texts)):
        return list(map(int, texts))
    if values and all(isinstance(value, float | bool) for value in values):
        return [value for value in values if value is not None]
    return list(texts)


def numbering(labels: Iterable[Label]) -> tuple[str, str] | None:
    """The words before and after the number in labels such as "Wk 1" and "Wk 2"."""
    matches = [_NUMBERED.fullmatch(str(label)) for label in labels]
    words = {(match[1], match[3]) if match else None for match in matches}
    return words.pop() if len(words) == 1 else None


def number_in(label: Label) -> int | None:
    match = _NUMBERED.fullmatch(str(label))
    return int(match[2]) if match else None


def first_repeat(labels: Sequence[Any]) -> tuple[int, int] | None:
    """The two positions of the first label that comes twice."""
    seen: dict[Any, int] = {}
    for at, label in enumerate(labels) if len(set(labels)) < len(labels) else ():
        if seen.setdefault(label, at) != at:
            return seen[label], at
    return None
