"""Checks of direction that hold for code of any size, indexed or not.

They ask which way each number leans: "at most 40" means that raising the 40 allows more. Where the
sentence has no number, the names on the two sides of the code may still show it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from optmd.checks.matching.match_result import MatchResult, opposes
from optmd.checks.matching.passage_context import PassageContext
from optmd.checks.matching.row_summary import Figure, RowSummary
from optmd.language.comparisons import Comparison, is_complement
from optmd.language.cues import OPPOSITE, Limit, cues_of
from optmd.language.numbers import among, readings
from optmd.language.words import Phrase, stem_set, stems_of_name

_NAMES_OF_BOUNDS = {">=": "lower_names", "<=": "upper_names"}


def leaning(
    coded: RowSummary, block: Sequence[RowSummary], scene: PassageContext
) -> MatchResult | None:
    found = [*_by_number(coded, block, scene)]
    if not found and len(block) == 1:
        found = [*_by_name(coded, scene)] or _by_sides(coded, scene)
    return min(found, key=lambda v: (not v.fault, not (v.claim and v.claim.cue)), default=None)


def _by_number(
    coded: RowSummary, block: Sequence[RowSummary], scene: PassageContext
) -> Iterator[MatchResult]:
    for figure in coded.figures:
        limits = [limit for limit in scene.limits if _stands_for(coded, figure, limit, scene)]
        sense = coded.bound_by(figure)
        if not limits or sense is None:
            continue
        verdict = MatchResult(coded, limits[0], sense=sense, on_the_left=figure.side < 0)
        is_met_elsewhere = any(
            not opposes(limits[0].cue, other.bound_by(each))
            for other in block
            for each in other.figures
            if each.values and among(each.values[0], figure.values)
        )
        if is_met_elsewhere or not all(_objects(coded, block, each, sense) for each in limits):
            yield verdict
        elif figure.weighs and not figure.switched:
            yield _of_a_factor(verdict, limits[0], scene)
        else:
            yield replace(verdict, fault="direction")


def _stands_for(coded: RowSummary, figure: Figure, limit: Limit, scene: PassageContext) -> bool:
    quantity = limit.quantity
    # The 0.8 of "20% less" leans the other way from the 20.
    values = (
        quantity.readings[:2] if quantity.unit == "%" or not figure.name else readings(quantity)
    )
    if quantity.value <= 0 or not any(among(value, figure.values) for value in values):
        return False
    if not all(among(value, scene.spoken) for value in figure.values):
        return False
    if figure.values == (1,) and coded.is_two_sided:
        return False
    if not figure.weighs:
        return True
    if not figure.name and coded.may_be_scaled(figure, scene.spoken):
        return False
    is_alone = all(other.weighs for other in coded.figures)
    is_average = limit.stated and limit.phrase.has("average")
    return limit.is_factor or is_average or (figure.switched and is_alone and limit.stated)


def _objects(coded: RowSummary, block: Sequence[RowSummary], limit: Limit, sense: str) -> bool:
    if limit.cue is None or not opposes(limit.cue, sense) or is_complement(limit, coded.words):
        return False
    if "==" in (sense, limit.cue.sense):
        # With a second variable or row, an equation may be an inequality and its slack.
        return len(block) == len(coded.left.variables | coded.right.variables) == 1
    return limit.stated or (limit.cue.strength == "implied" and not coded.is_two_sided)


def _of_a_factor(verdict: MatchResult, limit: Limit, scene: PassageContext) -> MatchResult:
    """A factor that leans the wrong way may instead be on the wrong side."""
    coded = verdict.coded
    claim = next((each for each in scene.comparisons if each.at == limit.at), None)
    sense = claim and _sense_by_sides(coded, claim)
    if claim and sense:
        return replace(
            verdict, claim=claim, fault="reversed" if sense == claim.cue.sense else "direction"
        )
    left, right = coded.left.variables, coded.right.variables
    is_part_of_whole = limit.quantity.form == "share" and (left <= right or right <= left)
    return replace(verdict, fault="direction", certain=is_part_of_whole)


def _by_name(coded: RowSummary, scene: PassageContext) -> Iterator[MatchResult]:
    """A sentence that says "minimum" of protein, and a parameter called `protein_min`."""
    cues = [(phrase, cue) for phrase, _ in scene.quoted for cue in cues_of(phrase)]
    if len({cue.sense for _, cue in cues}) != 1:
        return
    phrase, cue = cues[0]
    for figure in coded.figures:
        words, sense = stems_of_name(figure.name or ""), coded.bound_by(figure)
        named = [each for each, name in _NAMES_OF_BOUNDS.items() if words & stem_set(name)]
        if named == [cue.sense] and sense in _NAMES_OF_BOUNDS and words & phrase.stems:
            clause = phrase.clause(cue.words.start)
            claim = Comparison(phrase, cue, clause, clause)
            yield MatchResult(coded, claim, "direction" if sense != cue.sense else None, sense)


def _by_sides(coded: RowSummary, scene: PassageContext) -> list[MatchResult]:
    """One comparison of the passage that the code agrees with is enough."""
    verdicts = [
        MatchResult(coded, claim, "direction" if opposes(claim.cue, sense) else None, sense)
        for claim in scene.comparisons
        if not claim.per
        and coded.sense != "=="
        # With a second variable, an inequality and its slack may be an equation.
        and (claim.cue.sense != "==" or len(coded.left.variables | coded.right.variables) == 1)
        and _has_factor(coded, claim)
        if (sense := _sense_of_switch(coded, claim, scene) or _sense_by_sides(coded, claim))
    ]
    return [verdict for verdict in verdicts if not verdict.fault] or verdicts


def _has_factor(coded: RowSummary, claim: Comparison) -> bool:
    """Code with 5% where the text has 95% bounds the rest, from the other side."""
    values = [value for figure in coded.figures for value in figure.values]
    return claim.quantity is None or any(among(v, claim.quantity.readings) for v in values)


def _sense_of_switch(coded: RowSummary, claim: Comparison, scene: PassageContext) -> str | None:
    """After "only if", a switch must open a ceiling for the thing that it allows."""
    is_a_link = len(coded.left.terms) == len(coded.right.terms) == 1 and not scene.limits
    switched = next((figure for figure in coded.figures if figure.switched), None)
    if not (is_a_link and switched and claim.phrase.has("implication", claim.cue.words)):
        return None
    amount = coded.right if switched.side > 0 else coded.left
    is_the_subject = amount.words & _stems(claim.phrase, claim.subject)
    return coded.bound_by(switched) if is_the_subject else None


def _sense_by_sides(coded: RowSummary, claim: Comparison) -> str | None:
    """How the code bounds the claim's subject, if the names on its two sides show it."""
    subject = _stems(claim.phrase, (*claim.lead, *claim.subject))
    other = _stems(claim.phrase, claim.object)
    subject, other = subject - other, other - subject
    left, right = coded.left.words - coded.right.words, coded.right.words - coded.left.words
    is_straight = bool(subject & left or other & right)
    if is_straight == bool(subject & right or other & left):
        return None
    own, far, far_side = (left, right, coded.right) if is_straight else (right, left, coded.left)
    # The object's name is enough where its side is all data, so that the rest is the subject.
    if other & far and (subject & own or not far_side.variables):
        return coded.sense if is_straight else OPPOSITE[coded.sense]
    return None


def _stems(phrase: Phrase, words: Iterable[int]) -> frozenset[str]:
    written = (phrase.words[at].span.of(phrase.source) for at in words if phrase.text(at) != "a")
    return frozenset().union(*map(stems_of_name, written))
