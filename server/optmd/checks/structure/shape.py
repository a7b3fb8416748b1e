"""A block's statements with what each index and key ranges over."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from numbers import Real
from typing import Any, Literal, NamedTuple

from optmd.algebra import tree
from optmd.algebra.normal import inline
from optmd.algebra.terms import (
    VariableReference,
    as_comparison,
    comparisons_in,
    declaration_of,
    factors,
    reference,
    references_in,
    shift_of,
    terms_of,
)
from optmd.algebra.tree import Expr, Statement
from optmd.caching import cached_on_owner, query
from optmd.explain.axes import Axes, Axis
from optmd.explain.figures import Figures
from optmd.explain.loops import tidied
from optmd.language.nouns import TIMES, head_of
from optmd.language.numbers import is_number
from optmd.link.anchors import Anchor, Pair

MOST_TERMS = 200
Rule = tree.Constraint | tree.Setting
Role = Literal["each", "summed", "fixed"]


class Subscript(NamedTuple):
    """One key of one reference."""

    used: VariableReference
    key: Expr
    axis: Axis
    nouns: frozenset[str]  # The axis's noun, and that of an index over part of it.
    role: Role


class Term(NamedTuple):
    """A product with no sum or bracket left in it."""

    sign: int
    factors: tuple[tuple[int, Expr], ...]
    clauses: tuple[tree.Clause, ...] = ()

    @property
    def references(self) -> list[VariableReference]:
        return [used for _, factor in self.factors if (used := reference(factor))]


class Shape:
    def __init__(self, statement: Statement, axes: Axes) -> None:
        self.axes, self.figures, self.symbols = axes, axes.figures, axes.symbols
        self.normal = statement  # As the script evaluates it; `statement` is as people say it.
        self.statement = tidied(statement, axes)
        self.clauses: tuple[tree.Clause, ...] = getattr(self.statement, "clauses", ())
        self.loops = [clause for clause in self.clauses if isinstance(clause, tree.For)]

    @cached_property
    def indices(self) -> dict[str, Axis]:
        return self.axes.of_indices(self.statement)

    @cached_property
    def for_all(self) -> list[str]:
        return [name for loop in self.loops for name in tree.names_in(loop.target)]

    @cached_property
    def body(self) -> Expr:
        """The statement without its loops."""
        parts = (part for part in tree.children(self.statement) if isinstance(part, Expr))
        return tree.Collection("list", tuple(parts))

    @cached_property
    def references(self) -> list[VariableReference]:
        return list(references_in(self.body, self.symbols))

    @cached_property
    def places(self) -> list[Subscript]:
        found = []
        for used in self.references:
            for key, axis in self.axes.of_keys(used):
                indices = [name for name in tree.names_in(key) if name in self.indices]
                nouns = frozenset(
                    filter(None, [axis.noun, *(self.indices[i].noun for i in indices)])
                )
                is_summed = any(index not in self.for_all for index in indices)
                role: Role = "summed" if is_summed else "each" if indices else "fixed"
                found.append(Subscript(used, key, axis, nouns, role))
        return found

    @cached_property
    def decided(self) -> list[Subscript]:
        """The keys of variables."""
        return [place for place in self.places if self.is_variable(place.used.name)]

    def is_variable(self, name: str) -> bool:
        return name in self.symbols and self.symbols[name].role == "variable"

    @cached_property
    def numbers(self) -> list[float]:
        """The literals and single figures in it."""
        parts = (part for part in tree.walk(self.body) if isinstance(part, tree.Const | tree.Name))
        return [value for part in parts if is_number(value := self.figures.peek_if_cheap(part))]

    def comparisons(self) -> Iterator[tree.Compare]:
        """What the statement requires, with a range as two comparisons."""
        pending = [getattr(self.statement, "relation", None)]
        if isinstance(self.statement, tree.Setting):
            pending.append(as_comparison(self.statement))
        while pending:
            match pending.pop():
                case tree.Implies(_, _, consequence):
                    pending.append(consequence)
                case tree.Choice(_, then, otherwise):
                    pending += [then, otherwise]
                case Expr() as relation:
                    yield from comparisons_in(relation)

    @cached_property
    def sides(self) -> list[Expr]:
        """Both of each comparison, or an objective's one."""
        if isinstance(self.statement, tree.Objective):
            return [self.statement.value]
        return [side for each in self.comparisons() for side in (each.left, each.right)]


