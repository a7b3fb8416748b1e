"""The numbers of a quoted sentence that never reach the model, as they are or worked in.

A dropped term or factor leaves its number over, and so does a mistyped one. Finding it takes no
reading of the sentence, only arithmetic: is there any way from the text's numbers to the code's?
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from optmd.algebra import tree
from optmd.caching import WeakAttribute, cached_on_owner
from optmd.checks.guard import guarded
from optmd.checks.lookups import in_english
from optmd.checks.matching.abstention import Number, accounts_of
from optmd.checks.matching.judge import verdicts
from optmd.checks.matching.literals import (
    decimals_of,
    forms_of,
    is_an_amount,
    literals_of,
    operand_of,
    passage_of,
)
from optmd.checks.matching.messages import place
from optmd.checks.matching.parameters import may_be_right
from optmd.checks.matching.row_summary import coded_in, numbers_in, numbers_of
from optmd.checks.structure.shape import axes_of, index_sets
from optmd.language.hand_arithmetic import follows
from optmd.language.numbers import is_number, readings
from optmd.language.units import PERIODS, THOUSANDS, measure
from optmd.language.words import stems_of_name
from optmd.link.anchors import Anchor, Pair
from optmd.link.tracing.values import traces_of
from optmd.problem.document import Problem

# With more numbers than these, some arithmetic gives almost anything.
_MOST_IN_A_PASSAGE, _MOST_DISTANT = 7, 200
# Two amounts that are added differ by more than last year's figure does, but are of a size.
_CLOSE, _FAR = 1.6, 10


class Leftover(NamedTuple):
    anchor: Anchor
    number: Number
    stray: tree.Const | None  # The code's number that does not follow from the text, if any.


class Ledger:
    pair = WeakAttribute[Pair]()

    def __init__(self, pair: Pair) -> None:
        self.pair, self.accounts = pair, accounts_of(pair)

    @cached_property
    def leftovers(self) -> list[Leftover]:
        """One for each sentence at most."""
        found = (each for anchor in self.pair.anchors for each in guarded(self._left_by, anchor))
        ranked = sorted(found, key=lambda each: each.stray is not None)
        return list({each.number.phrase: each for each in ranked}.values())

    def unsourced(self, anchor: Anchor) -> float | None:
        """A doubt too slight to report alone: one stray number, where the text has one unused."""
        strays, left = [*literals_of(self.pair, anchor).strays], self._unmatched(anchor)
        if len(strays) != 1 or not left or self._is_unclear(anchor, anchor):
            return None
        is_told = any(each.anchor is anchor for each in self.leftovers)
        is_given = strays[0] in self.accounts.in_text
        is_open = not (is_told or is_given) and in_english(self.pair, anchor)
        return strays[0] if is_open and not self._explains(strays[0], anchor, left) else None

    def _unmatched(self, anchor: Anchor) -> list[Number]:
        places = literals_of(self.pair, anchor).unmatched
        passage = passage_of(self.pair, anchor) if places else []
        return [passage[at] for at in places]

    def _left_by(self, anchor: Anchor) -> Iterator[Leftover]:
        pair, taken = self.pair, self.accounts.taken
        left = [
            n for n in self._unmatched(anchor) if taken[n.phrase].isdisjoint(readings(n.quantity))
        ]
        if not left or anchor.assumed or len(passage_of(pair, anchor)) > _MOST_IN_A_PASSAGE:
            return
        sharing = {a for s in anchor.sentences for a in self.accounts.stage.quoting[s.number]}
        if not in_english(pair, anchor) or any(self._is_unclear(a, anchor) for a in sharing):
            return
        left = [n for n in left if self._is_its_own(n, anchor)]
        left = [n for n in left if not any(self._takes(other, n) for other in sharing)]
        strays = literals_of(pair, anchor).strays
        odd = [value for value in strays if left and not self._explains(value, anchor, left)]
        # Several, or a 10, suggest a row that was multiplied through.
        if len(odd) == 1 and odd != [10] and (number := self._meant(anchor, left, odd[0])):
            yield Leftover(anchor, number, strays[odd[0]])
        # A limit with words such as "at most" is for `missing-constraint`.
        for number in (n for n in left if is_an_amount(n) and not (strays or n.is_stated)):
            if self._belongs(number, anchor) and not self._is_used_elsewhere(number, anchor):
                yield Leftover(anchor, number, None)

    def _is_unclear(self, other: Anchor, anchor: Anchor) -> bool:
        """It has a finding already, or its row was multiplied through."""
        is_scaled = other is not anchor and len(literals_of(self.pair, other).strays) > 1
        judged = filter(None, verdicts(self.pair).get(other, ()))
        is_told = any(verdict.fault or verdict.scale != 1 for verdict in judged)
        return bool(other.stale or other.block.unreadable or is_scaled or is_told)

    def _is_its_own(self, number: Number, anchor: Anchor) -> bool:
        """The block quotes it, and it neither names nor counts things."""
        quantity = number.quantity
        span = place(self.pair, anchor, number.phrase, range(number.at, number.at + 1))
        is_quoted = span and any(p.span and p.span.covers(span) for p in anchor.passages)
        is_plain = not measure(quantity.unit) and quantity.form in ("digits", "word")
        return bool(is_quoted) and not (is_plain and quantity.value in self._in_names)

    def _takes(self, anchor: Anchor, number: Number) -> bool:
        literals, passage = literals_of(self.pair, anchor), passage_of(self.pair, anchor)
        others = [operand_of(each.quantity, passage) for each in passage if each != number]
        needed = [operand_of(number.quantity, passage)]
        return literals.has(number.quantity) or any(
            len(passage) > _MOST_IN_A_PASSAGE
            or follows(value, needed, others)
            or follows(value, needed, others, self._conversions([number]), most=2)
            for value in literals.strays
        )

    def _explains(self, value: float, anchor: Anchor, left: list[Number]) -> bool:
        """From the passage, or from what is left of it and one figure from elsewhere."""
        passage, strays = passage_of(self.pair, anchor), literals_of(self.pair, anchor).strays
        operands = [operand_of(number.quantity, passage) for number in passage]
        operands += [(each,) for each in strays if each != value][:2]
        needed = [operand_of(n.quantity, passage) for n in ([*filter(is_an_amount, left)] or left)]
        others = [each for each in operands if each not in needed]
        return (
            len(passage) > _MOST_IN_A_PASSAGE
            # It may be one past a strict limit.
            or any(n.is_stated and abs(value - n.quantity.value) <= 1 <= value / 2 for n in left)
            or follows(value, [], operands)
            or follows(value, needed[:3], others, self._conversions(passage))
            or self._with_one_more(value, left, self._figures(anchor) | self._spare, passage)
            or self._with_one_more(value, left, self._said(value, left), left[:1])
        )

    def may_give(self, number: Number, value: float, anchor: Anchor) -> bool:
        """Whether a number that the wording calls wrong was worked out from the text's."""
        literals = literals_of(self.pair, anchor)
        if number.quantity.form == "share" and literals.has(number.quantity):
            return True
        figures = self._figures(anchor) if value in literals.strays else set()
        if number.phrase.has("per"):
            figures |= {each / 100 for each in figures}
        return self._with_one_more(value, [number], figures, [])

    def _with_one_more(
        self, value: float, left: list[Number], figures: set[float], converted: list[Number]
    ) -> bool:
        needed = [operand_of(n.quantity) for n in ([*filter(is_an_amount, left)] or left)[:3]]
        sizes = self._conversions(converted) if converted else (1,)
        sizes = (
            *(size for size in sizes if 1e-3 <= size <= 1e3),
            *THOUSANDS[1:3] * bool(converted),
        )
        return len(figures) > _MOST_DISTANT or any(
            follows(value, [*needed, (each,)], [], sizes) for each in figures
        )

    def _said(self, value: float, left: list[Number]) -> set[float]:
        """Those of other sentences. A round value could come of almost any, so units must agree."""
        is_round = float(f"{value:.2g}") == value
        units = {n.quantity.unit for n in left if n.quantity.form != "share"} - {""}
        others = (n.quantity for n in self.accounts.numbers if n not in left)
        return {operand_of(q)[0] for q in others if q.unit in units or not is_round}

    @cached_property
    def _spare(self) -> set[float]:
        """The numbers that nothing quotes, and the sizes of sets."""
        spare = (n for n in self.accounts.spare if n.phrase not in self.accounts.quoted)
        sizes = set(map(len, index_sets(self.pair)))
        return {value for number in spare for value in operand_of(number.quantity)} | sizes

    def _meant(self, anchor: Anchor, left: list[Number], stray: float) -> Number | None:
        """The number that the stray stands for. A unit that we do not know may explain both."""
        left = [n for n in left if n.is_stated or not n.is_a_word or measure(n.quantity.unit)]
        left = [n for n in left if not _is_a_period(n)]
        traced = (each for trace in traces_of(self.pair, anchor) for each in trace.traced)
        is_told = any(each.status in ("wrong", "absent") for each in traced)
        if not left or (is_told and not may_be_right(self.pair, anchor)):
            return None
        rows = coded_in(self.pair, anchor)
        # A big-M has a rule of its own.
        if any(f.switched and stray in f.values for row in rows for f in row.figures):
            return None
        coded = next(iter(rows), None)
        words = stems_of_name(f"{anchor.id} {anchor.block.marker.attributes.get('unit', '')}")
        words |= coded.vocabulary if coded else frozenset()
        amounts = [number for number in left if number.quantity.form != "share"]
        is_a_count = not coded or coded.is_a_count
        is_known = any(self.accounts.knows_the_unit(n, words, is_a_count) for n in amounts)
        is_a_rate = len(left) == 1 and left[0].may_be_multiplied(stray, words)
        return left[0] if not amounts or (is_known and not is_a_rate) else None

    def _belongs(self, number: Number, anchor: Anchor) -> bool:
        """Many a number is only an aside. This one looks like a factor or a term of the block's."""
        own, quantity = numbers_in(self.pair, anchor) - {0, 1}, number.quantity
        used = [n for n in passage_of(self.pair, anchor) if own & forms_of(n.quantity)]
        values = (getattr(each, "value", None) for each in anchor.block.statements)
        is_a_table = any(isinstance(value, tree.Dictionary) for value in values)
        # A single figure answers for one number only, and some rules put theirs into keys.
        if not used or not (is_a_table or anchor.kind in ("constraint", "objective")):
            return False
        near = (n for n in used if n.phrase is number.phrase and not _is_a_period(n))
        beside = [n.quantity for n in near if n.quantity.value]
        # A sentence that is quoted, and gives nothing else, was quoted for this number.
        if quantity.form == "multiple" or not beside:
            return True
        alike = (each for each in beside if quantity.unit in ("", each.unit))
        ratios = (abs(each.value / quantity.value) for each in alike)
        gap = min((max(ratio, 1 / ratio) for ratio in ratios), default=_FAR)
        return (is_a_table or gap > _CLOSE) and gap < _FAR

    def _is_used_elsewhere(self, number: Number, anchor: Anchor) -> bool:
        """As the working of another number beside it, or by a block that does not quote it."""
        pair, quantity, passage = self.pair, number.quantity, passage_of(self.pair, anchor)
        own, sizes = [operand_of(quantity)], self._conversions([number])
        for result in set(filter(is_an_amount, passage)) - set(self._unmatched(anchor)):
            others = [operand_of(n.quantity) for n in passage if n not in (number, result)]
            if follows(operand_of(result.quantity)[0], own, others, sizes, most=3):
                return True
        for other in pair.anchors:
            for value in literals_of(pair, other).strays:
                near = [
                    operand_of(n.quantity) for n in passage_of(pair, other)[:_MOST_IN_A_PASSAGE]
                ]
                if follows(value, own, near, most=2) and not follows(value, [], near, most=3):
                    return True
        said = (n for n in self.accounts.numbers if n != number and n not in self.accounts.spare)
        is_repeated = any((n.quantity.value, n.unit) == (quantity.value, number.unit) for n in said)
        return is_repeated or bool(forms_of(quantity) & numbers_of(pair, (*pair.script.unmarked,)))

    @cached_property
    def _in_names(self) -> frozenset[float]:
        """As in `spend_2026`, or "the 9 proposals"."""
        sets = index_sets(self.pair)
        names = [*self.pair.script.symbols, *(str(key) for labels in sets for key in labels)]
        names += [table.header.text for table in self.pair.problem.tables]
        digits = re.findall(r"\d+", " ".join(names))
        return frozenset([*map(float, digits), *map(len, sets)])

    def _conversions(self, numbers: Iterable[Number]) -> tuple[float, ...]:
        """Into other units, and from a period in the sentence to one anywhere in the problem."""
        found: set[float] = {1}
        anywhere = _periods_of(self.pair.problem)
        for quantity, own in ((n.quantity, _periods_in(n.phrase.source)) for n in numbers):
            times = {PERIODS[a].get(b) or PERIODS[b].get(a, 1) for a in own for b in anywhere}
            if quantity.form != "share" and quantity.value:
                found |= {abs(value / quantity.value) for value in readings(quantity)}
                sizes = {1, *times, *(1 / each for each in times)}
                found |= {size * each for size in decimals_of(quantity) for each in sizes}
        return tuple(sorted(filter(None, found)))

    def _figures(self, anchor: Anchor) -> set[float]:
        """Single figures that have a name, totals, and those of the block's labels."""
        nodes = (node for each in anchor.block.statements for node in tree.walk(each))
        labels = {node.value for node in nodes if isinstance(node, tree.Const)}
        found: set[float] = set()
        for name, home, total, entries in self._named:
            # What the block still names was not worked in.
            if home != anchor.id and name not in anchor.names:
                found.update((total,), (entries[key] for key in labels if key in entries))
        return found

    @cached_property
    def _named(self) -> list[tuple[str, str | None, float, Mapping[object, float]]]:
        found: list[tuple[str, str | None, float, Mapping[object, float]]] = []
        for name, symbol in self.pair.script.symbols.items():
            value = axes_of(self.pair).figures.peek_if_cheap(tree.Name(name))
            if isinstance(value, Mapping) and all(map(is_number, value.values())):
                found.append((name, symbol.block, sum(value.values()), value))
            elif is_number(value):
                found.append((name, symbol.block, value, {}))
        return found


@cached_on_owner
def ledger_of(pair: Pair) -> Ledger:
    return Ledger(pair)


def _is_a_period(number: Number) -> bool:
    """As in "16 places a quarter"."""
    return "quarter" in number.quantity.text and number.phrase.text(number.at + 1) != "of"


@cached_on_owner
def _periods_of(problem: Problem) -> frozenset[str]:
    return _periods_in(problem.visible)


def _periods_in(text: str) -> frozenset[str]:
    return frozenset(period for period in PERIODS if period in text.lower())
