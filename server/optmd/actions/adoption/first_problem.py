"""Writes a first problem for a script that has none, from the exact meanings of its blocks."""

import re
from collections.abc import Mapping
from typing import Any

from optmd.algebra import tree
from optmd.explain.figures import Figures, is_scalar
from optmd.explain.meaning import meaning_of
from optmd.language.nouns import spoken
from optmd.language.numbers import is_number
from optmd.link.anchors import Anchor, Pair
from optmd.script.document import Marker
from optmd.text import fold

HEADINGS = {
    "parameter": "Data",
    "definition": "Derived figures",
    "variable": "Decisions",
    "constraint": "Rules",
    "objective": "Goal",
}
MOST_TABLE_ROWS = 500


def draft_problem(pair: Pair, title: str) -> tuple[str, dict[str, Marker]]:
    """The problem's text, and for each block a marker that quotes its passage."""
    paragraphs = [f"# {_plain(spoken(title).removesuffix(' model').capitalize())}"]
    markers = {anchor.id: Marker(anchor.id) for anchor in pair.anchors}
    for kind, heading in HEADINGS.items():
        passages = {a.id: _passage(pair, a) for a in pair.anchors if a.kind == kind}
        passages = {id: passage for id, passage in passages.items() if passage}
        paragraphs += [f"## {heading}"] * bool(passages) + [*dict.fromkeys(passages.values())]
        for id, passage in passages.items():
            markers[id] = Marker(id, quotes=(passage.partition("\n")[0],))
    return "\n\n".join(paragraphs) + "\n", markers


def _passage(pair: Pair, anchor: Anchor) -> str:
    """The block's text. Empty if it is unreadable, as a guess would pass for the user's word."""
    statements, symbols = anchor.block.statements, pair.script.symbols
    if not statements:
        return ""
    english = _plain(meaning_of(statements, symbols, pair.evaluator).gist)
    define = statements[0]
    if anchor.kind != "parameter" or len(statements) > 1 or not isinstance(define, tree.Define):
        return english
    name = _plain(spoken(define.name))
    value = Figures(symbols, pair.evaluator, file_values=False).value(define.value)
    in_full = _table(name, value) if isinstance(value, Mapping) and value else _listed(name, value)
    return in_full or english


def _listed(name: str, value: Any) -> str:
    if isinstance(value, list | tuple) and 0 < len(value) <= MOST_TABLE_ROWS:
        return f"The {name} are {', '.join(map(_cell, value))}."
    return ""


def _table(name: str, values: Mapping[Any, Any]) -> str:
    cells: dict[tuple[Any, ...], Any] = {}
    for key, value in values.items():
        parts = key if isinstance(key, tuple) else (key,)
        inner = value if isinstance(value, Mapping) else {None: value}
        cells |= {parts + (() if last is None else (last,)): cell for last, cell in inner.items()}
    width = len(next(iter(cells), ()))
    is_regular = all(len(key) == width and is_scalar(cell) for key, cell in cells.items())
    if len(cells) > MOST_TABLE_ROWS or not is_regular:
        return ""
    if width == 2:
        columns = [*dict.fromkeys(column for _, column in cells)]
        header = [name, *map(_cell, columns)]
        rows = [
            [_cell(row), *(_cell(cells.get((row, column), "-")) for column in columns)]
            for row in dict.fromkeys(row for row, _ in cells)
        ]
    else:
        header = [*["for"] * width, name]
        rows = [[*map(_cell, key), _cell(value)] for key, value in cells.items()]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _cell(value: Any) -> str:
    if is_number(value):
        return str(value)
    if is_scalar(value) or not isinstance(value, list | tuple):
        return _plain(str(value))
    return f"({', '.join(map(_cell, value))})"


def _plain(text: str) -> str:
    """Escapes Markdown, so that a label in the script does not become markup."""
    return re.sub(r"[\\`*\[\]<|$]|^[#>+-](?=\s)", r"\\\g<0>", fold(text))
