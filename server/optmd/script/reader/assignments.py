"""Reads the statements that give names their values."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from optmd.algebra import tree
from optmd.script.reader import model_calls, syntax
from optmd.script.reader.calls import CallReader
from optmd.script.reader.collector import BlockBuilder, BlockCollector, CanonicalCode
from optmd.script.reader.expressions import OPERATORS, shown
from optmd.script.reader.scope import (
    Binding,
    Blocked,
    Entries,
    Growing,
    Module,
    OneShot,
    Unreadable,
    Value,
)
from optmd.script.vocabulary import VARIABLE_ATTRIBUTES, called_name

ITERATORS = ("zip", "enumerate", "reversed")
EMPTY = (
    tree.Dictionary((), ()),
    tree.Collection("list", ()),
    tree.Call("dict", ()),
    tree.Call("gp.tupledict", ()),
)


@dataclass(frozen=True)
class Growth:
    """What a loop adds to a name: a term, an item or an entry, wherever the clauses reach."""

    name: str
    how: str  # "+", "-", "list", "set" or "dict"
    value: tree.Expr
    key: tree.Expr | None
    clauses: tuple[tree.Clause, ...]
    digest: str


class AssignmentReader(CallReader):
    def __init__(self, ledger: BlockCollector) -> None:
        super().__init__()
        self.ledger = ledger
        self.account = ledger.scaffolding
        self.context: tuple[tree.Clause, ...] = ()  # The loops, tests and locals around here.
        self.traces: list[CanonicalCode] = []  # Of the enclosing headers, then of the statement.
        self.growths: list[Growth] = []
        self.defined: dict[str, tuple[tree.Define | tree.Declare, BlockBuilder, int]] = {}
        self.objectives: list[tuple[tree.Objective, BlockBuilder, ast.stmt]] = []
        self.sense: model_calls.Sense = "min"
        self.references: dict[str, str] = {}
        self.line = 0  # The last line of the statement, where a comment may describe it.

    def stamped(self, binding: Binding, earlier: Sequence[str] = ()) -> Binding:
        binding.block = self.account.id
        binding.digest = self.ledger.digest(
            [*self.traces, *(CanonicalCode(d, {}) for d in earlier)]
        )
        return binding

    def emit(self, statement: tree.Statement) -> None:
        self.account.statements.append(statement)
        if isinstance(statement, tree.Define | tree.Declare):
            self.defined[statement.name] = statement, self.account, self.line

    def define(self, spelling: str, value: tree.Expr) -> tree.Name:
        name = self.names.symbol(spelling)
        self.remember(name, value)
        self.emit(tree.Define(name, value))
        return tree.Name(name)

    def forget(self, name: tree.Expr, unless_in: tree.Expr | None = None) -> None:
        """Drops the `x = {}` above a loop that fills it, so that the full value gets its id."""
        statements = self.account.statements
        if not isinstance(name, tree.Name) or name.id not in self.defined:
            return
        empty = self.defined[name.id][0]
        if any(each is empty for each in statements[-3:]):
            others = [each for each in (*statements[-3:], unless_in) if each and each is not empty]
            if not any(name.id in tree.names_in(each) for each in others):
                statements[-3:] = [each for each in statements[-3:] if each is not empty]
                self.names.symbols.remove(name.id)
                del self.defined[name.id], self.names.values[name.id]

    def remember(self, name: str, value: tree.Expr) -> None:
        self.names.values[name] = value
        if self.names.decided and self.names.is_decided(value):
            self.names.decided.add(name)

    def bind(self, spelling: str, value: tree.Expr, earlier: Sequence[str] = ()) -> None:
        if self.context:
            name = self.bind_index(ast.Name(spelling, lineno=self.top, col_offset=0))
            assert isinstance(name, tree.Name)
            name.origin = None
            self.remember(name.id, value)
            self.context += (tree.Let(name, value),)
        else:
            name = self.define(spelling, value)
        self.scope[spelling] = self.stamped(Value(name), earlier)

    def assign(self, target: ast.expr, source: ast.expr) -> None:
        match target, source:
            case ast.Name(name), _:
                self._assign_name(name, source)
            case ast.Tuple(targets) | ast.List(targets), _:
                self._unpack(targets, source)
            case ast.Subscript(ast.Name(name), key), _:
                self.grow(name, "dict", self.read(source), self.read(key))
            case ast.Attribute(variable, attribute), _ if attribute.lower() in VARIABLE_ATTRIBUTES:
                self.set_attribute(variable, attribute, source)
            case _:
                raise Unreadable(f"the assignment to {shown(target)}")

    def set_attribute(self, variable: ast.expr, attribute: str, source: ast.expr) -> None:
        known = VARIABLE_ATTRIBUTES[attribute.lower()]
        setting = tree.Setting(self.read(variable), known, self.read(source), self.context)  # type: ignore[arg-type]
        self.emit(setting)

    def _assign_name(self, name: str, source: ast.expr) -> None:
        known = self.binding(source)
        is_constant = isinstance(known, Module) and not known.name.endswith(("GRB", "quicksum"))
        if known is None or is_constant or isinstance(known, Blocked):
            value = self.read(source)
            self.bind(name, value)
            self._note_nature(name, source, value)
        elif isinstance(known, Value) and isinstance(known.expr, tree.Name):
            target = known.expr.id
            if known.expr.is_missing or (self.account.id and not self.context):
                self.bind(name, self.read(source))
            else:
                self.scope[name] = known
                self.references[target] = name
                if known.block and not self.account.id and isinstance(source, ast.Subscript):
                    self.ledger.aliases.setdefault(known.block, []).append(self.ledger.span(source))
            alias = self.scope[name]
            is_built = isinstance(
                self.names.resolved(known.expr), tree.Arithmetic | tree.Sum | tree.Select
            )
            is_built = known.is_expression or (is_built and target in self.names.decided)
            if is_built and isinstance(alias, Value):
                known.shared = alias.shared = True
        else:
            self.scope[name] = known

    def _note_nature(self, name: str, source: ast.expr, value: tree.Expr) -> None:
        """What the tree cannot tell: whether using or changing this value has side effects."""
        bound = self.scope[name]
        assert isinstance(bound, Value)
        bound.is_expression = called_name(source) in ("LinExpr", "QuadExpr")
        match value:
            case tree.Index(table) if self.names.is_decided(table):
                entry = getattr(self.names.resolved(table), "element", None)
                bound.shared = isinstance(entry, tree.Arithmetic | tree.Sum | tree.Select)
        function = value.function if isinstance(value, tree.Call) else ""
        is_lazy = function in ITERATORS or function.startswith("itertools.")
        if (is_lazy or isinstance(source, ast.GeneratorExp)) and not self.context:
            self.scope[name] = OneShot(bound.expr, block=bound.block, digest=bound.digest)

    def _bound(self, binding: Binding, node: ast.expr) -> tree.Expr:
        if isinstance(binding, OneShot):
            binding.taken_by = binding.taken_by or node
            is_in_a_loop = not self.in_use <= self.names.values.keys()
            if binding.taken_by is not node or is_in_a_loop:
                message = (
                    f"{shown(node)} is an iterator, which is empty after its first use, so part of"
                    " the model is missing. Wrap it in `list(...)` where it is made."
                )
                self.ledger.report("used-up-iterator", message, node)
        return super()._bound(binding, node)

    def _unpack(self, targets: list[ast.expr], source: ast.expr) -> None:
        if not all(isinstance(target, ast.Name) for target in targets):
            raise Unreadable("unpacking into anything but names")
        if called_name(source) == "multidict" and isinstance(source, ast.Call) and source.args:
            values = self._multidict(self.read(source.args[0]), len(targets) - 1)
        elif isinstance(source, ast.Tuple) and _are_apart(targets, source):
            for target, item in zip(targets, source.elts, strict=False):
                self.assign(target, item)
            return
        else:
            whole = self.read(source)
            values = [tree.Index(whole, (tree.Const(at),)) for at in range(len(targets))]
            if isinstance(whole, tree.Collection) and len(whole.items) == len(targets):
                values = list(whole.items)
        for target, value in zip(targets, values, strict=True):
            self.bind(ast.unparse(target), value)

    @staticmethod
    def _multidict(table: tree.Expr, width: int) -> list[tree.Expr]:
        if not isinstance(table, tree.Dictionary):
            raise Unreadable("`multidict` of anything but a dictionary written in the call")
        rows = [row.items if isinstance(row, tree.Collection) else (row,) for row in table.values]
        if not rows or any(len(row) != width for row in rows):
            raise Unreadable("`multidict` whose rows do not match its names")
        columns = [tree.Dictionary(table.keys, column) for column in zip(*rows, strict=True)]
        return [tree.Collection("list", table.keys), *columns]

    def augment(self, statement: ast.AugAssign) -> None:
        op = OPERATORS.get(type(statement.op))
        if not isinstance(statement.target, ast.Name) or op is None:
            raise Unreadable(shown(statement))
        self.report_shared(statement.target.id, f"{op}=", statement)
        self.grow(statement.target.id, op, self.read(statement.value))

    def settled(self, name: str) -> Binding | None:
        current = self.scope.get(name)
        while isinstance(current, Growing):
            current = current.before
        return current

    def report_shared(self, name: str, change: str, statement: ast.stmt) -> None:
        current = self.settled(name)
        if isinstance(current, Value) and current.shared:
            message = (
                f"`{name}` and another name hold the same expression, and `{change}` changes both."
                f" Write `{name} = {name} + ...`, or start from a `.copy()`."
            )
            self.ledger.report("shared-expression", message, statement)

    def grow(self, name: str, how: str, value: tree.Expr, key: tree.Expr | None = None) -> None:
        current = self.scope.get(name)
        if isinstance(current, Entries):
            raise Unreadable(f"a change to `{name}`")
        growth = Growth(name, how, value, key, self.context, self.ledger.digest(self.traces))
        if not isinstance(current, Growing):
            self.settle(growth, len(self.context))
        elif how in ("+", "-", "list", "set", "dict"):
            self.growths.append(growth)
        else:
            raise Unreadable(f"`{how}=` in a loop")

    def settle(self, growth: Growth, depth: int) -> None:
        """Rebinds a name to its old value with what was added under the clauses past `depth`."""
        binding = self.scope.get(growth.name)
        if not isinstance(binding, Value):
            raise Unreadable(getattr(binding, "construct", f"a change to `{growth.name}`"))
        old, clauses = binding.expr, growth.clauses[depth:]
        start = self.names.resolved(old)
        is_list = getattr(start, "kind", "dict") != "dict"
        added: tree.Expr
        match growth.how:
            case "dict" if not is_list:
                op, added = "|", tree.Comprehension("dict", growth.value, clauses, growth.key)
                if not clauses and growth.key is not None:
                    added = tree.Dictionary((growth.key,), (growth.value,))
            case "list" | "set" as kind:
                op = "+" if kind == "list" else "|"
                added = tree.Collection(kind, (growth.value,))
                if clauses:
                    added = tree.Comprehension(kind, growth.value, clauses)
            case op if op != "dict" and not (is_list and clauses):
                added = _summed(growth.value, clauses)
            case _:
                raise Unreadable(f"this change to the list `{growth.name}`")
        is_nothing = start in (*EMPTY, tree.Const(0), tree.Call("set", ())) and op in "+|"
        if is_nothing and not self.context:
            self.forget(old, unless_in=added)
        value = added if is_nothing else tree.Arithmetic(op, old, added)
        self.bind(growth.name, value, [binding.digest, growth.digest])


def _are_apart(targets: list[ast.expr], source: ast.Tuple) -> bool:
    """Whether `a, b = x, y` is the same as two assignments, as a swap is not."""
    read = {name for name, _ in syntax.names_read(source)}
    return len(targets) == len(source.elts) and read.isdisjoint(map(ast.unparse, targets))


def _summed(term: tree.Expr, clauses: tuple[tree.Clause, ...]) -> tree.Expr:
    if clauses and isinstance(clauses[0], tree.Where):
        return tree.Choice(clauses[0].test, _summed(term, clauses[1:]), tree.Const(0))
    return tree.Sum(term, clauses) if clauses else term
