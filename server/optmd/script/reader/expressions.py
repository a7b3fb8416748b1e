"""Reads a Python expression into the algebra tree."""

import ast
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce

from optmd import limits
from optmd.algebra import functions, tree
from optmd.script.reader.scope import (
    Binding,
    Blocked,
    Entries,
    Function,
    Model,
    Module,
    Names,
    Nested,
    Scope,
    Unreadable,
    Value,
)
from optmd.script.vocabulary import CONSTANTS, OTHER_MODELS, called_name

OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.LtE: "<=",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.Lt: "<",
    ast.Gt: ">",
    ast.NotEq: "!=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "is",
    ast.IsNot: "is not",
}


def shown(node: ast.AST) -> str:
    source = ast.unparse(node).partition("\n")[0]
    return f"`{source if len(source) <= 50 else source[:47] + '...'}`"


class ExpressionReader:
    def __init__(self) -> None:
        self.scope: Scope = ChainMap()
        self.names = Names()
        self.in_use: set[str] = set()  # Ids of the indices in scope.
        self.block: str | None = None
        self.top = 1  # The line that origins count from, as `ast` numbers it.
        self._depth = 0
        self._calls: list[Function] = []
        self._call_count = 0

    def origin(self, node: ast.expr | ast.stmt) -> tree.Origin | None:
        if self._calls:
            return None
        line, end_line = node.lineno - self.top, (node.end_lineno or node.lineno) - self.top
        return tree.Origin(self.block, line, node.col_offset, end_line, node.end_col_offset or 0)

    @contextmanager
    def inner_scope(self, parent: Scope | None = None) -> Iterator[None]:
        scope, in_use = self.scope, self.in_use
        self.scope, self.in_use = (scope if parent is None else parent).new_child(), set(in_use)
        try:
            yield
        finally:
            self.scope, self.in_use = scope, in_use

    def binding(self, node: ast.expr) -> Binding | None:
        """What a name, a module's member or an entry of DATA stands for."""
        if isinstance(node, ast.Name):
            found = self.scope.get(node.id)
            return Module(node.id) if found is None and node.id in functions.BUILTINS else found
        if isinstance(node, ast.Attribute):
            owner = self.binding(node.value)
            if isinstance(owner, Module):
                return Module(f"{owner.name}.{node.attr}")
        elif isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
            owner = self.binding(node.value)
            if isinstance(owner, Entries):
                key = str(node.slice.value)
                return owner.values.get(key) or Value(tree.Name(f"{key}#missing"))
        elif isinstance(node, ast.Call | ast.BoolOp | ast.IfExp):
            return self._worked_out(node)
        return None

    def _worked_out(self, node: ast.expr) -> Binding | None:
        """A new model, or DATA or one of its entries with a default."""
        match node:
            case ast.Call() if called_name(node) == "Model":
                return Model()
            case ast.Call(ast.Attribute(source, method)) if method in OTHER_MODELS:
                return Model() if isinstance(self.binding(source), Model) else None
            case ast.Call(ast.Attribute(source, "get"), [ast.Constant(str(key)), *_]):
                owner = self.binding(source)
                return owner.values.get(key) if isinstance(owner, Entries) else None
            case ast.BoolOp(ast.Or(), [first, second]) | ast.IfExp(_, first, second):
                both = self.binding(first), self.binding(second)
                return both[0] if isinstance(both[0], Entries) and both[0] is both[1] else None
        return None

    def read(self, node: ast.expr) -> tree.Expr:
        self._depth += 1
        try:
            if self._depth > limits.MAX_NESTING:
                raise Unreadable(f"an expression more than {limits.MAX_NESTING} levels deep")
            expr = self._read(node)
        finally:
            self._depth -= 1
        if expr.origin is None:
            expr.origin = self.origin(node)
        return expr

    def optional(self, node: ast.expr | None) -> tree.Expr | None:
        return None if node is None else self.read(node)

    def all(self, nodes: Sequence[ast.expr]) -> tuple[tree.Expr, ...]:
        return tuple(map(self.read, nodes))

    def _read(self, node: ast.expr) -> tree.Expr:
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call) and (
            binding := self.binding(node)
        ):
            return self._bound(binding, node)
        match node:
            case ast.Constant(int() | float() | str() | None as value):
                return tree.Const(value)
            case ast.Name("__file__"):
                return tree.Call("__file__", ())
            case ast.Name(name):
                return tree.Name(f"{name}#missing")
            case ast.Subscript(ast.Subscript()) if entry := self._nested_entry(node):
                return entry
            case ast.Subscript(base, key):
                keys = key.elts if isinstance(key, ast.Tuple) and len(key.elts) > 1 else [key]
                return tree.Index(self.read(base), self.all(keys))
            case ast.BinOp(left, ast.RShift(), right):
                return self._indicator(self.read(left), self.read(right))
            case ast.BinOp(_, ast.Add() | ast.Sub()):
                return self._long_sum(node)
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                return tree.Arithmetic(OPERATORS[type(op)], self.read(left), self.read(right))
            case ast.Call():
                return self._call(node)
            case ast.Compare(left, ops, rest):
                return self._comparison(self.all([left, *rest]), ops)
            case ast.UnaryOp(op, operand):
                return self._unary(op, self.read(operand))
            case ast.BoolOp(op, values):
                return tree.Logic("and" if isinstance(op, ast.And) else "or", self.all(values))
            case ast.IfExp(test, then, otherwise):
                return tree.Choice(*self.all([test, then, otherwise]))
            case ast.Tuple(items):
                return tree.Collection("tuple", self.all(items))
            case ast.List(items) if any(isinstance(item, ast.Starred) for item in items):
                lists: Iterator[tree.Expr] = (
                    tree.Call("list", (self.read(item.value),))
                    if isinstance(item, ast.Starred)
                    else tree.Collection("list", (self.read(item),))
                    for item in items
                )
                return reduce(partial(tree.Arithmetic, "+"), lists)
            case ast.List(items):
                return tree.Collection("list", self.all(items))
            case ast.Set(items):
                return tree.Collection("set", self.all(items))
            case ast.Dict(keys, values) if None not in keys:
                return tree.Dictionary(self.all([key for key in keys if key]), self.all(values))
            case ast.Slice(lower, upper, step):
                return tree.Slice(*map(self.optional, (lower, upper, step)))
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
                return self._comprehension(node)
            case ast.JoinedStr(parts):
                return self._text(parts)
            case ast.Attribute(receiver, name) if name in functions.ATTRIBUTES:
                return tree.Member(self.read(receiver), name, None)
        raise Unreadable(shown(node))

    def _nested_entry(self, node: ast.expr) -> tree.Expr | None:
        keys: list[ast.expr] = []
        while isinstance(node, ast.Subscript):
            keys, node = [node.slice, *keys], node.value
        nested = self.binding(node)
        if isinstance(nested, Nested) and nested.depth == len(keys):
            return tree.Index(tree.Name(nested.variable.id), self.all(keys))
        return None

    def _bound(self, binding: Binding, node: ast.expr) -> tree.Expr:
        match binding:
            case Value(tree.Name(name)):
                return tree.Name(name)
            case Value(expr):
                return replace(expr)
            case Module(name) if name in CONSTANTS:
                return tree.Const(CONSTANTS[name])
            case Module("int" | "float" | "str" as name):
                # As in `astype(str)`, which takes the type's name too.
                return tree.Const(name)
            case Blocked(construct):
                raise Unreadable(construct)
        raise Unreadable(f"{shown(node)} used as a value")

    def _long_sum(self, node: ast.expr) -> tree.Expr:
        """A row written out term by term is long, not deep: read it as a balanced tree."""
        spine: list[ast.BinOp] = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            spine.append(node)
            node = node.left
        total, groups = self.read(node), []
        for count, step in enumerate(reversed(spine), 1):
            term, op = self.read(step.right), OPERATORS[type(step.op)]
            if count % 50 == 0:
                groups.append(total)
                total = term if op == "+" else tree.Negate(term)
            else:
                total = tree.Arithmetic(
                    op, total, term, origin=None if groups else self.origin(step)
                )
        for group in reversed(groups):
            total = tree.Arithmetic("+", group, total)
        return total

    @staticmethod
    def _unary(op: ast.unaryop, operand: tree.Expr) -> tree.Expr:
        match op, operand:
            case ast.USub(), tree.Const(int() | float() as number):
                return tree.Const(-number)
            case ast.USub(), _:
                return tree.Negate(operand)
            case ast.Not(), _:
                return tree.Not(operand)
            case ast.Invert(), _:
                return tree.Call("invert", (operand,))
        return operand

    def _comparison(self, sides: Sequence[tree.Expr], ops: Sequence[ast.cmpop]) -> tree.Expr:
        steps = tuple(
            tree.Compare(OPERATORS[type(op)], left, right)
            for op, left, right in zip(ops, sides, sides[1:], strict=False)
        )
        match steps:
            case (tree.Compare("==", value, tree.Collection("list", (low, high))),):
                if self.names.is_decided(value):
                    return tree.Between(value, low, high)
        return steps[0] if len(steps) == 1 else tree.Logic("and", steps)

    @staticmethod
    def _indicator(condition: tree.Expr, consequence: tree.Expr) -> tree.Expr:
        if isinstance(condition, tree.Compare) and condition.op == "==":
            return tree.Implies(condition.left, condition.right, consequence)
        raise Unreadable("`>>` whose left side is not `switch == 0` or `switch == 1`")

    def _text(self, parts: Sequence[ast.expr]) -> tree.Expr:
        total: tree.Expr | None = None
        for part in parts:
            piece = (
                tree.Call("str", (self.read(part.value),))
                if isinstance(part, ast.FormattedValue)
                and part.format_spec is None
                and part.conversion == -1
                else self.read(part)
            )
            total = piece if total is None else tree.Arithmetic("+", total, piece)
        return total or tree.Const("")

    def bind_index(self, target: ast.expr, decided: bool = False) -> tree.Expr:
        if isinstance(target, ast.Tuple | ast.List):
            return tree.Collection("tuple", tuple(self.bind_index(t, decided) for t in target.elts))
        if not isinstance(target, ast.Name):
            raise Unreadable(f"{shown(target)} as a loop's variable")
        spelling = target.id
        # In a helper, the caller's index of this name is still in reach under another.
        while spelling in self.in_use and spelling not in self.scope:
            spelling += "_"
        name = self.names.index(spelling, self.in_use)
        self.in_use.add(name)
        if decided:
            self.names.decided.add(name)
        self.scope[target.id] = Value(tree.Name(name))
        return tree.Name(name, origin=self.origin(target))

    def loop(self, target: ast.expr, source: ast.expr) -> tree.For:
        over = self.read(source)
        # Looping over indexed variables, or their `keys()`, gives keys and not variables.
        gives_keys = isinstance(over, tree.Member) and over.name == "keys"
        if isinstance(over, tree.Name) and over.id in self.names.declared:
            gives_keys = self.names.declared[over.id].container != "list"
        return tree.For(
            self.bind_index(target, self.names.is_decided(over) and not gives_keys), over
        )

    def clauses(self, generators: Sequence[ast.comprehension]) -> tuple[tree.Clause, ...]:
        """Binds the indices, so call it inside `inner_scope`."""
        clauses: list[tree.Clause] = []
        for generator in generators:
            clauses.append(self.loop(generator.target, generator.iter))
            clauses += [tree.Where(self.read(test)) for test in generator.ifs]
        return tuple(clauses)

    def _comprehension(
        self, node: ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp
    ) -> tree.Expr:
        with self.inner_scope():
            clauses = self.clauses(node.generators)
            if isinstance(node, ast.DictComp):
                return tree.Comprehension(
                    "dict", self.read(node.value), clauses, self.read(node.key)
                )
            element = self.read(node.elt)
        return tree.Comprehension(
            "set" if isinstance(node, ast.SetComp) else "list", element, clauses
        )

    def _call(self, node: ast.Call) -> tree.Expr:
        raise Unreadable(f"the call {shown(node.func)}")
