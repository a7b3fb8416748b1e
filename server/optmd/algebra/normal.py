"""The normal form: one spelling for the many ways to write the same algebra.

Local names are replaced by what they stand for, and `x.sum(i, "*")` is spelled out as a Sum.
Nodes keep their origin, so a finding can still point into the source.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from optmd import limits
from optmd.algebra import tree
from optmd.algebra.symbols import Symbols, definition_of
from optmd.algebra.tree import AnyNode, Expr, Name
from optmd.algebra.variables import ANY

Substitution = Mapping[str, Expr]
# Inlining can double a tree at each step; past this many names the rest stay as they are.
MOST_INLINED = 10 * limits.MAX_NESTING
_ANY = tree.Const(ANY)


def normal_form(
    statements: Iterable[tree.Statement], symbols: Symbols
) -> tuple[tree.Statement, ...]:
    """A block's statements with its local names written out, and their Defines dropped."""
    return tuple(
        inline(statement, symbols)
        for statement in statements
        if not isinstance(statement, tree.Define) or symbols[statement.name].role != "local"
    )


def inline(node: AnyNode, symbols: Symbols, roles: Collection[str] = ("local",)) -> AnyNode:
    """The node in normal form, with the symbols of the given roles written out."""
    result: AnyNode = _Inliner(symbols, roles).visit(node, {}, frozenset())
    return result


def substitute(node: AnyNode, values: Substitution) -> AnyNode:
    """The node with names replaced. The values' own indices must not clash with the node's."""
    if isinstance(node, Name):
        return values.get(node.id, node)  # type: ignore[return-value]
    return tree.map_children(node, lambda child: substitute(child, values))


