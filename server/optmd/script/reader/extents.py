"""Which code belongs to which marker."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from optmd.script.markers import Placed
from optmd.script.vocabulary import changes_model, is_incidental
from optmd.text import Lines


@dataclass(eq=False)
class Extent:
    placed: Placed
    nodes: list[ast.stmt] = field(default_factory=list)
    entry: tuple[ast.expr, ast.expr] | None = None
    last_line: int = 0


def first_line(statement: ast.stmt) -> int:
    decorators = getattr(statement, "decorator_list", None)
    return int((decorators[0] if decorators else statement).lineno) - 1


def last_line(node: ast.stmt | ast.expr) -> int:
    return (node.end_lineno or node.lineno) - 1


def bodies(statement: ast.AST) -> Iterator[list[ast.stmt]]:
    for name in ("body", "orelse", "finalbody"):
        if body := getattr(statement, name, None):
            yield body
    for part in getattr(statement, "handlers", None) or getattr(statement, "cases", ()):
        yield part.body


def data_dictionary(statement: ast.stmt) -> ast.Dict | None:
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    return value if isinstance(value, ast.Dict) else None


def is_main_guard(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(ast.Compare(left, [ast.Eq()], [right])):
            return {ast.unparse(left), ast.unparse(right)} == {"__name__", "'__main__'"}
    return False


def are_set_apart(first: ast.stmt, second: ast.stmt, lines: Lines) -> bool:
    gap = range(last_line(first) + 1, first_line(second))
    return any(not lines[line].strip() for line in gap)


def find_extents(module: ast.Module, markers: Sequence[Placed], lines: Lines) -> list[Extent]:
    extents = [Extent(placed, last_line=placed.end - 1) for placed in markers]
    waiting = {extent.placed.code_line: extent for extent in extents}
    pending = [module.body]
    while pending:
        body = pending.pop()
        current: Extent | None = None
        for position, statement in enumerate(body):
            if opened := waiting.pop(first_line(statement), None):
                current = opened
            elif current and _ends_before(body[position - 1], statement, lines):
                current = None
            if current:
                current.nodes.append(statement)
            if dictionary := data_dictionary(statement):
                for key, value in zip(dictionary.keys, dictionary.values, strict=True):
                    if key is not None and (extent := waiting.pop(key.lineno - 1, None)):
                        extent.entry = key, value
            pending += bodies(statement)
    for extent, following in zip(extents, [*extents[1:], None], strict=False):
        _close(extent, following.placed.line if following else len(lines), lines)
    return extents


def _ends_before(previous: ast.stmt, statement: ast.stmt, lines: Lines) -> bool:
    if isinstance(statement, ast.Return):
        return True
    # Formatters put blank lines around a nested function.
    pair = previous, statement
    if any(isinstance(each, ast.FunctionDef) and each.col_offset for each in pair):
        return False
    return are_set_apart(previous, statement, lines)


def _close(extent: Extent, next_marker: int, lines: Lines) -> None:
    if extent.entry:
        extent.last_line = last_line(extent.entry[1])
        # A value in brackets ends after its node does.
        while lines[extent.last_line + 1].strip() in (")", "),"):
            extent.last_line += 1
        return
    nodes = extent.nodes = [node for node in extent.nodes if first_line(node) < next_marker]
    # Solving and printing right under a block are not the block's to replace.
    for position in range(1, len(nodes)):
        if is_incidental(nodes[position]) and not any(map(changes_model, nodes[position:])):
            del nodes[position:]
            break
    if nodes:
        extent.last_line = min(last_line(nodes[-1]), next_marker - 1)
        while lines[extent.last_line].lstrip()[:1] in ("", "#"):
            extent.last_line -= 1
