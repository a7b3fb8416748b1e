"""The `editor` LLM: the client's own chat models, asked over the LSP connection."""

import asyncio
from dataclasses import replace
from typing import Any
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from optmd.api import LlmError, Settings, editor_llm
from optmd.lsp.editor import Editor


async def with_editor_llm(settings: Settings, editor: Editor) -> Settings:
    connection = asyncio.get_running_loop()

    async def ask(messages: list[dict[str, str]]) -> str:
        asking = _ask(editor, "optmd/chat", {"messages": messages})
        # This runs on the jobs' thread, and only the connection's own may write to the client.
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(asking, connection))

    try:
        name = await _ask(editor, "optmd/chatModel", {})
    except LlmError:
        name = None  # A job may well need no LLM. One that does asks again, and reports the reason.
    return replace(settings, llm=editor_llm(name, ask))


async def _ask(editor: Editor, method: str, params: dict[str, Any]) -> str:
    request = uuid4().hex
    try:
        return str(await editor.protocol.send_request_async(method, params, request))
    except JsonRpcException as error:
        reason = str(error.message).removeprefix(f"Request {method} failed with message: ")
        raise LlmError(reason) from error
    except asyncio.CancelledError:
        editor.protocol.notify(types.CANCEL_REQUEST, types.CancelParams(id=request))
        raise
