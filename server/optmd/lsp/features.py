"""Registers the handler of each LSP message."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from lsprotocol import types

from optmd.api import SHARE_SAMPLES, View
from optmd.lsp import code_actions, queries
from optmd.lsp.background import Background
from optmd.lsp.commands import Commands
from optmd.lsp.diagnostics import Publisher
from optmd.lsp.editor import Editor
from optmd.lsp.options import ClientOptions


def register(editor: Editor, background: Background) -> None:
    publisher = Publisher(editor)
    commands = Commands(editor, background, publisher)

    def on_view(handler: Callable[[Editor, View, Any], object]) -> Callable[[Any], object]:
        """A request about a file that is not half of a pair is answered with null."""

        def answer(params: Any) -> object:
            view = editor.find(getattr(params, "text_document", params).uri)
            return handler(editor, view, params) if view else None

        return answer

    def initialize(params: types.InitializeParams) -> None:
        editor.options = ClientOptions.read(params.initialization_options)
        if editor.options.share_samples is not None:
            os.environ[SHARE_SAMPLES] = "1" if editor.options.share_samples is True else "0"

    def shutdown(params: None) -> None:
        editor.is_shut_down = True
        publisher.stop()
        background.cancel()

    features: dict[str, Callable[..., Any]] = {
        types.INITIALIZE: initialize,
        types.INITIALIZED: lambda params: publisher.publish(),
        types.SHUTDOWN: shutdown,
        types.TEXT_DOCUMENT_DID_OPEN: publisher.opened,
        types.TEXT_DOCUMENT_DID_CHANGE: publisher.changed,
        types.TEXT_DOCUMENT_DID_CLOSE: publisher.closed,
        types.WORKSPACE_DID_CHANGE_WATCHED_FILES: lambda params: publisher.publish(),
        types.TEXT_DOCUMENT_WILL_SAVE: commands.will_save,
        types.TEXT_DOCUMENT_DID_SAVE: commands.saved,
        types.TEXT_DOCUMENT_HOVER: on_view(queries.hover),
        types.TEXT_DOCUMENT_CODE_ACTION: on_view(code_actions.code_actions),
        types.CODE_ACTION_RESOLVE: lambda action: code_actions.resolve(editor, action),
        types.TEXT_DOCUMENT_DEFINITION: on_view(queries.definition),
        types.TEXT_DOCUMENT_REFERENCES: on_view(queries.references),
        types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: on_view(queries.outline),
        types.TEXT_DOCUMENT_COMPLETION: on_view(queries.completion),
        types.TEXT_DOCUMENT_CODE_LENS: on_view(queries.lenses),
        types.TEXT_DOCUMENT_INLAY_HINT: on_view(queries.inlay_hints),
        "optmd/report": on_view(queries.report),
    }
    options = {
        types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions(
            code_action_kinds=[code_actions.QUICK_FIX, code_actions.REWRITE], resolve_provider=True
        ),
        types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: types.DocumentSymbolOptions(label="optmd"),
    }
    for method, handler in features.items():
        # pygls sets attributes on a handler, which a bound method does not allow.
        editor.feature(method, options.get(method))(partial(handler))
    for name, command in commands.handlers.items():
        editor.command(name)(partial(command))
    # pygls's own dispatch lets a cancelled command run on, and ignores default arguments.
    editor.protocol.fm.add_builtin_feature(types.WORKSPACE_EXECUTE_COMMAND, commands.execute)
