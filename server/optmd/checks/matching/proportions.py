"""Sets a short row with no constant against the comparisons that its passage makes."""

from collections.abc import Iterator
from math import isclose

from optmd.algebra.polynomial import Var
from optmd.checks.matching.match_result import Fault, MatchResult, opposes
from optmd.checks.matching.passage_context import PassageContext
from optmd.checks.matching.row_summary import RowSummary
from optmd.language.comparisons import Comparison
from optmd.language.cues import OPPOSITE
from optmd.language.mentions import Family, mentioned, peers_of, rates_among
from optmd.language.numbers import among, same

Group = frozenset[Var]
# Where a passage makes several comparisons, the smallest slip tells which one was meant.
_NEAREST_FIRST = (None, "direction", "reversed", "base", "limit", "missing")


def proportion(coded: RowSummary, scene: PassageContext, family: Family) -> MatchResult | None:
    # A share of a switch, or of another kind of variable, is no share of a total.
    kinds = {var.name for var in coded.terms or () if var.key}
    if len(kinds) > 1 or (coded.is_two_sided and any(figure.switched for figure in coded.figures)):
        return None
    verdicts = [
        verdict
        for claim in scene.comparisons
        for subject, base in _readings(coded, scene, claim, family)
        if (verdict := _judge(coded, claim, family, subject, base))
    ]
    return min(verdicts, key=lambda verdict: _NEAREST_FIRST.index(verdict.fault), default=None)


def _readings(
    coded: RowSummary, scene: PassageContext, claim: Comparison, family: Family
) -> Iterator[tuple[Group, Group]]:
    """Each subject and object that the words may mean."""
    present = frozenset(coded.terms or ())
    subject, other = (
        mentioned(claim.phrase, family, words) for words in (claim.subject, claim.object)
    )
    subject = subject or mentioned(claim.phrase, family, claim.lead)
    if claim.per and not (subject and other):
        return
    if claim.is_share:
        is_whole = other == subject or claim.phrase.has("whole", claim.object)
        rates = rates_among(scene.phrases, family)
        whole = present | {*peers_of(present, rates)} if is_whole or len(present) == 1 else present
        whole = whole if len(whole) > 1 else frozenset(var for var, _ in family)
        for part in [subject] if subject else [frozenset({var}) for var in present]:
            if (
                not other
                or other == part
                or (is_whole and not other >= part and claim.subject.start > claim.object.start)
            ):
                yield part, whole | part
            elif is_whole and len(whole) == 2 and not other >= part:
                yield from ((part, other), (part, whole | part))
            else:
                yield part, other
    elif subject and other and not subject & other:
        yield subject, other
    elif len(family) == 2 and len(subject | other) == 1 and subject != other and claim.quantity:
        rest = frozenset(var for var, _ in family) - subject - other
        yield subject or rest, other or rest


def _judge(
    coded: RowSummary, claim: Comparison, family: Family, subject: Group, base: Group
) -> MatchResult | None:
    terms, factor = coded.terms or {}, claim.factor
    if subject == base:
        return None
    # "Twice more than" is read by some as three times as many.
    is_loose = claim.at is not None and claim.phrase.text(claim.at + 1) == "more" and factor > 1
    for each in (factor, factor + 1) if is_loose else (factor,):
        if sense := _sense(coded, subject, base, each):
            # A strict comparison may take a margin of up to one.
            if abs(coded.limit) > claim.cue.strict * max(map(abs, terms.values())):
                return None
            fault: Fault | None = "direction" if opposes(claim.cue, sense) else None
            return MatchResult(
                coded, claim, fault, sense, on_the_left=terms[next(iter(subject))] > 0
            )
    is_known = any(mentioned(claim.phrase, family, part) for part in (claim.subject, claim.object))
    if coded.limit or _has_rates(coded, claim) or (len(terms) > 1 and not is_known):
        return None
    return _misshapen(coded, claim, subject, base) or _wrong_factor(coded, claim, subject, base)


def _misshapen(
    coded: RowSummary, claim: Comparison, subject: Group, base: Group
) -> MatchResult | None:
    """The row has the text's factor, on the wrong things."""
    present, factor = frozenset(coded.terms or ()), claim.factor
    if present < subject | base and (
        len({value > 0 for value in (coded.terms or {}).values()}) == 1
        or _sense(coded, subject, present, factor)
    ):
        return MatchResult(coded, claim, "missing", variables=_in_order((subject | base) - present))
    rest, is_part = base - subject, subject < base
    others = [rest, *(frozenset({var}) for var in rest if is_part)]
    if any(_sense(coded, other, base if is_part else subject, factor) for other in others):
        return MatchResult(coded, claim, "reversed")
    other_base = rest if is_part else base | subject
    if claim.is_share and _sense(coded, subject, other_base, factor):
        return MatchResult(coded, claim, "base", variables=_in_order(other_base))
    return None


def _wrong_factor(
    coded: RowSummary, claim: Comparison, subject: Group, base: Group
) -> MatchResult | None:
    terms, rest = coded.terms or {}, base - subject
    if (
        not (claim.quantity and rest)
        or terms.keys() != subject | base
        or claim.per not in (None, 1)
    ):
        return None
    if any(among(figure.values[0], claim.quantity.readings) for figure in coded.figures):
        return None
    inside, outside = terms[next(iter(subject))], terms[next(iter(rest))]
    found = outside / (outside - inside or 1) if subject < base else -outside / inside
    sense = _sense(coded, subject, base, found) if found > 0 else None
    if sense is None or opposes(claim.cue, sense):
        return None
    figures = [figure for figure in coded.figures if figure.values[0] not in (1, 100)]
    corrections = tuple(
        (figures[0], claim.factor * size)
        for size in (1, 100)
        if len(figures) == 1 and same(figures[0].values[0], found * size, rounded=True)
    )
    return MatchResult(coded, claim, "limit", found=found, corrections=corrections)


def _in_order(group: Group) -> tuple[Var, ...]:
    return tuple(sorted(group, key=repr))


def _sense(coded: RowSummary, subject: Group, base: Group, factor: float) -> str | None:
    """If the row is `subject ? factor × base` multiplied through, what stands for the "?"."""
    terms = coded.terms or {}
    wanted = {var: (var in subject) - factor * (var in base) for var in subject | base}
    if wanted.keys() != terms.keys() or not all(wanted.values()):
        return None
    first, *scales = (terms[var] / value for var, value in wanted.items())
    tolerance = 1e-6 if factor == round(factor, 4) else 0.02
    if not all(isclose(scale, first, rel_tol=tolerance) for scale in scales):
        return None
    return coded.sense if first > 0 else OPPOSITE[coded.sense]


def _has_rates(coded: RowSummary, claim: Comparison) -> bool:
    """A comparison of weights or costs has more numbers in it than its factor."""
    if any(not figure.is_scalar for figure in coded.figures):
        return True
    values = sorted({figure.values[0] for figure in coded.figures} - {1, 100})
    is_split = claim.is_share and len(values) == 2 and any(same(sum(values), n) for n in (1, 100))
    return (
        len(values) > (claim.quantity is not None) + (claim.per not in (None, 1)) and not is_split
    )
