"""The functions and methods that a tree may call. None of them has a side effect."""

import itertools
import math
import operator
import posixpath
import re
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from optmd import limits


class TooLarge(Exception):
    """A value would take more time or memory than the limits allow."""


class Unopened(NamedTuple):
    """The result of `open`: only a path, since only a loader reads the file."""

    path: Any


def bounded(items: Iterable[Any]) -> list[Any]:
    """The items as a list. Raises TooLarge if there are too many."""
    taken = list(itertools.islice(items, limits.MAX_EXPANSION + 1))
    if len(taken) > limits.MAX_EXPANSION:
        raise TooLarge
    return taken


def _listed(function: Callable[..., Iterable[Any]]) -> Callable[..., list[Any]]:
    return lambda *args, **keywords: bounded(function(*args, **keywords))


def _imported_late(module: str, name: str) -> Callable[[Any], Any]:
    return lambda values: getattr(import_module(module), name)(values)


def _range(*args: int) -> range:
    values = range(*args)
    if len(values) > limits.MAX_EXPANSION:
        raise TooLarge
    return values


def _product(*sets: Iterable[Any], repeat: int = 1) -> list[Any]:
    if repeat > limits.MAX_NESTING:
        raise TooLarge
    lists = [bounded(each) for each in sets]
    if math.prod(map(len, lists)) ** repeat > limits.MAX_EXPANSION:
        raise TooLarge
    return list(itertools.product(*lists, repeat=repeat))


def _choices(name: str, count: Callable[[int, int], int]) -> Callable[..., list[Any]]:
    """An itertools function that counts its results first: even a part can take a gigabyte."""

    def chosen(iterable: Iterable[Any], r: int | None = None) -> list[Any]:
        items = bounded(iterable)
        size = len(items) if r is None else r
        if size > limits.MAX_NESTING or count(len(items), size) > limits.MAX_EXPANSION:
            raise TooLarge
        return list(getattr(itertools, name)(items, r))

    return chosen


def refuse_slow_pattern(method: str, args: list[Any], keywords: dict[str, Any]) -> None:
    """Raises TooLarge for a regular expression, given to pandas, that may never finish."""
    if keywords.get("regex", method == "contains") or method == "split":
        pattern = repr([*args[:1], *keywords.values()])
        repeats = len(re.findall(r"[*+?]|\{[\d,]", pattern))
        if repeats > 2 or (repeats and "(" in pattern) or pattern.count("(") > 4:
            raise TooLarge


BUILTINS: dict[str, Callable[..., Any]] = {
    **{
        function.__name__: function
        for function in (abs, all, any, bool, dict, float, frozenset, int, len, list, max, min)
    },
    **{function.__name__: function for function in (round, set, sorted, str, sum, tuple)},
    **{function.__name__: _listed(function) for function in (enumerate, reversed, zip)},
    "range": _range,
    "open": lambda path, *_, **__: Unopened(path),
}

MATH = "ceil floor sqrt exp log log2 log10 sin cos tan asin acos atan atan2 hypot dist radians"
ON_DATA: dict[str, Callable[..., Any]] = {
    **BUILTINS,
    **{f"math.{name}": getattr(math, name) for name in [*MATH.split(), "pow", "fabs", "isnan"]},
    "itertools.product": _product,
    "itertools.combinations": _choices("combinations", math.comb),
    "itertools.permutations": _choices("permutations", math.perm),
    **{
        f"itertools.{name}": _listed(getattr(itertools, name))
        for name in ("pairwise", "chain", "accumulate")
    },
    "invert": operator.invert,
    **{
        f"numpy.{name}": _imported_late("numpy", name)
        for name in ("array", "sum", "sqrt", "ceil", "floor")
    },
    "gp.tuplelist": list,
    "gp.tupledict": dict,
    "pandas.DataFrame": _imported_late("pandas", "DataFrame"),
    # Paths stay relative to the script's folder.
    "__file__": lambda: "script.py",
    "pathlib.Path": PurePosixPath,
    "os.path.join": posixpath.join,
    "os.path.dirname": posixpath.dirname,
    "os.path.abspath": str,
}

NONLINEAR = ("cos", "exp", "log", "log2", "log10", "logistic", "sin", "sqrt", "square", "tan")
ON_VARIABLES = frozenset(
    [f"gp.{name}" for name in ("max_", "min_", "abs_", "and_", "or_", "norm")]
    + [f"nlfunc.{name}" for name in (*NONLINEAR, "tanh", "signpow")]
    + ["piecewise", "sos1", "sos2"]
)

LOADERS = frozenset(["pandas.read_csv", "pandas.read_excel", "json.load", "json.loads"])

PATH_METHODS: dict[str, Callable[..., Any]] = {
    "resolve": lambda path: path,
    "absolute": lambda path: path,
    "with_name": PurePosixPath.with_name,
    "open": BUILTINS["open"],
    "read_text": BUILTINS["open"],
    "read_bytes": BUILTINS["open"],
}

# Nothing here takes a function or its name, as pandas' `apply` and `agg` do.
METHODS = frozenset(
    """keys values items get copy index count union intersection difference select sum prod
    strip lower upper casefold title startswith endswith split replace removeprefix removesuffix
    to_dict tolist to_list set_index reset_index unique astype stack melt pivot groupby dropna
    fillna rename drop drop_duplicates sort_values isin notna isna contains squeeze transpose
    min max mean first item iterrows assign convert_dtypes eq""".split()  # noqa: SIM905
).union(PATH_METHODS)
ATTRIBUTES = frozenset(
    ["index", "columns", "loc", "iloc", "at", "str", "T", "shape", "values", "parent"]
)
