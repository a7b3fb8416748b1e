"""Looks for a plan that one reading allows and the other forbids. The job holds only numbers.

A polynomial is a list of [coefficient, factors]; a factor is a column's number, or
[function, polynomials]. A row is [polynomial, sense, limit, indicator or None].
"""

import contextlib
import math
import random
import time
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child.gurobi import licence
from optmd.solver.child.solution import tidy

Json = Any
SMALLEST_VIOLATION = 1e-5
SAMPLES = 12
FENCE = 1e4  # Keeps a sampled plan finite.
FUNCTIONS = {"gp.max_": gp.max_, "gp.min_": gp.min_, "gp.and_": gp.and_, "gp.or_": gp.or_}
OTHER = {"code": "text", "text": "code"}


class Undecided(Exception):
    pass


def perform(job: Json, send: Any) -> dict[str, Any]:
    try:
        environment = gp.Env(params={"OutputFlag": 0, "FeasibilityTol": 1e-9, "IntFeasTol": 1e-9})
    except gp.GurobiError as error:
        return licence.refusal(error)
    return {"cases": [Case(environment, job, case).decide() for case in job["cases"]]}


class Trial:
    """A model that makes its variables as rows come to need them."""

    def __init__(self, case: "Case", rows: list[Json]) -> None:
        self.case = case
        self.model = gp.Model(env=case.environment)
        self.model.Params.IntegralityFocus = 1
        self.model.Params.DualReductions = 0
        self.variables: dict[int, gp.Var] = {}
        for row in rows:
            self.require(*row)

    def variable(self, column: int) -> gp.Var:
        if column not in self.variables:
            vtype, lb, ub = self.case.job["columns"][column]
            self.variables[column] = self.model.addVar(lb, ub, vtype=vtype)
        return self.variables[column]

    def expression(self, polynomial: Json) -> Any:
        terms = (math.prod(map(self._factor, factors), start=c) for c, factors in polynomial)
        return gp.quicksum(terms)

    def _factor(self, factor: Json) -> gp.Var:
        if isinstance(factor, int):
            return self.variable(factor)
        function, arguments = factor
        vtype = GRB.BINARY if function in ("gp.and_", "gp.or_") else GRB.CONTINUOUS
        result, *operands = self.model.addVars(
            len(arguments) + 1, lb=-math.inf, vtype=vtype
        ).values()
        for operand, argument in zip(operands, arguments, strict=True):
            self.model.addConstr(operand == self.expression(argument))
        applied = gp.abs_(operands[0]) if function == "gp.abs_" else FUNCTIONS[function](operands)  # type: ignore[operator]
        self.model.addConstr(result == applied)
        return result

    def require(self, polynomial: Json, sense: str, limit: float, when: Json) -> None:
        body = self.expression(polynomial)
        if when:
            self.model.addGenConstrIndicator(self.variable(when[0]), when[1], body, sense, limit)
        elif isinstance(body, gp.QuadExpr):
            self.model.addQConstr(body, sense, limit)
        else:
            self.model.addLConstr(body, sense, limit)

    def solve(self, objective: Any = 0.0, sense: int = GRB.MAXIMIZE) -> int:
        self.model.setObjective(objective, sense)
        self.model.Params.TimeLimit = self.case.seconds_for_a_step()
        self.model.optimize()
        return self.model.Status

    def finds_plan(self, objective: Any = 0.0) -> bool:
        status = self.solve(objective)
        if not self.model.SolCount and status != GRB.INFEASIBLE:
            raise Undecided("Gurobi could not settle it in the time allowed")
        return status != GRB.INFEASIBLE

    def plan(self) -> dict[int, float]:
        return {column: tidy(variable.X) for column, variable in self.variables.items()}


