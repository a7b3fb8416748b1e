"""Indexed variables as values, behaving as gurobipy's `tupledict` does."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

from optmd import limits
from optmd.algebra.functions import TooLarge
from optmd.algebra.polynomial import Polynomial, Var

ANY = "*"


def as_tuple(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def keys_over(sets: Sequence[Any]) -> list[Any]:
    """The keys that `addVars(*sets)` makes: a count is a range, and tuples are flattened."""
    axes = [list(range(each) if isinstance(each, Integral) else each) for each in sets]
    if math.prod(map(len, axes)) > limits.MAX_EXPANSION:
        raise TooLarge
    if len(axes) == 1:
        return axes[0]
    if not any(axis and isinstance(axis[0], tuple) for axis in axes):
        return list(itertools.product(*axes))
    return [sum(map(as_tuple, parts), ()) for parts in itertools.product(*axes)]


def for_key(values: Any, key: Any, position: int, default: Any = None) -> Any:
    """One variable's value of an argument such as `ub`, which may be a mapping or a list."""
    if isinstance(values, Mapping):
        return values.get(key, default)
    if isinstance(values, str) or not hasattr(values, "__len__"):
        return values
    if hasattr(values, "iloc"):
        return values.iloc[position]
    if len(values) and isinstance(values[0], list):
        return list(itertools.chain(*values))[position]
    return values[position]


def matching(keys: Iterable[Any], pattern: Sequence[Any]) -> list[Any]:
    """The keys that fit a pattern of `x.sum(...)`, in which "*" fits anything."""
    wanted = [
        (position, part if isinstance(part, list | tuple | set | range) else (part,))
        for position, part in enumerate(pattern)
        if not (isinstance(part, str) and part == ANY)
    ]
    return [key for key in keys if all(as_tuple(key)[at] in among for at, among in wanted)]


class Variables(Mapping[Any, Polynomial]):
    def __init__(self, name: str, keys: Sequence[Any]) -> None:
        self.name = name
        self.positions = {key: position for position, key in enumerate(keys)}
        if len(self.positions) < len(keys):
            raise ValueError("the same key is given to two variables")
        self._by_part: dict[int, dict[Any, list[Any]]] = {}

    def __getitem__(self, key: Any) -> Polynomial:
        if key not in self.positions:
            raise KeyError(key)
        return Polynomial({(Var(self.name, as_tuple(key)),): 1.0})

    def __iter__(self) -> Iterator[Any]:
        return iter(self.positions)

    def __len__(self) -> int:
        return len(self.positions)

    def matching(self, pattern: Sequence[Any]) -> list[Any]:
        """Looks keys up by their first fixed part, so that a row does not scan every key."""
        for at, part in enumerate(pattern):
            if isinstance(part, str | Integral) and part != ANY:
                if at not in self._by_part:
                    groups: dict[Any, list[Any]] = {}
                    for key in self:
                        groups.setdefault(as_tuple(key)[at], []).append(key)
                    self._by_part[at] = groups
                return matching(self._by_part[at].get(part, ()), pattern)
        return matching(self, pattern)
