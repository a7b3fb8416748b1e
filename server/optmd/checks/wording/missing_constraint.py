"""A sentence that anchors quote sets a limit that none of them implements."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from optmd.algebra import tree
from optmd.checks.finding import Finding
from optmd.checks.lookups import declarations
from optmd.checks.matching.judge import numbers_used, verdicts
from optmd.checks.matching.match_result import MatchResult
from optmd.checks.matching.messages import amount, rule_of
from optmd.checks.matching.passage_context import LARGEST_FAMILY, text_index_of
from optmd.checks.matching.row_summary import coded_in, numbers_in, numbers_of
from optmd.checks.structure.shape import index_sets
from optmd.language.comparisons import Comparison, comparisons_of, rule_around
from optmd.language.cues import Limit, limits_of
from optmd.language.hand_arithmetic import derived
from optmd.language.mentions import mentioned
from optmd.language.numbers import among, readings
from optmd.language.words import Phrase
from optmd.link.anchors import Anchor, Pair
from optmd.problem.foreign_text import foreign_sentences
from optmd.text import Span


def check_pair(pair: Pair) -> Iterator[Finding]:
    stage, judged, model = text_index_of(pair), verdicts(pair), _Model(pair)
    for number, anchors in stage.quoting.items():
        sentence = pair.problem.sentences[number - 1]
        phrase = stage.phrase(sentence)
        if sentence.kind != "prose" or number in foreign_sentences(pair.problem):
            continue
        if _is_a_demand(phrase) and _hold_no_rule(anchors):
            message = "This reads as a rule, and no constraint quotes it."
            yield Finding("missing-constraint", "warning", message, problem_span=sentence.span)
            continue
        if not (claims := _claims(phrase)):
            continue
        found = [v for a in anchors if a.kind == "constraint" for v in judged.get(a) or [None]]
        placed = [verdict for verdict in found if verdict]
        met = {v.claim.words for v in placed if v.claim and v.claim.phrase is phrase}
        # Equal limits in one sentence cannot be told apart, so their constraints are counted.
        coded = Counter(_gist(v.claim) for v in placed if v.claim and v.claim.phrase is phrase)
        short = Counter(map(_gist, claims)) - coded
        unmet = [claim for claim in claims if claim.words not in met and short[_gist(claim)]]
        # Code that the wording could not place may be the very constraint.
        if not unmet or len(placed) < len(found):
            continue
        if any(anchor.stale or anchor.block.unreadable or anchor.accepted for anchor in anchors):
            continue
        for claim in unmet:
            if not model.accounts_for(claim, anchors, placed):
                words = (
                    amount(claim)
                    if isinstance(claim, Limit) and not claim.stated
                    else rule_of(claim)
                )
                span = phrase.span_in(sentence, claim.words)
                message = f"No constraint implements “{words}”."
                holder = _holder(anchors, span)
                yield Finding("missing-constraint", "warning", message, holder, span)


def _holder(anchors: Sequence[Anchor], span: Span) -> str | None:
    """The one block that quotes the words, and so answers for them."""
    quoting = [a for a in anchors if any(p.span and p.span.covers(span) for p in a.passages)]
    rules = [anchor.id for anchor in quoting if anchor.kind in ("constraint", "variable")]
    return rules[0] if len(rules) == 1 else None


def _hold_no_rule(anchors: Sequence[Anchor]) -> bool:
    return all(a.kind == "parameter" and not (a.stale or a.accepted) for a in anchors)


@lru_cache(maxsize=20_000)
def _is_a_demand(phrase: Phrase) -> bool:
    """A rule with no number of its own, so that only a quote can show it to be implemented."""
    has_number = any(claim.quantity for claim in _claims(phrase))
    return phrase.has("demand") and not phrase.has("question") and not has_number


@lru_cache(maxsize=20_000)
def _claims(phrase: Phrase) -> tuple[Limit | Comparison, ...]:
    comparisons = [each for each in comparisons_of(phrase) if _is_a_rule_of_its_own(each)]
    factors = {each.at for each in comparisons}
    limits = [
        each
        for each in limits_of(phrase)
        if each.cue
        and (each.quantity.form != "word" or (each.stated and phrase.text(each.at - 1) != "within"))
        and each.quantity.value > 0
        and each.at not in factors
    ]
    return (*comparisons, *limits)


class _Model:
    def __init__(self, pair: Pair) -> None:
        self.pair = pair

    def accounts_for(
        self, claim: Limit | Comparison, anchors: Sequence[Anchor], placed: Sequence[MatchResult]
    ) -> bool:
        elsewhere = (v.claim for v in placed if v.claim and v.claim.phrase is not claim.phrase)
        if _gist(claim) in (map(_gist, elsewhere) if placed else self.implemented):
            return True
        spent = {verdict.coded for verdict in placed if _is_spent(verdict, claim)}
        if claim.quantity is None:
            assert isinstance(claim, Comparison)
            family, sides = text_index_of(self.pair).family, (claim.subject, claim.object)
            is_clear = all(mentioned(claim.phrase, family, side) for side in sides)
            return not is_clear or len(spent) < len(placed)
        # "At most 24%: $w \le 0.24$" says one thing twice.
        said = (v.claim.quantity for v in placed if v.claim and v.claim.quantity)
        restated = (v for q in said if q.form != claim.quantity.form for v in q.readings)
        pools = [self.bounds, frozenset(restated)]

        if _is_a_rate(claim) or (isinstance(claim, Limit) and not claim.stated):
            pools.append(numbers_used(self.pair))
        is_constrained = any(anchor.kind == "constraint" for anchor in anchors)
        if isinstance(claim, Limit) and not (claim.stated or is_constrained):
            pools.append(frozenset(map(len, index_sets(self.pair))))
        if _is_worked_in(self.pair, claim, anchors):
            return True
        for anchor in anchors:
            if anchor.kind == "parameter":
                is_open = self._is_used_elsewhere(anchor, anchors)
            else:
                block = coded_in(self.pair, anchor)
                is_open = not block or not all(
                    c in spent or (anchor.kind == "objective" and c.terms) for c in block
                )
            if is_open:
                pools.append(numbers_in(self.pair, anchor))
        values = readings(claim.quantity)
        if claim.quantity.form == "share":
            values = (*values, *(round(1 + sign * min(values), 12) for sign in (1, -1)))
        rounded = {round(value, places) for value in values for places in range(2, 18)}
        return not all(map({v for v in rounded if among(v, values)}.isdisjoint, pools))

    def _is_used_elsewhere(self, parameter: Anchor, anchors: Sequence[Anchor]) -> bool:
        names = (s.name for s in parameter.block.statements if isinstance(s, tree.Define))
        users = (user for name in names for user in self.users.get(name, ()))
        return any(user not in anchors or user.kind != "constraint" for user in users)

    @cached_property
    def implemented(self) -> set[tuple[float | None, str]]:
        """A sentence that no constraint quotes may only announce or repeat one of these."""
        found = (verdict for each in verdicts(self.pair).values() for verdict in each)
        return {_gist(verdict.claim) for verdict in found if verdict and verdict.claim}

    @cached_property
    def users(self) -> dict[str, list[Anchor]]:
        users = defaultdict(list)
        for anchor in self.pair.anchors:
            for name in anchor.names:
                users[name].append(anchor)
        return users

    @cached_property
    def bounds(self) -> frozenset[float]:
        """A limit may be a variable's own bound, or be in code with no marker."""
        bounds = (
            bound for each in declarations(self.pair) for bound in (each.lb, each.ub) if bound
        )
        return numbers_of(self.pair, (*bounds, *self.pair.script.unmarked))


