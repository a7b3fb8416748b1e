"""Finds the unit of a constraint's rows, and so of their slack. It is empty when unsure."""

from collections.abc import Iterator
from math import isclose, prod

from optmd.algebra import tree
from optmd.checks.guard import guarded
from optmd.checks.structure.conversions import converts
from optmd.checks.structure.dimensions import Measure, measure_of
from optmd.checks.structure.measures import Measured, measured
from optmd.checks.structure.shape import Shape, axes_of, multiplied_out
from optmd.language.units import measure as size_of
from optmd.link.anchors import Anchor, Pair
from optmd.problem.locate import quantities_of

# What a conversion may lead to, though neither the text nor a marker names it.
CONVERTED = ("s", "min", "h", "mg", "g", "kg", "t", "mm", "cm", "m", "km", "ml", "l", "kWh", "MWh")


def unit_of_rows(pair: Pair, anchor: Anchor) -> str:
    def units() -> Iterator[str]:
        for statement in pair.normal(anchor):
            if isinstance(statement, tree.Constraint):
                for comparison in Shape(statement, axes_of(pair)).comparisons():
                    marked = _from_markers(pair, comparison)
                    yield _only(marked) if marked else _from_text(pair, anchor, comparison)

    # All of them or none: a failure halfway must not leave the first to speak for the rest.
    return "".join(guarded(lambda: [_only(set(units()))]))


def _from_markers(pair: Pair, comparison: tree.Compare) -> set[str]:
    sides = comparison.left, comparison.right
    terms = [term for side in sides for term in measured(pair, side)]
    with_data = [term for term in terms if term.data]
    for group in ([term for term in with_data if term.is_plain], with_data):
        if names := {name for term in group if (name := _unit_of(term))}:
            return names
    # A bare coefficient may be in any unit: `4 * tables + chairs` is not a number of pieces.
    plain = [term for term in terms if term.variables and term.is_plain]
    decided = [
        term
        for side in sides
        for term in multiplied_out(side)
        if not all(_is_data(pair, factor) for _, factor in term.factors)
    ]
    return {*map(_unit_of, plain)} - {""} if len(plain) == len(decided) else set()


def _unit_of(term: Measured) -> str:
    numbers = [(power, const.value) for power, const in term.literals] + [*term.bare]
    if not all(converts(value) for _, value in numbers):
        return ""
    scale = prod(abs(float(value or 1)) ** power for power, value in numbers)
    own = term.measure.times(Measure(size=scale), -1)
    stated = [part for unit in term.units for part in (unit, unit.partition("/")[0].strip())]

    def fits(name: str, loosely: bool) -> bool:
        other = measure_of(name)
        if not isclose(own.size, other.size):
            return False
        if loosely:
            # People mark a time for each piece as just "min".
            known = {key: power for key, power in own.physical.items() if key[0] != "?"}
            return bool(known) and known == other.physical
        return own.dimensions == other.dimensions and isclose(own.period, other.period)

    choices = [(name, False) for name in stated]
    choices += [(name, True) for name in (*stated, *CONVERTED) if "/" not in name]
    return next((name for name, loosely in choices if fits(name, loosely)), "")


def _from_text(pair: Pair, anchor: Anchor, comparison: tree.Compare) -> str:
    """Infers the unit from the limit: 14,400 in the code for "240 hours" is in minutes."""
    sides = [side for side in (comparison.left, comparison.right) if _is_data(pair, side)]
    limit = axes_of(pair).figures.peek(sides[0]) if sides else None
    if not isinstance(limit, int | float) or not limit:
        return ""
    quantities = [q for s in anchor.sentences for q in quantities_of(pair.problem, s) if q.value]
    if same := {q.unit for q in quantities if isclose(q.value, limit)}:
        return _only({unit if size_of(unit) and unit != "%" else "" for unit in same})
    return _only(
        {
            name
            for quantity in quantities
            if (stated := size_of(quantity.unit)) and converts(limit / quantity.value)
            for name in CONVERTED
            if (coded := size_of(name)) and coded[0] == stated[0]
            if isclose(quantity.value * stated[1], limit * coded[1])
        }
    )


def _is_data(pair: Pair, expr: tree.Expr) -> bool:
    return not axes_of(pair).figures.is_decided(expr)


def _only(names: set[str]) -> str:
    """The unit, if all of these are spellings of one."""
    first = min(names, default="")
    return first if all(measure_of(name) == measure_of(first) for name in names) else ""
