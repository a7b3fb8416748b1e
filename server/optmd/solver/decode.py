"""Turns the child's JSON into an Answer, in the nouns and units of the script."""

from functools import cache
from typing import Any

from optmd.algebra import tree
from optmd.algebra.nouns import is_symbolic, member_of, spoken
from optmd.script.document import Script
from optmd.solver.answer import (
    Answer,
    Breach,
    Decision,
    Failure,
    Place,
    Size,
    Slack,
    Tightness,
    Verdict,
    figure,
)

STATUSES = ("optimal", "infeasible", "unbounded", "time_limit", "size_limit", "error")
BOUND_WORDS = {"LB": "at least", "UB": "at most"}


def decode(raw: dict[str, Any], script: Script) -> Answer:
    objective = script.by_id.get(raw.get("objective_anchor") or "")
    return Answer(
        status=raw["status"] if raw["status"] in STATUSES else "stopped",
        objective=raw.get("objective"),
        sense=raw.get("sense", "min"),
        objective_anchor=objective.id if objective else None,
        objective_unit=objective.marker.attributes.get("unit", "") if objective else "",
        gap=raw.get("gap"),
        plan=tuple(_decision(family, script) for family in raw.get("plan", ())),
        tightness=tuple(map(_tightness, raw.get("tightness", ()))),
        conflict=tuple(map(_place, raw.get("conflict", ()))),
        remedy=_breaches(raw.get("remedy", ())),
        growing=tuple(map(_place, raw.get("growing", ()))),
        verdict=_verdict(raw["verdict"]) if "verdict" in raw else None,
        failure=Failure(**raw["failure"]) if "failure" in raw else None,
        size=Size(*raw.get("size", ())),
        notes=tuple(_notes(raw)),
    )


def _notes(raw: dict[str, Any]) -> list[str]:
    notes = []
    if raw["status"] not in STATUSES:
        notes.append(f"Gurobi's status is {raw['status'].upper()}.")
    if raw.get("solves", 1) > 1:
        notes.append(f"The script solves {raw['solves']} times; this is the last.")
    if len(raw.get("objectives", ())) > 1:
        notes.append(f"The objectives come to {', '.join(map(figure, raw['objectives']))}.")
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


def _place(raw: dict[str, Any]) -> Place:
    bound = ""
    if raw.get("side") == "whole":
        bound = "a whole number"
    elif raw.get("value") is not None:
        bound = f"{BOUND_WORDS[raw['side']]} {figure(raw['value'])}"
    return Place(raw["block"], raw["line"], _where(raw), bound)


def _breaches(raw: Any) -> tuple[Breach, ...]:
    return tuple(Breach(_place(place), amount) for place, amount in raw)


def _verdict(raw: dict[str, Any]) -> Verdict:
    breaches, completed = _breaches(raw["breaches"]), tuple(raw["completed"])
    return Verdict(breaches, raw["objective"], completed, raw["decided"])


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


def _tightness(raw: dict[str, Any]) -> Tightness:
    first = raw["rows"][0][0]
    rows = tuple(Slack(_where(place), *figures) for place, *figures in raw["rows"])
    return Tightness(first["block"], first["line"], rows, raw["usage"])
