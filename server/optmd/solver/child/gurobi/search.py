"""One call of `optimize`: its time limit, its progress, and errors in the script's callback."""

import functools
import time
from collections.abc import Callable
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child.gurobi.read_solution import optional
from optmd.solver.child.interface import Parent
from optmd.solver.child.jobs import SolveJob
from optmd.solver.child.results import Stage

SECONDS_BETWEEN_REPORTS = 0.25
# Gurobi calls a plan optimal within 0.01% of the best. Most models reach the best itself with this
# much more work. Unlike seconds, work units give the same plan on every run.
WORK_FOR_THE_EXACT_OPTIMUM = 0.2
# A script that sets one of these has chosen when to stop, so its gap is left as it is.
STOPPING_RULES = (
    "MIPGap", "MIPGapAbs", "NodeLimit", "SolutionLimit", "IterationLimit", "WorkLimit",
    "BestObjStop", "BestBdStop", "Cutoff", "PoolSearchMode",
)  # fmt: skip


class Search:
    def __init__(self, job: SolveJob, parent: Parent) -> None:
        self.job = job
        self.parent = parent
        self.started = self.reported = time.monotonic()
        self.allowed = float(job["time_limit"])
        self.script_limit: float | None = (
            None  # The script's time limit, if it is the one in force.
        )
        self.callback_error: BaseException | None = None

    def seconds_left(self) -> float:
        return max(0.0, self.allowed - (time.monotonic() - self.started))

    def announce(
        self, stage: Stage, objective: float | None = None, gap: float | None = None
    ) -> None:
        self.reported = time.monotonic()
        seconds = self.reported - self.started
        self.parent.send(
            {"progress": {"stage": stage, "seconds": seconds, "objective": objective, "gap": gap}}
        )

    def guarded(self, callback: Any) -> Any:
        """Wraps the script's callback so that an error in it ends the search.

        gurobipy would print the error and search on, without the rows that the callback adds.
        """

        def call(model: gp.Model, where: int) -> None:
            try:
                if not self.callback_error:
                    callback(model, where)
            except BaseException as error:
                self.callback_error = self.callback_error or error
            if self.callback_error:
                model.terminate()

        return None if callback is None else call

    def run(self, model: gp.Model, optimize: Callable[[Any], None], callback: Any) -> None:
        for name, value in self.job["parameters"].items():
            model.setParam(name, value)
        own_limit = model.Params.TimeLimit
        watcher = functools.partial(self._watch, self.guarded(callback))
        try:
            model.Params.TimeLimit = self._time_limit(own_limit)
            self.announce("solving")
            optimize(watcher)
            if callback is None and self._may_improve(model):
                self._close_gap(model, lambda: optimize(watcher))
        finally:
            model.Params.TimeLimit = own_limit

    def _time_limit(self, own: float) -> float:
        """The limit for this search. The script's own beats a default, but not the problem's."""
        origin = self.job["time_limit_from"]
        is_own = origin != "problem" and own <= self.seconds_left()
        if origin == "default" and own < GRB.INFINITY:
            is_own = True
            self.allowed += own
            self.parent.send({"more_seconds": own})
        self.script_limit = own if is_own else None
        return own if is_own else self.seconds_left()

    def _may_improve(self, model: gp.Model) -> bool:
        """Whether the search stopped only because it came within Gurobi's default gap."""
        if not model.IsMIP or model.Status != GRB.OPTIMAL or "MIPGap" in self.job["parameters"]:
            return False
        settings = map(model.getParamInfo, STOPPING_RULES)
        if any(value != usual for *_, value, _, _, usual in settings):
            return False
        # With several objectives Gurobi tells no gap, and starts each search afresh.
        if model.IsMultiObj:
            return model.Work < WORK_FOR_THE_EXACT_OPTIMUM
        return bool(optional(model, "MIPGap"))

    def _close_gap(self, model: gp.Model, optimize: Callable[[], None]) -> None:
        parameters = model.Params
        usual = parameters.MIPGap, parameters.WorkLimit
        parameters.MIPGap, parameters.WorkLimit = 0, WORK_FOR_THE_EXACT_OPTIMUM
        try:
            optimize()
        finally:
            parameters.MIPGap, parameters.WorkLimit = usual
        if model.Status != GRB.OPTIMAL:
            optimize()  # The plan is within the usual gap, so this only restores the status.

    def _watch(self, callback: Any, model: gp.Model, where: int) -> None:
        if callback:
            callback(model, where)
        if time.monotonic() - self.reported < SECONDS_BETWEEN_REPORTS:
            return
        if where == GRB.Callback.MIP and model.cbGet(GRB.Callback.MIP_SOLCNT):
            best, bound = model.cbGet(GRB.Callback.MIP_OBJBST), model.cbGet(GRB.Callback.MIP_OBJBND)
            known = best and abs(bound) < GRB.INFINITY
            self.announce("solving", objective=best, gap=abs(1 - bound / best) if known else None)
        elif where in (GRB.Callback.MIP, GRB.Callback.SIMPLEX, GRB.Callback.BARRIER):
            self.announce("solving")
