"""The short replies of a small LLM: their grammars, and reading them back.

    stools: number of stools built (whole)

    "earn the most" maximize earnings: 18*stools + 55*benches
    "has 310 planks" planks: 2*stools + 7*benches <= 310

A formula can hold only declared names and the problem's own numbers. A quote is free, since a
small LLM held to exact words takes a wrong turn rather than give up its paraphrase.
"""

import json
import keyword
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from optmd.language.units import measure
from optmd.llm.interface import Hesitation, Reply
from optmd.script.reader.snippet import RESERVED

MOST_VARIABLES = 16
Shape = Literal["rule", "goal", "margins"]
DOMAINS = {"whole": "integer", "divisible": "continuous", "yes/no": "binary"}

_NAME = "[a-z][a-z0-9_]{0,39}"
_VARIABLE = re.compile(rf"({_NAME}): (.+) \(({'|'.join(DOMAINS)})\)")
_SWITCH = re.compile(r"[01] (?:if|or)\b|whether\b|binary\b")
_OTHER_MEASURES = ("pounds", "gallons", "acres", "hectares", "length", "width", "height", "radius")
_LINE = re.compile(rf'"([^"\n]+)" (?:(maximize|minimize) )?({_NAME}): (.+)')


@dataclass(frozen=True)
class Variable:
    name: str
    about: str
    domain: str  # A key of DOMAINS.

    @property
    def is_switch(self) -> bool:
        """Whether it is binary. A small LLM may describe one rightly and then call it whole."""
        return self.domain == "yes/no" or bool(_SWITCH.match(self.about))

    @property
    def is_measured(self) -> bool:
        """Whether its unit makes it continuous. Not time: people often plan in whole hours."""
        unit = self.about.removeprefix("number of ").partition(" ")[0]
        dimension, _ = measure(unit) or ("", 0)
        return dimension in ("mass", "volume", "energy", "money") or unit in _OTHER_MEASURES

    def __str__(self) -> str:
        return f"{self.name}: {self.about} ({self.domain})"


@dataclass(frozen=True)
class Line:
    quote: str
    goal: str  # "maximize" or "minimize"; empty for a constraint.
    label: str
    formula: str
    hesitations: tuple[Hesitation, ...] = ()  # Their offsets are in the formula.

    def __str__(self) -> str:
        return f'"{self.quote}" {self.goal}{" " * bool(self.goal)}{self.label}: {self.formula}'


def variables_grammar() -> str:
    return rf"""
start: variable ("\n" variable){{0,{MOST_VARIABLES - 1}}} "\n"?
variable: NAME ABOUT ({_any_of(f"({domain})" for domain in DOMAINS)})
NAME: (/{_NAME}/ & ~({_any_of(sorted({*keyword.kwlist, *RESERVED}))})) ": "
ABOUT: /[^\s()]{{1,30}}( [^\s()]{{1,30}}){{0,15}} /
"""


def line_grammar(
    names: Iterable[str], numbers: Iterable[str], shape: Shape, quote: str = ""
) -> str:
    """The grammar of one line, which ends in a line break if the LLM has more to say.

    A `quote` fixes how the line starts.
    """
    given = json.dumps(f'"{quotable(quote)}" ')
    return rf"""
start: QUOTE {shape} "\n"?
goal: ("maximize " | "minimize ") LABEL sum
margins: "maximize " LABEL margin (" + " margin){{0,{MOST_VARIABLES}}}
margin: "(" NUMBER (" - " NUMBER){{1,4}} ")*" product
rule: LABEL (sum (" <= " | " < " | " >= " | " > " | " == ") sum | range)
range: product " <= " sum " <= " product
sum: "-"? product ((" + " | " - ") product){{0,{2 * MOST_VARIABLES}}}
product: factor (("*" | "/") factor){{0,4}}
factor: NUMBER | (VARIABLE | "(" sum ")") ("**2" | "**3")?
QUOTE: {given if quote else _ANY_QUOTE}
LABEL: /{_NAME}: /
VARIABLE: {_any_of(names)}
NUMBER: {_any_of(numbers)}
"""


_ANY_QUOTE = r'/"[^"\n]{2,240}" /'


def quotable(words: str) -> str:
    return words.replace('"', "'")


def variables_in(text: str) -> list[Variable]:
    found = {match[1]: Variable(*match.groups()) for match in _VARIABLE.finditer(text)}
    return list(found.values())


def line_in(reply: Reply) -> Line | None:
    match = _LINE.match(reply.text)
    if match is None:
        return None
    start = match.start(4)
    hesitations = tuple(
        place._replace(offset=place.offset - start)
        for place in reply.hesitations
        if place.offset >= start - 1
    )
    return Line(match[1], match[2] or "", match[3], match[4], hesitations)


def _any_of(texts: Iterable[str]) -> str:
    return " | ".join(map(json.dumps, texts))
