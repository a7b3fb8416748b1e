"""Answers the requests that only read a pair. Each gets the view of the file that it is about."""

from typing import Any

from lsprotocol import types

from optmd.api import Span, View, hints_in, hover_at, overview, suggestions_at
from optmd.lsp.editor import Editor
from optmd.lsp.positions import uri_of

_SYMBOL_KINDS = {
    "parameter": types.SymbolKind.Constant,
    "variable": types.SymbolKind.Variable,
    "definition": types.SymbolKind.Property,
    "constraint": types.SymbolKind.Boolean,
    "objective": types.SymbolKind.Function,
}
_COMPLETION_KINDS = {
    "label": types.CompletionItemKind.Text,
    "parameter": types.CompletionItemKind.Value,
    "variable": types.CompletionItemKind.Variable,
    "definition": types.CompletionItemKind.Property,
}


def hover(editor: Editor, view: View, params: types.HoverParams) -> types.Hover | None:
    text = hover_at(view, editor.positions.offset(view.document, params.position))
    formats = editor.supports("text_document.hover.content_format", [types.MarkupKind.Markdown])
    kind = types.MarkupKind.Markdown if types.MarkupKind.Markdown in formats else formats[0]
    return types.Hover(types.MarkupContent(kind, text)) if text else None


def completion(
    editor: Editor, view: View, params: types.CompletionParams
) -> list[types.CompletionItem]:
    offset = editor.positions.offset(view.document, params.position)
    return [
        types.CompletionItem(text, kind=_COMPLETION_KINDS[role], detail=detail)
        for text, role, detail in suggestions_at(view, offset)
    ]


def inlay_hints(
    editor: Editor, view: View, params: types.InlayHintParams
) -> list[types.InlayHint] | None:
    if not view.analysis.answer:
        return None
    hints = hints_in(view, editor.positions.span(view.document, params.range))
    return [
        types.InlayHint(editor.positions.position(view.document, offset), hint, padding_left=True)
        for offset, hint in hints.items()
    ]


def lenses(editor: Editor, view: View, params: types.CodeLensParams) -> list[types.CodeLens] | None:
    """Sync and Solve, above the first line of either file."""
    if not editor.options.trusted:
        return None
    top, uri = editor.positions.range(view.document, Span(0, 0)), params.text_document.uri
    return [
        types.CodeLens(top, types.Command(title=title, command=command, arguments=[uri]))
        for title, command in (("Sync", "optmd.sync"), ("Solve", "optmd.solve"))
    ]


def definition(editor: Editor, view: View, params: types.DefinitionParams) -> list[types.Location]:
    """Leads from a sentence to its code, and back."""
    offset = editor.positions.offset(view.document, params.position)
    spans = view.partner.all_spans_of(view.anchors_at(Span(offset, offset)))
    return [editor.positions.location(view.partner.document, span) for span in spans]


def references(editor: Editor, view: View, params: types.ReferenceParams) -> list[types.Location]:
    """The other side of each anchor here, and both sides of every block that uses it."""
    offset = editor.positions.offset(view.document, params.position)
    anchors = view.anchors_at(Span(offset, offset))
    users, own = view.users_of(anchors), anchors if params.context.include_declaration else []
    return [
        editor.positions.location(side.document, span)
        for side, shown in ((view.partner, anchors), (view, own))
        for span in side.all_spans_of([*shown, *users])
    ]


def outline(
    editor: Editor, view: View, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    document = view.document
    symbols = [
        types.DocumentSymbol(
            name=anchor.id,
            detail=f"{anchor.kind}, {state}",
            kind=_SYMBOL_KINDS[anchor.kind],
            range=editor.positions.range(document, anchor.block.span if view.is_script else span),
            selection_range=editor.positions.range(document, span),
        )
        for anchor, state in view.analysis.states.items()
        if anchor.id and (span := view.span_of(anchor))
    ]
    if editor.supports("text_document.document_symbol.hierarchical_document_symbol_support"):
        return symbols
    uri = uri_of(document)
    return [
        types.SymbolInformation(types.Location(uri, symbol.range), symbol.name, symbol.kind)
        for symbol in symbols
    ]


def report(editor: Editor, view: View, params: object) -> dict[str, Any]:
    """Answers `optmd/report`: all that the panel shows."""
    files = view.analysis.files
    editor.pairs.on_show = files.problem.path
    return overview(view, editor.pairs.last_plan(files), editor.positions.location)
