"""Respells loops as people say them, with the same members."""

from dataclasses import replace

from optmd.algebra import tree
from optmd.algebra.normal import substitute
from optmd.algebra.terms import parts_of
from optmd.algebra.tree import Clause, Const, Expr, For, Name


def tidied(node: tree.AnyNode) -> tree.AnyNode:
    """`for k, v in d.items()` runs over d; a tuple's part that a filter pins is that value; and
    `x[d + k] for k in range(4)` runs from d to d + 3.
    """
    node = tree.map_children(node, tidied)
    for place, clause in enumerate(getattr(node, "clauses", ())):
        if (changed := _respelled(node, place, clause)) is not None:
            return tidied(changed)
    return node


def _respelled(node: tree.AnyNode, place: int, clause: Clause) -> tree.AnyNode | None:
    clauses: tuple[Clause, ...] = node.clauses  # type: ignore[attr-defined]

    def with_clause(*new: Clause) -> tree.AnyNode:
        return replace(node, clauses=(*clauses[:place], *new, *clauses[place + 1 :]))  # type: ignore[call-arg]

    match clause:
        case For(tree.Collection(_, (key, Name(value))), tree.Member(table, "items")):
            return substitute(with_clause(For(key, table)), {value: tree.Index(table, (key,))})
        case tree.Where(tree.Compare("==", Name(part), Name() | Const() as fixed)) if isinstance(
            node, tree.Sum
        ):
            loop = clauses[place - 1]
            if isinstance(loop, For) and isinstance(loop.target, tree.Collection):
                own = tree.names_in(loop.target)
                if part in own and getattr(fixed, "id", None) not in own:
                    return substitute(with_clause(), {part: fixed})
        case For(Name(step) as index, tree.Call("range", (length,))) if isinstance(node, tree.Sum):
            uses = sum(part == index for part in tree.walk(node)) - 1
            sums = [
                p
                for p in tree.walk(node.body)
                if isinstance(p, tree.Arithmetic) and (p.op, p.right) == ("+", index)
            ]
            if (
                uses == len(sums) == 1
                and isinstance(start := sums[0].left, Name)
                and not _binds(node, start)
            ):
                window = tree.Call("range", (start, tree.Arithmetic("+", start, length)))
                return _exchanged(with_clause(For(index, window)), sums[0], Name(step))
    return None


def _binds(node: tree.Node, index: Name) -> bool:
    return any(isinstance(part, For) and index in parts_of(part.target) for part in tree.walk(node))


def _exchanged(node: tree.AnyNode, old: Expr, new: Expr) -> tree.AnyNode:
    return tree.map_children(node, lambda part: new if part == old else _exchanged(part, old, new))
