"""Takes expressions apart into terms, factors and references, without evaluating them."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from optmd.algebra import tree
from optmd.algebra.normal import substitute
from optmd.algebra.symbols import Symbols
from optmd.algebra.tree import (
    AnyNode,
    Arithmetic,
    Call,
    Compare,
    Const,
    Expr,
    Name,
    Node,
)

_WRAPPERS = ("list", "tuple", "set", "sorted", "reversed", "frozenset", "gp.tuplelist")


class VariableReference(NamedTuple):
    """A symbol with its subscripts: `x`, `x[i, j]`, `x[(i, j)]` or `x[i][j]`."""

    name: str
    keys: tuple[Expr, ...]
    node: Expr


def reference(expr: Node) -> VariableReference | None:
    base = expr
    keys: list[Expr] = []
    while isinstance(base, tree.Index):
        keys[:0] = [part for key in base.keys for part in parts_of(key)]
        base = base.base
    if isinstance(base, Name) and isinstance(expr, Expr):
        return VariableReference(base.id, tuple(keys), expr)
    return None


def references_in(node: Node, symbols: Symbols) -> Iterator[VariableReference]:
    """Each use of a symbol, with all its keys, left to right."""
    pending = [node]
    while pending:
        current = pending.pop()
        found = reference(current)
        if found and found.name in symbols:
            yield found
        pending.extend(reversed(found.keys if found else [*tree.children(current)]))


def parts_of(target: Expr) -> tuple[Expr, ...]:
    """The members of a tuple, however nested; anything else is its own only part."""
    if isinstance(target, tree.Collection) and target.kind == "tuple":
        return tuple(part for item in target.items for part in parts_of(item))
    return (target,)


def unwrapped(members: Expr) -> Expr:
    """The set without wrappers that keep its members: `x` for `sorted(set(x.keys()))`."""
    match members:
        case Call(function, (inner,), ()) if function in _WRAPPERS:
            return unwrapped(inner)
        case tree.Member(inner, "keys" | "tolist" | "to_list", (), ()):
            return unwrapped(inner)
    return members


def lists_figures(value: Expr) -> bool:
    """Whether the values are typed in, though the keys are not: `dict(zip(names, [4, 7]))`."""
    match value:
        case Call("dict", (Call("zip", (_, tree.Collection() as figures)),)):
            return not tree.names_in(figures)
    return False


def terms_of(expr: Expr, sign: int = 1) -> list[tuple[int, Expr]]:
    """The outermost terms, each with 1 where it is added and -1 where it is subtracted."""
    match expr:
        case Arithmetic("+" | "-" as op, left, right):
            return terms_of(left, sign) + terms_of(right, sign if op == "+" else -sign)
        case tree.Negate(operand):
            return terms_of(operand, -sign)
    return [(sign, expr)]


def factors(expr: Expr, power: int = 1) -> list[tuple[int, Expr]]:
    """The outermost factors, each with 1 where it multiplies and -1 where it divides."""
    if isinstance(expr, Arithmetic) and expr.op in ("*", "/"):
        return factors(expr.left, power) + factors(expr.right, power if expr.op == "*" else -power)
    return [(power, expr)]


def product_of(parts: list[tuple[int, Expr]]) -> Expr:
    """The inverse of `factors`."""
    leads = bool(parts) and parts[0][0] == 1
    product = parts[0][1] if leads else Const(1)
    for power, part in parts[leads:]:
        product = Arithmetic("*" if power == 1 else "/", product, part)
    return product


def shift_of(key: Expr) -> tuple[str, int] | None:
    """The index in a subscript, and its offset: ("t", -1) for `t - 1`, ("t", 0) for `t`."""
    match key:
        case Name(index):
            return index, 0
        case Arithmetic("+", Name(index), Const(int() as step)):
            return index, step
        case Arithmetic("+", Const(int() as step), Name(index)):
            return index, step
        case Arithmetic("-", Name(index), Const(int() as step)):
            return index, -step
    return None


def as_comparison(bound: tree.Setting) -> Compare | None:
    """`x.UB = 5` as `x <= 5`. None for a setting that is no bound."""
    sense = {"LB": ">=", "UB": "<="}.get(bound.attribute)
    return Compare(sense, bound.variable, bound.value) if sense else None


def comparisons_in(relation: Expr) -> list[Compare]:
    """The comparisons that a relation makes. A range makes two."""
    match relation:
        case Compare():
            return [relation]
        case tree.Between(value, low, high):
            return [Compare(">=", value, low), Compare("<=", value, high)]
    return []


def idle_indices(clauses: Sequence[tree.Clause], body: Expr) -> list[str]:
    """The indices that neither the body nor another loop or filter uses."""
    sources: list[Node] = [c.over if isinstance(c, tree.For) else c for c in clauses]
    used = {name for part in (body, *sources) for name in tree.names_in(part)}
    return [name for name in tree.indices_of(clauses) if name not in used]


def short_name(function: str) -> str:
    """A function's name without its module: "max" for `gp.max_`."""
    return function.rpartition(".")[2].rstrip("_")


def declaration_of(name: str, symbols: Symbols) -> tree.Declare | None:
    symbol = symbols.get(name)
    return symbol.statement if symbol and isinstance(symbol.statement, tree.Declare) else None


def binary(expr: Expr, symbols: Symbols) -> VariableReference | None:
    """The reference, if the expression is one yes-or-no variable."""
    found = reference(expr)
    declared = found and declaration_of(found.name, symbols)
    if found and declared and declared.vtype == Const("B") and (found.keys or not declared.sets):
        return found
    return None


def switch(expr: Expr, symbols: Symbols) -> tuple[VariableReference, bool] | None:
    """A binary, and its value when the expression is 1: True for b, False for 1 - b."""
    match expr:
        case Arithmetic("-", Const(1), other) if found := binary(other, symbols):
            return found, False
    found = binary(expr, symbols)
    return (found, True) if found else None


def with_distinct_indices(node: AnyNode, numbers: Iterator[int] | None = None) -> AnyNode:
    """The node with a new id for each index, since sums side by side may share one."""
    numbers = numbers or count()
    node = tree.map_children(node, lambda child: with_distinct_indices(child, numbers))
    own = tree.indices_of(getattr(node, "clauses", ()))
    return substitute(node, {n: Name(f"{n}#{next(numbers)}") for n in own}) if own else node
