"""Results that belong to one version of a pair, a problem or an evaluator, and die with it."""

import weakref
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Generic, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Owner = TypeVar("Owner")


def cached_on_owner(compute: Function) -> Function:
    """Stores each result on the first argument, its owner, keyed by the other arguments.

    A result must not refer to its owner, except through a `WeakAttribute`. That would be a cycle,
    and the owner's data would wait for a full garbage collection, which the server makes rare.
    """

    @wraps(compute)
    def cached(owner: object, *arguments: Hashable) -> Any:
        # Through `vars`, as `cached_property` does, since owners are frozen.
        results = vars(owner).setdefault("_cached_results", {})
        key = compute, arguments
        if key not in results:
            # Threads share a problem, and must all get the same result.
            return results.setdefault(key, compute(owner, *arguments))
        return results[key]

    return cast(Function, cached)


class StandIn:
    """Takes an owner's place, to log what is read from it. See `checks/memo.py`."""

    ask: Callable[..., Any]  # Calls a function on the real owner, and logs the answer.


def query(compute: Function) -> Function:
    """As `cached_on_owner`, but on a stand-in it runs on the real owner and its answer is logged.

    For a small answer drawn from much of the owner, such as the names that nothing uses.
    """
    cached = cached_on_owner(compute)

    @wraps(compute)
    def ask(owner: object, *arguments: Hashable) -> Any:
        if isinstance(owner, StandIn):
            return owner.ask(cached, *arguments)
        return cached(owner, *arguments)

    return cast(Function, ask)


class WeakAttribute(Generic[Owner]):
    """An attribute that does not keep its value alive: how a cached result refers to its owner."""

    def __set_name__(self, cls: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: object, value: Owner) -> None:
        vars(instance)[self._name] = weakref.ref(value)

    def __get__(self, instance: object, cls: type | None = None) -> Owner:
        value: Owner | None = vars(instance)[self._name]()
        if value is None:
            raise ReferenceError(f"This result has outlived its {self._name}.")
        return value
