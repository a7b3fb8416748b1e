"""A Gurobi model whose columns, rows and bounds know where they came from."""

import copy
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import gurobipy as gp
from gurobipy import GRB

from optmd.solver.child.gurobi.recorder import UNKNOWN, Recorder, RowOrigin
from optmd.solver.child.results import Key, RowLocation
from optmd.solver.child.solution import label_of


class RowKind(NamedTuple):
    """Gurobi's names for one kind of row."""

    listing: str  # The method that lists them.
    name: str  # The attribute that holds a row's name.
    in_conflict: str  # The attribute that says whether a row is in the IIS.


KINDS = {
    "linear": RowKind("getConstrs", "ConstrName", "IISConstr"),
    "quadratic": RowKind("getQConstrs", "QCName", "IISQConstr"),
    "general": RowKind("getGenConstrs", "GenConstrName", "IISGenConstr"),
    "nonlinear": RowKind("getNLConstrs", "NLCName", "IISNLConstr"),
    "sos": RowKind("getSOSs", "", "IISSOS"),
}
SIDES: dict[str, Literal["lower", "upper", "whole"]] = {
    "LB": "lower",
    "UB": "upper",
    "whole": "whole",
}
LONGEST_NAME = 240  # Gurobi stops at 255.


class LabelledVariable(NamedTuple):
    name: str
    origin: RowOrigin
    key: Key

    @property
    def label(self) -> str:
        return label_of(self.name, self.key)


class Relation(NamedTuple):
    """A row as `body sense limit`. An indicator's row holds only if its switch has the value."""

    body: Any
    sense: str
    limit: float
    switch: tuple[gp.Var, int] | None = None


class LabelledModel:
    def __init__(self, model: gp.Model, recorder: Recorder) -> None:
        model.update()
        self.model = model
        self.columns: dict[int, LabelledVariable] = {}
        self.ranges: dict[int, int] = {}  # Gurobi's own variable for each range, by row.
        self.bounds: dict[tuple[int, str], RowOrigin] = {}  # Bounds set after the declaration.
        origins = recorder.origins()
        seen: Counter[tuple[str, Key]] = Counter()
        for position, variable in enumerate(model.getVars()):
            origin = origins.get(id(variable), UNKNOWN)
            if origin is UNKNOWN and variable.VarName.startswith("Rg"):
                self.ranges[model.getCol(variable).getConstr(0).index] = position
                continue
            _, key = origin.indices()
            name = _family_name(origin, key) or variable.VarName
            seen[name, key] += 1
            if seen[name, key] > 1:
                name = f"{name}#{seen[name, key]}"
            self.columns[position] = LabelledVariable(name, origin, key)
            for side in ("LB", "UB"):
                if (id(variable), side) in recorder.bounds:
                    self.bounds[position, side] = recorder.bounds[id(variable), side]
        self.origins = {
            kind: [origins.get(id(row), UNKNOWN) for row in self._rows_of_kind(kind)]
            for kind in KINDS
        }

    def _rows_of_kind(self, kind: str) -> list[Any]:
        # Before version 14, nonlinear rows are general constraints.
        listing = getattr(type(self.model), KINDS[kind].listing, None)
        return listing(self.model) if listing else []

    def rows(self) -> Iterator[tuple[str, Any, RowOrigin]]:
        for kind, origins in self.origins.items():
            for row, origin in zip(self._rows_of_kind(kind), origins, strict=False):
                yield kind, row, origin

    def copy(self, seconds: float) -> "LabelledModel":
        """A copy to experiment on, which prints nothing and has only a time limit."""
        copied = copy.copy(self)
        copied.model = self.model.copy()
        copied.model.Params.OutputFlag = 0
        copied.model.Params.TimeLimit = seconds
        for limit in ("Cutoff", "SolutionLimit", "NodeLimit", "BestObjStop", "BestBdStop"):
            copied.model.setParam(limit, "default")
        return copied

    def drop_objective(self) -> None:
        self.model.NumObj = 0
        self.model.update()
        self.model.setObjective(0.0, GRB.MINIMIZE)

    def relation(self, kind: str, row: Any) -> Relation | None:
        """The row's parts. None for an SOS, or a definition such as `y = max(a, b)`."""
        if kind == "linear":
            return Relation(self.model.getRow(row), row.Sense, row.RHS)
        if kind == "quadratic":
            return Relation(self.model.getQCRow(row), row.QCSense, row.QCRHS)
        if kind == "general" and row.GenConstrType == GRB.GENCONSTR_INDICATOR:
            switch, setting, body, sense, limit = self.model.getGenConstrIndicator(row)
            return Relation(body, sense, limit, (switch, int(setting)))
        return None

    def bound(self, position: int, side: str, value: float | None) -> RowLocation:
        """The location of a variable's "LB" or "UB", or with "whole" of its integrality."""
        column = self.columns[position]
        location = location_of(self.bounds.get((position, side), column.origin))
        location["bound"] = {
            "variable": column.label,
            "symbol": column.origin.call.site.target,
            "side": SIDES[side],
            "value": value,
        }
        return location

    def write(self, path: str) -> None:
        """Exports with names that survive: LP merges `a b` with `a_b`, and is not Unicode."""
        copied = self.copy(0)
        taken: Counter[str] = Counter()

        def safe(name: str) -> str:
            letters = unicodedata.normalize("NFKD", name)
            bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
            name = re.sub(r"[^A-Za-z0-9_,.\[\]]", "_", bare)[:LONGEST_NAME]
            name = name if re.match(r"[A-Za-z_]", name) else f"_{name}"
            taken[name] += 1
            return name if taken[name] == 1 else f"{name}#{taken[name]}"

        for position, variable in enumerate(copied.model.getVars()):
            column = self.columns.get(position)
            variable.VarName = safe(column.label if column else f"range{position}")
        for kind, row, origin in copied.rows():
            if KINDS[kind].name:
                name = origin.call.site.block or origin.call.name.partition("[")[0] or "row"
                row.setAttr(KINDS[kind].name, safe(label_of(name, origin.indices()[1])))
        copied.model.write(path)


def add_row(model: gp.Model, relation: Relation) -> None:
    body, sense, limit, switch = relation
    if switch:
        model.addGenConstrIndicator(switch[0], bool(switch[1]), body, sense, limit)
    elif isinstance(body, gp.QuadExpr):
        model.addQConstr(body, sense, limit)
    else:
        model.addLConstr(body, sense, limit)


def location_of(origin: RowOrigin) -> RowLocation:
    axes, key = origin.indices()
    site = origin.call.site
    named = [(axis.name, axis.over) for axis in axes]
    return {"block": site.block, "line": site.line, "axes": named, "key": key, "bound": None}


def _family_name(origin: RowOrigin, key: Key) -> str:
    given, target = origin.call.name, origin.call.site.target
    if key and "[" in given:
        return given.partition("[")[0]
    # In a loop, `name=` differs from one variable to the next.
    return (target or given) if origin.call.key else (given or target)
