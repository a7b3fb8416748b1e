"""The check command, which writes nothing and never runs the script."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from optmd.checks.finding import Finding
from optmd.checks.run import check as run_rules
from optmd.cli import annotations, work
from optmd.cli.options import (
    LlmOption,
    Method,
    MethodOption,
    PythonOption,
    Verifier,
    VerifierOption,
)
from optmd.cli.report import Report, print_json
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.workspace.pairs import Opened, open_from_disk, problems_under

NOT_VOUCHED_FOR = ("unverified", "unreadable")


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
    reports: dict[Path, Report] = {}
    failures: dict[Path, str] = {}  # Why each file was not checked, or only in part.
    choices = work.Choices(llm, method, verifier, python) if deep else work.Choices("none")

    @contextmanager
    def noting_failure(path: Path) -> Iterator[None]:
        try:
            yield
        except OptmdError as error:
            failures[path] = str(error)
            if output == CheckFormat.github:
                annotations.print_failure_for_github(path, str(error))
            raise

    def opener(path: Path) -> Opened:
        with noting_failure(path):
            _ = choices.session  # A wrong choice of LLM fails the check too.
            return open_from_disk(path)

    def job(opened: Opened, session: Session) -> int:
        path = opened.problem_path
        if path in reports:
            return 0
        with noting_failure(path):
            reports[path] = Report(opened, run_rules(opened.pair), session.usage)
            if deep and opened.pair.anchors and not opened.pair.script.obstacle:
                import asyncio

                reports[path] = asyncio.run(_deepened(reports[path], session))
        report = reports[path]
        if output == CheckFormat.github:
            annotations.print_for_github(report, strict)
        elif output != CheckFormat.sarif:
            report.print(output == CheckFormat.json)
        is_short = strict and any(report.state(a) in NOT_VOUCHED_FOR for a in opened.pair.anchors)
        return max(report.exit_code, is_short)

    try:
        work.for_each(_files(paths, tracked), choices, output == CheckFormat.json, job, opener)
    except typer.Exit:
        raise
    except BaseException as error:
        failures.setdefault(paths[0], str(error) or "The check was interrupted.")
        raise
    finally:
        if output == CheckFormat.sarif:
            print_json(annotations.sarif([*reports.values()], failures, strict))


def _files(paths: list[Path], tracked: bool) -> Iterator[Path]:
    for path in paths:
        if tracked and path.is_dir():
            known = _tracked_under(path)
            yield from (problem for problem in problems_under(path) if problem in known)
        else:
            # A folder with no problem in it is reported when it is opened.
            yield from list(problems_under(path)) or [path]


def _tracked_under(folder: Path) -> set[Path]:
    """Committed or staged."""
    import subprocess

    try:
        listed = subprocess.run(["git", "ls-files", "-z"], cwd=folder, capture_output=True)
    except OSError as error:
        raise OptmdError(f"--tracked needs git, which does not start: {error.strerror}.") from None
    if listed.returncode:
        reason = listed.stderr.decode(errors="replace").strip()
        raise OptmdError(f"--tracked needs a git repository. git says: {reason}")
    return {folder / os.fsdecode(name) for name in listed.stdout.split(b"\0")}


async def _deepened(report: Report, session: Session) -> Report:
    from optmd.actions.deep_check import deep_findings
    from optmd.actions.second_opinion import second_opinion
    from optmd.drafting.large.method import together

    pair = report.opened.pair
    readings: dict[str, str] = {}

    async def verdict() -> list[Finding]:
        found, own = await deep_findings(pair, session)
        readings.update(own)
        return found

    opinions = [second_opinion(pair, None, session)] if session.method == "optmd" else []
    found = [finding for part in await together([verdict(), *opinions]) for finding in part]
    findings = sorted([*report.findings, *found], key=lambda finding: not finding.serious)
    return replace(report, findings=findings, readings=readings)
