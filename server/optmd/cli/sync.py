"""The commands that change a script: sync, fix and verify."""

from collections.abc import Awaitable, Callable
from difflib import unified_diff
from pathlib import Path
from typing import Annotated

import typer

from optmd.align.session import Proposal, Session
from optmd.cli import work
from optmd.cli.options import (
    Format,
    FormatOption,
    LlmOption,
    Method,
    MethodOption,
    PythonOption,
    Verifier,
    VerifierOption,
)
from optmd.cli.report import say
from optmd.errors import OptmdError
from optmd.link.anchors import Pair
from optmd.workspace.pairs import Opened

Problem = Annotated[Path, typer.Argument(metavar="FILE", help="An .opt.md file.")]
Anchors = Annotated[list[str] | None, typer.Option("--anchor", metavar="ID", help="Only this one.")]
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

    def job(opened: Opened, session: Session) -> int:
        report = runner.run(work.synced(opened, session))
        report.print(output == Format.json)
        return report.exit_code

    with asyncio.Runner() as runner:
        work.for_each(
            files, work.new_session(llm, method, verifier, python), output == Format.json, job
        )


def fix(
    file: Problem,
    anchors: Anchors = None,
    llm: LlmOption = "local",
    output: FormatOption = Format.text,
    method: MethodOption = Method.optmd,
    verifier: VerifierOption = Verifier.llm,
    python: PythonOption = None,
) -> None:
    """Repair the misaligned anchors and show the diff."""
    from optmd.align import actions

    session = work.new_session(llm, method, verifier, python)
    _change(file, session, output, lambda pair, session: actions.fix(pair, session, anchors))


def verify(
    file: Problem,
    anchors: Anchors = None,
    llm: LlmOption = "local",
    output: FormatOption = Format.text,
) -> None:
    """Check the blocks that have no valid seal with the LLM, and seal them. No code changes."""
    from optmd.align import actions

    _change(
        file,
        work.new_session(llm),
        output,
        lambda pair, session: actions.verify(pair, session, anchors),
    )


def _change(
    file: Path,
    session: Session,
    output: Format,
    action: Callable[[Pair, Session], Awaitable[Proposal]],
) -> None:
    import asyncio

    async def propose(opened: Opened, session: Session) -> Proposal:
        return await action(opened.pair, session)

    def job(opened: Opened, session: Session) -> int:
        if not opened.pair.anchors and not opened.pair.script.obstacle:
            raise OptmdError(
                f"{opened.problem_path} has no linked script yet. Run `optmd sync` first."
            )
        report = work.report_after(opened, asyncio.run(propose(opened, session)), session)
        if output == Format.text:
            _print_diff(opened.script_path, opened.pair.script.text, report.opened.pair.script.text)
        report.print(output == Format.json)
        return report.exit_code

    work.for_each([file], session, output == Format.json, job)


def _print_diff(path: Path, before: str, after: str) -> None:
    for line in unified_diff(
        before.splitlines(), after.splitlines(), str(path), str(path), lineterm=""
    ):
        say(line, colour=DIFF_COLOURS.get(line[:1]))
