"""The words and numbers that an LLM may see because they do not come from a data file."""

import keyword
import re
from functools import cache, cached_property
from importlib import resources

from optmd.algebra.code import to_code
from optmd.caching import cached_on_owner
from optmd.data.disclosure import WORD, phrase, words_in
from optmd.explain.meaning import Meaning, meaning_of
from optmd.link.anchors import Pair
from optmd.link.seals import reason_for
from optmd.problem.document import Problem
from optmd.problem.locate import quantities_of
from optmd.script.markers import STRING_OR_COMMENT

NUMBER = re.compile(r"(?<!\w)(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[+-]?\d+)?")

# As Python's errors quote them: "'int' object is not subscriptable".
_TYPES = "bool dict float int list NoneType set str tuple tupledict LinExpr QuadExpr Var"


class OwnText(str):
    """The problem's own sentences, which a prompt holds as they are."""


@cached_on_owner
def _said(problem: Problem) -> set[str]:
    return set()


def make_public(pair: Pair, text: str) -> None:
    """For a reply of the LLM or a request of the user, which later prompts may quote whole."""
    _said(pair.problem).add(text)


class Public:
    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        self._said = " ".join(_said(pair.problem))
        script = pair.script
        unmarked = (to_code(s.statement) for s in script.symbols.values() if s.block is None)
        self._code = "\n".join([*unmarked, *(block.code for block in script.blocks)])
        # Not a marker's other comments: the reason for a failure can cite a file.
        markers = [block.marker for block in script.blocks]
        self._quotes = " ".join(quote for marker in markers for quote in marker.quotes)
        self._notes = " ".join(f"{reason_for(m)} {m.attributes.get('unit', '')}" for m in markers)

    def has_number(self, number: str) -> bool:
        value = float(number.replace(",", ""))
        return value in self._written_numbers or value in self._printed_numbers

    @cached_property
    def strings(self) -> set[str]:
        """Those in the script's code, which may be labels."""
        return {text.strip("\"'") for text in STRING_OR_COMMENT.findall(self._code)}

    @cached_property
    def in_script(self) -> set[str]:
        """The words of its code, strings, notes and quotes, in lower case."""
        return set(words_in(f"{self._code} {self._notes} {self._quotes}"))

    @cached_property
    def notation(self) -> set[str]:
        """Words, in their letter case, that prompts use even if a file has them too: "min"."""
        code = STRING_OR_COMMENT.sub("", self._code)
        chosen = set(words_in(self._code))
        maths = WORD.findall(" ".join(meaning.maths for meaning in self._meanings))
        return {
            *_template_words(),
            *keyword.kwlist,
            *_TYPES.split(),
            *WORD.findall(self._said),
            *(word for word in maths if phrase(word) not in chosen),
            *re.findall(r"\w+(?=\()", code),
            *(word for word in WORD.findall(code) if len(word) <= 2),
        }

    @cached_property
    def words(self) -> set[str]:
        """In lower case. One of these gives nothing away by being part of a longer cell."""
        pair, code = self._pair, STRING_OR_COMMENT.sub("", self._code)
        texts = [pair.problem.visible, self._quotes, code, *pair.by_id, *self.notation]
        return set(words_in(" ".join(texts)))

    @cached_property
    def _meanings(self) -> list[Meaning]:
        script, evaluator = self._pair.script, self._pair.evaluator
        return [meaning_of(block.statements, script.symbols, evaluator) for block in script.blocks]

    @cached_property
    def _written_numbers(self) -> set[float]:
        problem = self._pair.problem
        quantities = (q for each in problem.sentences for q in quantities_of(problem, each))
        readings = {abs(reading) for quantity in quantities for reading in quantity.readings}
        texts = [problem.visible, self._code, self._quotes, self._notes, self._said]
        return {0, 1, *readings, *_numbers_in("\n".join(texts))}

    @cached_property
    def _printed_numbers(self) -> set[float]:
        """A meaning works out numbers of its own, but never from a file's."""
        return _numbers_in("\n".join(f"{each.maths} {each.english}" for each in self._meanings))


def _numbers_in(text: str) -> set[float]:
    """Both ways to read "10,200": as one number, and as two in a list."""
    found = [*NUMBER.findall(text), *NUMBER.findall(text.replace(",", " "))]
    return {float(number.replace(",", "")) for number in found}


@cache
def _template_words() -> set[str]:
    paths = (p for p in resources.files("optmd.prompts").iterdir() if p.name.endswith(".jinja"))
    return {word for path in paths for word in WORD.findall(path.read_text("utf-8"))}
