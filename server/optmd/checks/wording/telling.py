"""Puts a verdict into words, places and repairs."""

from collections.abc import Iterable

from optmd.algebra import tree
from optmd.algebra.figures import label
from optmd.algebra.nouns import listing
from optmd.algebra.polynomial import Var
from optmd.checks.finding import Repair
from optmd.checks.wording.comparisons import Comparison
from optmd.checks.wording.cues import Limit
from optmd.checks.wording.mentions import Rate
from optmd.checks.wording.scene import stage_of
from optmd.checks.wording.verdict import Verdict
from optmd.checks.wording.words import Phrase, pattern
from optmd.link.anchors import Anchor, Pair
from optmd.text import Span

SAYS = {"<=": "at most", ">=": "at least", "==": "exactly"}


def place(pair: Pair, anchor: Anchor, phrase: Phrase, words: range) -> Span | None:
    """None for a phrase outside the anchor's passage."""
    for sentence in anchor.sentences:
        if stage_of(pair).phrase(sentence) is phrase:
            return Span(*(sentence.span.start + end for end in phrase.span(words)))
    return None


def claim_span(pair: Pair, anchor: Anchor, verdict: Verdict) -> Span | None:
    claim = verdict.claim
    return place(pair, anchor, claim.phrase, claim.words) if claim else None


def code_span(pair: Pair, anchor: Anchor, node: tree.Node) -> Span | None:
    is_here = node.origin is not None and node.origin.block == anchor.id
    return pair.script.span_of(node) if is_here else None


def amount(limit: Limit) -> str:
    """The number as written, with its unit: "40 kg"."""
    phrase, unit = limit.phrase, limit.quantity.unit
    has_word = bool(unit) and phrase.text(limit.at + 1) == unit.lower()
    if has_word and not pattern("patterns.complement").fullmatch(unit):
        return phrase.quote(range(limit.at, limit.at + 2))
    return limit.quantity.text


def rule_of(claim: Limit | Comparison) -> str:
    """The words that make a comparison, from its subject to its object."""
    parts = [claim.words, *((claim.subject, claim.object) if isinstance(claim, Comparison) else ())]
    parts = [part for part in parts if part]
    return claim.phrase.quote(range(min(p.start for p in parts), max(p.stop for p in parts)))


def names(variables: Iterable[Var]) -> str:
    spelled = (
        " ".join(map(label, var.key)) or var.name.partition("#")[0].replace("_", " ")
        for var in variables
    )
    return listing(list(spelled))


def renumbering(pair: Pair, anchor: Anchor, verdict: Verdict, title: str) -> Repair | None:
    """A parameter gives way to one that has the right value, since others may rely on its own."""
    swaps = []
    for figure, wanted in verdict.corrections:
        number = float(f"{wanted:.12g}")
        written = figure.node
        new: tree.Expr | None = _parameter_with(pair, verdict, number) if figure.name else None
        if new is None:
            is_negative = isinstance(written, tree.Const) and str(written.value).startswith("-")
            number = -number if is_negative else number
            new = tree.Const(int(number) if number.is_integer() else number)
            if figure.name:
                return None
        if code_span(pair, anchor, written) is None:
            return None
        swaps.append((written, new))
    return Repair(title, tuple(swaps)) if swaps else None


def _parameter_with(pair: Pair, verdict: Verdict, number: float) -> tree.Name | None:
    phrases = {rate.phrase for rate in verdict.rates} or {verdict.claim and verdict.claim.phrase}
    stage = stage_of(pair)
    options = [
        tree.Name(statement.name)
        for anchor in pair.anchors
        if anchor.kind == "parameter" and any(stage.phrase(s) in phrases for s in anchor.sentences)
        for statement in anchor.block.statements
        if isinstance(statement, tree.Define) and statement.value == tree.Const(number)
    ]
    return options[0] if len(options) == 1 else None


def rate_of(rate: Rate) -> str:
    """ "8 kg for chairs"."""
    number = amount(Limit(rate.phrase, rate.at, None))
    return f"{number} for {names([rate.owner])}" if rate.owner else number
