"""A parameter's value as a flat list of entries, and what tracing finds out about them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from optmd.algebra import tree
from optmd.language.words import stems_of_name
from optmd.text import Span

# "sure": its place is known and agrees. "found": it is in the passage, perhaps at another's place.
# "derived": simple arithmetic on the passage gives it. "wrong": its place is known and differs.
Status = Literal["sure", "found", "derived", "wrong", "absent"]
stems = partial(stems_of_name, against="headings")


class Position(int):
    """A place in a list, as opposed to a dictionary's key."""


class Entry(NamedTuple):
    """One value of a parameter, with its keys."""

    key: tuple[Any, ...]  # Through nested dictionaries and tuple keys alike.
    value: Any
    node: tree.Const | None  # Where the script has it as a literal.

    def named(self, name: str) -> str:
        keys = ", ".join(map(str, self.key))
        return f"{name}[{keys}]" if self.key else name


@dataclass(frozen=True)
class Traced:
    """An entry, and whether and where the problem gives it."""

    entry: Entry
    status: Status
    expected: Any = None  # The right value, where that is certain.
    stated: str = ""  # What the problem has, in its own words.
    span: Span | None = None


@dataclass(frozen=True)
class Trace:
    """The result of tracing all of one parameter's entries."""

    define: tree.Define
    traced: tuple[Traced, ...]
    certain: bool = False  # Nothing in the passage could make another value the right one.
    source: Literal["text", "table"] = "text"
    missing: tuple[tuple[str, Span | None], ...] = ()  # Keys that the script lacks.
    expected: Any = None  # The whole value as a table has it now, where that is known.
    may_be_a_part: bool = False  # The rows that it lacks may be left out on purpose.
    fault: tuple[str, Span] | None = None  # Why one of its cells cannot be copied.


def entries_of(value: Any, node: tree.Expr | None, key: tuple[Any, ...] = ()) -> Iterator[Entry]:
    if isinstance(value, Mapping):
        is_literal = isinstance(node, tree.Dictionary) and len(node.values) == len(value)
        nodes = getattr(node, "values", ()) if is_literal else [None] * len(value)
        match node:
            case tree.Call("dict", (tree.Call("zip", (_, tree.Collection("list", figures))),)):
                nodes = figures if len(figures) == len(value) else nodes
        for (own, inner), part in zip(value.items(), nodes, strict=True):
            yield from entries_of(inner, part, key + (own if isinstance(own, tuple) else (own,)))
    elif isinstance(value, list | tuple | range | set | frozenset):
        is_literal = isinstance(node, tree.Collection) and node.kind != "set"
        nodes = getattr(node, "items", ()) if is_literal else [None] * len(value)
        for at, (inner, part) in enumerate(zip(value, nodes, strict=True)):
            yield from entries_of(inner, part, (*key, Position(at)))
    else:
        yield Entry(key, value, node if isinstance(node, tree.Const) else None)


def likeness(name: frozenset[str], other: frozenset[str]) -> int:
    """The number of words shared, taking "max" for "maximum" and "cap" for "capacity"."""
    return sum(word in other or any(_is_shortened(word, o) for o in other) for word in name)


def _is_shortened(one: str, other: str) -> bool:
    return min(len(one), len(other)) > 2 and (one.startswith(other) or other.startswith(one))
