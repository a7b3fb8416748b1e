"""The tree as mathematics. Bracketing is decided here, once, for every notation."""

from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from itertools import islice
from typing import NamedTuple

from optmd.algebra import tree
from optmd.algebra.terms import as_comparison, short_name, unwrapped
from optmd.algebra.tree import (
    Arithmetic,
    Clause,
    Compare,
    Const,
    Expr,
    Index,
    Name,
    Negate,
)
from optmd.explain.notation import Notation, is_unbounded

MOST_VALUES_PRINTED = 128  # In one list or table, counting keys.


class Precedence(IntEnum):
    """How tightly a formula binds, the loosest first."""

    CHOICE = auto()
    OR = auto()
    AND = auto()
    RELATION = auto()
    ADDITION = auto()
    NEGATION = auto()
    # A sum takes in every factor to its right, and stops at the next + or −.
    SUMMATION = auto()
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


class Formula(NamedTuple):
    text: str
    precedence: Precedence = Precedence.ATOM


def maths_of(statements: Iterable[tree.Statement], notation: Notation) -> str:
    printer = _Printer(notation)
    return notation.stack([printer.statement(statement) for statement in statements])


def formula_of(expr: Expr, notation: Notation) -> str:
    return _Printer(notation).text(expr)


class _Printer:
    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.write = notation.write

    def statement(self, statement: tree.Statement) -> str:
        match statement:
            case tree.Define(name, tree.Comprehension("dict", element, clauses, Expr() as key)):
                keys = key.items if isinstance(key, tree.Collection) else (key,)
                return self.for_all(Compare("==", Index(Name(name), keys), element), clauses)
            case tree.Define(name, value):
                return self.text(Compare("==", Name(name), value))
            case tree.Declare():
                return self.declaration(statement)
            case tree.Constraint(relation, clauses):
                return self.for_all(relation, clauses)
            case tree.Setting(variable, attribute, value, clauses):
                changed = tree.Call("type" if attribute == "VType" else "cost", (variable,))
                return self.for_all(
                    as_comparison(statement) or Compare("==", changed, value), clauses
                )
            case tree.Objective(value, sense, _, priority, weight):
                options = _given(priority=priority, weight=weight)
                return self.qualified(self.write(sense, self.text(value)), self.options(options))

    def declaration(self, declared: tree.Declare) -> str:
        vtype = declared.vtype or Const("C")
        known = next((letter for letter in "CIB" if vtype == Const(letter)), None)
        domain = self.write(f"domain {known or 'C'}")
        entry = name = self.text(Name(declared.name))
        if declared.sets:
            sets = [self.text(members, Precedence.ATOM) for members in declared.sets]
            entry = self.write("index", name, self.write("product").join(sets))
        parts = [self.write("in", entry, domain)]
        lower = declared.lb or (None if vtype == Const("B") else Const(0))
        for op, bound in ((">=", lower), ("<=", declared.ub)):
            if bound is not None and not is_infinite(bound):
                parts.append(self.write(op, name, self.text(bound, Precedence.ADDITION)))
        extras = self.options(_given(type=None if known else vtype, cost=declared.obj))
        return self.qualified(self.commas(parts), extras)

    def for_all(self, relation: Expr, clauses: Sequence[Clause]) -> str:
        domain = [self.write("for all", self.clauses(clauses))] if clauses else []
        return self.qualified(self.text(relation), domain)

    def qualified(self, text: str, notes: Sequence[str]) -> str:
        return self.write("qualified", text, self.commas(notes)) if notes else text

    def options(self, keywords: Iterable[tuple[str, Expr]]) -> list[str]:
        return [self.write("==", self.notation.word(k), self.text(v)) for k, v in keywords]

    def clauses(self, clauses: Sequence[Clause]) -> str:
        return self.commas(map(self.clause, clauses))

    def clause(self, clause: Clause) -> str:
        match clause:
            case tree.For(target, over):
                return self.text(Compare("in", target, unwrapped(over)))
            case tree.Where(test):
                return self.text(test, Precedence.AND)
            case tree.Let(target, value):
                return self.text(Compare("==", target, value))

    def commas(self, parts: Iterable[str]) -> str:
        return self.write("comma").join(parts)

    def listed(self, items: Sequence[Expr]) -> list[str]:
        """The text of each item; of a very long list, only its ends."""
        values = (part for item in items for part in tree.walk(item) if isinstance(part, Const))
        if len(items) < 5 or next(islice(values, MOST_VALUES_PRINTED, None), None) is None:
            return [self.text(item) for item in items]
        return [self.text(items[0]), self.text(items[1]), self.write("dots"), self.text(items[-1])]

    def text(self, expr: Expr, least: Precedence = Precedence.CHOICE) -> str:
        return self.bracketed(expr, least).text

    def bracketed(self, expr: Expr, least: Precedence) -> Formula:
        """The formula, in brackets if it binds less tightly than `least`."""
        formula = self.formula(expr)
        return Formula(self.write("tuple", formula.text)) if formula.precedence < least else formula

    def enclosed(self, expr: Expr, least: Precedence) -> str:
        """A part of a fraction or power, in brackets only where it is written on one line."""
        return self.text(expr, Precedence.CHOICE if self.notation.stacks else least)

    def formula(self, expr: Expr) -> Formula:
        write, text = self.write, self.text
        match expr:
            case Const(int() | float() as value) if value < 0:
                return self.formula(Negate(Const(-value)))
            case Const(value):
                return Formula(self.notation.constant(value))
            case Name():
                return Formula(self.notation.name(expr.spelling))
            case Index():
                return self.index(expr)
            case tree.Slice(start, stop, step):
                ends = (start, stop, step) if step else (start, stop)
                return Formula(write("colon").join(text(end) if end else "" for end in ends))
            case Arithmetic():
                return self.arithmetic(expr)
            case Negate(operand):
                return Formula(
                    write("negate", text(operand, Precedence.SUMMATION)), Precedence.NEGATION
                )
            case Compare(op, left, right):
                sides = text(left, Precedence.ADDITION), text(right, Precedence.ADDITION)
                return Formula(write(op, *sides), Precedence.RELATION)
            case tree.Between(value, low, high):
                first, middle, last = (
                    text(part, Precedence.ADDITION) for part in (low, value, high)
                )
                return Formula(write("<=", write("<=", first, middle), last), Precedence.RELATION)
            case tree.Implies(switch, setting, consequence):
                cause = text(Compare("==", switch, setting))
                return Formula(write("implies", cause, text(consequence)), Precedence.CHOICE)
            case tree.Logic(op, operands):
                parts = (text(operand, Precedence.RELATION) for operand in operands)
                return Formula(
                    write(op).join(parts), Precedence.AND if op == "and" else Precedence.OR
                )
            case tree.Not(operand):
                return Formula(write("not", text(operand, Precedence.ATOM)), Precedence.NEGATION)
            case tree.Choice(test, then, otherwise):
                cases = text(then, Precedence.OR), text(test, Precedence.OR), text(otherwise)
                return Formula(write("choice", *cases), Precedence.CHOICE)
            case tree.Collection(kind, items):
                return Formula(write(kind, self.commas(self.listed(items))))
            case tree.Dictionary(keys, values):
                entries = [Compare("maps", *entry) for entry in zip(keys, values, strict=True)]
                return Formula(write("set", self.commas(self.listed(entries))))
            case tree.Comprehension(kind, element, clauses, key):
                member = Compare("maps", key, element) if key else element
                members = write("such", text(member), self.clauses(clauses))
                return Formula(write("list" if kind == "list" else "set", members))
            case tree.Sum(body, clauses):
                domain = self.clauses(clauses)
                return Formula(
                    write("sum", domain, text(body, Precedence.SUMMATION)), Precedence.SUMMATION
                )
            case tree.Select(variable, pattern, weights):
                term = Index(variable, pattern) if pattern else variable
                body = Arithmetic("*", weights, term) if weights else term
                return Formula(
                    write("total", text(body, Precedence.SUMMATION)), Precedence.SUMMATION
                )
            case tree.Call():
                return self.call(expr)
            case tree.Member(receiver, "keys" | "tolist" | "to_list" | "to_dict", (), ()):
                return self.formula(receiver)
            case tree.Member(receiver, name, args, keywords):
                called = write("member", text(receiver, Precedence.ATOM), self.notation.word(name))
                return Formula(called) if args is None else self.applied(called, args, keywords)
        raise TypeError(f"No notation for {type(expr).__name__}.")

    def index(self, expr: Index) -> Formula:
        base: Expr = expr
        keys: tuple[Expr, ...] = ()
        while isinstance(base, Index):
            keys, base = base.keys + keys, base.base
        subscripts = self.commas(map(self.text, keys))
        return Formula(self.write("index", self.text(base, Precedence.ATOM), subscripts))

    def arithmetic(self, expr: Arithmetic) -> Formula:
        op, left, right = expr.op, expr.left, expr.right
        write, text = self.write, self.text
        if op in "+-":
            terms = text(left, Precedence.ADDITION), text(right, Precedence.SUMMATION)
            return Formula(write(op, *terms), Precedence.ADDITION)
        if op == "*":
            last = self.bracketed(right, Precedence.SUMMATION)
            product = write(op, text(left, Precedence.PRODUCT), last.text)
            return Formula(product, min(last.precedence, Precedence.PRODUCT))
        if op in ("/", "//"):
            ratio = write(
                "/", self.enclosed(left, Precedence.PRODUCT), self.enclosed(right, Precedence.POWER)
            )
            return (
                Formula(ratio, Precedence.PRODUCT) if op == "/" else Formula(write("floor", ratio))
            )
        if op == "**":
            base, power = text(left, Precedence.ATOM), self.enclosed(right, Precedence.ATOM)
            return Formula(write("squared" if power == "2" else op, base, power), Precedence.POWER)
        return Formula(
            write(op, text(left, Precedence.POWER), text(right, Precedence.POWER)),
            Precedence.ADDITION,
        )

    def call(self, expr: tree.Call) -> Formula:
        function = short_name(expr.function)
        match function, expr.args:
            case "range", ((stop,) | (_, stop)):
                first = expr.args[0] if len(expr.args) == 2 else Const(0)
                ends = self.text(first), self.write("dots"), self.text(one_less(stop))
                return Formula(self.write("set", self.commas(ends)))
            case "abs" | "len" | "sqrt" | "floor" | "ceil", (argument,):
                return Formula(self.write(function, self.text(argument)))
            case "square", (argument,):
                return self.formula(Arithmetic("**", argument, Const(2)))
            case "list" | "tuple" | "tuplelist", (argument,):
                return self.formula(argument)
            case "sum", (argument,):
                return Formula(
                    self.write("total", self.text(argument, Precedence.ATOM)), Precedence.SUMMATION
                )
        return self.applied(self.notation.word(function), expr.args, expr.keywords)

    def applied(
        self, function: str, args: Sequence[Expr], keywords: Sequence[tuple[str, Expr]]
    ) -> Formula:
        arguments = self.commas([*self.listed(args), *self.options(keywords)])
        return Formula(function + self.write("tuple", arguments))


def one_less(stop: Expr) -> Expr:
    """The last member of a range that ends before `stop`."""
    match stop:
        case Const(int() as value):
            return Const(value - 1)
        case Arithmetic("+", left, Const(1)):
            return left
        case Arithmetic("+" | "-" as op, left, Const(int() as value)):
            return Arithmetic(op, left, Const(value - 1 if op == "+" else value + 1))
    return Arithmetic("-", stop, Const(1))


def is_infinite(bound: Expr) -> bool:
    match bound:
        case Negate(operand):
            return is_infinite(operand)
        case Const(int() | float() as value):
            return is_unbounded(value)
        case tree.Call("float", (Const(str() as text),)):
            return "inf" in text.lower()
    return False


def _given(**options: Expr | None) -> list[tuple[str, Expr]]:
    return [(name, value) for name, value in options.items() if value is not None]
