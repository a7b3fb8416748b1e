"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    text = "text"
    json = "json"


class Method(StrEnum):
    optmd = "optmd"
    paper = "paper"


class Verifier(StrEnum):
    llm = "llm"
    similarity = "similarity"


ProblemArgument = Annotated[Path, typer.Argument(metavar="FILE", help="An .opt.md file.")]
LlmOption = Annotated[
    str,
    typer.Option(
        "--llm",
        envvar="OPTMD_LLM",
        metavar="LLM",
        help="local, local:REPO_OR_FOLDER, openai:NAME or none.",
    ),
]
FormatOption = Annotated[Format, typer.Option("--format", help="json prints one object a problem.")]
MethodOption = Annotated[Method, typer.Option(help="paper is SAC-Opt as published, the baseline.")]
VerifierOption = Annotated[Verifier, typer.Option(help="How the paper's method compares.")]
PythonOption = Annotated[
    str | None,
    typer.Option(
        envvar="OPTMD_PYTHON", metavar="PATH", help="The interpreter that has your Gurobi licence."
    ),
]
