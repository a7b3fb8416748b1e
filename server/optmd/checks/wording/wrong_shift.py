"""The text looks to the next or previous period, and the code does not, or looks the other way."""

from collections.abc import Iterator
from itertools import combinations, permutations, product

from optmd.algebra import tree
from optmd.algebra.terms import shift_of
from optmd.checks.finding import Finding
from optmd.checks.lookups import in_english
from optmd.checks.structure.passage import (
    Hit,
    Text,
    around,
    named_with,
    noun_slots,
    quoted,
    siblings,
    spelled,
)
from optmd.checks.structure.shape import Shape, Subscript, carried, rules_of
from optmd.language.nouns import TIMES, head_of, plural, spoken
from optmd.link.anchors import Anchor, Pair

KINDS = ("constraint",)


def check_anchor(pair: Pair, anchor: Anchor) -> Iterator[Finding]:
    if not in_english(pair, anchor):
        return
    shapes, text = rules_of(pair, anchor), quoted(anchor)
    family = shapes + [shape for other in siblings(pair, anchor) for shape in rules_of(pair, other)]
    nouns = {place.axis.noun for shape in shapes for place in shape.decided if place.role == "each"}
    for noun in sorted(noun for noun in nouns if noun and head_of(noun) in TIMES):
        reasons = [_unshifted(family, noun, text)]
        for shape in shapes:
            reasons += [_backwards(shape, noun, text), _out_of_order(shape, noun, text)]
            reasons += [_unasked(shape, noun, around(anchor))] if anchor.sentences else []
        if message := next(filter(None, reasons), None):
            yield Finding("wrong-shift", "warning", message)
            return


def _timed(shape: Shape, noun: str) -> list[Subscript]:
    indices = {index for index, axis in shape.indices.items() if axis.noun == noun}
    return [
        p for p in shape.places if noun in p.nouns or not indices.isdisjoint(tree.names_in(p.key))
    ]


def _unshifted(family: list[Shape], noun: str, text: Text) -> str | None:
    hit = text.find("next", **noun_slots(noun)) or text.find("previous", **noun_slots(noun))
    if not hit or not any(_timed(shape, noun) for shape in family):
        return None
    for shape in family:
        places = _timed(shape, noun)
        keys = {place.key for place in places}
        if len(keys) > 1 or not all(isinstance(key, tree.Name) for key in keys):
            return None
        steps = (part for part in tree.walk(shape.statement) if isinstance(part, tree.Arithmetic))
        if any(step.left in keys or step.right in keys for step in steps):
            return None
        # Derived data, or data named for it, may have the shift built in.
        for name in (place.used.name for place in places):
            if shape.symbols[name].role in ("definition", "local") or named_with(name, "shifted"):
                return None
    return f"The text says *{hit.quote}*; everything in the code is in the same {noun}."


def _unasked(shape: Shape, noun: str, text: Text) -> str | None:
    """In a balance, what comes and goes belongs to one period unless the text has a delay."""
    stocks = {used.name for used in carried(shape)}
    if not stocks or text.find("delay") or any(each.op != "==" for each in shape.comparisons()):
        return None
    flows = [p for p in _timed(shape, noun) if p.used.name not in stocks and shift_of(p.key)]
    for first, second in combinations(flows, 2):
        # A list counts from 0, so it may need a shift that means nothing.
        if first.key != second.key and first.axis.labels == second.axis.labels != ():
            names = f"{spoken(first.used.name)} and {spoken(second.used.name)}"
            return f"The code takes {names} from different {plural(noun)}; the text has no delay."
    return None


def _backwards(shape: Shape, noun: str, text: Text) -> str | None:
    """What the text takes from the following week must be the latest thing in the row."""
    shifts = [(p.used.name, shift[1]) for p in _timed(shape, noun) if (shift := shift_of(p.key))]
    for (way, sign), (name, _) in product((("next", 1), ("previous", -1)), shifts):
        own = [sign * step for other, step in shifts if other == name]
        rest = [sign * step for other, step in shifts if other != name]
        if not rest or max(own) >= min(rest):
            continue
        periods = {hit.words.stop - 1 for hit in text.all(way, **noun_slots(noun))}
        for hit in text.all("owned", one=noun_slots(noun)["one"], name=spelled(spoken(name))):
            if hit.words.start in periods:
                return f"The text says *the {way} {hit.quote}*; the code looks the other way."
    return None


def _out_of_order(shape: Shape, noun: str, text: Text) -> str | None:
    """A ban on an early after a late puts the early on the later day."""
    steps: dict[str, set[int]] = {}
    for place in _timed(shape, noun):
        labels = [key.value for key in place.used.keys if isinstance(key, tree.Const)]
        shift = shift_of(place.key)
        if shift and len(labels) == 1 and isinstance(labels[0], str):
            steps.setdefault(labels[0], set()).add(shift[1])
    for (first, sooner), (second, later) in permutations(steps.items(), 2):
        hit = _order(text, second, first) if max(sooner) < min(later) else None
        if hit and not _order(text, first, second):
            return f"The text says *{hit.quote}*; the code has {first} first and {second} after it."
    return None


def _order(text: Text, first: str, second: str) -> Hit | None:
    """Words that put `first` before `second`."""
    one, other = spelled(first), spelled(second)
    forwards = text.find("earlier_than", first=one, second=other)
    return forwards or text.find("later_than", first=other, second=one)
