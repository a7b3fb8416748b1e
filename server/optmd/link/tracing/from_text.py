"""Traces a parameter's values to the numbers and labels of the sentences that it quotes."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from optmd import limits
from optmd.algebra import tree
from optmd.algebra.rounding import tidy
from optmd.language.nouns import stem
from optmd.language.numbers import gives, is_plain_number, named_readings, same
from optmd.language.quantities import Quantity
from optmd.language.units import THOUSANDS, UNIT_FACTORS, factor, measure
from optmd.link.tracing.entries import Entry, Position, Trace, Traced, likeness, stems
from optmd.link.tracing.passage import Prose, ranges_in
from optmd.text import Span

_MOST_OPERANDS = 12
_MOST_FOR_TWO_STEPS = 4
_SHORTEST_SERIES = 4
_LOWER = r"at least|no (?:fewer|less) than|minimum(?: of)?|between|from|\\geq?|≥|>="
_UPPER = r"at most|no more than|maximum(?: of)?|up to|between \S+(?: \w+)? and|\\leq?|≤|<="
_NOTHING = re.compile(
    r"\b(?:(?:is|are|has|have|with) (?:no(?! (?:more|fewer|less|\w+er than))|none|nothing)|empty)\b"
)
_LOW_NAMES = stems("min minimum low lower least lb floor")
_HIGH_NAMES = stems("max maximum high upper most ub cap")


class Subject(NamedTuple):
    """A parameter as the script describes it: its name, unit, comment and focus."""

    name: str
    unit: str = ""
    about: str = ""
    focus: str = ""

    @property
    def words(self) -> frozenset[str]:
        return stems(self.name) | stems(self.about)


def trace_text(
    define: tree.Define, entries: Sequence[Entry], subject: Subject, prose: Prose
) -> Trace:
    """Traces the entries to the prose. Spans count from the start of the prose."""
    is_a_list = all(isinstance(entry.key[-1], Position) for entry in entries if entry.key)
    if entries and is_a_list and (trace := _trace_set(define, entries, subject, prose)):
        return trace
    if len(entries) * len(prose.quantities) > limits.MAX_TRACED_PAIRS:
        return Trace(define, tuple(Traced(entry, "found") for entry in entries))
    traced = [
        _trace_number(entry, candidates, is_clear, subject, prose)
        if is_plain_number(entry.value)
        else Traced(entry, "found")
        for entry, candidates, is_clear in candidates_of(entries, subject, prose)
    ]
    traced = _with_swaps_marked(traced, prose)
    are_sure = {each.status for each in traced} == {"sure"}
    return Trace(define, tuple(traced), are_sure and _is_complete(traced, subject, prose))


def _with_swaps_marked(traced: list[Traced], prose: Prose) -> list[Traced]:
    """Marks as wrong two values of a series that have swapped places with each other."""
    values = [each.entry.value for each in traced]
    keys = [each.entry.key for each in traced]
    is_a_series = all(len(key) == 1 and isinstance(key[0], int) for key in keys)
    is_a_series = is_a_series and keys == sorted(keys) and all(map(is_plain_number, values))
    are_found = all(each.status == "found" for each in traced)
    if not (is_a_series and are_found) or len(values) < _SHORTEST_SERIES:
        return traced
    for start in range(len(prose.quantities) - len(values) + 1):
        run = prose.quantities[start : start + len(values)]
        differing = [at for at, quantity in enumerate(run) if quantity.value != values[at]]
        if len(differing) == 2 and sorted(q.value for q in run) == sorted(values):
            return [
                Traced(each.entry, "wrong", tidy(given.value), given.text, given.span)
                if at in differing
                else each
                for at, (each, given) in enumerate(zip(traced, run, strict=True))
            ]
    return traced


def candidates_of(
    entries: Sequence[Entry], subject: Subject, prose: Prose
) -> Iterator[tuple[Entry, list[Quantity], bool]]:
    """For each entry, the numbers that may be its own, and whether its labels clearly say so."""
    depth = {len(entry.key) for entry in entries}
    axes = []
    for at in range(min(depth) if len(depth) == 1 else 0):
        labels = [entry.key[at] for entry in entries]
        is_list = isinstance(labels[0], Position)
        axes.append(({}, False) if is_list else prose.owners(list(dict.fromkeys(labels))))
    for entry in entries:
        candidates, is_clear = list(prose.quantities), len(axes) == len(entry.key)
        for label, (owned, clear) in zip(entry.key, axes, strict=False):
            own = [quantity for quantity in candidates if quantity in owned.get(label, ())]
            candidates, is_clear = own or candidates, is_clear and clear and bool(own)
        yield entry, candidates, is_clear


def narrowed(candidates: list[Quantity], subject: Subject, prose: Prose) -> list[Quantity]:
    """The candidates that the parameter's focus, unit and name point to."""
    start = prose.text.find(subject.focus) if subject.focus else -1
    focus = Span(start, start + len(subject.focus)) if start >= 0 else None
    candidates = [q for q in candidates if focus and focus.covers(q.span)] or candidates
    if len(candidates) < 2:
        return candidates
    candidates = [q for q in candidates if not _is_unlike(q, subject.unit)] or candidates
    for names, cue in ((_LOW_NAMES, _LOWER), (_HIGH_NAMES, _UPPER)):
        if stems(subject.name) & names:
            cued = [q for q in candidates if _follows(cue, q, prose)]
            # A limit with no such words before it, as in "5 days running", is a candidate too.
            plain = [q for q in candidates if not _follows(f"{_LOWER}|{_UPPER}", q, prose)]
            candidates = sorted(cued + plain, key=lambda q: q.span) or candidates
    words = subject.words | stems(subject.unit.partition("/")[0])
    clauses = [prose.clause(quantity) for quantity in candidates]
    # A number is ruled out only by one that has all of its matching words and more.
    shared = [{word for word in words if likeness(frozenset([word]), c)} for c in clauses]
    return [
        q for q, own in zip(candidates, shared, strict=True) if not any(own < s for s in shared)
    ]


