"""Nouns and facts from the comment at the end of a symbol's line."""

import re
from collections.abc import Sequence
from itertools import pairwise

from optmd.language.nouns import PREPOSITIONS, is_symbolic
from optmd.text import Edit, Span, apply_edits

_FACT = re.compile(r"(?i)(?:whether|(?:= ?)?1 (?:if|when)) ([\w '’-]+?)(?:,? (?:else|0) .*)?\.?")
_LETTER = re.compile(r"\b[b-z]\b")
_LINK = r"(?<!end)(?<!start)(?<!beginning) (?:of|for|in|on|at|to|from|by)"
_LETTERED_KEY = re.compile(rf"{_LINK} ([a-z]{{3,}}) [b-z]\b")
_IN_A_CLAUSE = re.compile(
    r"[^\w\s'’-]|\d|\b(is|are|has|if|whether|when|how|which|must|can|we|not|each|todo)\b"
)
MOST_WORDS, MOST_WORDS_FOR_A_LETTER = 5, 9


def noun_in(about: str, name: str, keys: Sequence[str]) -> str | None:
    """A symbol's comment as a noun phrase without its subscripts, if it is one.

    "Units of the housing made in the week" gives "the units made".
    """
    either = f"(?:{'|'.join(map(re.escape, keys)) or '(?!)'})"
    said = rf"{_LINK} (?:the|that|this|each|an?) {either}\b(?:(?:,| and) {either}\b)*"
    text = re.sub(said, "", _LETTERED_KEY.sub("", about.rstrip(".")))
    text = re.sub(r"(?i)^(the|an?) ", "", text)
    words = text.lower().split()
    most = MOST_WORDS_FOR_A_LETTER if is_symbolic(name) or not keys else MOST_WORDS
    if not 1 < len(words) <= most or words[0] in PREPOSITIONS or _LETTER.search(text):
        return None
    if _IN_A_CLAUSE.search(text.lower()) or re.search(rf"\b(the|that|this) {either}\b", text):
        return None
    return "the " + (text[0].lower() + text[1:] if text[1].islower() else text)


def key_nouns_in(about: str) -> list[str]:
    """The nouns that a comment gives to subscripts: "job" in "start time of job j"."""
    return _LETTERED_KEY.findall(about)


def fact_in(about: str) -> str | None:
    """The clause that a binary variable stands for, from "whether …" or "1 if …"."""
    found = _FACT.fullmatch(about)
    return found[1] if found and not found[1].startswith("to ") else None


def with_keys(fact: str, keys: Sequence[tuple[str, str]]) -> tuple[str, list[int]] | None:
    """Puts each key's words where the fact has its noun, and lists the keys that found no place.

    None where that leaves in doubt which key is which.
    """
    nouns = [noun for noun, _ in keys]
    places = [list(re.finditer(_mention(noun), fact)) if noun else [] for noun in nouns]
    if any(
        len(found) > 1 or (found and nouns.count(noun) > 1)
        for noun, found in zip(nouns, places, strict=True)
    ):
        return None
    edits = [
        Edit(Span(*found[0].span()), words)
        for (_, words), found in zip(keys, places, strict=True)
        if found
    ]
    spans = sorted(edit.span for edit in edits)
    if any(first.overlaps(second) for first, second in pairwise(spans)):
        return None
    if _LETTER.search(apply_edits(fact, [edit._replace(text="") for edit in edits])):
        return None
    return apply_edits(fact, edits), [at for at, found in enumerate(places) if not found]


def _mention(noun: str) -> str:
    noun = re.escape(noun)
    return rf"\b(?:(?:the|that|this) (?:whole |same )?{noun}\b(?: [b-z]\b)?|{noun} [b-z]\b)"
