"""Operations on values, which may be data or expressions in variables."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from optmd import limits
from optmd.algebra.functions import TooLarge
from optmd.algebra.polynomial import Polynomial

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "&": operator.and_,
    "|": operator.or_,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "!=": operator.ne,
    "in": lambda item, among: item in among,
    "not in": lambda item, among: item not in among,
    "is": operator.is_,
    "is not": operator.is_not,
}


def total(parts: list[Any]) -> Any:
    if any(isinstance(part, Polynomial) for part in parts):
        return Polynomial.total(parts)
    return sum(parts)


def frozen(value: Any) -> Any:
    """The value as nested tuples, which can be hashed."""
    if isinstance(value, Mapping):
        value = value.values()
    if isinstance(value, str) or not hasattr(value, "__iter__"):
        return value
    return tuple(map(frozen, value))


def refuse_huge(op: str, left: Any, right: Any) -> None:
    """Raises TooLarge for an operation whose result could take gigabytes."""
    size = 0
    if op == "**" and isinstance(left, int) and isinstance(right, int):
        size = left.bit_length() * right * 100
    elif op == "**" and isinstance(left, Polynomial) and isinstance(right, int):
        size = len(left.terms) ** min(right, 4)
    elif op == "%" and isinstance(left, str):
        raise TooLarge
    elif op in ("*", "+"):
        if isinstance(left, str | list | tuple):
            count = right if isinstance(right, int) else 1
            size = len(left) * count
        elif isinstance(right, str | list | tuple) and isinstance(left, int):
            size = len(right) * left
        elif isinstance(left, int):
            size = left.bit_length() * 100
    if size > limits.MAX_EXPANSION:
        raise TooLarge
