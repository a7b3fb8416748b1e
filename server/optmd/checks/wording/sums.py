"""Sets a short linear row against the limit and the rates that the text gives.

A fault is named only when one change would make the row a fair reading of the text.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from optmd.algebra.polynomial import Var
from optmd.checks.wording.coded import Coded, Figure
from optmd.checks.wording.comparisons import rule_around
from optmd.checks.wording.cues import OPPOSITE, Limit, limits_of
from optmd.checks.wording.mentions import (
    Family,
    Rate,
    Topic,
    affinity,
    amounts_in,
    following,
    mentioned,
    preceding,
    rates_in,
    topic_of,
    topic_words,
)
from optmd.checks.wording.scene import Scene
from optmd.checks.wording.verdict import Verdict, among, derived, opposes, readings, same
from optmd.checks.wording.words import Phrase

Terms = Mapping[Var, float]
# How well a coefficient is borne out, apart from how close its words are to the limit's.
_UNSUPPORTED, _BARE_ONE, _SUPPORTED = -1.0, 0.0, 1.0


class Sums:
    def __init__(self, coded: Coded, scene: Scene, family: Family) -> None:
        self.coded, self.scene, self.family = coded, scene, family
        phrases = dict.fromkeys([*scene.around, *(phrase for phrase, _ in scene.quoted)])
        self.numbers = [rate for phrase in phrases for rate in rates_in(phrase, family)]
        stated = {(p, limit.at) for p in phrases for limit in limits_of(p) if limit.stated}
        self.rates = [rate for rate in self.numbers if (rate.phrase, rate.at) not in stated]

    def of_constraint(self) -> Verdict | None:
        coded = self.coded
        sign = 1 if coded.limit > 0 else -1
        terms = {var: sign * value for var, value in (coded.terms or {}).items()}
        limits = [
            limit
            for limit in self.scene.limits
            if limit.at in amounts_in(limit.phrase, self.family)
            and limit.quantity.form in ("digits", "word", "clock")
        ]
        if not limits or max(terms.values()) < 0:
            return None
        sense = coded.sense if sign > 0 else OPPOSITE[coded.sense]
        for scale, matched in self._scales(terms, limits):
            scaled = {var: abs(value) / scale for var, value in terms.items()}
            limit = max(matched, key=lambda each: (self._fit(each, scaled), each.cue is not None))
            verdict = Verdict(
                coded, limit, sense=sense, found=abs(coded.limit) / scale, on_the_left=sign > 0
            )
            better = self._best(limits, scaled)
            if (
                len(better) == 1
                and self._fit(better[0], scaled) >= 1 > self._fit(limit, scaled) + 0.15
            ):
                return self._wrong_limit(replace(verdict, claim=better[0]), better, scale)
            is_sum = min(terms.values()) > 0
            fault = self._term_fault(verdict, self._topic(limit), scaled, scale) if is_sum else None
            fault = fault or (self._count_fault(verdict, limit, scaled) if is_sum else None)
            if fault is None and self._is_turned(limit, sense, is_sum):
                fault = replace(verdict, fault="direction")
            return fault or verdict
        return self._unmatched(terms, limits, sense)

    def of_objective(self, phrase: Phrase, words: range) -> Verdict | None:
        terms = self.coded.terms or {}
        if min(terms.values()) < 0 < max(terms.values()):
            return None
        terms = {var: abs(value) for var, value in terms.items()}
        verdict = Verdict(self.coded, None)
        if mentioned(phrase, self.family, words) == terms.keys():
            return verdict
        topic = dict.fromkeys(topic_words(phrase, self.family, words), 1.0)
        fault = self._term_fault(verdict, topic, terms, 1)
        if (
            fault is None
            and set(terms.values()) == {1}
            and not mentioned(phrase, self.family, words)
        ):
            absent = self._peers(terms) if phrase.find("patterns.counting", words) else ()
            fault = replace(verdict, fault="missing", variables=absent) if absent else None
        return fault

    def _scales(self, terms: Terms, limits: Sequence[Limit]) -> Iterator[tuple[float, list[Limit]]]:
        """The ways in which the row may be the text's limit and rates, multiplied through."""
        size = abs(self.coded.limit)
        is_count = len({abs(value) for value in terms.values()}) == 1

        def matching(scale: float) -> list[Limit]:
            return [each for each in limits if among(size / scale, self._values(each))]

        if plain := matching(1):
            yield 1, plain
        for value in (value for limit in limits for value in limit.quantity.readings if value):
            scale = size / abs(value)
            scaled = {var: abs(each) / scale for var, each in terms.items()}
            # Any bound on a count can be scaled to match some number, so that takes the words too.
            matched = [
                each for each in matching(scale) if not is_count or self._fit(each, scaled) >= 1
            ]
            if all(same(c, 1) for c in scaled.values()):
                yield scale, matching(scale)
            elif matched and all(
                self._support(var, c, {}) >= _BARE_ONE for var, c in scaled.items()
            ):
                yield scale, matched

    def _values(self, limit: Limit) -> list[float]:
        """ "More than 5" of a whole thing is also at least 6."""
        values = [*readings(limit.quantity)]
        if limit.cue and limit.cue.strict:
            step = 1 if limit.cue.sense == ">=" else -1
            values += [limit.quantity.value + step * 0.1**places for places in range(7)]
        return values

    def _unmatched(self, terms: Terms, limits: Sequence[Limit], sense: str) -> Verdict | None:
        sizes = {abs(value) for value in terms.values()}
        is_traced = all(self._support(var, abs(c), {}) >= _BARE_ONE for var, c in terms.items())
        if not is_traced and (len(sizes) > 1 or not self._is_literal_limit()):
            return None
        scale = 1 if is_traced else sizes.pop()
        scaled = {var: abs(value) / scale for var, value in terms.items()}
        found = abs(self.coded.limit) / scale
        open_limits = [each for each in limits if each.cue or not self._is_a_rate(each, scaled)]
        best = self._best(open_limits, scaled)
        if not best or self._fit(best[0], scaled) <= 0 or self._is_worked_out(found, best, limits):
            return None
        if min(terms.values()) < 0 and not best[0].stated:
            return None
        return self._wrong_limit(
            Verdict(self.coded, best[0], sense=sense, found=found), best, scale
        )

    def _is_literal_limit(self) -> bool:
        return all(figure.name is None for figure in self.coded.figures)

    def _is_a_rate(self, limit: Limit, terms: Terms) -> bool:
        own = (r for r in self.rates if (r.phrase, r.at) == (limit.phrase, limit.at))
        return any(rate.owner for rate in own) or among(limit.quantity.value, terms.values())

    def _is_worked_out(self, found: float, best: Sequence[Limit], limits: Sequence[Limit]) -> bool:
        """Whether the code's limit may be arithmetic on the text's, such as 6 workers × 8 hours."""
        parts = [figure for figure in self.coded.figures if not figure.weighs]
        if len(parts) != 1 or not parts[0].is_scalar:
            return True
        for limit in best:
            phrase = limit.phrase
            if phrase.has("complement", rule_around(phrase, limit.at)):
                return True
            others = [each for each in self.scene.limits if each is not limit]
            values = [
                v
                for each in others
                if not each.cue
                or each.cue != limit.cue
                or each.quantity.unit != limit.quantity.unit
                for v in each.quantity.readings
            ]
            if phrase.has("separately", range(limit.at)) or phrase.has(
                "per", following(phrase, self.family, limit.at)
            ):
                values += [
                    rate.quantity.value
                    for rate in self.rates
                    if rate.owner is None and rate.phrase is not phrase
                ]
            if among(found, derived(readings(limit.quantity), values)):
                return True
        return False

    def _wrong_limit(self, verdict: Verdict, best: Sequence[Limit], scale: float) -> Verdict:
        wanted = {limit.quantity.value for limit in best}
        parts = [figure for figure in self.coded.figures if not figure.weighs]
        is_certain = len(wanted) == len(parts) == 1 and best[0].quantity.form != "clock"
        corrections = ((parts[0], wanted.pop() * scale),) if is_certain else ()
        return replace(verdict, fault="limit", corrections=corrections)

    def _best(self, limits: Sequence[Limit], terms: Terms) -> list[Limit]:
        scores = [(self._fit(limit, terms), limit.cue is not None) for limit in limits]
        return [limit for limit, score in zip(limits, scores, strict=True) if score == max(scores)]

    def _fit(self, limit: Limit, terms: Terms) -> float:
        """1 or more where the limit's words point to just these terms, 0 where they point away."""
        topic = self._topic(limit)
        supports = [self._support(var, value, topic) for var, value in terms.items()]
        tops = [self._top(var, topic) for var in terms]
        closeness = sum(max(support - _SUPPORTED, 0) for support in supports)
        as_rates = min(closeness / sum(tops), 1) + closeness / 100 if sum(tops) else 0.5
        if min(supports) < _SUPPORTED:
            as_rates = 0
        named = self._named(limit)
        if not all(same(value, 1) for value in terms.values()):
            return as_rates if not named or named >= terms.keys() else as_rates / 2
        if named:
            return 1.5 if named == terms.keys() else 0.9 if named > terms.keys() else 0
        return max(as_rates, 0.3 if len(terms) == 1 else 0.8 if sum(tops) >= len(terms) else 1)

    def _topic(self, limit: Limit) -> Topic:
        return topic_of(limit.phrase, self.family, limit.at)

    def _named(self, limit: Limit) -> frozenset[Var]:
        """The variables that the limit's own words name."""
        phrase, at = limit.phrase, limit.at
        later = [amount for amount in amounts_in(phrase, self.family) if amount > at]
        end = rule_around(phrase, at).stop
        after = following(phrase, self.family, at) if later and later[0] < end else range(at, end)
        return mentioned(phrase, self.family, after) or mentioned(
            phrase, self.family, preceding(phrase, self.family, at)
        )

    def _top(self, var: Var, topic: Topic) -> float:
        return max((affinity(topic, r.topic) for r in self.rates if r.owner == var), default=0)

    def _source(self, var: Var, value: float, topic: Topic) -> Rate | None:
        """The number in the text that best accounts for a coefficient."""
        options = [
            rate
            for rate in self.numbers
            if rate.owner in (var, None) and among(value, readings(rate.quantity))
        ]
        return max(options, key=lambda r: (affinity(topic, r.topic), bool(r.owner)), default=None)

    def _support(self, var: Var, value: float, topic: Topic) -> float:
        if rate := self._source(var, value, topic):
            return _SUPPORTED + affinity(topic, rate.topic)
        return _BARE_ONE if same(value, 1) else _UNSUPPORTED

    def _term_fault(
        self, verdict: Verdict, topic: Topic, terms: Terms, scale: float
    ) -> Verdict | None:
        sources = {var: self._source(var, value, topic) for var, value in terms.items()}
        for pair in combinations(terms, 2):
            if rates := self._if_swapped(pair, terms, topic):
                wanted = zip(pair, (terms[var] * scale for var in reversed(pair)), strict=True)
                corrections = self._corrections(dict(wanted))
                return replace(
                    verdict, fault="swap", variables=pair, rates=rates, corrections=corrections
                )
        if all(same(value, 1) for value in terms.values()) and not all(
            rate and rate.owner and affinity(topic, rate.topic) >= self._top(var, topic) > 0
            for var, rate in sources.items()
        ):
            return None
        best = {
            var: rate
            for var, rate in sources.items()
            if rate and affinity(topic, rate.topic) >= self._top(var, topic)
        }
        model = next(iter(best.values()), None)
        odd = [var for var in terms if var not in best]
        if model and len(odd) == 1 and (wanted_rate := self._parallel(odd[0], model, topic)):
            if self._is_mistaken(terms[odd[0]], sources[odd[0]], wanted_rate, topic):
                corrections = self._corrections({odd[0]: wanted_rate.quantity.value * scale})
                is_plain = among(terms[next(iter(best))], [model.quantity.value])
                return replace(
                    verdict,
                    fault="coefficient",
                    found=terms[odd[0]],
                    variables=(odd[0],),
                    rates=(wanted_rate,),
                    corrections=corrections if is_plain else (),
                )
        known = [rate for rate in sources.values() if rate]
        named = self._named(verdict.claim) if isinstance(verdict.claim, Limit) else None
        if len(known) == len(terms) and (not named or named > terms.keys()):
            absent = (var for var, _ in self.family if var not in terms)
            parallels = {var: self._parallel(var, known[0], topic) for var in absent}
            if missing := {var: rate for var, rate in parallels.items() if rate}:
                rates = tuple(missing.values())
                return replace(verdict, fault="missing", variables=tuple(missing), rates=rates)
        return None

    def _if_swapped(self, pair: tuple[Var, Var], terms: Terms, topic: Topic) -> tuple[Rate, ...]:
        rates = []
        for var, other in (pair, pair[::-1]):
            now, then = (self._support(var, terms[each], topic) for each in (var, other))
            source = self._source(var, terms[other], topic)
            is_clear = now < _SUPPORTED or then - _SUPPORTED >= self._top(var, topic)
            if then <= now or not is_clear or (source and not source.owner):
                return ()
            rates += [source] if source else []
        return tuple(rates)

    def _parallel(self, var: Var, model: Rate, topic: Topic) -> Rate | None:
        """The variable's rate of the same thing as another's."""
        closeness = affinity(topic, model.topic)
        options = [
            rate
            for rate in self.rates
            if rate.owner == var
            and rate.quantity.value
            and (
                (rate.measure == model.measure and affinity(topic, rate.topic) >= closeness / 2)
                or (affinity(topic, rate.topic) >= closeness > 0 and self._are_alike(rate, model))
            )
        ]
        if model.owner is None and not options and closeness > 0:
            return (
                model
                if model.phrase.has("separately")
                and not mentioned(model.phrase, self.family, range(len(model.phrase.words)))
                else None
            )
        return max(
            options,
            key=lambda r: (affinity(topic, r.topic), affinity(model.topic, r.topic)),
            default=None,
        )

    def _are_alike(self, one: Rate, other: Rate) -> bool:
        return bool(one.measure & other.measure) or not (one.measure and other.measure)

    def _is_mistaken(self, value: float, source: Rate | None, wanted: Rate, topic: Topic) -> bool:
        if source is not None:
            return (
                source.owner is not None
                and 2 * affinity(topic, source.topic) <= affinity(topic, wanted.topic)
                and source.measure != wanted.measure
            )
        own = [
            v
            for rate in self.numbers
            if rate.owner in (wanted.owner, None)
            for v in rate.quantity.readings
        ]
        return self._is_literal_limit() and not among(value, derived(own, own)) or False

    def _count_fault(self, verdict: Verdict, limit: Limit, terms: Terms) -> Verdict | None:
        if not all(same(value, 1) for value in terms.values()) or self.coded.repeats:
            return None
        phrase, named, peers = limit.phrase, self._named(limit), self._peers(terms)
        rule = rule_around(phrase, limit.at)
        if len(named) == len(terms) == 1 and named <= set(peers):
            return replace(verdict, fault="variable", variables=(*terms, *named))
        is_total = phrase.has("together", range(max(rule.start - 3, 0), rule.stop + 4))
        if phrase.has("separately", rule) and not is_total:
            return None
        if named > terms.keys() and is_total:
            return replace(verdict, fault="missing", variables=tuple(named - terms.keys()))
        everywhere = mentioned(phrase, self.family, range(len(phrase.words)))
        is_spoken_for = everywhere == terms.keys() or (len(terms) > 1 and not is_total)
        if (
            not named
            and peers
            and not is_spoken_for
            and (is_total or phrase.content(following(phrase, self.family, limit.at)))
        ):
            return replace(verdict, fault="missing", variables=peers)
        return None

    def _peers(self, terms: Terms) -> tuple[Var, ...]:
        """Absent variables that the text describes in the same way as those present."""
        own = [rate for rate in self.rates if rate.owner in terms]
        return tuple(
            dict.fromkeys(
                rate.owner
                for rate in self.rates
                if rate.owner and rate.owner not in terms
                if any(rate.measure & each.measure for each in own)
            )
        )

    def _is_turned(self, limit: Limit, sense: str, is_sum: bool) -> bool:
        cue, phrase = limit.cue, limit.phrase
        if (
            cue is None
            or not opposes(cue, sense)
            or not (is_sum or (limit.stated and sense != "=="))
        ):
            return False
        spoken = frozenset().union(*(words for _, words in self.family))
        complements = phrase.find("patterns.complement", rule_around(phrase, limit.at))
        if any(phrase.words[words.start].stem not in spoken for words in complements):
            return False
        topic = self._topic(limit)
        related = (r for r in self.rates if r.owner and affinity(topic, r.topic) >= 1)
        return cue.strength != "owned" or not any(r.phrase.has("carrying") for r in related)

    def _corrections(self, wanted: Terms) -> tuple[tuple[Figure, float], ...]:
        """Only where each coefficient is one number of its own in the code."""
        terms = self.coded.terms or {}
        weights = [figure for figure in self.coded.figures if figure.weighs and figure.is_scalar]
        found = [[f for f in weights if same(f.values[0], abs(terms[var]))] for var in wanted]
        if any(len(figures) != 1 for figures in found):
            return ()
        return tuple((figures[0], wanted[var]) for figures, var in zip(found, wanted, strict=True))
