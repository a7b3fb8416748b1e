"""The link command, which adopts an existing script."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from optmd.checks.run import check
from optmd.cli import work
from optmd.cli.options import Format, FormatOption, LlmOption
from optmd.cli.report import Report, say
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.problem.read import read_problem
from optmd.workspace import pairs
from optmd.workspace.files import read_text, write_text
from optmd.workspace.pairs import Opened


def link(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The .opt.md file; drafted if absent.")
    ],
    script: Annotated[Path, typer.Argument(metavar="SCRIPT", help="A gurobipy script.")],
    llm: LlmOption = "local",
    output: FormatOption = Format.text,
) -> None:
    """Adopt an existing script by adding markers, which are comments."""
    import asyncio

    from optmd.actions.adoption.adopt import adopt

    def job(opened: Opened, session: Session) -> int:
        problem_text = opened.pair.problem.text if file.exists() else None
        proposal = asyncio.run(adopt(opened.pair, session))
        if proposal.script is not None:
            write_text(script, opened.pair.script.text, proposal.script)
        if proposal.problem is not None:
            write_text(file, problem_text, pairs.naming_script(proposal.problem, file, script))
            say(
                f"Drafted {file} from the code. It is only as right as the code: read it.", err=True
            )
        for note in proposal.notes:
            say(note, err=True)
        _make_findable(file, script, opened.root)
        linked = _opened(file, script)
        report = Report(linked, check(linked.pair), session.usage, failure=proposal.failure)
        report.print(output == Format.json)
        return report.exit_code

    opener = partial(_opened, script=script)
    work.for_each([file], work.Choices(llm), output == Format.json, job, opener)


def _opened(file: Path, script: Path) -> Opened:
    if not pairs.is_problem(file) or script.suffix != ".py":
        raise OptmdError("Name the problem, which ends in .opt.md, and then the .py script.")
    code, root = read_text(script), pairs.root_for(file)
    if code is None:
        raise OptmdError(f"There is no file {script}.")
    if not script.resolve().is_relative_to(root):
        raise OptmdError(
            f"{script} must lie inside {root}. Run optmd from a folder that holds both."
        )
    pair = pairs.open_pair(file, read_text(file) or "", code, root, script)
    return Opened(file, script, root, pair, True)


def _make_findable(file: Path, script: Path, root: Path) -> None:
    """A script beside the problem is found by its header. The problem is changed only if agreed."""
    text = read_text(file) or ""
    problem = read_problem(text)
    if pairs.script_path_for(file, problem, root).resolve() == script.resolve():
        return
    entry = pairs.script_entry(file, script)
    need = f"optmd finds {script} only if the front matter of {file} has `{entry}`."
    can_ask = sys.stdin.isatty() and not problem.script_path
    if can_ask and typer.confirm(f"{need} Add it?", default=True, err=True):
        write_text(file, text, pairs.naming_script(text, file, script))
    else:
        say(
            f"{need} Put that line at its top, between two lines of ---.", err=True, colour="yellow"
        )
