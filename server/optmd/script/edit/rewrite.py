"""Changes the code of one block with libcst, keeping its layout and comments."""

from collections.abc import Callable, Iterable, Iterator

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from optmd.algebra import tree
from optmd.algebra.code import SENSES, Printer, to_code
from optmd.algebra.line_breaks import flat
from optmd.errors import OptmdError
from optmd.script.document import Script
from optmd.text import Edit, Lines, Span

Change = Callable[[cst.BaseExpression], cst.BaseExpression]
COMPARISONS: dict[str, Callable[..., cst.BaseCompOp]] = {
    "<=": cst.LessThanEqual,
    ">=": cst.GreaterThanEqual,
    "==": cst.Equal,
}
OLDER_SENSES = {"<=": "LESS_EQUAL", ">=": "GREATER_EQUAL", "==": "EQUAL"}
COMPOUND = (cst.BinaryOperation, cst.IfExp, cst.Comparison, cst.BooleanOperation)
ADD_VAR_ORDER = ("lb", "ub", "obj", "vtype")


class Unrepairable(OptmdError):
    def __init__(self) -> None:
        super().__init__("This code cannot be changed in place. Regenerate the block instead.")


def with_comments_of(old: str, new: str, is_entry: bool) -> str:
    """The new code, keeping what a person wrote in comments in the old."""
    try:
        module = cst.parse_module(f"{{\n{old}\n}}" if is_entry else old)
    except cst.ParserSyntaxError:
        return new
    kept = [comment for comment in _comments_in(module) if comment not in new]
    if is_entry:
        return f"{new}  {' '.join(kept)}".rstrip()
    replacement = cst.parse_module(new)
    last = replacement.body[-1] if replacement.body else None
    ended_with_it = len(kept) == 1 and old.endswith(kept[0]) and not old.endswith(f"\n{kept[0]}")
    if ended_with_it and isinstance(last, cst.SimpleStatementLine):
        trailing = last.trailing_whitespace
        if trailing.comment is None:
            beside = cst.TrailingWhitespace(cst.SimpleWhitespace("  "), cst.Comment(kept[0]))
            body = [*replacement.body[:-1], last.with_changes(trailing_whitespace=beside)]
            return replacement.with_changes(body=body).code
    above = [cst.EmptyLine(comment=cst.Comment(comment)) for comment in kept]
    return replacement.with_changes(header=[*above, *replacement.header]).code


def _comments_in(node: cst.CSTNode) -> Iterator[str]:
    """Not with `libcst.matchers`, which takes as long to import as the rest of libcst."""
    if isinstance(node, cst.Comment):
        yield node.value
    for child in node.children:
        yield from _comments_in(child)


def swap_edits(script: Script, swaps: Iterable[tuple[tree.Node, tree.Node]]) -> list[Edit]:
    """Puts each new tree where the old was read, touching only the parts that differ."""
    changes: dict[Span, list[Change]] = {}
    for old, new in swaps:
        for node, change in _differences(script, old, new):
            span = script.span_of(node)
            if span is None:
                raise Unrepairable
            changes.setdefault(span, []).append(change)
    outermost: list[Span] = []
    for span in sorted(changes, key=lambda span: (span.start, -span.end)):
        if not outermost or not outermost[-1].covers(span):
            outermost.append(span)
    return [_rewritten(script, span, changes) for span in outermost]


def _rewritten(script: Script, whole: Span, changes: dict[Span, list[Change]]) -> Edit:
    # Brackets let the expression run over several lines, as it may in the script.
    source = f"(\n{whole.of(script.text)}\n)"
    lines, shift = Lines(source), whole.start - 2
    wrapper = MetadataWrapper(cst.parse_module(source), unsafe_skip_copy=True)
    positions = wrapper.resolve(PositionProvider)
    pending = {span: each for span, each in changes.items() if whole.covers(span)}

    class Rewriter(cst.CSTTransformer):
        def on_leave(self, original_node, updated_node):  # type: ignore[no-untyped-def]
            if not isinstance(original_node, cst.BaseExpression):
                return updated_node
            # `ast` counts a tuple's own brackets as part of it.
            pairs = zip(original_node.lpar[::-1], original_node.rpar, strict=True)
            for first, last in [(original_node, original_node), *pairs]:
                start, end = positions[first].start, positions[last].end
                span = Span(
                    shift + lines.start(start.line - 1) + start.column,
                    shift + lines.start(end.line - 1) + end.column,
                )
                for change in pending.pop(span, ()):
                    kept = {"lpar": updated_node.lpar, "rpar": updated_node.rpar}
                    changed = change(updated_node)
                    updated_node = changed.with_changes(**kept) if kept["lpar"] else changed
            return updated_node

    code = wrapper.module.visit(Rewriter()).code
    if pending:
        raise Unrepairable
    return Edit(
        whole, code[2:-2] if whole not in changes else _bracketed(script, whole, code[2:-2])
    )


