"""Which file answers which message."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from lsprotocol import types

from optmd.data.disclosure import SHARE_SAMPLES
from optmd.lsp import completion, fixes, hints, hover, lenses, navigation, report
from optmd.lsp.commands import Commands
from optmd.lsp.editor import Editor
from optmd.lsp.following import Follower
from optmd.lsp.jobs import Jobs
from optmd.lsp.options import ClientOptions


def register(editor: Editor, jobs: Jobs) -> None:
    follower = Follower(editor)
    commands = Commands(editor, jobs, follower)

    def initialize(params: types.InitializeParams) -> None:
        editor.options = ClientOptions.read(params.initialization_options)
        if editor.options.share_samples is not None:
            os.environ[SHARE_SAMPLES] = "1" if editor.options.share_samples is True else "0"

    def shutdown(params: None) -> None:
        editor.is_shut_down = True
        follower.stop()
        jobs.cancel()

    features: dict[str, Callable[..., Any]] = {
        types.INITIALIZE: initialize,
        types.INITIALIZED: lambda params: follower.publish(),
        types.SHUTDOWN: shutdown,
        types.TEXT_DOCUMENT_DID_OPEN: follower.opened,
        types.TEXT_DOCUMENT_DID_CHANGE: follower.changed,
        types.TEXT_DOCUMENT_DID_CLOSE: follower.closed,
        types.WORKSPACE_DID_CHANGE_WATCHED_FILES: lambda params: follower.publish(),
        types.TEXT_DOCUMENT_WILL_SAVE: commands.will_save,
        types.TEXT_DOCUMENT_DID_SAVE: commands.saved,
        types.TEXT_DOCUMENT_HOVER: hover.hover,
        types.TEXT_DOCUMENT_CODE_ACTION: fixes.code_actions,
        types.CODE_ACTION_RESOLVE: fixes.resolve,
        types.TEXT_DOCUMENT_DEFINITION: navigation.definition,
        types.TEXT_DOCUMENT_REFERENCES: navigation.references,
        types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: navigation.outline,
        types.TEXT_DOCUMENT_COMPLETION: completion.completion,
        types.TEXT_DOCUMENT_CODE_LENS: lenses.lenses,
        types.TEXT_DOCUMENT_INLAY_HINT: hints.inlay_hints,
        "optmd/report": report.report,
    }
    options = {
        types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions(
            code_action_kinds=[fixes.QUICK_FIX, fixes.REWRITE], resolve_provider=True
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
