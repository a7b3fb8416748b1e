"""The `editor` LLM: the client's own chat models, asked over the LSP connection."""

import asyncio
import json
from typing import Any
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from optmd.llm.cache import CachedLlm
from optmd.llm.failures import TOO_LONG, quoted, reason_in
from optmd.llm.interface import Llm, LlmError, Message, Reply, Request, TooLong
from optmd.llm.replies import answer_in
from optmd.lsp.editor import Editor


async def editor_llm(editor: Editor) -> Llm:
    try:
        return CachedLlm(_EditorLlm(editor, await _ask(editor, "optmd/chatModel", {})), "editor")
    except LlmError:
        # A job may well need no LLM. One that does asks again, and reports the reason.
        return _EditorLlm(editor, "editor")


class _EditorLlm:
    small = False

    def __init__(self, editor: Editor, name: str) -> None:
        self.name = name
        self._editor = editor
        self._connection = asyncio.get_running_loop()

    async def complete(self, request: Request) -> Reply:
        messages = list(request.messages)
        if request.schema:
            # The editor's API cannot hold a reply to a schema.
            schema = json.dumps(request.schema)
            messages.append(Message("user", f"Reply with JSON alone, in this schema: {schema}"))
        asking = _ask(self._editor, "optmd/chat", {"messages": [m._asdict() for m in messages]})
        # This runs on the jobs' thread, and only the connection's own may write to the client.
        text = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(asking, self._connection))
        return Reply(answer_in(text, wants_json=request.schema is not None))


async def _ask(editor: Editor, method: str, params: dict[str, Any]) -> str:
    request = uuid4().hex
    try:
        return str(await editor.protocol.send_request_async(method, params, request))
    except JsonRpcException as error:
        reason = str(error.message).removeprefix(f"Request {method} failed with message: ")
        failure = TooLong if TOO_LONG.search(reason) else LlmError
        raise failure(f"The editor's LLM did not answer. {quoted(reason_in(reason))}") from error
    except asyncio.CancelledError:
        editor.protocol.notify(types.CANCEL_REQUEST, types.CancelParams(id=request))
        raise
