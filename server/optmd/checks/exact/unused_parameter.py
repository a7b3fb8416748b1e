"""A figure from the text that never reaches the model."""

import re
from collections.abc import Iterator

from optmd.algebra.symbols import Symbol
from optmd.algebra.terms import lists_figures
from optmd.algebra.tree import Define, Name, names_in
from optmd.checks.finding import Finding, Severity
from optmd.checks.structure.passage import known, named_with, quoted
from optmd.checks.structure.shape import axes_of, index_sets, rules_of, variable_axes
from optmd.checks.structure.uses import is_part_of_a_set, overlap, unused
from optmd.language.nouns import is_symbolic, member_of, spoken
from optmd.language.numbers import gives, is_number
from optmd.language.units import measure
from optmd.language.words import stems_of_name
from optmd.link.anchors import Anchor, Pair
from optmd.link.tracing.values import tables_of

MOST_REPORTED = 20


def check_pair(pair: Pair) -> Iterator[Finding]:
    symbols = pair.script.symbols
    names = sorted(name for name in unused(pair) if _is_data(symbols[name]))
    for name in names[:MOST_REPORTED]:
        home = pair.by_id[symbols[name].block or ""]
        spelling = Name(name).spelling
        rule = _rule_that_needs(pair, name, home)
        if rule and _is_shadowed(name, rule):
            message = f"Nothing uses this: in `{rule.id}`, `{spelling}` stands for something else."
            yield Finding("unused-parameter", "warning", message, home.id)
        elif rule and _matters(pair, name):
            message = (
                f"The text gives the {spoken(name)}, but `{spelling}` is used nowhere in the"
                " model. A term may be missing, or another parameter may stand in its place."
            )
            yield Finding("unused-parameter", "warning", message, rule.id)
        else:
            severity: Severity = "warning" if _matters(pair, name) else "information"
            message = (
                f"No constraint or objective uses `{spelling}`, so it has no effect on the plan."
            )
            yield Finding("unused-parameter", severity, message, home.id)


def _is_data(symbol: Symbol) -> bool:
    is_listed = isinstance(symbol.statement, Define) and lists_figures(symbol.statement.value)
    return symbol.role == "parameter" or (symbol.role == "definition" and is_listed)


def _is_shadowed(name: str, rule: Anchor) -> bool:
    """As after `low = data["high"]`."""
    is_typed = re.search(
        rf"(?<![\w\"']){re.escape(Name(name).spelling)}\b(?![\"'])", rule.block.code
    )
    return bool(is_typed) and all(name not in names_in(each) for each in rule.block.statements)


def _matters(pair: Pair, name: str) -> bool:
    """A list of labels, or the number of them, may be there only for the reader."""
    axes = axes_of(pair)
    value = axes.figures.peek(Name(name))
    if is_number(value):
        sizes = [len(variable_axes(pair)), *map(len, index_sets(pair))]
        return not (value in sizes and (member_of(name) or is_symbolic(name)))
    if isinstance(value, list | tuple | set | range):
        own = axes.of_set(Name(name))
        is_figures = any(map(is_number, own[0].labels)) and own[0].labels not in index_sets(pair)
        return is_figures or len(own) > 1 or is_part_of_a_set(pair, name)
    return isinstance(value, dict) and any(not isinstance(entry, str) for entry in value.values())


def _is_a_balance(pair: Pair, rule: Anchor) -> bool:
    """An equation that has one variable at two keys."""
    for shape in rules_of(pair, rule):
        names = [used.name for used in set(shape.references) if shape.is_variable(used.name)]
        if len(set(names)) < len(names) and all(each.op == "==" for each in shape.comparisons()):
            return True
    return False


def _rule_that_needs(pair: Pair, name: str, home: Anchor) -> Anchor | None:
    """The one rule that quotes the figure, or names it; for a cost, the objective."""
    readable = (each for each in pair.anchors if each is not home and not each.block.unreadable)
    rules = [each for each in readable if each.kind in ("constraint", "objective", "definition")]
    quoting = [rule for rule in rules if overlap(rule, home)]
    words = stems_of_name(name) - stems_of_name(" ".join(known("bounds")))
    naming = [
        rule
        for rule in quoting or rules
        if words and any(words <= phrase.stems for phrase in quoted(rule).phrases)
    ]
    called = [rule for rule in quoting or rules if words & stems_of_name(rule.id)]
    is_money = named_with(name, "costs") or named_with(name, "gains")
    goals = [rule for rule in rules if is_money and rule.kind == "objective"]
    # A price may share its sentence with a limit, and yet belongs in the objective.
    value = axes_of(pair).figures.peek(Name(name))
    units = [
        q.unit
        for q in quoted(home).quantities
        if is_number(value) and gives(q, value, signed=False)
    ]
    headings = (cell.text for table in tables_of(pair, home) for cell in table.columns)
    units += [
        sign for h in headings if words and words <= stems_of_name(h) for sign in "$€£" if sign in h
    ]
    is_a_price = any((measure(unit) or ("",))[0] == "money" for unit in units)
    priced = [rule for rule in rules if is_a_price and rule.kind == "objective"]
    # An amount that no rule quotes, such as an opening stock, most often belongs in the balance.
    is_an_amount = not (is_money or is_a_price or quoting or named_with(name, "limits"))
    balances = [rule for rule in rules if is_an_amount and _is_a_balance(pair, rule)]
    priced = [] if named_with(name, "limits") else priced
    choices = (naming, priced, quoting, called, goals, balances)
    return next((found[0] for found in choices if len(found) == 1), None)
