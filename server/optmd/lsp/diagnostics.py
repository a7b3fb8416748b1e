"""Publishes findings as diagnostics, in step with typing and with files that change on disk."""

import asyncio
from collections import Counter
from collections.abc import Iterable

from lsprotocol import types

from optmd.api import Analysis, Notice, View, pages, prepare_repairs
from optmd.lsp.editor import Editor
from optmd.lsp.positions import Buffer, path_of, uri_of

DEBOUNCE_SECONDS = 0.15
# Not every client watches files, and none watches a data file that it was not told of.
POLL_SECONDS = 0.5


def diagnostics_of(editor: Editor, view: View, notices: Iterable[Notice]) -> list[types.Diagnostic]:
    diagnostics, partner = [], view.partner
    for finding, message, _ in notices:
        if (span := view.underline(finding)) is None:
            continue
        related, page = None, pages().get(finding.code)
        if other := partner.underline(finding):
            location = editor.positions.location(partner.document, other)
            label = "The code" if partner.is_script else "The text"
            related = [types.DiagnosticRelatedInformation(location, label)]
        diagnostic = types.Diagnostic(
            range=editor.positions.range(view.document, span),
            message=message,
            severity=types.DiagnosticSeverity[finding.severity.title()],
            code=finding.code,
            code_description=types.CodeDescription(href=page.as_uri()) if page else None,
            source="optmd",
            related_information=related,
        )
        diagnostics.append(diagnostic)
    return diagnostics


class Publisher:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._published: dict[str, View] = {}  # By URI.
        self._on_show: Analysis | None = None
        self._timer: asyncio.TimerHandle | None = None

    def opened(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        self._update(item.uri, item.text, item.version)
        self._schedule(0)

    def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        item = params.text_document
        text = self._editor.workspace.get_text_document(item.uri).source
        self._update(item.uri, text, item.version)
        # VS Code holds changes back for 200 ms itself.
        self._schedule(0 if self._editor.options.extension else DEBOUNCE_SECONDS)

    def closed(self, params: types.DidCloseTextDocumentParams) -> None:
        if path := path_of(params.text_document.uri):
            self._editor.pairs.documents.close(path)
        self._schedule(0)

    def _update(self, uri: str, text: str, version: int) -> None:
        if path := path_of(uri):
            self._editor.pairs.documents.update(Buffer.of(path, uri, text, version))

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _schedule(self, seconds: float) -> None:
        self.stop()
        self._timer = asyncio.get_running_loop().call_later(seconds, self.publish)

    def publish(self) -> None:
        """Sends whatever has changed since the last time."""
        self._schedule(POLL_SECONDS)
        editor, before = self._editor, self._published
        now = self._published = {uri_of(view.document): view for view in editor.pairs.open_views()}
        for uri in before.keys() - now.keys():
            editor.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            editor.notify_extension("states", uri=uri, problem=None)
        for uri, view in now.items():
            if before.get(uri) != view:
                self._send(uri, view)
        can_refresh = editor.supports("workspace.inlay_hint.refresh_support")
        if can_refresh and _answers(before.values()) != _answers(now.values()):
            editor.workspace_inlay_hint_refresh(None)
        if (on_show := editor.pairs.shown()) is not self._on_show:
            self._on_show = on_show
            editor.notify_extension("reportChanged")

    def _send(self, uri: str, view: View) -> None:
        editor, analysis = self._editor, view.analysis
        diagnostics = diagnostics_of(editor, view, view.notices)
        editor.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, view.document.version)
        )
        if any(finding.repair for finding in analysis.findings):
            prepare_repairs()
        if editor.options.extension:
            marks = view.states_by_line().items()
            editor.notify_extension(
                "states",
                uri=uri,
                problem=uri_of(analysis.files.problem),
                marks=[{"line": line, "state": state} for line, state in marks],
                counts=Counter(analysis.states.values()),
                unsettled=len(analysis.unsettled),
                findings=len(analysis.serious),
            )


def _answers(views: Iterable[View]) -> set[int]:
    return {id(view.analysis.answer) for view in views if view.analysis.answer}
