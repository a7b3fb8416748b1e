"""Cheap signs that a small LLM's model is wrong. Each leaves a warning on a block."""

import re

from optmd.agents.compact_formula import names_in
from optmd.agents.compact_sheet import Entry, Sheet
from optmd.checks.wording.mentions import affinity
from optmd.checks.wording.words import stems_of_name
from optmd.llm.interface import Hesitation

_CLOSE_CALL = 0.25
_KINDS = {"number": r"\d", "direction": "[<>=]", "sign": "[-+]", "variable": "[a-z]"}


def doubts_about(sheet: Sheet, prompted: list[Entry]) -> dict[Entry, str]:
    doubts = {}
    for entry in sheet.entries:
        if entry in prompted and entry.limit and not entry.limit.cue:
            doubts[entry] = f"“{entry.limit.words}” was taken as a limit, but may not be one."
        for place in entry.line.hesitations:
            if what := _torn_between(entry.line.formula, place):
                doubts[entry] = f"The LLM was unsure of a {what} here. Compare it with the text."
    for fact in sheet.gaps():
        nearest = max(
            sheet.entries,
            key=lambda entry: (
                affinity(dict.fromkeys(stems_of_name(entry.line.label), 1.0), fact.topic),
                entry.sentence == fact.sentence,
            ),
        )
        what = f"The {fact.quantity.text} of " if fact.quantity else "The rule "
        doubts[nearest] = f"{what}“{fact.words}” is nowhere in the model."
    for name in sheet.names:
        if not any(names_in(entry.formula, [name]) for entry in sheet.entries):
            doubts[sheet.entries[0]] = f"`{name}` is to be decided, but is nowhere in the model."
    return doubts


def _torn_between(formula: str, place: Hesitation) -> str:
    """What the rival token would have changed, unless only the spelling."""
    chosen, rival = formula[max(0, place.offset) :].lstrip(" *"), place.rival.lstrip(" *")
    is_spelling = chosen[:1] == rival[:1] and not rival[:1].isdigit()
    if place.probability < _CLOSE_CALL or is_spelling:
        return ""
    for kind, first in _KINDS.items():
        if re.match(first, chosen) and re.match(first, rival):
            return kind
    return ""
