"""What the text around a row says about each variable's coefficient."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations

from optmd.algebra.polynomial import Var
from optmd.checks.matching.match_result import MatchResult
from optmd.checks.matching.passage_context import PassageContext
from optmd.checks.matching.row_summary import Figure, RowSummary
from optmd.language.cues import Limit, limits_of
from optmd.language.hand_arithmetic import derived
from optmd.language.mentions import Family, Rate, Topic, affinity, mentions_in, rates_among
from optmd.language.numbers import among, readings, same

Terms = Mapping[Var, float]
# How well a coefficient is borne out. The closeness of its words is added to the last.
UNSUPPORTED, BARE_ONE, SUPPORTED = -1.0, 0.0, 1.0


def is_count(terms: Terms) -> bool:
    return all(same(value, 1) for value in terms.values())


class Rates:
    """A `topic` is the words of the limit or goal that the coefficients add up to."""

    def __init__(self, coded: RowSummary, scene: PassageContext, family: Family) -> None:
        self.coded, self.family = coded, family
        self.numbers = rates_among(scene.phrases, family)
        limits = {
            (phrase, limit.at)
            for phrase in scene.phrases
            for limit in limits_of(phrase)
            if limit.stated
            or limit.is_supply
            or (limit.cue and limit.quantity.value == abs(coded.limit))
        }
        self.rates = [rate for rate in self.numbers if (rate.phrase, rate.at) not in limits]

    def leave_out(self, limit: Limit) -> None:
        self.rates = [r for r in self.rates if (r.phrase, r.at) != (limit.phrase, limit.at)]

    def source(self, var: Var, value: float, topic: Topic) -> Rate | None:
        """The number in the text that best accounts for a coefficient."""
        options = [
            rate
            for rate in self.numbers
            if rate.owner in (var, None) and among(value, readings(rate.quantity))
        ]
        return max(options, key=lambda r: (affinity(topic, r.topic), bool(r.owner)), default=None)

    def support(self, var: Var, value: float, topic: Topic) -> float:
        if rate := self.source(var, value, topic):
            return SUPPORTED + affinity(topic, rate.topic)
        return BARE_ONE if same(value, 1) else UNSUPPORTED

    def are_traced(self, terms: Terms) -> bool:
        return all(self.support(var, abs(value), {}) >= BARE_ONE for var, value in terms.items())

    def are_in_the_text(self, terms: Terms) -> bool:
        values = [1, *(value for rate in self.numbers for value in rate.quantity.readings)]
        return all(among(abs(value), values) for value in terms.values())

    def top(self, var: Var, topic: Topic) -> float:
        """How close the variable's closest rate is."""
        return max((affinity(topic, r.topic) for r in self.rates if r.owner == var), default=0)

    def fault(
        self, verdict: MatchResult, topic: Topic, terms: Terms, named: frozenset[Var]
    ) -> MatchResult | None:
        """`named` holds the variables that the limit or goal itself names."""
        sources = {var: self.source(var, value, topic) for var, value in terms.items()}
        closest = {
            var: rate
            for var, rate in sources.items()
            if rate and affinity(topic, rate.topic) >= self.top(var, topic)
        }
        found = [*self._swapped(verdict, topic, terms)]
        # A coefficient of 1 is a plain count, unless the text gives that very rate.
        if not is_count(terms) or all(
            var in closest and closest[var].measure & {w for w in topic if topic[w] == 1}
            for var in terms
        ):
            found += self._mistaken(verdict, topic, terms, closest)
            if all(sources.values()) and (not named or named > terms.keys()):
                found += self._left_out(verdict, topic, terms, next(filter(None, sources.values())))
        return next(iter(found), None)

    def _swapped(self, verdict: MatchResult, topic: Topic, terms: Terms) -> Iterator[MatchResult]:
        for one, other in combinations(terms, 2):
            wanted = {one: terms[other], other: terms[one]}
            # If the swap would not put the row right, the sentence has been misread.
            rest = {var: value for var, value in terms.items() if var not in wanted}
            is_better = all(self._is_better(var, terms[var], wanted[var], topic) for var in wanted)
            if is_better and self.are_traced(rest):
                rates = (self.source(var, value, topic) for var, value in wanted.items())
                yield replace(
                    verdict,
                    fault="swap",
                    variables=(one, other),
                    rates=tuple(filter(None, rates)),
                    corrections=self._corrections(wanted, verdict.scale),
                )

    def _is_better(self, var: Var, value: float, wanted: float, topic: Topic) -> bool:
        now, then = self.support(var, value, topic), self.support(var, wanted, topic)
        source = self.source(var, wanted, topic)
        is_clear = now < SUPPORTED or then >= SUPPORTED + self.top(var, topic)
        return then > now and is_clear and (source is None or source.owner is not None)

    def _mistaken(
        self, verdict: MatchResult, topic: Topic, terms: Terms, closest: Mapping[Var, Rate]
    ) -> Iterator[MatchResult]:
        """All coefficients but one are the text's, and the text gives another for that one."""
        if not closest or len(closest) != len(terms) - 1:
            return
        (var,) = terms.keys() - closest.keys()
        peer, model = next(iter(closest.items()))
        wanted, source = self._parallel(var, model, topic), self.source(var, terms[var], topic)
        if wanted is None or not self.coded.has_plain_numbers:
            return
        if source is None:
            own = [v for r in self.numbers if r.owner in (var, None) for v in r.quantity.readings]
            if same(terms[var], 1):
                is_fair = not affinity(topic, wanted.topic)
            else:
                is_fair = among(terms[var], derived(own, own))
            if is_fair:
                return
        elif (
            source.owner is None
            or source.measure == wanted.measure
            or 2 * affinity(topic, source.topic) > affinity(topic, wanted.topic)
        ):
            return
        is_unconverted = (
            same(terms[peer], model.quantity.value, rounded=True)
            and model.measure == wanted.measure
        )
        right = {var: wanted.quantity.value} if is_unconverted else {}
        yield replace(
            verdict,
            fault="coefficient",
            found=terms[var],
            variables=(var,),
            rates=(wanted,),
            corrections=self._corrections(right, verdict.scale),
        )

    def _left_out(
        self, verdict: MatchResult, topic: Topic, terms: Terms, model: Rate
    ) -> Iterator[MatchResult]:
        absent = {
            var: self._parallel(var, model, topic) for var, _ in self.family if var not in terms
        }
        if missing := {var: rate for var, rate in absent.items() if rate}:
            yield replace(
                verdict, fault="missing", variables=(*missing,), rates=(*missing.values(),)
            )

    def _parallel(self, var: Var, model: Rate, topic: Topic) -> Rate | None:
        """The variable's rate of the same thing as another's."""
        if model.quantity.form == "multiple":
            return None  # The "twice" of "twice A plus B" is no rate of anything.
        closeness = affinity(topic, model.topic)

        def is_parallel(rate: Rate) -> bool:
            if rate.measure == model.measure:
                return affinity(topic, rate.topic) >= closeness / 2
            is_alike = rate.measure & model.measure or not (rate.measure and model.measure)
            return bool(is_alike) and affinity(topic, rate.topic) >= closeness > 0

        options = [r for r in self.rates if r.owner == var and r.quantity.value and is_parallel(r)]
        if options:
            return max(
                options, key=lambda r: (affinity(topic, r.topic), affinity(model.topic, r.topic))
            )
        # "Each phone takes 3 hours" is a rate for every kind of phone.
        is_for_all = model.phrase.has("separately") and not mentions_in(model.phrase, self.family)
        return (
            model
            if is_for_all
            and closeness > 0
            and {r.owner for r in self.rates} >= {v for v, _ in self.family}
            else None
        )

    def _corrections(self, wanted: Terms, scale: float) -> tuple[tuple[Figure, float], ...]:
        """Only where each coefficient is one number of its own in the code, on the text's scale."""
        terms = self.coded.terms or {}
        weights = [figure for figure in self.coded.figures if figure.weighs and figure.is_scalar]
        found = {
            var: [f for f in weights if same(f.values[0], abs(terms[var]), rounded=True)]
            for var in wanted
        }
        if scale != 1 or any(len(figures) != 1 for figures in found.values()):
            return ()
        return tuple((figures[0], wanted[var]) for var, figures in found.items())
