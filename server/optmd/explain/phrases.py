"""Expressions as English noun phrases."""

import re
from collections.abc import Sequence

from optmd.algebra import tree
from optmd.algebra.terms import (
    VariableReference,
    binary,
    declaration_of,
    factors,
    product_of,
    reference,
    short_name,
    switch,
    terms_of,
    unwrapped,
)
from optmd.algebra.tree import Const, Expr, Name
from optmd.explain.axes import Axes
from optmd.explain.decisions import fact, is_wordless, those_where
from optmd.explain.figures import is_scalar, label, unit_words
from optmd.explain.quantifiers import condition, loop_words
from optmd.explain.scope import Scope
from optmd.explain.sources import source_of
from optmd.language.lists import listing
from optmd.language.numbers import is_number

_COMPOUND = re.compile(r",| (times|divided|if|over|where|that are|of the) | number of ")
Flag = tuple[VariableReference, bool]  # A binary variable, and the value that it must have.
# The function's last name, and how it is said of its arguments.
_FUNCTIONS = {
    "abs": "the absolute value of {}",
    "fabs": "the absolute value of {}",
    "max": "the largest of {}",
    "min": "the smallest of {}",
    "sum": "the total of {}",
    "len": "the number of {}",
    "sqrt": "the square root of {}",
    "square": "the square of {}",
    "exp": "e to the power of {}",
    "log": "the natural logarithm of {}",
    "ceil": "{} rounded up",
    "floor": "{} rounded down",
    "dist": "the straight-line distance between {}",
    "and": "1 if all are 1, otherwise 0, of {}",
    "or": "1 if any is 1, otherwise 0, of {}",
}


