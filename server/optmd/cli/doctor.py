"""The doctor command: says what optmd would use, and whether it works."""

import platform
import sys

import typer

from optmd import api
from optmd.cli.options import LlmOption, PythonOption
from optmd.cli.output import say


def doctor(llm: LlmOption = "local", python: PythonOption = None) -> None:
    """Show the interpreter, the Gurobi licence and the LLM in use."""
    from importlib import metadata

    version = metadata.version("optmd")
    say(f"optmd:   {version}, on Python {platform.python_version()} ({sys.executable})")
    healthy = True
    for label, describe in (("Solver:", api.describe_solver), ("LLM:", api.describe_llm)):
        try:
            say(f"{label:8} {describe(api.Settings(llm, python))}")
        except api.OptmdError as error:
            say(f"{label:8} {error}", colour="red")
            healthy = False
    raise typer.Exit(0 if healthy else 1)
