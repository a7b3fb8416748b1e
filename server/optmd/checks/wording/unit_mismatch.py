"""Terms that are added or compared, though their units differ."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from math import isclose

from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.algebra.terms import binary, product_of
from optmd.checks.finding import Finding, Repair
from optmd.checks.structure.conversions import converts, slip_between
from optmd.checks.structure.dimensions import COUNTED, measure_of
from optmd.checks.structure.measures import SOME_COUNT, UNKNOWN, Measured, measured
from optmd.checks.structure.passage import around, known, named_with
from optmd.checks.structure.shape import Shape, Term, axes_of
from optmd.checks.structure.uses import used_by
from optmd.explain.figures import label
from optmd.language.nouns import TIMES, head_of, spoken
from optmd.language.units import DECIMAL_FACTORS
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint", "objective", "definition")
MOST_TERMS_COMPARED = 16


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    if not any(pair.script.symbols[name].unit for name in used_by(pair, anchor)):
        return
    for statement in pair.normal(anchor):
        shape = Shape(statement, axes_of(pair))
        for found in _sums(pair, anchor, shape):
            terms = [_as_quoted(anchor, shape, term) for term in found]
            # A term with no number in it is the likelier to be right, so it is named second.
            telling = sorted(filter(_is_telling, terms), key=lambda term: bool(term.literals))
            for second, first in combinations(telling[:MOST_TERMS_COMPARED], 2):
                if finding := _compared(anchor, shape, first, second):
                    yield finding
                    return


def _sums(pair: Pair, anchor: Anchor, shape: Shape) -> Iterator[list[Measured]]:
    """The terms that must agree. A marker's own unit is one more of them."""
    for comparison in shape.comparisons():
        yield measured(pair, comparison.left) + measured(pair, comparison.right)
    match shape.statement:
        case tree.Define(name, tree.Comprehension(_, value) | value):
            unit = shape.symbols[name].unit
        case tree.Objective(value):
            unit = anchor.block.marker.attributes.get("unit", "")
        case _:
            return
    declared = Measured(Term(1, ()), measure_of(unit), units=[unit])
    yield [declared] * bool(unit) + measured(pair, value)


def _as_quoted(anchor: Anchor, shape: Shape, term: Measured) -> Measured:
    """A limit that is typed just as the passage has it is in the passage's unit."""
    rest = [part for _, part in term.term.factors if not binary(part, shape.symbols)]
    if len(rest) != 1 or [power for power, _ in term.literals] != [1]:
        return term
    units = {q.unit for q in around(anchor).quantities if q.value == term.literals[0][1].value}
    unit = units.pop() if len(units) == 1 else ""
    own = measure_of(unit)
    is_physical = own.dimensions and own.dimensions == own.physical
    # Beside a yes or no, only money is known to be an amount and not a rate.
    if not is_physical or "/" in unit or (term.variables and "money" not in own.dimensions):
        return term
    return replace(term, measure=own, literals=[], units=[unit], is_quoted=True)


def _is_telling(term: Measured) -> bool:
    """A number with no marked data beside it may be in any unit, unless it only scales."""
    if term.data or term.is_quoted or not term.term.factors:
        return True
    only_scales = all(converts(const.value) for _, const in term.literals) and all(
        value <= 1 for _, value in term.bare
    )
    return bool(term.variables) and (term.is_plain or (only_scales and bool(term.units)))


def _compared(anchor: Anchor, shape: Shape, first: Measured, second: Measured) -> Finding | None:
    ratio = first.measure.times(second.measure, -1)
    if any(name[0] == UNKNOWN for name in ratio.dimensions):
        return None
    if not ratio.physical and (slip := slip_between(first, second, around(anchor), shape.figures)):
        repair = None
        if slip.mend and slip.mend[0].origin and slip.mend[0].origin.block == anchor.id:
            wrong, right = slip.mend
            repair = Repair(f"Convert with {right}", ((wrong, tree.Const(right)),))
        advice = f"the first needs {_scaled(slip.needed)}, and the code has {_scaled(slip.applied)}"
        return _finding(first, second, advice, repair)
    for short, other in ((first, second), (second, first)):
        if advice := _lacking(shape, short, other):
            return _finding(short, other, advice)
    if not (first.is_plain and second.is_plain):
        return None
    # A sum over time turns so much a week into so much a year by itself.
    is_timed = any(head_of(axis.noun) in TIMES or not axis.noun for axis in shape.indices.values())
    if not (ratio.dimensions or is_timed or isclose(ratio.period, 1, rel_tol=0.02)):
        return _finding(first, second, "they are for periods of different lengths")
    clashes = set(ratio.physical) - {"time"} and first.data and second.data
    # An unknown word may be a measure too, as "pound" is.
    is_known = not any(name[0] == COUNTED for name in ratio.dimensions)
    if clashes and is_known and not _is_a_variables_unit(shape, ratio.physical, first, second):
        return _finding(first, second, "they measure different things")
    return None


