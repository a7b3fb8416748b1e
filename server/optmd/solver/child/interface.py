"""How a solver's folder describes itself, talks to optmd, and refuses a job."""

import threading
from collections.abc import Callable, Mapping
from typing import NamedTuple

from optmd.solver.child.results import ChildMessage


class SolverInfo(NamedTuple):
    """Facts about a solver that optmd can read without importing the solver's package."""

    title: str  # Its name in sentences.
    check_installed: Callable[[], None]  # Runs in the child, and raises NotInstalled.
    parameters: tuple[str, ...] = ()  # The settings that `solver:` in the front matter may give.
    environment: tuple[str, ...] = ()  # Patterns for the environment variables that it needs.
    licence_variable: str = ""  # The environment variable that names its licence file.
    size_limit_advice: str = ""  # What to do when the licence does not cover the model.
    export_headers: Mapping[str, str] = {}  # By suffix, a pattern for a model file's first line.


class Parent(NamedTuple):
    """The child's connection to optmd."""

    send: Callable[[ChildMessage], None]
    stop: threading.Event  # Set when the user asks for the best plan so far.


class NotInstalled(Exception):
    """The solver or its licence is missing. The message follows the interpreter's path."""


class BadRequest(BaseException):
    """An option does not fit the model. Not an Exception, so that a script cannot catch it."""
