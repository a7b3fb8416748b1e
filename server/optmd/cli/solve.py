"""The solve command."""

import math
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
from optmd.cli.output import run_on, say, settings


def _seconds(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("Give a number of seconds above 0.")
    return value


WhatIf = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="What if. NAME[KEY]=VALUE sets one entry."),
]
Data = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="What if: another data file, or parameters in JSON."),
]
Outputs = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="Write the plan (.xlsx, .csv, .json) or model (.lp, .mps)."),
]
Plan = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Check your own plan against the rules.")
]
TimeLimit = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", callback=_seconds, help=f"[default: {api.SOLVE_SECONDS:.0f}]"),
]


def solve(
    file: ProblemArgument,
    values: WhatIf = None,
    data: Data = None,
    out: Outputs = None,
    force: Annotated[
        bool, typer.Option("--force", help="Let --out replace a file that is not an export.")
    ] = False,
    plan: Plan = None,
    time_limit: TimeLimit = None,
    log: Annotated[
        bool, typer.Option("--log", help="Show what Gurobi and the script print.")
    ] = False,
    python: PythonOption = None,
    llm: LlmOption = "local",
    output: FormatOption = Format.text,
    method: MethodOption = Method.optmd,
    verifier: VerifierOption = Verifier.llm,
) -> None:
    """Sync if needed, solve, and print the plan."""
    choices = settings(llm=llm, python=python, method=method.value, verifier=verifier.value)
    request = api.SolveRequest(values or (), data or (), plan, time_limit)

    def solve_and_log(path: Path) -> "api.SolveReport":
        report = api.solve(path, choices, request, out or (), force)
        if log:
            say(report.answer.log, err=True)
        return report

    def print_text(report: "api.SolveReport") -> None:
        from optmd.cli.plan import print_answer  # rich is slow to import, and JSON needs none.

        print_answer(report)

    run_on([file], solve_and_log, output, print_text)
