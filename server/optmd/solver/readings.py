"""Expands blocks into the plain numbers that the child compares."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from optmd import limits
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.polynomial import Applied, Polynomial, Var
from optmd.algebra.rows import ModelColumn, Row
from optmd.algebra.tree import Constraint, Declare, Objective, Setting, Statement, names_in
from optmd.link.anchors import Anchor, Pair
from optmd.solver.child.jobs import EncodedPolynomial, EncodedReading, EncodedRow

Item = TypeVar("Item")
FUNCTIONS = ("gp.max_", "gp.min_", "gp.abs_", "gp.and_", "gp.or_")


class Incomparable(Exception):
    """The readings cannot be compared. The message is a clause that says why."""


@dataclass
class Reading:
    """One side's version of a block."""

    rows: list[Row] = field(default_factory=list)
    objectives: list[tuple[Polynomial, str]] = field(default_factory=list)
    helpers: list[ModelColumn] = field(default_factory=list)  # Variables that no other block uses.

    def variables(self) -> list[Var]:
        bodies = [row.body for row in self.rows] + [value for value, _ in self.objectives]
        switches = [row.when[0] for row in self.rows if row.when]
        return [*dict.fromkeys([*switches, *(var for body in bodies for var in body.variables())])]


def read(pair: Pair, statements: Sequence[Statement], private: Iterable[str] = ()) -> Reading:
    reading = Reading()
    try:
        for statement in statements:
            if isinstance(statement, Setting) and statement.attribute not in ("LB", "UB"):
                raise Incomparable(f"it sets {statement.attribute}")
            if isinstance(statement, Constraint | Setting):
                reading.rows += _within_limit(pair.evaluator.rows(statement))
            elif isinstance(statement, Objective):
                value = Polynomial.of(pair.evaluator.value(statement.value))
                reading.objectives.append((value, statement.sense))
            elif isinstance(statement, Declare) and statement.name in private:
                reading.helpers += _within_limit(pair.evaluator.columns(statement))
    except (EvaluationError, TypeError) as error:
        raise Incomparable(str(error)) from error
    return reading


def shared_variables(pair: Pair, anchor: Anchor) -> set[str]:
    """The variables that the block declares and that other code uses."""
    declared = {each.name for each in anchor.block.statements if isinstance(each, Declare)}
    elsewhere = [s for other in pair.anchors if other is not anchor for s in other.block.statements]
    return declared and declared & {
        name for statement in (*elsewhere, *pair.script.unmarked) for name in names_in(statement)
    }


def _within_limit(items: Iterator[Item]) -> list[Item]:
    taken = list(islice(items, limits.COMPARED_ROWS + 1))
    if len(taken) > limits.COMPARED_ROWS:
        raise Incomparable(f"it has more than {limits.COMPARED_ROWS:,} rows or variables")
    return taken


class Encoder:
    """Encodes readings for the child, with a number for each column and for each helper."""

    def __init__(self, pair: Pair) -> None:
        self.columns: list[ModelColumn] = []
        try:
            declared = (symbol.statement for symbol in pair.script.symbols.values())
            self.numbers = self.add(
                _within_limit(
                    column
                    for statement in declared
                    if isinstance(statement, Declare)
                    for column in pair.evaluator.columns(statement)
                )
            )
        except EvaluationError as error:
            raise Incomparable(str(error)) from error

    def add(self, columns: Sequence[ModelColumn]) -> dict[Var, int]:
        first = len(self.columns)
        self.columns += columns
        return {column.var: first + offset for offset, column in enumerate(columns)}

    def widen(self, rows: Iterable[Row]) -> None:
        """`x.LB = -5` is a row here, but it replaces the declared bound, so widen that to fit."""
        for row in rows:
            for var in row.body.linear.keys() & self.numbers.keys():
                column = self.columns[self.numbers[var]]
                lb = min(column.lb, row.rhs) if row.sense == ">=" else column.lb
                ub = max(column.ub, row.rhs) if row.sense == "<=" else column.ub
                self.columns[self.numbers[var]] = column._replace(lb=lb, ub=ub)

    def reading(self, reading: Reading) -> EncodedReading:
        if len(reading.objectives) > 1:
            raise Incomparable("it has several objectives")
        helpers = self.add(reading.helpers)
        numbers = self.numbers | helpers if helpers else self.numbers
        if unknown := [var for var in reading.variables() if var not in numbers]:
            raise Incomparable(f"only one reading has the variable {unknown[0].name}")
        objectives = [(_polynomial(value, numbers), sense) for value, sense in reading.objectives]
        return {
            "rows": [_row(row, numbers) for row in reading.rows],
            "objective": objectives[0] if objectives else None,
            "helpers": [*helpers.values()],
            "columns": [numbers[var] for var in reading.variables()],
        }


def _row(row: Row, numbers: dict[Var, int]) -> EncodedRow:
    if row.sense == "holds":
        raise Incomparable("it is a special ordered set")
    when = row.when and (numbers[row.when[0]], bool(row.when[1]))
    return [_polynomial(row.body, numbers), row.sense[0], row.rhs, when]


def _polynomial(value: Polynomial, numbers: dict[Var, int]) -> EncodedPolynomial:
    if any(len(monomial) > 2 for monomial in value.terms):
        raise Incomparable("it multiplies more than two variables")
    terms = [
        [coefficient, [_factor(factor, numbers) for factor in monomial]]
        for monomial, coefficient in value.terms.items()
    ]
    return sorted(terms, key=lambda term: repr(term[1]))


def _factor(factor: Var | Applied, numbers: dict[Var, int]) -> Any:
    if isinstance(factor, Var):
        return numbers[factor]
    if factor.function not in FUNCTIONS:
        raise Incomparable(f"it has a nonlinear term ({factor.function})")
    return [factor.function, [_polynomial(each, numbers) for each in _flat(factor.args)]]


def _flat(arguments: tuple[Any, ...]) -> Iterator[Polynomial]:
    for argument in arguments:
        if isinstance(argument, tuple):
            yield from _flat(argument)
        elif argument is not None:
            yield Polynomial.of(argument)
