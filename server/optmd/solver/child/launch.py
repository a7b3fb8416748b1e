"""Run as a file: reads one job from stdin and writes its messages to stdout, one JSON a line.

A further byte on stdin asks it to stop early. The end of stdin means that optmd is gone.
"""

import importlib
import json
import os
import shutil
import signal
import sys
import threading
import types
from contextlib import suppress
from typing import Any, TextIO

OLDEST_PYTHON = (3, 10)
# A solver's folder has `installation.py` and a module for each task, which are found by name.
SOLVER = "optmd.solver.child.gurobi"


def main() -> None:
    # The script's prints and Gurobi's log go to stderr, and `input()` finds nothing to read.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    sending = threading.Lock()

    def send(message: "dict[str, Any]") -> None:
        # If optmd is gone, the thread below ends this process.
        with sending, suppress(OSError):
            replies.write(json.dumps(message) + "\n")
            replies.flush()

    job = json.loads(requests.readline())
    job["stop"] = threading.Event()
    threading.Thread(target=_follow_parent, args=(requests, job), daemon=True).start()
    _find_own_package()
    obstacle = _obstacle()
    if obstacle:
        result = {"unfit": obstacle}
    else:
        result = importlib.import_module(f"{SOLVER}.{job['task']}").perform(job, send)
    send({"result": result})


def _follow_parent(requests: TextIO, job: "dict[str, Any]") -> None:
    # The raw descriptor, since a thread inside a buffered read would stall the interpreter's exit.
    while os.read(requests.fileno(), 1):
        job["stop"].set()
    if job.get("scratch"):
        shutil.rmtree(job["scratch"], ignore_errors=True)
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def _find_own_package() -> None:
    """Makes this package importable without putting optmd's dependencies on the user's path."""
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]
    package = types.ModuleType("optmd")
    package.__path__ = [os.path.dirname(os.path.dirname(here))]
    sys.modules["optmd"] = package


def _obstacle() -> str:
    if sys.version_info < OLDEST_PYTHON:
        return "is older than Python 3.10. Choose a newer interpreter."
    obstacle: str = importlib.import_module(f"{SOLVER}.installation").obstacle()
    return obstacle


if __name__ == "__main__":
    main()
