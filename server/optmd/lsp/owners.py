"""Which problem a command is for, when it is given on a data file."""

import asyncio
import os
from pathlib import Path

from lsprotocol import types

from optmd.errors import OptmdError
from optmd.lsp.documents import identity, path_of
from optmd.lsp.editor import Editor
from optmd.lsp.jobs import Cancelled
from optmd.lsp.plans import kept
from optmd.workspace.pairs import is_problem, problems_under
from optmd.workspace.uses import uses


async def problem_for(editor: Editor, uri: str) -> str:
    """The URI itself for half of a pair, or else that of the problem that uses the file."""
    path = path_of(uri)
    if path is None or is_problem(path) or (path.suffix == ".py" and editor.find(uri)):
        return uri
    root, buffers = editor.pairs.root_of(path), editor.documents.unsaved()
    users = await asyncio.to_thread(_users, path, root, buffers)
    if not users:
        if path.suffix == ".py":
            return uri  # To be told how to link it.
        raise OptmdError(f"No problem uses {path.name}. Open the problem, and try again.")
    shown = [each for each in users if each == editor.pairs.on_show]
    chosen = (shown or users)[0] if shown or len(users) == 1 else await _ask(editor, path, users)
    return editor.documents.get(chosen).uri


def _users(file: Path, root: Path, unsaved: dict[Path, str]) -> list[Path]:
    def read_it(problem: Path) -> bool:
        plan = kept(problem)
        return plan is not None and identity(file) in map(identity, map(Path, plan.answer.inputs))

    problems = problems_under(root)
    return [each for each in problems if uses(each, file, root, unsaved) or read_it(each)]


async def _ask(editor: Editor, file: Path, problems: list[Path]) -> Path:
    by_title = {os.path.relpath(problem, file.parent): problem for problem in problems}
    choice = await editor.window_show_message_request_async(
        types.ShowMessageRequestParams(
            type=types.MessageType.Info,
            message=f"Several problems use {file.name}. Which do you mean?",
            actions=[types.MessageActionItem(title) for title in by_title],
        )
    )
    if choice is None:
        raise Cancelled
    return by_title[choice.title]
