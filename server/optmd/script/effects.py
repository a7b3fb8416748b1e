"""Which names a statement binds or changes, by its syntax alone."""

import ast
from collections.abc import Iterable, Iterator

from optmd.script.extents import bodies
from optmd.script.vocabulary import MUTATING_METHODS, is_incidental


def within(statement: ast.stmt) -> Iterator[ast.stmt]:
    yield statement
    if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
        for body in bodies(statement):
            for inner in body:
                yield from within(inner)


def _root(node: ast.expr) -> Iterator[str]:
    while isinstance(node, ast.Subscript | ast.Attribute | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Name):
        yield node.id


def _leaves(targets: Iterable[ast.expr]) -> Iterator[ast.expr]:
    for target in targets:
        if isinstance(target, ast.Tuple | ast.List):
            yield from _leaves(target.elts)
        else:
            yield target.value if isinstance(target, ast.Starred) else target


def _targets(statement: ast.stmt) -> Iterator[ast.expr]:
    match statement:
        case ast.Assign(targets) | ast.Delete(targets):
            yield from _leaves(targets)
        case ast.AnnAssign(target) | ast.For(target):
            yield from _leaves([target])
        case ast.With(items):
            yield from _leaves(item.optional_vars for item in items if item.optional_vars)


def assigned(statement: ast.stmt) -> list[str]:
    return [target.id for target in _targets(statement) if isinstance(target, ast.Name)]


def mutated(statement: ast.stmt) -> list[str]:
    """Names whose value is changed in place. Setting a variable's attribute is not that."""
    match statement:
        case ast.AugAssign(target) if not isinstance(target, ast.Attribute):
            return list(_root(target))
        case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(same), ast.Add() | ast.Sub())):
            return [name] if name == same else []
        case (
            ast.Expr(ast.Call(ast.Attribute(receiver, method), keywords=keywords))
            | ast.Assign(value=ast.Call(ast.Attribute(receiver, method), keywords=keywords))
        ) if not is_incidental(statement) and (
            method in MUTATING_METHODS or any(keyword.arg == "inplace" for keyword in keywords)
        ):
            return list(_root(receiver))
    changed = (target for target in _targets(statement) if isinstance(target, ast.Subscript))
    return [name for target in changed for name in _root(target)]


def source_of(statement: ast.stmt, name: str) -> ast.expr | None:
    """The expression that the statement assigns to the name."""
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            return dict(zip(map(ast.unparse, targets), values, strict=False)).get(name)
    return getattr(statement, "value", None)
