"""Rewrites loops into the form in which people say them, with the same members."""

from dataclasses import replace
from typing import Any

from optmd.algebra import tree
from optmd.algebra.normal import substitute
from optmd.algebra.terms import declaration_of, parts_of, shift_of, unwrapped, with_distinct_indices
from optmd.algebra.tree import AnyNode, Clause, Collection, Const, Expr, For, Name
from optmd.explain.axes import Axes
from optmd.language.nouns import TIMES, head_of


def tidied(node: AnyNode, axes: Axes) -> AnyNode:
    """The node with its loops rewritten, so that each index is one label with its own id."""
    result: AnyNode = _tidied(with_distinct_indices(node), axes)
    return result


def _tidied(node: Any, axes: Axes) -> Any:
    node = tree.map_children(node, lambda child: _tidied(child, axes))
    match node:
        case tree.Index(Collection("tuple", items), (Const(int() as at),)) if abs(at) < len(items):
            return items[at]
    for place in range(len(getattr(node, "clauses", ()))):
        changed = _unpacked(node, place, axes) or _with_next_period(node, place, axes)
        if changed := changed or _narrowed(node, place):
            return _tidied(changed, axes)
    return node


def _with_clauses(node: Any, place: int, *new: Clause) -> Any:
    """The node with the clause at `place` replaced by these."""
    return replace(node, clauses=(*node.clauses[:place], *new, *node.clauses[place + 1 :]))


def _unpacked(node: Any, place: int, axes: Axes) -> Any:
    """A loop over items, over a product or over a variable's keys, as loops over plain sets."""
    loop = node.clauses[place]
    if not isinstance(loop, For):
        return None
    members, parts = unwrapped(loop.over), parts_of(loop.target)
    declared = declaration_of(members.id, axes.symbols) if isinstance(members, Name) else None
    sets: tuple[Expr, ...] = ()
    match loop.target, members:
        case Collection(_, (key, Name(value))), tree.Member(table, "items"):
            entry = tree.Index(table, (key,))
            return substitute(_with_clauses(node, place, For(key, table)), {value: entry})
        case Name(index), _ if (width := len(axes.of_set(members))) > 1:
            names = (Name(f"{letter}#{index}") for letter in "ijklmnop"[:width])
            return substitute(node, {index: Collection("tuple", tuple(names))})
        case _, tree.Call("itertools.product", args, ()):
            sets = args
        case _ if declared and declared.container != "list":
            sets = tuple(map(axes.as_set, declared.sets))
    if len(sets) == len(parts):
        return _with_clauses(node, place, *map(For, parts, sets))
    return _with_clauses(node, place, For(loop.target, sets[0])) if len(sets) == 1 else None


def _with_next_period(node: Any, place: int, axes: Axes) -> Any:
    """A loop that finds the next named period by position, rewritten to use `t + 1`."""
    match node.clauses[place]:
        case For(
            Collection(_, (Name() as first, Name() as second)),
            tree.Call(function, (periods, *rest), ()),
        ):
            axis = axes.of_set(periods)[0]
            is_named = all(isinstance(each, str) for each in axis.labels)
            if head_of(axis.noun) not in TIMES or not is_named:
                return None
            following = tree.Index(periods, (tree.Slice(Const(1), None, None),))
            if (function, rest) in (("zip", [following]), ("itertools.pairwise", [])):
                leading = For(first, tree.Index(periods, (tree.Slice(None, Const(-1), None),)))
                after = tree.Arithmetic("+", first, Const(1))
                return substitute(_with_clauses(node, place, leading), {second.id: after})
            for part in tree.walk(node) if (function, rest) == ("enumerate", []) else ():
                match part:
                    case tree.Index(whole, (tree.Arithmetic(_, left, Const()) as step,)):
                        if (whole, left) == (periods, first) and shift_of(step):
                            return _replaced(node, part, replace(step, left=second))
    return None


def _narrowed(node: Any, place: int) -> Any:
    """A sum without a filter `i == j`, or with `x[d + k]` recast as a range from d."""
    if not isinstance(node, tree.Sum):
        return None
    match node.clauses[place - 1] if place else None, node.clauses[place]:
        case For(Collection() as target), tree.Where(
            tree.Compare("==", Name(part), Name() | Const() as fixed)
        ):
            own = tree.names_in(target)
            if part in own and getattr(fixed, "id", None) not in own:
                return substitute(_with_clauses(node, place), {part: fixed})
        case _, For(Name() as step, tree.Call("range", (length,)) as steps):
            uses = sum(part == step for part in tree.walk(node)) - 1
            for shifted in tree.walk(node.body) if uses == 1 else ():
                match shifted:
                    case tree.Arithmetic("+", Name() as start, right) if right == step:
                        if not _binds(node, start):
                            end = tree.Arithmetic("+", start, length)
                            window = replace(steps, args=(start, end))
                            return _replaced(
                                _with_clauses(node, place, For(step, window)), shifted, step
                            )
    return None


def _binds(node: tree.Node, index: Name) -> bool:
    return any(isinstance(part, For) and index in parts_of(part.target) for part in tree.walk(node))


def _replaced(node: AnyNode, old: Expr, new: Expr) -> AnyNode:
    return tree.map_children(node, lambda part: new if part == old else _replaced(part, old, new))
