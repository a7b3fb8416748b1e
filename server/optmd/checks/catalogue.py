"""The rules, and the page that explains each finding.

A module of `exact/`, `data/` or `wording/` is a rule if it defines either of these:

    check_anchor(pair, anchor) -> Iterable[Finding]   runs again only when what it read has changed
    check_pair(pair) -> Iterable[Finding]             runs at every keystroke

`KINDS` keeps `check_anchor` to some kinds of anchor.
"""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

_HERE = Path(__file__).parent
_FOLDERS = ("exact", "data", "wording")


@cache
def pages() -> Mapping[str, Path]:
    """The Markdown page of each finding, by its code."""
    return {path.stem: path for path in sorted((_HERE / "pages").glob("*.md"))}


@cache
def rules_with(entry: str) -> tuple[ModuleType, ...]:
    """In the order of their names, whatever their folders."""
    found = sorted(
        (module.name, folder)
        for folder in _FOLDERS
        for module in pkgutil.iter_modules([str(_HERE / folder)])
    )
    modules = (import_module(f"{__package__}.{folder}.{name}") for name, folder in found)
    return tuple(module for module in modules if hasattr(module, entry))
