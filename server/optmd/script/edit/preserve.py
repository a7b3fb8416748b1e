"""Carries what is the user's in a block's old code into its new code.

That is the name that a constraint is assigned to, its `name=`, lines that set solver hints or
print, and helper values that code elsewhere reads.
"""

import ast
import builtins
import re
import symtable
import textwrap
from collections.abc import Iterator

from optmd.script.reader import effects, harmless, syntax
from optmd.script.reader.parse import parse_python
from optmd.script.vocabulary import MODEL_METHOD, called_name, changes_model
from optmd.text import Edit, Lines, Span, apply_edits


def with_users_parts(old: str, new: str, block: str, elsewhere: str) -> str:
    """`elsewhere` is the rest of the script."""
    try:
        before = parse_python(old).body
    except SyntaxError:
        return new
    read = (
        undefined_names(elsewhere) if _is_python(elsewhere) else set(re.findall(r"\w+", elsewhere))
    )
    new, placed = _with_handle(old, before, _with_names(old, before, new, block), read)
    given = {
        name for each in _statements(parse_python(new).body) for name in effects.assigned(each)
    }
    present = set(map(ast.dump, parse_python(new).body))
    notes = [each for each in before if _is_a_note(each) and ast.dump(each) not in present]
    read |= {name for each in (*notes, *placed) for name, _ in syntax.names_read(each)}
    helpers: list[ast.stmt] = []
    for statement in reversed(before):
        own = {n for each in effects.within(statement) for n in _given_by(each)}
        if own & (read - given) and not changes_model(statement):
            helpers.insert(0, statement)
            read |= {name for name, _ in syntax.names_read(statement)}
    return "\n".join([*(_source(old, s) for s in helpers), new, *(_source(old, s) for s in notes)])


def _is_python(code: str) -> bool:
    try:
        parse_python(code)
    except SyntaxError:
        return False
    return True


def _given_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.For):
        return []
    if isinstance(statement, ast.FunctionDef):
        return [statement.name]
    return [*effects.assigned(statement), *effects.mutated(statement)]


def _is_a_note(statement: ast.stmt) -> bool:
    return harmless.is_harmless(statement) and not isinstance(statement, ast.Pass)


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        yield from effects.within(statement)


def _span(code: str, node: ast.expr | ast.stmt) -> Span:
    lines = Lines(code)
    end = lines.offset_of_byte((node.end_lineno or 1) - 1, node.end_col_offset or 0)
    return Span(lines.offset_of_byte(node.lineno - 1, node.col_offset), end)


def _source(code: str, statement: ast.stmt) -> str:
    return textwrap.dedent(" " * statement.col_offset + _span(code, statement).of(code))


def _calls(body: list[ast.stmt]) -> dict[tuple[str, int], ast.Call]:
    """The calls that add to the model, by what they add and their number among those."""
    found: dict[tuple[str, int], ast.Call] = {}
    for statement in _statements(body):
        for call in effects.calls_in(statement):
            if MODEL_METHOD.fullmatch(method := called_name(call)):
                role = "".join(effects.assigned(statement)) if "Var" in method else method[:3]
                found[role, sum(role == other for other, _ in found)] = call
    return found


