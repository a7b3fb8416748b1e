"""Describes the solver and the LLM in use, or raises why one would fail. No LLM is contacted."""

import os
from importlib.util import find_spec
from urllib.parse import urlsplit

from optmd.api.blocking import run_blocking
from optmd.api.settings import Settings
from optmd.data.disclosure import SHARE_SAMPLES, shares_samples
from optmd.errors import OptmdError
from optmd.solver.run import installation


def describe_solver(settings: Settings) -> str:
    found = run_blocking(installation(settings.python))
    origin = "from --python or OPTMD_PYTHON" if settings.python else "optmd's own"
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


def describe_llm(settings: Settings) -> str:
    llm = settings.opened_llm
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
