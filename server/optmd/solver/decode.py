"""Turns the child's JSON into an Answer, in the nouns and units of the script."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

from optmd.algebra import tree
from optmd.language.nouns import is_symbolic, member_of, spoken
from optmd.link.anchors import Pair
from optmd.script.document import Block, Script
from optmd.solver.answer import (
    Answer,
    Breach,
    Decision,
    Failure,
    FeasibilityReport,
    ObjectiveValue,
    RowSource,
    Size,
    Slack,
    Tightness,
    figure,
)
from optmd.solver.units import unit_of_rows

STATUSES = ("optimal", "infeasible", "unbounded", "time_limit", "size_limit", "error")
BOUND_WORDS = {"LB": "at least", "UB": "at most"}
Units = Callable[[dict[str, Any]], str]  # Of a row or a bound.


def decode(raw: dict[str, Any], pair: Pair) -> Answer:
    script, units = pair.script, _units(pair)
    objectives = raw.get("objectives", [])
    # A script that was cut short might have gone on to a better plan.
    interrupted = raw.get("interrupted", False)
    return Answer(
        status=raw["status"] if raw["status"] in STATUSES and not interrupted else "stopped",
        objectives=_goals(objectives, script),
        gap=raw.get("gap"),
        plan=tuple(_decision(family, script) for family in raw.get("plan", ())),
        tightness=tuple(_tightness(each, units) for each in raw.get("tightness", ())),
        conflict=tuple(_place(each, units) for each in raw.get("conflict", ())),
        remedy=_breaches(raw.get("remedy", ()), units),
        growing=tuple(_place(each, units) for each in raw.get("growing", ())),
        verdict=_verdict(raw, script, units) if "verdict" in raw else None,
        failure=Failure(**raw["failure"]) if "failure" in raw else None,
        size=Size(*raw.get("size", ())),
        notes=tuple(_notes(raw)),
        interrupted=interrupted,
    )


def _units(pair: Pair) -> Units:
    @cache
    def of_block(name: str | None) -> str:
        anchor = pair.by_id.get(name or "")
        return unit_of_rows(pair, anchor) if anchor else ""

    def unit(raw: dict[str, Any]) -> str:
        if "symbol" not in raw:
            return of_block(raw["block"])
        symbol = pair.script.symbols.get(raw["symbol"])
        return symbol.unit if symbol else ""

    return unit


def _goals(objectives: list[dict[str, Any]], script: Script) -> tuple[ObjectiveValue, ...]:
    sharing = Counter(raw["block"] for raw in objectives)
    goals = []
    for rank, raw in enumerate(objectives, 1):
        block = script.by_id.get(raw["block"] or "")
        name = block.id if block else "objective"
        if sharing[raw["block"]] > 1 or (not block and raw["name"]):
            name = raw["name"] or f"{name} {rank}"
        sign = -1 if len(objectives) > 1 and block and _is_negated(block) else 1
        value = None if raw["value"] is None else sign * raw["value"] + 0.0
        unit = block.marker.attributes.get("unit", "") if block else ""
        is_maximised = raw["maximised"] != (sign < 0)
        goals.append(
            ObjectiveValue(name, raw["block"], value, "max" if is_maximised else "min", unit)
        )
    return tuple(goals)


def _is_negated(block: Block) -> bool:
    """Several objectives share one sense, so a goal in the other sense is written `-profit`."""
    values = [each.value for each in block.statements if isinstance(each, tree.Objective)]
    return bool(values) and all(_is_negative(value) for value in values)


def _is_negative(expr: tree.Expr) -> bool:
    match expr:
        case tree.Negate():
            return True
        case tree.Const(int() | float() as number):
            return number < 0
        case tree.Arithmetic("*" | "/", left, right):
            return _is_negative(left) != _is_negative(right)
        case tree.Arithmetic("+", left, right):
            return _is_negative(left) and _is_negative(right)
        case tree.Arithmetic("-", left, right):
            return _is_negative(left) and not _is_negative(right)
        case tree.Sum(body):
            return _is_negative(body)
    return False


def _notes(raw: dict[str, Any]) -> list[str]:
    notes = []
    if raw.get("interrupted"):
        notes.append("The rest of the script was not run.")
    elif raw["status"] not in STATUSES:
        notes.append(f"Gurobi's status is {raw['status'].upper()}.")
    if raw.get("solves", 1) > 1:
        notes.append(f"The script solves {raw['solves']} times; this is the last.")
    if raw.get("lazy") and "verdict" in raw:
        notes.append("Your plan was not checked against the rows that the script's callback adds.")
    return notes


@cache
def _noun(index: str, over: str) -> str:
    return member_of(over) or (spoken(index) if len(index) > 2 and not is_symbolic(index) else "")


def _where(raw: dict[str, Any]) -> str:
    """Names speak for themselves, and numbers need their noun: "N2, day 6"."""
    if "variable" in raw:
        return str(raw["variable"])
    parts = []
    for (index, over), label in zip(raw["axes"], raw["key"], strict=True):
        noun = _noun(index, over) or (index and f"{index} =")
        parts.append(label if isinstance(label, str) else f"{noun} {label}".strip())
    return ", ".join(parts)


def _place(raw: dict[str, Any], units: Units) -> RowSource:
    bound = ""
    if raw.get("side") == "whole":
        bound = "a whole number"
    elif raw.get("value") is not None:
        bound = f"{BOUND_WORDS[raw['side']]} {figure(raw['value'])}"
    return RowSource(raw["block"], raw["line"], _where(raw), bound, units(raw))


def _breaches(raw: Any, units: Units) -> tuple[Breach, ...]:
    return tuple(Breach(_place(place, units), amount) for place, amount in raw)


def _verdict(answer: dict[str, Any], script: Script, units: Units) -> FeasibilityReport:
    raw = answer["verdict"]
    own = [
        each | {"value": raw["values"][each["index"]]}
        for each in (answer["objectives"] if raw["values"] else ())
    ]
    values = tuple(goal.value or 0.0 for goal in _goals(own, script))
    breaches = _breaches(raw["breaches"], units)
    return FeasibilityReport(breaches, values, tuple(raw["completed"]), raw["decided"])


def _decision(raw: dict[str, Any], script: Script) -> Decision:
    symbol = script.symbols.get(raw["symbol"])
    return Decision(
        name=raw["name"],
        anchor=raw["block"],
        axes=tuple(
            _noun(index, "" if _holds_figures(over, script) else over)
            for index, over in raw["axes"]
        ),
        values={tuple(key): value for key, value in raw["values"]},
        binary=raw["binary"],
        unit=symbol.unit if symbol else "",
        about=symbol.about if symbol else "",
    )


def _holds_figures(name: str, script: Script) -> bool:
    """The keys of `prices` are not prices."""
    match getattr(getattr(script.symbols.get(name), "statement", None), "value", None):
        case tree.Member(name="to_dict") | tree.Dictionary(values=[tree.Const(), *_]):
            return True
    return False


def _tightness(raw: dict[str, Any], units: Units) -> Tightness:
    first = raw["rows"][0][0]
    rows = tuple(
        Slack(_where(place), slack, shadow_price, equation, units(place))
        for place, slack, shadow_price, equation in raw["rows"]
    )
    return Tightness(first["block"], first["line"], rows, raw["usage"])
