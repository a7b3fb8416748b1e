"""Runs a script as `python script.py` would, and steps in where it calls `optimize`."""

import ast
import functools
import os
import sys
import threading
import traceback
import types
from collections.abc import Callable
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child import overrides
from optmd.solver.child.gurobi import diagnosis, failure, licence, read_solution
from optmd.solver.child.gurobi.feasibility_relaxation import check_plan, smallest_change
from optmd.solver.child.gurobi.files import FileMonitor
from optmd.solver.child.gurobi.labelled import LabelledModel
from optmd.solver.child.gurobi.recorder import Recorder
from optmd.solver.child.gurobi.search import Search
from optmd.solver.child.gurobi.sites import sites_by_line
from optmd.solver.child.interface import Parent
from optmd.solver.child.jobs import SolveJob
from optmd.solver.child.results import SolveResult, Status

SECONDS_BETWEEN_STOPS = 0.05
STATUSES: dict[int, Status] = {GRB.OPTIMAL: "optimal", GRB.TIME_LIMIT: "time_limit"}
STATUS_NAMES = {getattr(GRB.Status, name): name for name in dir(GRB.Status) if name.isupper()}


class Finished(BaseException):
    """Ends the script. Not an Exception, so that the script's own handlers let it pass."""


def perform(job: SolveJob, parent: Parent) -> SolveResult:
    blocks = {line: id for id, first, last in job["blocks"] for line in range(first, last + 1)}
    run = None
    try:
        tree = ast.parse(job["text"], job["path"])
        overrides.rewrite(tree, {name for name, _, _ in job["changes"]}, job["files"])
        run = ScriptRun(job, Recorder(job["path"], sites_by_line(tree, blocks)), parent)
        return run.execute(tree)
    except Exception as error:
        if isinstance(error, gp.GurobiError) and error.errno in licence.LICENCE_ERRORS:
            raise licence.no_licence(error) from error
        result: SolveResult = run.result if run else {}
        # With no plan, a script that prints one is bound to fail, and that is not news.
        if result and "plan" not in result and isinstance(error, AttributeError | gp.GurobiError):
            return result
        described = failure.describe(error, job["path"], job["text"], blocks)
        return {"status": "error", **result, "failure": described}


