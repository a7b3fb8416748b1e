"""When a rule must not call a number wrong or unused: it may not have understood the text.

A modeller works numbers out: 6 pallets of 25 are 150, and 40 grand are 40,000. The rules follow
little of that. What shows it is a number or a unit in the text that nothing accounts for.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from optmd.algebra import tree
from optmd.algebra.rounding import denoised
from optmd.caching import WeakAttribute, cached_on_owner
from optmd.checks.matching.match_result import MatchResult
from optmd.checks.matching.passage_context import text_index_of
from optmd.checks.matching.row_summary import RowSummary, coded_in
from optmd.checks.memo import remembered
from optmd.data.grid import quantity_of_cell
from optmd.language.cues import limits_of
from optmd.language.hand_arithmetic import derived
from optmd.language.mentions import Family, amounts_in, rates_among
from optmd.language.numbers import among, readings
from optmd.language.quantities import Quantity
from optmd.language.units import PLAIN_FACTORS, UNIT_FACTORS, conversion, measure
from optmd.language.words import Phrase, stems_of_name
from optmd.link.anchors import Anchor, Pair

_MOST_STRAYS = 50


class Number(NamedTuple):
    """One of the numbers in the problem's sentences."""

    phrase: Phrase
    at: int

    @property
    def quantity(self) -> Quantity:
        return self.phrase.amount(self.at)

    @property
    def is_stated(self) -> bool:
        """It has words such as "at most", and so is a rule of its own."""
        return any(limit.at == self.at and limit.stated for limit in limits_of(self.phrase))

    @property
    def is_a_heading(self) -> bool:
        """As the number of a clause is: "2.3 The supplier shall..."."""
        after = self.phrase.source[self.quantity.span.end :].lstrip(") ")
        return (
            self.at == 0
            and after[:2].istitle()
            and after[:2].isalpha()
            and "." in self.quantity.text
        )

    @property
    def is_a_word(self) -> bool:
        return self.quantity.form == "word"

    def may_be_multiplied(self, found: float, words: frozenset[str]) -> bool:
        """It is so much a day or for each, or counts what the code does not: 14 sets may be 28."""
        small, large = sorted((abs(self.quantity.value), abs(found)))
        times = denoised(large / small, 9) if small else 1
        clause = self.phrase.clause(self.at)
        is_other = self.unit not in ("", *words) and not measure(self.phrase.text(self.at + 1))
        is_a_rate = self.phrase.has("per", clause) or self.phrase.has("separately", clause)
        # A zero too many is the likelier cause of 10.
        return times % 1 == 0 and times not in (1, 10) and (is_a_rate or is_other)

    @property
    def unit(self) -> str:
        """The stem of the word after it, unless that is a word such as "of" or "available"."""
        after = range(self.at + 1, min(self.at + 2, len(self.phrase.words)))
        cues = (limit.cue for limit in limits_of(self.phrase) if limit.at == self.at)
        is_a_cue = any(cue and after.start in cue.words for cue in cues)
        is_money = not self.quantity.text[0].isalnum() and measure(self.quantity.unit)
        return "" if is_a_cue or is_money else next(iter(self.phrase.content(after)), "")


