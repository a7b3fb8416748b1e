"""A sum that is written out from a column of figures, and stops short of its end."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import isclose
from typing import Any, NamedTuple

from optmd.algebra import tree
from optmd.algebra.polynomial import Var
from optmd.checks.matching.row_summary import RowSummary, numbers_in
from optmd.checks.structure.passage import around
from optmd.checks.structure.shape import axes_of
from optmd.checks.structure.uses import used_by
from optmd.data.grid import grid_of
from optmd.language.numbers import is_number
from optmd.link.anchors import Anchor, Pair
from optmd.link.tracing.cells import as_in_script


class LeftOut(NamedTuple):
    variable: str
    place: int  # Which of the variable's keys the sum runs over.
    figures: Mapping[Any, float]  # Those of the labels that it lacks.
    parameter: str | None  # The one that the code takes its figures from, if it does.


def left_out(pair: Pair, anchor: Anchor, coded: RowSummary) -> LeftOut | None:
    """Only where nothing else uses the figures, since a rule may rightly be about some items."""
    by_name: dict[str, dict[Var, float]] = defaultdict(dict)
    for var, weight in (coded.terms or {}).items():
        by_name[var.name][var] = abs(weight)
    for name, terms in by_name.items():
        keys = [set(column) for column in zip(*(var.key for var in terms), strict=False)]
        places = [at for at, labels in enumerate(keys) if len(labels) > 1]
        axes = axes_of(pair).of_symbol(name)
        if len(places) != 1 or len(axes) != len(keys) or set(terms.values()) == {1}:
            continue
        (place,), text = places, around(anchor)
        weights = {var.key[place]: weight for var, weight in terms.items()}
        absent = [label for label in axes[place].labels if label not in weights]
        if not absent or not _is_written_out(anchor, weights):
            continue
        if text.find("left_out") or any(text.has_label(str(label)) for label in weights):
            continue
        for parameter, column in _columns(pair, anchor, axes[place].labels):
            is_its = all(
                is_number(column.get(label)) and isclose(abs(column[label]), weight)
                for label, weight in weights.items()
            )
            lacking = {label: column[label] for label in absent if _is_a_figure(column.get(label))}
            if is_its and lacking:
                if not _is_used_elsewhere(pair, anchor, parameter, lacking):
                    is_named = parameter in used_by(pair, anchor)
                    return LeftOut(name, place, lacking, parameter if is_named else None)
                break
    return None


def _is_a_figure(value: object) -> bool:
    return is_number(value) and value != 0


def _is_written_out(anchor: Anchor, labels: Mapping[Any, float]) -> bool:
    """The block spells the labels, so that no set or filter has chosen them."""
    nodes = (node for statement in anchor.block.statements for node in tree.walk(statement))
    return labels.keys() <= {node.value for node in nodes if isinstance(node, tree.Const)}


def _columns(
    pair: Pair, anchor: Anchor, labels: tuple[Any, ...]
) -> Iterator[tuple[str | None, Mapping[Any, Any]]]:
    """The parameters that have a figure for each label, and then the columns of the tables."""
    names = (name for name, symbol in pair.script.symbols.items() if symbol.role == "parameter")
    for name in sorted(names, key=lambda name: name not in used_by(pair, anchor)):
        if isinstance(value := axes_of(pair).figures.value(tree.Name(name)), Mapping):
            yield name, value
    for grid in map(grid_of, pair.problem.tables):
        rows = as_in_script(grid.columns[0].labels(range(len(grid.lines))), labels)
        for column in grid.columns[1:]:
            yield None, dict(zip(rows, column.values, strict=True))


def _is_used_elsewhere(
    pair: Pair, anchor: Anchor, parameter: str | None, figures: Mapping[Any, float]
) -> bool:
    rules = [a for a in pair.anchors if a.kind != "parameter" and a is not anchor]
    if parameter and any(parameter in used_by(pair, rule) for rule in rules):
        return True
    own = [s for s in anchor.block.statements if not isinstance(s, tree.Define)]
    literals = (numbers_in(pair, rule) for rule in rules if not parameter)
    return len(own) > 1 or any(map(frozenset(figures.values()).issubset, literals))
