"""The names to suggest while typing: identifiers in the script, and words in the text."""

from itertools import islice
from typing import NamedTuple

from optmd.algebra.tree import Const, walk
from optmd.api.editor.view import View
from optmd.link.anchors import Pair

MOST_NODES = 10_000
_ROLES = ("parameter", "variable", "definition")


class Suggestion(NamedTuple):
    text: str
    role: str  # One of `_ROLES`, or "label" for a label in the data.
    detail: str


def suggestions_at(view: View, offset: int) -> list[Suggestion]:
    lines = view.document.lines
    before = lines.text[lines.start(lines.line_of(offset)) : offset]
    in_string = view.is_script and before.count('"') % 2 == 1
    found = _labels(view.pair) if in_string or not view.is_script else []
    for name, symbol in view.pair.script.symbols.items():
        if symbol.role in _ROLES and name.isidentifier() and not in_string:
            text = name if view.is_script else name.replace("_", " ")
            detail = ", ".join(filter(None, [symbol.role, symbol.unit, symbol.about]))
            found.append(Suggestion(text, symbol.role, detail))
    return list({suggestion.text: suggestion for suggestion in found}.values())


def _labels(pair: Pair) -> list[Suggestion]:
    """Each label in the data, with a parameter that holds it."""
    parameters = (anchor for anchor in pair.anchors if anchor.kind == "parameter")
    nodes = ((n, a.id) for a in parameters for each in a.block.statements for n in walk(each))
    return [
        Suggestion(node.value, "label", owner)
        for node, owner in islice(nodes, MOST_NODES)
        if isinstance(node, Const) and isinstance(node.value, str) and node.value.strip()
    ]