class Accounts:
    """Counts how often the text and the code have each number."""

    pair = WeakAttribute[Pair]()

    def __init__(self, pair: Pair) -> None:
        self.pair, self.stage = pair, text_index_of(pair)
        prose = [(s, self.stage.phrase(s)) for s in pair.problem.sentences if s.kind == "prose"]
        numbers = (Number(phrase, at) for _, phrase in prose for at in phrase.numbers)
        self.numbers = [number for number in numbers if not number.is_a_heading]
        self.quoted = {phrase for s, phrase in prose if self.stage.quoting.get(s.number)}
        self.taken = {phrase: self.stage.taken(sentence) for sentence, phrase in prose}

    @cached_property
    def in_text(self) -> Counter[float]:
        cells = (cell for table in self.pair.problem.tables for row in table.rows for cell in row)
        given = [*(n.quantity for n in self.numbers), *(quantity_of_cell(c.text) for c in cells)]
        return Counter(value for quantity in given if quantity for value in quantity.readings)

    @cached_property
    def fractions(self) -> list[float]:
        """Those such as a third, which code can only come close to."""
        return [value for value in self.in_text if value != round(value, 6)]

    @cached_property
    def in_code(self) -> Counter[float]:
        marked = (value for anchor in self.pair.anchors for value in _literals(self.pair, anchor))
        return Counter([*marked, *_literals_in(self.pair.script.unmarked)])

    @cached_property
    def spare(self) -> list[Number]:
        """Those that the text has more often than the code. A 1 is seldom written in code."""
        left = self.in_code.copy()
        spare = []
        # Of equal numbers, the likeliest to be in the code are matched first.
        for number in sorted(self.numbers, key=self._doubtfulness):
            value = next((value for value in readings(number.quantity) if left[value] > 0), None)
            if value is not None:
                left[value] -= 1
            elif number.quantity.value not in (0, 1):
                spare.append(number)
        return spare

    @cached_property
    def strays(self) -> list[tuple[float, Phrase]]:
        """The code's numbers that the text does not have, each with a sentence of its passage."""
        return [
            (value, self.stage.phrase(sentence))
            for anchor in self.pair.anchors
            for value in filter(self.is_stray, set(_literals(self.pair, anchor)))
            for sentence in anchor.sentences
        ][:_MOST_STRAYS]

    def may_be_worked_in(self, number: Number) -> bool:
        """Whether the code may have it as part of some other number."""
        return any(
            _content(phrase) & _content(number.phrase)
            or any(may_give(phrase.amount(at), [number.quantity], value) for at in phrase.numbers)
            for value, phrase in self.strays
        )

    def doubts(self, anchor: Anchor, verdict: MatchResult) -> bool:
        """Whether a number that the verdict calls wrong may be right."""
        if verdict.fault in ("direction", "reversed") and verdict.claim and verdict.claim.quantity:
            return self._is_alike_by_chance(anchor, verdict.claim.quantity, verdict.coded)
        claimed = verdict.rates[0] if verdict.fault == "coefficient" else verdict.claim
        if verdict.fault not in ("limit", "coefficient") or not claimed or claimed.at is None:
            return False
        number, found = Number(claimed.phrase, claimed.at), verdict.found
        family = self.stage.family_of(verdict.coded)
        others = [each for each in self.within_reach(anchor, family) if each != number]
        return (
            not self.knows_the_unit(
                number,
                verdict.coded.vocabulary | stems_of_name(anchor.id),
                verdict.coded.is_a_count,
            )
            or (not verdict.coded.repeats and number.may_be_multiplied(found, verdict.coded.words))
            or self._is_given_for_it(found, anchor, number)
            or may_give(number.quantity, [each.quantity for each in others], found)
            or any(each != number for each in self.unexplained(anchor, verdict.coded, number))
        )

    def _is_alike_by_chance(self, anchor: Anchor, quantity: Quantity, coded: RowSummary) -> bool:
        """A factor of 20 may be 4 / 20%, from a row that was divided through, and not the 20%."""
        passage = [*map(self.stage.phrase, anchor.sentences)]
        own = (n for n in self.numbers if n.phrase in passage and n.quantity is not quantity)
        spare = (n for n in own if self.taken[n.phrase].isdisjoint(n.quantity.readings))
        others = [value for number in spare for value in number.quantity.readings]
        results = [*derived(quantity.readings, others), *derived(others, quantity.readings)]
        return any(f.weighs and f.is_scalar and among(f.values[0], results) for f in coded.figures)

    def within_reach(self, anchor: Anchor, family: Family = ()) -> list[Number]:
        """The spare numbers that no other block answers for, and that are in no name."""
        passage = [*map(self.stage.phrase, anchor.sentences)]
        return [
            each
            for each in self.spare
            if each.phrase in passage or each.phrase not in self.quoted
            if each.at in amounts_in(each.phrase, family)
        ]

    def unexplained(self, anchor: Anchor, coded: RowSummary | None, about: Number) -> list[Number]:
        """The spare numbers of the passage, and of unquoted sentences about the same things."""
        passage = [*map(self.stage.phrase, anchor.sentences), about.phrase]
        topic = about.phrase.content(about.phrase.clause(about.at)) | (
            coded.words if coded else frozenset()
        )
        family = self.stage.family_of(coded) if coded else ()
        return [
            each
            for each in self.within_reach(anchor, family)
            if each.phrase in passage or topic & _content(each.phrase)
            # The "two" of "two products" is in no script.
            if not (each.is_a_word or each.is_stated or self._is_a_rate(each, family))
        ]

    def _is_a_rate(self, number: Number, family: Family) -> bool:
        """Each of two variables has such a number, as each has a price."""
        rates = rates_among(list(dict.fromkeys(each.phrase for each in self.numbers)), family)
        own = next((r for r in rates if (r.phrase, r.at) == number and r.owner), None)
        alike = Counter(
            rate.owner
            for rate in rates
            if own and rate.owner and (rate.measure & own.measure or rate.unit == own.unit)
        )
        return len(alike) > 1 and len(set(alike.values())) == 1

    def _doubtfulness(self, number: Number) -> tuple[bool, ...]:
        """Whether the code has the number, where no block says where it took it from."""
        is_taken = not self.taken[number.phrase].isdisjoint(number.quantity.readings)
        return not is_taken, not number.is_stated, number.is_a_word

    def is_stray(self, value: float) -> bool:
        is_the_rest = value < 1 and denoised(1 - value, 9) in self.in_text
        if value in self.in_text or value in (0, *PLAIN_FACTORS) or is_the_rest:
            return False
        return not among(value, self.fractions)

    def _is_given_for_it(self, value: float, anchor: Anchor, instead_of: Number) -> bool:
        """The passage has the code's number too, and no other rule has taken it."""
        passage = [self.stage.phrase(sentence) for sentence in anchor.sentences]
        rivals = (n.quantity for n in self.numbers if n.phrase in passage and n != instead_of)
        alike = (rival for rival in rivals if _kind(rival) == _kind(instead_of.quantity))
        sharing = {other for s in anchor.sentences for other in self.stage.quoting[s.number]}
        rows = (row for other in sharing for row in coded_in(self.pair, other))
        takers = sum(any(among(value, figure.values) for figure in row.figures) for row in rows)
        return 0 < takers <= sum(among(value, rival.readings) for rival in alike)

    def is_defined(self, number: Number, by: list[Number]) -> bool:
        """Its unit is a thing such as a pallet, and one of those numbers may say how large."""
        is_a_thing = number.unit and not measure(number.phrase.text(number.at + 1))
        others = (each for each in by if each.unit != number.unit and not each.is_stated)
        return bool(is_a_thing) and any(number.unit in each.phrase.stems for each in others)

    def knows_the_unit(
        self, number: Number, words: frozenset[str], is_a_count: bool = True
    ) -> bool:
        """`words` are those of the code's names and units."""
        unit, written = number.unit, number.phrase.text(number.at + 1)
        if not unit or unit in words:
            return True
        if any(other.unit == unit for other in self.numbers if other != number):
            return True
        if measure(written) and len(written) > 1:
            return conversion(written, "s") is not None
        # A plain count may be of anything that the problem speaks of.
        elsewhere = (phrase for phrase in self.stage.phrases if phrase is not number.phrase)
        is_a_share = number.quantity.form in ("share", "multiple", "ratio")
        return is_a_share or (is_a_count and any(unit in phrase.stems for phrase in elsewhere))


