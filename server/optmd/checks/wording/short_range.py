"""A range stops one short of what the variables allow, and the text gives no reason."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.terms import reference, unwrapped
from optmd.caching import query
from optmd.checks.finding import Finding, finding_at
from optmd.checks.lookups import all_statements, in_english
from optmd.checks.structure.expansion import first_rows, negative_key
from optmd.checks.structure.passage import around, noun_slots, siblings, spelled
from optmd.checks.structure.shape import Rule, Shape, index_sets, shapes_of, variable_axes
from optmd.checks.wording import wrong_window
from optmd.explain.figures import label
from optmd.language.nouns import TIMES, head_of
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint", "objective")


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    if anchor.assumed or not in_english(pair, anchor):
        return
    for shape in shapes_of(pair, anchor):
        for loop in () if isinstance(shape.statement, tree.Declare) else tree.walk(shape.statement):
            if not (isinstance(loop, tree.For) and isinstance(loop.target, tree.Name)):
                continue
            index = loop.target.id
            for value, further in _beyond(shape, loop, index):
                if _is_explained(pair, anchor, shape, index, value):
                    continue
                if _builds(pair, shape, loop, value) and not _builds(pair, shape, loop, further):
                    yield from _finding(pair, anchor, shape, loop, value)
                    return


def _finding(
    pair: Pair, anchor: Anchor, shape: Shape, loop: tree.For, value: Any
) -> Iterator[Finding]:
    # A window that is too short leaves room for one more, and is the fault to mend.
    if not any(wrong_window.check_anchor(pair, anchor)):
        noun = shape.indices[tree.names_in(loop.target)[0]].noun or "index"
        which = f"one {noun}" if shape.figures.is_private(loop) else f"{noun} {label(value)}"
        message = (
            f"This range leaves out {which}, though the text makes no exception."
            " It may be off by one."
        )
        yield finding_at(pair, loop.over, "short-range", message)


def _beyond(shape: Shape, loop: tree.For, index: str) -> list[tuple[Any, Any]]:
    """The value just past each end, and the one after that."""
    axis = shape.indices[index]
    labels = axis.labels
    tests = (
        part for part in tree.walk(shape.statement) if isinstance(part, tree.Where | tree.Choice)
    )
    # In `for i in range(n - 1) for j in range(i + 1, n)` the last i would add nothing.
    loops = (part for part in tree.walk(shape.statement) if isinstance(part, tree.For))
    if index not in shape.for_all and any(index in tree.names_in(other.over) for other in loops):
        return []
    if (
        len(labels) < 2
        or not axis.is_complete
        or any(index in tree.names_in(t.test) for t in tests)
    ):
        return []
    match unwrapped(loop.over):
        case tree.Call("range", (_,) | (_, _)):
            return [(labels[-1] + 1, labels[-1] + 2), (labels[0] - 1, labels[0] - 2)]
        case tree.Index(whole, (tree.Slice(_, _, None),)):
            rest = [each for each in shape.axes.of_set(whole)[0].labels if each not in labels]
            return [(rest[0], None)] if len(rest) == 1 else []
    return []


def _is_explained(pair: Pair, anchor: Anchor, shape: Shape, index: str, value: Any) -> bool:
    text, noun = around(anchor), shape.indices[index].noun
    if text.find("part_of_range", **noun_slots(noun or "index")):
        return True
    if isinstance(value, str) and any(map(text.has_label, shape.indices[index].labels)):
        return True
    # In a network, "each customer" is every node but the depot.
    is_named = noun and (head_of(noun) in TIMES or text.mentions(spelled(noun)))
    if not is_named and (noun or _has_a_network(pair)):
        return True
    # Stock may have a week 0 that the other variables lack.
    labels = shape.indices[index].labels
    is_opened = value == 0 and any(place.used.name in _opened(pair) for place in shape.decided)
    if is_opened or labels in index_sets(pair):
        return True
    # The end may have a statement or a term of its own, as the first balance does.
    family = [
        shape for each in (anchor, *siblings(pair, anchor)) for shape in shapes_of(pair, each)
    ]
    fixed = ((other, place) for other in family for place in other.decided if place.role == "fixed")
    return any(other.figures.peek(place.key) == value for other, place in fixed)


@query
def _opened(pair: Pair) -> frozenset[str]:
    """The variables that an equation or a bound sets at key 0."""
    found = set()
    for statement in all_statements(pair):
        match statement:
            case tree.Constraint(tree.Compare("==", first, _)) | tree.Setting(first):
                if (used := reference(first)) and tree.Const(0) in used.keys:
                    found.add(used.name)
    return frozenset(found)


def _has_a_network(pair: Pair) -> bool:
    return any(len(own) > 1 and own[0].labels == own[1].labels for own in variable_axes(pair))


def _builds(pair: Pair, shape: Shape, loop: tree.For, value: Any) -> bool:
    """Whether the statement still has its variables with the loop set to that one value."""

    def pinned(node: Any) -> Any:
        if node is loop:
            return replace(loop, over=tree.Collection("list", (tree.Const(value),)))
        return tree.map_children(node, pinned)

    statement = pinned(shape.statement)
    # A list would wrap round, and so seem to have it.
    if value is None or (isinstance(value, int) and value < 0) or negative_key(pair, statement):
        return False
    try:
        rows = first_rows(pair, statement, 2)
    except EvaluationError:
        return False
    return all(row.body.terms for row in rows) and (bool(rows) or not isinstance(statement, Rule))
