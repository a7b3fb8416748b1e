"""The text bounds something from one side, and the code from the other."""

from collections.abc import Iterator
from dataclasses import replace

from optmd.algebra import tree
from optmd.checks.finding import Finding, Repair
from optmd.checks.wording.cues import Cue, Limit, limits_of
from optmd.checks.wording.judge import faults
from optmd.checks.wording.telling import SAYS, amount, claim_span, code_span, place, rule_of
from optmd.checks.wording.verdict import Verdict
from optmd.link.anchors import Anchor, Pair
from optmd.text import Edit

_TURNED = {"<=": ">=", ">=": "<="}
_INTERCHANGEABLE = (
    "at most",
    "at least",
    "exactly",
    "no more than",
    "no less than",
    "no fewer than",
    "up to",
)


def check_pair(pair: Pair) -> Iterator[Finding]:
    for anchor, verdict in faults(pair, "direction"):
        claim = verdict.claim
        assert claim is not None and claim.cue is not None
        cue, coded = claim.cue, SAYS[verdict.sense]
        if not isinstance(claim, Limit):
            does = "an equation" if verdict.sense == "==" else "it the other way round"
            does = "an inequality" if cue.sense == "==" else does
            message = f"The text says “{rule_of(claim)}”; the code has {does}."
        else:
            verb = "says" if claim.stated else "means"
            message = (
                f"The text {verb} *{SAYS[cue.sense]}* {amount(claim)}; "
                f"the code requires {coded} {claim.quantity.text}."
            )
            if cue.strict:
                message = message.replace(
                    f"*{SAYS[cue.sense]}*", f"*{'less' if cue.sense == '<=' else 'more'} than*"
                )
        yield Finding(
            "wrong-direction",
            "warning",
            message,
            anchor.id,
            claim_span(pair, anchor, verdict),
            code_span(pair, anchor, verdict.coded.source),
            _repair(verdict, cue) if verdict.certain else None,
            _rewording(pair, anchor, verdict, cue),
        )


def _repair(verdict: Verdict, cue: Cue) -> Repair | None:
    title = f"Use {SAYS[cue.sense]}, as the text does"
    match source := verdict.coded.source:
        case tree.Compare(op) if op != "==":
            return Repair(
                title, ((source, replace(source, op="==" if cue.sense == "==" else _TURNED[op])),)
            )
        case tree.Compare() if verdict.on_the_left is not None:
            op = cue.sense if verdict.on_the_left else _TURNED[cue.sense]
            return Repair(title, ((source, replace(source, op=op)),))
        case tree.Between(_, low, high):
            return Repair("Swap the two ends", ((source, replace(source, low=high, high=low)),))
    return None


def _rewording(pair: Pair, anchor: Anchor, verdict: Verdict, cue: Cue) -> Edit | None:
    assert verdict.claim is not None
    phrase = verdict.claim.phrase
    span, words = place(pair, anchor, phrase, cue.words), phrase.quote(cue.words)
    is_shared = sum(limit.cue == cue for limit in limits_of(phrase)) > 1
    if span is None or is_shared or words.lower() not in _INTERCHANGEABLE:
        return None
    wording = SAYS[verdict.sense]
    return Edit(span, wording.capitalize() if words[0].isupper() else wording)
