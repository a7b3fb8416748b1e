"""An editor for the language server's tests: buffers, versions, and edits applied as LSP says."""

import asyncio
import os
import re
import sys
from pathlib import Path

import pytest_lsp
from lsprotocol import types
from pygls.uris import to_fs_path

BARE = types.ClientCapabilities(workspace=types.WorkspaceClientCapabilities(apply_edit=True))
PLAIN = types.ClientCapabilities(
    workspace=BARE.workspace,
    text_document=types.TextDocumentClientCapabilities(
        code_action=types.CodeActionClientCapabilities(
            code_action_literal_support=types.ClientCodeActionLiteralOptions(
                types.ClientCodeActionKindOptions(["quickfix"])
            )
        )
    ),
)
RICH = pytest_lsp.client_capabilities("neovim@v0.11.0")
RICH.workspace.workspace_edit.document_changes = True


async def until(condition):
    async with asyncio.timeout(30):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result


class Desk:
    def __init__(self):
        self.client = pytest_lsp.make_test_lsp_client()
        self.client.feature(types.WORKSPACE_APPLY_EDIT)(lambda params: self._asked_to_edit(params))
        self.client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda params: None)
        # lsprotocol would take any code action that has a command for a bare command.
        converter = self.client.protocol._converter
        converter.register_structure_hook(
            types.Command | types.CodeAction,
            lambda value, _: converter.structure(
                value, types.Command if isinstance(value.get("command"), str) else types.CodeAction
            ),
        )
        self.files = {}
        self.before_edit = lambda: None

    async def start(self, root, capabilities, options=None, **variables):
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("OPENAI", "OPTMD"))}
        await self.client.start_io(
            sys.executable, "-m", "optmd", "lsp", env=environment | variables
        )
        result = await self.client.initialize_session(
            types.InitializeParams(
                capabilities=capabilities, root_uri=root.as_uri(), initialization_options=options
            )
        )
        self.encoding = result.capabilities.position_encoding
        return self

    async def stop(self):
        await self.client.shutdown_session()
        # After an error of its own the client skips that, and would wait for the server for ever.
        self.client.protocol.writer.close()
        await self.client.stop()

    def file(self, path):
        return self.files.setdefault(path, File(self, path))

    def clear(self):
        for file in self.files.values():
            if file.version:
                file.close()
        self.files.clear()
        self.client.messages.clear()
        self.client.progress_reports.clear()
        self.before_edit = lambda: None

    async def message(self, containing=""):
        def found():
            return next((m.message for m in self.client.messages if containing in m.message), None)

        return await until(found)

    async def execute(self, command, *arguments):
        params = types.ExecuteCommandParams(command=command, arguments=list(arguments))
        return await self.client.workspace_execute_command_async(params)

    def _asked_to_edit(self, params):
        self.before_edit()
        return types.ApplyWorkspaceEditResult(applied=self.apply(params.edit))

    def apply(self, edit):
        """As real editors do, it opens a closed file and leaves it unsaved."""
        parts = [(uri, None, edits) for uri, edits in (edit.changes or {}).items()]
        for each in edit.document_changes or ():
            parts.append((each.text_document.uri, each.text_document.version, each.edits))
        parts = [(self.file(Path(to_fs_path(uri))), *rest) for uri, *rest in parts]
        if any(version not in (None, file.version) for file, version, _ in parts):
            return False
        for file, _, edits in parts:
            text = file.text if file.version else file.open().text
            for each in reversed(edits):
                start, end = file.offset(each.range.start), file.offset(each.range.end)
                text = text[:start] + each.new_text + text[end:]
            file.change(text)
        return True


class File:
    def __init__(self, desk, path):
        self.desk, self.client, self.path = desk, desk.client, path
        self.uri = path.as_uri()
        self.id = types.TextDocumentIdentifier(self.uri)
        self.version = self.buffer = None

    @property
    def text(self):
        return self.buffer if self.version else self.on_disk

    @property
    def on_disk(self):
        return self.path.read_bytes().decode() if self.path.exists() else None

    def write(self, text):
        self.path.write_bytes(text.encode())
        return self

    def open(self):
        self.version, self.buffer = 1, self.on_disk
        item = types.TextDocumentItem(self.uri, self.path.suffix[1:], 1, self.buffer)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return self

    def close(self):
        self.version = None
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def change(self, text):
        self.version, self.buffer = self.version + 1, text
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                text_document=types.VersionedTextDocumentIdentifier(self.version, self.uri),
                content_changes=[types.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    def type(self, old, new):
        assert old in self.buffer
        self.change(self.buffer.replace(old, new, 1))

    def save(self, reason=None):
        if reason:
            self.client.text_document_will_save(types.WillSaveTextDocumentParams(self.id, reason))
        self.write(self.buffer)
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.id))

    def _units(self, text):
        return (
            len(text.encode())
            if self.desk.encoding == "utf-8"
            else len(text.encode("utf-16le")) // 2
        )

    def at(self, words):
        *above, before = re.split(r"\r\n|\n", self.text[: self.text.index(words)])
        return types.Position(len(above), self._units(before))

    def offset(self, position):
        start = [0, *(m.end() for m in re.finditer("\n", self.text)), len(self.text)][position.line]
        ends = range(start, len(self.text) + 1)
        return next(end for end in ends if self._units(self.text[start:end]) == position.character)

    def within(self, extent):
        return self.text[self.offset(extent.start) : self.offset(extent.end)]

    async def shows(self, *codes):
        """Waits until these are the file's warnings and errors, and gives them."""

        def serious():
            return [d for d in self.client.diagnostics.get(self.uri, ()) if d.severity <= 2]

        def published():
            return self.uri in self.client.diagnostics

        try:
            await until(lambda: published() and {d.code for d in serious()} == set(codes))
        except TimeoutError:
            shown = [(each.code, each.message) for each in serious()]
            raise AssertionError(f"Expected {codes}: {shown} {self.client.messages}") from None
        return serious()

    async def hover(self, words):
        params = types.HoverParams(self.id, self.at(words))
        result = await self.client.text_document_hover_async(params)
        return result and result.contents.value

    async def actions(self, words, only=None):
        cursor = types.Range(self.at(words), self.at(words))
        params = types.CodeActionParams(self.id, cursor, types.CodeActionContext([], only=only))
        found = await self.client.text_document_code_action_async(params)
        return {action.title: action for action in found or ()}

    async def pick(self, words, title=None):
        """Runs the action with this title, or else the preferred one."""
        actions = await self.actions(words)
        action = actions[title] if title else next(a for a in actions.values() if a.is_preferred)
        if isinstance(action, types.Command):
            await self.desk.execute(action.command, *action.arguments)
            return action
        if self.client.capabilities is RICH:
            action = await self.client.code_action_resolve_async(action)
        if action.edit:
            assert self.desk.apply(action.edit)
        if action.command:
            await self.desk.execute(action.command.command, *action.command.arguments)
        return action
