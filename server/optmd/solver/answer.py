"""What a solve found, as values that every front renders."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Status = Literal[
    "optimal",
    "infeasible",
    "unbounded",
    "time_limit",
    "size_limit",  # The licence does not allow a model this large.
    "stopped",  # By the user, by another limit that the script sets, or by numerical trouble.
    "error",
]
Key = tuple[str | int | float, ...]


def label_of(name: str, key: Key) -> str:
    """How one variable is named in JSON and in messages: `make[H20,3]`."""
    return f"{name}[{','.join(map(str, key))}]" if key else name


def figure(value: float) -> str:
    """To the cent where it is large, and to four digits where it is small."""
    if abs(value) >= 100:
        return f"{value:,.2f}".removesuffix(".00")
    return f"{value + 0.0:.4g}"


@dataclass(frozen=True)
class Progress:
    stage: Literal["building", "solving", "explaining"]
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
    unit: str = ""  # That of the row's code, or of the variable; empty if unknown.


@dataclass(frozen=True, slots=True)
class Slack:
    where: str
    slack: float  # 0 where the row binds.
    # What the objective gains from easing the row by 1, or for an equation how it moves when the
    # right side grows by 1. None unless the model is continuous and convex.
    shadow_price: float | None
    equation: bool
    unit: str = ""


@dataclass(frozen=True)
class Tightness:
    """How hard the plan presses on one constraint."""

    anchor: str | None
    line: int
    rows: tuple[Slack, ...]  # Indicator rows that the plan leaves switched off are not here.
    usage: float  # Of the tightest row, from 0 to 1, which is binding.

    @property
    def binding(self) -> tuple[Slack, ...]:
        return tuple(row for row in self.rows if not row.slack)


@dataclass(frozen=True, slots=True)
class Breach:
    """By how much a row must give way. Positive is over its limit; None is not measurable."""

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
    """How the user's own plan fares."""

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
    variables: int = 0
    constraints: int = 0
    nonlinear: bool = False


@dataclass(frozen=True)
class Answer:
    status: Status
    objectives: tuple[ObjectiveValue, ...] = ()  # The most important first.
    gap: float | None = None  # How far the best possible may lie from it, as a fraction.
    plan: tuple[Decision, ...] = ()
    tightness: tuple[Tightness, ...] = ()
    conflict: tuple[RowSource, ...] = ()  # Infeasible: these cannot all hold.
    remedy: tuple[Breach, ...] = ()  # Infeasible: the smallest change that allows a plan.
    growing: tuple[RowSource, ...] = ()  # Unbounded: the variables that run away, with no bound.
    verdict: FeasibilityReport | None = None
    failure: Failure | None = None  # Also beside a plan, when the script fails after solving.
    size: Size = Size()
    seconds: float = 0.0
    notes: tuple[str, ...] = ()  # Caveats, as sentences.
    log: str = ""  # The end of what Gurobi and the script printed.
    interrupted: bool = False  # The user stopped the run.
    inputs: Mapping[str, str] = field(default_factory=dict)  # A digest of each file, by its path.

    @property
    def objective(self) -> float | None:
        """The value of the first. Set exactly when there is a plan."""
        return self.objectives[0].value if self.objectives else None

    @property
    def objective_anchor(self) -> str | None:
        return self.objectives[0].anchor if self.objectives else None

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
