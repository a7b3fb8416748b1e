"""How one statement speaks of its indices.

An index goes by its noun ("that week") or unsaid wherever that can mean only one thing, and by its
letter otherwise.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from optmd.algebra import tree
from optmd.algebra.axes import Axes, Axis, unwrapped
from optmd.algebra.figures import is_number, is_scalar, label
from optmd.algebra.maths import formula_of, one_less
from optmd.algebra.normal import substitute, terms_of
from optmd.algebra.notation import UNICODE
from optmd.algebra.nouns import (
    MUTUAL,
    TIMES,
    head_of,
    listing,
    member_of,
    plural,
    spoken,
    words_of,
)
from optmd.algebra.terms import Reference, parts_of, reference, references_in, shift_of
from optmd.algebra.tree import Clause, Const, Expr, For, Name


class Key(NamedTuple):
    words: str  # "the previous week"
    noun: str | None = None
    plain_index: str | None = None  # Set where the key is an index that may go unsaid.

    @property
    def preposition(self) -> str:
        return TIMES.get(head_of(self.noun), "for")


class Scope:
    def __init__(
        self,
        statement: tree.Node,
        axes: Axes,
        say: Callable[[Expr], str],
        mentioned: dict[str, None],
    ) -> None:
        self.axes, self.figures, self.symbols = axes, axes.figures, axes.symbols
        self.say = say
        self.mentioned = mentioned  # The symbols whose values are still to tell, in order.
        self.indices = axes.of_indices(statement)
        self.lettered = {index for index, axis in self.indices.items() if not axis.noun}
        self.shifted: set[str] = set()
        self.summed: set[str] = set()
        self.spanned = [
            axis
            for used in references_in(statement, self.symbols)
            if self.symbols[used.name].role == "variable"
            for axis in axes.of_symbol(used.name)
        ]
        # The noun of each set of tuples, by the indices that run over it.
        self.tuples = {
            parts_of(loop.target): member_of(loop.over.id)
            for loop in tree.walk(statement)
            if isinstance(loop, For) and isinstance(loop.over, Name)
        }
        self._survey(statement, ())
        self.letters = _letters([index for index in self.indices if index in self.lettered])

    def _survey(self, node: tree.Node, visible: tuple[str, ...]) -> None:
        for clause in getattr(node, "clauses", ()):
            if isinstance(clause, For):
                for index in tree.names_in(clause.target):
                    if index in visible or index not in self.indices:
                        continue
                    axis = self.indices[index]
                    for other in visible:
                        if axis.is_like(self.indices[other]) or self._may_swap(index, other):
                            self.lettered |= {index, other}
                    visible += (index,)
                    if isinstance(node, tree.Sum):
                        self.summed.add(index)
        parts: Sequence[tree.Node] = [*tree.children(node)]
        match node:
            case Name(index) if index in self.indices:
                self.lettered.add(index)
            case For(_, over):
                parts = [over]
            case tree.Compare(_, Name(), compared) if not self.holds_an_index(compared):
                parts = []
            case tree.Index() if used := reference(node):
                shifts = [shift_of(key) for key in used.keys]
                self.shifted |= {shift[0] for shift in shifts if shift and shift[1]}
                parts = [key for key, shift in zip(used.keys, shifts, strict=True) if not shift]
        for part in parts:
            self._survey(part, visible)

    def _may_swap(self, index: str, other: str) -> bool:
        """Two counters from the same start can fill each other's keys without an error."""
        first, second = self.indices[index].labels, self.indices[other].labels
        return bool(first) and first == second

    def holds_an_index(self, node: tree.Node) -> bool:
        return any(name in self.indices for name in tree.names_in(node))

    def index(self, index: str, article: str = "that") -> str:
        return (
            self.letters[index].id
            if index in self.letters
            else f"{article} {self.indices[index].noun}"
        )

    def key(self, key: Expr, noun: str | None) -> Key:
        index, step = shift_of(key) or ("", 0)
        if index in self.indices:
            noun = self.indices[index].noun
            if index not in self.lettered:
                return Key(self._shifted(noun or "", step), noun, None if step else index)
        value = self.figures.value(key)
        match key:
            case tree.Index(Name() as whole, (place,)) if noun and not self.holds_an_index(key):
                end = None if isinstance(place, tree.Slice) else _ENDS.get(self.figures.peek(place))
                if (
                    end
                    and member_of(whole.id) == noun
                    and isinstance(self.figures.peek(whole), Sequence)
                ):
                    return Key(
                        f"the {end} {noun}" + (f" ({label(value)})" if is_scalar(value) else ""),
                        noun,
                    )
            case Const(str() as text):
                return Key(f"the {label(text)} {noun}" if noun == "shift" else label(text), noun)
        if is_number(value) or (self.holds_an_index(key) and not isinstance(key, tree.Index)):
            is_said = noun and (is_number(value) or head_of(noun) in TIMES)
            return Key(f"{noun} {self.formula(key)}" if is_said else self.formula(key), noun)
        return Key(self.say(key), noun)

    def _shifted(self, noun: str, step: int) -> str:
        if abs(step) < 2:
            return ("that", "the next", "the previous")[step] + f" {noun}"
        return f"the {noun} {abs(step)} {'later' if step > 0 else 'earlier'}"

    def keys(self, used: Reference) -> list[Key]:
        nouns = [axis.noun for axis in self.axes.of_symbol(used.name)] + [None] * len(used.keys)
        return [self.key(key, noun) for key, noun in zip(used.keys, nouns, strict=False)]

    def unsaid(self, key: Key, used: Reference) -> bool:
        """A variable in a sum says which keys are held still; a shifted index is always said."""
        if key.plain_index is None or key.plain_index in self.shifted:
            return False
        in_a_sum = any(name in self.summed for name in tree.names_in(used.node))
        is_variable = self.symbols[used.name].role == "variable"
        return key.plain_index in self.summed or not (in_a_sum and is_variable)

    def placed(self, used: Reference, every: bool = False) -> str:
        """The keys as words to follow a noun: " for maize in the next week"."""
        keys = self.keys(used)
        start = ""
        if self.is_directed(used):
            start, keys = f" from {self._end(used.keys[0])} to {self._end(used.keys[1])}", keys[2:]
        return start + joined([key for key in keys if every or not self.unsaid(key, used)])

    def is_directed(self, used: Reference) -> bool:
        mutual = MUTUAL & set(words_of(used.name))
        return len(used.keys) > 1 and self.axes.is_pair(used.name) and not mutual

    def _end(self, key: Expr) -> str:
        return self.key(key, None).words.removeprefix(f"{self._noun_of(key)} ")

    def _noun_of(self, key: Expr) -> str | None:
        return (
            self.indices[key.id].noun if isinstance(key, Name) and key.id in self.indices else None
        )

    def formula(self, expr: Expr) -> str:
        """Arithmetic on indices, with the data worked out: "d + 5"."""
        if is_scalar(value := self.figures.value(expr)):
            return label(value)
        terms = [(sign, term, self.figures.value(term)) for sign, term in terms_of(expr)]
        offset = sum(sign * value for sign, _, value in terms if is_number(value))
        rest = [(sign, term) for sign, term, value in terms if not is_number(value)]
        rest += [(1 if offset > 0 else -1, Const(abs(offset)))] if offset else []
        folded = rest[0][1] if rest[0][0] > 0 else tree.Negate(rest[0][1])
        for sign, term in rest[1:]:
            folded = tree.Arithmetic("+" if sign > 0 else "-", folded, term)
        return self.maths(folded)

    def maths(self, expr: Expr) -> str:
        self.mentioned.update(dict.fromkeys(n for n in tree.names_in(expr) if n in self.symbols))
        return formula_of(substitute(expr, self.letters), UNICODE)

    def reach(self, clauses: Sequence[Clause], many: bool, brief: bool = False) -> str:
        """What clauses run over: "housing and week", or with `many`, "housings and weeks"."""
        loops = [self._loop(c, many, brief) for c in clauses if isinstance(c, For)]
        tests = [self.condition(c.test) for c in clauses if isinstance(c, tree.Where)]
        tests += [
            f"{self.formula(c.target)} is {self.say(c.value)}"
            for c in clauses
            if isinstance(c, tree.Let)
        ]
        return listing(loops) + (f" where {listing(tests)}" if tests else "")

    def _loop(self, loop: For, many: bool, brief: bool) -> str:
        members = unwrapped(loop.over)
        if not (isinstance(loop.target, Name) and loop.target.id in self.indices):
            return self._tuples(parts_of(loop.target), members, many, brief)
        index = loop.target.id
        axis = self.indices[index]
        words = [(plural(axis.noun) if many else axis.noun)] if axis.noun else []
        words += [self.index(index)] if index in self.lettered else []
        return " ".join(words) + self._extent(members, axis)

    def _extent(self, members: Expr, axis: Axis) -> str:
        """Nothing for a whole set that goes by the index's own noun."""
        is_table = isinstance(self.figures.peek(members), Mapping)
        shown = self.figures.summary(tree.Call("list", (members,)) if is_table else members)
        values = f" ({shown})" if shown else ""
        match members:
            case tree.Call("range", ((stop,) | (_, stop))):
                first = self.formula(members.args[0]) if len(members.args) == 2 else "0"
                whole = next(
                    (a for a in self.spanned if a.noun == axis.noun and a.meets(axis)), axis
                )
                left_out = set(whole.labels) - set(axis.labels)
                within = (
                    f" (of {label(whole.labels[0])} to {label(whole.labels[-1])})"
                    if left_out and shown
                    else ""
                )
                return f" from {first} to {self.formula(one_less(stop))}{within}"
            case tree.Index(Name(whole), (tree.Slice(start, stop, None),)) if (
                member_of(whole) == axis.noun
            ):
                ends = [self.figures.peek(end) if end else None for end in (start, stop)]
                if cut := {(1, None): "first", (None, -1): "last"}.get((ends[0], ends[1])):
                    return f" but the {cut}{values}"
            case Name(name) if axis.noun and member_of(name) == axis.noun:
                is_whole = not self.spanned or any(a.labels == axis.labels for a in self.spanned)
                return "" if is_whole else values
            case Name(name) if name in self.indices:
                return f" in {self.index(name)}"
            case Name() if is_table and axis.noun and axis.noun != "group":
                return values
            case tree.Index(Name() as table, (Name(index),)) if (
                index in self.indices
                and (self.indices[index].noun in ("group", member_of(table.id)))
                and self.axes.groups(table)
            ):
                self.mentioned.setdefault(table.id)
                return f" {'of' if axis.noun in TIMES else 'in'} {self.index(index)}"
            case Name(name):
                return f" in {spoken(name)}{values}"
            case tree.Member(Name(), "values") if axis.noun:
                return values
            case tree.Collection() if shown:
                return f" among {shown}"
        if isinstance(members, tree.Index) and not isinstance(members.keys[0], tree.Slice):
            return f" in {self.say(members)}"
        return f" in {self.maths(members)}{values}"

    def _tuples(self, parts: Sequence[Expr], members: Expr, many: bool, brief: bool) -> str:
        free = [isinstance(part, Name) and part.id in self.summed for part in parts]
        axes = self.axes.of_set(members)
        noun = member_of(members.id) if isinstance(members, Name) else None
        shown = None if self._is_derived(members) else self.figures.summary(members)
        source = spoken(members.id) if isinstance(members, Name) else self.maths(members)
        values = f" ({shown})" if shown and not (noun and len(shown) > 60) else ""
        if len(parts) == len(axes) == 2 and axes[0].is_like(axes[1]):
            ends = zip(("from", "to"), parts, free, strict=True)
            said = "".join(
                f" {way} {self._end(part)}"
                for way, part, is_free in ends
                if not (brief and is_free)
            )
            thing = noun or "pair"
            return (
                (plural(thing) if many else thing)
                + said
                + ("" if noun else f" in {source}")
                + values
            )
        keys = [self.key(part, None).words.removeprefix("that ") for part in parts]
        return "combinations of " * many + f"{listing(keys)} listed in {source}{values}"

    def _is_derived(self, members: Expr) -> bool:
        symbol = self.symbols.get(members.id) if isinstance(members, Name) else None
        return symbol is None or symbol.role != "parameter"

    def condition(self, test: Expr) -> str:
        match test:
            case tree.Logic(op, operands):
                parts = [self.condition(operand) for operand in operands]
                nested = [isinstance(operand, tree.Logic) for operand in operands]
                return f" {op} ".join(
                    f"({p})" if n else p for p, n in zip(parts, nested, strict=True)
                )
            case tree.Not(tree.Compare(op, left, right)) if op in _OPPOSITES:
                return self.condition(tree.Compare(_OPPOSITES[op], left, right))
            case tree.Not(tree.Logic() | tree.Not() as operand):
                return f"it is not so that ({self.condition(operand)})"
            case tree.Not(operand):
                return re.sub("true$", "false", self.condition(operand))
            case tree.Compare("in" | "not in" as op, member, tree.Collection(_, items)):
                word = "one" if op == "in" else "none"
                return (
                    f"{self._operand(member)} is {word} of {listing([*map(self._operand, items)])}"
                )
            case tree.Compare(op, left, right):
                other = self._operand(right, self._noun_of(left))
                return f"{self._operand(left)} {COMPARISONS[op]} {other}"
        used = reference(test)
        if used and used.name in self.symbols:
            self.mentioned.setdefault(used.name)
            return f"“{spoken(used.name)}”{self.placed(used, every=True)} is true"
        return f"{self.say(test)} is true"

    def _operand(self, expr: Expr, noun: str | None = None) -> str:
        if isinstance(expr, Name) and expr.id in self.indices:
            return self.index(expr.id, "the")
        if isinstance(expr, tree.Collection):
            return f"({', '.join(map(self._operand, expr.items))})"
        if noun and not isinstance(expr, Const | Name) and not self.holds_an_index(expr):
            return self.key(expr, noun).words
        return self.say(expr)


_ENDS = {0: "first", -1: "last"}
COMPARISONS = {
    "<=": "is at most",
    ">=": "is at least",
    "==": "is",
    "<": "is less than",
    ">": "is more than",
    "!=": "is not",
    "in": "is in",
    "not in": "is not in",
    "is": "is",
    "is not": "is not",
}
_OPPOSITES = {"<=": ">", ">=": "<", "==": "!=", "in": "not in", "is": "is not"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


def joined(keys: Sequence[Key]) -> str:
    """Things before times: " for maize and starter in week 2"."""
    things = [key.words for key in keys if key.preposition == "for"]
    times = [f" {key.preposition} {key.words}" for key in keys if key.preposition != "for"]
    return (f" for {listing(things)}" if things else "") + "".join(times)


def _letters(indices: Sequence[str]) -> dict[str, Name]:
    """A word such as `first` would be read as English, so it gives way to a free letter."""
    spellings = {index: Name(index).spelling for index in indices}
    free = (letter for letter in "tuvrqpkjihgfedcb" if letter not in spellings.values())
    return {
        index: Name(spelling if len(spelling) < 3 and spelling != "a" else next(free, spelling))
        for index, spelling in spellings.items()
    }
