"""Item lines: the format in which an LLM is shown a model, and in which it writes one.

    flour_per_item[products] = 0.5, 0.3 #4 kg/item
    flour: flour_per_item @ bake <= flour_available #5 "at most 40 kg of flour"

They take a third of the tokens of JSON, and the reply's length sets how long the user waits.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator

from optmd.drafting.ask import MalformedReply
from optmd.drafting.draft import Draft

NOTHING = "none"
_CODE = re.compile(r"""(?:[^#"']|"[^"]*"|'[^']*'|["'])*""")
_CONTINUATION = re.compile(r"[\s)\]}]|el(?:se|if)\b")
_ID = re.compile(r"""([^\s:=#(\[{"']+)[ \t]*:""")
_DEFINED = re.compile(r"(\w+)(?:\[[^\]]*\])?\s*=(?!=)")
_IS_CODE = re.compile(rf"=|\w\(.*\)|#\s*\[?\d|:\s*{NOTHING}\b")
_CITED = re.compile(r"(?:[\s,\[\]]*\d{1,6}(?:[-–]\d{1,6})?(?![\w/%]))*[\s,\]]*")
# Python would want brackets around a line that is broken at a comma or an operator.
_WRAPPED = re.compile(r"(?<=[-+*/,=])\n\s*|\n\s*(?=[-+*/]\s|[+*/<>]|==)")
_LONGEST_RANGE = 1000


def grammar(is_whole_model: bool) -> str:
    """A Lark grammar that holds a small LLM to the format, and stops it from running on."""
    return rf"""
start: (ITEM "\n"){{0,24}} {"GOAL" if is_whole_model else f'(ITEM | GOAL) | "{NOTHING}"'}
ITEM: NAME ("=" CODE | ": " (CODE & /.*[<>=]=.*/)) CITATION
GOAL: NAME ": " ("maximize(" | "minimize(") CODE CITATION
NAME: /[a-z][a-z0-9_]{{0,30}}/ & ~/m..imize/
CODE: /[^\n#]{{1,240}}/
CITATION: / #[0-9]{{1,3}}([,-][0-9]{{1,3}}){{0,3}}( "[^"\n]{{1,60}}")?/
"""


def drafts_in(reply: str) -> list[Draft]:
    """Parses a reply into drafts, and skips the chatter between them."""
    drafts = [_draft(lines) for lines in _items(reply) if _IS_CODE.search("\n".join(lines))]
    if reply.lstrip().startswith("{") or not (drafts or reply.strip(" .`\n").lower() == NOTHING):
        raise MalformedReply("it has no item lines")
    return drafts


def _items(reply: str) -> list[list[str]]:
    items: list[list[str]] = []
    for line in textwrap.dedent(reply).split("\n"):
        if items and _CONTINUATION.match(line):
            items[-1].append(line.rstrip())
        elif line.strip() and not line.startswith("#"):
            items.append([line.rstrip()])
    return items


def _draft(lines: list[str]) -> Draft:
    codes = [found[0] for line in lines if (found := _CODE.match(line))]
    comments = [line[len(code) + 1 :] for line, code in zip(lines, codes, strict=True)]
    comment = next((each for each in comments if _sentences(each)), " ".join(comments))
    first, *rest = _WRAPPED.sub(" ", "\n".join(code.rstrip() for code in codes)).split("\n")
    named = _ID.match(first)
    code = _joined(first[named.end() if named else 0 :].strip(), rest)
    known = named or _DEFINED.match(code)
    id = known[1] if known else "objective" if re.match(r"m..imi[sz]e\(", code) else "rule"
    note = _CITED.sub("", comment, count=1)
    quoted = re.match(r'([^"]*)"(.*?)"(?=[\s;,.]*(?:assumed:|$))(.*)', note)
    unit, words, tail = "", "", note
    if quoted and "assumed:" not in quoted[1]:
        unit, words, tail = quoted.groups()
    before, _, assumption = tail.partition("assumed:")
    return Draft(
        id,
        _sentences(comment),
        "" if code == NOTHING else code,
        unit=(unit or before).strip(" ;,"),
        about=words,
        focus=words,
        assumption=assumption.strip(),
    )


def _joined(first: str, rest: list[str]) -> str:
    """Joins an item's lines. Those after the first stay indented only if it opens a loop."""
    body = textwrap.dedent("\n".join(rest))
    return f"{first}\n{textwrap.indent(body, ' ') if first.endswith(':') else body}".strip()


def _sentences(comment: str) -> tuple[int, ...]:
    cited = _CITED.match(comment)
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:[-–](\d+))?", cited[0] if cited else ""):
        numbers += range(int(first), int(last or first) + 1)[:_LONGEST_RANGE]
    return tuple(dict.fromkeys(numbers))


def cited(numbers: Iterable[int]) -> str:
    """Sentence numbers as an item cites them: "2,5-9"."""
    return ",".join(_runs(list(numbers)))


def _runs(numbers: list[int]) -> Iterator[str]:
    start = 0
    for stop in range(1, len(numbers) + 1):
        if stop == len(numbers) or numbers[stop] != numbers[stop - 1] + 1:
            yield "-".join(map(str, dict.fromkeys([numbers[start], numbers[stop - 1]])))
            start = stop


def item_line(id: str, code: str, sentences: Iterable[int], note: str = "") -> str:
    defined = _DEFINED.match(code)
    first, *rest = code.split("\n")
    comment = f" #{cited(sentences)} {note}".rstrip(" #")
    if rest:
        return "\n".join([f"{id}:{comment}", *(f"  {line}" for line in (first, *rest))])
    return f"{first}{comment}" if defined and defined[1] == id else f"{id}: {first}{comment}"