class Case:
    def __init__(self, environment: gp.Env, job: Json, case: Json) -> None:
        self.environment, self.job, self.case = environment, job, case
        self.others = [row for id, rows in job["rows"] if id != case["id"] for row in rows]
        self.deadline = time.monotonic() + job["seconds"]

    def seconds_for_a_step(self) -> float:
        if time.monotonic() > self.deadline:
            raise Undecided("Gurobi could not settle it in the time allowed")
        return float(self.job["seconds"]) / 5

    def decide(self) -> dict[str, Any]:
        try:
            outcome = self._compare()
        except Undecided as reason:
            outcome = {"verdict": "undecided", "reason": str(reason)}
        except gp.GurobiError as error:
            too_large = error.errno == GRB.ERROR_SIZE_LIMIT_EXCEEDED
            why = "the model is too large for this licence" if too_large else str(error)
            outcome = {"verdict": "undecided", "reason": why}
        if outcome["verdict"] != "equivalent" and self.job["complete"]:
            self.deadline = time.monotonic() + self.job["seconds"]
            with contextlib.suppress(Undecided, gp.GurobiError):
                outcome["optima"] = [self._optimum(self.case[side]) for side in OTHER]
        return outcome

    def _compare(self) -> dict[str, Any]:
        with contextlib.suppress(Undecided):
            alone = self._witness([])
            if not alone:
                return {"verdict": "equivalent", "given_others": False}
        # Rules that no plan meets would make any two readings agree.
        feasible = any(Trial(self, self.others + self.case[s]["rows"]).finds_plan() for s in OTHER)
        witness = self._witness(self.others if feasible else [])
        if witness:
            return {"verdict": "different", **witness}
        return {"verdict": "equivalent", "given_others": True}

    def _witness(self, context: list[Json]) -> dict[str, Any] | None:
        if self.case["code"]["objective"]:
            return self._other_value(context)
        doubt = None
        for side, other in OTHER.items():
            try:
                found = self._escape(context + self.case[side]["rows"], self.case[other])
            except Undecided as reason:
                doubt = reason
                continue
            if found:
                return {"allowed_by": side, **found}
        if doubt:
            raise doubt
        return None

    def _escape(self, allowed: list[Json], reading: Json) -> dict[str, Any] | None:
        """A plan that meets the rows allowed, and that the reading forbids."""
        if not reading["helpers"]:
            return self._violation(allowed, reading["rows"])
        # The reading allows a plan if any values of its helpers fit. Those of the other reading's
        # helpers are one guess, which proves it if it always works.
        twins = [[[[1, [a]], [-1, [b]]], "=", 0, None] for a, b in self.case["twins"]]
        if twins and not self._violation(allowed + twins, reading["rows"]):
            return None
        shared = sorted(set(reading["columns"]) - set(reading["helpers"]))
        chance = random.Random(0)
        for lean in range(SAMPLES):
            trial = Trial(self, allowed)
            for column in shared:
                trial.require([[1, [column]]], "<", FENCE, None)
                trial.require([[1, [column]]], ">", -FENCE, None)
            weights = [[chance.uniform(-1, 1) + lean % 3 - 1, [column]] for column in shared]
            if not trial.finds_plan(trial.expression(weights)):
                break
            plan = {column: trial.variables[column].X for column in shared}
            held = Trial(self, reading["rows"] + [[[[1, [c]]], "=", plan[c], None] for c in shared])
            held.model.Params.FeasibilityTol = SMALLEST_VIOLATION
            if not held.finds_plan():
                return {"plan": [*trial.plan().items()], "row": None}
        raise Undecided("each has helper variables of its own, and no plan tried tells them apart")

    def _violation(self, allowed: list[Json], rows: list[Json]) -> dict[str, Any] | None:
        trial, known = Trial(self, allowed), set(map(repr, allowed))
        for number, row in enumerate(rows):
            if repr(row) not in known and self._breaks(trial, *row):
                return {"plan": [*trial.plan().items()], "row": number}
        return None

    def _breaks(self, trial: Trial, polynomial: Json, sense: str, limit: float, when: Json) -> bool:
        model = trial.model
        scale = min((abs(c) for c, factors in polynomial if factors), default=1.0)
        size = abs(limit) / scale
        overshoot = (trial.expression(polynomial) - limit) / scale
        for sign in {"<": (1,), ">": (-1,), "=": (1, -1)}[sense]:
            # Capped, so that the plan is plainly over the limit and still a likely one.
            excess = model.addVar(SMALLEST_VIOLATION + 1e-8 * size, max(1.0, size / 4))
            added = [excess, model.addConstr(sign * overshoot >= excess)]
            if when:
                added.append(model.addConstr(trial.variable(when[0]) == when[1]))
            if trial.finds_plan(excess):
                return True
            model.remove(added)
        return False

    def _other_value(self, context: list[Json]) -> dict[str, Any] | None:
        code, text = self.case["code"], self.case["text"]
        if code["helpers"] or text["helpers"] or code["rows"] or text["rows"]:
            raise Undecided("the objective has helper variables or rows of its own")
        trial = Trial(self, context)
        (ours, sense), (theirs, other_sense) = code["objective"], text["objective"]
        sign = -1 if sense == other_sense else 1
        difference = ours + [[sign * coefficient, factors] for coefficient, factors in theirs]
        values = [trial.expression(ours), trial.expression(theirs)]
        if not self._breaks(trial, difference, "=", 0.0, None):
            return None
        return {"plan": [*trial.plan().items()], "values": [tidy(v.getValue()) for v in values]}

    def _optimum(self, reading: Json) -> float | str:
        polynomial, sense = reading["objective"] or self.job["objective"]
        trial = Trial(self, self.others + reading["rows"])
        trial.model.Params.MIPGap = 0
        trial.model.Params.FeasibilityTol = 1e-6
        status = trial.solve(trial.expression(polynomial), -1 if sense == "max" else 1)
        if status == GRB.OPTIMAL:
            return tidy(trial.model.ObjVal)
        if status not in (GRB.INFEASIBLE, GRB.UNBOUNDED):
            raise Undecided
        return "infeasible" if status == GRB.INFEASIBLE else "unbounded"
