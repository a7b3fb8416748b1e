"""Sets each constraint and objective against its passage, once for all the wording rules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from optmd.algebra import tree
from optmd.algebra.rounding import denoised
from optmd.caching import cached_on_owner
from optmd.checks.guard import guarded
from optmd.checks.lookups import home_of, in_english
from optmd.checks.matching.abstention import accounts_of
from optmd.checks.matching.constraint_sense import leaning
from optmd.checks.matching.match_result import Fault, MatchResult
from optmd.checks.matching.passage_context import PassageContext, as_used, text_index_of
from optmd.checks.matching.proportions import proportion
from optmd.checks.matching.row_summary import Figure, RowSummary, coded_in, numbers_in
from optmd.checks.matching.sums import StatedSum, objective
from optmd.checks.matching.unmatched_numbers import stray_limit, stray_price
from optmd.checks.memo import remembered
from optmd.language.cues import Limit
from optmd.language.goals import goals_of
from optmd.language.mentions import Family
from optmd.language.numbers import among, readings
from optmd.language.quantities import quantities_in
from optmd.link.anchors import Anchor, Pair


@cached_on_owner
def verdicts(pair: Pair) -> Mapping[Anchor, tuple[MatchResult | None, ...]]:
    """One for each comparison in a block; None where the wording decides nothing."""
    stage = text_index_of(pair)
    judged = {}
    for anchor in pair.anchors:
        is_judged = anchor.kind in ("constraint", "objective") and not anchor.stale
        if is_judged and anchor.sentences and in_english(pair, anchor):
            judged[anchor] = _judged(pair, anchor, coded_in(pair, anchor), stage.scene(anchor))
    settled = frozenset(
        verdict.claim
        for found in judged.values()
        for verdict in found
        if verdict and not verdict.fault and isinstance(verdict.claim, Limit)
    )
    for anchor, found in judged.items():
        if any(verdict and verdict.fault and verdict.claim in settled for verdict in found):
            scene = replace(stage.scene(anchor), settled=settled)
            again = _judged(pair, anchor, coded_in(pair, anchor), scene)
            judged[anchor] = tuple(map(partial(_reconsidered, settled), found, again))
    return {
        anchor: tuple(
            None if each and each.fault and accounts_of(pair).doubts(anchor, each) else each
            for each in found
        )
        for anchor, found in judged.items()
    }


def _reconsidered(
    settled: frozenset[Limit], first: MatchResult | None, second: MatchResult | None
) -> MatchResult | None:
    """A row that gets wrong a limit which another row has right was meant for another limit."""
    if not (first and first.fault and first.claim in settled):
        return first
    if second and second.fault:
        return second
    assert isinstance(first.claim, Limit)
    is_for_each = first.claim.phrase.has("separately")
    return first if is_for_each else replace(first, corrections=(), certain=False)


def faults(pair: Pair, *kinds: Fault | None) -> list[tuple[Anchor, MatchResult]]:
    return [
        (anchor, verdict)
        for anchor, found in verdicts(pair).items()
        for verdict in found
        if verdict and verdict.fault in kinds
    ]


@cached_on_owner
def numbers_used(pair: Pair) -> frozenset[float]:
    """The model's numbers, also as they may have been before any arithmetic by hand."""
    numbers = [numbers_in(pair, anchor) for anchor in pair.anchors if anchor.kind != "parameter"]
    unscaled = (
        denoised(abs(value) / verdict.scale, 9)
        for found in verdicts(pair).values()
        for verdict in found
        if verdict and verdict.scale != 1 and verdict.coded.terms
        for value in verdict.coded.terms.values()
    )
    accounts = accounts_of(pair)
    worked_in = (n.quantity.readings for n in accounts.spare if accounts.may_be_worked_in(n))
    return frozenset(unscaled).union(*numbers, *worked_in)


@remembered
def _judged(
    pair: Pair, anchor: Anchor, block: tuple[RowSummary, ...], scene: PassageContext
) -> tuple[MatchResult | None, ...]:
    """The rows are an argument because the results refer to them by identity."""
    return tuple(guarded(_judge, pair, anchor, block, scene))


def _judge(
    pair: Pair, anchor: Anchor, block: Sequence[RowSummary], scene: PassageContext
) -> Iterator[MatchResult | None]:
    for coded, family in zip(block, scene.families, strict=True):
        family = as_used(family, scene.phrases)
        if coded.sense in ("min", "max"):
            verdict = _of_objective(coded, scene, family)
        else:
            verdict = _of_constraint(coded, block, scene, family)
        yield (
            replace(verdict, fault=None)
            if verdict and _is_excused(pair, verdict, scene)
            else verdict
        )
    # An SOS, for one, is no comparison, and may be what a "one" in the passage stands for.
    if sum(isinstance(s, tree.Constraint) for s in anchor.block.statements) > len(block):
        yield None


def _is_excused(pair: Pair, verdict: MatchResult, scene: PassageContext) -> bool:
    if verdict.fault in ("limit", "coefficient"):
        return any(_is_mistyped(pair, figure) for figure in verdict.coded.figures)
    # A 1 is in most logic on switches, so among several rules it need not be the text's "one".
    claim, coded = verdict.claim, verdict.coded
    if isinstance(claim, Limit) and claim.quantity.value == 1:
        is_mixed = len(coded.left.variables | coded.right.variables) > 1
        return scene.shared and (is_mixed or claim.phrase.has("negation"))
    return False


def _of_objective(coded: RowSummary, scene: PassageContext, family: Family) -> MatchResult | None:
    goals = [goal for phrase, _ in scene.quoted for goal in goals_of(phrase)]
    is_short = goals and family and _is_written_out(coded)
    return (objective(coded, scene, family, goals[0]) if is_short else None) or stray_price(
        coded, scene
    )


def _of_constraint(
    coded: RowSummary, block: Sequence[RowSummary], scene: PassageContext, family: Family
) -> MatchResult | None:
    if family and (verdict := proportion(coded, scene, family)):
        return verdict
    if family and coded.limit and _is_written_out(coded):
        verdict = StatedSum(coded, scene, family).verdict()
        if verdict:
            return verdict
    verdict = leaning(coded, block, scene)
    return verdict if verdict and verdict.fault else stray_limit(coded, scene) or verdict


def _is_written_out(coded: RowSummary) -> bool:
    """One row, with no table of values behind its coefficients."""
    return not coded.repeats and all(len(figure.values) == 1 for figure in coded.figures)


def _is_mistyped(pair: Pair, figure: Figure) -> bool:
    """A parameter that its own passage does not bear out is reported there, not at each use."""
    home = home_of(pair, figure.name or "")
    if home is None or home.kind != "parameter" or not figure.is_scalar:
        return False
    given = (quantity for s in home.sentences for quantity in quantities_in(s.text))
    return not any(among(figure.values[0], readings(quantity)) for quantity in given)
