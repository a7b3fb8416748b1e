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

from optmd.solver.child.gurobi import diagnosis, failure, feasibility_relaxation, licence, overrides
from optmd.solver.child.gurobi.files import Files
from optmd.solver.child.gurobi.labelled import Labelled
from optmd.solver.child.gurobi.recorder import Recorder
from optmd.solver.child.gurobi.results import objectives_of, optional, plan_of, tightness_of
from optmd.solver.child.gurobi.search import Search, Send
from optmd.solver.child.gurobi.sites import sites_by_line

SECONDS_BETWEEN_STOPS = 0.05
STATUS_NAMES = {getattr(GRB.Status, name): name for name in dir(GRB.Status) if name.isupper()}


class Finished(BaseException):
    """Ends the script. Not an Exception, so that the script's own handlers let it pass."""


def perform(job: dict[str, Any], send: Send) -> dict[str, Any]:
    blocks = {line: id for id, first, last in job["blocks"] for line in range(first, last + 1)}
    run = None
    try:
        tree = ast.parse(job["text"], job["path"])
        overrides.rewrite(tree, {change["name"] for change in job["changes"]}, job["files"])
        run = Run(job, Recorder(job["path"], sites_by_line(tree, blocks)), send)
        return run.execute(tree)
    except (overrides.BadOverride, feasibility_relaxation.UnknownVariable) as error:
        return {"refused": str(error)}
    except Exception as error:
        if isinstance(error, gp.GurobiError) and error.errno in licence.LICENCE_ERRORS:
            return licence.refusal(error)
        answer = run.answer if run else {}
        # With no plan, a script that prints one is bound to fail, and that is not news.
        if answer and "plan" not in answer and isinstance(error, AttributeError | gp.GurobiError):
            return answer
        described = failure.describe(error, job["path"], job["text"], blocks)
        return {"status": "error", **answer, "failure": described}


class Run:
    def __init__(self, job: dict[str, Any], recorder: Recorder, send: Send) -> None:
        self.job = job
        self.recorder = recorder
        self.send = send
        self.answer: dict[str, Any] = {}
        self.solves = 0
        self.solved_a_copy = False
        self.search = Search(job, send)
        self.model: gp.Model | None = None  # The one that was last put to the solver.
        self.solving = threading.Lock()

    def execute(self, tree: ast.Module) -> dict[str, Any]:
        path = self.job["path"]
        script = types.ModuleType("__main__")
        script.__file__ = path
        setattr(script, overrides.HOOK, functools.partial(overrides.override, self.job["changes"]))
        # The launcher's module must outlive its place in the table.
        sys.modules["optmd.launcher"], sys.modules["__main__"] = sys.modules["__main__"], script
        sys.argv[:] = [path]
        if self.job["own_modules"]:
            sys.path.insert(0, os.path.dirname(path))
        self._intercept()
        Files(self.job["unsaved"], self.send).install()
        threading.Thread(target=self._stop_when_asked, daemon=True).start()
        try:
            try:
                exec(compile(tree, path, "exec", dont_inherit=True), vars(script))
            except SystemExit as leaving:
                if leaving.code and not self.answer and not hasattr(script, "build_model"):
                    raise RuntimeError(f"the script exits with {leaving.code!r}").with_traceback(
                        leaving.__traceback__
                    ) from None
            if not self.answer:
                self._unsolved_model(script, tree).optimize()
        except Finished:
            pass
        finally:
            # It is the cause of whatever went wrong later, and spoils any plan.
            if error := self.search.callback_error:
                self.answer = {}
                traceback.print_exception(error)
                if not isinstance(error, Exception):
                    left = RuntimeError(f"the callback leaves with {error!r}")
                    error = left.with_traceback(error.__traceback__)
                raise error
        return self.answer

    def _stop_when_asked(self) -> None:
        """Answers with the best plan so far, whatever the script is busy with."""
        self.job["stop"].wait()
        # Asked again and again, since Gurobi forgets a request made just before it starts.
        while not self.solving.acquire(timeout=SECONDS_BETWEEN_STOPS):
            if self.model is not None:
                self.model.terminate()
        self.send({"result": {"status": "interrupted", **self.answer, "interrupted": True}})

    def _unsolved_model(self, script: types.ModuleType, tree: ast.Module) -> gp.Model:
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
                if self.answer.get("status") == "infeasible":
                    raise Finished
                return method(*args, **keywords)

            return stop_if_infeasible

        gp.Model.optimize = intercepted  # type: ignore[method-assign, assignment]
        for name in ("feasRelax", "feasRelaxS"):
            setattr(gp.Model, name, relaxing(getattr(gp.Model, name)))

    def _solve(self, model: gp.Model, optimize: Callable[[], None]) -> None:
        model.update()
        self.solves += 1
        self.answer = {}
        nonlinear_rows = int(optional(model, "NumNLConstrs") or 0)
        rows = model.NumConstrs + model.NumQConstrs + model.NumGenConstrs + nonlinear_rows
        facts = {
            "size": (model.NumVars, rows, bool(model.IsQP or model.IsQCP or nonlinear_rows)),
            "solves": self.solves,
            "lazy": bool(model.Params.LazyConstraints),
        }
        for path in self.job["exports"]:
            Labelled(model, self.recorder).write(path)
        try:
            optimize()
            outcome = self._outcome(Labelled(model, self.recorder))
        except gp.GurobiError as error:
            if error.errno != GRB.ERROR_SIZE_LIMIT_EXCEEDED:
                raise
            outcome = {"status": "size_limit"}
        self.answer = {
            **facts,
            **outcome,
            "objectives": objectives_of(model, self.recorder, "plan" in outcome),
            "script_limit": self.search.script_limit,
            "interrupted": self.job["stop"].is_set(),
        }
        is_over = self.answer["interrupted"] or not self.search.seconds_left()
        if outcome["status"] == "size_limit" or is_over:
            raise Finished

    def _outcome(self, labelled: Labelled) -> dict[str, Any]:
        model, seconds, assumed = labelled.model, self.job["explain_limit"], self.job["assumed"]
        status = STATUS_NAMES[model.Status].lower()
        outcome: dict[str, Any] = {"status": status}
        if status in ("infeasible", "unbounded", "inf_or_unbd"):
            self.search.announce("explaining")
            has_plans = status != "infeasible" and diagnosis.has_plans(labelled, seconds)
            if has_plans:
                outcome = {
                    "status": "unbounded",
                    "growing": diagnosis.runaways_in(labelled, seconds),
                }
            elif has_plans is not None:
                conflict = diagnosis.conflict_in(labelled, seconds)
                remedy = feasibility_relaxation.smallest_change(
                    labelled, conflict, assumed, seconds
                )
                outcome = {"status": "infeasible", "conflict": conflict, "remedy": remedy}
        elif model.SolCount:
            outcome["gap"] = optional(model, "MIPGap")
            outcome["plan"] = plan_of(labelled)
            outcome["tightness"] = tightness_of(labelled)
        if self.job["plan"] is not None:
            self.search.announce("explaining")
            outcome["verdict"] = feasibility_relaxation.judge(
                labelled, self.job["plan"], assumed, seconds
            )
        return outcome
