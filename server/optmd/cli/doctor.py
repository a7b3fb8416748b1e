"""The doctor command: what optmd would use, and whether it works. It contacts no LLM."""

import os
import platform
import sys
from importlib.util import find_spec
from urllib.parse import urlsplit

import typer

from optmd.cli.options import LlmOption, PythonOption
from optmd.cli.report import say
from optmd.errors import OptmdError


def doctor(llm: LlmOption = "local", python: PythonOption = None) -> None:
    """Show the interpreter, the Gurobi licence and the LLM in use."""
    from importlib import metadata

    version = metadata.version("optmd")
    say(f"optmd:   {version}, on Python {platform.python_version()} ({sys.executable})")
    healthy = True
    for label, describe, choice in (("Solver:", _solver, python or ""), ("LLM:", _llm, llm)):
        try:
            say(f"{label:8} {describe(choice)}")
        except OptmdError as error:
            say(f"{label:8} {error}", colour="red")
            healthy = False
    raise typer.Exit(0 if healthy else 1)


def _solver(python: str) -> str:
    import asyncio

    from optmd.solver.run import installation

    found = asyncio.run(installation(python))
    origin = "from --python or OPTMD_PYTHON" if python else "optmd's own"
    licence = [
        "size-limited" if found.size_limited else "no size limit",
        found.expires and f"expires {found.expires}",
        found.server and f"served by {found.server}",
        found.licence_file,
    ]
    solver = f"{found.solver} {found.version}"
    return (
        f"{solver}, on Python {found.python} ({found.interpreter}, {origin})\n"
        f"Licence: {', '.join(filter(None, licence))}. {found.advice}".rstrip()
    )


def _llm(choice: str) -> str:
    from optmd.data.disclosure import SHARE_SAMPLES, shares_samples
    from optmd.llm.choose import open_llm

    llm = open_llm(choice, lambda message: None)
    if llm is None:
        return "none. Rules, hovers and solving work; writing code does not."
    if llm.small:
        if not all(map(find_spec, ("llguidance", "torch", "transformers"))):
            raise OptmdError(
                f"{llm.name} needs optmd's `local` extra. Run `pip install '.[local]'` in "
                "optmd's folder, or choose another LLM with --llm or OPTMD_LLM."
            )
        return f"{llm.name}, on this machine. Its weights are downloaded on first use."
    # Only the host: an address may carry a password or a key.
    host = urlsplit(os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com").hostname
    key = "set" if os.environ.get("OPENAI_API_KEY") else "not set"
    seen = f"samples, as {SHARE_SAMPLES} is set" if shares_samples() else "only names and shape"
    return f"{llm.name} at {host}. OPENAI_API_KEY is {key}. Of data files it sees {seen}."
