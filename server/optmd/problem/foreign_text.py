"""Which sentences of a problem are not in English.

Terse notes and maths have few English function words, so their absence shows nothing. It takes
another language's function words, or its letters, to make a sentence foreign.
"""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from optmd.caching import cached_on_owner
from optmd.language.sentences import MATHS, Sentence
from optmd.problem.document import Problem

_LISTS = tomllib.loads(Path(__file__).with_name("function_words.toml").read_text("utf-8"))
_ENGLISH = frozenset(_LISTS.pop("english").split())
_FOREIGN = frozenset(" ".join(_LISTS.values()).split())
_NOT_PROSE = re.compile(rf"{MATHS}|`[^`]*`|\]\([^()]*\)|\S*[_/\\@]\S*|\S+\.(?:csv|xlsx|json)\b")
# Chinese, Japanese and Thai put no spaces between words, so a few letters count as one.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{2,4}|[^\W\d_]{2,}")
_LEAST_SIGNS = 3  # Fewer may be the name of a place or a dish.


@cached_on_owner
def foreign_sentences(problem: Problem) -> frozenset[int]:
    """By number. A sentence that shows no language is in that of the problem as a whole."""
    signs = {s.number: _signs(s.text) for s in problem.sentences if _is_prose(s)}
    english, foreign = (sum(each[at] for each in signs.values()) for at in (0, 1))
    if foreign >= _LEAST_SIGNS and foreign > english:
        return frozenset(n for n, (ours, theirs) in signs.items() if ours <= theirs + 1)
    return frozenset(n for n, (ours, theirs) in signs.items() if theirs >= _LEAST_SIGNS + 2 * ours)


def _is_prose(sentence: Sentence) -> bool:
    return sentence.kind != "table"


@lru_cache(maxsize=20_000)
def _signs(sentence: str) -> tuple[int, float]:
    """How many different words show it to be English, and how many another language."""
    first, *rest = _WORD.findall(_NOT_PROSE.sub(" ", sentence)) or [""]
    # A capital marks a name, such as Zürich or Los Angeles, or a label, such as DE.
    words = {word for word in rest if word == word.lower()}
    lettered = {word for word in words if not word.isascii()}
    # English borrows words with accents, such as café, so those count half.
    accented = {word for word in lettered if any(map(str.isascii, word))}
    words.add(first if first.isupper() else first.lower())
    return len(words & _ENGLISH), len(words & _FOREIGN | lettered) - len(accented - _FOREIGN) / 2
