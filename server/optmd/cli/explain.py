"""The explain command: passage, meaning and maths side by side."""

from __future__ import annotations

from typing import Annotated

import typer

from optmd import api
from optmd.cli.options import Format, FormatOption, ProblemArgument
from optmd.cli.output import print_findings, printable, run_on, settings

STATE_STYLES = {"aligned": "green", "misaligned": "red", "stale": "yellow"}


def explain(
    file: ProblemArgument,
    anchor: Annotated[str | None, typer.Argument(metavar="[ID]", help="Only this anchor.")] = None,
    output: FormatOption = Format.text,
    llm: Annotated[
        str, typer.Option("--llm", metavar="LLM", help="Reads the unreadable blocks.")
    ] = "none",
) -> None:
    """Show what each block of code means, beside its passage."""
    run_on([file], lambda path: api.explain(path, settings(llm=llm), anchor), output, _print_table)


def _print_table(report: api.Report) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    if not console.is_terminal:
        console.width = 200
    table = Table(box=box.HORIZONTALS, show_lines=True, pad_edge=False)
    for heading in ("Anchor", "The text says", "The code means", "Maths"):
        table.add_column(heading, overflow="fold")
    for anchor in report.anchors:
        state = report.states[anchor]
        who = f" ({anchor.seal.who})" if anchor.seal and state == "aligned" else ""
        style = STATE_STYLES.get(state, "dim")
        name = Text.assemble((printable(anchor.id), "bold"), "\n", (printable(state + who), style))
        cells = report.passage(anchor), *report.meaning(anchor)
        table.add_row(name, *(Text(printable(cell)) for cell in cells))
    console.print(table)
    print_findings(report, report.findings)
