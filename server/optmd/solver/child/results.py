"""What every solver sends back from its process, as JSON. Nothing here is particular to one.

`solver/decode.py` adds the script's nouns and units to a SolveResult, which gives an Answer.
"""

from collections.abc import Sequence
from typing import Literal, TypedDict

Status = Literal[
    "optimal",
    "infeasible",
    "unbounded",
    "time_limit",
    "size_limit",  # The licence does not allow a model this large.
    "stopped",  # By the user, by another limit that the script sets, or by numerical trouble.
    "error",  # The script raised an exception before it solved.
]
Stage = Literal["building", "solving", "explaining"]
Key = tuple[str | int | float, ...]  # The subscripts of one variable or row.
Axes = Sequence[tuple[str, str]]  # For each subscript, its index and its index set: ("d", "days").
Side = Literal["code", "text"]
Optimum = float | str  # Or "infeasible", or "unbounded".


class VariableBound(TypedDict):
    variable: str  # "stock[H20,3]"
    symbol: str  # The script's name for the variable's family.
    side: Literal["lower", "upper", "whole"]  # "whole" stands for its integrality.
    value: float | None  # None where the bound is missing.


class RowLocation(TypedDict):
    """Where a row, or a bound of a variable, comes from."""

    block: str | None  # None in code that no marker covers.
    line: int  # From 1; 0 for a row that the script did not add itself.
    axes: Axes
    key: Key
    bound: VariableBound | None  # None for a row.


# By how much a row is exceeded: positive is over its limit, and None is not measurable.
Violation = tuple[RowLocation, float | None]


class ObjectiveResult(TypedDict):
    index: int  # As the script numbers it; 0 for the only one.
    block: str | None
    name: str
    maximised: bool
    value: float | None  # Without its weight; None with no plan.


class VariableResult(TypedDict):
    """The values of one variable, or of one family of them."""

    name: str
    symbol: str  # The script's name for it.
    block: str | None
    axes: Axes
    binary: bool
    values: list[tuple[Key, float]]


class RowResult(TypedDict):
    location: RowLocation
    slack: float  # Never negative, and exactly 0 where the row binds.
    shadow_price: float | None  # As in `answer.Slack`.
    equation: bool


class ConstraintResult(TypedDict):
    """The rows of one block. `solution.constraint_results` makes these from raw slacks."""

    rows: list[RowResult]
    usage: float  # Of the tightest row, from 0 to 1, which is binding.


class PlanCheckResult(TypedDict):
    """Whether the user's own plan is feasible."""

    violations: list[Violation]
    values: list[float]  # Each objective's, by its index; empty unless the plan is feasible.
    completed: list[str]  # Variables that the plan left out, and the solver chose.
    decided: bool  # False when time ran out first.


class ScriptError(TypedDict):
    """As `answer.Failure`."""

    anchor: str | None
    line: int
    message: str
    redacted: str


class ModelSize(TypedDict):
    variables: int
    constraints: int
    nonlinear: bool


class SolveResult(TypedDict, total=False):
    """The outcome of a SolveJob. `status` is always there, and the rest where it applies."""

    status: Status
    stop_reason: str  # For "stopped", the solver's own word for why. It is only ever shown.
    size: ModelSize
    objectives: list[ObjectiveResult]  # The most important first.
    # With a plan:
    plan: list[VariableResult]
    constraints: list[ConstraintResult]
    bound: float | None  # No plan has a better objective. None for a convex continuous model.
    gap: float | None  # Between the objective and the bound, as a fraction of the objective.
    # If infeasible:
    conflict: list[RowLocation]  # An irreducible infeasible subsystem; empty if none was found.
    smallest_change: list[Violation]  # A feasibility relaxation.
    # If unbounded:
    ray: list[RowLocation]  # The missing bound of each variable that grows without limit.
    # If the job has a plan to check:
    plan_check: PlanCheckResult
    # About the run:
    interrupted: bool  # The user stopped it.
    failure: ScriptError
    solves: int  # How often the script solved. This is the result of the last time.
    has_lazy_rows: bool  # A callback may add rows that `plan_check` did not see.
    script_time_limit: float | None  # Set if the script's own limit was the one in force.


class CaseResult(TypedDict, total=False):
    """The outcome of one CompareCase. `verdict` is always there."""

    verdict: Literal["equivalent", "different", "undecided"]
    reason: str  # Why it is undecided.
    given_others: bool  # They agree only on the plans that meet the other rules.
    plan: list[tuple[int, float]]  # A counterexample: each column's number and value.
    allowed_by: Side
    row: int | None  # Which of the other side's rows the plan breaks, if that is known.
    values: list[float]  # For objectives, their values at the plan; the code's comes first.
    optima: list[Optimum]  # Of the whole model with each version; the code's comes first.


CompareResult = list[CaseResult]


class LicenceResult(TypedDict):
    version: str  # The solver's.
    python: str  # The interpreter's version.
    size_limited: bool
    expires: str  # As YYYY-MM-DD; empty for never.
    server: str  # A compute or token server, if one is set up.
    licence_file: str  # If the environment names one.


class ProgressUpdate(TypedDict):
    stage: Stage
    seconds: float
    objective: float | None  # Of the best plan so far.
    gap: float | None


class FileAccess(TypedDict):
    path: str
    how: str  # "read", "written", "listed", or "unsaved" if it was read from the editor.
    modified: int | None  # The file's time of change, in nanoseconds.


class ChildMessage(TypedDict, total=False):
    """One line from the process. It has one key, and the last three end the job."""

    progress: ProgressUpdate
    file: FileAccess
    more_seconds: float  # The script has a time limit of its own, so the deadline moves.
    result: SolveResult | CompareResult | LicenceResult
    not_installed: str
    bad_request: str
