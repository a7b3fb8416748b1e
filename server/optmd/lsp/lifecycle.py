"""What LSP asks of a server before `initialize` and after `shutdown`, which pygls leaves out."""

from typing import Any

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol


class OrderlyProtocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        if self._shutdown and method not in (None, types.EXIT):
            self._refuse(message, types.ErrorCodes.InvalidRequest, "The server has shut down.")
        elif self._workspace is None and method not in (None, types.INITIALIZE, types.EXIT):
            self._refuse(message, types.ErrorCodes.ServerNotInitialized, "Send `initialize` first.")
        else:
            super().handle_message(message)

    def _refuse(self, message: Any, code: types.ErrorCodes, reason: str) -> None:
        """A notification has no id, and is dropped."""
        if hasattr(message, "id"):
            error = types.ResponseError(code=code.value, message=reason)
            self._send_response(message.id, error=error)
