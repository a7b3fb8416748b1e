"""A sentence that anchors quote sets a limit that none of them implements."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from optmd.algebra import tree
from optmd.checks.finding import Finding
from optmd.checks.memo import per_anchor
from optmd.checks.wording.coded import coded_in, numbers_in, numbers_of
from optmd.checks.wording.comparisons import Comparison, comparisons_of, rule_around
from optmd.checks.wording.cues import Limit, limits_of
from optmd.checks.wording.judge import verdicts
from optmd.checks.wording.scene import LARGEST_FAMILY, stage_of
from optmd.checks.wording.telling import amount, rule_of
from optmd.checks.wording.verdict import Verdict, among, readings
from optmd.checks.wording.words import Phrase
from optmd.link.anchors import Anchor, Pair
from optmd.text import Span


def check_pair(pair: Pair) -> Iterator[Finding]:
    stage, judged, model = stage_of(pair), verdicts(pair), _Model(pair)
    for sentence, phrase in zip(pair.problem.sentences, stage.phrases, strict=True):
        anchors = stage.quoting.get(sentence.number)
        if not anchors or sentence.kind != "prose" or not (claims := _claims(phrase)):
            continue
        found = [v for a in anchors if a.kind == "constraint" for v in judged.get(a) or [None]]
        # Code that the wording could not place may be the very constraint.
        if None in found or any(a.stale or a.block.unreadable or a.accepted for a in anchors):
            continue
        met = {verdict.claim.words for verdict in found if verdict and verdict.claim}
        for claim in claims:
            if claim.words not in met and not model.accounts_for(
                claim, anchors, [*filter(None, found)]
            ):
                words = (
                    amount(claim)
                    if isinstance(claim, Limit) and not claim.stated
                    else rule_of(claim)
                )
                span = Span(*(sentence.span.start + end for end in phrase.span(claim.words)))
                message = f"No constraint implements “{words}”."
                yield Finding("missing-constraint", "warning", message, problem_span=span)


@lru_cache(maxsize=20_000)
def _claims(phrase: Phrase) -> tuple[Limit | Comparison, ...]:
    comparisons = [
        each for each in comparisons_of(phrase) if each.quantity or each.cue.strength == "stated"
    ]
    factors = {each.at for each in comparisons}
    limits = [
        each
        for each in limits_of(phrase)
        if each.cue and each.quantity.value and each.at not in factors
    ]
    return (*comparisons, *limits)


class _Model:
    def __init__(self, pair: Pair) -> None:
        self.pair = pair

    def accounts_for(
        self, claim: Limit | Comparison, anchors: Sequence[Anchor], found: Sequence[Verdict]
    ) -> bool:
        if claim.quantity is None:
            return not found or not all(
                verdict.coded.terms and not verdict.coded.repeats for verdict in found
            )
        values = [*readings(claim.quantity)]
        if any(among(value, self.bounds) for value in values):
            return True
        # A short row stands for one limit; other code may hold several.
        spent = {
            id(v.coded)
            for v in found
            if v.claim
            and not v.coded.repeats
            and v.coded.terms
            and len(v.coded.terms) <= LARGEST_FAMILY
            and sum(not f.weighs for f in v.coded.figures) <= 1
        }
        for anchor in anchors:
            block = coded_in(self.pair, anchor)
            if anchor.kind == "parameter":
                numbers = self.used_elsewhere(anchor, anchors)
            elif block and all(id(coded) in spent or anchor.kind == "objective" for coded in block):
                numbers = (
                    frozenset()
                    if claim.cue and claim.cue.strength == "stated" and not _is_a_rate(claim)
                    else frozenset(
                        v for coded in block for f in coded.figures if f.weighs for v in f.values
                    )
                )
            else:
                numbers = numbers_in(self.pair, anchor)
            if any(among(number, values) for number in numbers):
                return True
        is_loose = _is_a_rate(claim) or (isinstance(claim, Limit) and not claim.stated)
        return is_loose and not self.numbers.isdisjoint(values)

    def used_elsewhere(self, parameter: Anchor, anchors: Sequence[Anchor]) -> frozenset[float]:
        names = {s.name for s in parameter.block.statements if isinstance(s, tree.Define)}
        is_used = any(
            user not in anchors or user.kind != "constraint"
            for name in names
            for user in self.users.get(name, ())
        )
        return numbers_in(self.pair, parameter) if is_used else frozenset()

    @cached_property
    def users(self) -> dict[str, list[Anchor]]:
        users = defaultdict(list)
        for anchor in self.pair.anchors:
            for name in _names(self.pair, anchor):
                users[name].append(anchor)
        return users

    @cached_property
    def numbers(self) -> frozenset[float]:
        anchors = (anchor for anchor in self.pair.anchors if anchor.kind != "parameter")
        return frozenset().union(*(numbers_in(self.pair, anchor) for anchor in anchors))

    @cached_property
    def bounds(self) -> frozenset[float]:
        """A limit may be a variable's own bound, or be in code with no marker."""
        script = self.pair.script
        declared = [
            s.statement for s in script.symbols.values() if isinstance(s.statement, tree.Declare)
        ]
        bounds = (bound for each in declared for bound in (each.lb, each.ub) if bound)
        return numbers_of(self.pair, (*bounds, *script.unmarked))


@per_anchor
def _names(pair: Pair, anchor: Anchor) -> frozenset[str]:
    return frozenset(name for s in anchor.block.statements for name in tree.names_in(s))


def _is_a_rate(claim: Limit | Comparison) -> bool:
    """ "Each van takes at most 12 cages" may be a coefficient of another rule."""
    phrase = claim.phrase
    rule = rule_around(phrase, claim.words.start)
    lead = range(rule.start, claim.words.start)
    return (
        phrase.has("separately", lead)
        or phrase.text(rule.start) in ("a", "an")
        and phrase.has("carrying", lead)
    )
