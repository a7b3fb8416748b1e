"""The commands that change a script: sync, fix, verify, accept, remove and link."""

from __future__ import annotations

import sys
from difflib import unified_diff
from pathlib import Path
from typing import Annotated

import typer

from optmd import api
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
from optmd.cli.output import print_report, run_on, say, settings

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
    choices = settings(llm=llm, python=python, method=method.value, verifier=verifier.value)
    run_on(files, lambda path: api.sync(path, choices), output)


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
    choices = settings(llm=llm, python=python, method=method.value, verifier=verifier.value)
    run_on([file], lambda path: api.fix(path, choices, anchors, hint, unsafe), output, _print_diff)


def verify(
    file: ProblemArgument,
    anchors: Anchors = None,
    llm: LlmOption = "local",
    output: FormatOption = Format.text,
) -> None:
    """Check the blocks that have no valid seal with the LLM, and seal them. No code changes."""
    run_on([file], lambda path: api.verify(path, settings(llm=llm), anchors), output, _print_diff)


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
    run_on([file], lambda path: api.accept(path, settings(), ids, everything), output)


def remove(
    file: ProblemArgument,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", show_default=False)],
    output: FormatOption = Format.text,
    llm: UnusedLlm = "none",
) -> None:
    """Remove these blocks, and the parameters that only they used. Needs no LLM."""
    run_on([file], lambda path: api.remove(path, settings(), ids), output, _print_diff)


def link(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The .opt.md file; drafted if absent.")
    ],
    script: Annotated[Path, typer.Argument(metavar="SCRIPT", help="A gurobipy script.")],
    llm: LlmOption = "local",
    output: FormatOption = Format.text,
) -> None:
    """Adopt an existing script by adding markers, which are comments."""

    def agrees(question: str) -> bool:
        return sys.stdin.isatty() and typer.confirm(question, default=True, err=True)

    run_on([file], lambda path: api.link(path, script, settings(llm=llm), agrees), output)


def _print_diff(report: api.Report) -> None:
    """Prints the change to the script, without the pair's seal, and then the report."""
    old, new = (
        [line for line in files.script.text.splitlines() if not line.startswith("# optmd: ")]
        for files in (report.before or report.files, report.files)
    )
    path = str(report.files.script.path)
    for line in unified_diff(old, new, path, path, lineterm=""):
        say(line, colour=DIFF_COLOURS.get(line[:1]))
    print_report(report)
