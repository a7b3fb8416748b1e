"""Finds a condition on a label that its file lacks, as in `fuel[k] == "gas"` where it has "NG".

An LLM that is not shown a file's labels has to guess their spelling. Python raises no error for a
wrong guess: the condition is just never met.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from optmd.actions.editing.queries import (
    nodes_of,
)
from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError
from optmd.explain.figures import Figures
from optmd.language.lists import few
from optmd.link.anchors import Pair


def guessed_label(pair: Pair) -> tuple[str, str] | None:
    """The id of the first block with no seal that has such a condition, and what is wrong."""
    for anchor in pair.anchors:
        nodes = nodes_of(anchor)
        loops = [node for node in nodes if isinstance(node, tree.For)]
        for subject, label in () if anchor.seal and anchor.seal.holds else _conditions(nodes):
            values = _values(pair, subject, loops)
            labels = list(dict.fromkeys(value for value in values if isinstance(value, str)))
            if labels and label not in labels:
                return anchor.id, (
                    f'The code looks for "{label}" in a data file that lacks it. Say in the problem'
                    f" which label is meant, spelled as in the file. It has {few(labels, 24)}."
                )
    return None


def _conditions(nodes: list[tree.Node]) -> Iterator[tuple[tree.Expr, str]]:
    for node in nodes:
        if isinstance(node, tree.Compare) and node.op in ("==", "!=", "in", "not in"):
            for subject, other in ((node.left, node.right), (node.right, node.left)):
                is_a_list = isinstance(other, tree.Collection) and other is node.right
                if is_a_list or node.op in ("==", "!="):
                    for item in other.items if isinstance(other, tree.Collection) else [other]:
                        if isinstance(item, tree.Const) and isinstance(item.value, str):
                            yield subject, item.value


def _values(pair: Pair, subject: tree.Expr, loops: list[tree.For]) -> list[Any]:
    """The values that the subject can take: from a file's column, or a loop over its labels."""
    if isinstance(subject, tree.Index):
        column = _from_a_file(pair, subject.base)
        return list(column.values()) if isinstance(column, Mapping) else []
    values: list[Any] = []
    for loop in loops:
        parts = loop.target.items if isinstance(loop.target, tree.Collection) else ()
        if subject == loop.target:
            values += _from_a_file(pair, loop.over)
        elif subject in parts:
            members = (m for m in _from_a_file(pair, loop.over) if isinstance(m, tuple | list))
            values += [m[parts.index(subject)] for m in members if len(m) == len(parts)]
    return values


def _from_a_file(pair: Pair, expr: tree.Expr) -> Any:
    figures = Figures(pair.script.symbols, pair.evaluator, file_values=False)
    try:
        value = pair.evaluator.value(expr) if figures.dependencies(expr) == {"file"} else None
    except EvaluationError:
        return ()
    return value if isinstance(value, Mapping | list | tuple | set) else ()
