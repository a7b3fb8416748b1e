"""What each key of a symbol, and each index of a statement, ranges over."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from optmd.algebra.evaluate import Evaluator
from optmd.algebra.terms import (
    VariableReference,
    declaration_of,
    parts_of,
    references_in,
    shift_of,
    unwrapped,
)
from optmd.algebra.tree import (
    Arithmetic,
    Call,
    Clause,
    Collection,
    Comprehension,
    Define,
    Expr,
    For,
    Index,
    Member,
    Name,
    Node,
    Slice,
    names_in,
    walk,
)
from optmd.algebra.variables import as_tuple
from optmd.caching import query
from optmd.explain.figures import Figures, is_scalar
from optmd.language.comments import key_nouns_in, noun_in
from optmd.language.nouns import is_symbolic, member_of, noun_for, singular, spoken, words_of
from optmd.language.units import measure

MOST_LABELS = 500


class Axis(NamedTuple):
    noun: str | None = None
    labels: tuple[Any, ...] = ()  # At most MOST_LABELS; none where they depend on another index.

    @property
    def is_complete(self) -> bool:
        return 0 < len(self.labels) < MOST_LABELS

    def meets(self, other: "Axis") -> bool:
        return not set(self.labels).isdisjoint(other.labels)

    def is_like(self, other: "Axis") -> bool:
        """Numbers are shared by chance, as by nurses and days; names are not."""
        named = bool(self.labels) and isinstance(self.labels[0], str)
        return (named and self.meets(other)) or (bool(self.noun) and self.noun == other.noun)


class Axes:
    def __init__(self, figures: Figures) -> None:
        self.figures = figures
        self.symbols = figures.symbols
        self._of_symbol: dict[str, tuple[Axis, ...]] = {}
        self._of_set: dict[Expr, tuple[Axis, ...]] = {}

    def of_symbol(self, name: str) -> tuple[Axis, ...]:
        """One axis for each key that the symbol takes."""
        if name not in self._of_symbol:
            self._of_symbol[name] = self._keys(name)
        return self._of_symbol[name]

    def commented_noun(self, name: str) -> str | None:
        """None also where two symbols have one comment, which would not tell them apart."""
        about = self.symbols[name].about
        if not about or _comment_counts(self.figures.evaluator)[about] > 1:
            return None
        return noun_in(about, name, [axis.noun for axis in self.of_symbol(name) if axis.noun])

    def noun(self, name: str) -> str:
        symbol = self.symbols[name]
        is_counted = measure(symbol.unit) is None
        return self.commented_noun(name) or noun_for(name, symbol.role == "variable", is_counted)

    def of_keys(self, used: VariableReference) -> list[tuple[Expr, Axis]]:
        """Each key with its axis, which is blank where nothing is known of it."""
        return list(zip(used.keys, chain(self.of_symbol(used.name), repeat(Axis())), strict=False))

    def is_pair(self, name: str) -> bool:
        """Whether the first two keys are of one kind, so that their order carries meaning."""
        axes = self.of_symbol(name)
        return len(axes) >= 2 and axes[0].is_like(axes[1])

    def of_set(self, members: Expr) -> tuple[Axis, ...]:
        """One axis for a set of labels, and several for a set of tuples."""
        if members not in self._of_set:
            self._of_set[members] = self._members(members)
        return self._of_set[members]

    def _members(self, members: Expr) -> tuple[Axis, ...]:
        plain = unwrapped(members)
        source = self._definition(plain)
        if isinstance(source, Comprehension) and len(parts_of(source.key or source.element)) > 1:
            return self._of_parts(source.key or source.element, source.clauses)
        match plain:
            case Call("enumerate", (inner, *_)):
                return Axis(), *self.of_set(inner)
            case Name(name) if declaration_of(name, self.symbols):
                return self.of_symbol(name)
        value = self.figures.peek(members)
        if isinstance(value, int):
            return self.of_set(Call("range", (members,)))
        columns = _columns(value)
        if len(columns) > 1:
            return tuple(Axis(self._noun_of_labels(labels), labels) for labels in columns)
        labels = columns[0] if columns else ()
        return (Axis(self._noun(plain, value), labels),)

    def as_set(self, members: Expr) -> Expr:
        """`addVars(n)` counts from 0."""
        return (
            Call("range", (members,))
            if isinstance(self.figures.peek_if_cheap(members), int)
            else members
        )

    def of_indices(self, node: Node) -> dict[str, Axis]:
        """Where its set has no telling name, an index is named after the key that it fills."""
        loops = [
            c for part in walk(node) for c in getattr(part, "clauses", ()) if isinstance(c, For)
        ]
        indices = self._of_clauses(loops)

        def name(indices_used: Sequence[str], noun: str | None) -> None:
            index = next((index for index in indices_used if index in indices), "")
            if index and noun and not indices[index].noun:
                indices[index] = indices[index]._replace(noun=noun)

        for used in references_in(node, self.symbols):
            for key, axis in zip(used.keys, self.of_symbol(used.name), strict=False):
                if isinstance(key, Name | Arithmetic):
                    name(names_in(key), axis.noun)
        for loop in loops:
            match loop:
                case For(Name(index), Call("range", (start, _))) if shift_of(start):
                    name(names_in(start), indices[index].noun)
        for index in indices:
            spelling = Name(index).spelling
            if (
                len(spelling) > 2
                and spelling not in ("idx", "key", "first")
                and not is_symbolic(index)
            ):
                name([index], spoken(spelling))
        for loop in loops:
            if isinstance(loop.target, Name):
                name([loop.target.id], self._group_noun(loop.target, loop.over))
        return indices

    def _keys(self, name: str) -> tuple[Axis, ...]:
        if declared := declaration_of(name, self.symbols):
            own = tuple(axis for members in declared.sets for axis in self.of_set(members))
            nouns = key_nouns_in(self.symbols[name].about)
            if len(own) == len(nouns) == 1 and not own[0].noun:
                return (own[0]._replace(noun=nouns[0]),)
            return own
        source = self._definition(Name(name))
        if isinstance(source, Comprehension) and source.key:
            return self._of_parts(source.key, source.clauses)
        axes: list[Axis] = []
        tables = [self.figures.peek(Name(name))]
        while tables and all(isinstance(table, Mapping) for table in tables):
            keys = (key for table in tables for key in table)
            axes += [Axis(self._noun_of_labels(labels), labels) for labels in _columns(keys)]
            tables = [*islice(tables[0].values(), 20)]
        return tuple(axes)

    def _of_parts(self, target: Expr, clauses: Sequence[Clause]) -> tuple[Axis, ...]:
        indices = self._of_clauses(clauses)
        return tuple(indices.get(getattr(part, "id", ""), Axis()) for part in parts_of(target))

    def _of_clauses(self, clauses: Iterable[Clause]) -> dict[str, Axis]:
        indices = {}
        for clause in clauses:
            if isinstance(clause, For):
                parts, axes = parts_of(clause.target), self.of_set(clause.over)
                for place, part in enumerate(parts):
                    if (
                        isinstance(part, Name)
                        and part.id not in indices
                        and part.id not in self.symbols
                    ):
                        indices[part.id] = axes[place] if len(axes) == len(parts) else Axis()
        return indices

    def _group_noun(self, index: Name, members: Expr) -> str | None:
        """The keys of `weekends` are weekends, but those of `members` are not members."""
        table = unwrapped(members)
        if not (isinstance(table, Name) and self.groups(table)):
            return None
        is_abbreviated = table.id.lower().startswith(index.spelling.lower())
        return (is_abbreviated and member_of(table.id)) or "group"

    def groups(self, members: Expr) -> bool:
        """Whether this is a table of sets."""
        table = self.figures.peek(unwrapped(members))
        first = next(iter(table.values()), None) if isinstance(table, Mapping) else None
        return isinstance(first, list | set | range)

    def _noun_of_labels(self, labels: tuple[Any, ...]) -> str | None:
        named = _named_sets(self.figures.evaluator, self.figures.file_values)
        nouns = named.get(frozenset(labels), set())
        return next(iter(nouns)) if len(nouns) == 1 else None

    def _definition(self, expr: Expr) -> Expr:
        symbol = self.symbols.get(expr.id) if isinstance(expr, Name) else None
        if symbol and isinstance(symbol.statement, Define):
            return self._definition(unwrapped(symbol.statement.value))
        return expr

    def _noun(self, members: Expr, value: Any) -> str | None:
        match members:
            case Name(name) if name in self.symbols and not isinstance(value, Mapping):
                return member_of(name)
            case Name(name) if isinstance(value, Mapping):
                return self._noun_of_labels(tuple(islice(value, MOST_LABELS)))
            case Index(whole, (Slice(),)):
                return self._noun(whole, value)
            case Call("range", (Name(name),)):
                return member_of(name)
            case Call("range", (Call("len", (whole,)),)):
                return self._noun(whole, self.figures.peek(whole))
            case Member(Name(name), "values") if not is_symbolic(name):
                return singular(" ".join(words_of(name)))
        return None


# These two read every symbol, so they are kept from one block's meaning to the next.
@query
def _comment_counts(evaluator: Evaluator) -> Counter[str]:
    return Counter(symbol.about for symbol in evaluator.symbols.values())


@query
def _named_sets(evaluator: Evaluator, file_values: bool) -> dict[frozenset[Any], set[str]]:
    """The nouns that go with each set of labels which the script lists."""
    figures = Figures(evaluator.symbols, evaluator, file_values)
    found: dict[frozenset[Any], set[str]] = {}
    for name, symbol in evaluator.symbols.items():
        match symbol.statement:
            case Define(_, Collection() | Call("range" | "list")) if noun := member_of(name):
                for labels in _columns(figures.peek(Name(name)))[:1]:
                    found.setdefault(frozenset(labels), set()).add(noun)
    return found


def _columns(members: Any) -> list[tuple[Any, ...]]:
    if not isinstance(members, Iterable) or isinstance(members, str):
        return []
    rows = map(as_tuple, islice(members, MOST_LABELS))
    return [tuple(dict.fromkeys(filter(is_scalar, column))) for column in zip(*rows, strict=False)]
