"""Keeps one rule's failure from blanking the others."""

import logging
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from optmd.algebra.evaluate import EvaluationError
from optmd.errors import OptmdError

Item = TypeVar("Item")
log = logging.getLogger("optmd.checks")


def guarded(rule: Callable[..., Iterable[Item]], *arguments: Any) -> list[Item]:
    """What the rule gave before it failed."""
    found: list[Item] = []
    try:
        found.extend(rule(*arguments))
    except (EvaluationError, OptmdError):
        pass  # Rules of their own report code that would raise and data that will not load.
    except (RecursionError, OverflowError):
        pass  # Hundreds of definitions each built on the last, or a number that no float holds.
    except Exception:
        log.exception("A rule in %s failed.", rule.__module__)
    return found
