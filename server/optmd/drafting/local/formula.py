"""Parses a small LLM's formula, and finds the role of each number in it."""

import ast
from collections.abc import Collection, Iterator
from copy import deepcopy
from typing import Literal, NamedTuple

_SIDES = {ast.LtE: "max", ast.Lt: "max", ast.GtE: "min", ast.Gt: "min"}
_OTHER_SIDE = {"max": "min", "min": "max"}


class FormulaPart(NamedTuple):
    role: Literal["rate", "factor", "limit"]  # It multiplies one variable, several, or none.
    of: str  # A rate's variable; otherwise "max", "min" or "", by how it bounds the variables.


def parsed(formula: str) -> ast.expr:
    return _Simplifier().visit(ast.parse(formula, mode="eval").body)  # type: ignore[no-any-return]


def is_same(one: ast.expr, other: ast.expr) -> bool:
    return ast.dump(one) == ast.dump(other)


def names_in(node: ast.AST, variables: Collection[str]) -> list[str]:
    names = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
    return list(dict.fromkeys(name for name in names if name in variables))


def value_of(node: ast.expr) -> float | None:
    """The value of a number or a proper fraction; None for anything else."""
    match node:
        case ast.Constant(int(value) | float(value)):
            return value
        case ast.BinOp(ast.Constant(int(top)), ast.Div(), ast.Constant(int(under))) if top < under:
            return top / under
    return None


def parts_of(
    formula: ast.expr, variables: Collection[str]
) -> Iterator[tuple[ast.expr, FormulaPart]]:
    """Each number or parameter with its role, and each bare variable, for its rate of 1."""
    if not isinstance(formula, ast.Compare):
        yield from _parts(formula, FormulaPart("limit", ""), variables)
        return
    sides = [formula.left, *formula.comparators]
    bound = _SIDES.get(type(formula.ops[0]), "")
    is_ratio = sum(bool(names_in(side, variables)) for side in sides) > 1
    for position, side in enumerate(sides):
        own = bound if position else _OTHER_SIDE.get(bound, "")
        for node, part in _parts(side, FormulaPart("limit", own), variables):
            is_factor = is_ratio and part.role == "rate" and len(names_in(side, variables)) == 1
            yield node, FormulaPart("factor", own) if is_factor or part.role == "factor" else part


def _parts(
    node: ast.expr, part: FormulaPart, variables: Collection[str]
) -> Iterator[tuple[ast.expr, FormulaPart]]:
    match node:
        case ast.Name(name) if name in variables:
            if part.role == "limit":
                yield node, FormulaPart("rate", name)
        case _ if isinstance(node, ast.Name) or value_of(node) is not None:
            yield node, part
        case ast.UnaryOp(_, inner) | ast.BinOp(inner, ast.Pow(), _):
            yield from _parts(inner, part, variables)
        case ast.BinOp(left, operator, right):
            names = names_in(node, variables)
            if names and isinstance(operator, ast.Mult | ast.Div):
                part = FormulaPart("factor", "") if names[1:] else FormulaPart("rate", names[0])
            yield from _parts(left, part, variables)
            yield from _parts(right, part, variables)


def with_nodes(formula: ast.expr, swaps: dict[ast.expr, ast.expr]) -> ast.expr:
    """A copy of the formula, with each node in `swaps` replaced."""
    copy = deepcopy(formula, {id(old): new for old, new in swaps.items()})
    return parsed(ast.unparse(copy).replace("--", ""))


def is_trivial(formula: ast.expr) -> bool:
    """Whether it says only that nothing is negative, or that something equals itself."""
    match formula:
        case ast.Compare(left, [_], [right]) if is_same(left, right):
            return True
        case ast.Compare(total, [ast.GtE() | ast.Gt()], [ast.Constant(0)]) | ast.Compare(
            ast.Constant(0), [ast.LtE() | ast.Lt()], [total]
        ):
            return not any(isinstance(node, ast.Sub | ast.USub) for node in ast.walk(total))
    return False


class _Simplifier(ast.NodeTransformer):
    """Drops a factor of 1 and a lower bound of 0, and multiplies out a ratio."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.BinOp(ast.Constant(1), ast.Mult(), ast.Name() as name):
                return name
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Compare(ast.Constant(0), [_, operator], [ast.Name() as name, limit]):
                return ast.Compare(name, [operator], [limit])
            # A ratio of amounts is multiplied out, so that the model stays linear.
            case ast.Compare(ast.BinOp(top, ast.Div(), under), [_], [limit]):
                if value_of(limit) is not None and _is_plain_sum(under):
                    return ast.Compare(top, node.ops, [ast.BinOp(limit, ast.Mult(), under)])
        return node


def _is_plain_sum(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _is_plain_sum(node.left) and _is_plain_sum(node.right)
    return isinstance(node, ast.Name)
