"""From a sentence to its code and back, and the outline of either file."""

from collections.abc import Iterable

from lsprotocol import types

from optmd.algebra.tree import names_in
from optmd.link.anchors import Anchor
from optmd.lsp.analysis import Analysis
from optmd.lsp.documents import Document
from optmd.lsp.editor import Editor
from optmd.text import Span

_SYMBOL_KINDS = {
    "parameter": types.SymbolKind.Constant,
    "variable": types.SymbolKind.Variable,
    "definition": types.SymbolKind.Property,
    "constraint": types.SymbolKind.Boolean,
    "objective": types.SymbolKind.Function,
}


def definition(ls: Editor, params: types.DefinitionParams) -> list[types.Location] | None:
    if not (found := ls.find(params.text_document.uri)):
        return None
    analysis, document = found
    anchors = _under_cursor(analysis, document, params.position)
    return _places(analysis, analysis.partner(document), anchors)


def references(ls: Editor, params: types.ReferenceParams) -> list[types.Location] | None:
    """The other side of each anchor here, and both sides of every block that uses it."""
    if not (found := ls.find(params.text_document.uri)):
        return None
    analysis, document = found
    anchors = _under_cursor(analysis, document, params.position)
    ids = {anchor.id for anchor in anchors}
    names = {name for name, symbol in analysis.pair.script.symbols.items() if symbol.block in ids}
    users = [
        anchor
        for anchor in analysis.pair.anchors
        if anchor.id not in ids
        and any(names.intersection(names_in(statement)) for statement in anchor.block.statements)
    ]
    own = anchors if params.context.include_declaration else []
    return [
        *_places(analysis, analysis.partner(document), [*anchors, *users]),
        *_places(analysis, document, [*own, *users]),
    ]


def outline(
    ls: Editor, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
    if not (found := ls.find(params.text_document.uri)):
        return None
    analysis, document = found
    symbols = [
        types.DocumentSymbol(
            name=anchor.id,
            detail=f"{anchor.kind}, {analysis.state(anchor)}",
            kind=_SYMBOL_KINDS[anchor.kind],
            range=document.range(anchor.block.span if document is analysis.script else span),
            selection_range=document.range(span),
        )
        for anchor in analysis.pair.anchors
        if anchor.id and (span := analysis.home_in(document, anchor))
    ]
    if ls.supports("text_document.document_symbol.hierarchical_document_symbol_support"):
        return symbols
    return [
        types.SymbolInformation(
            name=symbol.name, kind=symbol.kind, location=types.Location(document.uri, symbol.range)
        )
        for symbol in symbols
    ]


def _under_cursor(analysis: Analysis, document: Document, at: types.Position) -> list[Anchor]:
    offset = document.offset(at)
    return analysis.anchors_at(document, Span(offset, offset))


def _places(
    analysis: Analysis, document: Document, anchors: Iterable[Anchor]
) -> list[types.Location]:
    if document is analysis.script:
        spans = [anchor.block.code_span for anchor in anchors]
    else:
        spans = [p.span for anchor in anchors for p in anchor.passages if p.span]
    return [document.location(span) for span in dict.fromkeys(spans)]
