"""Looks for a plan that one reading allows and the other forbids. The job holds only numbers."""

import contextlib
import math
import random
import time
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child.gurobi import licence
from optmd.solver.child.gurobi.labelled import Relation, add_row
from optmd.solver.child.interface import Parent
from optmd.solver.child.jobs import (
    CompareCase,
    CompareJob,
    EncodedObjective,
    EncodedPolynomial,
    EncodedReading,
    EncodedRow,
)
from optmd.solver.child.results import CaseResult, CompareResult, Optimum, Side
from optmd.solver.child.solution import tidy

SMALLEST_VIOLATION = 1e-5
SAMPLES = 12
SAMPLE_BOUND = 1e4  # Keeps a sampled plan finite.
FUNCTIONS = {"gp.max_": gp.max_, "gp.min_": gp.min_, "gp.and_": gp.and_, "gp.or_": gp.or_}
OUT_OF_TIME = "Gurobi could not settle it in the time allowed"
OTHER: dict[Side, Side] = {"code": "text", "text": "code"}


class Undecided(Exception):
    """The message says why the readings could not be compared."""


def perform(job: CompareJob, parent: Parent) -> CompareResult:
    try:
        environment = gp.Env(params={"OutputFlag": 0, "FeasibilityTol": 1e-9, "IntFeasTol": 1e-9})
    except gp.GurobiError as error:
        raise licence.no_licence(error) from error
    return [CaseComparison(environment, job, case).decide() for case in job["cases"]]


class TrialModel:
    """A model that makes its variables as rows come to need them."""

    def __init__(self, case: "CaseComparison", rows: list[EncodedRow]) -> None:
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

    def expression(self, polynomial: EncodedPolynomial) -> Any:
        terms = (math.prod(map(self._factor, factors), start=c) for c, factors in polynomial)
        return gp.quicksum(terms)

    def _factor(self, factor: Any) -> gp.Var:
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

    def require(self, polynomial: EncodedPolynomial, sense: str, limit: float, when: Any) -> None:
        body = self.expression(polynomial)
        switch = when and (self.variable(when[0]), when[1])
        add_row(self.model, Relation(body, sense, limit, switch))

    def solve(self, objective: Any = 0.0, sense: int = GRB.MAXIMIZE) -> int:
        self.model.setObjective(objective, sense)
        self.model.Params.TimeLimit = self.case.seconds_for_a_step()
        self.model.optimize()
        return self.model.Status

    def finds_plan(self, objective: Any = 0.0) -> bool:
        status = self.solve(objective)
        if not self.model.SolCount and status != GRB.INFEASIBLE:
            raise Undecided(OUT_OF_TIME)
        return status != GRB.INFEASIBLE

    def plan(self) -> list[tuple[int, float]]:
        return [(column, tidy(variable.X)) for column, variable in self.variables.items()]


