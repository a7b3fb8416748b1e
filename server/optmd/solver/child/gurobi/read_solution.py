"""Reads the objectives, the plan, the slacks and the duals from a solved model."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child.gurobi.labelled import LabelledModel, Relation, location_of
from optmd.solver.child.gurobi.recorder import Recorder
from optmd.solver.child.results import ConstraintResult, ModelSize, ObjectiveResult, VariableResult
from optmd.solver.child.solution import RowSensitivity, constraint_results, tidy


def optional(owner: Any, attribute: str) -> float | None:
    """The attribute's value, or None if it is infinite or this kind of model lacks it."""
    try:
        value: float = owner.getAttr(attribute)
    except (AttributeError, gp.GurobiError):
        return None
    return tidy(value) if abs(value) < GRB.INFINITY else None


def objective_values(model: Any) -> list[float]:
    """Each objective's value, by its index and without its weight."""
    if not model.IsMultiObj:
        return [tidy(model.ObjVal)]
    return [tidy(model.getObjective(index).getValue()) for index in range(model.NumObj)]


def objectives_of(model: Any, recorder: Recorder, has_plan: bool) -> list[ObjectiveResult]:
    """The objectives, with the highest priority first."""
    values = objective_values(model) if has_plan else None
    chosen = model.Params.ObjNumber
    found: list[ObjectiveResult] = []
    priorities = {}
    for index in range(model.NumObj if model.IsMultiObj else 1):
        site = recorder.objectives.get((id(model), index))
        name, priorities[index], weight = "", 0, 1.0
        if model.IsMultiObj:
            if not site and not model.getObjective(index).size():
                continue  # The script skips this index.
            model.Params.ObjNumber = index
            name, priorities[index], weight = model.ObjNName, model.ObjNPriority, model.ObjNWeight
        found.append(
            {
                "index": index,
                "block": site.block if site else None,
                "name": name,
                "maximised": model.ModelSense * weight < 0,
                "value": values[index] if values else None,
            }
        )
    model.Params.ObjNumber = chosen
    return sorted(found, key=lambda objective: -priorities[objective["index"]])


def size_of(model: gp.Model) -> ModelSize:
    nonlinear_rows = int(optional(model, "NumNLConstrs") or 0)
    return {
        "variables": model.NumVars,
        "constraints": model.NumConstrs + model.NumQConstrs + model.NumGenConstrs + nonlinear_rows,
        "nonlinear": bool(model.IsQP or model.IsQCP or nonlinear_rows),
    }


def plan_of(solved: LabelledModel) -> list[VariableResult]:
    variables = solved.model.getVars()
    values, types = solved.model.getAttr("X", variables), solved.model.getAttr("VType", variables)
    families: dict[tuple[str, int], VariableResult] = {}
    for position, column in solved.columns.items():
        identity = column.name, len(column.key)
        if identity not in families:
            site = column.origin.call.site
            families[identity] = {
                "name": column.name,
                "symbol": site.target,
                "block": site.block,
                "axes": location_of(column.origin)["axes"],
                "binary": types[position] == GRB.BINARY,
                "values": [],
            }
        whole = types[position] in (GRB.BINARY, GRB.INTEGER, GRB.SEMIINT)
        value = round(values[position]) if whole else tidy(values[position])
        families[identity]["values"].append((column.key, value))
    return list(families.values())


def constraints_of(solved: LabelledModel) -> list[ConstraintResult]:
    return constraint_results((*_rows(solved), *_bounds(solved)))


def _rows(solved: LabelledModel) -> Iterator[RowSensitivity]:
    variables = solved.model.getVars()
    has_duals = _has_duals(solved.model)
    for kind, row, origin in solved.rows():
        relation = partial(solved.relation, kind, row)
        if kind == "linear" and row.index in solved.ranges:
            spare = variables[solved.ranges[row.index]]
            sense, limit, slack = "<", row.RHS, min(spare.X, spare.UB - spare.X)
        elif kind == "linear":
            sense, limit, slack = row.Sense, row.RHS, row.Slack
        elif kind == "nonlinear":
            sense, limit, slack = row.NLCSense, row.NLCRHS, row.NLCSlack
        elif (read := relation()) and (
            not read.switch or round(read.switch[0].X) == read.switch[1]
        ):
            sense, limit, slack = read.sense, read.limit, read.limit - read.body.getValue()
        else:
            continue
        dual = optional(row, "Pi" if kind == "linear" else "QCPi") if has_duals else None
        smaller_side = partial(_smaller_side, relation)
        yield RowSensitivity(location_of(origin), sense == "=", limit, slack, dual, smaller_side)


def _bounds(solved: LabelledModel) -> Iterator[RowSensitivity]:
    variables = solved.model.getVars()
    has_duals = _has_duals(solved.model)
    for position, side in solved.bounds:
        variable = variables[position]
        limit = variable.getAttr(side)
        if abs(limit) >= GRB.INFINITY:
            continue
        dual = optional(variable, "RC") if has_duals else None
        # A fixed variable has one reduced cost, which belongs to the bound it pushes on.
        if dual and dual * solved.model.ModelSense * (1 if side == "LB" else -1) < 0:
            dual = 0.0
        relation = partial(Relation, gp.LinExpr(variable), "<" if side == "UB" else ">", limit)
        location, smaller_side = (
            solved.bound(position, side, limit),
            partial(_smaller_side, relation),
        )
        yield RowSensitivity(location, False, limit, limit - variable.X, dual, smaller_side)


def _has_duals(model: gp.Model) -> bool:
    return model.Status == GRB.OPTIMAL and not model.IsMIP and model.NumObj <= 1


def _smaller_side(read: Callable[[], Relation | None]) -> float:
    """The value of the row's smaller side, once each term is on the side where it is positive."""
    relation = read()
    if relation is None:
        return 0.0
    body, sign = relation.body, -1 if relation.sense == ">" else 1
    if isinstance(body, gp.LinExpr):
        terms = [body.getCoeff(term) * body.getVar(term).X for term in range(body.size())]
    else:
        terms = [body.getValue()]
    smaller: float = sum(max(0.0, sign * term) for term in (*terms, -relation.limit))
    return smaller
