"""The solve command."""

import math
from pathlib import Path
from typing import Annotated

import typer

from optmd.cli import work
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
from optmd.drafting.session import Session
from optmd.limits import SOLVE_SECONDS
from optmd.workspace.pairs import Opened


def _seconds(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("Give a number of seconds above 0.")
    return value


Settings = Annotated[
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
    typer.Option(metavar="SECONDS", callback=_seconds, help=f"[default: {SOLVE_SECONDS:.0f}]"),
]


def solve(
    file: ProblemArgument,
    settings: Settings = None,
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
    import asyncio

    from optmd.actions.solving import SolveRequest
    from optmd.cli.solving import solved

    request = SolveRequest(settings or (), data or (), plan, time_limit)

    def job(opened: Opened, session: Session) -> int:
        result = asyncio.run(solved(opened, session, request, out or (), force))
        result.print(output == Format.json, log)
        return result.exit_code

    work.for_each([file], work.Choices(llm, method, verifier, python), output == Format.json, job)
