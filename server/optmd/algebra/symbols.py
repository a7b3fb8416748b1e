"""What the names in a tree stand for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from optmd.algebra.tree import Declare, Define


@dataclass(frozen=True, slots=True)
class Symbol:
    # "local" is a name that a block or the scaffolding makes for its own use.
    role: Literal["parameter", "variable", "definition", "local"]
    statement: Define | Declare
    block: str | None = None  # The id of the block that holds it.
    unit: str = ""
    about: str = ""  # The comment at the end of its line: "items baked per day".


Symbols = Mapping[str, Symbol]
