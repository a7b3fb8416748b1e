"""What each Python name stands for at one point of a script."""

import ast
from collections import ChainMap
from dataclasses import dataclass, field

from optmd.algebra import tree


class Unreadable(Exception):
    """Code outside the subset. The message names the construct: "a `while` loop"."""


def unknown(source: str) -> tree.Expr:
    """Data whose value we cannot follow. The algebra around it stays readable."""
    return tree.Call("unknown", (tree.Const(source),))


@dataclass(eq=False)
class Binding:
    # For seals: the block that made the binding, and a digest of the code behind it.
    block: str | None = field(default=None, kw_only=True)
    digest: str = field(default="", kw_only=True)


@dataclass(eq=False)
class Value(Binding):
    expr: tree.Expr
    # Another name holds the same gurobipy expression, so `+=` would change both.
    shared: bool = False
    is_expression: bool = False  # Made by `LinExpr()`, which the tree holds as a plain number.


@dataclass(eq=False)
class OneShot(Value):
    """A generator or iterator, which is empty once something has looped over it."""

    taken_by: ast.expr | None = None


@dataclass(eq=False)
class Module(Binding):
    name: str  # In full: "gp.GRB", "math.dist".


@dataclass(eq=False)
class Model(Binding):
    is_solved: bool = False


@dataclass(eq=False)
class Entries(Binding):
    """DATA, whose entries are parameters."""

    values: dict[str, Binding]


@dataclass(eq=False)
class Function(Binding):
    node: ast.FunctionDef | ast.Lambda
    scope: "Scope"
    calls: int = 0
    holds_blocks: bool = False
    results: list[Binding | None] = field(default_factory=list)  # Of its first call.


@dataclass(eq=False)
class Blocked(Binding):
    """A name whose value we cannot follow. Code that reads it is unreadable."""

    construct: str


@dataclass(eq=False)
class Growing(Blocked):
    """A name that the enclosing loop or `if` adds to."""

    before: Binding


@dataclass(eq=False)
class Nested(Blocked):
    """Variables in lists or dictionaries inside one another, readable only as `x[i][j]`."""

    variable: tree.Name
    depth: int


Scope = ChainMap[str, Binding]


class Names:
    """Hands out ids, so that each symbol has its own and no index shares one with a symbol."""

    def __init__(self) -> None:
        self.symbols: set[str] = set()
        self.indices: set[str] = set()
        self.decided: set[str] = set()  # Ids whose value depends on variables.
        self.values: dict[str, tree.Expr] = {}  # What each defined id stands for.
        self.declared: dict[str, tree.Declare] = {}
        self._counts: dict[str, int] = {}

    def numbered(self, spelling: str) -> str:
        self._counts[spelling] = self._counts.get(spelling, 1) + 1
        return f"{spelling}#{self._counts[spelling]}"

    def symbol(self, spelling: str) -> str:
        taken = spelling in self.symbols or spelling in self.indices
        name = self.numbered(spelling) if taken else spelling
        self.symbols.add(name)
        return name

    def index(self, spelling: str, in_use: set[str]) -> str:
        name, number = spelling, 0
        while name in self.symbols or name in in_use:
            number += 1
            name = f"{spelling}#i{number}"
        self.indices.add(name)
        self.decided.discard(name)
        self.values.pop(name, None)
        return name

    def is_decided(self, expr: tree.Node) -> bool:
        return any(
            isinstance(node, tree.Name) and node.id in self.decided for node in tree.walk(expr)
        )

    def resolved(self, expr: tree.Expr) -> tree.Expr:
        while isinstance(expr, tree.Name) and expr.id in self.values:
            expr = self.values[expr.id]
        return expr
