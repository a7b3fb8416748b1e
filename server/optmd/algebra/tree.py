"""The algebra tree: what a block of code says, free of how gurobipy spells it.

Nodes are values. They compare by content and are never changed once built.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar


class Origin(NamedTuple):
    """Where a node was read. Lines count from its block, so edits elsewhere do not move it."""

    block: str | None  # None in scaffolding, where lines count from the top of the script.
    line: int
    column: int  # UTF-8 bytes, as in `ast`.
    end_line: int
    end_column: int


@dataclass(slots=True, unsafe_hash=True)
class Node:
    origin: Origin | None = field(default=None, compare=False, repr=False, kw_only=True)


class Expr(Node):
    __slots__ = ()


@dataclass(slots=True, unsafe_hash=True)
class Const(Expr):
    value: int | float | str | bool | None


@dataclass(slots=True, unsafe_hash=True)
class Name(Expr):
    """A symbol, or an index bound by a clause. An index never shares its id with a symbol."""

    id: str

    @property
    def spelling(self) -> str:
        """The name as typed: one that is bound twice gets `#2` in its second id."""
        return self.id.partition("#")[0]

    @property
    def is_missing(self) -> bool:
        """The script reads the name, but never gives it a value."""
        return self.id.endswith("#missing")


@dataclass(slots=True, unsafe_hash=True)
class Index(Expr):
    """A subscript. `x[i, j]` has two keys; `x[i][j]` is an Index of an Index."""

    base: Expr
    keys: tuple[Expr, ...]


@dataclass(slots=True, unsafe_hash=True)
class Slice(Expr):
    start: Expr | None
    stop: Expr | None
    step: Expr | None


@dataclass(slots=True, unsafe_hash=True)
class Arithmetic(Expr):
    op: str  # + - * / // % **, and & | on data
    left: Expr
    right: Expr


@dataclass(slots=True, unsafe_hash=True)
class Negate(Expr):
    operand: Expr


@dataclass(slots=True, unsafe_hash=True)
class Compare(Expr):
    op: str  # <= >= == < > != in, not in, is, is not
    left: Expr
    right: Expr


@dataclass(slots=True, unsafe_hash=True)
class Logic(Expr):
    op: Literal["and", "or"]
    operands: tuple[Expr, ...]


@dataclass(slots=True, unsafe_hash=True)
class Not(Expr):
    operand: Expr


@dataclass(slots=True, unsafe_hash=True)
class Choice(Expr):
    """`then if test else otherwise`."""

    test: Expr
    then: Expr
    otherwise: Expr


@dataclass(slots=True, unsafe_hash=True)
class Collection(Expr):
    kind: Literal["tuple", "list", "set"]
    items: tuple[Expr, ...]


@dataclass(slots=True, unsafe_hash=True)
class Dictionary(Expr):
    keys: tuple[Expr, ...]
    values: tuple[Expr, ...]


@dataclass(slots=True, unsafe_hash=True)
class For(Node):
    target: Expr  # A Name, or a tuple of targets.
    over: Expr


@dataclass(slots=True, unsafe_hash=True)
class Where(Node):
    test: Expr


@dataclass(slots=True, unsafe_hash=True)
class Let(Node):
    """A name given to an expression inside a loop."""

    target: Expr
    value: Expr


Clause = For | Where | Let


@dataclass(slots=True, unsafe_hash=True)
class Comprehension(Expr):
    kind: Literal["list", "set", "dict"]
    element: Expr
    clauses: tuple[Clause, ...]
    key: Expr | None = None


@dataclass(slots=True, unsafe_hash=True)
class Sum(Expr):
    body: Expr
    clauses: tuple[Clause, ...]


@dataclass(slots=True, unsafe_hash=True)
class Select(Expr):
    """`x.sum(i, "*")`, or with weights `x.prod(cost, i, "*")`. No pattern selects everything."""

    variable: Expr
    pattern: tuple[Expr, ...]
    weights: Expr | None = None


@dataclass(slots=True, unsafe_hash=True)
class Call(Expr):
    """A function listed in `functions.py`, under its full name.

    On data: `range`, `len`, `sum`, `math.dist`, `pandas.read_csv`... On variables: `gp.max_`,
    `gp.min_`, `gp.abs_`, `gp.and_`, `gp.or_`, `gp.norm`, `nlfunc.sqrt`..., `piecewise(x, xs, ys)`,
    and the relations `sos1(variables, weights)` and `sos2(variables, weights)`.
    """

    function: str
    args: tuple[Expr, ...]
    keywords: tuple[tuple[str, Expr], ...] = ()


@dataclass(slots=True, unsafe_hash=True)
class Member(Expr):
    """A method of data, such as `d.items()`, or with `args` None an attribute: `table.index`."""

    receiver: Expr
    name: str
    args: tuple[Expr, ...] | None = ()
    keywords: tuple[tuple[str, Expr], ...] = ()


@dataclass(slots=True, unsafe_hash=True)
class Between(Expr):
    """A range constraint: `low <= value <= high`."""

    value: Expr
    low: Expr
    high: Expr


@dataclass(slots=True, unsafe_hash=True)
class Implies(Expr):
    """An indicator: when `switch == setting`, the consequence holds."""

    switch: Expr
    setting: Expr
    consequence: Expr


@dataclass(slots=True, unsafe_hash=True)
class Define(Node):
    """A parameter, derived data or a shared expression."""

    name: str
    value: Expr


@dataclass(slots=True, unsafe_hash=True)
class Declare(Node):
    """Variables over the product of `sets`; one variable when there are none.

    `vtype` gives "C", "I", "B", "S" or "N". It and the bounds are one value, or one for each key.
    None stands for Gurobi's default.
    """

    name: str
    sets: tuple[Expr, ...] = ()
    vtype: Expr | None = None
    lb: Expr | None = None
    ub: Expr | None = None
    obj: Expr | None = None
    container: Literal["tupledict", "dict", "list"] = "tupledict"


@dataclass(slots=True, unsafe_hash=True)
class Constraint(Node):
    """A Compare, Between, Implies or SOS Call that holds at each step of the clauses."""

    relation: Expr
    clauses: tuple[Clause, ...] = ()


@dataclass(slots=True, unsafe_hash=True)
class Setting(Node):
    """An assignment to an attribute of a variable, such as `x[i].UB = 0`."""

    variable: Expr
    attribute: Literal["LB", "UB", "VType", "Obj"]
    value: Expr
    clauses: tuple[Clause, ...] = ()


@dataclass(slots=True, unsafe_hash=True)
class Objective(Node):
    """An objective, with the sense in force, even if that is the default or `ModelSense`."""

    value: Expr
    sense: Literal["min", "max"]
    # Set only where there are several objectives.
    position: Expr | None = None
    priority: Expr | None = None
    weight: Expr | None = None


Statement = Define | Declare | Constraint | Setting | Objective
AnyNode = TypeVar("AnyNode", bound=Node)
_LEAVES = (Const, Name)


def _fields(node: Node) -> tuple[str, ...]:
    return node.__match_args__


def children(node: Node) -> Iterator[Node]:
    for name in _fields(node):
        part = getattr(node, name)
        if isinstance(part, Node):
            yield part
        elif isinstance(part, tuple):
            for item in part:
                yield item[1] if isinstance(item, tuple) else item


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, parents first, left to right."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if not isinstance(current, _LEAVES):
            pending.extend(reversed([*children(current)]))


def map_children(node: AnyNode, change: Callable[[Any], Node]) -> AnyNode:
    """A copy of the node with `change` applied to each child."""
    if isinstance(node, _LEAVES):
        return node
    parts = [_changed(getattr(node, name), change) for name in _fields(node)]
    return type(node)(*parts, origin=node.origin)


def _changed(part: Any, change: Callable[[Any], Node]) -> Any:
    if isinstance(part, Node):
        return change(part)
    return tuple([_changed(item, change) for item in part]) if isinstance(part, tuple) else part


def names_in(node: Node) -> list[str]:
    """Ids of the symbols and indices under the node, each once, in order of appearance."""
    return list(dict.fromkeys(part.id for part in walk(node) if isinstance(part, Name)))


def loops_in(clauses: Iterable[Clause]) -> list[For]:
    return [clause for clause in clauses if isinstance(clause, For)]


def indices_of(clauses: Iterable[Clause]) -> list[str]:
    """Ids of the indices that the loops bind, in order."""
    return [name for loop in loops_in(clauses) for name in names_in(loop.target)]
