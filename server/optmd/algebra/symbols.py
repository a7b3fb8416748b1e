"""The symbol table: the statement, role and unit behind each name in a tree."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from optmd.algebra.tree import Declare, Define, Expr, Name


@dataclass(frozen=True, slots=True)
class Symbol:
    # "local" is a name that a block or the scaffolding makes for its own use.
    role: Literal["parameter", "variable", "definition", "local"]
    statement: Define | Declare
    block: str | None = None  # The id of the block that holds it.
    unit: str = ""
    about: str = ""  # The comment at the end of its line: "items baked per day".


Symbols = Mapping[str, Symbol]


def definition_of(expr: Expr, symbols: Symbols) -> Expr | None:
    """The expression assigned to a name. None for a variable, an index or anything but a name."""
    symbol = symbols.get(expr.id) if isinstance(expr, Name) else None
    return symbol.statement.value if symbol and isinstance(symbol.statement, Define) else None
