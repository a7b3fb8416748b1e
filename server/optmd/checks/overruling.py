"""Which findings a verdict or the user has already seen and passed."""

from optmd.checks.finding import Finding
from optmd.findings import CODES, DIFFERS_FROM_A_TABLE
from optmd.link.anchors import Anchor, Pair
from optmd.link.join import background_of
from optmd.problem.locate import sentences_at
from optmd.problem.tokens import digest_of


def can_be_overruled(finding: Finding) -> bool:
    """A change is not overruled but settled, by recording it in the pair's seal."""
    return CODES[finding.code].can_be_overruled and finding.change is None


def token_of(finding: Finding) -> str:
    """How the seal names it. One about data is passed only as it stands, so a new one warns."""
    is_particular = finding.is_proved or finding.topic == "data"
    return f"{finding.code}:{digest_of(finding.message)}" if is_particular else finding.code


def subjects_of(pair: Pair, finding: Finding) -> list[Anchor]:
    """Its own anchor, or else those that quote its sentence."""
    if anchor := pair.by_id.get(finding.anchor or ""):
        return [anchor]
    if not finding.problem_span:
        return []
    sentences = set(sentences_at(pair.problem, finding.problem_span))
    return [anchor for anchor in pair.anchors if sentences.intersection(anchor.sentences)]


def is_overruled(pair: Pair, finding: Finding) -> bool:
    if not can_be_overruled(finding):
        return False
    if anchors := subjects_of(pair, finding):
        return any(_has_passed(pair, anchor, finding) for anchor in anchors)
    seal = pair.script.seal
    if seal and finding.problem_span:
        background = background_of(pair.problem, pair.script)
        return not background.isdisjoint(sentences_at(pair.problem, finding.problem_span))
    if seal and finding.script_span:
        accepted = {record.key for record in seal.by_subject["code"] if record.get("accepted")}
        lines = (each for each in pair.script.scaffolding if each.digest in accepted)
        return any(each.span.overlaps(finding.script_span) for each in lines)
    return False


def _has_passed(pair: Pair, anchor: Anchor, finding: Finding) -> bool:
    if not anchor.sealed or anchor.stale:
        return False
    if anchor.record:
        return token_of(finding) in anchor.record.listed("overruled")
    # Format 1 does not say what was seen, nor whether a table has changed since.
    is_of_a_table = finding.code in DIFFERS_FROM_A_TABLE and any(
        sentence.kind == "table" for sentence in anchor.sentences
    )
    return anchor.accepted and finding.anchor is not None and not is_of_a_table