class Phrases:
    """Puts the expressions of one statement into words."""

    def __init__(self, statement: tree.Node, axes: Axes, mentioned: dict[str, None]) -> None:
        self.figures, self.symbols = axes.figures, axes.symbols
        self.scope = Scope(statement, axes, self.grouped, mentioned)

    def say(self, expr: Expr) -> str:
        if (flag := switch(expr, self.symbols)) and not is_wordless(self.scope, flag[0]):
            return f"1 if {self.fact(*flag)} (otherwise 0)"
        if (used := reference(expr)) and used.name in self.symbols:
            return self.reference(used)
        match expr:
            case Const(value):
                return label(value)
            case Name(index) if index in self.scope.indices:
                return self.scope.index(index)
            case tree.Arithmetic("+" | "-") | tree.Negate():
                return self.total(terms_of(expr))
            case tree.Arithmetic("*" | "/"):
                return self.product(expr)
            case tree.Arithmetic("**", base, Const(2)):
                return f"{self.grouped(base)} squared"
            case tree.Arithmetic("**", base, power):
                return f"{self.grouped(base)} to the power of {self.grouped(power)}"
            case tree.Choice(test, then, otherwise):
                cases = self.grouped(then), condition(self.scope, test), self.say(otherwise)
                return "{} if {}, otherwise {}".format(*cases)
            case tree.Compare() | tree.Logic() | tree.Not():
                return f"1 if {condition(self.scope, expr)} (otherwise 0)"
            case tree.Sum():
                return self.sum(expr)
            case tree.Collection(_, items) if 0 < len(items) <= 8:
                return listing([self.grouped(item) for item in items])
            case tree.Comprehension(_, element, clauses, None):
                each, members = self.grouped(element), loop_words(self.scope, clauses, many=False)
                return f"{each} for each {members}"
            case tree.Call("piecewise", (value, xs, ys)):
                points = self.figures.summary(tree.Call("zip", (xs, ys)))
                points = points or f"{self.grouped(xs)} against {self.grouped(ys)}"
                return f"the piecewise-linear function of {self.grouped(value)} through {points}"
            case tree.Call(called, args, keywords) if form := _FUNCTIONS.get(short_name(called)):
                operands = [*args, *(value for name, value in keywords if name == "constant")]
                if len(operands) == len(args) + len(keywords):
                    words = listing([self.argument(operand) for operand in operands])
                    words = re.sub("^(all |the )", "", words) if called == "len" else words
                    return form.format(words)
        return source_of(expr, self.symbols) or self.scope.maths(expr)

    def argument(self, expr: Expr) -> str:
        match unwrapped(expr):
            case tree.Member(Name() as table, "values"):
                return f"all entries of {self.say(table)}"
            case Name(name) as table if name in self.symbols and self.is_table(table):
                return f"all entries of {self.say(table)}"
            case tree.Collection() | tree.Comprehension() as several:
                return self.say(several)
        return self.grouped(expr)

    def is_table(self, name: Name) -> bool:
        declared = declaration_of(name.id, self.symbols)
        return (
            bool(declared.sets) if declared else isinstance(self.figures.peek_if_cheap(name), list)
        )

    def grouped(self, expr: Expr) -> str:
        """The expression in words, in brackets if words around it could be taken for part of it."""
        words = self.say(expr)
        match expr:
            case Const() | Name() | tree.Index() if not binary(expr, self.symbols):
                return words
            case tree.Sum() if not (has_a_comma(words) or " where " in words):
                return words
            case tree.Arithmetic("**", _, Const(2)):
                return words
        return f"({words})"

    def total(self, terms: Sequence[tuple[int, Expr]]) -> str:
        words = [
            self.grouped(term) if isinstance(term, tree.Choice | tree.Call) else self.say(term)
            for _, term in terms
        ]
        comma = "," if any(_COMPOUND.search(_outside_brackets(each)) for each in words) else ""
        signs = [f"{comma} {'plus' if sign > 0 else 'minus'} " for sign, _ in terms]
        signs[0] = "" if terms[0][0] > 0 else "minus "
        return "".join(sign + word for sign, word in zip(signs, words, strict=True))

    def product(self, expr: Expr) -> str:
        amount, flags = self.switched(expr)
        if flags:
            return f"{self.factor(amount)} if {self.facts(flags)} (otherwise 0)"
        # Divisors go last, or "a divided by b times c" could be heard two ways.
        parts = sorted(factors(expr), key=lambda part: -part[0])
        share = next((part for power, part in parts if power > 0 and self.percent(part)), None)
        if share and (-1, Const(100)) in parts:
            parts.remove((-1, Const(100)))
            parts.remove((1, share))
            whole = f" of {self.factor(product_of(parts))}" if parts else ""
            return f"{self.percent(share)}{whole}"
        (_, first), *rest = factors(product_of(parts))
        words = [self.grouped(first)]
        for power, part in rest:
            words += ["times" if power > 0 else "divided by", self.grouped(part)]
        return " ".join(words)

    def percent(self, expr: Expr) -> str | None:
        """The noun and value of a parameter in percent, as in "the tax (15%)"."""
        if not isinstance(expr, Name) or self.unit(expr.id) != "percent":
            return None
        value = self.figures.value(expr)
        return f"{self.scope.axes.noun(expr.id)} ({label(value)}%)" if is_number(value) else None

    def unit(self, name: str) -> str:
        return self.symbols[name].unit.replace("%", "percent") if name in self.symbols else ""

    def factor(self, expr: Expr) -> str:
        return self.say(expr) if len(factors(expr)) > 1 else self.grouped(expr)

    def switched(self, expr: Expr) -> tuple[Expr, list[Flag]]:
        """A product as an amount, and the yes-or-no decisions that must hold for it to count."""
        flags = [
            (power == 1 and switch(part, self.symbols), power, part)
            for power, part in factors(expr)
        ]
        amount = product_of([(power, part) for flag, power, part in flags if not flag])
        return amount, [flag for flag, _, _ in flags if flag]

    def sum(self, expr: tree.Sum) -> str:
        body, clauses = expr.body, expr.clauses
        if isinstance(body, tree.Sum):
            return self.sum(tree.Sum(body.body, clauses + body.clauses))
        loops = [place for place, clause in enumerate(clauses) if isinstance(clause, tree.For)]
        if not loops:
            return f"{self.grouped(body)}{loop_words(self.scope, clauses, many=True)}"
        if binary(body, self.symbols) and loops[-1]:
            outer = loop_words(self.scope, clauses[: loops[-1]], many=True)
            return f"{self.sum(tree.Sum(body, clauses[loops[-1] :]))}, summed over all {outer}"
        amount, flags = self.switched(body)
        is_count = bool(flags) and amount == Const(1)
        members = None
        if len(flags) == 1 and flags[0][1]:
            members = those_where(self.scope, clauses, flags[0][0], brief=is_count)
        if members is None:
            link = "and" if len(loops) < len(clauses) else "where"
            where = f" {link} {self.facts(flags)}" if flags else ""
            members = loop_words(self.scope, clauses, many=True) + where
        if amount == Const(1):
            return f"the number of {members}"
        if reference(amount) and not flags:
            return f"the total {self.say(amount).removeprefix('the ')} over all {members}"
        return f"{self.factor(amount)}, summed over all {members}"

    def fact(self, used: VariableReference, holds: bool = True) -> str:
        self.scope.mentioned.setdefault(used.name)
        return fact(self.scope, used, holds)

    def facts(self, flags: Sequence[Flag]) -> str:
        return listing([self.fact(*flag) for flag in flags])

    def reference(self, used: VariableReference) -> str:
        """The noun, its keys, and its value where it has just one."""
        unit = self.unit(used.name)
        # "15%" would read as 0.15, and so hide a missing division by 100.
        measured = " in percent" if unit == "percent" else ""
        words = self.scope.axes.noun(used.name) + measured + self.scope.subscript_words(used)
        if symbolic := self.scope.symbolic(used):
            words = symbolic + measured
        value = None if self.scope.holds_an_index(used.node) else self.figures.value(used.node)
        if self.symbols[used.name].role == "definition" or not is_scalar(value):
            self.scope.mentioned.setdefault(used.name)
        if not is_scalar(value):
            return words
        unit = unit_words(unit, value) if isinstance(value, int | float) else ""
        return f"{words} ({label(value)}{f' {unit}' if unit and unit not in words.split() else ''})"


def has_a_comma(words: str) -> bool:
    return ", " in _outside_brackets(words)


def _outside_brackets(words: str) -> str:
    removed = 1
    while removed:
        words, removed = re.subn(r"\([^()]*\)", "", words)
    return words
