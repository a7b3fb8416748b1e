"""The check command, which writes nothing and never runs the script."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from optmd import api
from optmd.cli import code_review
from optmd.cli.options import (
    LlmOption,
    Method,
    MethodOption,
    PythonOption,
    Verifier,
    VerifierOption,
)
from optmd.cli.output import print_json, print_report, run_on, settings


class CheckFormat(StrEnum):
    text = "text"
    json = "json"
    sarif = "sarif"
    github = "github"


def check(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Problems, scripts or folders.")
    ],
    deep: Annotated[
        bool, typer.Option("--deep", help="Also ask the LLM, and get a second opinion.")
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail unless every anchor is aligned.")
    ] = False,
    tracked: Annotated[
        bool, typer.Option("--tracked", help="In a folder, only what git tracks, if anything.")
    ] = False,
    output: Annotated[CheckFormat, typer.Option("--format")] = CheckFormat.text,
    llm: LlmOption = "local",
    method: MethodOption = Method.optmd,
    verifier: VerifierOption = Verifier.llm,
    python: PythonOption = None,
) -> None:
    """Report where the code does not say what the text says."""
    reports: dict[Path, api.Report] = {}
    failures: dict[Path, str] = {}  # Why each file was not checked, or only in part.
    choices = settings(llm=llm, python=python, method=method.value, verifier=verifier.value)

    def check_once(path: Path) -> api.Report | None:
        try:
            report = api.check(path)
            path = report.files.problem.path
            if path in reports:  # Both files of the pair were named.
                return None
            reports[path] = report  # SARIF keeps these findings even if the LLM then fails.
            if deep:
                reports[path] = api.deepen(report, choices)
            return reports[path]
        except api.OptmdError as error:
            failures[path] = str(error)
            if output == CheckFormat.github:
                code_review.print_failure_for_github(path, str(error))
            raise

    def print_text(report: api.Report) -> None:
        if output == CheckFormat.github:
            code_review.print_for_github(report, strict)
        elif output == CheckFormat.text:
            print_report(report)

    try:
        problems = (problem for path in paths for problem in api.find_problems(path, tracked))
        run_on(problems, check_once, output, print_text, strict)
    except typer.Exit:
        raise
    except BaseException as error:
        failures.setdefault(paths[0], str(error) or "The check was interrupted.")
        raise
    finally:
        if output == CheckFormat.sarif:
            print_json(code_review.sarif([*reports.values()], failures, strict))
