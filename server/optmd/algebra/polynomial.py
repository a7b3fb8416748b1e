"""Expressions in variables, multiplied out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any


@dataclass(frozen=True, slots=True)
class Var:
    name: str  # The symbol's id.
    key: tuple[Any, ...] = ()


@dataclass(frozen=True, slots=True)
class Applied:
    """A function of variables: a Call's name, or "/" and "**" where they give no polynomial."""

    function: str
    args: tuple[Any, ...]  # Polynomials, numbers, and tuples of these.


Monomial = tuple[Var | Applied, ...]
HIGHEST_POWER_MULTIPLIED_OUT = 4


class Polynomial:
    """Coefficients by monomial. The empty monomial holds the constant."""

    __slots__ = ("terms",)
    # Keeps NumPy numbers on the left of an operator from treating this as an array.
    __array_ufunc__ = None

    def __init__(self, terms: dict[Monomial, float]) -> None:
        self.terms = terms

    @staticmethod
    def of(value: Any) -> "Polynomial":
        if isinstance(value, Polynomial):
            return value
        if isinstance(value, Var | Applied):
            return Polynomial({(value,): 1.0})
        if isinstance(value, Real) or type(value).__name__ == "bool":
            return Polynomial({(): float(value)} if value else {})
        raise TypeError(f"a {type(value).__name__} stands where a number or variable is needed")

    @staticmethod
    def total(parts: Iterable[Any]) -> "Polynomial":
        terms: dict[Monomial, float] = {}
        for part in parts:
            for monomial, coefficient in Polynomial.of(part).terms.items():
                terms[monomial] = terms.get(monomial, 0.0) + coefficient
        return Polynomial({monomial: value for monomial, value in terms.items() if value})

    @property
    def constant(self) -> float:
        return self.terms.get((), 0.0)

    @property
    def linear(self) -> dict[Var, float]:
        return {
            monomial[0]: coefficient
            for monomial, coefficient in self.terms.items()
            if len(monomial) == 1 and isinstance(monomial[0], Var)
        }

    @property
    def is_linear(self) -> bool:
        return len(self.linear) + (() in self.terms) == len(self.terms)

    def variables(self) -> Iterator[Var]:
        for monomial in self.terms:
            yield from _variables_in(monomial)

    def __add__(self, other: Any) -> "Polynomial":
        return Polynomial.total((self, other))

    __radd__ = __add__

    def __neg__(self) -> "Polynomial":
        return self * -1

    def __sub__(self, other: Any) -> "Polynomial":
        return self + -Polynomial.of(other)

    def __rsub__(self, other: Any) -> "Polynomial":
        return Polynomial.total((-self, other))

    def __mul__(self, other: Any) -> "Polynomial":
        terms: dict[Monomial, float] = {}
        for right, factor in Polynomial.of(other).terms.items():
            for left, coefficient in self.terms.items():
                monomial = tuple(sorted(left + right, key=repr)) if left and right else left + right
                terms[monomial] = terms.get(monomial, 0.0) + coefficient * factor
        return Polynomial({monomial: value for monomial, value in terms.items() if value})

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> "Polynomial":
        divisor = Polynomial.of(other)
        if any(divisor.terms):
            return Polynomial.of(Applied("/", (self, divisor)))
        return self * (1 / divisor.constant)

    def __rtruediv__(self, other: Any) -> "Polynomial":
        return Polynomial.of(other) / self

    def __pow__(self, power: Any) -> "Polynomial":
        if isinstance(power, Polynomial) or power not in range(HIGHEST_POWER_MULTIPLIED_OUT + 1):
            return Polynomial.of(Applied("**", (self, power)))
        product = Polynomial.of(1)
        for _ in range(int(power)):
            product *= self
        return product

    def __rpow__(self, base: Any) -> "Polynomial":
        return Polynomial.of(Applied("**", (base, self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __repr__(self) -> str:
        return f"Polynomial({sorted(self.terms.items(), key=repr)})"


def _variables_in(value: Any) -> Iterator[Var]:
    if isinstance(value, Var):
        yield value
    elif isinstance(value, Polynomial):
        yield from value.variables()
    elif isinstance(value, Applied | tuple):
        for item in value.args if isinstance(value, Applied) else value:
            yield from _variables_in(item)
