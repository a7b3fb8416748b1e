"""Looks up the values of data, and summarises them in a line."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from numbers import Real
from typing import Any

from optmd.algebra.evaluate import EvaluationError, Evaluator
from optmd.algebra.functions import LOADERS
from optmd.algebra.symbols import Symbols, definition_of
from optmd.algebra.tree import Call, Comprehension, Declare, Expr, Name, Node, walk
from optmd.algebra.variables import as_tuple
from optmd.explain.notation import digits, is_unbounded, plain
from optmd.language.lists import listing, shortened
from optmd.language.nouns import plural, singular
from optmd.language.numbers import is_number

MOST_VALUES_SUMMARISED = 2000
LABELS_OF_A_FILE_SHOWN = 3


class Figures:
    """Gives the values of data, and keeps back those from linked files unless told otherwise."""

    def __init__(self, symbols: Symbols, evaluator: Evaluator, file_values: bool) -> None:
        self.symbols = symbols
        self.evaluator = evaluator
        self.file_values = file_values
        self._dependencies: dict[str, frozenset[str]] = {}

    def dependencies(self, node: Node) -> frozenset[str]:
        """Which of "file" and "variable" the node depends on, directly or through symbols."""
        found: set[str] = set()
        for part in walk(node):
            if isinstance(part, Call) and part.function in LOADERS:
                found.add("file")
            elif isinstance(part, Name) and part.id in self.symbols:
                if part.id not in self._dependencies:
                    statement = self.symbols[part.id].statement
                    own = frozenset(["variable"] if isinstance(statement, Declare) else [])
                    self._dependencies[part.id] = own
                    self._dependencies[part.id] |= self.dependencies(statement)
                found |= self._dependencies[part.id]
        return frozenset(found)

    def is_decided(self, node: Node) -> bool:
        """Whether the node depends on a decision variable."""
        return "variable" in self.dependencies(node)

    def is_private(self, node: Node) -> bool:
        return not self.file_values and "file" in self.dependencies(node)

    def peek(self, expr: Expr) -> Any:
        """The value of data, or None. It may be private: use it to choose words, never to print."""
        if self.is_decided(expr):
            return None
        try:
            with self.evaluator.limited(MOST_VALUES_SUMMARISED):
                return self.evaluator.value(expr)
        except EvaluationError:
            return None

    def peek_if_cheap(self, expr: Expr) -> Any:
        """As `peek`, but None for a table that would have to be computed."""
        is_table = isinstance(definition_of(expr, self.symbols), Comprehension)
        if is_table and isinstance(expr, Name) and self.symbols[expr.id].role != "parameter":
            return None
        return self.peek(expr)

    def value(self, expr: Expr) -> Any:
        """The value of data if it may be shown, or else None."""
        return None if self.is_private(expr) else self.peek(expr)

    def summary(self, expr: Expr, nouns: Sequence[str | None] = (), most: int = 12) -> str | None:
        """A set or table in a line. `nouns` name its keys."""
        value = self.peek(expr)
        if not self.is_private(expr):
            return None if value is None else _summary(value, nouns, most)
        if isinstance(value, list | tuple) and value and all(map(_is_word, value[:50])):
            return _counted(value, LABELS_OF_A_FILE_SHOWN, len(value))
        return None


def is_scalar(value: Any) -> bool:
    return isinstance(value, Real | str)


def label(value: Any) -> str:
    """One value as a reader would write it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if is_number(value):
        if is_unbounded(value):
            return "infinity" if value > 0 else "minus infinity"
        return digits(float(value), "," if abs(value) >= 10_000 else "")
    if isinstance(value, tuple | list):
        return f"({_members(value, 8)})"
    return plain(str(value)) if is_scalar(value) or value is None else "…"


def unit_words(unit: str, count: float = 2) -> str:
    """The unit for `count` of something. Things take a plural; kg and EUR do not."""
    first, slash, rest = unit.partition("/")
    counted = re.fullmatch("[a-z]{4,}|day|van|box|bag|car|ton|bed|job|ad", first)
    is_singular = singular(first) == first and first not in ("percent", "kcal", "yuan")
    if counted and is_singular and count != 1:
        first = plural(first)
    return first + slash + rest


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and value[:1].isalpha()


def _summary(value: Any, nouns: Sequence[str | None], most: int) -> str | None:
    if is_scalar(value):
        return label(value)
    if isinstance(value, Mapping):
        return _table(value, nouns, most)
    if isinstance(value, set | frozenset):
        return _members(sorted(islice(value, MOST_VALUES_SUMMARISED), key=str), most, len(value))
    return _members(value, most) if isinstance(value, list | tuple | range) else None


def _members(members: Sequence[Any], most: int, count: int | None = None) -> str:
    count = count or len(members)
    if not count:
        return "none"
    if count > 2 and _are_consecutive(members):
        return f"{label(members[0])} to {label(members[-1])}"
    return _counted(members, most, count)


def _counted(members: Sequence[Any], most: int, count: int) -> str:
    return shortened(members, most, gap=f", … {count:,} in all", ends=(3, 0), show=label)


def _are_consecutive(members: Sequence[Any]) -> bool:
    if isinstance(members, range):
        return members.step == 1
    first = members[0]
    return type(first) is int and list(members) == [*range(first, first + len(members))]


def _table(table: Mapping[Any, Any], nouns: Sequence[str | None], most: int) -> str:
    cells = list(islice(_cells(table), MOST_VALUES_SUMMARISED + 1))
    if len(cells) > MOST_VALUES_SUMMARISED:
        return f"more than {MOST_VALUES_SUMMARISED:,} values"
    if not cells:
        return "none"

    def place(keys: tuple[Any, ...]) -> str:
        named = zip(keys, [*nouns, *[None] * len(keys)], strict=False)
        return "/".join(f"{n} {label(k)}" if n and is_number(k) else label(k) for k, n in named)

    texts = [label(value) for _, value in cells]
    usual, times = Counter(texts).most_common(1)[0]
    if times > 2 and len(cells) - times <= min(most, len(cells) // 3):
        odd = [
            f"{label(value)} for {place(keys)}" for keys, value in cells if label(value) != usual
        ]
        return f"{usual}, but {listing(odd)}" if odd else f"all {usual}"
    if len(cells) > most:
        numbers = [value for _, value in cells if is_number(value)]
        spread = f" from {label(min(numbers))} to {label(max(numbers))}" if numbers else ""
        return f"{len(cells):,} values{spread}"
    rows: dict[tuple[Any, ...], dict[Any, str]] = {}
    for (keys, _), text in zip(cells, texts, strict=True):
        rows.setdefault(keys[:-1], {})[keys[-1]] = text
    columns = [list(row) for row in rows.values()]
    if len(rows) > 1 and len(columns[0]) > 2 and all(each == columns[0] for each in columns):
        heading = " ".join(filter(None, [*nouns[-1:], _members(columns[0], most)]))
        lines = (f"{place(keys)} = {', '.join(row.values())}" for keys, row in rows.items())
        return f"for {heading} in turn, {'; '.join(lines)}"
    return ", ".join(
        f"{place(keys)} = {text}" for (keys, _), text in zip(cells, texts, strict=True)
    )


def _cells(table: Mapping[Any, Any]) -> Iterator[tuple[tuple[Any, ...], Any]]:
    for key, value in table.items():
        keys = as_tuple(key)
        if isinstance(value, Mapping):
            yield from ((keys + inner, cell) for inner, cell in _cells(value))
        else:
            yield keys, value
