"""Follows a sentence in which nothing changed but numbers."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.rounding import tidy
from optmd.checks.exact.ambiguous_number import ambiguous_numbers
from optmd.language.nouns import singular
from optmd.language.numbers import gives, is_plain_number, named_readings, same
from optmd.language.quantities import Quantity, quantities_in
from optmd.language.units import FIXED_FACTORS
from optmd.link.anchors import Anchor, Pair, Passage
from optmd.link.join import background_of
from optmd.link.loads import loads_of
from optmd.link.tracing.entries import Entry, Position, entries_of
from optmd.link.tracing.from_text import candidates_of, narrowed
from optmd.link.tracing.passage import LONGEST_RANGE, Prose, prose_of, ranges_in
from optmd.link.tracing.values import subject_of, tables_of, traces_of
from optmd.problem.locate import locate, sentences_at
from optmd.problem.tokens import tokens_of
from optmd.script.edit.literals import literal_edits, number_edit
from optmd.text import Edit, Span, fold

_TOKEN = re.compile(r"[^\W\d_]+|\S")
_NUMBER = "\0"


class Token(NamedTuple):
    text: str
    span: Span
    quantity: Quantity | None = None


class NumberChange(NamedTuple):
    old: Quantity  # With its span in the anchor's quotes.
    new: Quantity
    place: int  # The same for every anchor that quotes it.


class Patches(NamedTuple):
    edits: list[Edit]
    quotes: dict[str, tuple[str, ...]]  # The new ones of each anchor that is then up to date.
    replaced: list[float]  # The old numbers.


@dataclass
class AnchorPatch:
    """What one stale anchor needs."""

    anchor: Anchor
    quotes: tuple[str, ...]
    changes: list[NumberChange]
    edits: list[Edit] = field(default_factory=list)
    applied: set[int] = field(default_factory=set)  # The changes that its own code takes up.
    is_clear: bool = True


def number_patches(pair: Pair, ours: Collection[str]) -> Patches:
    stale = [anchor for anchor in pair.anchors if anchor.stale]
    if not stale:
        return Patches([], {}, [])
    text = _Text(pair)
    plans = [plan for anchor in stale if (plan := _plan(text, anchor))]
    for plan in plans:
        _take_up(pair, plan)
    # A block that holds a number is the one to change it. The others only quote it.
    doubts = {span.start for span in ambiguous_numbers(pair)}
    for plan in plans:
        # Of a block of the user's that reads the number from a parameter, only the quote changes.
        is_free = plan.anchor.id in ours or (plan.anchor.sealed and not plan.applied)
        plan.is_clear &= is_free and not _is_also_a_parameter(pair, plan, plans)
        plan.is_clear &= not any(
            doubts.intersection(range(change.place, change.place + len(change.new.text)))
            for change in plan.changes
        )
    while True:
        done = {place for plan in plans if plan.is_clear for place in plan.applied}
        held = {place for plan in plans if not plan.is_clear for place in plan.applied}
        waiting = [
            plan
            for plan in plans
            if plan.is_clear
            and any(c.place not in plan.applied | (done - held) for c in plan.changes)
        ]
        if not waiting:
            break
        for plan in waiting:
            plan.is_clear = False
    clear = [plan for plan in plans if plan.is_clear]
    return Patches(
        [edit for plan in clear for edit in plan.edits],
        {plan.anchor.id: plan.quotes for plan in clear},
        [v for plan in clear for c in plan.changes for v in (c.old.value, *c.old.readings)],
    )


def refocused(focus: str, before: Sequence[str], after: Sequence[str]) -> str:
    """The same words of the new quotes."""
    for old, new in zip(before, after, strict=True):
        start, ours, theirs = old.find(focus), _tokens(old), _tokens(new)
        if start >= 0 and len(ours) == len(theirs):
            span = Span(start, start + len(focus))
            spans = [b.span for a, b in zip(ours, theirs, strict=True) if span.overlaps(a.span)]
            return new[spans[0].start : spans[-1].end] if spans else focus
    return focus


def _tokens(text: str, offset: int = 0) -> list[Token]:
    """Numbers are all alike, and the word after one may be singular or plural."""
    tokens: list[Token] = []
    position = 0
    # Without the marks of emphasis.
    written = {at for span in tokens_of(text)[1] for at in range(*span) if text[at] not in "_`\\"}
    for quantity in (*quantities_in(text), None):
        for match in _TOKEN.finditer(
            text, position, quantity.span.start if quantity else len(text)
        ):
            word = singular(match[0]) if tokens and tokens[-1].quantity else match[0]
            if match.start() in written:
                word = word if word.isalpha() else "".join(tokens_of(word)[0]) or word
                tokens.append(Token(word, Span(match.start() + offset, match.end() + offset)))
        if quantity:
            start, position = quantity.span
            tokens.append(Token(_NUMBER, Span(start + offset, position + offset), quantity))
    return tokens[:-1] if tokens and tokens[-1].text in (".", ";") else tokens


class _Text:
    """The problem, searchable with its numbers masked."""

    def __init__(self, pair: Pair) -> None:
        self.visible, background = pair.problem.visible, background_of(pair.problem, pair.script)
        sentences = [s for s in pair.problem.sentences if s.kind != "table"]
        self.tokens = [t for s in sentences for t in _tokens(s.span.of(self.visible), s.span.start)]
        self.line = "".join(f" {token.text}" for token in self.tokens) + " "
        self.unchanged = [
            p.span for a in pair.anchors for p in a.passages if p.span and p.status == "exact"
        ]
        self.unchanged += [s.span for s in sentences if s in background]
        self.pair = pair

    def _quote(self, old: str, span: Span) -> str | None:
        """Words put around a whole sentence, as in "Except in May, ...", change what it says."""
        first, *_, last = sentences_at(self.pair.problem, span) * 2
        whole = fold(self.visible[first.span.start : last.span.end])
        found = fold(span.of(self.visible))
        if len(_tokens(whole)) == len(_tokens(found)):
            return whole
        # optmd quotes whole sentences, and writes a background line. A person may do neither.
        is_a_sentence = old[0].isupper() and old[-1] in ".?!"
        return found if self.pair.script.background is None and not is_a_sentence else None

    def find(self, old: str, quote: list[Token]) -> tuple[str, list[Token]] | None:
        """The one new passage that is the quote but for numbers, or the one most like it."""
        pattern = re.escape("".join(f" {token.text}" for token in quote))
        found = []
        for match in re.finditer(f"(?={pattern} )", self.line) if quote else ():
            first = self.line.count(" ", 0, match.start())
            run = self.tokens[first : first + len(quote)]
            span = Span(run[0].span.start, run[-1].span.end)
            new = self._quote(old, span)
            if new and not any(same_as_before.covers(span) for same_as_before in self.unchanged):
                found.append((len(list(_differing(quote, run))), (new, run)))
        found.sort(key=lambda each: each[0])
        return (
            found[0][1] if found and [count for count, _ in found].count(found[0][0]) == 1 else None
        )


def _differing(old: list[Token], new: list[Token]) -> Iterator[tuple[Token, Token]]:
    for before, after in zip(old, new, strict=True):
        first, second = before.quantity, after.quantity
        if first and second and (first.value, _kind(first)) != (second.value, _kind(second)):
            yield before, after


def _kind(quantity: Quantity) -> tuple[str, str]:
    form = "digits" if quantity.form == "word" else quantity.form
    return form, singular(quantity.unit)


def _is_there(pair: Pair, passage: Passage) -> bool:
    """The quote stands, and what has changed is the rest of its sentence."""
    found = locate(pair.problem, passage.quote)
    return bool(found and passage.span and passage.span.covers(found))


def _plan(text: _Text, anchor: Anchor) -> AnchorPatch | None:
    old = prose_of(anchor.block.marker.quotes)
    quotes, changes, offset = [], [], 0
    for passage in anchor.passages:
        quote = passage.quote
        if passage.status != "exact" and not _is_there(text.pair, passage):
            ours = _tokens(quote, offset)
            if not (found := text.find(quote, ours)):
                return None
            quote, theirs = found
            for before, after in _differing(ours, theirs):
                quantity = next((q for q in old.quantities if q.span == before.span), None)
                if quantity is None or after.quantity is None:
                    return None
                new = after.quantity
                # Emphasis on a number hides the unit after it, which is the same word as before.
                if re.sub(r"[\d.,]", "", new.text) == re.sub(r"[\d.,]", "", quantity.text):
                    new = replace(new, unit=quantity.unit)
                changes.append(NumberChange(quantity, new, after.span.start))
        quotes.append(quote)
        offset += len(passage.quote) + 1
    return AnchorPatch(anchor, tuple(quotes), changes)


def _take_up(pair: Pair, plan: AnchorPatch) -> None:
    """Finds the literals that the changed numbers stand for."""
    anchor, prose = plan.anchor, prose_of(plan.anchor.block.marker.quotes)
    if not plan.changes:
        return
    if anchor.block.unreadable:
        plan.is_clear = False
    elif anchor.kind == "parameter" and not loads_of(pair, anchor):
        for define in anchor.block.statements:
            if isinstance(define, tree.Define):
                _in_parameter(pair, plan, define, prose)
    else:
        _inline(pair, plan, prose)
    if not plan.is_clear:
        # It may hold any of them, so no other block can be taken as up to date.
        plan.applied |= {change.place for change in plan.changes}


def _in_parameter(pair: Pair, plan: AnchorPatch, define: tree.Define, prose: Prose) -> None:
    try:
        entries = list(entries_of(pair.evaluator.symbol(define.name), define.value))
    except EvaluationError:
        plan.is_clear = False
        return
    if _in_range(pair, plan, define, [entry.value for entry in entries], prose):
        return
    if any(entry.node is None for entry in entries):
        _inline(pair, plan, prose)
        return
    subject = subject_of(pair, plan.anchor, define)
    changed = [change.old for change in plan.changes]
    labels = prose.mentions(label for entry in entries for label in entry.key)
    is_a_set = isinstance(define.value, tree.Collection) and len(prose.quantities) != len(entries)
    spans = [mention.span for mention in labels]
    if any(isinstance(part, Position) for entry in entries for part in entry.key):
        spans += (span for _, span in ranges_in(prose.text))
    if any(span.overlaps(q.span) for span in spans for q in changed):
        plan.is_clear = False
    sure = {
        each.entry.key: trace.source
        for trace in traces_of(pair, plan.anchor)
        for each in trace.traced
        if trace.define is define and each.status == "sure"
    }
    for entry, candidates, _ in candidates_of(entries, subject, prose):
        if not is_plain_number(entry.value) or sure.get(entry.key) == "table":
            continue
        giving = [q for q in candidates if gives(q, entry.value, subject.unit)]
        giving = narrowed(giving, subject, prose) if entry.key in sure else giving
        if not giving or (is_a_set and any(q in changed for q in giving)):
            plan.is_clear = False
        else:
            _follow(pair, plan, entry, giving, subject.unit)
    # "Three depots, A, B and C" with another count is no longer this list.
    if entries[1:] and any(
        c.old.value == len(entries) and c.place not in plan.applied for c in plan.changes
    ):
        plan.is_clear = False


def _in_range(
    pair: Pair, plan: AnchorPatch, define: tree.Define, members: list[Any], prose: Prose
) -> bool:
    """Follows "weeks 1 to 6" or "6 weeks" where the parameter is just those numbers."""
    after = prose_of(plan.quotes)
    spans = [
        *zip(ranges_in(prose.text), ranges_in(after.text), strict=False),
        *(
            ((_up_to(change.old), change.old.span), (_up_to(change.new), change.new.span))
            for change in plan.changes
            if len(prose.quantities) == 1
        ),
    ]
    found = [(span, new) for (old, span), (new, _) in spans if old == members and len(old) > 1]
    if len(found) != 1 or not found[0][1] or not isinstance(members[0], int):
        return False
    span, new = found[0]
    if tables_of(pair, plan.anchor) or _names_an_end(pair, plan.anchor, members, new):
        plan.is_clear = False
        return True
    edits: Sequence[Edit | None] | None
    match define.value:
        case tree.Call("range", args) | tree.Call("list", (tree.Call("range", args),)):
            ends = zip(args, (new[0], new[-1] + 1), strict=False)
            edits = [
                number_edit(pair.script, n, v) if isinstance(n, tree.Const) else None
                for n, v in ends
            ]
            edits = edits if len(args) == 2 else None
        case _:
            edits = literal_edits(pair.script, define.value, members, new)
    if edits is None or None in edits:
        return False
    plan.edits += filter(None, edits)
    plan.applied |= {change.place for change in plan.changes if span.overlaps(change.old.span)}
    return True


def _names_an_end(pair: Pair, own: Anchor, old: list[Any], new: list[Any]) -> bool:
    """Another block has the old first or last member, or data for each member."""
    ends = {old[at] for at in (0, -1) if old[at] != new[at]}
    ends |= {end + 1 for end in ends}
    return any(
        isinstance(node, tree.Const) and node.value in ends
        for anchor in pair.anchors
        if anchor is not own
        for statement in anchor.block.statements
        for holder in tree.walk(statement)
        for part in _counting(holder)
        for node in tree.walk(part)
    )


def _up_to(count: Quantity) -> list[int]:
    is_a_count = float(count.value).is_integer() and count.value < LONGEST_RANGE
    return list(range(1, int(count.value) + 1)) if is_a_count else []


def _follow(pair: Pair, plan: AnchorPatch, entry: Entry, giving: list[Quantity], unit: str) -> None:
    """`giving` are the numbers that the literal may stand for. They must agree on its new value."""
    changes = {change.old: change for change in plan.changes}
    # The 8 hours of "from 8 to 16" may be its start or its length.
    for members, span in ranges_in(prose_of(plan.anchor.block.marker.quotes).text):
        is_changed = any(span.overlaps(quantity.span) for quantity in changes)
        plan.is_clear &= not (is_changed and entry.value in (len(members), len(members) - 1))
    values = {
        _new_value(changes[q], entry.value, unit) if q in changes else entry.value for q in giving
    }
    value = values.pop()
    plan.applied |= {changes[q].place for q in giving if q in changes}
    if values or value is None or entry.node is None:
        plan.is_clear = False
    elif not same(value, entry.value):
        edit = number_edit(pair.script, entry.node, value)
        plan.edits += [edit] if edit else []
        plan.is_clear &= edit is not None


def _new_value(change: NumberChange, value: float, unit: str) -> float | None:
    """The new number, read the way that the code read the old."""
    (old_form, old_unit), (new_form, new_unit) = _kind(change.old), _kind(change.new)
    if old_form != new_form or (old_unit != new_unit and old_form != "share"):
        return None
    old, new = named_readings(change.old, unit), named_readings(change.new, unit)
    ways = [way for way, reading in old.items() if same(reading, value)]
    if change.old.form != "ratio" and "exact" in ways and (value or unit):
        ways = ["exact"]
    values = {tidy(new[way]) if way in new and "part" not in way else None for way in ways}
    return values.pop() if len(values) == 1 else None


def _inline(pair: Pair, plan: AnchorPatch, prose: Prose) -> None:
    statements = plan.anchor.block.statements
    nodes = [node for statement in statements for node in tree.walk(statement)]
    literals = {id(n): n for n in nodes if isinstance(n, tree.Const) and is_plain_number(n.value)}
    counting = {
        id(part) for node in nodes for holder in _counting(node) for part in tree.walk(holder)
    }
    limits = {id(side) for node in nodes for side in _limits(node)}
    changed = [change.old for change in plan.changes]
    squares = {id(n.right) for n in nodes if isinstance(n, tree.Arithmetic) and n.op == "**"}
    for key, node in literals.items():
        value = float(node.value or 0)
        giving = [q for q in prose.quantities if gives(q, value)]
        is_structure = value in (0, 1, -1) and key not in limits
        if not any(quantity in changed for quantity in giving):
            is_factor = value in FIXED_FACTORS and not any(q.value == 1 for q in changed)
            is_factor |= math.isinf(value) or (key in squares and value == 2)
            is_window = (
                key in counting
                and any(abs(q.value - abs(value)) <= 1 < q.value for q in changed)
                and not is_structure
            )
            plan.is_clear &= bool(giving or value in (0, 1, -1) or is_factor) and not is_window
        elif (
            is_structure or key in counting or [n.value for n in literals.values()].count(value) > 1
        ):
            plan.is_clear = False
        else:
            _follow(pair, plan, Entry((), value, node), giving, "")
    # A factor of 1 is not written, so there is nothing to patch; nor is 100% of anything.
    unwritten = (c for c in plan.changes if c.place not in plan.applied and gives(c.old, 1))
    plan.is_clear &= not any(unwritten) or any(
        symbol.role == "parameter" and symbol.block != plan.anchor.id
        for name in (n.id for n in nodes if isinstance(n, tree.Name))
        if (symbol := pair.script.symbols.get(name))
    )


def _counting(node: tree.Node) -> Sequence[tree.Node]:
    """The parts where a number is a label or a count of steps, and not an amount."""
    if isinstance(node, tree.Index | tree.Dictionary):
        return node.keys
    if isinstance(node, tree.Declare):
        return node.sets
    return [node] if isinstance(node, tree.For | tree.Where | tree.Slice) else []


def _limits(node: tree.Node) -> Sequence[tree.Node | None]:
    if isinstance(node, tree.Compare):
        return node.left, node.right
    if isinstance(node, tree.Declare):
        return node.lb, node.ub
    return [node.value] if isinstance(node, tree.Setting | tree.Define) else []


def _is_also_a_parameter(pair: Pair, plan: AnchorPatch, plans: list[AnchorPatch]) -> bool:
    """A literal that equals a parameter used beside it may do so by chance."""
    names = {name for s in plan.anchor.block.statements for name in tree.names_in(s)}
    used = {symbol.block for name in names if (symbol := pair.script.symbols.get(name))}
    return any(
        other is not plan and other.anchor.id in used and other.applied & plan.applied
        for other in plans
    )
