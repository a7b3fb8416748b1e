"""Why a model has no best plan. Everything here works on copies."""

from typing import Any

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child.gurobi.labelled import KINDS, Labelled, place
from optmd.solver.child.solution import tidy

# Beyond any real quantity, and still within what Gurobi's tolerances handle.
FAR = 1e8


def has_plans(labelled: Labelled, seconds: float) -> bool | None:
    """Gurobi's "unbounded" alone does not promise that any plan exists. None if time ran out."""
    trial = labelled.copy(seconds)
    trial.drop_objective()
    trial.model.optimize()
    return None if trial.model.Status == GRB.TIME_LIMIT else trial.model.SolCount > 0


def conflict_in(labelled: Labelled, seconds: float) -> list[dict[str, Any]]:
    trial = labelled.copy(seconds)
    try:
        trial.model.computeIIS()
        places = [
            place(origin) for kind, row, origin in trial.rows() if row.getAttr(KINDS[kind][2])
        ]
    except (AttributeError, gp.GurobiError):
        # Time ran out, or the conflict is among rows that a callback adds.
        return []
    variables = trial.model.getVars()
    return places + [
        trial.bound(position, side, tidy(variables[position].getAttr(side)))
        for position in trial.columns
        for side in ("LB", "UB")
        if variables[position].getAttr(f"IIS{side}")
    ]


def runaways_in(labelled: Labelled, seconds: float) -> list[dict[str, Any]]:
    trial = labelled.copy(seconds)
    model = trial.model
    sizes = [len(origins) for kind, origins in trial.origins.items() if kind != "linear"]
    directions = _far_plan(model) if any(sizes) or model.IsQP else _ray(model)
    return [
        trial.bound(position, "UB" if direction > 0 else "LB", None)
        for position, direction in enumerate(directions)
        if direction and position in trial.columns
    ]


def _ray(model: gp.Model) -> list[float]:
    relaxed = model.relax()
    relaxed.Params.InfUnbdInfo = 1
    relaxed.Params.DualReductions = 0
    relaxed.optimize()
    if relaxed.Status != GRB.UNBOUNDED:
        return []
    try:
        return [tidy(step) for step in relaxed.getAttr("UnbdRay", relaxed.getVars())]
    except gp.GurobiError:
        return _far_plan(model)


def _far_plan(model: gp.Model) -> list[float]:
    """Only linear models have a ray; others are fenced in, to see what reaches the fence."""
    for variable in model.getVars():
        variable.LB, variable.UB = max(variable.LB, -FAR), min(variable.UB, FAR)
    model.optimize()
    values = model.getAttr("X", model.getVars()) if model.SolCount else []
    return [value if abs(value) > FAR / 100 else 0.0 for value in values]
