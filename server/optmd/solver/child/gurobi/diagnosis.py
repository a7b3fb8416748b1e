"""Finds why a model is infeasible or unbounded. Everything here works on copies."""

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child.gurobi.labelled import KINDS, LabelledModel, location_of
from optmd.solver.child.results import RowLocation
from optmd.solver.child.solution import tidy

# Beyond any real quantity, and still within what Gurobi's tolerances handle.
FAR = 1e8


def is_feasible(labelled: LabelledModel, seconds: float) -> bool | None:
    """Whether any plan exists, which Gurobi's "unbounded" does not promise. None on timeout."""
    trial = labelled.copy(seconds)
    trial.drop_objective()
    trial.model.optimize()
    return None if trial.model.Status == GRB.TIME_LIMIT else trial.model.SolCount > 0


def conflict_in(labelled: LabelledModel, seconds: float) -> list[RowLocation]:
    """An irreducible set of rows and bounds that cannot all hold."""
    trial = labelled.copy(seconds)
    try:
        trial.model.computeIIS()
        rows = [
            location_of(origin)
            for kind, row, origin in trial.rows()
            if row.getAttr(KINDS[kind].in_conflict)
        ]
    except (AttributeError, gp.GurobiError):
        # Time ran out, or the conflict is among rows that a callback adds.
        return []
    variables = trial.model.getVars()
    return rows + [
        trial.bound(position, side, tidy(variables[position].getAttr(side)))
        for position in trial.columns
        for side in ("LB", "UB")
        if variables[position].getAttr(f"IIS{side}")
    ]


def ray_in(labelled: LabelledModel, seconds: float) -> list[RowLocation]:
    """The missing bound of each variable that can grow without limit."""
    trial = labelled.copy(seconds)
    model = trial.model
    sizes = [len(origins) for kind, origins in trial.origins.items() if kind != "linear"]
    directions = _direction_in_box(model) if any(sizes) or model.IsQP else _ray(model)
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
        return _direction_in_box(model)


def _direction_in_box(model: gp.Model) -> list[float]:
    """Stands in for a ray, which only linear models have: what reaches a very wide bound."""
    for variable in model.getVars():
        variable.LB, variable.UB = max(variable.LB, -FAR), min(variable.UB, FAR)
    model.optimize()
    values = model.getAttr("X", model.getVars()) if model.SolCount else []
    return [value if abs(value) > FAR / 100 else 0.0 for value in values]
