"""A limit or a factor in the code is not the one that the text gives."""

import re
from collections.abc import Iterator

from optmd.checks.finding import Finding
from optmd.checks.matching.abstention import Number
from optmd.checks.matching.judge import faults
from optmd.checks.matching.messages import amount, claim_span, code_span, place, renumbering
from optmd.checks.matching.unused_numbers import ledger_of
from optmd.explain.figures import label
from optmd.language.cues import Limit
from optmd.language.numbers import among
from optmd.language.quantities import Quantity
from optmd.link.anchors import Pair
from optmd.text import Edit


def check_pair(pair: Pair) -> Iterator[Finding]:
    yield from _limits(pair)
    for anchor, number, literal in ledger_of(pair).leftovers:
        if literal:
            message = (
                f"The code has {label(literal.value)}, which does not follow from the text, and"
                f" nothing uses the text's {amount(Limit(number.phrase, number.at, None))}."
            )
            words = place(pair, anchor, number.phrase, range(number.at, number.at + 1))
            code = code_span(pair, anchor, literal)
            yield Finding("wrong-number", "warning", message, anchor.id, words, code)


def _limits(pair: Pair) -> Iterator[Finding]:
    for anchor, verdict in faults(pair, "limit"):
        claim = verdict.claim
        assert claim is not None and claim.quantity is not None and claim.at is not None
        given = Number(claim.phrase, claim.at)
        typed = (
            figure.values[0]
            for figure in verdict.coded.figures
            if figure.is_scalar and not figure.name
        )
        if isinstance(claim, Limit) and any(
            ledger_of(pair).may_give(given, v, anchor) for v in typed
        ):
            continue
        said = amount(claim) if isinstance(claim, Limit) else claim.quantity.text
        found = _written_like(claim.quantity, verdict.found)
        figures = [figure for figure, _ in verdict.corrections] or [*verdict.coded.figures][-1:]
        source = f" (`{figures[0].name}`)" if verdict.corrections and figures[0].name else ""
        wanted = verdict.corrections[0][1] / verdict.scale if verdict.corrections else None
        is_converted = (
            wanted is not None
            and claim.quantity.form == "digits"
            and not among(wanted, claim.quantity.readings)
        )
        converted = f", which is {label(wanted)} in the units of its rates" if is_converted else ""
        number = place(pair, anchor, claim.phrase, range(claim.at, claim.at + 1))
        can_reword = (
            number and verdict.corrections and claim.quantity.form != "ratio" and not is_converted
        )
        yield Finding(
            "wrong-number",
            "warning",
            f"The text says {said}{converted}; the code has {found}{source}.",
            anchor.id,
            claim_span(pair, anchor, verdict),
            code_span(
                pair, anchor, figures[0].node if verdict.corrections else verdict.coded.source
            ),
            renumbering(pair, anchor, verdict, f"Use {said}, as the text does"),
            Edit(number, found) if number and can_reword else None,
        )


def _written_like(quantity: Quantity, value: float) -> str:
    if quantity.form == "share":
        return f"{label(round(value * 100, 4))}%"
    if quantity.form == "multiple":
        return f"{label(value)} times"
    currency = re.match(r"[^\d.-]*(?=\d)", quantity.text)
    return (currency[0] if currency else "") + label(value)
