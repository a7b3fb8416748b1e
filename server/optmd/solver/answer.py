"""The outcome of a solve, in the script's nouns and units. It is the same for every solver."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from optmd.solver.child.results import Key, Stage, Status
from optmd.solver.child.solution import label_of
from optmd.solver.solvers import DEFAULT_SOLVER


def figure(value: float) -> str:
    """A number for display: two decimals from 100 up, and four significant digits below."""
    if abs(value) >= 100:
        return f"{value:,.2f}".removesuffix(".00")
    return f"{value + 0.0:.4g}"


@dataclass(frozen=True)
class Progress:
    """The state of a solve that is still running."""

    stage: Stage
    seconds: float = 0.0
    objective: float | None = None  # Of the best plan so far.
    gap: float | None = None  # A fraction.


@dataclass(frozen=True)
class Decision:
    """The values of one variable, or of one family of them."""

    name: str
    anchor: str | None
    axes: tuple[str, ...]  # A noun for each part of the key: "housing", "week"; "" if unknown.
    values: Mapping[Key, float]
    binary: bool = False
    unit: str = ""
    about: str = ""


@dataclass(frozen=True, slots=True)
class RowSource:
    """One row of a constraint, or one bound of a variable."""

    anchor: str | None  # None in code that no marker covers.
    line: int  # In the script, from 1; 0 for a row that the script did not add itself.
    where: str  # "day 6, early"; for a bound, the variable: "stock[H20,3]".
    bound: str = ""  # "at most 8"
    unit: str = ""  # The unit of the row or the variable; empty if unknown.


@dataclass(frozen=True, slots=True)
class Slack:
    """The slack and the shadow price of one row."""

    where: str
    slack: float  # 0 where the row binds.
    # What the objective gains from easing the row by 1, or for an equation how it moves when the
    # right side grows by 1. None unless the model is continuous and convex.
    shadow_price: float | None
    equation: bool
    unit: str = ""


@dataclass(frozen=True)
class Tightness:
    """The slacks of one constraint's rows, and how close the tightest is to its limit."""

    anchor: str | None
    line: int
    rows: tuple[Slack, ...]  # Indicator rows that the plan leaves switched off are not here.
    usage: float  # Of the tightest row, from 0 to 1, which is binding.


@dataclass(frozen=True, slots=True)
class Breach:
    """By how much a row is violated. Positive is over its limit; None is not measurable."""

    place: RowSource
    amount: float | None


@dataclass(frozen=True)
class ObjectiveValue:
    """One objective, in its own sense: a profit that the code negates is a profit here."""

    name: str
    anchor: str | None
    value: float | None  # None with no plan.
    sense: Literal["min", "max"] = "min"
    unit: str = ""


@dataclass(frozen=True)
class FeasibilityReport:
    """Whether the user's own plan meets the rules, and its objectives if it does."""

    breaches: tuple[Breach, ...]
    objectives: tuple[float, ...]  # One for each of the answer's; none when it breaks a rule.
    completed: tuple[str, ...]  # Variables that the plan left out, and the solver chose.
    decided: bool = True  # False when time ran out first.

    @property
    def objective(self) -> float | None:
        return self.objectives[0] if self.objectives else None


@dataclass(frozen=True)
class Failure:
    """An exception from the script."""

    anchor: str | None
    line: int  # From 1; 0 when no line of the script is to blame.
    message: str
    redacted: str  # The same with no data values in it: fit for an LLM.


@dataclass(frozen=True)
class Size:
    """The size of the model."""

    variables: int = 0
    constraints: int = 0
    nonlinear: bool = False


@dataclass(frozen=True)
class Answer:
    """Everything that one solve found."""

    status: Status
    objectives: tuple[ObjectiveValue, ...] = ()  # The most important first.
    bound: float | None = None  # No plan has a better objective. Set only where `gap` is.
    gap: float | None = None  # Between the objective and the bound, as a fraction.
    plan: tuple[Decision, ...] = ()
    tightness: tuple[Tightness, ...] = ()  # Each constraint's slacks and shadow prices.
    conflict: tuple[RowSource, ...] = ()  # Infeasible: these cannot all hold.
    smallest_change: tuple[Breach, ...] = ()  # Infeasible: what to relax to allow a plan.
    ray: tuple[RowSource, ...] = ()  # Unbounded: the variables that grow without limit.
    plan_check: FeasibilityReport | None = None  # Of the user's own plan, if one was given.
    failure: Failure | None = None  # Also beside a plan, when the script fails after solving.
    size: Size = Size()
    seconds: float = 0.0
    notes: tuple[str, ...] = ()  # Caveats, as sentences.
    log: str = ""  # The end of what the solver and the script printed.
    interrupted: bool = False  # The user stopped the run.
    inputs: Mapping[str, str] = field(default_factory=dict)  # A digest of each file, by its path.
    solver: str = DEFAULT_SOLVER  # Its key in `solvers.SOLVERS`.

    @property
    def objective(self) -> float | None:
        """The value of the first objective. It is None exactly when there is no plan."""
        return self.objectives[0].value if self.objectives else None

    @property
    def objective_unit(self) -> str:
        return self.objectives[0].unit if self.objectives else ""

    def change_from(self, other: "Answer") -> float | None:
        if self.objective is None or other.objective is None:
            return None
        return round(self.objective - other.objective, 9)

    @property
    def variables(self) -> dict[str, float]:
        return {
            label_of(decision.name, key): value
            for decision in self.plan
            for key, value in decision.values.items()
        }
