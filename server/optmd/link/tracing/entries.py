"""A parameter's value as a flat list of entries, and what tracing finds out about them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from optmd.algebra import tree
from optmd.language.nouns import stem, words_of
from optmd.text import Span

# "sure": its place is known and agrees. "found": it is in the passage, perhaps at another's place.
# "derived": simple arithmetic on the passage gives it. "wrong": its place is known and differs.
Status = Literal["sure", "found", "derived", "wrong", "absent"]
_FILLER = frozenset("a an the of per each for in on to by at and is are unit".split())  # noqa: SIM905


class Position(int):
    """A place in a list, as opposed to a dictionary's key."""


class Entry(NamedTuple):
    key: tuple[Any, ...]  # Through nested dictionaries and tuple keys alike.
    value: Any
    node: tree.Const | None  # Where the script has it as a literal.

    def named(self, name: str) -> str:
        keys = ", ".join(map(str, self.key))
        return f"{name}[{keys}]" if self.key else name


@dataclass(frozen=True)
class Traced:
    entry: Entry
    status: Status
    expected: Any = None  # The right value, where that is certain.
    stated: str = ""  # What the problem has, in its own words.
    span: Span | None = None


@dataclass(frozen=True)
class Trace:
    """What became of one parameter."""

    define: tree.Define
    traced: tuple[Traced, ...]
    certain: bool = False  # Nothing in the passage could make another value the right one.
    source: Literal["text", "table"] = "text"
    missing: tuple[tuple[str, Span | None], ...] = ()  # What the script lacks.
    expected: Any = None  # The whole value as a table has it now, where that is known.
    may_be_a_part: bool = False  # The rows that it lacks may be left out on purpose.
    fault: tuple[str, Span] | None = None  # What keeps one of its cells from being copied.


def is_number(value: Any) -> bool:
    return isinstance(value, float) or (type(value) is int and value.bit_length() < 1000)


def same(first: Any, second: Any) -> bool:
    if is_number(first) and is_number(second):
        return math.isclose(first, second, rel_tol=1e-9)
    return bool(first == second)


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


@lru_cache(maxsize=50_000)
def stems(name: str) -> frozenset[str]:
    """The telling words of an identifier or a heading. The A of "plant_a" is one."""
    words = [word.casefold() for word in words_of(name.replace("#", " "))]
    last = words[-1:] if words[-1:] == ["a"] else []
    return frozenset([stem(word) for word in words if stem(word) not in _FILLER] + last)


def likeness(name: frozenset[str], other: frozenset[str]) -> int:
    """How many words they share, taking "max" for "maximum" and "cap" for "capacity"."""
    return sum(
        word in other
        or any(
            min(len(word), len(o)) > 2 and (o.startswith(word) or word.startswith(o)) for o in other
        )
        for word in name
    )
