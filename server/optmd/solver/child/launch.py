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
from typing import TextIO

OLDEST_PYTHON = (3, 10)


def main() -> None:
    # The script's prints and the solver's log go to stderr, and `input()` finds nothing to read.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    sending = threading.Lock()

    def send(message: object) -> None:
        # If optmd is gone, the thread below ends this process.
        with sending, suppress(OSError):
            replies.write(json.dumps(message) + "\n")
            replies.flush()

    request = json.loads(requests.readline())
    stop = threading.Event()
    arguments = requests, stop, request["scratch"]
    threading.Thread(target=_follow_parent, args=arguments, daemon=True).start()
    if sys.version_info < OLDEST_PYTHON:
        send({"not_installed": "is older than Python 3.10. Choose a newer interpreter."})
        return
    _find_own_package()
    from optmd.solver.child.interface import BadRequest, NotInstalled, Parent

    folder = f"optmd.solver.child.{request['solver']}"
    try:
        importlib.import_module(folder).SOLVER.check_installed()
        task = importlib.import_module(f"{folder}.{request['task']}")
        send({"result": task.perform(request["job"], Parent(send, stop))})
    except NotInstalled as error:
        send({"not_installed": str(error)})
    except BadRequest as error:
        send({"bad_request": str(error)})


def _follow_parent(requests: TextIO, stop: threading.Event, scratch: "str | None") -> None:
    # The raw descriptor, since a thread inside a buffered read would stall the interpreter's exit.
    while os.read(requests.fileno(), 1):
        stop.set()
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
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


if __name__ == "__main__":
    main()
