"""The shape of data in words, with none of its values: types, signs, patterns and keys."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from optmd.data.disclosure import pattern_of
from optmd.data.grid import Grid
from optmd.language.lists import few

_LABELS_SAMPLED = 2000
_MOST_PATTERNS = 2
_MOST_LABELS = 12
_MOST_KEYS = 4
_MOST_SETS_COMPARED = 40


def number_shape(values: Iterable[Any]) -> str:
    numbers = {value for value in values if isinstance(value, int | float)}
    if numbers == {0, 1}:
        return "0 or 1"
    least, most = min(numbers, default=0), max(numbers, default=0)
    signs = "all > 0" if least > 0 else "all >= 0" if least == 0 else "some < 0"
    is_whole = all(number % 1 == 0 for number in numbers)
    return f"{'whole numbers' if is_whole else 'fractions'}, {'all < 0' if most < 0 else signs}"


def label_shape(labels: Sequence[str], is_public: Callable[[str], bool]) -> str:
    """The distinct labels that may be seen, and the pattern of the others."""
    public = list(filter(is_public, labels))
    if len(public) == len(labels):
        return few(public, _MOST_LABELS)
    shown = set(public)
    private = [label for label in labels if label not in shown][:_LABELS_SAMPLED]
    patterns = Counter(map(pattern_of, private)).most_common(_MOST_PATTERNS)
    like = f"like {few(pattern for pattern, _ in patterns)}"
    return f"{few(public, _MOST_LABELS)} and others {like}" if public else like


def compound_key(grid: Grid) -> list[str]:
    """The leading columns that tell rows apart, where it takes more than one."""
    for count in range(1, min(_MOST_KEYS, len(grid.columns) - 1) + 1):
        columns = grid.columns[:count]
        if any(isinstance(value, float | list | dict) for value in columns[-1].values[:1]):
            break
        if len(set(zip(*(column.texts for column in columns), strict=True))) == len(grid.lines):
            return [column.name for column in columns] if count > 1 else []
    return []


class SharedLabels:
    """Tells how each set of labels stands to those before it, so that tables can be joined."""

    def __init__(self) -> None:
        self._earlier: list[tuple[str, frozenset[str]]] = []

    def note(self, place: str, labels: Collection[str]) -> str:
        own = frozenset(labels) - {""}
        found = [
            (len(own & other) / len(own | other), name, other) for name, other in self._earlier
        ]
        overlap, name, other = max(found, key=lambda each: each[0], default=(0, "", own))
        if own and overlap < 1 and len(self._earlier) < _MOST_SETS_COMPARED:
            self._earlier.append((place, own))
        if not overlap:
            return ""
        if own == other:
            return f"; the same labels as {name}"
        if own < other:
            return f"; all are among the labels of {name}"
        if own > other:
            return f"; they include all labels of {name}"
        return f"; some are among the labels of {name}"
