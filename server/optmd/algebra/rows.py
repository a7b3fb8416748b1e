"""The tree expanded on its data: the columns and rows that Gurobi would build."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from optmd.algebra.polynomial import Polynomial, Var


class ModelColumn(NamedTuple):
    var: Var
    vtype: str
    lb: float
    ub: float
    obj: float


@dataclass(frozen=True, slots=True)
class Row:
    """`body sense rhs`, with the variables on the left and the constant on the right.

    A range is two rows, and a bound set by `.UB =` is one. An SOS is a row whose body is a
    single `Applied` term and whose sense is "holds".
    """

    body: Polynomial
    sense: Literal["<=", ">=", "==", "holds"]
    rhs: float
    indices: Mapping[str, Any]  # The value of each for-all index, by its spelling.
    when: tuple[Var, int] | None = None  # An indicator's switch and setting.