@cached_on_owner
def accounts_of(pair: Pair) -> Accounts:
    return Accounts(pair)


def may_give(
    quantity: Quantity, others: list[Quantity], found: float, converts: bool = True
) -> bool:
    """By a change of units, or by one step of arithmetic with another number, and rounding."""
    own, results = readings(quantity), []
    if converts:
        results += [value for value in own if value != quantity.value]
        results += [quantity.value * size**power for size in UNIT_FACTORS for power in (1, -1)]
    if quantity.form == "share" and 0 < (share := min(own)) < 1:
        results += [share / (1 - share) * size for size in (0.01, 1, 100)]  # Of the rest.
    for other in others:
        factors = [value for value in other.readings if value]
        if other.form == "share":
            factors += [1 + sign * min(factors) for sign in (1, -1) if min(factors) != 1]
        results += [value * each**power for value in own for each in factors for power in (1, -1)]
        if _kind(other) == _kind(quantity):
            results += derived(own, readings(other))
    rounded = (result % 1 and abs(found - result) < min(1, result / 100) for result in results)
    return found != quantity.value and (among(found, results) or any(rounded))


def _kind(quantity: Quantity) -> str | None:
    """Only amounts of one kind are added."""
    return (measure(quantity.unit) or (None,))[0]


@lru_cache(maxsize=20_000)
def _content(phrase: Phrase) -> frozenset[str]:
    return phrase.content(range(len(phrase.words)))


@remembered
def _literals(pair: Pair, anchor: Anchor) -> tuple[float, ...]:
    return tuple(_literals_in(anchor.block.statements))


def _literals_in(statements: Iterable[tree.Statement]) -> Iterator[float]:
    for statement in statements:
        for node in tree.walk(statement):
            if isinstance(node, tree.Const) and isinstance(node.value, int | float):
                yield abs(node.value)
