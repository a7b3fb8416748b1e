"""What a block's code says, in the terms in which wording can be compared with it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import prod
from typing import Any, NamedTuple

from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.normal import inline
from optmd.algebra.polynomial import Polynomial, Var
from optmd.algebra.terms import (
    as_comparison,
    comparisons_in,
    declaration_of,
    factors,
    reference,
    switch,
    terms_of,
)
from optmd.checks.memo import remembered
from optmd.explain.figures import Figures
from optmd.language.numbers import among, is_number
from optmd.language.units import PLAIN_FACTORS
from optmd.language.words import stems_of_name
from optmd.link.anchors import Anchor, Pair

MOST_VALUES = 60
_MOST_STEPS = 200


@dataclass(frozen=True, eq=False)
class Figure:
    """A literal or a parameter in the arithmetic of a constraint or objective."""

    node: tree.Expr
    values: tuple[float, ...]
    side: int  # 1 if raising it raises the left side against the right, -1 if not, 0 if unsure.
    weighs: bool  # It multiplies a variable.
    switched: bool = False  # That variable is a yes or no.
    name: str | None = None
    borrowed: bool = False  # It is part of a formula that the block only refers to.

    @property
    def is_scalar(self) -> bool:
        is_named = isinstance(self.node, tree.Const | tree.Name)
        return is_named and len(self.values) == 1 and not self.borrowed


class Side(NamedTuple):
    """The terms on one side, once all are moved so that they are added."""

    terms: tuple[tree.Expr, ...]
    variables: frozenset[str]
    words: frozenset[str]  # Those of its names and labels.


@dataclass(frozen=True, eq=False)
class RowSummary:
    """One comparison, or the objective."""

    source: tree.Node  # As read from the script.
    sense: str
    left: Side
    right: Side
    units: frozenset[str]  # Those that its symbols declare.
    figures: tuple[Figure, ...]
    conditions: frozenset[float]  # The numbers in its filters and ranges.
    repeats: bool  # It stands in a loop.
    # The first row, if it is short and linear: `terms sense limit`.
    terms: Mapping[Var, float] | None
    limit: float = 0.0

    @property
    def words(self) -> frozenset[str]:
        return self.left.words | self.right.words

    @property
    def vocabulary(self) -> frozenset[str]:
        return self.words.union(*map(stems_of_name, self.units))

    @property
    def is_a_count(self) -> bool:
        return not any(figure.weighs and not figure.switched for figure in self.figures)

    @property
    def is_two_sided(self) -> bool:
        return bool(self.left.variables and self.right.variables)

    def may_be_scaled(self, figure: Figure, spoken: Sequence[float]) -> bool:
        """Another literal that the passage lacks suggests a row that was multiplied through."""
        others = (f.values[0] for f in self.figures if f is not figure and f.weighs and not f.name)
        return not all(among(value, [*spoken, *PLAIN_FACTORS]) for value in others)

    @property
    def has_plain_numbers(self) -> bool:
        """Each coefficient is one literal or parameter, with no arithmetic of its own."""
        return sum(figure.weighs for figure in self.figures) <= len(self.terms or ())

    def bound_by(self, figure: Figure) -> str | None:
        """ "<=" if the figure acts as a ceiling: raising it allows more. Rewrites keep this."""
        if self.sense == "==" or not figure.side:
            return "==" if figure.side else None
        return "<=" if (figure.side < 0) == (self.sense == "<=") else ">="


@remembered
def coded_in(pair: Pair, anchor: Anchor) -> tuple[RowSummary, ...]:
    reader = _RowReader(pair, anchor.block.statements)
    return tuple(each for s in anchor.block.statements for each in reader.statement(s))


def objective_of(pair: Pair, value: tree.Expr) -> RowSummary:
    """For an objective that no statement sets."""
    return next(_RowReader(pair).statement(tree.Objective(value, "min")))


@remembered
def numbers_in(pair: Pair, anchor: Anchor) -> frozenset[float]:
    return numbers_of(pair, anchor.block.statements)


def numbers_of(pair: Pair, nodes: tuple[tree.Node, ...]) -> frozenset[float]:
    """Every number that the code rests on, in its arithmetic, its ranges or its parameters."""
    return frozenset(_RowReader(pair).numbers(nodes, set()))


class _RowReader:
    def __init__(self, pair: Pair, block: Sequence[tree.Statement] = ()) -> None:
        self.symbols, self.evaluator = pair.script.symbols, pair.evaluator
        self.data = Figures(self.symbols, self.evaluator, file_values=False)
        parts = [part for statement in block for part in tree.walk(statement)]
        named = (self.symbols.get(part.id) for part in parts if isinstance(part, tree.Name))
        values = (s.statement.value for s in named if s and isinstance(s.statement, tree.Define))
        self.own = {part.origin for part in (*parts, *values)}

    def statement(self, source: tree.Statement) -> Iterator[RowSummary]:
        if isinstance(source, tree.Define | tree.Declare):
            return
        normal = inline(source, self.symbols, ("local", "definition"))
        match normal, source:
            case tree.Objective(value, goal), _:
                yield self._coded(source, goal, value, tree.Const(0), ())
            case tree.Setting(clauses=clauses) as setting, _ if bound := as_comparison(setting):
                yield self._coded(source, bound.op, bound.left, bound.right, clauses)
            case tree.Constraint(relation, clauses), tree.Constraint(written):
                is_indicator = isinstance(relation, tree.Implies)
                if isinstance(relation, tree.Implies) and isinstance(written, tree.Implies):
                    relation, written = relation.consequence, written.consequence
                for each in comparisons_in(relation):
                    if each.op in ("<=", ">=", "=="):
                        coded = self._coded(written, each.op, each.left, each.right, clauses)
                        coded = self._with_written_names(coded)
                        yield replace(coded, terms=None) if is_indicator else coded

    def _coded(
        self,
        source: tree.Node,
        sense: str,
        left: tree.Expr,
        right: tree.Expr,
        clauses: tuple[tree.Clause, ...],
    ) -> RowSummary:
        signed = [term for term in terms_of(left) + terms_of(right, -1) if term[1] != tree.Const(0)]
        difference = tree.Arithmetic("-", left, right)
        body = self._first_row(difference, clauses)
        inner = (part for part in tree.walk(difference) if isinstance(part, tree.For | tree.Where))
        return RowSummary(
            source,
            sense,
            self._side(tuple(term for sign, term in signed if sign > 0)),
            self._side(tuple(term for sign, term in signed if sign < 0)),
            frozenset(self.symbols[n].unit for n in tree.names_in(difference) if n in self.symbols),
            tuple(figure for sign, term in signed for figure in self._figures(term, sign)),
            frozenset(self.numbers((*clauses, *inner), set())),
            any(isinstance(clause, tree.For) for clause in clauses),
            body.linear if body and body.is_linear else None,
            -body.constant if body else 0.0,
        )

    def _with_written_names(self, coded: RowSummary) -> RowSummary:
        """The name of a shared expression, such as `shipped`, is lost when it is written out."""
        if not isinstance(written := coded.source, tree.Compare):
            return coded
        signed = terms_of(written.left) + terms_of(written.right, -1)
        left, right = (
            side._replace(
                words=side.words | self._side(tuple(t for s, t in signed if s == sign)).words
            )
            for side, sign in ((coded.left, 1), (coded.right, -1))
        )
        return replace(coded, left=left, right=right)

    def _side(self, terms: tuple[tree.Expr, ...]) -> Side:
        names, labels = set(), set()
        pending: list[tree.Node] = [*terms]
        while pending:
            match node := pending.pop():
                case tree.Name(name) if name in self.symbols:
                    names.add(name)
                case tree.Const(str() as label):
                    labels.add(label)
                case tree.Sum(body):
                    pending.append(body)  # The set that a sum runs over says nothing of its side.
                case _:
                    pending += tree.children(node)
        spellings = (tree.Name(name).spelling for name in names)
        return Side(
            terms,
            frozenset(name for name in names if declaration_of(name, self.symbols)),
            frozenset().union(*map(stems_of_name, (*spellings, *labels))),
        )

    def _first_row(self, body: tree.Expr, clauses: tuple[tree.Clause, ...]) -> Polynomial | None:
        declared = (declaration_of(name, self.symbols) for name in tree.names_in(body))
        sets = (axis for each in declared if each for axis in each.sets)
        if any(map(self.data.is_private, (body, *clauses, *sets))):
            return None
        try:
            with self.evaluator.limited(_MOST_STEPS):
                bound = next(self.evaluator.bindings(clauses), None)
                value = None if bound is None else self.evaluator.value(body, bound)
        except EvaluationError:
            return None
        return value if isinstance(value, Polynomial) else None

    def _figures(
        self, expr: tree.Expr, side: int, weighs: bool = False, switched: bool = False
    ) -> Iterator[Figure]:
        match expr:
            case tree.Const(int() | float() as value) if value:
                sign, borrowed = side if value > 0 else -side, expr.origin not in self.own
                yield Figure(expr, (abs(value),), sign, weighs, switched, borrowed=borrowed)
            case tree.Negate() | tree.Arithmetic("+" | "-") if not switch(expr, self.symbols):
                for sign, term in terms_of(expr):
                    yield from self._figures(term, side * sign, weighs, switched)
            case tree.Arithmetic("*" | "/"):
                parts = factors(expr)
                signs = [self._sign(part) for _, part in parts]
                varies = [self._varies(part) for _, part in parts]
                switches = [bool(switch(part, self.symbols)) for _, part in parts]
                for at, (power, part) in enumerate(parts):
                    sign = side * power * prod(signs[:at] + signs[at + 1 :])
                    beside = sum(varies) > varies[at]
                    is_switched = switched or sum(switches) > switches[at]
                    yield from self._figures(part, sign, weighs or beside, is_switched)
            case tree.Sum(body) | tree.Arithmetic("**", body, tree.Const(2)):
                yield from self._figures(body, side, weighs, switched)
            case tree.Choice(_, then, otherwise):
                yield from self._figures(then, side, weighs, switched)
                yield from self._figures(otherwise, side, weighs, switched)
            case _ if (found := reference(expr)) and found.name in self.symbols:
                if not self._varies(expr):
                    is_fixed = all(isinstance(key, tree.Const) for key in found.keys)
                    values = self._values(expr if is_fixed else tree.Name(found.name))
                    sign = side if min(values, default=0) >= 0 else 0
                    yield Figure(expr, values, sign, weighs, switched, found.name)

    def _sign(self, expr: tree.Expr) -> int:
        """Data and variables are taken to be positive, and a difference to be unknown."""
        match expr:
            case tree.Const(int() | float() as value):
                return -1 if value < 0 else 1
            case tree.Sum(body):
                return self._sign(body)
            case tree.Arithmetic("*" | "/", left, right):
                return self._sign(left) * self._sign(right)
            case tree.Negate() | tree.Arithmetic("+" | "-") if not switch(expr, self.symbols):
                signs = {sign * self._sign(term) for sign, term in terms_of(expr)}
                return signs.pop() if len(signs) == 1 else 0
        return 1

    def _varies(self, expr: tree.Expr) -> bool:
        return any(declaration_of(name, self.symbols) for name in tree.names_in(expr))

    def _values(self, expr: tree.Expr) -> tuple[float, ...]:
        """None from a file: they may be many, and no sentence states them."""
        return tuple(dict.fromkeys(islice(_flat(self.data.value(expr)), MOST_VALUES)))

    def numbers(self, nodes: tuple[tree.Node, ...], seen: set[str]) -> Iterator[float]:
        parts = [part for each in nodes for part in tree.walk(each)]
        sets = {
            name
            for part in parts
            if isinstance(part, tree.For)
            for name in tree.names_in(part.over)
        }
        for node in parts:
            if isinstance(node, tree.Const) and isinstance(node.value, int | float):
                yield abs(node.value)
            elif isinstance(node, tree.Name) and node.id in self.symbols and node.id not in seen:
                seen.add(node.id)
                symbol = self.symbols[node.id]
                if (
                    isinstance(symbol.statement, tree.Define)
                    and node.id in sets
                    and isinstance(symbol.statement.value, tree.Collection)
                ):
                    continue  # The 2 of `weeks = [1, 2, 3]` is a label.
                if symbol.role == "parameter":
                    yield from map(abs, self._values(node))
                elif symbol.role != "variable":
                    yield from self.numbers((symbol.statement,), seen)


def _flat(value: Any) -> Iterator[float]:
    if is_number(value):
        yield float(value)
    elif isinstance(value, dict | list | tuple):
        for item in islice(value.values() if isinstance(value, dict) else value, MOST_VALUES):
            yield from _flat(item)