class CaseComparison:
    """Compares the two readings of one block."""

    def __init__(self, environment: gp.Env, job: CompareJob, case: CompareCase) -> None:
        self.environment, self.job, self.case = environment, job, case
        self.others = [row for id, rows in job["rows"] if id != case["id"] for row in rows]
        self.deadline = time.monotonic() + job["seconds"]

    def seconds_for_a_step(self) -> float:
        if time.monotonic() > self.deadline:
            raise Undecided(OUT_OF_TIME)
        return float(self.job["seconds"]) / 5

    def decide(self) -> CaseResult:
        try:
            outcome = self._compare()
        except Undecided as reason:
            outcome = {"verdict": "undecided", "reason": str(reason)}
        except gp.GurobiError as error:
            too_large = error.errno == GRB.ERROR_SIZE_LIMIT_EXCEEDED
            why = "the model is too large for this licence" if too_large else str(error)
            outcome = {"verdict": "undecided", "reason": why}
        if outcome["verdict"] != "equivalent" and (objective := self.job["objective"]):
            self.deadline = time.monotonic() + self.job["seconds"]
            with contextlib.suppress(Undecided, gp.GurobiError):
                outcome["optima"] = [self._optimum(self.case[side], objective) for side in OTHER]
        return outcome

    def _compare(self) -> CaseResult:
        with contextlib.suppress(Undecided):
            alone = self._counterexample([])
            if not alone:
                return {"verdict": "equivalent", "given_others": False}
        # Rules that no plan meets would make any two readings agree.
        feasible = any(
            TrialModel(self, self.others + self.case[s]["rows"]).finds_plan() for s in OTHER
        )
        found = self._counterexample(self.others if feasible else [])
        if found:
            return {"verdict": "different", **found}
        return {"verdict": "equivalent", "given_others": True}

    def _counterexample(self, context: list[EncodedRow]) -> CaseResult | None:
        """A plan that meets the context's rows and tells the readings apart, if there is one."""
        ours, theirs = self.case["code"]["objective"], self.case["text"]["objective"]
        if ours and theirs:
            return self._objectives_differ(context, ours, theirs)
        undecided = None
        for side, other in OTHER.items():
            try:
                found = self._forbidden_plan(context + self.case[side]["rows"], self.case[other])
            except Undecided as reason:
                undecided = reason
                continue
            if found:
                return {"allowed_by": side, **found}
        if undecided:
            raise undecided
        return None

    def _forbidden_plan(
        self, allowed: list[EncodedRow], reading: EncodedReading
    ) -> CaseResult | None:
        """A plan that meets the rows allowed, and that the reading forbids."""
        if not reading["helpers"]:
            return self._violation(allowed, reading["rows"])
        # The reading allows a plan if its helpers can take some values that fit. First try the
        # values of the other reading's helpers: if those always fit, no plan is forbidden.
        equal_helpers = [
            [[[1, [a]], [-1, [b]]], "=", 0, None] for a, b in self.case["matching_helpers"]
        ]
        if equal_helpers and not self._violation(allowed + equal_helpers, reading["rows"]):
            return None
        shared = sorted(set(reading["columns"]) - set(reading["helpers"]))
        generator = random.Random(0)
        for sample in range(SAMPLES):
            trial = TrialModel(self, allowed)
            for column in shared:
                trial.require([[1, [column]]], "<", SAMPLE_BOUND, None)
                trial.require([[1, [column]]], ">", -SAMPLE_BOUND, None)
            weights = [[generator.uniform(-1, 1) + sample % 3 - 1, [column]] for column in shared]
            if not trial.finds_plan(trial.expression(weights)):
                break
            plan = {column: trial.variables[column].X for column in shared}
            fixed = TrialModel(
                self, reading["rows"] + [[[[1, [c]]], "=", plan[c], None] for c in shared]
            )
            fixed.model.Params.FeasibilityTol = SMALLEST_VIOLATION
            if not fixed.finds_plan():
                return {"plan": trial.plan(), "row": None}
        raise Undecided("each has helper variables of its own, and no plan tried tells them apart")

    def _violation(self, allowed: list[EncodedRow], rows: list[EncodedRow]) -> CaseResult | None:
        """A plan that meets the rows allowed, and breaks one of the others."""
        trial, known = TrialModel(self, allowed), set(map(repr, allowed))
        for number, row in enumerate(rows):
            if repr(row) not in known and self._breaks(trial, *row):
                return {"plan": trial.plan(), "row": number}
        return None

    def _breaks(
        self, trial: TrialModel, polynomial: EncodedPolynomial, sense: str, limit: float, when: Any
    ) -> bool:
        """Whether some plan of the trial model breaks the row. If so, the model holds it."""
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

    def _objectives_differ(
        self, context: list[EncodedRow], first: EncodedObjective, second: EncodedObjective
    ) -> CaseResult | None:
        """A plan at which the two objectives have different values."""
        code, text = self.case["code"], self.case["text"]
        if code["helpers"] or text["helpers"] or code["rows"] or text["rows"]:
            raise Undecided("the objective has helper variables or rows of its own")
        trial = TrialModel(self, context)
        (ours, sense), (theirs, other_sense) = first, second
        sign = -1 if sense == other_sense else 1
        difference = ours + [[sign * coefficient, factors] for coefficient, factors in theirs]
        values = [trial.expression(ours), trial.expression(theirs)]
        if not self._breaks(trial, difference, "=", 0.0, None):
            return None
        return {"plan": trial.plan(), "values": [tidy(v.getValue()) for v in values]}

    def _optimum(self, reading: EncodedReading, objective: EncodedObjective) -> Optimum:
        polynomial, sense = reading["objective"] or objective
        trial = TrialModel(self, self.others + reading["rows"])
        trial.model.Params.MIPGap = 0
        trial.model.Params.FeasibilityTol = 1e-6
        status = trial.solve(trial.expression(polynomial), -1 if sense == "max" else 1)
        if status == GRB.OPTIMAL:
            return tidy(trial.model.ObjVal)
        if status not in (GRB.INFEASIBLE, GRB.UNBOUNDED):
            raise Undecided
        return "infeasible" if status == GRB.INFEASIBLE else "unbounded"
