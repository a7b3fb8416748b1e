"""Which names a statement binds or changes, by its syntax alone."""

import ast
from collections.abc import Callable, Iterable, Iterator

from optmd.script.reader.extents import bodies
from optmd.script.vocabulary import MUTATING_FUNCTIONS, MUTATING_METHODS, called_name, is_incidental

Definition = ast.FunctionDef | ast.Lambda
VIEWS = ("values", "items", "get", "zip", "enumerate", "reversed", "sorted")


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


def _own_nodes(statement: ast.AST) -> Iterator[ast.AST]:
    """What runs with the statement itself: not the statements under it, nor a function's body."""
    pending = [statement]
    while pending:
        yield (node := pending.pop())
        pending += (
            child
            for child in ast.iter_child_nodes(node)
            if not isinstance(child, ast.stmt | ast.Constant | ast.Name | ast.Lambda)
        )


def calls_in(statement: ast.stmt) -> list[ast.Call]:
    return [node for node in _own_nodes(statement) if isinstance(node, ast.Call)]


def _shared_with(source: ast.expr) -> list[str]:
    """Names that hold this value too, or the parts of it."""
    match source:
        case ast.Name(name):
            return [name]
        case ast.Subscript(whole, key) if not isinstance(key, ast.Slice):
            return _shared_with(whole)
        case ast.Call(ast.Attribute(whole, method)) if method in VIEWS:
            return _shared_with(whole)
        case ast.Call(ast.Name(function), parts) if function in VIEWS:
            return [name for part in parts for name in _shared_with(part)]
        case ast.Tuple(parts) | ast.List(parts):
            return [name for part in parts for name in _shared_with(part)]
    return []


def parts_bound(statement: ast.stmt) -> dict[str, list[str]]:
    """For each name that the statement binds, the names whose values it then shares."""
    names = assigned(statement)
    is_chained = len(getattr(statement, "targets", ())) > 1
    return {
        name: names[:1] if is_chained and name != names[0] else _shared_with(source)
        for name in names
        if (source := getattr(statement, "iter", None) or source_of(statement, name))
    }


def changed_within(
    statement: ast.AST,
    function_named: Callable[[str], Definition | None],
    followed: set[Definition] | None = None,
) -> list[str]:
    """Names whose contents change anywhere in the statement, or in a function that it calls."""
    followed = set() if followed is None else followed
    names: list[str] = []
    for node in _own_nodes(statement):
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                names += _root(node)
            case ast.Attribute(ast.Name(name), column, ast.Store()) if any(
                getattr(part, "attr", "") == column and part is not node
                for part in ast.walk(statement)
            ):
                names.append(name)  # As in `table.price = table.price * 2`.
            case ast.NamedExpr(ast.Name(name)):
                names.append(name)
            case ast.Call(_, [first, *_]) if called_name(node) in MUTATING_FUNCTIONS:
                names += _root(first)
            case ast.Call(ast.Attribute(receiver, method), args, keywords) if (
                method in MUTATING_METHODS or any(each.arg == "inplace" for each in keywords)
            ):
                is_unbound = getattr(receiver, "id", "") in ("dict", "list", "set") and args
                names += _shared_with(args[0] if is_unbound else receiver)
            case ast.Call(ast.Name(name)) if (function := function_named(name)) and (
                function not in followed
            ):
                followed.add(function)
                names += _changed_by(function, node, function_named, followed)
    return names


def _changed_by(
    function: Definition,
    call: ast.Call,
    function_named: Callable[[str], Definition | None],
    followed: set[Definition],
) -> list[str]:
    """In the caller's names."""
    spec = function.args
    parameters = [each.arg for each in (*spec.posonlyargs, *spec.args)]
    given = dict(zip(reversed(parameters), reversed(spec.defaults), strict=False))
    given |= zip(parameters, call.args, strict=False)
    given |= {str(keyword.arg): keyword.value for keyword in call.keywords}
    outside = {name: _shared_with(source) for name, source in given.items()}
    if isinstance(function, ast.Lambda):
        body: list[ast.stmt] = [ast.Expr(function.body)]
    else:
        body = [inner for statement in function.body for inner in within(statement)]
    declared = [s.names for s in body if isinstance(s, ast.Global | ast.Nonlocal)]
    names = [name for group in declared for name in group]

    def resolved(local: list[str]) -> list[str]:
        return [whole for name in local for whole in outside.get(name, [name])]

    for statement in body:
        names += resolved(changed_within(statement, function_named, followed))
        outside |= {name: resolved(wholes) for name, wholes in parts_bound(statement).items()}
    return names


def source_of(statement: ast.stmt, name: str) -> ast.expr | None:
    """The expression that the statement assigns to the name."""
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            return dict(zip(map(ast.unparse, targets), values, strict=False)).get(name)
    return getattr(statement, "value", None)
