"""Puts the comparison of two readings into words."""

import re
from collections.abc import Mapping

from optmd.algebra.rows import ModelColumn
from optmd.algebra.symbols import Symbols
from optmd.algebra.tree import Name
from optmd.language.lists import listing
from optmd.language.nouns import is_symbolic, plural, singular, verb_in, words_of
from optmd.link.anchors import Pair
from optmd.solver.answer import figure
from optmd.solver.child.results import Optimum
from optmd.solver.child.solution import label_of
from optmd.solver.compare import Equivalence, same_optimum
from optmd.solver.wording import amount

MOST_SHOWN = 8
SEEKS = {"min": "minimises", "max": "maximises"}


def describe(comparison: Equivalence, pair: Pair) -> str:
    if comparison.verdict == "undecided":
        return f"A second reading of the text could not be compared with it: {comparison.reason}."
    if comparison.verdict == "equivalent" and comparison.given_others:
        return "A second reading of the text differs only on plans that the other rules forbid."
    if comparison.verdict == "equivalent":
        return "A second reading of the text is proved to say the same as the code, on this data."
    objective = next((anchor for anchor in pair.anchors if anchor.kind == "objective"), None)
    unit = objective.block.marker.attributes.get("unit", "") if objective else ""
    difference = _difference(comparison, _plan(comparison.plan, pair.script.symbols), unit)
    return f"{difference} {_effect(comparison.optima, unit)}".strip()


def _difference(comparison: Equivalence, plan: str, unit: str) -> str:
    if len(set(comparison.senses)) > 1:
        ours, theirs = (SEEKS[sense] for sense in comparison.senses)
        return f"The code {ours}; the text {theirs}."
    if comparison.values:
        if comparison.term and len(comparison.plan) > MOST_SHOWN:
            var, *weights = comparison.term
            ours, theirs = (amount(weight, unit) for weight in weights)
            return f"The code counts {ours} for {label_of(var.name, var.key)}; the text, {theirs}."
        ours, theirs = (amount(value, unit) for value in comparison.values)
        return f"For {plan}, the code's objective is {ours}; the text's is {theirs}."
    if comparison.allowed_by:
        other = "text" if comparison.allowed_by == "code" else "code"
        return f"The {comparison.allowed_by} allows {plan}; the {other} does not."
    return "The code and the text lead to different answers."


def _effect(optima: tuple[Optimum, ...], unit: str) -> str:
    if not optima:
        return ""
    ours, theirs = (each if isinstance(each, str) else amount(each, unit) for each in optima)
    if same_optimum(*optima):
        return f"Either way, {_outcome(optima[0], ours)}."
    return f"As coded, {_outcome(optima[0], ours)}; as written, {_outcome(optima[1], theirs)}."


def _outcome(optimum: Optimum, words: str) -> str:
    return f"the problem is {words}" if isinstance(optimum, str) else f"the optimum is {words}"


def _plan(values: Mapping[ModelColumn, float], symbols: Symbols) -> str:
    if not values:
        return "some plans"
    # Keys alone would not tell `make[cake]` from `stock[cake]`.
    by_key = len({column.var.name for column in values if column.var.key}) < 2
    shown = [column for column, value in values.items() if value or len(values) <= MOST_SHOWN]
    shown = shown or [*values]
    parts = [
        _quantity(column, values[column], symbols[column.var.name].unit, by_key)
        for column in shown[:MOST_SHOWN]
    ]
    if len(shown) > MOST_SHOWN:
        return f"a plan that has {', '.join(parts)} and so on"
    return listing(parts) + (", with the rest at 0" if len(shown) < len(values) else "")


def _quantity(column: ModelColumn, value: float, unit: str, by_key: bool) -> str:
    name, key = Name(column.var.name).spelling, column.var.key
    thing = _thing(name, key) if column.vtype != "B" and (by_key or not key) else ""
    if thing and column.vtype == "I" and unit in ("", "item"):
        return f"{figure(value)} {singular(thing) if value == 1 else plural(singular(thing))}"
    if thing and key and unit not in ("", "percent"):
        return f"{amount(value, unit)} of {thing}"
    return f"{label_of(name, key)} = {figure(value)}"


def _thing(name: str, key: tuple[object, ...]) -> str:
    """The noun for what the variable counts, if its key or its name is a plain noun."""
    if key:
        noun = key[0] if len(key) == 1 and isinstance(key[0], str) else ""
        return noun if re.fullmatch("[a-z]{3,}( [a-z]+)?", noun) else ""
    if is_symbolic(name) or verb_in(name):
        return ""
    words = [word for word in words_of(name) if word not in ("n", "num", "number", "of")]
    return " ".join(words) if words and singular(words[-1]) != words[-1] else ""
