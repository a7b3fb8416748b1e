"""The problem's names: as identifiers in the script, and as words in the text."""

from itertools import islice

from lsprotocol import types

from optmd.algebra.tree import Const, walk
from optmd.link.anchors import Pair
from optmd.lsp.editor import Editor

MOST_NODES = 10_000
_KINDS = {
    "parameter": types.CompletionItemKind.Value,
    "variable": types.CompletionItemKind.Variable,
    "definition": types.CompletionItemKind.Property,
}


def completion(ls: Editor, params: types.CompletionParams) -> list[types.CompletionItem] | None:
    if not (found := ls.find(params.text_document.uri)):
        return None
    analysis, document = found
    in_text = document is analysis.problem
    before = document.text[
        document.lines.start(params.position.line) : document.offset(params.position)
    ]
    in_string = not in_text and before.count('"') % 2 == 1
    items = {}
    if in_text or in_string:
        for label, owner in _labels(analysis.pair).items():
            kind = types.CompletionItemKind.Text
            items[label] = types.CompletionItem(label=label, kind=kind, detail=owner)
    for name, symbol in analysis.pair.script.symbols.items():
        if symbol.role in _KINDS and name.isidentifier() and not in_string:
            label = name.replace("_", " ") if in_text else name
            detail = ", ".join(filter(None, [symbol.role, symbol.unit, symbol.about]))
            items[label] = types.CompletionItem(
                label=label, kind=_KINDS[symbol.role], detail=detail
            )
    return list(items.values())


def _labels(pair: Pair) -> dict[str, str]:
    """Each label in the data, with a parameter that holds it."""
    parameters = (anchor for anchor in pair.anchors if anchor.kind == "parameter")
    nodes = ((n, a.id) for a in parameters for each in a.block.statements for n in walk(each))
    return {
        node.value: owner
        for node, owner in islice(nodes, MOST_NODES)
        if isinstance(node, Const) and isinstance(node.value, str) and node.value.strip()
    }
