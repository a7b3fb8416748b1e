"""Takes expressions apart into terms, factors and references, without evaluating them."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from optmd.algebra.evaluate import SENSE_OF_BOUND
from optmd.algebra.normal import substitute
from optmd.algebra.symbols import Symbols
from optmd.algebra.tree import (
    AnyNode,
    Arithmetic,
    Between,
    Call,
    Clause,
    Collection,
    Compare,
    Const,
    Declare,
    Expr,
    For,
    Index,
    Member,
    Name,
    Negate,
    Node,
    Setting,
    children,
    map_children,
    names_in,
)

_WRAPPERS = ("list", "tuple", "set", "sorted", "reversed", "frozenset", "gp.tuplelist")


class VariableReference(NamedTuple):
    """`x`, `x[i, j]`, `x[(i, j)]` or `x[i][j]`."""

    name: str
    keys: tuple[Expr, ...]
    node: Expr


def reference(expr: Node) -> VariableReference | None:
    base = expr
    keys: list[Expr] = []
    while isinstance(base, Index):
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
        pending.extend(reversed(found.keys if found else [*children(current)]))


def parts_of(target: Expr) -> tuple[Expr, ...]:
    """The members of a tuple, however nested; anything else is its own only part."""
    if isinstance(target, Collection) and target.kind == "tuple":
        return tuple(part for item in target.items for part in parts_of(item))
    return (target,)


def unwrapped(members: Expr) -> Expr:
    """`sorted(set(x.keys()))` has the members of `x`."""
    match members:
        case Call(function, (inner,), ()) if function in _WRAPPERS:
            return unwrapped(inner)
        case Member(inner, "keys" | "tolist" | "to_list", (), ()):
            return unwrapped(inner)
    return members


def lists_figures(value: Expr) -> bool:
    """`dict(zip(names, [4, 7]))` is data as typed, though it rests on other data."""
    match value:
        case Call("dict", (Call("zip", (_, Collection() as figures)),)):
            return not names_in(figures)
    return False


def terms_of(expr: Expr, sign: int = 1) -> list[tuple[int, Expr]]:
    """The parts that are added (1) or subtracted (-1)."""
    match expr:
        case Arithmetic("+" | "-" as op, left, right):
            return terms_of(left, sign) + terms_of(right, sign if op == "+" else -sign)
        case Negate(operand):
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
    """`t - 1` is index t shifted by -1, and `t` is t shifted by 0."""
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


def as_comparison(bound: Setting) -> Compare | None:
    """`x.UB = 5` as `x <= 5`. None for a setting that is no bound."""
    sense = SENSE_OF_BOUND.get(bound.attribute)
    return Compare(sense, bound.variable, bound.value) if sense else None


def comparisons_in(relation: Expr) -> list[Compare]:
    """A range is two."""
    match relation:
        case Compare():
            return [relation]
        case Between(value, low, high):
            return [Compare(">=", value, low), Compare("<=", value, high)]
    return []


def idle_indices(clauses: Sequence[Clause], body: Expr) -> list[str]:
    """Those that neither the body nor another loop or filter uses."""
    sources: list[Node] = [c.over if isinstance(c, For) else c for c in clauses]
    used = {name for part in (body, *sources) for name in names_in(part)}
    loops = (clause for clause in clauses if isinstance(clause, For))
    return [name for loop in loops for name in names_in(loop.target) if name not in used]


def short_name(function: str) -> str:
    """`gp.max_` and `max` say the same."""
    return function.rpartition(".")[2].rstrip("_")


def declaration_of(name: str, symbols: Symbols) -> Declare | None:
    symbol = symbols.get(name)
    return symbol.statement if symbol and isinstance(symbol.statement, Declare) else None


def binary(expr: Expr, symbols: Symbols) -> VariableReference | None:
    """The reference, if the expression is one yes-or-no variable."""
    found = reference(expr)
    declared = found and declaration_of(found.name, symbols)
    if found and declared and declared.vtype == Const("B") and (found.keys or not declared.sets):
        return found
    return None


def switch(expr: Expr, symbols: Symbols) -> tuple[VariableReference, bool] | None:
    """`b` is 1 when b is on, and `1 - b` is 1 when it is off."""
    match expr:
        case Arithmetic("-", Const(1), other) if found := binary(other, symbols):
            return found, False
    found = binary(expr, symbols)
    return (found, True) if found else None


def with_distinct_indices(node: AnyNode, numbers: Iterator[int] | None = None) -> AnyNode:
    """Sums side by side may share an index's id; afterwards one id means one set."""
    numbers = numbers or count()
    node = map_children(node, lambda child: with_distinct_indices(child, numbers))
    loops = [clause for clause in getattr(node, "clauses", ()) if isinstance(clause, For)]
    own = [name for loop in loops for name in names_in(loop.target)]
    return substitute(node, {n: Name(f"{n}#{next(numbers)}") for n in own}) if own else node
