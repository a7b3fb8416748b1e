"""Keeps the editor's diagnostics in step with typing, and with files that change on disk."""

import asyncio
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from threading import Thread

from lsprotocol import types

from optmd.lsp.analysis import Analysis
from optmd.lsp.diagnostics import diagnostics_in, states_in
from optmd.lsp.documents import Document
from optmd.lsp.editor import Editor

DEBOUNCE_SECONDS = 0.15
# Not every client watches files, and none watches a data file that it was not told of.
POLL_SECONDS = 0.5


class Follower:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._published: dict[Document, Analysis] = {}
        self._on_show: Analysis | None = None
        self._timer: asyncio.TimerHandle | None = None

    def opened(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        self._editor.documents.update(item.uri, item.text, item.version)
        self._schedule(0)

    def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        item = params.text_document
        text = self._editor.workspace.get_text_document(item.uri).source
        self._editor.documents.update(item.uri, text, item.version)
        # VS Code holds changes back for 200 ms itself.
        self._schedule(0 if self._editor.options.extension else DEBOUNCE_SECONDS)

    def closed(self, params: types.DidCloseTextDocumentParams) -> None:
        self._editor.documents.close(params.text_document.uri)
        self._schedule(0)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _schedule(self, seconds: float) -> None:
        self.stop()
        self._timer = asyncio.get_running_loop().call_later(seconds, self.publish)

    def publish(self) -> None:
        """Sends whatever has changed since the last time."""
        self._schedule(POLL_SECONDS)
        before, self._published = (
            self._published,
            {
                document: analysis
                for analysis in self._editor.pairs.open()
                for document in (analysis.problem, analysis.script)
                if document.exists
            },
        )
        for uri in {each.uri for each in before} - {each.uri for each in self._published}:
            self._clear(uri)
        for document, analysis in self._published.items():
            if before.get(document) is not analysis:
                self._send(analysis, document)
        if _answers(before.values()) != _answers(self._published.values()):
            self._refresh_hints()
        if (on_show := self._editor.pairs.shown()) is not self._on_show:
            self._on_show = on_show
            self._editor.notify_extension("reportChanged")

    def _send(self, analysis: Analysis, document: Document) -> None:
        diagnostics = diagnostics_in(analysis, document)
        self._editor.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
        )
        if any(finding.repair for finding in analysis.findings):
            _prepare_repairs()
        if self._editor.options.extension:
            self._editor.notify_extension("states", **states_in(analysis, document))

    def _clear(self, uri: str) -> None:
        self._editor.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        self._editor.notify_extension("states", uri=uri, problem=None)

    def _refresh_hints(self) -> None:
        if self._editor.supports("workspace.inlay_hint.refresh_support"):
            self._editor.workspace_inlay_hint_refresh(None)


@cache
def _prepare_repairs() -> None:
    """libcst takes a moment to import, which can pass while the user reads the finding."""
    Thread(target=import_module, args=("optmd.script.edit.rewrite",), daemon=True).start()


def _answers(analyses: Iterable[Analysis]) -> set[int]:
    return {id(analysis.answer) for analysis in analyses if analysis.answer}