def _bracketed(script: Script, span: Span, code: str) -> str:
    """Adds brackets where the neighbours would bind tighter than the new expression."""
    before, after = script.text[: span.start].rstrip()[-1:], script.text[span.end :].lstrip()[:1]
    is_compound = isinstance(cst.parse_expression(f"({code})"), COMPOUND)
    is_tight = before in tuple("*/-%") or after in tuple("*/.[%")
    return f"({code})" if is_compound and is_tight else code


def _differences(
    script: Script, old: tree.Node, new: tree.Node
) -> Iterator[tuple[tree.Node, Change]]:
    printer = Printer(script.dialect)
    if old == new:
        return
    match old, new:
        case tree.Compare(), tree.Compare() if (old.left, old.right) == (new.left, new.right):
            yield old, _operator(new.op, printer)
        case tree.Objective(), tree.Objective() if old.sense != new.sense and not old.position:
            yield old, _argument("sense", 1, printer.constant(SENSES[new.sense]))
            yield from _differences(script, old.value, new.value)
        case tree.Declare(), tree.Declare() if old.sets == new.sets:
            for position, name in enumerate(ADD_VAR_ORDER):
                value = getattr(new, name)
                if value != getattr(old, name):
                    shown = printer.vtype if name == "vtype" else printer.expr
                    code = None if value is None else flat(shown(value))
                    yield old, _argument(name, None if old.sets else position, code)
        case _ if _can_swap_parts(old, new):
            for part, new_part in zip(tree.children(old), tree.children(new), strict=True):
                yield from _differences(script, part, new_part)
        case tree.Expr(), tree.Expr():
            yield old, lambda _: cst.parse_expression(to_code(new, script.dialect))
        case _:
            raise Unrepairable


def smallest_swaps(
    swaps: Iterable[tuple[tree.Node, tree.Node]],
) -> list[tuple[tree.Node, tree.Node]]:
    """The same change, narrowed to the parts that differ."""
    found: list[tuple[tree.Node, tree.Node]] = []
    for old, new in swaps:
        if old != new and _can_swap_parts(old, new):
            found += smallest_swaps(zip(tree.children(old), tree.children(new), strict=True))
        elif old != new:
            found.append((old, new))
    return found


def _can_swap_parts(old: tree.Node, new: tree.Node) -> bool:
    """Whether the nodes differ only in parts that can be found in the source."""

    def hollow(node: tree.Node) -> tree.Node:
        return tree.map_children(node, lambda _: tree.Const(0))

    if isinstance(old, tree.Const | tree.Name) or hollow(old) != hollow(new):
        return False
    # The normal form spells a name out, and swapping that name's value would change its other uses.
    return all(
        part == new_part
        or (part.origin is not None and (old.origin is None or part.origin[0] == old.origin[0]))
        or (part.origin is None and _can_swap_parts(part, new_part))
        for part, new_part in zip(tree.children(old), tree.children(new), strict=True)
    )


def _operator(op: str, printer: Printer) -> Change:
    def change(node: cst.BaseExpression) -> cst.BaseExpression:
        if op not in COMPARISONS:
            raise Unrepairable
        if not isinstance(node, cst.Comparison):
            return cst.parse_expression(printer.constant(OLDER_SENSES[op]))
        old = node.comparisons[0].operator
        new = COMPARISONS[op](
            whitespace_before=old.whitespace_before,  # type: ignore[attr-defined]
            whitespace_after=old.whitespace_after,  # type: ignore[attr-defined]
        )
        return node.with_changes(comparisons=[node.comparisons[0].with_changes(operator=new)])

    return change


def _argument(name: str, position: int | None, code: str | None) -> Change:
    """Sets, adds or drops one argument of a call."""

    def change(node: cst.BaseExpression) -> cst.BaseExpression:
        if not isinstance(node, cst.Call):
            raise Unrepairable
        args = list(node.args)
        for at, arg in enumerate(args):
            if arg.keyword.value == name if arg.keyword else at == position:
                if code is None and not arg.keyword:
                    raise Unrepairable
                changed = (
                    [] if code is None else [arg.with_changes(value=cst.parse_expression(code))]
                )
                return node.with_changes(args=[*args[:at], *changed, *args[at + 1 :]])
        if code is None:
            return node
        is_next = position == len(args) and not any(arg.keyword for arg in args)
        call = cst.parse_expression(f"f({code})" if is_next else f"f({name}={code})")
        added = cst.ensure_type(call, cst.Call).args[0]
        if args and isinstance(args[-1].comma, cst.Comma):
            added = added.with_changes(comma=args[-1].comma)
            args[-1] = args[-1].with_changes(comma=cst.MaybeSentinel.DEFAULT)
        return node.with_changes(args=[*args, added])

    return change
