"""The connection to one editor, and what every feature needs from it."""

from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from optmd.errors import OptmdError
from optmd.lsp.analysis import Analysis
from optmd.lsp.documents import Document, Documents, path_of
from optmd.lsp.options import ClientOptions
from optmd.lsp.pairs import Pairs


class Editor(LanguageServer):
    options = ClientOptions()
    is_shut_down = False

    @cached_property
    def documents(self) -> Documents:
        encoding = self.workspace.position_encoding or "utf-16"
        return Documents(types.PositionEncodingKind(encoding).value)

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(self.documents, self._folders)

    def _folders(self) -> Iterator[Path]:
        uris = [
            *(folder.uri for folder in self.workspace.folders.values()),
            self.workspace.root_uri,
        ]
        return filter(None, (path_of(uri) for uri in uris if uri))

    def document(self, uri: str) -> Document:
        path = path_of(uri)
        if path is None:
            raise OptmdError("optmd works on files. Save this one first.")
        return self.documents.get(path)

    def find(self, uri: str) -> tuple[Analysis, Document] | None:
        """The file at the URI and its pair, as they are now."""
        try:
            document = self.document(uri)
            analysis = self.pairs.of(document)
        except OptmdError:
            return None
        return (analysis, document) if analysis else None

    def analysis(self, uri: str) -> Analysis:
        document = self.document(uri)
        analysis = self.pairs.of(document)
        if analysis is None:
            raise OptmdError(
                f"{document.path.name} is neither a .opt.md file nor the script of one."
                " To adopt a script, link it."
            )
        if analysis.sources.trouble:
            raise OptmdError(analysis.sources.trouble)
        return analysis

    def supports(self, capability: str, default: Any = None) -> Any:
        try:
            return attrgetter(capability)(self.client_capabilities) or default
        except AttributeError:
            return default

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(type=kind, message=message))

    def log(self, message: str) -> None:
        self.window_log_message(
            types.LogMessageParams(type=types.MessageType.Info, message=message)
        )

    def notify_extension(self, method: str, **params: Any) -> None:
        if self.options.extension:
            self.protocol.notify(f"optmd/{method}", params)
