"""Builds a mismatch's message, source ranges and quick fix."""

from collections.abc import Iterable

from optmd.algebra import tree
from optmd.algebra.polynomial import Var
from optmd.algebra.rounding import denoised, whole_if_it_is
from optmd.checks.finding import Repair
from optmd.checks.lookups import all_statements
from optmd.checks.matching.match_result import MatchResult
from optmd.checks.matching.passage_context import text_index_of
from optmd.checks.matching.row_summary import Figure
from optmd.explain.figures import label
from optmd.language.comparisons import Comparison, rule_around
from optmd.language.cues import Limit
from optmd.language.lists import listing
from optmd.language.mentions import Rate
from optmd.language.nouns import spoken
from optmd.language.units import measure
from optmd.language.words import Phrase
from optmd.link.anchors import Anchor, Pair
from optmd.text import Span

SAYS = {"<=": "at most", ">=": "at least", "==": "exactly"}


def place(pair: Pair, anchor: Anchor, phrase: Phrase, words: range) -> Span | None:
    """None for a phrase outside the anchor's passage."""
    for sentence in anchor.sentences:
        if text_index_of(pair).phrase(sentence) is phrase:
            return phrase.span_in(sentence, words)
    return None


def claim_span(pair: Pair, anchor: Anchor, verdict: MatchResult) -> Span | None:
    claim = verdict.claim
    return place(pair, anchor, claim.phrase, claim.words) if claim else None


def code_span(pair: Pair, anchor: Anchor, node: tree.Node) -> Span | None:
    is_here = node.origin is not None and node.origin.block == anchor.id
    return pair.script.span_of(node) if is_here else None


def amount(limit: Limit) -> str:
    """The number as written, with its unit: "40 kg"."""
    phrase, unit = limit.phrase, limit.quantity.unit
    # In "6 working hours" or "2 leased depots" the next word is no unit.
    is_noun = (
        measure(unit)
        or unit.endswith("s")
        or not phrase.content(range(limit.at + 2, min(limit.at + 3, len(phrase.words))))
    )
    if (
        unit
        and is_noun
        and phrase.text(limit.at + 2) != "-"
        and phrase.text(limit.at + 1) == unit.lower()
    ):
        return phrase.quote(range(limit.at, limit.at + 2))
    return limit.quantity.text


def rule_of(claim: Limit | Comparison) -> str:
    """The words that make a comparison, from its subject to its object."""
    parts = [claim.words, *((claim.subject, claim.object) if isinstance(claim, Comparison) else ())]
    if isinstance(claim, Limit) and claim.phrase.has("excess"):
        parts = [rule_around(claim.phrase, claim.at)]
    if isinstance(claim, Comparison):
        parts.append(rule_around(claim.phrase, claim.words.start) if claim.per else claim.lead)
    parts = [part for part in parts if part]
    return claim.phrase.quote(range(min(p.start for p in parts), max(p.stop for p in parts)))


def names(variables: Iterable[Var], among: Iterable[Var] = ()) -> str:
    """Keys that all of `among` share, such as the week of one row, are left out."""
    keys = [set(var.key) for var in among]
    shared = set.intersection(*keys) if len(keys) > 1 else set()
    spelled = (
        " ".join(label(key) for key in var.key if key not in shared) or spoken(var.name)
        for var in variables
    )
    return listing(list(spelled))


def renumbering(pair: Pair, anchor: Anchor, verdict: MatchResult, title: str) -> Repair | None:
    swaps = [_swap(pair, anchor, verdict, *correction) for correction in verdict.corrections]
    return Repair(title, tuple(filter(None, swaps))) if swaps and all(swaps) else None


def _swap(
    pair: Pair, anchor: Anchor, verdict: MatchResult, figure: Figure, wanted: float
) -> tuple[tree.Node, tree.Node] | None:
    """A parameter gives way to one with the right value. It changes only if used once."""
    written, number = figure.node, whole_if_it_is(denoised(wanted, 12))
    if code_span(pair, anchor, written) is None:
        return None
    if isinstance(written, tree.Const):
        return written, tree.Const(-number if str(written.value).startswith("-") else number)
    phrases = {each.phrase for each in verdict.rates or (verdict.claim,) if each}
    stage = text_index_of(pair)
    defined = [
        statement
        for other in pair.anchors
        if other.kind == "parameter" and any(stage.phrase(s) in phrases for s in other.sentences)
        for statement in other.block.statements
        if isinstance(statement, tree.Define) and isinstance(statement.value, tree.Const)
    ]
    right = [each for each in defined if each.value == tree.Const(number)]
    if len(right) == 1:
        return written, tree.Name(right[0].name)
    own = next((each for each in defined if each.name == figure.name), None)
    if own and sum(own.name in tree.names_in(statement) for statement in all_statements(pair)) == 1:
        return own.value, tree.Const(number)
    return None


def rate_of(rate: Rate) -> str:
    """As in "8 kg for chairs"."""
    number = amount(Limit(rate.phrase, rate.at, None))
    return f"{number} for {names([rate.owner])}" if rate.owner else number
