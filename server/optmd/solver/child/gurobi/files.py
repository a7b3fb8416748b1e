"""Reports each file that the script opens, and gives it the editor's unsaved text of a file."""

import builtins
import io
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

import gurobipy as gp

from optmd.solver.child.interface import Parent

# Python's own files, optmd's, and the system's.
NOT_INPUTS = tuple(
    os.path.join(folder, "")
    for folder in (Path(os.__file__).parent, Path(__file__).parents[3], "/proc", "/sys", "/dev")
)
PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
WRITES = os.O_WRONLY | os.O_RDWR
DISCARDS_CONTENT = os.O_WRONLY | os.O_TRUNC | os.O_EXCL


def _users_path(file: Any) -> str | None:
    """The file's absolute path. None for a descriptor, or a part of Python or of a package."""
    if not isinstance(file, str | bytes | os.PathLike):
        return None
    path = os.path.abspath(os.fsdecode(file))
    is_library = path.startswith(NOT_INPUTS) or PACKAGE_FOLDERS & set(path.split(os.sep))
    return None if is_library or "\0" in path else path


class FileMonitor:
    def __init__(self, unsaved: Mapping[str, str], parent: Parent) -> None:
        self._unsaved = {_identity(path): text for path, text in unsaved.items()}
        self._parent = parent
        self._reported: set[tuple[str, str]] = set()

    def install(self) -> None:
        sys.addaudithook(self._audit)
        get_code = SourceFileLoader.get_code

        def from_source(loader: SourceFileLoader, name: str) -> Any:
            # The user's own modules are inputs too, and leave no __pycache__ behind.
            if not _users_path(loader.path):
                return get_code(loader, name)
            with open(loader.path, "rb") as file:
                return loader.source_to_code(file.read(), loader.path)

        SourceFileLoader.get_code = from_source  # type: ignore[method-assign, assignment]
        if self._unsaved:
            builtins.open = io.open = _Open(self._unsaved_text)
        # Gurobi opens its files without Python.
        self._report(os.path.abspath("gurobi.env"), "read")
        for owner, name in ((gp, "read"), (gp, "readParams"), (gp.Model, "read")):
            self._report_calls(owner, name, "read")
        self._report_calls(gp.Model, "write", "written")

    def _report_calls(self, owner: Any, name: str, how: str) -> None:
        call = getattr(owner, name)

        def reported(*args: Any, **keywords: Any) -> Any:
            for path in filter(None, map(_users_path, [*args, *keywords.values()])):
                self._report(path, how)
            return call(*args, **keywords)

        setattr(owner, name, reported)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (path := _users_path(arguments[0])):
            if not arguments[2] & DISCARDS_CONTENT:
                self._report(path, "read")
            if arguments[2] & WRITES:
                self._report(path, "written")
            if arguments[2] & DISCARDS_CONTENT:
                self._unsaved.pop(_identity(path), None)
        elif event == "sqlite3.connect" and (path := _users_path(arguments[0])):
            self._report(path, "read")
        elif event in ("os.listdir", "os.scandir") and (path := _users_path(arguments[0] or ".")):
            is_import = "importlib" in sys._getframe(1).f_code.co_filename
            if not is_import:
                self._report(path, "listed")

    def _unsaved_text(self, file: Any) -> str | None:
        path = _users_path(file)
        if path is None or _identity(path) not in self._unsaved:
            return None
        self._report(path, "unsaved")
        return self._unsaved[_identity(path)]

    def _report(self, path: str, how: str) -> None:
        if (path, how) not in self._reported:
            self._reported.add((path, how))
            modified = None
            with suppress(OSError):
                modified = os.stat(path).st_mtime_ns
            self._parent.send({"file": {"path": path, "how": how, "modified": modified}})


class _Open:
    """Stands in for `open`. Not a function, which would become a method where a class stores it."""

    def __init__(self, unsaved_text: Callable[[Any], str | None]) -> None:
        self._open = open
        self._unsaved_text = unsaved_text

    def __call__(self, file: Any, mode: str = "r", *args: Any, **keywords: Any) -> Any:
        text = self._unsaved_text(file) if set(mode) <= set("rtb") else None
        if text is None:
            return self._open(file, mode, *args, **keywords)
        content = io.BytesIO(text.encode())
        content.name = os.fspath(file)
        if "b" in mode:
            return content
        newline = args[3] if len(args) > 3 else keywords.get("newline")
        return io.TextIOWrapper(content, "utf-8", newline=newline)


def _identity(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))
