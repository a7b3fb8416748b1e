"""Finds the results that a modeller may have worked out by hand from a few numbers."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from math import isclose, prod

from optmd.language.units import THOUSANDS

Operand = tuple[float, ...]  # The values that one number may be taken at: 0.2 or 0.8 for 20%.
_MOST_OPERANDS = 4  # Of more, only the sum, the product and the largest less the rest are tried.


def follows(
    value: float,
    needed: Sequence[Operand],
    optional: Sequence[Operand],
    sizes: tuple[float, ...] = THOUSANDS,
    most: int = _MOST_OPERANDS,
) -> bool:
    """Whether arithmetic on all `needed` and any `optional` numbers gives the value.

    The result may be multiplied by one of the `sizes`.
    """
    counts = {*range(most - len(needed) + 1), *[len(optional)] * (most == _MOST_OPERANDS)}
    groups = ((*needed, *group) for count in counts for group in combinations(optional, count))
    return any(_is_reached(value, group, sizes) for group in groups if group)


@lru_cache(maxsize=50_000)
def _is_reached(value: float, operands: tuple[Operand, ...], sizes: tuple[float, ...]) -> bool:
    """Whether a result of the operands gives the value, perhaps rounded or, below 1, inverted."""
    if not 1e-9 < value < 1e15:
        return False
    results = _results(operands)
    places = len(f"{value:.10f}".rstrip("0").partition(".")[2])
    # The more operands, the more digits it takes to rule out chance.
    is_rounded = len(f"{value:.{places}f}".replace(".", "").lstrip("0")) >= max(2, len(operands))
    margin = max(min(10.0**-places, value / 30) * 0.999 * is_rounded, value * 1e-9)
    for power in (1, -1) if value < 1 else (1,):
        low, high = sorted((value + sign * margin) ** power for sign in (1, -1))
        for size in sizes:
            near = results[bisect_left(results, low / size) : bisect_left(results, high / size)]
            exact = ((result * size) ** power for result in near)
            if any(
                isclose(each, value) or not isclose(each, round(each, places)) for each in exact
            ):
                return True
    return False


@lru_cache(maxsize=500)
def _results(operands: tuple[Operand, ...]) -> list[float]:
    """Each result of using every operand once, in order. Signs are dropped."""
    if len(operands) == 1:
        return sorted(map(abs, operands[0]))
    if len(operands) > _MOST_OPERANDS:
        firsts = [operand[0] for operand in operands]
        return sorted([sum(firsts), prod(firsts), abs(2 * max(firsts) - sum(firsts))])
    found: set[float] = set()
    for count in range(1, len(operands)):
        for apart in combinations(range(1, len(operands)), count):
            part = tuple(each for at, each in enumerate(operands) if at not in apart)
            rest = tuple(operands[at] for at in apart)
            found.update(derived(_results(part), _results(rest), either_way=True))
    return sorted(found)


def derived(
    ones: Iterable[float], others: Iterable[float], *, either_way: bool = False
) -> Iterator[float]:
    """Each result of one operation on a number of each. `either_way` divides both ways round."""
    seconds = [other for other in others if other]
    for one in filter(None, ones) if either_way else ones:
        for other in seconds:
            yield from (one * other, one / other, one + other, abs(one - other))
            if either_way:
                yield other / one