def _follows(words: str, quantity: Quantity, prose: Prose) -> bool:
    return bool(re.search(rf"(?i)(?:{words}) ?$", prose.text[: quantity.span.start]))


def _is_unlike(quantity: Quantity, unit: str) -> bool:
    """Whether the quantity measures something other than the unit does."""
    ours, theirs = (measure(each.partition("/")[0]) for each in (unit, quantity.unit))
    return bool(ours and theirs and ours[0] != theirs[0] and not factor(quantity.unit, unit))


def _trace_number(
    entry: Entry, candidates: list[Quantity], is_clear: bool, subject: Subject, prose: Prose
) -> Traced:
    """Traces one number. `is_clear` says that its labels leave no doubt of its candidates."""
    value, unit = entry.value, subject.unit
    likely = narrowed(candidates, subject, prose)
    place = likely[0] if len({(q.value, q.unit) for q in likely}) == 1 and is_clear else None
    if place and entry.key and prose.is_relative(place):
        place = None
    exact = named_readings(place, unit).get("exact") if place else None
    if place and exact is not None and same(value, exact) and not _is_unlike(place, unit):
        return Traced(entry, "sure", span=place.span)
    if own := next((q for q in candidates if gives(q, value, unit)), None):
        return Traced(entry, "found", span=own.span)
    if value == 0 and all(q.form == "word" for q in likely) and _NOTHING.search(prose.text):
        return Traced(entry, "derived")
    elsewhere = next((q for q in prose.quantities if gives(q, value, unit)), None)
    relative = any(prose.is_relative(quantity) for quantity in prose.quantities)
    if elsewhere and (not is_clear or relative):
        return Traced(entry, "found", span=elsewhere.span)
    unconverted = place and same(value, place.value)
    if not elsewhere and not unconverted and _is_derived(value, prose.quantities, exact is None):
        return Traced(entry, "derived")
    if place:
        # Without a unit, a percentage may be kept as 30 or as 0.3: follow the code.
        options = [exact or 0]
        if place.form in ("share", "clock") and (not unit or exact is None):
            options = list(named_readings(place, unit).values())[:2]
        expected = tidy(min(options, key=lambda option: abs(option - value)))
        needs_unit = measure(place.unit) and place.unit.isalpha() and place.unit not in place.text
        stated = f"{place.text} {place.unit}" if needs_unit else place.text
        return Traced(entry, "wrong", expected, stated, place.span)
    stated = " or ".join(dict.fromkeys(quantity.text for quantity in likely[:4]))
    return Traced(entry, "wrong" if elsewhere else "absent", stated=stated)


