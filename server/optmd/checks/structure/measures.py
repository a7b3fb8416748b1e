"""The unit of each term of a statement, as far as the markers tell."""

from dataclasses import dataclass, field

from optmd.algebra import tree
from optmd.algebra.normal import inline
from optmd.algebra.terms import binary, declaration_of, reference
from optmd.checks.lookups import home_of
from optmd.checks.structure.dimensions import COUNTED, Measure, measure_of
from optmd.checks.structure.passage import around, known, named_with
from optmd.checks.structure.shape import Term, axes_of, multiplied_out
from optmd.link.anchors import Pair

UNKNOWN = "?"  # Starts the dimension of a variable that has no unit.
SOME_COUNT = COUNTED + UNKNOWN  # That of a whole number of things that the marker does not name.
_KEEPS_ITS_UNIT = frozenset(
    {
        "abs",
        "min",
        "max",
        "sum",
        "round",
        "math.dist",
        "math.hypot",
        "gp.abs_",
        "gp.max_",
        "gp.min_",
    }
)
DEEPEST_FORMULA = 6


@dataclass
class Measured:
    term: Term
    measure: Measure = field(default_factory=Measure)
    # These two may be conversions, or have any unit. Each comes with its power.
    literals: list[tuple[int, tree.Const]] = field(default_factory=list)
    bare: list[tuple[int, float]] = field(default_factory=list)  # Parameters with no unit.
    data: list[str] = field(default_factory=list)  # Parameters and definitions with one.
    variables: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    is_quoted: bool = False  # It is a number whose unit the passage gives.

    @property
    def is_plain(self) -> bool:
        return not (self.literals or self.bare)


def measured(pair: Pair, expr: tree.Expr) -> list[Measured]:
    """The terms whose unit is known."""
    found = [Measured(term) for term in multiplied_out(expr)]
    return [m for m in found if all(_take(pair, m, *factor, 0) for factor in m.term.factors)]


def _take(pair: Pair, into: Measured, power: int, factor: tree.Expr, depth: int) -> bool:
    symbols = pair.script.symbols
    match factor:
        case _ if depth > DEEPEST_FORMULA:
            return False
        case tree.Const(int() | float() as value):
            into.literals += [(power, factor)] if abs(value) != 1 else []
            return bool(value)
        case tree.Call(function, (first, *_)) if function in _KEEPS_ITS_UNIT:
            return _take(pair, into, power, _entry_of(first), depth + 1)
    used = reference(factor)
    if used is None or used.name not in symbols:
        return False
    symbol = symbols[used.name]
    if symbol.role == "variable":
        into.variables.append(used.name)
        own = Measure() if binary(factor, symbols) else _of_variable(pair, used.name)
    elif symbol.unit:
        into.data.append(used.name)
        own = measure_of(symbol.unit)
    elif symbol.role == "parameter":
        figure = axes_of(pair).figures.peek(tree.Name(used.name))
        if isinstance(figure, int | float) and figure:
            into.bare.append((power, abs(figure)))
        return isinstance(figure, int | float) and bool(figure)
    else:
        # Derived data with no unit of its own has that of its first term.
        formula = inline(symbol.statement, symbols)
        terms = multiplied_out(_entry_of(formula.value)) if isinstance(formula, tree.Define) else []
        parts = terms[0].factors if terms and tree.names_in(formula) else ()
        return bool(parts) and all(
            _take(pair, into, power * p, part, depth + 1) for p, part in parts
        )
    into.measure = into.measure.times(own, power)
    into.units += [symbol.unit] if symbol.unit else []
    return True


def _entry_of(expr: tree.Expr) -> tree.Expr:
    match expr:
        case tree.Comprehension(_, entry) | tree.Member(entry, "values"):
            return entry
    return expr


def _of_variable(pair: Pair, name: str) -> Measure:
    symbol = pair.script.symbols[name]
    if symbol.unit:
        return measure_of(symbol.unit)
    declared, home = declaration_of(name, pair.script.symbols), home_of(pair, name)
    if declared and declared.vtype == tree.Const("I") and home and home.sentences:
        durations = f"(?:{'|'.join(sorted(known('durations')))})"
        if not (
            around(home).mentions(durations) or named_with(f"{name} {symbol.about}", "durations")
        ):
            return Measure({SOME_COUNT: 1})
    return Measure({UNKNOWN + name: 1})
