"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from optmd.text import fold

# Only what could open markup is escaped: some clients show a hover's source as it is.
_MARKUP = re.compile(
    r"[\\`*|~]|\](?=[(:])|<(?=[\w/!?])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>+-]"
)


def plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", fold(text))


def plain_lines(lines: Iterable[str]) -> str:
    return "  \n".join(map(plain, lines))


def python(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}python\n{text}\n{fence}"


def table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    header, *body = (f"| {' | '.join(map(plain, row))} |" for row in (columns, *rows))
    return "\n".join([header, "|" + "---|" * len(columns), *body])
