"""Cheap signs that a small LLM's model is wrong. Each leaves a warning on a block."""

import ast
import re

from optmd.drafting.local.draft_model import DraftLine, DraftModel
from optmd.drafting.local.facts import Fact
from optmd.language.mentions import affinity
from optmd.language.words import phrase_of, stems_of_name
from optmd.llm.interface import Hesitation

_CLOSE_CALL = 0.25
# Wording that names what is taken away before what it is taken from, or leaves the sign open.
_BACKWARDS = re.compile(r"\b(?:subtract|deduct)\w* .*\bfrom\b|\bshort of\b.* by\b", re.IGNORECASE)
_KINDS = {"number": r"\d", "direction": "[<>=]", "sign": "[-+]", "variable": "[a-z]"}


def doubts_about(
    model: DraftModel, written: list[DraftLine], prompted: list[DraftLine], gaps: list[Fact]
) -> dict[DraftLine, str]:
    """A warning for each doubtful line of those just `written`.

    Each gap is reported on the line that it most resembles.
    """
    doubts = {}
    for entry in written:
        limit = entry.limit
        if limit and entry in prompted and not limit.cue:
            doubts[entry] = f"“{limit.words}” was taken as a limit, but may not be one."
        if limit and _is_one_of_several(model, entry, limit):
            doubts[entry] = f"“{limit.words}” may apply to more than this."
        is_range = isinstance(entry.formula, ast.Compare) and len(entry.formula.ops) > 1
        limits = {use.fact for use in entry.uses if use.part.role == "limit" and use.fact.cue}
        if len(limits) > 1 and not is_range:
            doubts[entry] = "Several limits of the text were made into one. They may hold apart."
        if not entry.line.goal and _BACKWARDS.search(entry.line.quote):
            doubts[entry] = "The LLM often subtracts the wrong way round. Compare it with the text."
        for place in entry.line.hesitations:
            if what := _torn_between(entry.line.formula, place):
                doubts[entry] = f"The LLM was unsure of a {what} here. Compare it with the text."
    for gap in gaps if written else ():
        nearest = max(written, key=lambda entry: _resemblance(entry, gap))
        what = f"The {gap.quantity.text} of " if gap.quantity else "The rule "
        doubts[nearest] = f"{what}“{gap.words}” is nowhere in the model."
    return doubts


def _resemblance(entry: DraftLine, fact: Fact) -> tuple[float, bool]:
    topic = dict.fromkeys(stems_of_name(entry.line.label), 1.0)
    return affinity(topic, fact.topic), entry.sentence == fact.sentence


def _is_one_of_several(model: DraftModel, entry: DraftLine, limit: Fact) -> bool:
    """Whether the text says "at least 5 of each", and only one variable has that limit."""
    is_alone = sum(other.limit is limit for other in model.entries) == 1
    is_partial = len(entry.names) == 1 < len(model.names)
    return is_alone and is_partial and not limit.owner and phrase_of(limit.words).has("separately")


def _torn_between(formula: str, place: Hesitation) -> str:
    """The kind of thing that the LLM nearly wrote differently. Empty for a mere spelling."""
    chosen, rival = formula[max(0, place.offset) :].lstrip(" *"), place.rival.lstrip(" *")
    # A long number can be cut into tokens in several ways.
    is_spelling = chosen.startswith(rival if rival[:1].isdigit() else rival[:1] or "\0")
    if place.probability < _CLOSE_CALL or is_spelling:
        return ""
    for kind, first in _KINDS.items():
        if re.match(first, chosen) and re.match(first, rival):
            return kind
    return ""
