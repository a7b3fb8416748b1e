"""Prints a solve's answer, with its tables fitted to the terminal."""

import sys
from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from optmd.api import PlanTable, SolveReport, describe_plan
from optmd.cli.output import GREY, print_findings, printable, say

UNWRAPPED = 100_000
LINES_OF_LOG = 8


def print_answer(report: SolveReport) -> None:
    answer, text = report.answer, describe_plan(report)
    print_findings(report, report.findings_before)
    if report.findings_before:
        say()
    say(text.headline, colour="green" if answer.status == "optimal" else "yellow")
    for sentence in text.explanation:
        say(sentence)
    if any(finding.serious for finding in report.findings_before):
        say(
            "This is the script's answer. Given the findings above, it may not be the text's.",
            colour="yellow",
        )
    failures = [finding for finding in report.findings if finding.code == "run-time-error"]
    print_findings(report, failures)
    if failures and not failures[0].anchor:
        say("\n".join(answer.log.splitlines()[-LINES_OF_LOG:]), err=True, colour=GREY)
    console = Console(width=None if sys.stdout.isatty() else UNWRAPPED)
    for part in text.body:
        if isinstance(part, str):
            say(f"\n{part}")
            continue
        for table in _split_to_fit(part, console.width):
            _print_table(console, table)
        if part.footnote:
            say(part.footnote, colour=GREY)


def _split_to_fit(table: PlanTable, width: int) -> Iterator[PlanTable]:
    """A table that is too wide comes in several, each with the labels."""
    labels, grid = table.labels, (table.columns, *table.rows)
    widths = [max(map(len, column)) + 2 for column in zip(*grid, strict=True)]
    if sum(widths) <= width or len(widths) <= labels + 2:
        yield table
        return
    step = max(1, (width - sum(widths[:labels])) // max(widths[labels:]))
    for start in range(labels, len(widths), step):
        columns, *rows = (row[:labels] + row[start : start + step] for row in grid)
        yield table._replace(columns=columns, rows=tuple(rows))


def _print_table(console: Console, table: PlanTable) -> None:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, column in enumerate(table.columns):
        is_label = number < table.labels
        grid.add_column(_plain(column), justify="left" if is_label else "right", overflow="fold")
    for row in table.rows:
        grid.add_row(*map(_plain, row))
    console.print()
    if table.title:
        console.print(_plain(table.title), style="bold")
    console.print(grid)


def _plain(cell: str) -> Text:
    return Text(printable(cell))
