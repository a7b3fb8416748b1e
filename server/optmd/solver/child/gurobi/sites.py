"""Reads the script's source for the block, name and loops of each statement."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class IndexSet(NamedTuple):
    name: str  # The loop's variable: "d".
    over: str  # The name of what it runs over, where that has one: "days".
    labels: bool = True  # False if it is no subscript, as with the values of `.items()`.


@dataclass(frozen=True)
class Site:
    """A statement of the script, which may add to the model."""

    line: int = 0
    block: str | None = None
    target: str = ""  # The name that the statement assigns or appends to.
    loops: tuple[IndexSet, ...] = ()  # The loops around the call.
    own: tuple[IndexSet, ...] = ()  # The sets of addVars, or the loops of addConstrs.


def sites_by_line(tree: ast.Module, blocks: dict[int, str]) -> dict[int, Site]:
    # `for d in range(1, n)` takes its noun from a `for d in days` elsewhere.
    sets = {
        axis.name: axis.over
        for node in ast.walk(tree)
        if isinstance(node, ast.For | ast.comprehension)
        for axis in _axes(node, {})
        if axis.over.endswith("s")
    }
    sites = {}
    for statement, loops in _statements(tree, (), sets):
        around, own = next(_additions(statement, (), sets), ((), ()))
        line = statement.lineno
        site = Site(line, blocks.get(line), _target(statement), loops + around, own)
        sites.update(dict.fromkeys(range(line, (statement.end_lineno or line) + 1), site))
    return sites


def _statements(
    node: ast.AST, loops: tuple[IndexSet, ...], sets: dict[str, str]
) -> Iterator[tuple[ast.stmt, tuple[IndexSet, ...]]]:
    """Each simple statement, with the loops around it."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.For):
            yield from _statements(child, loops + _axes(child, sets), sets)
        elif isinstance(child, ast.stmt) and not hasattr(child, "body"):
            yield child, loops
        elif not isinstance(child, ast.expr):
            yield from _statements(child, loops, sets)


def _additions(
    node: ast.AST, around: tuple[IndexSet, ...], sets: dict[str, str]
) -> Iterator[tuple[tuple[IndexSet, ...], tuple[IndexSet, ...]]]:
    """For each `add...` call, the comprehensions around it and its own index sets."""
    if isinstance(node, COMPREHENSIONS):
        around += _generated(node, sets)
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "").startswith("add"):
        if node.args and isinstance(node.args[0], ast.GeneratorExp):
            yield around, _generated(node.args[0], sets)
        else:
            yield around, tuple(IndexSet("", _set_name(argument)) for argument in node.args)
    for child in ast.iter_child_nodes(node):
        yield from _additions(child, around, sets)


def _generated(
    node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp, sets: dict[str, str]
) -> tuple[IndexSet, ...]:
    return tuple(axis for clause in node.generators for axis in _axes(clause, sets))


def _axes(loop: ast.For | ast.comprehension, sets: dict[str, str]) -> tuple[IndexSet, ...]:
    if isinstance(loop.target, ast.Name):
        index, over = loop.target.id, _set_name(loop.iter)
        return (IndexSet(index, over if over.endswith("s") else sets.get(index, over)),)
    parts = getattr(loop.target, "elts", [])
    function = getattr(loop.iter, "func", None)
    maker = getattr(function, "attr", getattr(function, "id", ""))
    only = {"items": 0, "iterrows": 0, "groupby": 0, "zip": 0, "enumerate": 1}.get(maker)
    return tuple(
        IndexSet(name, sets.get(name, ""), only in (None, position))
        for position, part in enumerate(parts)
        for name in _names(part)
    )


def _names(target: ast.AST) -> Iterator[str]:
    if isinstance(target, ast.Name):
        yield target.id
    for child in ast.iter_child_nodes(target):
        yield from _names(child)


def _set_name(node: ast.expr) -> str:
    if isinstance(node, ast.Subscript):
        named = getattr(node.slice, "value", None)
        if isinstance(named, str):
            return named
        return _set_name(node.value) if isinstance(node.slice, ast.Slice) else ""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return _set_name(node.func.value) if node.func.attr == "keys" else ""
    return node.id if isinstance(node, ast.Name) else ""


def _target(statement: ast.stmt) -> str:
    """The name that the statement assigns or appends to."""
    node: ast.AST | None = None
    if isinstance(statement, ast.Assign):
        node = statement.targets[0]
    elif isinstance(statement, ast.AnnAssign):
        node = statement.target
    elif isinstance(statement, ast.Expr):
        function = getattr(statement.value, "func", None)
        if isinstance(function, ast.Attribute) and function.attr == "append":
            node = function.value
    while isinstance(node, ast.Subscript):
        node = node.value
    return getattr(node, "id", getattr(node, "attr", ""))
