"""The canonical form of code that seals cover. It is part of the file format: see the docs."""

import ast
import json
from hashlib import sha256
from typing import Any

LEFT_OUT = {"ctx", "kind", "type_comment", "lineno"}


def canonical(node: Any) -> str:
    """The syntax tree as text that does not depend on layout or on Python's version."""
    if isinstance(node, ast.Constant):
        value = node.value
        return json.dumps(value) if isinstance(value, str) else repr(value)
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, list):
        return f"[{','.join(canonical(item) for item in node if not _is_filler(item))}]"
    if isinstance(node, ast.BinOp):
        # A long sum leans left, too deeply for recursion.
        ends = []
        while isinstance(node, ast.BinOp):
            ends.append(f",op={canonical(node.op)},right={canonical(node.right)})")
            node = node.left
        return "BinOp(left=" * len(ends) + canonical(node) + "".join(reversed(ends))
    if not isinstance(node, ast.AST):
        return str(node)
    fields = (
        f"{name}={canonical(value)}"
        for name in sorted(node._fields)
        if name not in LEFT_OUT and (value := getattr(node, name, None)) not in (None, [])
    )
    return f"{type(node).__name__}({','.join(fields)})"


def _is_filler(node: Any) -> bool:
    """A docstring, which formatters change, or the empty text some Pythons put in f-strings."""
    match node:
        case ast.Expr(ast.Constant(str())) | ast.Constant(""):
            return True
    return False


def names_read(node: ast.AST) -> tuple[tuple[str, str | None], ...]:
    """Each free name, with the key where it is read as `name["key"]`."""
    found: dict[tuple[str, str | None], None] = {}
    pending: list[tuple[ast.AST, frozenset[str]]] = [(node, frozenset())]
    while pending:
        current, bound = pending.pop()
        match current:
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)) if name not in bound:
                found[name, None] = None
            case ast.Subscript(ast.Name(name), ast.Constant(str(key))) if name not in bound:
                found[name, key] = None
                continue
            case ast.FunctionDef(args=args) | ast.Lambda(args=args):
                bound |= {argument.arg for argument in args.args}
        for generator in getattr(current, "generators", ()):
            bound |= {part.id for part in ast.walk(generator.target) if isinstance(part, ast.Name)}
        pending += [(child, bound) for child in ast.iter_child_nodes(current)]
    return tuple(found)


def digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()
