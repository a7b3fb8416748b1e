"""Prints reports and messages, and gives a command its exit code."""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import typer

from optmd import api

COLOURS = {"error": "red", "warning": "yellow", "information": "blue", "hint": "blue"}
GREY = "bright_black"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text is printed as text: it cannot move the cursor or recolour the terminal."""
    return _CONTROL.sub("", text)


def say(text: str = "", err: bool = False, colour: str | None = None) -> None:
    typer.secho(printable(text), err=err, fg=colour)


def print_error(error: object) -> None:
    if error:
        say(f"optmd: {error}", err=True, colour="red")


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value))


def settings(**choices: Any) -> api.Settings:
    """The command's choices, with every message going to standard error."""
    return api.Settings(
        **choices,
        progress=lambda message: say(f"{message.rstrip('.')}...", err=True, colour=GREY),
        note=partial(say, err=True),
        warn=partial(say, err=True, colour="yellow"),
        progress_seconds=1.0 if sys.stderr.isatty() else 10.0,
    )


def print_findings(report: api.Report, findings: Iterable[api.Finding]) -> None:
    for finding in findings:
        first, *others = report.locations(finding)
        heading = f"{first.path}:{first.line}:{first.column}: {finding.severity} {finding.code}"
        heading += f" [{finding.anchor}]" if finding.anchor else ""
        say(heading, colour=COLOURS[finding.severity])
        say(f"  {finding.message}")
        for place in others:
            say(f"  code: {place.path}:{place.line}")


def print_report(report: api.Report) -> None:
    """Prints the findings, and a line that counts the anchors in each state."""
    print_findings(report, report.findings)
    states, usage = Counter(report.states.values()), report.usage
    counts = ", ".join(f"{count} {state}" for state, count in sorted(states.items()))
    if counts and report.unsettled:
        counts += f", {len(report.unsettled)} to settle"
    calls = f"{usage.calls} LLM call{'s' * (usage.calls > 1)}"
    cost = f" ({calls}, {usage.input_tokens + usage.output_tokens:,} tokens)" if usage.calls else ""
    say(f"{report.files.problem.path}: {counts or 'no anchors'}{cost}")


def run_on(
    paths: Iterable[Path],
    operation: Callable[[Path], api.Report | None],
    output: str,
    print_text: Callable[[Any], None] = print_report,
    strict: bool = False,
) -> NoReturn:
    """Prints the operation's report on each path, and exits with the worst code.

    One pair's failure does not stop the others. An operation gives None to skip a path.
    """
    worst = 0
    for path in paths:
        try:
            report = operation(path)
        except api.OptmdError as error:
            if output == "json":
                print_json(api.error_as_json(path, error))
            print_error(error)
            worst = 2
            continue
        if report is None:
            continue
        if output == "json":
            print_json(report.as_json())
        else:
            print_text(report)
        print_error(report.error)
        worst = max(worst, report.exit_code, int(strict and report.fails_strict_check))
    raise typer.Exit(worst)
