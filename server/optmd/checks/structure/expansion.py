"""Builds a block on its data: all of it where that is small, and otherwise its edges."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import prod
from typing import NamedTuple

from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.normal import inline
from optmd.algebra.rows import Row
from optmd.algebra.terms import shift_of
from optmd.algebra.tree import AnyNode, Statement
from optmd.caching import cached_on_owner
from optmd.checks.structure.shape import Rule, axes_of
from optmd.link.anchors import Anchor, Pair

STEPS_FOR_ALL_ROWS = 3000
# Mistakes in ranges show at their ends, so a sample keeps those.
STEPS_FOR_A_SAMPLE = 300
USUAL_SIZE = 8  # Of a set that depends on an index.
STEPS_FOR_A_ROW = 5000
MOST_TERMS_BUILT = 20_000


class Expansion(NamedTuple):
    statement: Statement
    rows: tuple[Row, ...]
    is_complete: bool  # Whether these are all its rows, with all their terms.
    error: EvaluationError | None = None


@cached_on_owner
def expansions_of(pair: Pair, anchor: Anchor) -> tuple[Expansion, ...]:
    symbols = pair.script.symbols
    return tuple(
        _trial(pair, statement)
        for statement in anchor.block.statements
        if not isinstance(statement, tree.Define) or symbols[statement.name].role != "local"
    )


def failures(pair: Pair, anchor: Anchor, *kinds: str) -> list[EvaluationError]:
    """A failure inside another block is that block's to report."""
    errors = (trial.error for trial in expansions_of(pair, anchor))
    return [
        error
        for error in dict.fromkeys(errors)
        if error
        and error.kind in kinds
        and (error.node.origin is None or error.node.origin.block in (None, anchor.id))
    ]


def first_rows(pair: Pair, statement: Statement, most: int = 40) -> list[Row]:
    """Each with all its terms."""
    with pair.evaluator.limited(STEPS_FOR_A_ROW):
        return list(islice(_built(pair, statement), most))


def negative_key(pair: Pair, statement: Statement) -> tree.Index | None:
    """An `x[t - 1]` that is `x[-1]` in the first row. Python takes that for a list's last item."""
    body = getattr(statement, "relation", None)
    with suppress(EvaluationError), pair.evaluator.limited(STEPS_FOR_A_ROW):
        bound = next(pair.evaluator.bindings(getattr(statement, "clauses", ())), None)
        pending = [body] if body and bound else []
        while pending and bound:
            match node := pending.pop():
                case tree.Choice(test, then, otherwise):
                    pending.append(then if pair.evaluator.value(test, bound) else otherwise)
                    continue
                case tree.Sum(_, clauses) if any(isinstance(c, tree.Where) for c in clauses):
                    continue
                case tree.Index(_, (key,)) if shift := shift_of(key):
                    if (
                        shift[1] < 0
                        and isinstance(at := bound.get(shift[0]), int)
                        and at + shift[1] < 0
                    ):
                        return node
            pending += tree.children(node)
    return None


def _trial(pair: Pair, statement: Statement) -> Expansion:
    opened = inline(statement, pair.script.symbols, ("local", "definition"))
    if _steps(pair, opened) <= STEPS_FOR_ALL_ROWS:
        whole = _attempt(pair, statement)
        # A set that depends on an index may have turned out far above its usual size.
        if whole.is_complete or (whole.error and whole.error.kind != "too-large"):
            return whole
    keep = max(2, int(STEPS_FOR_A_SAMPLE ** (1 / max(_depth(opened), 1)) / 2))
    _, rows, _, error = _attempt(pair, _thinned(pair, opened, keep))
    return Expansion(
        statement, rows, False, error if error and _is_real(error, statement) else None
    )


def _is_real(error: EvaluationError, statement: Statement) -> bool:
    """Whether an error in a sample is one of the whole statement too."""
    # A divisor or a list whose loop was cut may have come out as 0, or too short.
    has_a_loop = any(isinstance(part, tree.For) for part in tree.walk(error.node))
    if has_a_loop and error.kind in ("invalid", "missing-key"):
        return False
    # Spelled out, `x.sum(i + 1, "*")` fails on a key that gurobipy would pass over.
    selections = (part.origin for part in tree.walk(statement) if isinstance(part, tree.Select))
    return error.node.origin not in [None, *selections]


def _attempt(pair: Pair, statement: Statement) -> Expansion:
    rows: list[Row] = []
    terms = 0
    try:
        with pair.evaluator.limited(STEPS_FOR_A_ROW):
            for row in _built(pair, statement):
                rows.append(row)
                terms += len(row.body.terms)
                if len(rows) > STEPS_FOR_ALL_ROWS or terms > MOST_TERMS_BUILT:
                    return Expansion(statement, tuple(rows), False)
    except EvaluationError as error:
        return Expansion(statement, (), False, error)
    return Expansion(statement, tuple(rows), True)


def _built(pair: Pair, statement: Statement) -> Iterator[Row]:
    evaluator = pair.evaluator
    if isinstance(statement, Rule):
        yield from evaluator.rows(statement)
    elif isinstance(statement, tree.Declare):
        next(evaluator.columns(statement), None)
    else:
        evaluator.value(statement.value)


def _steps(pair: Pair, node: tree.Node) -> int:
    """Roughly how many loop steps it takes to build."""
    sets = (c.over for c in getattr(node, "clauses", ()) if isinstance(c, tree.For))
    values = (axes_of(pair).figures.peek(members) for members in sets)
    own = prod(len(value) if isinstance(value, Collection) else USUAL_SIZE for value in values)
    return own * (1 + sum(_steps(pair, child) - 1 for child in tree.children(node)))


def _depth(node: tree.Node) -> int:
    own = sum(isinstance(clause, tree.For) for clause in getattr(node, "clauses", ()))
    return own + max(map(_depth, tree.children(node)), default=0)


def _thinned(pair: Pair, node: AnyNode, keep: int) -> AnyNode:
    """With each loop cut down to its first and last few members."""
    if not isinstance(node, tree.For):
        return tree.map_children(node, lambda child: _thinned(pair, child, keep))
    members = axes_of(pair).figures.peek(node.over)
    if isinstance(members, Collection):
        listed = list(members)
        ends = tree.Const((*listed[:keep], *listed[keep:][-keep:]))  # type: ignore[arg-type]
        return replace(node, over=ends)
    # The set differs from row to row, so the same cut is left for the evaluator to make.
    each = tree.Call("list", (_thinned(pair, node.over, keep),))
    first, last = _sliced(each, None, keep), _sliced(_sliced(each, keep, None), -keep, None)
    return replace(node, over=tree.Arithmetic("+", first, last))


def _sliced(members: tree.Expr, start: int | None, stop: int | None) -> tree.Expr:
    return tree.Index(members, (tree.Slice(tree.Const(start), tree.Const(stop), None),))
