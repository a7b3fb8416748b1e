"""Lets rows give way at a cost: the smallest change to a model, and what a given plan breaks."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child.gurobi.diagnosis import conflict_in
from optmd.solver.child.gurobi.labelled import Labelled, Relation, place
from optmd.solver.child.gurobi.results import objective_values
from optmd.solver.child.solution import TOLERANCE, tidy

# An equation usually defines something, and an assumption is not the user's to change, so these
# give way last.
EQUATION_WEIGHT = 100.0
ASSUMPTION_WEIGHT = 10_000.0
LARGEST_SCALE = 1e10

Place = dict[str, Any]
Breach = tuple[Place, float | None]


class UnknownVariable(Exception):
    pass


def smallest_change(
    labelled: Labelled, conflict: list[Place], assumed: Collection[str], seconds: float
) -> list[Breach]:
    lines = {part["line"] for part in conflict}
    # Each row that can give way needs a variable, so the first try may pass a licence's limit.
    return (
        _give_way(labelled.copy(seconds), assumed, lambda part: True)
        or _give_way(labelled.copy(seconds), assumed, lambda part: part["line"] in lines)
        or []
    )


def judge(
    labelled: Labelled, plan: dict[str, float], assumed: Collection[str], seconds: float
) -> dict[str, Any]:
    """Of a variable that the plan names, what is not listed is 0. The solver picks the others."""
    values = _values(labelled, plan)
    trial = labelled.copy(seconds)
    variables = trial.model.getVars()
    breaches = [
        breach
        for position, value in values.items()
        for breach in _fix(trial, position, variables[position], value)
    ]
    trial.bounds = {
        bound: origin for bound, origin in trial.bounds.items() if bound[0] not in values
    }
    trial.model.optimize()
    verdict = {
        "completed": [*{c.name: 0 for at, c in labelled.columns.items() if at not in values}],
        "decided": trial.model.SolCount > 0 or trial.model.Status != GRB.TIME_LIMIT,
        "values": objective_values(trial.model) if trial.model.SolCount and not breaches else [],
    }
    if trial.model.Status in (GRB.INFEASIBLE, GRB.INF_OR_UNBD):
        fixed = {labelled.columns[position].label for position in values}

        def is_rule(part: Place) -> bool:
            return part.get("variable") not in fixed

        breaches += _give_way(trial.copy(seconds), assumed, is_rule) or [
            (part, None) for part in conflict_in(trial, seconds) if is_rule(part)
        ]
        verdict["decided"] = bool(breaches)
    return {**verdict, "breaches": breaches}


def _values(labelled: Labelled, plan: dict[str, float]) -> dict[int, float]:
    def loosely(label: str) -> str:
        return "".join(label.split()).casefold()

    exact = {column.label: position for position, column in labelled.columns.items()}
    loose = {loosely(label): position for label, position in exact.items()}
    given = {}
    for label, value in plan.items():
        position = exact.get(label, loose.get(loosely(label)))
        if position is None:
            examples = {column.name: column.label for column in labelled.columns.values()}
            raise UnknownVariable(
                f"The plan has {label}, which is no variable of the model. "
                f"Its variables are named like {', '.join([*examples.values()][:8])}."
            )
        given[position] = value
    named = {labelled.columns[position].name for position in given}
    return {at: given.get(at, 0.0) for at, c in labelled.columns.items() if c.name in named}


def _fix(trial: Labelled, position: int, variable: gp.Var, value: float) -> Iterator[Breach]:
    switched_off = variable.VType in (GRB.SEMICONT, GRB.SEMIINT) and not value
    for side, sign in (("LB", -1), ("UB", 1)):
        limit = variable.getAttr(side)
        if sign * (value - limit) > TOLERANCE and not switched_off:
            yield trial.bound(position, side, limit), tidy(value - limit)
    whole = variable.VType in (GRB.BINARY, GRB.INTEGER, GRB.SEMIINT)
    if whole and abs(value - round(value)) > TOLERANCE:
        yield trial.bound(position, "whole", value), None
    if variable.VType == GRB.BINARY:
        # It may be an indicator's switch, which has to stay binary.
        value = min(max(round(value), 0), 1)
    else:
        variable.VType = GRB.CONTINUOUS
    variable.LB = variable.UB = value


def _give_way(
    trial: Labelled, assumed: Collection[str], may_give: Callable[[Place], bool]
) -> list[Breach] | None:
    """Minimises the sum of the changes, each as a share of the limit that it moves."""
    model = trial.model
    trial.drop_objective()
    model.Params.MIPGap = 1e-4
    stretches = []
    rows = [*_take_out(trial, may_give)]
    # Gurobi would take a share of 50 million to cost nothing, and give way by any amount.
    scale = min(max([1.0, *(abs(relation.limit) for _, relation, _ in rows)]), LARGEST_SCALE)
    for part, (body, sense, limit, switch), two_sided in rows:
        weight = scale * (EQUATION_WEIGHT if sense == "=" and not two_sided else 1.0)
        weight *= ASSUMPTION_WEIGHT if part["block"] in assumed else 1.0
        signs = {"<": (1,), ">": (-1,), "=": (1, -1)}[sense]
        stretch = gp.quicksum(s * model.addVar(obj=weight / max(1.0, abs(limit))) for s in signs)
        stretches.append((part, stretch))
        if switch:
            model.addGenConstrIndicator(switch[0], bool(switch[1]), body - stretch, sense, limit)
        elif isinstance(body, gp.QuadExpr):
            model.addQConstr(body - stretch, sense, limit)
        else:
            model.addLConstr(body - stretch, sense, limit)
    try:
        model.optimize()
    except gp.GurobiError:
        return None
    if not model.SolCount:
        return None
    amounts = [(part, tidy(stretch.getValue())) for part, stretch in stretches]
    return [(part, amount) for part, amount in amounts if abs(amount) > TOLERANCE]


def _take_out(
    trial: Labelled, may_give: Callable[[Place], bool]
) -> Iterator[tuple[Place, Relation, bool]]:
    """Removes each row and bound that may give way, and says whether it is a range."""
    for kind, row, origin in trial.rows():
        part = place(origin)
        if may_give(part) and (relation := trial.relation(kind, row)):
            yield part, relation, kind == "linear" and row.index in trial.ranges
            trial.model.remove(row)
    variables = trial.model.getVars()
    for position in trial.columns:
        variable = variables[position]
        if variable.VType in (GRB.SEMICONT, GRB.SEMIINT):
            continue
        highest = 1.0 if variable.VType == GRB.BINARY else GRB.INFINITY
        # Nobody means a negative amount by "the smallest change".
        lowest = 0.0 if variable.LB >= 0 else -GRB.INFINITY
        for side, sense, widest in (("LB", ">", lowest), ("UB", "<", highest)):
            limit = variable.getAttr(side)
            part = trial.bound(position, side, limit)
            if limit != widest and abs(limit) < GRB.INFINITY and may_give(part):
                yield part, Relation(gp.LinExpr(variable), sense, limit), False
                variable.setAttr(side, widest)
