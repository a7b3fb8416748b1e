"""Finds the constants that may have been worked out from a number which has just been patched."""

from collections.abc import Collection, Mapping
from typing import Any

from optmd.actions.editing.queries import (
    constants_of,
)
from optmd.algebra import tree
from optmd.language.hand_arithmetic import derived
from optmd.language.numbers import is_plain_number, named_readings, same
from optmd.language.units import UNIT_FACTORS
from optmd.link.anchors import Pair
from optmd.link.tracing.passage import prose_of
from optmd.link.tracing.values import tables_of

_ORDINARY = (0, 1, 2, 100, *UNIT_FACTORS)


def derived_from(pair: Pair, numbers: Collection[float]) -> Mapping[str, tuple[float, float]]:
    """By block, a constant that its own text does not give, and the number it may come from."""
    numbers = [number for number in numbers if number not in (0, 1)]
    if not numbers:
        return {}
    scalars: list[Any] = [
        symbol.statement.value.value
        for symbol in pair.script.symbols.values()
        if isinstance(symbol.statement, tree.Define)
        and isinstance(symbol.statement.value, tree.Const)
    ]
    found = {}
    for anchor in pair.anchors:
        if not anchor.sealed or anchor.stale:
            continue
        if anchor.kind == "parameter" and tables_of(pair, anchor):
            continue
        quantities = prose_of(tuple(sentence.text for sentence in anchor.sentences)).quantities
        own = [value for quantity in quantities for value in named_readings(quantity, "").values()]
        partners = [*own, *UNIT_FACTORS, *filter(is_plain_number, scalars)]
        for constant in map(abs, filter(is_plain_number, constants_of(anchor))):
            if not any(same(constant, value) for value in (*_ORDINARY, *own)):
                for number in numbers:
                    results = (number, *derived([number], partners, either_way=True))
                    if any(same(constant, result) for result in results):
                        found[anchor.id] = constant, number
    return found
