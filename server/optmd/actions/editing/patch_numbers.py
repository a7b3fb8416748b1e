"""Updates the code for a sentence in which nothing changed but numbers."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from optmd.actions.editing.queries import (
    nodes_of,
)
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
    start: int  # In the problem, so it is the same for every anchor that quotes the number.


class NumberPatches(NamedTuple):
    edits: list[Edit]
    quotes: dict[str, tuple[str, ...]]  # The new quotes of each anchor that is patched.
    replaced: list[float]  # The old numbers.


@dataclass
class AnchorPatch:
    """The new quotes and code edits for one stale anchor."""

    anchor: Anchor
    quotes: tuple[str, ...]
    changes: list[NumberChange]
    edits: list[Edit] = field(default_factory=list)
    applied: set[int] = field(default_factory=set)  # The `start` of each change in its own code.
    is_certain: bool = True  # False once anything about it is in doubt.


def number_patches(pair: Pair, patchable: Collection[str]) -> NumberPatches:
    stale = [anchor for anchor in pair.anchors if anchor.stale]
    if not stale:
        return NumberPatches([], {}, [])
    text = _MaskedProblem(pair)
    patches = [patch for anchor in stale if (patch := _anchor_patch(text, anchor))]
    for patch in patches:
        _find_literals(pair, patch)
    # A block that holds a number is the one to change it. The others only quote it.
    ambiguous = {span.start for span in ambiguous_numbers(pair)}
    for patch in patches:
        # Of a block of the user's that reads the number from a parameter, only the quote changes.
        is_free = patch.anchor.id in patchable or (patch.anchor.sealed and not patch.applied)
        patch.is_certain &= is_free and not _is_also_a_parameter(pair, patch, patches)
        patch.is_certain &= not any(
            ambiguous.intersection(range(change.start, change.start + len(change.new.text)))
            for change in patch.changes
        )
    # A patch is certain only if each of its numbers is patched in every block that holds it.
    while True:
        done = {start for patch in patches if patch.is_certain for start in patch.applied}
        held = {start for patch in patches if not patch.is_certain for start in patch.applied}
        waiting = [
            patch
            for patch in patches
            if patch.is_certain
            and any(c.start not in patch.applied | (done - held) for c in patch.changes)
        ]
        if not waiting:
            break
        for patch in waiting:
            patch.is_certain = False
    clear = [patch for patch in patches if patch.is_certain]
    return NumberPatches(
        [edit for patch in clear for edit in patch.edits],
        {patch.anchor.id: patch.quotes for patch in clear},
        [v for patch in clear for c in patch.changes for v in (c.old.value, *c.old.readings)],
    )


def updated_focus(focus: str, before: Sequence[str], after: Sequence[str]) -> str:
    """A marker's `focus` words, as they read in its new quotes."""
    for old, new in zip(before, after, strict=True):
        start, ours, theirs = old.find(focus), _tokens(old), _tokens(new)
        if start >= 0 and len(ours) == len(theirs):
            span = Span(start, start + len(focus))
            spans = [b.span for a, b in zip(ours, theirs, strict=True) if span.overlaps(a.span)]
            return new[spans[0].start : spans[-1].end] if spans else focus
    return focus


def _tokens(text: str, offset: int = 0) -> list[Token]:
    """The text's tokens. Every number is the same token, and the word after one is singular."""
    tokens: list[Token] = []
    position = 0
    # Without the marks of emphasis.
    written = {at for span in tokens_of(text)[1] for at in range(*span) if text[at] not in "_`\\"}
    for quantity in (*quantities_in(text), None):
        end = quantity.span.start if quantity else len(text)
        for match in _TOKEN.finditer(text, position, end):
            word = singular(match[0]) if tokens and tokens[-1].quantity else match[0]
            if match.start() in written:
                word = word if word.isalpha() else "".join(tokens_of(word)[0]) or word
                tokens.append(Token(word, Span(match.start() + offset, match.end() + offset)))
        if quantity:
            start, position = quantity.span
            tokens.append(Token(_NUMBER, Span(start + offset, position + offset), quantity))
    return tokens[:-1] if tokens and tokens[-1].text in (".", ";") else tokens


class _MaskedProblem:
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
        """The new quote for a match, or None if words were added, as in "Except in May, ..."."""
        first, *_, last = sentences_at(self.pair.problem, span) * 2
        whole = fold(self.visible[first.span.start : last.span.end])
        found = fold(span.of(self.visible))
        if len(_tokens(whole)) == len(_tokens(found)):
            return whole
        # optmd quotes whole sentences, and writes a background line. A person may do neither.
        is_a_sentence = old[0].isupper() and old[-1] in ".?!"
        return found if self.pair.script.background is None and not is_a_sentence else None

    def find(self, old: str, quote: list[Token]) -> tuple[str, list[Token]] | None:
        """The one new passage that differs from the quote only in numbers, and in the fewest."""
        pattern = re.escape("".join(f" {token.text}" for token in quote))
        found = []
        for match in re.finditer(f"(?={pattern} )", self.line) if quote else ():
            first = self.line.count(" ", 0, match.start())
            run = self.tokens[first : first + len(quote)]
            span = Span(run[0].span.start, run[-1].span.end)
            new = self._quote(old, span)
            if new and not any(same_as_before.covers(span) for same_as_before in self.unchanged):
                found.append((len(list(_differing(quote, run))), (new, run)))
        fewest = min((count for count, _ in found), default=0)
        closest = [passage for count, passage in found if count == fewest]
        return closest[0] if len(closest) == 1 else None


