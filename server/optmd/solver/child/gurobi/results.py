"""Reads the plan, and how tight each constraint is, from a solved model."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child.gurobi.labelled import Labelled, Relation, place
from optmd.solver.child.gurobi.recorder import Recorder
from optmd.solver.child.gurobi.sites import Site
from optmd.solver.child.solution import RowSensitivity, denoised_slack, tidy, tightness_by_block


def optional(owner: Any, attribute: str) -> float | None:
    """Gurobi has duals only for a convex continuous model, and a gap only for the others."""
    try:
        value: float = owner.getAttr(attribute)
    except (AttributeError, gp.GurobiError):
        return None
    return tidy(value) if abs(value) < GRB.INFINITY else None


def objective_values(model: Any) -> list[float]:
    """By index, without their weights."""
    if not model.IsMultiObj:
        return [tidy(model.ObjVal)]
    return [tidy(model.getObjective(index).getValue()) for index in range(model.NumObj)]


def objectives_of(model: Any, recorder: Recorder, has_plan: bool) -> list[dict[str, Any]]:
    """The most important first."""
    values = objective_values(model) if has_plan else None
    chosen, found = model.Params.ObjNumber, []
    for index in range(model.NumObj if model.IsMultiObj else 1):
        site = recorder.objectives.get((id(model), index))
        name, priority, weight = "", 0, 1.0
        if model.IsMultiObj:
            if not site and not model.getObjective(index).size():
                continue  # The script skips this index.
            model.Params.ObjNumber = index
            name, priority, weight = model.ObjNName, model.ObjNPriority, model.ObjNWeight
        found.append(
            {
                "index": index,
                "block": (site or Site()).block,
                "name": name,
                "priority": priority,
                "maximised": model.ModelSense * weight < 0,
                "value": values[index] if values else None,
            }
        )
    model.Params.ObjNumber = chosen
    return sorted(found, key=lambda objective: -objective["priority"])


def plan_of(solved: Labelled) -> list[dict[str, Any]]:
    variables = solved.model.getVars()
    values, types = solved.model.getAttr("X", variables), solved.model.getAttr("VType", variables)
    families: dict[tuple[str, int], dict[str, Any]] = {}
    for position, column in solved.columns.items():
        identity = column.name, len(column.key)
        if identity not in families:
            families[identity] = {
                **place(column.origin),
                "name": column.name,
                "symbol": column.origin.source.site.target,
                "binary": types[position] == GRB.BINARY,
                "values": [],
            }
        whole = types[position] in (GRB.BINARY, GRB.INTEGER, GRB.SEMIINT)
        value = round(values[position]) if whole else tidy(values[position])
        families[identity]["values"].append((column.key, value))
    return list(families.values())


def tightness_of(solved: Labelled) -> list[dict[str, Any]]:
    return tightness_by_block((*_rows(solved), *_bounds(solved)))


def _rows(solved: Labelled) -> Iterator[RowSensitivity]:
    variables = solved.model.getVars()
    priced = _has_prices(solved.model)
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
        shadow_price = optional(row, "Pi" if kind == "linear" else "QCPi") if priced else None
        if shadow_price and sense != "=":
            shadow_price = abs(shadow_price)
        yield RowSensitivity(
            place(origin),
            denoised_slack(slack, limit),
            shadow_price,
            sense == "=",
            partial(_smaller_side, relation),
        )


def _bounds(solved: Labelled) -> Iterator[RowSensitivity]:
    variables = solved.model.getVars()
    priced = _has_prices(solved.model)
    for position, side in solved.bounds:
        variable = variables[position]
        limit = variable.getAttr(side)
        if abs(limit) >= GRB.INFINITY:
            continue
        slack = denoised_slack(limit - variable.X, limit)
        shadow_price = optional(variable, "RC") if priced else None
        if shadow_price:
            # A fixed variable has one reduced cost, which belongs to the bound it pushes on.
            shadow_price = max(
                0.0, shadow_price * solved.model.ModelSense * (1 if side == "LB" else -1)
            )
        relation = partial(Relation, gp.LinExpr(variable), "<" if side == "UB" else ">", limit)
        yield RowSensitivity(
            solved.bound(position, side, limit),
            slack,
            shadow_price,
            False,
            partial(_smaller_side, relation),
        )


def _has_prices(model: gp.Model) -> bool:
    return model.Status == GRB.OPTIMAL and not model.IsMIP and model.NumObj <= 1


def _smaller_side(read: Callable[[], Relation | None]) -> float:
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
