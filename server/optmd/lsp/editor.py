"""The connection to one editor, and what every feature needs from it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from optmd.api import Document, OptmdError, PairFiles, View, Workspace
from optmd.lsp.options import ClientOptions
from optmd.lsp.positions import Positions, path_of


class Editor(LanguageServer):
    options = ClientOptions()
    is_shut_down = False

    @cached_property
    def positions(self) -> Positions:
        encoding = self.workspace.position_encoding or "utf-16"
        return Positions(types.PositionEncodingKind(encoding).value)

    @cached_property
    def pairs(self) -> Workspace:
        return Workspace(self._folders)

    def _folders(self) -> Iterator[Path]:
        uris = [
            *(folder.uri for folder in self.workspace.folders.values()),
            self.workspace.root_uri,
        ]
        return filter(None, (path_of(uri) for uri in uris if uri))

    def document(self, uri: str) -> Document:
        return self.pairs.documents.get(_file_at(uri))

    def find(self, uri: str) -> View | None:
        """The file at the URI as it is now, if it is half of a pair."""
        path = path_of(uri)
        return self.pairs.view(path) if path else None

    def view(self, uri: str) -> View:
        """As `find`, for a command: it raises OptmdError unless the pair can be worked on."""
        return self.pairs.usable_view(_file_at(uri))

    def files(self, uri: str) -> PairFiles:
        return self.view(uri).analysis.files

    def supports(self, capability: str, default: Any = None) -> Any:
        try:
            return attrgetter(capability)(self.client_capabilities) or default
        except AttributeError:
            return default

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(type=kind, message=message))

    def tell_reader(
        self, uri: str, message: str, kind: types.MessageType = types.MessageType.Info
    ) -> None:
        """Uses the planner's words if the request came from the problem."""
        view = self.find(uri)
        self.tell(view.reworded(message) if view else message, kind)

    async def ask(self, kind: types.MessageType, message: str, titles: Iterable[str]) -> str | None:
        """Shows a message with buttons, and gives the title of the one that is clicked."""
        buttons = [types.MessageActionItem(title) for title in titles]
        question = types.ShowMessageRequestParams(kind, message, buttons)
        chosen = await self.window_show_message_request_async(question)
        return chosen.title if chosen else None

    def log(self, message: str) -> None:
        self.window_log_message(
            types.LogMessageParams(type=types.MessageType.Info, message=message)
        )

    def notify_extension(self, method: str, **params: Any) -> None:
        if self.options.extension:
            self.protocol.notify(f"optmd/{method}", params)


def _file_at(uri: str) -> Path:
    if (path := path_of(uri)) is None:
        raise OptmdError("optmd works on files. Save this one first.")
    return path
