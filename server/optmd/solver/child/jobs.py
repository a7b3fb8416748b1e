"""The jobs that optmd sends to the solver's process, as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

# A list of [coefficient, factors]. A factor is a column's number, or [function, polynomials].
EncodedPolynomial = list[Any]
# [polynomial, "<" or ">" or "=", right-hand side, an indicator's (column, value) or None].
EncodedRow = list[Any]
EncodedObjective = tuple[EncodedPolynomial, str]  # With "min" or "max".


class SolveJob(TypedDict):
    """Solve a script's model, and explain the outcome. The result is a SolveResult."""

    text: str
    path: str
    own_modules: bool  # Whether the script may import from its folder.
    blocks: Sequence[tuple[str, int, int]]  # Each block's id, and its first and last line from 1.
    assumed: Sequence[str]  # The blocks that the text does not state.
    time_limit: float
    time_limit_from: Literal["option", "problem", "default"]
    explain_limit: float  # Seconds for each step of finding a conflict, a ray or a violation.
    parameters: Mapping[str, float]  # Named as in `SolverInfo.parameters`.
    changes: Sequence[tuple[str, Sequence[str], Any]]  # What if: a name, its keys and a value.
    files: Mapping[str, str]  # What if: by a data file's name, the path to read in its place.
    plan: Mapping[str, float] | None  # The user's own plan, to be checked.
    exports: Sequence[str]  # Where to write the model.
    unsaved: Mapping[str, str]  # The editor's text of a file, by its path.


class EncodedReading(TypedDict):
    """One version of a block."""

    rows: list[EncodedRow]
    objective: EncodedObjective | None
    columns: list[int]  # All that it uses.
    helpers: list[int]  # The columns that no other block uses.


class CompareCase(TypedDict):
    """The two versions of one block."""

    id: str
    code: EncodedReading
    text: EncodedReading
    matching_helpers: list[tuple[int, int]]  # Paired in order, if both declare them alike.


class CompareJob(TypedDict):
    """Look for a plan that tells two versions of a block apart. The result is a CompareResult."""

    cases: list[CompareCase]
    columns: Sequence[tuple[str, float, float]]  # The script's `vtype`, `lb` and `ub`.
    rows: list[tuple[str, list[EncodedRow]]]  # The rest of the model, by block.
    objective: EncodedObjective | None  # None unless the whole model could be encoded.
    seconds: float  # For each case.
