"""The check command, which writes nothing and never runs the script."""

from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from optmd.align.session import Session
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
from optmd.workspace.pairs import Opened, problems_under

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
    output: Annotated[CheckFormat, typer.Option("--format")] = CheckFormat.text,
    llm: LlmOption = "local",
    method: MethodOption = Method.optmd,
    verifier: VerifierOption = Verifier.llm,
    python: PythonOption = None,
) -> None:
    """Report where the code does not say what the text says."""
    reports: dict[Path, Report] = {}

    def job(opened: Opened, session: Session) -> int:
        if opened.problem_path in reports:
            return 0
        report = Report(opened, run_rules(opened.pair), session.usage)
        if deep and opened.pair.anchors and not opened.pair.script.obstacle:
            import asyncio

            report = asyncio.run(_deepened(report, session))
        reports[opened.problem_path] = report
        if output == CheckFormat.github:
            annotations.print_for_github(report, strict)
        elif output != CheckFormat.sarif:
            report.print(output == CheckFormat.json)
        is_short = strict and any(report.state(a) in NOT_VOUCHED_FOR for a in opened.pair.anchors)
        return max(report.exit_code, is_short)

    choices = work.Choices(llm, method, verifier, python) if deep else work.Choices("none")
    try:
        work.for_each(_files(paths), choices, output == CheckFormat.json, job)
    finally:
        if output == CheckFormat.sarif:
            print_json(annotations.sarif([*reports.values()], strict))


def _files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        # A folder with no problem in it is reported when it is opened.
        yield from list(problems_under(path)) or [path]


async def _deepened(report: Report, session: Session) -> Report:
    from optmd.align.deep import deep_findings
    from optmd.align.methods import together
    from optmd.align.opinion import second_opinion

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
