"""A number of the passage that no anchor uses, beside one in the code that the passage lacks."""

from optmd.checks.matching.match_result import MatchResult
from optmd.checks.matching.passage_context import PassageContext
from optmd.checks.matching.row_summary import Figure, RowSummary
from optmd.language.comparisons import is_complement
from optmd.language.cues import Limit
from optmd.language.hand_arithmetic import derived
from optmd.language.numbers import among, readings
from optmd.language.units import PLAIN_FACTORS, conversion, measure


def stray_limit(coded: RowSummary, scene: PassageContext) -> MatchResult | None:
    suspects = [
        (figure, limit)
        for limit in scene.unused
        if limit.cue and limit.cue.strength != "owned" and not is_complement(limit, coded.words)
        for figure in coded.figures
        if coded.bound_by(figure) == limit.cue.sense
        and _is_in_its_place(coded, figure, limit, scene)
    ]
    if not suspects:
        return None
    figure, limit = suspects[0]
    value, quantity = figure.values[0], limit.quantity
    # A percentage may be in the code as 30 or as 0.3.
    in_hundredths = 100 if quantity.unit == "%" else 1
    size = in_hundredths if value >= 1 else 1
    is_unconverted = all(conversion(quantity.unit, unit) == 1 for unit in coded.units)
    is_certain = len(suspects) == 1 and quantity.form != "clock" and is_unconverted
    corrections = ((figure, quantity.value / in_hundredths * size),) if is_certain else ()
    return MatchResult(coded, limit, "limit", found=value / size, corrections=corrections)


def _is_in_its_place(
    coded: RowSummary, figure: Figure, limit: Limit, scene: PassageContext
) -> bool:
    if not figure.is_scalar or coded.may_be_scaled(figure, scene.spoken):
        return False
    value, quantity, is_alone = figure.values[0], limit.quantity, len(coded.figures) == 1
    # A share that stands alone has been multiplied by its whole.
    if (
        quantity.form in ("share", "multiple")
        and is_alone
        and not figure.weighs
        and not figure.name
    ):
        return False
    if figure.weighs and not limit.is_factor and not (figure.switched and is_alone):
        return False
    if value in PLAIN_FACTORS and (not is_alone or (value == 1 and coded.is_two_sided)):
        return False
    if scene.shared and (value == 1 or figure.switched or figure.name):
        return False
    if limit.cue and limit.cue.strict and abs(value - quantity.value) <= 1:
        return False
    others = [*scene.spoken, *(v for f in coded.figures if f is not figure for v in f.values)]
    worked_out = [
        *derived(quantity.readings, (v for v in others if not among(v, readings(quantity)))),
        *derived([1], quantity.readings if limit.is_factor else ()),
    ]
    return not among(value, scene.spoken) and not among(value, worked_out)


def stray_price(objective: RowSummary, scene: PassageContext) -> MatchResult | None:
    """A price in the objective's passage was mistyped, or its term was left out."""
    literals = [
        f
        for f in objective.figures
        if f.is_scalar and not f.name and f.values[0] not in PLAIN_FACTORS
    ]
    strays = [figure for figure in literals if not among(figure.values[0], scene.spoken)]
    values = [value for figure in objective.figures for value in figure.values]
    others = [*scene.spoken, *(v for f in objective.figures if f.name for v in f.values)]
    for limit in filter(_is_a_price, scene.unused):
        worked_out = [*derived(limit.quantity.readings, others)]
        if any(among(value, worked_out) for value in values):
            continue
        if len(strays) == 1:
            corrections = ((strays[0], limit.quantity.value),)
            return MatchResult(
                objective, limit, "limit", found=strays[0].values[0], corrections=corrections
            )
        if not strays:
            return MatchResult(objective, limit, "missing")
    return None


def _is_a_price(limit: Limit) -> bool:
    kind, _ = measure(limit.quantity.unit) or ("", 0)
    is_a_rate = limit.phrase.has("per", range(limit.at + 1, limit.at + 4))
    return kind == "money" and is_a_rate and limit.cue is None
