"""The tree as mathematics. Bracketing is decided here, once, for every notation."""

from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from itertools import islice
from typing import NamedTuple

from optmd.algebra.terms import as_comparison, short_name, unwrapped
from optmd.algebra.tree import (
    Arithmetic,
    Between,
    Call,
    Choice,
    Clause,
    Collection,
    Compare,
    Comprehension,
    Const,
    Constraint,
    Declare,
    Define,
    Dictionary,
    Expr,
    For,
    Implies,
    Index,
    Let,
    Logic,
    Member,
    Name,
    Negate,
    Not,
    Objective,
    Select,
    Setting,
    Slice,
    Statement,
    Sum,
    Where,
    walk,
)
from optmd.explain.notation import Notation, is_unbounded

MOST_VALUES_PRINTED = 128  # In one list or table, counting keys.


class Grip(IntEnum):
    """How tightly a formula holds together."""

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
    grip: Grip = Grip.ATOM


def maths_of(statements: Iterable[Statement], notation: Notation) -> str:
    printer = _Printer(notation)
    return notation.stack([printer.statement(statement) for statement in statements])


def formula_of(expr: Expr, notation: Notation) -> str:
    return _Printer(notation).text(expr)


class _Printer:
    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.write = notation.write

    def statement(self, statement: Statement) -> str:
        match statement:
            case Define(name, Comprehension("dict", element, clauses, Expr() as key)):
                keys = key.items if isinstance(key, Collection) else (key,)
                return self.for_all(Compare("==", Index(Name(name), keys), element), clauses)
            case Define(name, value):
                return self.text(Compare("==", Name(name), value))
            case Declare():
                return self.declaration(statement)
            case Constraint(relation, clauses):
                return self.for_all(relation, clauses)
            case Setting(variable, attribute, value, clauses):
                changed = Call("type" if attribute == "VType" else "cost", (variable,))
                return self.for_all(
                    as_comparison(statement) or Compare("==", changed, value), clauses
                )
            case Objective(value, sense, _, priority, weight):
                options = _given(priority=priority, weight=weight)
                return self.qualified(self.write(sense, self.text(value)), self.options(options))

    def declaration(self, declared: Declare) -> str:
        vtype = declared.vtype or Const("C")
        known = isinstance(vtype, Const) and vtype.value in ("C", "I", "B")
        domain = self.write(f"domain {vtype.value if isinstance(vtype, Const) and known else 'C'}")
        name = self.text(Name(declared.name))
        entry = name
        if declared.sets:
            sets = [self.text(members, Grip.ATOM) for members in declared.sets]
            entry = self.write("index", name, self.write("product").join(sets))
        parts = [self.write("in", entry, domain)]
        lower = declared.lb or (None if vtype == Const("B") else Const(0))
        for op, bound in ((">=", lower), ("<=", declared.ub)):
            if bound is not None and not is_infinite(bound):
                parts.append(self.write(op, name, self.text(bound, Grip.ADDITION)))
        extras = self.options(_given(type=None if known else vtype, cost=declared.obj))
        return self.qualified(self.commas(parts), extras)

    def for_all(self, relation: Expr, clauses: Sequence[Clause]) -> str:
        reach = [self.write("for all", self.clauses(clauses))] if clauses else []
        return self.qualified(self.text(relation), reach)

    def qualified(self, text: str, notes: Sequence[str]) -> str:
        return self.write("qualified", text, self.commas(notes)) if notes else text

    def options(self, keywords: Iterable[tuple[str, Expr]]) -> list[str]:
        return [self.write("==", self.notation.word(k), self.text(v)) for k, v in keywords]

    def clauses(self, clauses: Sequence[Clause]) -> str:
        return self.commas(map(self.clause, clauses))

    def clause(self, clause: Clause) -> str:
        match clause:
            case For(target, over):
                return self.text(Compare("in", target, unwrapped(over)))
            case Where(test):
                return self.text(test, Grip.AND)
            case Let(target, value):
                return self.text(Compare("==", target, value))

    def commas(self, parts: Iterable[str]) -> str:
        return self.write("comma").join(parts)

    def listed(self, items: Sequence[Expr]) -> list[str]:
        values = (part for item in items for part in walk(item) if isinstance(part, Const))
        if len(items) < 5 or next(islice(values, MOST_VALUES_PRINTED, None), None) is None:
            return [self.text(item) for item in items]
        return [self.text(items[0]), self.text(items[1]), self.write("dots"), self.text(items[-1])]

    def text(self, expr: Expr, least: Grip = Grip.CHOICE) -> str:
        return self.held(expr, least).text

    def held(self, expr: Expr, least: Grip) -> Formula:
        formula = self.formula(expr)
        return Formula(self.write("tuple", formula.text)) if formula.grip < least else formula

    def enclosed(self, expr: Expr, least: Grip) -> str:
        """A numerator or an exponent needs brackets only where it is written on one line."""
        return self.text(expr, Grip.CHOICE if self.notation.stacks else least)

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
            case Slice(start, stop, step):
                ends = (start, stop, step) if step else (start, stop)
                return Formula(write("colon").join(text(end) if end else "" for end in ends))
            case Arithmetic():
                return self.arithmetic(expr)
            case Negate(operand):
                return Formula(write("negate", text(operand, Grip.SUMMATION)), Grip.NEGATION)
            case Compare(op, left, right):
                sides = text(left, Grip.ADDITION), text(right, Grip.ADDITION)
                return Formula(write(op, *sides), Grip.RELATION)
            case Between(value, low, high):
                first, middle, last = (text(part, Grip.ADDITION) for part in (low, value, high))
                return Formula(write("<=", write("<=", first, middle), last), Grip.RELATION)
            case Implies(switch, setting, consequence):
                cause = text(Compare("==", switch, setting))
                return Formula(write("implies", cause, text(consequence)), Grip.CHOICE)
            case Logic(op, operands):
                parts = (text(operand, Grip.RELATION) for operand in operands)
                return Formula(write(op).join(parts), Grip.AND if op == "and" else Grip.OR)
            case Not(operand):
                return Formula(write("not", text(operand, Grip.ATOM)), Grip.NEGATION)
            case Choice(test, then, otherwise):
                cases = text(then, Grip.OR), text(test, Grip.OR), text(otherwise)
                return Formula(write("choice", *cases), Grip.CHOICE)
            case Collection(kind, items):
                return Formula(write(kind, self.commas(self.listed(items))))
            case Dictionary(keys, values):
                entries = [Compare("maps", *entry) for entry in zip(keys, values, strict=True)]
                return Formula(write("set", self.commas(self.listed(entries))))
            case Comprehension(kind, element, clauses, key):
                member = Compare("maps", key, element) if key else element
                return Formula(
                    write(
                        "list" if kind == "list" else "set",
                        write("such", text(member), self.clauses(clauses)),
                    )
                )
            case Sum(body, clauses):
                reach = self.clauses(clauses)
                return Formula(write("sum", reach, text(body, Grip.SUMMATION)), Grip.SUMMATION)
            case Select(variable, pattern, weights):
                term = Index(variable, pattern) if pattern else variable
                body = Arithmetic("*", weights, term) if weights else term
                return Formula(write("total", text(body, Grip.SUMMATION)), Grip.SUMMATION)
            case Call():
                return self.call(expr)
            case Member(receiver, "keys" | "tolist" | "to_list" | "to_dict", (), ()):
                return self.formula(receiver)
            case Member(receiver, name, args, keywords):
                called = write("member", text(receiver, Grip.ATOM), self.notation.word(name))
                return Formula(called) if args is None else self.applied(called, args, keywords)
        raise TypeError(f"No notation for {type(expr).__name__}.")

    def index(self, expr: Index) -> Formula:
        base: Expr = expr
        keys: tuple[Expr, ...] = ()
        while isinstance(base, Index):
            keys, base = base.keys + keys, base.base
        return Formula(
            self.write("index", self.text(base, Grip.ATOM), self.commas(map(self.text, keys)))
        )

    def arithmetic(self, expr: Arithmetic) -> Formula:
        op, left, right = expr.op, expr.left, expr.right
        write, text = self.write, self.text
        if op in "+-":
            terms = text(left, Grip.ADDITION), text(right, Grip.SUMMATION)
            return Formula(write(op, *terms), Grip.ADDITION)
        if op == "*":
            last = self.held(right, Grip.SUMMATION)
            return Formula(
                write(op, text(left, Grip.PRODUCT), last.text), min(last.grip, Grip.PRODUCT)
            )
        if op in ("/", "//"):
            ratio = write("/", self.enclosed(left, Grip.PRODUCT), self.enclosed(right, Grip.POWER))
            return Formula(ratio, Grip.PRODUCT) if op == "/" else Formula(write("floor", ratio))
        if op == "**":
            base, power = text(left, Grip.ATOM), self.enclosed(right, Grip.ATOM)
            return Formula(write("squared" if power == "2" else op, base, power), Grip.POWER)
        return Formula(write(op, text(left, Grip.POWER), text(right, Grip.POWER)), Grip.ADDITION)

    def call(self, expr: Call) -> Formula:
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
                return Formula(self.write("total", self.text(argument, Grip.ATOM)), Grip.SUMMATION)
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
        case Call("float", (Const(str() as text),)):
            return "inf" in text.lower()
    return False


def _given(**options: Expr | None) -> list[tuple[str, Expr]]:
    return [(name, value) for name, value in options.items() if value is not None]
