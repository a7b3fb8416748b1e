"""Sync and Solve, above the first line of either file."""

from lsprotocol import types

from optmd.lsp.editor import Editor
from optmd.text import Span


def lenses(ls: Editor, params: types.CodeLensParams) -> list[types.CodeLens] | None:
    uri = params.text_document.uri
    found = ls.find(uri)
    if not found or not ls.options.trusted:
        return None
    top = found[1].range(Span(0, 0))
    return [
        types.CodeLens(top, types.Command(title=title, command=command, arguments=[uri]))
        for title, command in (("Sync", "optmd.sync"), ("Solve", "optmd.solve"))
    ]
