"""Starts the solver's process, talks to it, and kills it."""

import asyncio
import contextlib
import json
import os
import re
import shutil
import signal
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, cast

from optmd.errors import OptmdError
from optmd.solver.child.results import ChildMessage
from optmd.solver.solvers import SOLVERS

LAUNCHER = Path(__file__).parent / "child" / "launch.py"
LOG_BYTES = 64 * 1024
SECONDS_TO_EXIT = 2.0
# Only what Python and a licence server need. No list of secrets would be complete.
INHERITED = re.compile(
    r"PATH|PATHEXT|HOME|USER|USERNAME|LOGNAME|LANG|LANGUAGE|LC_\w+|TZ|TMP|TEMP|TMPDIR"
    r"|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|USERPROFILE|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA"
    r"|PROGRAMDATA|PROCESSOR_\w+|XDG_\w+|(DY)?LD_LIBRARY_PATH|PYTHON[A-Z\d]+|PYENV_\w+|VIRTUAL_ENV"
    r"|CONDA_PREFIX|(OMP|MKL|OPENBLAS)_NUM_THREADS|(HTTPS?|NO|ALL)_PROXY|SSL_CERT_(FILE|DIR)"
    + "".join(f"|{pattern}" for solver in SOLVERS.values() for pattern in solver.environment),
    re.IGNORECASE,
)


class SolverUnavailable(OptmdError):
    """The interpreter, the solver or its licence is missing."""


def find_interpreter(choice: str | None) -> str:
    """The path of the Python that the user chose, or of optmd's own if they chose none."""
    if not choice:
        return sys.executable
    found = shutil.which(os.path.expanduser(choice))
    if not found:
        raise SolverUnavailable(
            f"There is no Python at {choice}. Name the interpreter itself, such as "
            ".venv/bin/python, or none to use optmd's own."
        )
    # Not resolved: a virtual environment's interpreter is a link out of it.
    return os.path.abspath(found)


def child_environment(environment: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in environment.items() if INHERITED.fullmatch(name)}
    for variable in (solver.licence_variable for solver in SOLVERS.values()):
        # CI systems give an empty value for a secret that is not set.
        if (licence := inherited.pop(variable, "")).strip():
            inherited[variable] = os.path.abspath(licence)
    # A plot must not hold the script up by waiting for its window to be closed.
    settings = {"PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1", "MPLBACKEND": "Agg"}
    return inherited | settings


async def perform(
    solver: str,
    task: Literal["solve", "compare", "licence"],
    job: object,
    python: str | None,
    folder: Path,
    scratch: Path | None = None,
    listen: Callable[[ChildMessage], None] = lambda message: None,
    log: bytearray | None = None,
    stop: asyncio.Event | None = None,
) -> Any:
    """Runs a job of `child/jobs.py` in the folder, and returns its result.

    However this ends, even by cancellation, the process and its children are dead. Setting `stop`
    asks for the result so far. If optmd itself is killed, the process removes `scratch`.
    """
    request = {"solver": solver, "task": task, "job": job, "scratch": scratch and str(scratch)}
    interpreter = find_interpreter(python)
    log = bytearray() if log is None else log
    try:
        child = await asyncio.create_subprocess_exec(
            interpreter,
            LAUNCHER,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            cwd=folder,
            env=child_environment(os.environ),
            start_new_session=True,
            limit=sys.maxsize,
        )
    except OSError as error:
        raise SolverUnavailable(f"{interpreter} does not start: {error.strerror}.") from error
    assert child.stdin and child.stdout and child.stderr
    logging = asyncio.create_task(_keep_tail(child.stderr, log))
    stopping = asyncio.create_task(_forward_stop(stop or asyncio.Event(), child.stdin))
    try:
        child.stdin.write(json.dumps(request).encode() + b"\n")
        last = await _last_message(child.stdout, listen)
        # Time to flush the files that the script left open, unless the user is waiting.
        await asyncio.wait(
            [logging, stopping], timeout=SECONDS_TO_EXIT, return_when=asyncio.FIRST_COMPLETED
        )
    finally:
        _kill(child)
        logging.cancel()
        stopping.cancel()
        child.stdin.close()
        await child.wait()
    if last is None:
        last_line = log.decode(errors="replace").strip().rpartition("\n")[2][-300:]
        raise SolverUnavailable(
            f"{interpreter} ended without an answer (exit code {child.returncode}). Check that it "
            f"is Python and has enough memory. It last printed: {last_line or 'nothing'}"
        )
    if "not_installed" in last:
        raise SolverUnavailable(f"{interpreter} {last['not_installed']}")
    if "bad_request" in last:
        raise OptmdError(last["bad_request"])
    return last["result"]


async def _last_message(
    replies: asyncio.StreamReader, listen: Callable[[ChildMessage], None]
) -> ChildMessage | None:
    async for line in replies:
        try:
            message = json.loads(line)
        except ValueError:
            message = None
        if not isinstance(message, dict):
            continue  # A wrapper around the interpreter may print before ours takes over.
        if message.keys() & {"result", "not_installed", "bad_request"}:
            return cast(ChildMessage, message)
        listen(cast(ChildMessage, message))
    return None


async def _forward_stop(stop: asyncio.Event, requests: asyncio.StreamWriter) -> None:
    await stop.wait()
    requests.write(b"\n")


async def _keep_tail(stream: asyncio.StreamReader, log: bytearray) -> None:
    while chunk := await stream.read(LOG_BYTES):
        log += chunk
        del log[:-LOG_BYTES]


def _kill(child: asyncio.subprocess.Process) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)