class ScriptRun:
    """One run of a script, with the result of its latest `optimize`."""

    def __init__(self, job: SolveJob, recorder: Recorder, parent: Parent) -> None:
        self.job = job
        self.recorder = recorder
        self.parent = parent
        self.result: SolveResult = {}
        self.solves = 0
        self.solved_a_copy = False
        self.search = Search(job, parent)
        self.model: gp.Model | None = None  # The model that was last solved.
        self.solving = threading.Lock()

    def execute(self, tree: ast.Module) -> SolveResult:
        path = self.job["path"]
        script = types.ModuleType("__main__")
        script.__file__ = path
        setattr(script, overrides.HOOK, functools.partial(overrides.override, self.job["changes"]))
        # The launcher's module would be freed if nothing in `sys.modules` held it.
        sys.modules["optmd.launcher"], sys.modules["__main__"] = sys.modules["__main__"], script
        sys.argv[:] = [path]
        if self.job["own_modules"]:
            sys.path.insert(0, os.path.dirname(path))
        self._intercept()
        FileMonitor(self.job["unsaved"], self.parent).install()
        threading.Thread(target=self._stop_when_asked, daemon=True).start()
        try:
            try:
                exec(compile(tree, path, "exec", dont_inherit=True), vars(script))
            except SystemExit as leaving:
                if leaving.code and not self.result and not hasattr(script, "build_model"):
                    raise RuntimeError(f"the script exits with {leaving.code!r}").with_traceback(
                        leaving.__traceback__
                    ) from None
            if not self.result:
                self._unsolved_model(script, tree).optimize()
        except Finished:
            pass
        finally:
            # A callback's error is the cause of any later one, and spoils any plan.
            if error := self.search.callback_error:
                self.result = {}
                traceback.print_exception(error)
                if not isinstance(error, Exception):
                    left = RuntimeError(f"the callback leaves with {error!r}")
                    error = left.with_traceback(error.__traceback__)
                raise error
        return self.result

    def _stop_when_asked(self) -> None:
        """Answers with the best plan so far, whatever the script is busy with."""
        self.parent.stop.wait()
        # Asked again and again, since Gurobi forgets a request made just before it starts.
        while not self.solving.acquire(timeout=SECONDS_BETWEEN_STOPS):
            if self.model is not None:
                self.model.terminate()
        result: SolveResult = {"status": "stopped", **self.result, "interrupted": True}
        self.parent.send({"result": result})

    def _unsolved_model(self, script: types.ModuleType, tree: ast.Module) -> gp.Model:
        """The model of a script that ran to its end and never solved it."""
        built = None
        would_solve = any(getattr(node, "attr", "") == "optimize" for node in ast.walk(tree))
        if hasattr(script, "build_model"):
            built = script.build_model()
        elif would_solve and not self.solved_a_copy:
            # It may have caught its own error and left the model half built.
            raise RuntimeError("the script ends before it reaches optimize(); see what it printed")
        if isinstance(built, gp.Model):
            return built
        if not self.recorder.models:
            raise RuntimeError(
                "the script builds no model; define build_model(), or call optimize()"
            )
        return self.recorder.models[-1]

    def _intercept(self) -> None:
        """Replaces `optimize` and `feasRelax` with versions that go through this run."""
        self.recorder.install()
        optimize = gp.Model.optimize

        def intercepted(model: gp.Model, callback: Any = None, *args: Any, **keywords: Any) -> None:
            models = self.recorder.models

            def call(callback: Any) -> None:
                optimize(model, callback, *args, **keywords)
                if self.search.callback_error:
                    raise Finished

            if not self.recorder.listening:
                return call(self.search.guarded(callback))
            if models and not any(each is model for each in models):
                self.solved_a_copy = True
                return call(self.search.guarded(callback))
            with self.solving:
                self.recorder.listening, self.model = False, model
                try:
                    return self._solve(model, lambda: self.search.run(model, call, callback))
                finally:
                    self.recorder.listening = True

        def relaxing(method: Callable[..., Any]) -> Callable[..., Any]:
            def stop_if_infeasible(*args: Any, **keywords: Any) -> Any:
                # The plan of a relaxed model must not pass for a plan of the problem.
                if self.result.get("status") == "infeasible":
                    raise Finished
                return method(*args, **keywords)

            return stop_if_infeasible

        gp.Model.optimize = intercepted  # type: ignore[method-assign, assignment]
        for name in ("feasRelax", "feasRelaxS"):
            setattr(gp.Model, name, relaxing(getattr(gp.Model, name)))

    def _solve(self, model: gp.Model, optimize: Callable[[], None]) -> None:
        model.update()
        self.solves += 1
        self.result = {}
        size, has_lazy_rows = read_solution.size_of(model), bool(model.Params.LazyConstraints)
        for path in self.job["exports"]:
            LabelledModel(model, self.recorder).write(path)
        try:
            optimize()
            outcome = self._outcome(LabelledModel(model, self.recorder))
        except gp.GurobiError as error:
            if error.errno != GRB.ERROR_SIZE_LIMIT_EXCEEDED:
                raise
            outcome = {"status": "size_limit"}
        self.result = {
            **outcome,
            "size": size,
            "objectives": read_solution.objectives_of(model, self.recorder, "plan" in outcome),
            "interrupted": self.parent.stop.is_set(),
            "solves": self.solves,
            "has_lazy_rows": has_lazy_rows,
            "script_time_limit": self.search.script_limit,
        }
        is_over = self.result["interrupted"] or not self.search.seconds_left()
        if outcome["status"] == "size_limit" or is_over:
            raise Finished

    def _outcome(self, labelled: LabelledModel) -> SolveResult:
        model, seconds, assumed = labelled.model, self.job["explain_limit"], self.job["assumed"]
        outcome: SolveResult = {"status": STATUSES.get(model.Status, "stopped")}
        if model.Status in (GRB.INFEASIBLE, GRB.UNBOUNDED, GRB.INF_OR_UNBD):
            self.search.announce("explaining")
            feasible = model.Status != GRB.INFEASIBLE and diagnosis.is_feasible(labelled, seconds)
            if feasible:
                outcome = {"status": "unbounded", "ray": diagnosis.ray_in(labelled, seconds)}
            elif feasible is not None:
                conflict = diagnosis.conflict_in(labelled, seconds)
                change = smallest_change(labelled, conflict, assumed, seconds)
                outcome = {"status": "infeasible", "conflict": conflict, "smallest_change": change}
            elif model.Status == GRB.UNBOUNDED:
                outcome = {"status": "unbounded"}
        elif model.SolCount:
            outcome["plan"] = read_solution.plan_of(labelled)
            outcome["constraints"] = read_solution.constraints_of(labelled)
            outcome["gap"] = read_solution.optional(model, "MIPGap")
            if outcome["gap"] is not None:
                outcome["bound"] = read_solution.optional(model, "ObjBound")
        if outcome["status"] == "stopped":
            outcome["stop_reason"] = STATUS_NAMES[model.Status]
        if self.job["plan"] is not None:
            self.search.announce("explaining")
            outcome["plan_check"] = check_plan(labelled, self.job["plan"], assumed, seconds)
        return outcome