def _is_derived(value: float, quantities: Sequence[Quantity], is_loose: bool) -> bool:
    """Whether a little arithmetic on the passage's numbers, or a change of unit, gives it."""
    numbers = [named_readings(q, "").get("exact", q.value) for q in quantities[:_MOST_OPERANDS]]
    results = [0.0, 1.0] * is_loose + [abs(n) if n < 0 else -n for n in numbers]
    results += [1 / n for n in numbers if n]
    results += [r for n in numbers for f in UNIT_FACTORS for r in (n * f, n / f)]
    for a, b in permutations(numbers, 2):
        paired = [a + b, a - b, a * b, a * (1 + b), a * (1 - b), a / (b or 1)]
        results += [result * size for result in paired for size in THOUSANDS]
    for a, b, c in permutations(numbers, 3) if len(numbers) <= _MOST_FOR_TWO_STEPS else ():
        results += [a * b + c, a * b - c, c - a * b, (a - b) * c, a * b * c, a - b - c]
    return any(same(value, result) for result in [*results, sum(numbers)])


def _is_complete(traced: Sequence[Traced], subject: Subject, prose: Prose) -> bool:
    """Whether the prose has no like number left over, as it would for a forgotten entry."""
    if not traced[0].entry.key:
        return True
    labels = [label for each in traced for label in each.entry.key]
    used = [each.span for each in traced if each.span] + [m.span for m in prose.mentions(labels)]
    rest = [q for q in prose.quantities if not any(span.overlaps(q.span) for span in used)]
    own = [q for q in prose.quantities if q.span == traced[0].span]
    units = {measure(q.unit) or stem(q.unit) for q in prose.quantities if q.span in used}
    if len(units) == 1 and "" not in units:
        # "5 potters" is not one of the prices.
        rest = [q for q in rest if measure(q.unit) or stem(q.unit) in ("", *units)]
    return not any(q in narrowed([*own, q], subject, prose) for q in rest)


def _trace_set(
    define: tree.Define, entries: Sequence[Entry], subject: Subject, prose: Prose
) -> Trace | None:
    """Traces an index set of labels or whole numbers. None for any other list."""
    members = [entry.value for entry in entries]
    depth = len(entries[0].key)
    found = tuple(Traced(entry, "found") for entry in entries)
    ranges = list(ranges_in(prose.text))
    are_labels = all(isinstance(member, str) for member in members)
    are_whole = depth > 0 and all(type(member) is int for member in members)
    if depth > 1 or not (are_labels or are_whole):
        spanned = {member for spelled, _ in ranges for member in spelled}
        numbers = (m for m in members if is_plain_number(m) and m not in spanned)
        are_given = depth and all(any(gives(q, n) for q in prose.quantities) for n in numbers)
        return Trace(define, found) if are_given else None
    ranges = [(spelled, span) for spelled, span in ranges if set(spelled) & set(members)]
    if len(ranges) == 1 and depth:
        spelled, span = ranges[0]
        alone = not re.match(r",? (?:and|or|but|except|apart|plus)\b", prose.text[span.end :])
        if members == spelled:
            return Trace(define, found, alone)
        is_its_set = likeness(stems(subject.name), stems(prose.text)) == len(stems(subject.name))
        is_plural = subject.name.lower().endswith("s")
        is_shifted = len(members) == len(spelled) and members[0] == 0
        is_short = alone and len(members) == len(spelled) - 1 and set(members) < set(spelled)
        if is_short and is_its_set and is_plural and not is_shifted and len(members) > 1:
            lacking = next(member for member in spelled if member not in members)
            return Trace(define, found, missing=((str(lacking), span),), expected=spelled)
        return Trace(define, found)
    if isinstance(members[0], int):
        if members != list(range(members[0], members[0] + len(members))):
            return None
        counts = [quantity.value for quantity in prose.quantities]
        is_counted = members[0] == 1 and counts == [len(members)] and len(members) > 1
        return Trace(define, found, is_counted)
    return Trace(define, found, _is_whole_list(members, prose))


def _is_whole_list(members: list[Any], prose: Prose) -> bool:
    """Whether the passage lists exactly these, as in "we bake loaves, buns and cakes"."""
    groups = prose.lists(prose.mentions(members))
    listed = [[mention.labels for mention in group] for group in groups]
    if len(members) < 2 or listed != [[{member} for member in members]]:
        return False
    first, *_, last = groups[0]
    before, after = prose.text[: first.span.start], prose.text[last.span.end :]
    is_closed = re.search(r"\b(?:and|or) ", prose.text[groups[0][-2].span.end : last.span.start])
    is_counted = any(quantity.value == len(members) for quantity in prose.quantities)
    is_open = re.search(r"(?:,|\band|\bor) (?:(?:the|an?) )?$", before) and not is_counted
    has_more = re.search(r"\b(?:and|or|also|plus|but|not|except)\b", after)
    miscounted = not is_counted and any(q.form == "word" for q in prose.quantities)
    return bool(is_closed) and not (is_open or has_more or miscounted)
