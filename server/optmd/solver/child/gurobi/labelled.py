"""A Gurobi model whose columns, rows and bounds know where they came from."""

import copy
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child.gurobi.recorder import UNKNOWN, CallSite, Key, Recorder
from optmd.solver.child.gurobi.sites import IndexSet

# For each kind of row: how to list them, their name and their flag in a conflict.
KINDS = {
    "linear": ("getConstrs", "ConstrName", "IISConstr"),
    "quadratic": ("getQConstrs", "QCName", "IISQConstr"),
    "general": ("getGenConstrs", "GenConstrName", "IISGenConstr"),
    "nonlinear": ("getNLConstrs", "NLCName", "IISNLConstr"),
    "sos": ("getSOSs", "", "IISSOS"),
}
LONGEST_NAME = 240  # Gurobi stops at 255.


class LabelledVariable(NamedTuple):
    name: str
    origin: CallSite
    axes: tuple[IndexSet, ...]
    key: Key

    @property
    def label(self) -> str:
        return f"{self.name}[{','.join(map(str, self.key))}]" if self.key else self.name


class Relation(NamedTuple):
    body: Any
    sense: str
    limit: float
    switch: tuple[gp.Var, int] | None = None


class Labelled:
    def __init__(self, model: gp.Model, recorder: Recorder) -> None:
        model.update()
        self.model = model
        self.columns: dict[int, LabelledVariable] = {}
        self.ranges: dict[int, int] = {}  # Gurobi's own variable for each range, by row.
        self.bounds: dict[tuple[int, str], CallSite] = {}  # Those set after the declaration.
        origins = recorder.origins()
        seen: Counter[tuple[str, Key]] = Counter()
        for position, variable in enumerate(model.getVars()):
            origin = origins.get(id(variable), UNKNOWN)
            if origin is UNKNOWN and variable.VarName.startswith("Rg"):
                self.ranges[model.getCol(variable).getConstr(0).index] = position
                continue
            axes, key = origin.indices()
            name = _family(origin, key) or variable.VarName
            seen[name, key] += 1
            if seen[name, key] > 1:
                name = f"{name}#{seen[name, key]}"
            self.columns[position] = LabelledVariable(name, origin, axes, key)
            for side in ("LB", "UB"):
                if (id(variable), side) in recorder.bounds:
                    self.bounds[position, side] = recorder.bounds[id(variable), side]
        self.origins = {
            kind: [origins.get(id(row), UNKNOWN) for row in self._parts(kind)] for kind in KINDS
        }

    def _parts(self, kind: str) -> list[Any]:
        # Before version 14, nonlinear rows are general constraints.
        listing = getattr(type(self.model), KINDS[kind][0], None)
        return listing(self.model) if listing else []

    def rows(self) -> Iterator[tuple[str, Any, CallSite]]:
        for kind, origins in self.origins.items():
            for row, origin in zip(self._parts(kind), origins, strict=False):
                yield kind, row, origin

    def copy(self, seconds: float) -> "Labelled":
        """A quiet one to experiment on."""
        twin = copy.copy(self)
        twin.model = self.model.copy()
        twin.model.Params.OutputFlag = 0
        twin.model.Params.TimeLimit = seconds
        for limit in ("Cutoff", "SolutionLimit", "NodeLimit", "BestObjStop", "BestBdStop"):
            twin.model.setParam(limit, "default")
        return twin

    def drop_objective(self) -> None:
        self.model.NumObj = 0
        self.model.update()
        self.model.setObjective(0.0, GRB.MINIMIZE)

    def relation(self, kind: str, row: Any) -> Relation | None:
        """None for rows that only define a variable, such as `y = max(a, b)`, and for an SOS."""
        if kind == "linear":
            return Relation(self.model.getRow(row), row.Sense, row.RHS)
        if kind == "quadratic":
            return Relation(self.model.getQCRow(row), row.QCSense, row.QCRHS)
        if kind == "general" and row.GenConstrType == GRB.GENCONSTR_INDICATOR:
            switch, setting, body, sense, limit = self.model.getGenConstrIndicator(row)
            return Relation(body, sense, limit, (switch, int(setting)))
        return None

    def bound(self, position: int, side: str, value: float | None) -> dict[str, Any]:
        column = self.columns[position]
        origin = self.bounds.get((position, side), column.origin)
        variable = {"variable": column.label, "symbol": column.origin.source.site.target}
        return {**place(origin), **variable, "side": side, "value": value}

    def write(self, path: str) -> None:
        """With names that survive the file: LP merges `a b` with `a_b`, and is not Unicode."""
        twin = self.copy(0)
        taken: Counter[str] = Counter()

        def safe(name: str) -> str:
            letters = unicodedata.normalize("NFKD", name)
            bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
            name = re.sub(r"[^A-Za-z0-9_,.\[\]]", "_", bare)[:LONGEST_NAME]
            name = name if re.match(r"[A-Za-z_]", name) else f"_{name}"
            taken[name] += 1
            return name if taken[name] == 1 else f"{name}#{taken[name]}"

        for position, variable in enumerate(twin.model.getVars()):
            column = self.columns.get(position)
            variable.VarName = safe(column.label if column else f"range{position}")
        for kind, row, origin in twin.rows():
            if KINDS[kind][1]:
                name = origin.source.site.block or origin.source.name.partition("[")[0] or "row"
                row.setAttr(
                    KINDS[kind][1], safe(LabelledVariable(name, origin, *origin.indices()).label)
                )
        twin.model.write(path)


def place(origin: CallSite) -> dict[str, Any]:
    axes, key = origin.indices()
    site = origin.source.site
    return {"block": site.block, "line": site.line, "axes": [a[:2] for a in axes], "key": key}


def _family(origin: CallSite, key: Key) -> str:
    given, target = origin.source.name, origin.source.site.target
    if key and "[" in given:
        return given.partition("[")[0]
    # In a loop, `name=` differs from one variable to the next.
    return (target or given) if origin.source.key else (given or target)