def _differing(old: list[Token], new: list[Token]) -> Iterator[tuple[Token, Token]]:
    for before, after in zip(old, new, strict=True):
        first, second = before.quantity, after.quantity
        if first and second and (first.value, _kind(first)) != (second.value, _kind(second)):
            yield before, after


def _kind(quantity: Quantity) -> tuple[str, str]:
    form = "digits" if quantity.form == "word" else quantity.form
    return form, singular(quantity.unit)


def _is_still_quoted(pair: Pair, passage: Passage) -> bool:
    """Whether the quoted words are still there, and only the rest of their sentence changed."""
    found = locate(pair.problem, passage.quote)
    return bool(found and passage.span and passage.span.covers(found))


def _anchor_patch(text: _MaskedProblem, anchor: Anchor) -> AnchorPatch | None:
    """The anchor's new quotes and changed numbers, or None if more than numbers changed."""
    old = prose_of(anchor.block.marker.quotes)
    quotes, changes, offset = [], [], 0
    for passage in anchor.passages:
        quote = passage.quote
        if passage.status != "exact" and not _is_still_quoted(text.pair, passage):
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


def _find_literals(pair: Pair, patch: AnchorPatch) -> None:
    """Finds the literals that the changed numbers stand for."""
    anchor, prose = patch.anchor, prose_of(patch.anchor.block.marker.quotes)
    if not patch.changes:
        return
    if anchor.block.unreadable:
        patch.is_certain = False
    elif anchor.kind == "parameter" and not loads_of(pair, anchor):
        for define in anchor.block.statements:
            if isinstance(define, tree.Define):
                _patch_parameter(pair, patch, define, prose)
    else:
        _patch_inline_numbers(pair, patch, prose)
    if not patch.is_certain:
        # It may hold any of them, so no other block can be taken as up to date.
        patch.applied |= {change.start for change in patch.changes}


def _patch_parameter(pair: Pair, patch: AnchorPatch, define: tree.Define, prose: Prose) -> None:
    try:
        entries = list(entries_of(pair.evaluator.symbol(define.name), define.value))
    except EvaluationError:
        patch.is_certain = False
        return
    if _patch_range(pair, patch, define, [entry.value for entry in entries], prose):
        return
    if any(entry.node is None for entry in entries):
        _patch_inline_numbers(pair, patch, prose)
        return
    subject = subject_of(pair, patch.anchor, define)
    changed = [change.old for change in patch.changes]
    labels = prose.mentions(label for entry in entries for label in entry.key)
    is_a_set = isinstance(define.value, tree.Collection) and len(prose.quantities) != len(entries)
    spans = [mention.span for mention in labels]
    if any(isinstance(part, Position) for entry in entries for part in entry.key):
        spans += (span for _, span in ranges_in(prose.text))
    if any(span.overlaps(q.span) for span in spans for q in changed):
        patch.is_certain = False
    sure = {
        each.entry.key: trace.source
        for trace in traces_of(pair, patch.anchor)
        for each in trace.traced
        if trace.define is define and each.status == "sure"
    }
    for entry, candidates, _ in candidates_of(entries, subject, prose):
        if not is_plain_number(entry.value) or sure.get(entry.key) == "table":
            continue
        sources = [q for q in candidates if gives(q, entry.value, subject.unit)]
        sources = narrowed(sources, subject, prose) if entry.key in sure else sources
        if not sources or (is_a_set and any(q in changed for q in sources)):
            patch.is_certain = False
        else:
            _patch_literal(pair, patch, entry, sources, subject.unit)
    # "Three depots, A, B and C" with another count is no longer this list.
    if entries[1:] and any(
        c.old.value == len(entries) and c.start not in patch.applied for c in patch.changes
    ):
        patch.is_certain = False