def _is_worked_in(pair: Pair, claim: Limit | Comparison, anchors: Sequence[Anchor]) -> bool:
    """A number with no words of its own, which gives one of the code's along with a share."""
    if not isinstance(claim, Limit) or claim.at in (None, claim.cue and claim.cue.words.stop):
        return False
    amounts = (claim.phrase.amount(at) for at in claim.phrase.numbers if at != claim.at)
    shares = [min(each.readings) for each in amounts if each.form == "share"]
    results = [*derived(claim.quantity.readings, shares)]
    return any(among(value, results) for anchor in anchors for value in numbers_in(pair, anchor))


def _is_a_rule_of_its_own(comparison: Comparison) -> bool:
    """ "At most the budget of the year (40)" is a limit, which is looked for by its number."""
    if comparison.quantity:
        return not comparison.per
    has_number = any(at in comparison.object for at in comparison.phrase.numbers)
    return comparison.cue.strength == "stated" and not has_number


def _gist(claim: Limit | Comparison) -> tuple[float | None, str]:
    """A comparison with no number can be said from either side, so all of those count as one."""
    if claim.quantity is None:
        return None, ""
    return claim.quantity.value, claim.cue.sense if claim.cue else ""


def _is_spent(verdict: MatchResult, claim: Limit | Comparison) -> bool:
    """A short row stands for the one claim that it matched; other code may hold several."""
    coded = verdict.coded
    if not 0 < len(coded.terms or ()) <= LARGEST_FAMILY or coded.repeats:
        return False
    # "At most twice B, plus 10" and "twice A plus B is at most 50" are each one rule.
    is_in_a_sum = isinstance(claim, Comparison) and isinstance(verdict.claim, Limit)
    if is_in_a_sum and (claim.quantity or coded.is_two_sided):
        return False
    limits = [figure for figure in coded.figures if not figure.weighs]
    return len(limits) <= 1 and all(len(figure.values) == 1 for figure in coded.figures)


def _is_a_rate(claim: Limit | Comparison) -> bool:
    """ "Each van takes at most 12 cages" may be a coefficient of another rule."""
    phrase = claim.phrase
    rule = rule_around(phrase, claim.words.start)
    lead = range(rule.start, claim.words.start)
    return phrase.has("separately", lead) or (
        phrase.text(rule.start) in ("a", "an") and phrase.has("carrying", lead)
    )
