"""The index set behind each subscript of a symbol, and each index of a statement."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from optmd.algebra import tree
from optmd.algebra.evaluate import Evaluator
from optmd.algebra.symbols import definition_of
from optmd.algebra.terms import (
    VariableReference,
    declaration_of,
    parts_of,
    references_in,
    shift_of,
    unwrapped,
)
from optmd.algebra.tree import (
    Call,
    Clause,
    Comprehension,
    Expr,
    For,
    Name,
)
from optmd.algebra.variables import as_tuple
from optmd.caching import cached_on_owner, query
from optmd.explain.figures import Figures, is_scalar
from optmd.language.comments import key_nouns_in, noun_in
from optmd.language.nouns import is_symbolic, member_of, noun_for, singular, spoken, words_of
from optmd.language.units import measure

MOST_LABELS = 500


class Axis(NamedTuple):
    """An index set: the noun for one member, and the members' labels."""

    noun: str | None = None
    labels: tuple[Any, ...] = ()  # At most MOST_LABELS; none where they depend on another index.

    @property
    def is_complete(self) -> bool:
        return 0 < len(self.labels) < MOST_LABELS

    def meets(self, other: "Axis") -> bool:
        return not set(self.labels).isdisjoint(other.labels)

    def is_like(self, other: "Axis") -> bool:
        """Whether the sets are of one kind. Shared numbers may be chance; shared names are not."""
        named = bool(self.labels) and isinstance(self.labels[0], str)
        return (named and self.meets(other)) or (bool(self.noun) and self.noun == other.noun)


class Axes:
    """Works out the axes and nouns of one script's symbols."""

    def __init__(self, figures: Figures) -> None:
        self.figures = figures
        self.symbols = figures.symbols

    def commented_noun(self, name: str) -> str | None:
        """The noun that the symbol's comment gives, unless another symbol has that comment."""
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

    @cached_on_owner
    def of_set(self, members: Expr) -> tuple[Axis, ...]:
        """One axis for a set of labels, and several for a set of tuples."""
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
        """The index set that an argument of `addVars` gives. A count n gives `range(n)`."""
        is_count = isinstance(self.figures.peek_if_cheap(members), int)
        return Call("range", (members,)) if is_count else members

    def of_indices(self, node: tree.Node) -> dict[str, Axis]:
        """The axis of each index in the node.

        Where its set gives no noun, an index takes one from the subscript that it fills, or from
        its own name.
        """
        loops = tree.loops_in(c for part in tree.walk(node) for c in getattr(part, "clauses", ()))
        indices = self._of_clauses(loops)

        def name(indices_used: Sequence[str], noun: str | None) -> None:
            index = next((index for index in indices_used if index in indices), "")
            if index and noun and not indices[index].noun:
                indices[index] = indices[index]._replace(noun=noun)

        for used in references_in(node, self.symbols):
            for key, axis in self.of_keys(used):
                if isinstance(key, Name | tree.Arithmetic):
                    name(tree.names_in(key), axis.noun)
        for loop in loops:
            match loop:
                case For(Name(index), Call("range", (start, _))) if shift_of(start):
                    name(tree.names_in(start), indices[index].noun)
        for index in indices:
            spelling = Name(index).spelling
            is_word = len(spelling) > 2 and not is_symbolic(index)
            if is_word and spelling not in ("idx", "key", "first"):
                name([index], spoken(spelling))
        for loop in loops:
            if isinstance(loop.target, Name):
                name([loop.target.id], self._group_noun(loop.target, loop.over))
        return indices

    @cached_on_owner
    def of_symbol(self, name: str) -> tuple[Axis, ...]:
        """One axis for each subscript that the symbol takes."""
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
        indices: dict[str, Axis] = {}
        for loop in tree.loops_in(clauses):
            parts, axes = parts_of(loop.target), self.of_set(loop.over)
            for place, part in enumerate(parts):
                if isinstance(part, Name) and part.id not in self.symbols:
                    indices.setdefault(part.id, axes[place] if len(axes) == len(parts) else Axis())
        return indices

    def _group_noun(self, index: Name, members: Expr) -> str | None:
        """The noun for a key of a table of sets: "weekend" for `w in weekends`, else "group"."""
        table = unwrapped(members)
        if not (isinstance(table, Name) and self.is_table_of_sets(table)):
            return None
        is_abbreviated = table.id.lower().startswith(index.spelling.lower())
        return (is_abbreviated and member_of(table.id)) or "group"

    def is_table_of_sets(self, members: Expr) -> bool:
        """Whether the value is a table of sets."""
        table = self.figures.peek(unwrapped(members))
        first = next(iter(table.values()), None) if isinstance(table, Mapping) else None
        return isinstance(first, list | set | range)

    def _noun_of_labels(self, labels: tuple[Any, ...]) -> str | None:
        named = _named_sets(self.figures.evaluator, self.figures.file_values)
        nouns = named.get(frozenset(labels), set())
        return next(iter(nouns)) if len(nouns) == 1 else None

    def _definition(self, expr: Expr) -> Expr:
        value = definition_of(expr, self.symbols)
        return self._definition(unwrapped(value)) if value else expr

    def _noun(self, members: Expr, value: Any) -> str | None:
        match members:
            case Name(name) if name in self.symbols and not isinstance(value, Mapping):
                return member_of(name)
            case Name(name) if isinstance(value, Mapping):
                return self._noun_of_labels(tuple(islice(value, MOST_LABELS)))
            case tree.Index(whole, (tree.Slice(),)):
                return self._noun(whole, value)
            case Call("range", (Name(name),)):
                return member_of(name)
            case Call("range", (Call("len", (whole,)),)):
                return self._noun(whole, self.figures.peek(whole))
            case tree.Member(Name(name), "values") if not is_symbolic(name):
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
            case tree.Define(_, tree.Collection() | Call("range" | "list")) if noun := member_of(
                name
            ):
                for labels in _columns(figures.peek(Name(name)))[:1]:
                    found.setdefault(frozenset(labels), set()).add(noun)
    return found


def _columns(members: Any) -> list[tuple[Any, ...]]:
    if not isinstance(members, Iterable) or isinstance(members, str):
        return []
    rows = map(as_tuple, islice(members, MOST_LABELS))
    return [tuple(dict.fromkeys(filter(is_scalar, column))) for column in zip(*rows, strict=False)]
