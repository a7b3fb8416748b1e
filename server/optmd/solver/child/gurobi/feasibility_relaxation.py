"""Relaxes rows at a cost, to find the smallest change to a model or what a given plan breaks."""

from collections.abc import Callable, Collection, Iterator, Mapping

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child.gurobi.diagnosis import conflict_in
from optmd.solver.child.gurobi.labelled import LabelledModel, Relation, add_row, location_of
from optmd.solver.child.gurobi.read_solution import objective_values
from optmd.solver.child.results import PlanCheckResult, RowLocation, Violation
from optmd.solver.child.solution import TOLERANCE, tidy, values_by_column

# An equation usually defines something, and an assumption is not the user's to change, so these
# are relaxed last.
EQUATION_WEIGHT = 100.0
ASSUMPTION_WEIGHT = 10_000.0
LARGEST_SCALE = 1e10


def smallest_change(
    labelled: LabelledModel, conflict: list[RowLocation], assumed: Collection[str], seconds: float
) -> list[Violation]:
    lines = {location["line"] for location in conflict}
    # Each row that can be relaxed needs a variable, so the first try may pass a licence's limit.
    return (
        _relax(labelled.copy(seconds), assumed, lambda location: True)
        or _relax(labelled.copy(seconds), assumed, lambda location: location["line"] in lines)
        or []
    )


def check_plan(
    labelled: LabelledModel, plan: Mapping[str, float], assumed: Collection[str], seconds: float
) -> PlanCheckResult:
    """Fixes the variables that the plan gives, and lets the solver choose the others."""
    columns = labelled.columns
    values = values_by_column(plan, {at: (each.name, each.key) for at, each in columns.items()})
    trial = labelled.copy(seconds)
    variables = trial.model.getVars()
    violations = [
        violation
        for position, value in values.items()
        for violation in _fix(trial, position, variables[position], value)
    ]
    trial.bounds = {
        bound: origin for bound, origin in trial.bounds.items() if bound[0] not in values
    }
    trial.model.optimize()
    decided = trial.model.SolCount > 0 or trial.model.Status != GRB.TIME_LIMIT
    objectives = objective_values(trial.model) if trial.model.SolCount and not violations else []
    if trial.model.Status in (GRB.INFEASIBLE, GRB.INF_OR_UNBD):
        fixed = {columns[position].label for position in values}

        def is_rule(location: RowLocation) -> bool:
            return not location["bound"] or location["bound"]["variable"] not in fixed

        violations += _relax(trial.copy(seconds), assumed, is_rule) or [
            (location, None) for location in conflict_in(trial, seconds) if is_rule(location)
        ]
        decided = bool(violations)
    completed = [*dict.fromkeys(each.name for at, each in columns.items() if at not in values)]
    return {
        "violations": violations,
        "values": objectives,
        "completed": completed,
        "decided": decided,
    }


def _fix(
    trial: LabelledModel, position: int, variable: gp.Var, value: float
) -> Iterator[Violation]:
    """Fixes the variable at the value, and yields each of its bounds that the value breaks."""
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


def _relax(
    trial: LabelledModel, assumed: Collection[str], may_relax: Callable[[RowLocation], bool]
) -> list[Violation] | None:
    """Minimises the sum of the changes, each as a share of the limit that it moves."""
    model = trial.model
    trial.drop_objective()
    model.Params.MIPGap = 1e-4
    excesses = []
    rows = [*_remove_rows(trial, may_relax)]
    # Gurobi would take a share of 50 million to cost nothing, and relax it by any amount.
    scale = min(max([1.0, *(abs(relation.limit) for _, relation, _ in rows)]), LARGEST_SCALE)
    for location, (body, sense, limit, switch), is_range in rows:
        weight = scale * (EQUATION_WEIGHT if sense == "=" and not is_range else 1.0)
        weight *= ASSUMPTION_WEIGHT if location["block"] in assumed else 1.0
        signs = {"<": (1,), ">": (-1,), "=": (1, -1)}[sense]
        excess = gp.quicksum(s * model.addVar(obj=weight / max(1.0, abs(limit))) for s in signs)
        excesses.append((location, excess))
        add_row(model, Relation(body - excess, sense, limit, switch))
    try:
        model.optimize()
    except gp.GurobiError:
        return None
    if not model.SolCount:
        return None
    amounts = [(location, tidy(excess.getValue())) for location, excess in excesses]
    return [(location, amount) for location, amount in amounts if abs(amount) > TOLERANCE]


def _remove_rows(
    trial: LabelledModel, may_relax: Callable[[RowLocation], bool]
) -> Iterator[tuple[RowLocation, Relation, bool]]:
    """Removes each row and bound that may be relaxed. Yields it, and whether it is a range."""
    for kind, row, origin in trial.rows():
        location = location_of(origin)
        if may_relax(location) and (relation := trial.relation(kind, row)):
            yield location, relation, kind == "linear" and row.index in trial.ranges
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
            location = trial.bound(position, side, limit)
            if limit != widest and abs(limit) < GRB.INFINITY and may_relax(location):
                yield location, Relation(gp.LinExpr(variable), sense, limit), False
                variable.setAttr(side, widest)
