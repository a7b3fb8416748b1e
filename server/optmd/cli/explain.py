"""The explain command: passage, meaning and maths side by side."""

from typing import Annotated

import typer

from optmd.checks.run import check
from optmd.cli import work
from optmd.cli.options import Format, FormatOption, ProblemArgument
from optmd.cli.report import CONTROL, Report, print_json
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.link.anchors import Anchor
from optmd.link.seals import reason_for
from optmd.workspace.pairs import Opened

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
    from optmd.actions.editing.guards import anchor_named

    def job(opened: Opened, session: Session) -> int:
        pair = opened.pair
        if not pair.anchors:
            reason = (
                pair.script.obstacle.message if pair.script.obstacle else "Run `optmd sync` first."
            )
            raise OptmdError(f"{opened.problem_path} has no blocks to explain. {reason}")
        anchors = [anchor_named(pair, anchor)] if anchor else list(pair.anchors)
        findings = [f for f in check(pair) if anchor is None or f.anchor == anchor]
        report = Report(opened, findings, session.usage, _readings(opened, anchors, session))
        if output == Format.json:
            print_json(report.as_json(anchors))
        else:
            _print_table(report, anchors)
            report.print_findings()
        return report.exit_code

    work.for_each([file], work.Choices(llm), output == Format.json, job)


def _readings(opened: Opened, anchors: list[Anchor], session: Session) -> dict[str, str]:
    unreadable = [anchor for anchor in anchors if anchor.block.unreadable]
    if session.llm is None or not unreadable:
        return {}
    import asyncio

    from optmd.drafting.large.method import together
    from optmd.drafting.large.reconstruct import reconstruct

    calls = (reconstruct(session.need_llm(), opened.pair, anchor) for anchor in unreadable)
    return dict(
        zip((anchor.id for anchor in unreadable), asyncio.run(together(calls)), strict=True)
    )


def _print_table(report: Report, anchors: list[Anchor]) -> None:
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
    for anchor in anchors:
        state, marker = report.state(anchor), anchor.block.marker
        who = f" ({anchor.seal.who})" if anchor.seal and state == "aligned" else ""
        name = Text.assemble(
            (CONTROL.sub("", anchor.id), "bold"),
            "\n",
            (CONTROL.sub("", state + who), STATE_STYLES.get(state, "dim")),
        )
        passage = "\n".join([*marker.quotes, *[f"Assumed: {reason_for(marker)}"] * anchor.assumed])
        table.add_row(
            name, *(Text(CONTROL.sub("", cell)) for cell in (passage, *report.meaning(anchor)))
        )
    console.print(table)