def _lacking(shape: Shape, short: Measured, other: Measured) -> str:
    """A rate that is never multiplied by its quantity, which the script has to hand."""
    missing = dict(other.measure.times(short.measure, -1).dimensions)
    missing.pop(SOME_COUNT, None)
    is_time = set(missing) == {"time"}
    may_hold_it = short.bare or not all(
        converts(c.value, DECIMAL_FACTORS) for _, c in short.literals
    )
    if (
        not (missing and short.variables and short.units)
        or may_hold_it
        or set(missing) == {"period"}
    ):
        return ""
    nouns = {head_of(axis.noun) for axis in shape.indices.values()}
    is_an_index = len(missing) == 1 and next(iter(missing))[1:] in nouns
    is_any_count = SOME_COUNT in short.measure.dimensions and not is_time
    # A yes or no may count anything: a leg out of the depot is one van.
    is_a_switch = any(binary(factor, shape.symbols) for _, factor in short.term.factors)
    is_any_count |= is_a_switch and all(name[0] == COUNTED for name in missing)
    if is_an_index or is_any_count or _is_a_variables_unit(shape, missing, short, other):
        return ""
    may_last_one_unit = "time" in missing and ("" in nouns or bool(nouns & known("steps")))
    keys = {axis.labels for name in short.variables for axis in shape.axes.of_symbol(name)} - {()}
    for name, symbol in shape.symbols.items():
        if symbol.role != "parameter" or name in short.data or named_with(name, "limits"):
            continue
        own = measure_of(symbol.unit).dimensions
        divides = len(own) > 1 and own == _inverse(missing)
        if own != missing and not divides:
            continue
        figure = shape.figures.peek(tree.Name(name))
        is_the_step = (
            is_time
            and named_with(name, "lengths")
            and isinstance(figure, int | float)
            and figure != 1
        )
        is_a_rate = len(own) > 1 and isinstance(figure, int | float)
        is_beside_it = is_a_rate or any(axis.labels in keys for axis in shape.axes.of_symbol(name))
        if is_the_step or (
            is_beside_it and short.data and name not in other.data and not may_last_one_unit
        ):
            verb = "divided" if divides else "multiplied"
            return f"the first may need to be {verb} by the {spoken(name)} ({symbol.unit})"
    return ""


def _is_a_variables_unit(shape: Shape, dimensions: Mapping[str, int], *terms: Measured) -> bool:
    """As where a price per tonne is marked just EUR."""
    units = [measure_of(shape.symbols[name].unit) for term in terms for name in term.variables]
    own = [each for unit in units for each in (unit.dimensions, unit.physical)]
    return dimensions in own or _inverse(dimensions) in own


def _inverse(dimensions: Mapping[str, int]) -> dict[str, int]:
    return {name: -exponent for name, exponent in dimensions.items()}


def _finding(
    first: Measured, second: Measured, advice: str, repair: Repair | None = None
) -> Finding:
    message = f"The units of {_shown(first)} do not match {_shown(second)}: {advice}."
    return Finding("unit-mismatch", "warning", message, repair=repair)


def _shown(term: Measured) -> str:
    code = (
        f"`{to_code(product_of(list(term.term.factors)))}`" if term.term.factors else "the marker's"
    )
    return code + (f" ({', '.join(term.units)})" if term.units else "")


def _scaled(factor: float) -> str:
    if isclose(factor, 1):
        return "no conversion"
    return f"{'×' if factor > 1 else '÷'} {label(round(max(factor, 1 / factor), 4))}"