def _patch_range(
    pair: Pair, patch: AnchorPatch, define: tree.Define, members: list[Any], prose: Prose
) -> bool:
    """Patches a parameter that lists "weeks 1 to 6" or "6 weeks". False if it is not one."""
    after = prose_of(patch.quotes)
    spans = [
        *zip(ranges_in(prose.text), ranges_in(after.text), strict=False),
        *(
            ((_up_to(change.old), change.old.span), (_up_to(change.new), change.new.span))
            for change in patch.changes
            if len(prose.quantities) == 1
        ),
    ]
    found = [(span, new) for (old, span), (new, _) in spans if old == members and len(old) > 1]
    if len(found) != 1 or not found[0][1] or not isinstance(members[0], int):
        return False
    span, new = found[0]
    if tables_of(pair, patch.anchor) or _names_an_end(pair, patch.anchor, members, new):
        patch.is_certain = False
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
    patch.edits += filter(None, edits)
    patch.applied |= {change.start for change in patch.changes if span.overlaps(change.old.span)}
    return True


def _names_an_end(pair: Pair, own: Anchor, old: list[Any], new: list[Any]) -> bool:
    """Whether another block has the old first or last member as a subscript or key."""
    ends = {old[at] for at in (0, -1) if old[at] != new[at]}
    ends |= {end + 1 for end in ends}
    return any(
        isinstance(node, tree.Const) and node.value in ends
        for anchor in pair.anchors
        if anchor is not own
        for holder in nodes_of(anchor)
        for part in _subscript_parts(holder)
        for node in tree.walk(part)
    )


def _up_to(count: Quantity) -> list[int]:
    is_a_count = float(count.value).is_integer() and count.value < LONGEST_RANGE
    return list(range(1, int(count.value) + 1)) if is_a_count else []


def _patch_literal(
    pair: Pair, patch: AnchorPatch, entry: Entry, sources: list[Quantity], unit: str
) -> None:
    """Patches one literal, if all the numbers that it may stand for agree on its new value."""
    changes = {change.old: change for change in patch.changes}
    # The 8 hours of "from 8 to 16" may be its start or its length.
    for members, span in ranges_in(prose_of(patch.anchor.block.marker.quotes).text):
        is_changed = any(span.overlaps(quantity.span) for quantity in changes)
        patch.is_certain &= not (is_changed and entry.value in (len(members), len(members) - 1))
    values = {
        _new_value(changes[q], entry.value, unit) if q in changes else entry.value for q in sources
    }
    value = values.pop()
    patch.applied |= {changes[q].start for q in sources if q in changes}
    if values or value is None or entry.node is None:
        patch.is_certain = False
    elif not same(value, entry.value):
        edit = number_edit(pair.script, entry.node, value)
        patch.edits += [edit] if edit else []
        patch.is_certain &= edit is not None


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


def _patch_inline_numbers(pair: Pair, patch: AnchorPatch, prose: Prose) -> None:
    nodes = nodes_of(patch.anchor)
    literals = {id(n): n for n in nodes if isinstance(n, tree.Const) and is_plain_number(n.value)}
    subscripts = {
        id(part)
        for node in nodes
        for holder in _subscript_parts(node)
        for part in tree.walk(holder)
    }
    limits = {id(side) for node in nodes for side in _limits(node)}
    changed = [change.old for change in patch.changes]
    squares = {id(n.right) for n in nodes if isinstance(n, tree.Arithmetic) and n.op == "**"}
    for key, node in literals.items():
        value = float(node.value or 0)
        sources = [q for q in prose.quantities if gives(q, value)]
        is_structure = value in (0, 1, -1) and key not in limits
        if not any(quantity in changed for quantity in sources):
            is_factor = value in FIXED_FACTORS and not any(q.value == 1 for q in changed)
            is_factor |= math.isinf(value) or (key in squares and value == 2)
            is_window = (
                key in subscripts
                and any(abs(q.value - abs(value)) <= 1 < q.value for q in changed)
                and not is_structure
            )
            patch.is_certain &= bool(sources or value in (0, 1, -1) or is_factor) and not is_window
        elif (
            is_structure
            or key in subscripts
            or [n.value for n in literals.values()].count(value) > 1
        ):
            patch.is_certain = False
        else:
            _patch_literal(pair, patch, Entry((), value, node), sources, "")
    # A factor of 1 is not written, so there is nothing to patch; nor is 100% of anything.
    unwritten = (c for c in patch.changes if c.start not in patch.applied and gives(c.old, 1))
    patch.is_certain &= not any(unwritten) or any(
        symbol.role == "parameter" and symbol.block != patch.anchor.id
        for name in (n.id for n in nodes if isinstance(n, tree.Name))
        if (symbol := pair.script.symbols.get(name))
    )


def _subscript_parts(node: tree.Node) -> Sequence[tree.Node]:
    """The node's parts in which a number is a label or a count of steps, and not an amount."""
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


def _is_also_a_parameter(pair: Pair, patch: AnchorPatch, patches: list[AnchorPatch]) -> bool:
    """Whether a parameter that the block uses has the same number, so a match may be chance."""
    used = {
        symbol.block for name in patch.anchor.names if (symbol := pair.script.symbols.get(name))
    }
    return any(
        other is not patch and other.anchor.id in used and other.applied & patch.applied
        for other in patches
    )
