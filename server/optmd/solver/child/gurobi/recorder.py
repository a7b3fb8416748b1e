"""Notes which line of the script adds each variable, row and bound, by wrapping gurobipy."""

import functools
import sys
from collections.abc import Callable, Iterator
from numbers import Integral, Real
from types import FrameType
from typing import Any, NamedTuple

import gurobipy as gp

from optmd.solver.child.gurobi.sites import IndexSet, Site
from optmd.solver.child.results import Key

QUADRATIC_RANGE = "gurobipy drops the lower bound of a quadratic range; write two constraints"


class RecordedCall(NamedTuple):
    """One call to gurobipy."""

    site: Site
    name: str  # Its `name=`.
    axes: tuple[IndexSet, ...]  # The loops around it.
    key: tuple[Any, ...]  # The values of their indices.


class RowOrigin(NamedTuple):
    """The call that made a variable, a row or a bound, and which of its results this is."""

    call: RecordedCall
    key: Any = ()  # Within the call, as gurobipy gave it.

    def indices(self) -> tuple[tuple[IndexSet, ...], Key]:
        """The subscripts, each with its index set: first the loops', then the call's own."""
        site, _, axes, key = self.call
        own = self.key if isinstance(self.key, tuple) else (self.key,)
        named = site.own if len(site.own) == len(own) else (IndexSet("", ""),) * len(own)
        pairs = [
            (axis if len(parts) == 1 else IndexSet("", ""), part)
            for axis, value in zip(axes + named, key + own, strict=True)
            if axis.labels
            for parts in [_as_key(value)]
            for part in parts
        ]
        return tuple(axis for axis, _ in pairs), tuple(part for _, part in pairs)


UNKNOWN = RowOrigin(RecordedCall(Site(), "", (), ()))


def _as_key(value: Any) -> Key:
    """A label as subscripts that JSON can hold; none for a list, a table's row or a variable."""
    if isinstance(value, str | int):
        return (value,)
    if isinstance(value, Real):
        return (int(float(value)) if isinstance(value, Integral) else float(value),)
    if isinstance(value, tuple):
        return tuple(part for item in value for part in _as_key(item))
    if hasattr(value, "__len__") or type(value).__module__.startswith("gurobipy"):
        return ()
    return (str(value).removesuffix(" 00:00:00"),)


class Recorder:
    """Wraps gurobipy's methods, and keeps a record of the script's calls to them."""

    def __init__(self, filename: str, sites: dict[int, Site]) -> None:
        self.filename = filename
        self.sites = sites
        self.models: list[gp.Model] = []  # Each model that the script adds to, the latest last.
        self.objectives: dict[tuple[int, int], Site] = {}  # By the model's `id`, and their index.
        self.listening = True
        self.bounds: dict[tuple[int, str], RowOrigin] = {}  # By the variable's `id`, and LB or UB.
        self._calls: list[tuple[RecordedCall, Any]] = []  # Each with the value it returned.

    def origins(self) -> dict[int, RowOrigin]:
        """The origin of each variable and row, by its `id`."""
        return {
            id(part): RowOrigin(call, key)
            for call, made in self._calls
            for key, part in _members(made)
        }

    def install(self) -> None:
        assign = gp.Var.__setattr__

        def set_attribute(variable: gp.Var, name: str, value: Any) -> None:
            assign(variable, name, value)
            if len(name) == 2 and self.listening and name.upper() in ("LB", "UB"):
                self.bounds[id(variable), name.upper()] = RowOrigin(
                    self._current_call(sys._getframe(1), "")
                )

        add_variables = gp.Model.addVars

        @functools.wraps(add_variables)
        def add_many(*args: Any, **keywords: Any) -> Any:
            # gurobipy sets attributes on each new variable, and the hook would slow that down.
            gp.Var.__setattr__ = assign  # type: ignore[method-assign]
            try:
                return add_variables(*args, **keywords)
            finally:
                gp.Var.__setattr__ = set_attribute  # type: ignore[method-assign, assignment]

        gp.Var.__setattr__ = set_attribute  # type: ignore[method-assign, assignment]
        gp.Model.addVars = add_many  # type: ignore[method-assign]
        for name in dir(gp.Model):
            if name.startswith(("add", "setObjective", "setMObjective", "setNLObj")):
                setattr(gp.Model, name, self._recording(getattr(gp.Model, name)))

    def _recording(self, method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def recorded(model: gp.Model, *args: Any, **keywords: Any) -> Any:
            made = method(model, *args, **keywords)
            if isinstance(made, gp.QConstr) and method.__name__ == "addRange":
                raise ValueError(QUADRATIC_RANGE)
            caller = sys._getframe(1)
            # gurobipy has no Python frames, so a call from this wrapper is one of its own.
            if not self.listening or caller.f_globals is globals():
                return made
            if not self.models or self.models[-1] is not model:
                self.models.append(model)
            name = keywords.get("name")
            call = self._current_call(caller, name if isinstance(name, str) else "")
            if method.__name__ == "setObjectiveN":
                index = args[1] if len(args) > 1 else keywords["index"]
                self.objectives[id(model), index] = call.site
            elif method.__name__.startswith("set"):
                self.objectives[id(model), 0] = call.site
            # A copy, since the script may change the dictionary that it is given.
            self._calls.append((call, dict(made) if isinstance(made, dict) else made))
            return made

        return recorded

    def _current_call(self, frame: FrameType | None, name: str) -> RecordedCall:
        """Finds the innermost line that lies in a block, so a helper's rows go to its caller."""
        chosen: tuple[Site, FrameType] | None = None
        while frame:
            site = frame.f_code.co_filename == self.filename and self.sites.get(frame.f_lineno)
            if site and (site.block or not chosen):
                chosen = site, frame
                if site.block:
                    break
            frame = frame.f_back
        if not chosen:
            return UNKNOWN.call
        site, frame = chosen
        if not site.loops:
            return RecordedCall(site, name, (), ())
        values = frame.f_locals
        if frame.f_code.co_name.endswith(("comp>", "genexpr>")) and frame.f_back:
            values = {**frame.f_back.f_locals, **values}
        # From Python 3.13, a comprehension at the top of a file has only its own names as locals.
        key = [values.get(a.name, frame.f_globals.get(a.name, ())) for a in site.loops]
        return RecordedCall(site, name, site.loops, tuple(key))


def _members(made: Any, key: Key = ()) -> Iterator[tuple[Any, Any]]:
    """Each variable or row in what a call returned, with its key."""
    if isinstance(made, dict):
        yield from made.items()
    elif isinstance(made, list):
        for position, item in enumerate(made):
            yield from _members(item, (*key, position))
    elif hasattr(type(made), "tolist"):
        yield from _members(made.tolist())
    elif made is not None:
        yield key, made
