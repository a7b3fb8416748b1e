"""The commands that change a script: sync, fix, verify, accept and remove."""

from collections.abc import Callable, Coroutine
from difflib import unified_diff
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from optmd.actions.editing.proposal import Proposal
from optmd.cli import work
from optmd.cli.options import (
    Format,
    FormatOption,
    LlmOption,
    Method,
    MethodOption,
    ProblemArgument,
    PythonOption,
    Verifier,
    VerifierOption,
)
from optmd.cli.report import say
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.link.anchors import Pair
from optmd.workspace.pairs import Opened

Anchors = Annotated[list[str] | None, typer.Option("--anchor", metavar="ID", help="Only this one.")]
# So that a script can give every command the same options.
UnusedLlm = Annotated[str, typer.Option("--llm", hidden=True)]
DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def sync(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The .opt.md files.")],
    llm: LlmOption = "local",
    output: FormatOption = Format.text,
    method: MethodOption = Method.optmd,
    verifier: VerifierOption = Verifier.llm,
    python: PythonOption = None,
) -> None:
    """Create the script, or bring it up to date with the problem."""
    import asyncio

    from optmd.actions.sync import sync as propose

    def job(opened: Opened, session: Session) -> int:
        report = work.report_after(opened, runner.run(propose(opened.pair, session)), session)
        report.print(output == Format.json)
        return report.exit_code

    with asyncio.Runner() as runner:
        choices = work.Choices(llm, method, verifier, python)
        work.for_each(files, choices, output == Format.json, job)


def fix(
    file: ProblemArgument,
    anchors: Anchors = None,
    hint: Annotated[str, typer.Option(metavar="TEXT", help="What the LLM should know.")] = "",
    unsafe: Annotated[
        bool, typer.Option("--unsafe-fixes", help="Also make the repairs that rest on a guess.")
    ] = False,
    llm: LlmOption = "local",
    output: FormatOption = Format.text,
    method: MethodOption = Method.optmd,
    verifier: VerifierOption = Verifier.llm,
    python: PythonOption = None,
) -> None:
    """Make the safe repairs, have the LLM mend the rest, and show the diff."""
    from optmd.actions import revise

    choices = work.Choices(llm, method, verifier, python)
    _change(file, choices, output, partial(revise.fix, ids=anchors, hint=hint, unsafe=unsafe))


def verify(
    file: ProblemArgument,
    anchors: Anchors = None,
    llm: LlmOption = "local",
    output: FormatOption = Format.text,
) -> None:
    """Check the blocks that have no valid seal with the LLM, and seal them. No code changes."""
    from optmd.actions import revise

    _change(file, work.Choices(llm), output, partial(revise.verify, ids=anchors))


def accept(
    file: ProblemArgument,
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID...]", show_default=False)] = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Also new sentences, lost blocks and blocks with no sentence."),
    ] = False,
    output: FormatOption = Format.text,
    llm: UnusedLlm = "none",
) -> None:
    """Vouch for these blocks, or with no ID for all that was reworded or edited. Needs no LLM."""
    from optmd.actions import accepting

    async def action(pair: Pair, session: Session) -> Proposal:
        if ids and everything:
            raise OptmdError("Give either ids or --all.")
        if ids:
            return accepting.accept(pair, ids)
        return accepting.accept_changes(pair, everything=everything)

    _change(file, work.Choices("none"), output, action, shows_diff=False)


def remove(
    file: ProblemArgument,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", show_default=False)],
    output: FormatOption = Format.text,
    llm: UnusedLlm = "none",
) -> None:
    """Remove these blocks, and the parameters that only they used. Needs no LLM."""
    from optmd.actions import removing

    async def action(pair: Pair, session: Session) -> Proposal:
        return removing.remove(pair, ids)

    _change(file, work.Choices("none"), output, action)


def _change(
    file: Path,
    choices: work.Choices,
    output: Format,
    action: Callable[[Pair, Session], Coroutine[Any, Any, Proposal]],
    shows_diff: bool = True,
) -> None:
    import asyncio

    def job(opened: Opened, session: Session) -> int:
        if not opened.pair.anchors and not opened.pair.script.obstacle:
            raise OptmdError(
                f"{opened.problem_path} has no linked script yet. Run `optmd sync` first."
            )
        report = work.report_after(opened, asyncio.run(action(opened.pair, session)), session)
        if shows_diff and output == Format.text:
            _print_diff(opened.script_path, opened.pair.script.text, report.opened.pair.script.text)
        report.print(output == Format.json)
        return report.exit_code

    work.for_each([file], choices, output == Format.json, job)


def _print_diff(path: Path, before: str, after: str) -> None:
    old, new = (
        [line for line in text.splitlines() if not line.startswith("# optmd: ")]
        for text in (before, after)
    )
    for line in unified_diff(old, new, str(path), str(path), lineterm=""):
        say(line, colour=DIFF_COLOURS.get(line[:1]))