def _with_names(old: str, before: list[ast.stmt], new: str, block: str) -> str:
    after = parse_python(new).body
    indices = {n for s in _statements(after) if isinstance(s, ast.For) for n in effects.assigned(s)}
    old_indices = {
        node.id
        for statement in before
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    theirs, edits = _calls(before), []
    for role, call in _calls(after).items():
        name = harmless.name_argument(theirs[role]) if role in theirs else None
        ours = harmless.name_argument(call)
        if name is None or ours is None:
            continue
        first = name.values[0] if isinstance(name, ast.JoinedStr) and name.values else name
        stem = str(first.value).rstrip("[(_-: ") if isinstance(first, ast.Constant) else ""
        if re.fullmatch(rf"{re.escape(block)}(_\d+)?", stem):
            continue  # optmd's own.
        code = _span(old, name).of(old)
        if {n for n, _ in syntax.names_read(name)} & (old_indices - indices):
            code = ast.unparse(ast.Constant(stem or block))  # Its indices are gone.
        edits.append(Edit(_span(new, ours), code))
    return apply_edits(new, edits)


def _with_handle(
    old: str, before: list[ast.stmt], new: str, read: set[str]
) -> tuple[str, list[ast.stmt]]:
    """Also gives the old lines that went with it into a loop."""
    held = [s for s in _statements(before) if _holds_rows(s)]
    after = parse_python(new).body
    adding = [
        s for s in _statements(after) if isinstance(s, ast.Expr) and harmless.adds_rows(s.value)
    ]
    edits, placed = [], []
    for theirs, ours in zip(held, adding, strict=False):
        span, call = _span(new, ours), ours.value
        assert isinstance(call, ast.Call)
        match theirs:
            case ast.Assign([ast.Name(name)], value) if theirs in before and ours in after:
                # Code that indexes many rows cannot be handed one, so the edit will be refused.
                is_many = called_name(value) == "addConstrs" or isinstance(value, ast.DictComp)
                if name in read and is_many and called_name(call) != "addConstrs":
                    continue
                if not isinstance(value, ast.ListComp):
                    edits.append(Edit(Span(span.start, span.start), f"{name} = "))
                    continue
        loops = [s for s in _statements(before) if theirs in getattr(s, "body", ())]
        notes = [s for loop in loops for s in getattr(loop, "body", ()) if _is_a_note(s)]
        indent = " " * ours.col_offset
        old_indices = [
            n for s in _statements(before) if isinstance(s, ast.For) for n in effects.assigned(s)
        ]
        outer = [
            n for s in _statements(after) if isinstance(s, ast.For) for n in effects.assigned(s)
        ]
        code = _row_by_row(theirs, call, notes, old_indices, outer)
        edits.append(Edit(span, textwrap.indent(code, indent).lstrip()))
        placed += [theirs, *notes]
    return apply_edits(new, edits), placed


def _holds_rows(statement: ast.stmt) -> bool:
    is_kept = (
        isinstance(statement, ast.Assign)
        or called_name(getattr(statement, "value", statement)) == "append"
    )
    return is_kept and any(map(harmless.adds_rows, effects.calls_in(statement)))


def _row_by_row(
    theirs: ast.stmt, call: ast.Call, notes: list[ast.stmt], old: list[str], outer: list[str]
) -> str:
    """The old code kept each row as it was made, so the new code makes them one at a time."""
    headers, indices = [], list(outer)
    match call:
        case ast.Call(
            ast.Attribute(model, "addConstrs"), [ast.GeneratorExp(row, generators)], named
        ):
            for each in generators:
                headers.append(f"for {ast.unparse(each.target)} in {ast.unparse(each.iter)}:")
                headers += (f"if {ast.unparse(test)}:" for test in each.ifs)
                indices += (n.id for n in ast.walk(each.target) if isinstance(n, ast.Name))
            call = ast.Call(ast.Attribute(model, "addConstr"), [row], named)
    # The indices of the old loops, by position, give way to those of the new.
    renamed = dict(zip(old, indices, strict=True)) if len(old) == len(indices) else {}

    class Rewriter(ast.NodeTransformer):
        def visit_Call(self, node: ast.Call) -> ast.AST:
            return call if harmless.adds_rows(node) else self.generic_visit(node)

        def visit_Name(self, node: ast.Name) -> ast.AST:
            return ast.Name(renamed.get(node.id, node.id), node.ctx)

    start = []
    body = [ast.unparse(Rewriter().visit(parse_python(ast.unparse(s)))) for s in (theirs, *notes)]
    match theirs:
        case ast.Assign([ast.Name(name)], ast.ListComp()):
            start, body = [f"{name} = []"], [f"{name}.append({ast.unparse(call)})"]
    lines = ["    " * depth + header for depth, header in enumerate(headers)]
    return "\n".join([*start, *lines, textwrap.indent("\n".join(body), "    " * len(headers))])


def undefined_names(script: str) -> set[str]:
    """The names that the script reads and nowhere gives a value."""
    try:
        top = symtable.symtable(script, "script", "exec")
    except (SyntaxError, ValueError, RecursionError):
        return set()
    read: set[str] = set()
    tables, given = [top], {*dir(builtins), "__file__"}
    for table in tables:
        tables += table.get_children()
        for symbol in table.get_symbols():
            if table is top or symbol.is_global():
                is_given = symbol.is_assigned() or symbol.is_imported()
                (given if is_given else read).add(symbol.get_name())
    return read - given
