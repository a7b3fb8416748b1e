"""Sets a short linear row against the limit and the rates that the text gives.

A fault is named only when one change would make the row a fair reading of the text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from optmd.algebra.polynomial import Var
from optmd.checks.matching.match_result import MatchResult, opposes
from optmd.checks.matching.passage_context import PassageContext
from optmd.checks.matching.rates import SUPPORTED, Rates, Terms, is_count
from optmd.checks.matching.row_summary import RowSummary
from optmd.language.comparisons import is_complement, rule_around
from optmd.language.cues import OPPOSITE, Limit
from optmd.language.goals import Goal
from optmd.language.hand_arithmetic import derived
from optmd.language.mentions import (
    Family,
    Topic,
    affinity,
    amounts_in,
    following,
    mentioned,
    mentions_in,
    peers_of,
    preceding,
    topic_of,
    topic_words,
)
from optmd.language.numbers import among, readings, same
from optmd.language.units import conversion
from optmd.language.words import Phrase

# How well a limit's words fit a row. They may name just its variables, or more, or others.
_NAMED, _FITS, _PARTLY_NAMED, _NO_WORDS, _MISFIT = 1.5, 1.0, 0.9, 0.5, 0.0
_CLEARLY_WORSE = 0.85


def objective(
    coded: RowSummary, scene: PassageContext, family: Family, goal: Goal
) -> MatchResult | None:
    signed = coded.terms or {}
    if min(signed.values()) < 0 < max(signed.values()):
        return None
    terms = {var: abs(value) for var, value in signed.items()}
    rates, verdict = Rates(coded, scene, family), MatchResult(coded, None)
    named = mentioned(goal.phrase, family, goal.subject)
    if named == terms.keys() and is_count(terms):
        return verdict
    topic = dict.fromkeys(topic_words(goal.phrase, family, goal.subject), 1.0)
    if fault := rates.fault(verdict, topic, terms, named):
        return fault
    if is_count(terms) and goal.phrase.has("counting", goal.subject):
        absent = (*(named - terms.keys()),) if named else peers_of(terms, rates.rates)
        if absent and (not named or named > terms.keys()):
            return replace(verdict, fault="missing", variables=absent)
    return None


class StatedSum:
    """A constraint, turned so that its limit is positive."""

    def __init__(self, coded: RowSummary, scene: PassageContext, family: Family) -> None:
        self.coded, self.scene, self.family = coded, scene, family
        self.rates = Rates(coded, scene, family)
        sign = 1 if coded.limit > 0 else -1
        self.terms = {var: sign * value for var, value in (coded.terms or {}).items()}
        self.size = abs(coded.limit)
        self.is_difference = min(self.terms.values()) < 0
        self.constants = [figure for figure in coded.figures if not figure.weighs]
        sense = coded.sense if sign > 0 else OPPOSITE[coded.sense]
        self.blank = MatchResult(coded, None, sense=sense, on_the_left=sign > 0)
        self.limits = [
            limit
            for limit in scene.limits
            if limit.at in amounts_in(limit.phrase, family) and not limit.is_factor
        ]

    def verdict(self) -> MatchResult | None:
        # Turning the row to make its limit positive would also turn a negative limit's words.
        is_negative = any(limit.quantity.value < 0 for limit in self.limits)
        if not self.limits or is_negative or max(self.terms.values()) < 0:
            return None
        matches = [(scale, limit) for scale in self._scales() for limit in self._matching(scale)]
        if not matches:
            return self._unmatched()
        likeliest = self._judged(*max(matches, key=lambda match: self._rank(*match)))
        # `2 * x >= 10` may be "at least 5", whatever else the text says of 2 and 10.
        counts = (
            self._judged(scale, limit)
            for scale, limit in matches
            if likeliest.fault and is_count(terms := self._scaled(scale))
            if self._fit(limit, terms) >= _PARTLY_NAMED
        )
        return next((verdict for verdict in counts if not verdict.fault), likeliest)

    def _judged(self, scale: float, limit: Limit) -> MatchResult:
        terms, verdict = self._scaled(scale), self._verdict(limit, scale)
        rivals = (
            each
            for each in self.limits
            if _may_bind(each) and each.quantity.value and not self._is_its_rate(each, terms)
        )
        best = self._best(list(dict.fromkeys([limit, *rivals])), terms)
        fit, best_fit = self._fit(limit, terms), self._fit(best[0], terms)
        is_one_slip = len(best) == 1 and not opposes(best[0].cue, self.blank.sense)
        is_one_slip = is_one_slip and not (self.is_difference and best[0].phrase.has("together"))
        if is_one_slip and best_fit >= _FITS and fit < _CLEARLY_WORSE:
            return self._wrong_limit(best, scale)
        if self.is_difference and self._is_reversed(limit):
            return replace(verdict, fault="reversed")
        if not self.is_difference:
            self.rates.leave_out(limit)
            is_each = is_count(terms) and limit.phrase.has(
                "separately", rule_around(limit.phrase, limit.at)
            )
            fault = (
                None
                if is_each
                else self.rates.fault(verdict, self._topic(limit), terms, self._named(limit))
            )
            if fault := fault or self._count_fault(verdict, limit, terms):
                return fault
            unit = self._unit_size(limit, terms)
            if (
                unit
                and not same(unit, 1)
                and same(verdict.found, limit.quantity.value, rounded=True)
            ):
                return self._wrong_limit([limit], scale)
        return replace(verdict, fault="direction") if self._is_turned(limit) else verdict

    def _is_its_rate(self, limit: Limit, terms: Terms) -> bool:
        """The row has it as the coefficient of the variable that it is said of."""
        return not (limit.stated or is_count(terms)) and any(
            (rate.phrase, rate.at) == (limit.phrase, limit.at)
            and rate.owner
            and terms.get(rate.owner) == limit.quantity.value
            for rate in self.rates.rates
        )

    def _verdict(self, limit: Limit, scale: float) -> MatchResult:
        return replace(self.blank, claim=limit, found=self.size / scale, scale=scale)

    def _scaled(self, scale: float) -> Terms:
        return {var: abs(value) / scale for var, value in self.terms.items()}

    def _scales(self) -> list[float]:
        """What the row may have been multiplied through by."""
        values = (abs(value) for limit in self.limits for value in limit.quantity.readings if value)
        return list(dict.fromkeys([1.0, *(self.size / value for value in values)]))

    def _matching(self, scale: float) -> Iterator[Limit]:
        terms = self._scaled(scale)
        for limit in self.limits:
            if not among(self.size / scale, _values(limit)):
                continue
            if scale == 1 or is_count(terms):
                yield limit
            elif self.rates.are_in_the_text(terms):
                # A bound on a count can be scaled to match any number, so that takes the words too.
                is_even = len(set(terms.values())) == 1
                if not is_even or self._is_measured_alike(limit, terms):
                    yield limit

    def _is_measured_alike(self, limit: Limit, terms: Terms) -> bool:
        topic, named = self._topic(limit), self._named(limit)
        sources = [self.rates.source(var, value, topic) for var, value in terms.items()]
        if named:
            return all(
                rate
                and rate.owner
                and affinity(topic, rate.topic) >= 1
                and rate.measure <= topic.keys()
                for rate in sources
            )
        return self._fit(limit, terms) >= _FITS

    def _rank(self, scale: float, limit: Limit) -> tuple[bool, bool, float, bool]:
        terms = self._scaled(scale)
        fit = self._fit(limit, terms)
        return self.rates.are_traced(terms) and fit > _MISFIT, scale == 1, fit, bool(limit.cue)

    def _unmatched(self) -> MatchResult | None:
        """The coefficients are the text's, and the limit is none of its numbers."""
        if not self.rates.are_traced(self.terms):
            return None
        terms = self._scaled(1)
        owned = {(rate.phrase, rate.at) for rate in self.rates.rates if rate.owner}
        options = [
            limit
            for limit in filter(_may_bind, self.limits)
            if limit.cue
            or not ((limit.phrase, limit.at) in owned or limit.quantity.value in terms.values())
        ]
        best = self._best(options, terms)
        if (
            not best
            or self._fit(best[0], terms) <= _MISFIT
            or best[0].quantity.value in self.coded.conditions
        ):
            return None
        if self.is_difference and not best[0].stated:
            return None
        if [(f.is_scalar, f.values) for f in self.constants] != [(True, (self.size,))]:
            return None
        if any(self._may_be_worked_out(limit, self.size) for limit in best):
            return None
        return self._wrong_limit(best, 1)

    def _may_be_worked_out(self, limit: Limit, found: float) -> bool:
        """The code's limit may be arithmetic on the text's, such as 6 workers × 8 hours."""
        phrase = limit.phrase
        if phrase.has("complement", rule_around(phrase, limit.at)):
            return True
        others = [
            each.quantity
            for each in self.scene.limits
            if each is not limit
            and (
                each.quantity.form == "share"
                or not (each.stated or each.cue == limit.cue is not None)
            )
        ]
        after = following(phrase, self.family, limit.at)
        if phrase.has("separately", range(limit.at)) or phrase.has("per", after):
            others += [
                r.quantity for r in self.rates.rates if not r.owner and r.phrase is not phrase
            ]
        values = [value for quantity in others for value in quantity.readings]
        return among(found, derived(readings(limit.quantity), values))

    def _wrong_limit(self, best: Sequence[Limit], scale: float) -> MatchResult:
        limit = best[0]
        unit = self._unit_size(limit, self._scaled(scale))
        verdict = replace(self._verdict(limit, scale), fault="limit")
        is_plain = len({each.quantity.value for each in best}) == len(self.constants) == 1
        if not (unit and is_plain) or limit.quantity.form == "clock":
            return verdict
        wanted = limit.quantity.value * unit * scale
        return replace(verdict, corrections=((self.constants[0], wanted),))

    def _unit_size(self, limit: Limit, terms: Terms) -> float | None:
        """What one of the limit's units comes to in the row: 60 for hours, if rates are minutes."""
        if is_count(terms):
            return 1.0
        sizes: set[float | None] = set()
        for var, value in terms.items():
            rate = self.rates.source(var, value, self._topic(limit))
            # A coefficient from elsewhere, such as a table, is in a unit that is not known.
            if rate is None and not same(value, 1):
                return None
            if rate and rate.quantity.form == "share":
                sizes.add(1.0 if value < 1 else None)
            elif rate:
                size = conversion(limit.quantity.unit, rate.unit)
                sizes.add(size and round(size * value / abs(rate.quantity.value), 12))
        return sizes.pop() if len(sizes) == 1 else None

    def _best(self, limits: Sequence[Limit], terms: Terms) -> list[Limit]:
        scores = [(self._fit(limit, terms), limit.cue is not None) for limit in limits]
        return [limit for limit, score in zip(limits, scores, strict=True) if score == max(scores)]

    def _fit(self, limit: Limit, terms: Terms) -> float:
        topic, named = self._topic(limit), self._named(limit)
        closeness = [self.rates.support(var, c, topic) - SUPPORTED for var, c in terms.items()]
        attainable = sum(self.rates.top(var, topic) for var in terms)
        if min(closeness) < 0:
            as_rates = _MISFIT
        elif attainable:
            # Of two limits that both fit, the one with more words in common wins.
            as_rates = min(sum(closeness) / attainable, _FITS) + sum(closeness) / 100
        else:
            as_rates = _NO_WORDS
        if not is_count(terms):
            return as_rates if not named or named >= terms.keys() else as_rates / 2
        if named:
            return _NAMED if named == terms.keys() else _PARTLY_NAMED * (named > terms.keys())
        if len(terms) == 1 and limit.phrase.has(
            "separately", following(limit.phrase, self.family, limit.at)
        ):
            return _PARTLY_NAMED
        is_a_total = len(terms) > 1 and attainable < len(terms)
        return max(as_rates, _FITS if is_a_total else 0.8 if len(terms) > 1 else 0.3)

    def _topic(self, limit: Limit) -> Topic:
        return topic_of(limit.phrase, self.family, limit.at)

    def _named(self, limit: Limit) -> frozenset[Var]:
        """The variables that the limit's own words name."""
        phrase, at, family = limit.phrase, limit.at, self.family
        after = range(at, rule_around(phrase, at).stop)
        if any(amount in after[1:] for amount in amounts_in(phrase, family)):
            after = following(phrase, family, at)
        return mentioned(phrase, family, after) or mentioned(
            phrase, family, preceding(phrase, family, at)
        )

    def _count_fault(self, verdict: MatchResult, limit: Limit, terms: Terms) -> MatchResult | None:
        if not is_count(terms) or limit.phrase.has("exception"):
            return None
        phrase, named, peers = limit.phrase, self._named(limit), peers_of(terms, self.rates.rates)
        rule = rule_around(phrase, limit.at)
        everywhere = {mention.var for mention in mentions_in(phrase, self.family)}
        if (
            len(named) == len(terms) == 1
            and named <= set(peers)
            and not (everywhere & terms.keys() and len(amounts_in(phrase, self.family)) == 1)
        ):
            return replace(verdict, fault="variable", variables=(*terms, *named))
        is_total = phrase.has("together", range(rule.start - 3, rule.stop + 4))
        if phrase.has("separately", rule) and not is_total:
            return None
        if named > terms.keys() and (is_total or limit.is_supply):
            return replace(verdict, fault="missing", variables=tuple(named - terms.keys()))
        if named or not peers or everywhere == terms.keys():
            return None
        if len(terms) == 1:
            after = following(phrase, self.family, limit.at)
            is_of_all = is_total or bool(phrase.content(after))
            is_of_all &= not self._singles_out(phrase, after, terms)
        else:
            is_of_all = is_total and not self._may_name_a_group(limit, rule)
        return replace(verdict, fault="missing", variables=peers) if is_of_all else None

    def _singles_out(self, phrase: Phrase, within: range, terms: Terms) -> bool:
        """In "3 slices of rye bread", a word belongs to this variable's name and to no other."""
        own = frozenset().union(*(words for var, words in self.family if var in terms))
        own = own.difference(*(words for var, words in self.family if var not in terms))
        return any(phrase.words[at].stem in own and phrase.text(at) != "a" for at in within)

    def _may_name_a_group(self, limit: Limit, rule: range) -> bool:
        """A word that no other sentence has, such as "cereals", may stand for some variables."""
        phrase = limit.phrase
        known = frozenset().union(*(p.stems for p in self.scene.phrases if p is not phrase))
        return not phrase.content(range(rule.start, limit.words.start)) <= known

    def _is_reversed(self, limit: Limit) -> bool:
        """ "A exceeds B by 10" and "10 more A than B" both take B from A."""
        phrase, rule = limit.phrase, rule_around(limit.phrase, limit.at)
        for words in phrase.find("patterns.excess", rule):
            if (
                words.start == limit.at + 1
                or phrase.text(words.start - 2) == "#"
                or phrase.text(limit.words.start - 1) == "by"
            ):
                more = mentioned(phrase, self.family, range(rule.start, words.stop))
                less = mentioned(phrase, self.family, range(words.stop, rule.stop))
                taken = {var for var, value in self.terms.items() if value < 0}
                if more == taken and less == self.terms.keys() - taken:
                    return True
        return False

    def _is_turned(self, limit: Limit) -> bool:
        cue, sense = limit.cue, self.blank.sense
        if cue is None or not opposes(cue, sense):
            return False
        if self.is_difference and (sense == "==" or not limit.stated):
            return False
        if is_complement(limit, frozenset().union(*(words for _, words in self.family))):
            return False
        if cue.strength != "owned":
            return True
        if is_count(self.terms):
            is_money = not limit.quantity.text[0].isalnum()
            return is_money or limit.phrase.has("resources", range(limit.at + 1, limit.at + 3))
        # "The school has 200 pupils" is a floor on the seats, not a ceiling.
        topic = self._topic(limit)
        related = (r for r in self.rates.rates if r.owner and affinity(topic, r.topic) >= 1)
        return not any(r.phrase.has("carrying") for r in related)


def _values(limit: Limit) -> Iterator[float]:
    yield from readings(limit.quantity)
    if limit.cue and limit.cue.strict:
        # "More than 5" is at least 6, or 5.001.
        step = 1 if limit.cue.sense == ">=" else -1
        yield from (limit.quantity.value + step * 0.1**places for places in range(7))


def _may_bind(limit: Limit) -> bool:
    """The "two" of "two products" is seldom a limit."""
    return limit.stated or limit.quantity.form != "word"
