"""The text bounds something from one side, and the code from the other."""

from collections.abc import Iterator
from dataclasses import replace

from optmd.algebra import tree
from optmd.checks.finding import Finding, Repair
from optmd.checks.matching.judge import faults
from optmd.checks.matching.match_result import MatchResult
from optmd.checks.matching.messages import SAYS, amount, claim_span, code_span, place, rule_of
from optmd.language.comparisons import Comparison
from optmd.language.cues import OPPOSITE, Cue, Limit, limits_of
from optmd.link.anchors import Anchor, Pair
from optmd.text import Edit

_STRICTLY = {"<=": "less than", ">=": "more than"}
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
        cue = claim.cue
        yield Finding(
            "wrong-direction",
            "warning",
            _message(claim, cue, verdict.sense),
            anchor.id,
            claim_span(pair, anchor, verdict),
            code_span(pair, anchor, verdict.coded.source),
            _repair(verdict, cue) if verdict.certain else None,
            _rewording(pair, anchor, verdict, cue),
        )


def _message(claim: Limit | Comparison, cue: Cue, sense: str) -> str:
    if isinstance(claim, Limit):
        verb = "says" if claim.stated else "means"
        said = f"*{(_STRICTLY if cue.strict else SAYS)[cue.sense]}* {amount(claim)}"
        return f"The text {verb} {said}; the code requires {SAYS[sense]} {claim.quantity.text}."
    has = {(True, False): "an equation", (False, True): "an inequality"}
    coded = has.get((sense == "==", cue.sense == "=="), "it the other way round")
    return f"The text says “{rule_of(claim)}”; the code has {coded}."


def _repair(verdict: MatchResult, cue: Cue) -> Repair | None:
    is_spoken = isinstance(verdict.claim, Limit) or "==" in (cue.sense, verdict.sense)
    title = f"Use {SAYS[cue.sense]}, as the text does" if is_spoken else "Turn the comparison round"
    match source := verdict.coded.source:
        case tree.Compare(op) if op != "==":
            return Repair(
                title, ((source, replace(source, op="==" if cue.sense == "==" else OPPOSITE[op])),)
            )
        case tree.Compare() if verdict.on_the_left is not None:
            op = cue.sense if verdict.on_the_left else OPPOSITE[cue.sense]
            return Repair(title, ((source, replace(source, op=op)),))
        case tree.Between(_, low, high):
            return Repair("Swap the two ends", ((source, replace(source, low=high, high=low)),))
    return None


def _rewording(pair: Pair, anchor: Anchor, verdict: MatchResult, cue: Cue) -> Edit | None:
    assert verdict.claim is not None
    phrase = verdict.claim.phrase
    span, words = place(pair, anchor, phrase, cue.words), phrase.quote(cue.words)
    is_shared = sum(limit.cue == cue for limit in limits_of(phrase)) > 1
    if span is None or is_shared or words.lower() not in _INTERCHANGEABLE:
        return None
    wording = SAYS[verdict.sense]
    return Edit(span, wording.capitalize() if words[0].isupper() else wording)
