"""After a sync or a fix, says what still differs and offers the step that settles it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from optmd.lsp.editor import Editor
from optmd.lsp.fixes import command_for
from optmd.lsp.offers import ASK_FOR_HINT, for_finding

Execute = Callable[[types.ExecuteCommandParams], Awaitable[Any]]
_asking: set[asyncio.Task[None]] = set()  # Or a task that waits for a click could be collected.


def tell_what_is_left(editor: Editor, uri: str, execute: Execute, just_ran: str) -> bool:
    """False if nothing differs."""
    analysis = editor.analysis(uri)
    left = [f for f in analysis.findings if f.serious and f.topic != "solver"]
    if not left:
        return False
    rules = {a.id for a in analysis.pair.anchors if a.kind in ("constraint", "objective")}
    finding = min(
        left, key=lambda f: (f.severity != "error", bool(f.anchor) and f.anchor not in rules)
    )
    message = finding.message + f" ({len(left) - 1} more in the Problems list.)" * bool(left[1:])
    offers = [
        o for o in for_finding(analysis.pair, finding) if o.command not in (just_ran, ASK_FOR_HINT)
    ]
    offer = max(offers, key=lambda each: each.preferred, default=None)
    if offer is None or not editor.options.extension:
        advice = f" Its quick fix is “{offer.title}”." if offer else ""
        editor.tell(message + advice, types.MessageType.Warning)
        return True

    async def ask() -> None:
        button = types.MessageActionItem(title=offer.title)
        question = types.ShowMessageRequestParams(types.MessageType.Warning, message, [button])
        with suppress(JsonRpcException):
            if await editor.window_show_message_request_async(question):
                command = command_for(uri, offer)
                await execute(types.ExecuteCommandParams(command.command, command.arguments))

    _asking.add(task := asyncio.ensure_future(ask()))
    task.add_done_callback(_asking.discard)
    return True