class _Inliner:
    def __init__(self, symbols: Symbols, roles: Collection[str]) -> None:
        self.symbols, self.roles = symbols, roles
        self.inlined = 0

    def visit(self, node: Any, values: Substitution, taken: frozenset[str]) -> Any:
        """The node in normal form. A new index must avoid the spellings in `taken`."""
        if isinstance(node, Name):
            if node.id in values:
                return values[node.id]
            value = self.definition(node)
            # Data keeps its name: a table or list written out in every row says less.
            if value is None or _is_data(value):
                return node
            return self.visit(value, {}, taken)
        if isinstance(node, tree.Index) and (found := self.entry(node, values, taken)):
            return found
        if isinstance(node, tree.Select) and (spelled := self.spell_out(node, values, taken)):
            return spelled
        if not hasattr(node, "clauses"):
            return tree.map_children(node, lambda child: self.visit(child, values, taken))
        clauses: list[tree.Clause] = []
        inner = dict(values)
        for clause in node.clauses:
            if isinstance(clause, tree.Where):
                clauses.append(self.visit(clause, inner, taken))
                continue
            field = "over" if isinstance(clause, tree.For) else "value"
            source = self.visit(getattr(clause, field), inner, taken)
            is_alias = isinstance(clause, tree.Let) and self.inlined < MOST_INLINED
            if is_alias and isinstance(clause.target, Name):
                self.inlined += sum(1 for _ in tree.walk(source)) // 10
                inner[clause.target.id] = source
                continue
            for name in tree.walk(clause.target):
                if isinstance(name, Name):
                    clashes = name.spelling in taken
                    fresh = self.fresh(name.spelling, taken) if clashes else name
                    inner[name.id] = fresh
                    taken |= {fresh.spelling}
            target = substitute(clause.target, inner)
            clauses.append(replace(clause, target=target, **{field: source}))
        renamed = {old: new for old, new in inner.items() if new != Name(old)}
        rest = tree.map_children(
            replace(node, clauses=()), lambda child: self.visit(child, renamed, taken)
        )
        return replace(rest, clauses=tuple(clauses))

    def definition(self, name: Expr) -> Expr | None:
        symbol = self.symbols.get(name.id) if isinstance(name, Name) else None
        if symbol is None or symbol.role not in self.roles or self.inlined >= MOST_INLINED:
            return None
        self.inlined += 1
        return symbol.statement.value if isinstance(symbol.statement, tree.Define) else None

    def entry(self, index: tree.Index, values: Substitution, taken: frozenset[str]) -> Any:
        """One entry of a comprehension, written out: `f(k)` for `{i: f(i) for i in I}[k]`."""
        table = self.definition(index.base)
        if not isinstance(table, tree.Comprehension) or table.key is None:
            return None
        own = table.key.items if isinstance(table.key, tree.Collection) else (table.key,)
        ids = [name.id for name in own if isinstance(name, Name)]
        bound = tree.indices_of(table.clauses)
        if sorted(ids) != sorted(bound) or not len(ids) == len(own) == len(index.keys):
            return None
        keys = [self.visit(key, values, taken) for key in index.keys]
        lets = tuple(clause for clause in table.clauses if isinstance(clause, tree.Let))
        spelled = self.visit(
            tree.Sum(table.element, lets), dict(zip(ids, keys, strict=True)), taken
        )
        return None if spelled.clauses else spelled.body

    def spell_out(self, select: tree.Select, values: Substitution, taken: frozenset[str]) -> Any:
        """`x.sum(i, "*")` as a Sum over the sets that x is declared on, if they are known."""
        variable = select.variable
        symbol = self.symbols.get(variable.id) if isinstance(variable, Name) else None
        if symbol is None or not isinstance(symbol.statement, tree.Declare):
            return None
        pattern = [self.visit(part, values, taken) for part in select.pattern]
        axes = [self.axis(each) for each in symbol.statement.sets]
        widths = [self.width(axis) for axis in axes]
        if len(axes) == 1:
            widths = [max(widths[0], len(pattern))]
        if len(pattern) > sum(widths):
            return None
        pattern += [_ANY] * (sum(widths) - len(pattern))
        keys: list[Expr] = []
        clauses: list[tree.Clause] = []
        for axis, width in zip(axes, widths, strict=True):
            parts, pattern = pattern[:width], pattern[width:]
            if width == 1 and parts[0] != _ANY and not self.is_group(parts[0]):
                keys.append(parts[0])
                continue
            over = self.visit(axis, {}, taken)
            names = []
            for _ in parts:
                names.append(self.fresh(_initial(over) if width == 1 else "i", taken))
                taken |= {names[-1].spelling}
            keys += names
            if width == 1:
                clauses.append(tree.For(names[0], over if parts[0] == _ANY else parts[0]))
                continue
            clauses.append(tree.For(tree.Collection("tuple", tuple(names)), over))
            clauses += [
                tree.Where(tree.Compare("in" if self.is_group(part) else "==", name, part))
                for name, part in zip(names, parts, strict=True)
                if part != _ANY
            ]
        body: Expr = tree.Index(variable, tuple(keys), origin=select.origin)
        if select.weights is not None:
            weight = self.visit(select.weights, values, taken)
            if not isinstance(weight, tree.Const):
                weight = tree.Index(weight, tuple(keys))
            body = tree.Arithmetic("*", weight, body)
        return tree.Sum(body, tuple(clauses), origin=select.origin) if clauses else body

    def resolved(self, expr: Expr) -> Expr:
        """The expression behind a chain of names, whatever their roles."""
        while value := definition_of(expr, self.symbols):
            expr = value
        return expr

    def axis(self, given: Expr) -> Expr:
        """The index set that an argument of `addVars` gives. A count n gives `range(n)`."""
        match self.resolved(given):
            case tree.Const(int()) | tree.Call("len") | tree.Arithmetic(right=tree.Const(int())):
                return tree.Call("range", (given,))
        return given

    def width(self, axis: Expr) -> int:
        """How many parts each member of a set has, as far as its source shows."""
        match self.resolved(axis):
            case (
                tree.Collection(items=(tree.Collection(items=parts), *_))
                | tree.Dictionary(keys=(tree.Collection(items=parts), *_))
                | tree.Comprehension(key=tree.Collection(items=parts))
                | tree.Comprehension(key=None, element=tree.Collection(items=parts))
                | tree.Call("itertools.product" | "zip", args=parts, keywords=())
            ):
                return len(parts)
            case tree.Call("itertools.combinations" | "itertools.permutations", (_, size)):
                return int(size.value or 1) if isinstance(size, tree.Const) else 1
            case tree.Member(inner, "keys") | tree.Call(
                "list" | "sorted" | "gp.tuplelist", (inner,)
            ):
                return self.width(inner)
        return 1

    def is_group(self, part: Expr) -> bool:
        """Whether a part of a pattern lists several keys, as `members[s]` may."""
        match self.resolved(part):
            case tree.Index(_, (tree.Slice(),)):
                return True
            case tree.Index(base):
                match self.resolved(base):
                    case tree.Dictionary(values=(first, *_)) | tree.Comprehension(element=first):
                        return isinstance(first, tree.Collection | tree.Comprehension)
            case tree.Collection() | tree.Comprehension() | tree.Call("range" | "list" | "sorted"):
                return True
        return False

    def fresh(self, wanted: str, taken: frozenset[str]) -> Name:
        options = [wanted, *"ijkl", *(f"{wanted}{number}" for number in range(2, len(taken) + 3))]
        spelling = next(option for option in options if option not in taken)
        return Name(f"{spelling}#0" if spelling in self.symbols else spelling)


def _initial(over: Expr) -> str:
    names = tree.names_in(over)
    return names[0][0].lower() if names else "i"


def _is_data(value: Expr) -> bool:
    match value:
        case tree.Call("unknown") | tree.Dictionary() | tree.Collection() | tree.Comprehension():
            return True
    return any(
        isinstance(node, tree.Call) and node.function.startswith(("pandas.", "json."))
        for node in tree.walk(value)
    )