@cached_on_owner
def axes_of(pair: Pair) -> Axes:
    # A finding may be sent to an LLM, so `Figures.value` keeps back what comes from files.
    return Axes(Figures(pair.script.symbols, pair.evaluator, file_values=False))


@query
def variable_axes(pair: Pair) -> list[tuple[Axis, ...]]:
    """The index sets of each variable."""
    axes = axes_of(pair)
    return [axes.of_symbol(name) for name in axes.symbols if declaration_of(name, axes.symbols)]


@query
def index_sets(pair: Pair) -> frozenset[tuple[Any, ...]]:
    """The labels of each set that indexes a variable."""
    return frozenset(axis.labels for axes in variable_axes(pair) for axis in axes)


@cached_on_owner
def shapes_of(pair: Pair, anchor: Anchor) -> tuple[Shape, ...]:
    """In normal form, with shared expressions in variables written out."""
    axes = axes_of(pair)
    return tuple(Shape(_opened(statement, axes), axes) for statement in pair.normal(anchor))


def rules_of(pair: Pair, anchor: Anchor) -> list[Shape]:
    return [shape for shape in shapes_of(pair, anchor) if isinstance(shape.statement, Rule)]


def _opened(statement: Statement, axes: Axes) -> Statement:
    shared = (
        name
        for name in tree.names_in(statement)
        if name in axes.symbols and axes.symbols[name].role == "definition"
    )
    if any(axes.figures.is_decided(tree.Name(name)) for name in shared):
        return inline(statement, axes.symbols, ("local", "definition"))
    return statement


def carried(shape: Shape) -> list[VariableReference]:
    """The earlier use of each variable that the statement has in two periods running."""
    timed = [
        (shift, place.used)
        for place in shape.decided
        if head_of(place.axis.noun) in TIMES and (shift := shift_of(place.key))
    ]
    uses = {(shift, used.name) for shift, used in timed}
    return list(
        dict.fromkeys(
            used for (index, step), used in timed if ((index, step + 1), used.name) in uses
        )
    )


def is_positive(shape: Shape, term: Term) -> bool:
    """False where a number or the data may carry the term's sign."""

    def holds(value: object) -> bool:
        if isinstance(value, Mapping | list | tuple):
            entries = value.values() if isinstance(value, Mapping) else value
            return all(map(holds, islice(entries, MOST_TERMS)))
        return isinstance(value, Real) and not value < 0

    for _, factor in term.factors:
        used = reference(factor)
        data = tree.Name(used.name) if used else factor
        if not shape.figures.is_decided(data) and not holds(shape.figures.peek_if_cheap(data)):
            return False
    return True


def multiplied_out(expr: Expr) -> list[Term]:
    """Both arms of a conditional count. Past MOST_TERMS the rest are left out."""
    found: list[Term] = []
    for sign, addend in terms_of(expr):
        products = [Term(sign, ())]
        for power, factor in factors(addend):
            products = [
                Term(a.sign * b.sign, a.factors + b.factors, a.clauses + b.clauses)
                for b in _expanded(factor, power)
                for a in products
            ][:MOST_TERMS]
        found += products
    return found[:MOST_TERMS]


def _expanded(factor: Expr, power: int) -> list[Term]:
    match factor:
        case tree.Arithmetic("**", base, tree.Const(2)):
            squared = tree.Arithmetic("*", base, base)
            return multiplied_out(squared) if power > 0 else [Term(1, tuple(factors(squared, -1)))]
        case _ if power < 0:
            pass
        case tree.Sum(body, clauses):
            return [term._replace(clauses=clauses + term.clauses) for term in multiplied_out(body)]
        case tree.Choice(_, then, otherwise):
            return multiplied_out(then) + multiplied_out(otherwise)
        case tree.Arithmetic("+" | "-") | tree.Negate():
            return multiplied_out(factor)
    return [Term(1, ((power, factor),))]
