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


class ProblemText(str):
    """The problem's own sentences, which go into a prompt unmasked."""


@cached_on_owner
def _declared_public(problem: Problem) -> set[str]:
    return set()


def make_public(pair: Pair, text: str) -> None:
    """Lets later prompts quote the text unmasked. For the LLM's replies and the user's hints."""
    _declared_public(pair.problem).add(text)


class PublicText:
    """The words and numbers of the problem, the script and the prompts themselves."""

    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        self._declared_public = " ".join(_declared_public(pair.problem))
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
        """The string literals in the script's code, which may be labels."""
        return {text.strip("\"'") for text in STRING_OR_COMMENT.findall(self._code)}

    @cached_property
    def in_script(self) -> set[str]:
        """The words of the script's code, strings, notes and quotes, in lower case."""
        return set(words_in(f"{self._code} {self._notes} {self._quotes}"))

    @cached_property
    def notation(self) -> set[str]:
        """Words that prompts need even if a file has them too, such as "min". Case matters."""
        code = STRING_OR_COMMENT.sub("", self._code)
        chosen = set(words_in(self._code))
        maths = WORD.findall(" ".join(meaning.maths for meaning in self._meanings))
        return {
            *_template_words(),
            *keyword.kwlist,
            *_TYPES.split(),
            *WORD.findall(self._declared_public),
            *(word for word in maths if phrase(word) not in chosen),
            *re.findall(r"\w+(?=\()", code),
            *(word for word in WORD.findall(code) if len(word) <= 2),
        }

    @cached_property
    def words(self) -> set[str]:
        """All public words, in lower case. They stay public as part of a longer label."""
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
        texts = [problem.visible, self._code, self._quotes, self._notes, self._declared_public]
        return {0, 1, *readings, *_numbers_in("\n".join(texts))}

    @cached_property
    def _printed_numbers(self) -> set[float]:
        """The numbers that meanings work out, which never come from a file."""
        return _numbers_in("\n".join(f"{each.maths} {each.english}" for each in self._meanings))


def _numbers_in(text: str) -> set[float]:
    """The numbers in the text. "10,200" counts both as one number and as two."""
    found = [*NUMBER.findall(text), *NUMBER.findall(text.replace(",", " "))]
    return {float(number.replace(",", "")) for number in found}


@cache
def _template_words() -> set[str]:
    paths = (p for p in resources.files("optmd.prompts").iterdir() if p.name.endswith(".jinja"))
    return {word for path in paths for word in WORD.findall(path.read_text("utf-8"))}
