"""After a sync or a fix, says what still differs and offers the step that settles it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from optmd.link.drift.records import excerpt
from optmd.lsp.analysis import Analysis
from optmd.lsp.editor import Editor
from optmd.lsp.fixes import command_for
from optmd.lsp.notices import Notice, rank_of
from optmd.lsp.offers import ASK_FOR_HINT, for_notices
from optmd.problem.locate import sentences_at

MOST_BUTTONS = 2
Execute = Callable[[types.ExecuteCommandParams], Awaitable[Any]]
_asking: set[asyncio.Task[None]] = set()  # Or a task that waits for a click could be collected.


def tell_what_is_left(editor: Editor, uri: str, execute: Execute, just_ran: str) -> bool:
    """False if nothing differs."""
    analysis = editor.analysis(uri)
    reader = analysis.script if editor.document(uri) is analysis.script else analysis.problem
    left = [
        notice
        for notice in analysis.notices_in(reader)
        if notice.finding.serious and notice.finding.topic != "solver"
    ]
    if not left:
        return False
    notice = min(left, key=lambda each: rank_of(analysis.pair, each))
    message = _with_place(analysis, notice)
    message += f" ({len(left) - 1} more in the Problems list.)" * bool(left[1:])
    offers = {
        offer.title: offer
        for offer, _ in for_notices(analysis.pair, [notice])
        if offer.command not in (just_ran, ASK_FOR_HINT)
    }
    # Where no step is known to be right, the user gets a choice.
    steps = list(offers.values())[:MOST_BUTTONS]
    steps = steps[:1] if steps and steps[0].preferred else steps
    if not (steps and editor.options.extension):
        advice = " or ".join(f"“{step.title}”" for step in steps)
        message += f" Its quick fix is {advice}." * bool(steps)
        editor.tell(message, types.MessageType.Warning)
        return True

    async def ask() -> None:
        buttons = [types.MessageActionItem(title=step.title) for step in steps]
        question = types.ShowMessageRequestParams(types.MessageType.Warning, message, buttons)
        with suppress(JsonRpcException):
            if chosen := await editor.window_show_message_request_async(question):
                command = command_for(uri, offers[chosen.title])
                await execute(types.ExecuteCommandParams(command.command, command.arguments))

    _asking.add(task := asyncio.ensure_future(ask()))
    task.add_done_callback(_asking.discard)
    return True


def _with_place(analysis: Analysis, notice: Notice) -> str:
    """A message has no underline to show what "this" is."""
    span = notice.finding.problem_span
    sentences = sentences_at(analysis.pair.problem, span) if span else ()
    if sentences and sentences[-1].kind == "prose":
        return f"“{excerpt(sentences[-1].text, 80)}” {notice.message}"
    return notice.message
