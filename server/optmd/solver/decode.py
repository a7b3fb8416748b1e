"""Turns a solver's SolveResult into an Answer, in the nouns and units of the script."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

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
from optmd.solver.child.results import (
    ConstraintResult,
    ObjectiveResult,
    RowLocation,
    SolveResult,
    VariableResult,
    Violation,
)
from optmd.solver.solvers import SOLVERS
from optmd.solver.units import unit_of_rows

BOUND_WORDS = {"lower": "at least", "upper": "at most"}
UnitOf = Callable[[RowLocation], str]


def decode(result: SolveResult, pair: Pair, solver: str) -> Answer:
    script, unit_of = pair.script, _unit_finder(pair)
    # A script that was cut short might have gone on to a better plan.
    interrupted = result.get("interrupted", False)
    return Answer(
        status="stopped" if interrupted else result["status"],
        objectives=_objectives(result.get("objectives", []), script),
        bound=result.get("bound"),
        gap=result.get("gap"),
        plan=tuple(_decision(family, script) for family in result.get("plan", ())),
        tightness=tuple(_tightness(each, unit_of) for each in result.get("constraints", ())),
        conflict=tuple(_row_source(each, unit_of) for each in result.get("conflict", ())),
        smallest_change=_breaches(result.get("smallest_change", ()), unit_of),
        ray=tuple(_row_source(each, unit_of) for each in result.get("ray", ())),
        plan_check=_plan_check(result, script, unit_of) if "plan_check" in result else None,
        failure=Failure(**result["failure"]) if "failure" in result else None,
        size=Size(**result["size"]) if "size" in result else Size(),
        notes=tuple(_notes(result, solver)),
        interrupted=interrupted,
        solver=solver,
    )


def _unit_finder(pair: Pair) -> UnitOf:
    @cache
    def of_block(name: str | None) -> str:
        anchor = pair.by_id.get(name or "")
        return unit_of_rows(pair, anchor) if anchor else ""

    def unit_of(location: RowLocation) -> str:
        if not location["bound"]:
            return of_block(location["block"])
        symbol = pair.script.symbols.get(location["bound"]["symbol"])
        return symbol.unit if symbol else ""

    return unit_of


def _objectives(objectives: list[ObjectiveResult], script: Script) -> tuple[ObjectiveValue, ...]:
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
    """Whether the goal is written as `-profit`, as it is when the model has the other sense."""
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


def _notes(result: SolveResult, solver: str) -> list[str]:
    notes = []
    if result.get("interrupted"):
        notes.append("The rest of the script was not run.")
    elif "stop_reason" in result:
        notes.append(f"{SOLVERS[solver].title}'s status is {result['stop_reason']}.")
    if result.get("solves", 1) > 1:
        notes.append(f"The script solves {result['solves']} times; this is the last.")
    if result.get("has_lazy_rows") and "plan_check" in result:
        notes.append("Your plan was not checked against the rows that the script's callback adds.")
    return notes


@cache
def _noun(index: str, over: str) -> str:
    return member_of(over) or (spoken(index) if len(index) > 2 and not is_symbolic(index) else "")


def _where(location: RowLocation) -> str:
    """Which row or variable it is. A number gets its noun, and a name needs none: "N2, day 6"."""
    if location["bound"]:
        return location["bound"]["variable"]
    parts = []
    for (index, over), label in zip(location["axes"], location["key"], strict=True):
        noun = _noun(index, over) or (index and f"{index} =")
        parts.append(label if isinstance(label, str) else f"{noun} {label}".strip())
    return ", ".join(parts)


def _row_source(location: RowLocation, unit_of: UnitOf) -> RowSource:
    bound, words = location["bound"], ""
    if bound and bound["side"] == "whole":
        words = "a whole number"
    elif bound and bound["value"] is not None:
        words = f"{BOUND_WORDS[bound['side']]} {figure(bound['value'])}"
    return RowSource(
        location["block"], location["line"], _where(location), words, unit_of(location)
    )


def _breaches(violations: Iterable[Violation], unit_of: UnitOf) -> tuple[Breach, ...]:
    return tuple(Breach(_row_source(location, unit_of), amount) for location, amount in violations)


def _plan_check(result: SolveResult, script: Script, unit_of: UnitOf) -> FeasibilityReport:
    check = result["plan_check"]
    at_plan: list[ObjectiveResult] = [
        {**each, "value": check["values"][each["index"]]}
        for each in (result["objectives"] if check["values"] else ())
    ]
    values = tuple(goal.value or 0.0 for goal in _objectives(at_plan, script))
    breaches = _breaches(check["violations"], unit_of)
    return FeasibilityReport(breaches, values, tuple(check["completed"]), check["decided"])


def _decision(raw: VariableResult, script: Script) -> Decision:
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
    """Whether it maps labels to numbers. The keys of `prices` are not prices."""
    match getattr(getattr(script.symbols.get(name), "statement", None), "value", None):
        case tree.Member(name="to_dict") | tree.Dictionary(values=[tree.Const(), *_]):
            return True
    return False


def _tightness(constraint: ConstraintResult, unit_of: UnitOf) -> Tightness:
    first = constraint["rows"][0]["location"]
    rows = tuple(
        Slack(
            _where(location), row["slack"], row["shadow_price"], row["equation"], unit_of(location)
        )
        for row in constraint["rows"]
        for location in [row["location"]]
    )
    return Tightness(first["block"], first["line"], rows, constraint["usage"])
