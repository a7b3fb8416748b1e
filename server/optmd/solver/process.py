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
from typing import Any

from optmd.errors import OptmdError

LAUNCHER = Path(__file__).parent / "child" / "launch.py"
LOG_BYTES = 64 * 1024
SECONDS_TO_EXIT = 2.0
# Only what Python, Gurobi's licences and its servers need. No list of secrets would be complete.
INHERITED = re.compile(
    r"PATH|PATHEXT|HOME|USER|USERNAME|LOGNAME|LANG|LANGUAGE|LC_\w+|TZ|TMP|TEMP|TMPDIR"
    r"|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|USERPROFILE|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA"
    r"|PROGRAMDATA|PROCESSOR_\w+|XDG_\w+|(DY)?LD_LIBRARY_PATH|PYTHON[A-Z\d]+|PYENV_\w+|VIRTUAL_ENV"
    r"|CONDA_PREFIX|(OMP|MKL|OPENBLAS)_NUM_THREADS|GRB_\w+|GUROBI_\w+|(HTTPS?|NO|ALL)_PROXY"
    r"|SSL_CERT_(FILE|DIR)",
    re.IGNORECASE,
)


class SolverUnavailable(OptmdError):
    """The interpreter, gurobipy or the licence is missing."""


def find_interpreter(choice: str | None) -> str:
    """A path or a command, as the user typed it; optmd's own interpreter for none."""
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
    # CI systems give an empty value for a secret that is not set.
    if (licence := inherited.pop("GRB_LICENSE_FILE", "")).strip():
        inherited["GRB_LICENSE_FILE"] = os.path.abspath(licence)
    # A plot must not hold the script up by waiting for its window to be closed.
    settings = {"PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1", "MPLBACKEND": "Agg"}
    return inherited | settings


async def perform(
    job: Mapping[str, Any],
    python: str | None,
    folder: Path,
    listen: Callable[[dict[str, Any]], None] = lambda message: None,
    log: bytearray | None = None,
    stop: asyncio.Event | None = None,
) -> dict[str, Any]:
    """The job's result. However this ends, cancelled too, the process and its own are dead.

    Setting `stop` asks for the result so far. If optmd itself is killed, the process removes the
    folder that the job names as "scratch".
    """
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
    stopping = asyncio.create_task(_pass_on(stop or asyncio.Event(), child.stdin))
    try:
        child.stdin.write(json.dumps(job).encode() + b"\n")
        result = await _result(child.stdout, listen)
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
    if result is None:
        last_words = log.decode(errors="replace").strip().rpartition("\n")[2][-300:]
        raise SolverUnavailable(
            f"{interpreter} ended without an answer (exit code {child.returncode}). Check that it "
            f"is Python and has enough memory. It last printed: {last_words or 'nothing'}"
        )
    if "unfit" in result:
        raise SolverUnavailable(f"{interpreter} {result['unfit']}")
    if "refused" in result:
        raise OptmdError(result["refused"])
    return result


async def _result(
    replies: asyncio.StreamReader, listen: Callable[[dict[str, Any]], None]
) -> dict[str, Any] | None:
    async for line in replies:
        try:
            message = json.loads(line)
        except ValueError:
            message = None
        if not isinstance(message, dict):
            continue  # A wrapper around the interpreter may print before ours takes over.
        if "result" in message:
            return dict(message["result"])
        listen(message)
    return None


async def _pass_on(stop: asyncio.Event, requests: asyncio.StreamWriter) -> None:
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
