"""How one statement speaks of its indices.

An index goes by its noun ("that week") or unsaid wherever that can mean only one thing, and by its
letter otherwise.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from optmd.algebra import tree
from optmd.algebra.normal import substitute
from optmd.algebra.terms import (
    VariableReference,
    parts_of,
    reference,
    references_in,
    shift_of,
    terms_of,
)
from optmd.algebra.tree import Const, Expr, For, Name
from optmd.explain.axes import Axes, Axis
from optmd.explain.figures import is_scalar, label
from optmd.explain.maths import formula_of
from optmd.explain.notation import UNICODE
from optmd.language.lists import listing
from optmd.language.nouns import MUTUAL, TIMES, head_of, is_symbolic, member_of, words_of
from optmd.language.numbers import is_number

_ENDS = {0: "first", -1: "last"}


class Key(NamedTuple):
    """One subscript in words."""

    words: str  # "the previous week"
    noun: str | None = None
    plain_index: str | None = None  # Set where the key is an index that may go unsaid.
    is_certain: bool = False  # Whether no other index could have stood there.

    @property
    def preposition(self) -> str:
        return TIMES.get(head_of(self.noun), "for")


class Scope:
    """The indices of one statement, and the words for them and for subscripts."""

    def __init__(
        self,
        statement: tree.Node,
        axes: Axes,
        say: Callable[[Expr], str],
        mentioned: dict[str, None],
    ) -> None:
        self.axes, self.figures, self.symbols = axes, axes.figures, axes.symbols
        self.say = say
        self.mentioned = mentioned  # The symbols that need a note, in order.
        self.indices = axes.of_indices(statement)
        self.is_private = self.figures.is_private(statement)
        relation = getattr(statement, "relation", None)
        self.is_declaring = isinstance(relation, tree.Call) and relation.function == "declare"
        # The target of the loop that binds each index.
        self.loop_targets: dict[str, tuple[Expr, ...]] = {}
        # Indices that go by a letter, since a noun is lacking or would be ambiguous.
        self.lettered = {index for index, axis in self.indices.items() if not axis.noun}
        self.shifted: set[str] = set()
        self.summed: set[str] = set()
        # The axes of the variables and definitions that the statement uses.
        self.variable_axes = [
            axis
            for used in references_in(statement, self.symbols)
            if self.symbols[used.name].role in ("variable", "definition")
            for axis in axes.of_symbol(used.name)
        ]
        self.has_directions = any(map(self.is_directed, references_in(statement, self.symbols)))
        # The noun of each set of tuples, by the indices that run over it.
        self.tuples = {
            parts_of(loop.target): member_of(loop.over.id)
            for loop in tree.walk(statement)
            if isinstance(loop, For) and isinstance(loop.over, Name)
        }
        self._classify_indices(statement, ())
        lettered = [index for index in self.indices if index in self.lettered]
        self.letters = _letters(lettered, tree.names_in(statement))

    def _classify_indices(self, node: tree.Node, visible: tuple[str, ...]) -> None:
        """Finds the indices that are summed, shifted or in need of a letter."""
        for loop in tree.loops_in(getattr(node, "clauses", ())):
            for index in tree.names_in(loop.target):
                if index in visible or index not in self.indices:
                    continue
                self.loop_targets[index] = parts_of(loop.target)
                for other in visible:
                    if _may_be_confused(self.indices[index], self.indices[other]):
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
            self._classify_indices(part, visible)

    def holds_an_index(self, node: tree.Node) -> bool:
        return any(name in self.indices for name in tree.names_in(node))

    def index(self, index: str, article: str = "that") -> str:
        letter = self.letters.get(index)
        return letter.id if letter else f"{article} {self.indices[index].noun}"

    def key(self, key: Expr, axis: Axis) -> Key:
        noun = axis.noun
        index, step = shift_of(key) or ("", 0)
        if index in self.indices:
            noun = self.indices[index].noun
            if index not in self.lettered:
                # With numbers for keys, the wrong index may fit as well as the right one.
                is_certain = len(self.indices) == 1 or axis.is_like(self.indices[index])
                words = _shifted(noun or "", step)
                return Key(words, noun, None if step else index, is_certain)
        value = self.figures.value(key)
        match key:
            case tree.Index(Name() as whole, (Const() | tree.Negate() as place,)) if noun:
                end = _ENDS.get(self.figures.peek(place))
                is_its_set = end and member_of(whole.id) == noun
                if is_its_set and isinstance(self.figures.peek(whole), Sequence):
                    return Key(f"the {end} {noun}" + f" ({label(value)})" * is_scalar(value), noun)
            case Const(str() as text):
                # A label such as "a" or "3" would not be heard as a name.
                needs_noun = noun and len(text) < 3 and not text.isupper()
                words = f"{noun} {label(text)}" if needs_noun else label(text)
                return Key(f"the {label(text)} {noun}" if noun == "shift" else words, noun)
        if is_number(value):
            # Whoever counts from 1 needs to be told when the code does not.
            within = self.within(axis) if axis.labels[:1] == (0,) else ""
            return Key(f"{noun or 'index'} {label(value)}{within}", noun)
        if self.holds_an_index(key) and not isinstance(key, tree.Index):
            return Key(f"{noun} " * (head_of(noun) in TIMES) + self.formula(key), noun)
        return Key(self.say(key), noun)

    def within(self, axis: Axis) -> str:
        """The ends of an index set, as in " (of 0 to 6)", where they may be shown."""
        if self.is_private or not axis.is_complete:
            return ""
        return f" (of {label(axis.labels[0])} to {label(axis.labels[-1])})"

    def keys(self, used: VariableReference) -> list[Key]:
        return [self.key(key, axis) for key, axis in self.axes.of_keys(used)]

    def is_implied(self, key: Key, used: VariableReference) -> bool:
        """Whether a subscript can be left out.

        A shifted index cannot, nor can one that a summed variable holds fixed.
        """
        if key.plain_index is None or key.plain_index in self.shifted or not key.is_certain:
            return False
        in_a_sum = any(name in self.summed for name in tree.names_in(used.node))
        is_variable = self.symbols[used.name].role == "variable"
        return key.plain_index in self.summed or not (in_a_sum and is_variable)

    def subscript_words(self, used: VariableReference, every: bool = False) -> str:
        """The keys as words to follow a noun: " for maize in the next week"."""
        keys = self.keys(used)
        start = ""
        every |= self.axes.is_pair(used.name)
        if self.is_directed(used):
            start, keys = f" from {self.end(used.keys[0])} to {self.end(used.keys[1])}", keys[2:]
        return start + joined([key for key in keys if every or not self.is_implied(key, used)])

    def symbolic(self, used: VariableReference) -> str | None:
        """The reference as maths, `x[i, 2]`, if it has no noun to make words from."""
        is_nameless = not any(key.noun for key in self.keys(used))
        is_bare = used.keys and is_symbolic(used.name) and is_nameless
        if not is_bare or self.axes.commented_noun(used.name):
            return None
        return formula_of(substitute(used.node, self.letters), UNICODE)

    def is_directed(self, used: VariableReference) -> bool:
        """Whether the first two subscripts mean "from" and "to"."""
        mutual = MUTUAL & set(words_of(used.name))
        return len(used.keys) > 1 and self.axes.is_pair(used.name) and not mutual

    def end(self, key: Expr) -> str:
        """One end of an arc, without its noun."""
        return self.key(key, Axis()).words.removeprefix(f"{self.noun_of(key) or 'index'} ")

    def noun_of(self, key: Expr) -> str | None:
        return self.indices.get(key.id, Axis()).noun if isinstance(key, Name) else None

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


def joined(keys: Sequence[Key]) -> str:
    """Subscripts as a phrase, things before times: " for maize and starter in week 2"."""
    things = [key.words for key in keys if key.preposition == "for"]
    times = [f" {key.preposition} {key.words}" for key in keys if key.preposition != "for"]
    return (f" for {listing(things)}" if things else "") + "".join(times)


def _letters(indices: Sequence[str], taken: Iterable[str]) -> dict[str, Name]:
    """A letter for each index, since a name such as `first` would be read as English."""
    letters = {}
    used = set(taken)
    for index in indices:
        spelling = Name(index).spelling
        own = [spelling] if len(spelling) < 3 and spelling != "a" else []
        letter = next((each for each in (*own, *"ijktuvrqp") if each not in used), index)
        letters[index] = Name(letter)
        used.add(letter)
    return letters


def _may_be_confused(axis: Axis, other: Axis) -> bool:
    """Whether they are of one kind, or have the same labels and so fit each other's subscripts."""
    return axis.is_like(other) or (bool(axis.labels) and axis.labels == other.labels)


def _shifted(noun: str, step: int) -> str:
    if abs(step) < 2:
        return ("that", "the next", "the previous")[step] + f" {noun}"
    return f"the {noun} {abs(step)} {'later' if step > 0 else 'earlier'}"
