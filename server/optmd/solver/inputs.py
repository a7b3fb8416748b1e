"""Tracks the files that an answer depends on, so that a change to one makes it stale."""

import ast
import os
import warnings
from collections.abc import Iterable, Mapping
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from optmd.data.files import DATA_SUFFIXES, DataFiles, refuse_if_too_large
from optmd.limits import MAX_DATA_FILE_BYTES
from optmd.link.anchors import Pair
from optmd.solver.child.results import FileAccess

LONGEST_PATH = 260
CHANGED_MEANWHILE = "changed"  # Equals no file's digest.


def digest_of(path: Path, unsaved: Mapping[Path, str] | None = None) -> str:
    """A digest of the file with any unsaved text, or of a folder's names. Empty if missing."""
    try:
        if unsaved and (text := unsaved.get(path.resolve())) is not None:
            return digest_of_text(text)
        if path.is_dir():
            names = (name for name in os.listdir(path) if not name.startswith((".", "~$")))
            return digest_of_text(repr(sorted(names)))
        if not path.is_file():
            return ""
        status = path.stat()
        return _digest_of_file(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except (OSError, RuntimeError):
        return ""


@lru_cache(maxsize=32)
def digest_of_text(text: str) -> str:
    return _digest(text.encode(errors="replace"))


@lru_cache(maxsize=4096)
def _digest_of_file(path: Path, size: int, modified: int, changed: int) -> str:
    return f"{size} {modified}" if size > MAX_DATA_FILE_BYTES else _digest(path.read_bytes())


def _digest(content: bytes) -> str:
    """Ignores a byte-order mark and line ends, in which an editor's text differs from its file."""
    return sha256(content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")).hexdigest()


def file_names_in(script_text: str) -> set[str]:
    """Each string in the script that looks like a file's name or path."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = ast.walk(ast.parse(script_text))
    except (SyntaxError, ValueError, RecursionError):
        return set()
    strings = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    return {
        text
        for text in strings
        if len(text) < LONGEST_PATH and text.isprintable() and Path(text).suffix[1:].isalnum()
    }


def files_named(pair: Pair, script_path: Path) -> set[Path]:
    """The files that the problem or script names, as a library may read them without Python."""
    names = file_names_in(pair.script.text)
    if isinstance(load := pair.evaluator.load, DataFiles):
        names |= {load.from_problem(mention.path) for mention in pair.problem.files}
    paths = {Path(os.path.abspath(script_path.parent / name)) for name in names}
    return {path for path in paths if path.suffix.lower() in DATA_SUFFIXES or os.path.isfile(path)}


class Inputs:
    """Collects the files that one run of a script reads."""

    def __init__(self, named: Iterable[Path], unsaved: Mapping[Path, str]) -> None:
        self._named = {path: _modified(path) for path in named}
        self._unsaved = unsaved
        # By how each file was opened, the time at which it had last been changed.
        self._opened: dict[Path, dict[str, int | None]] = {}

    def note(self, access: FileAccess) -> None:
        """Records the access. Raises OptmdError for a data file that is too large."""
        path, how = Path(access["path"]), access["how"]
        ways = self._opened.setdefault(path, {})
        if how == "read" and "written" in ways:
            return  # The script reads back what it wrote.
        ways[how] = access["modified"]
        if how == "read":
            refuse_if_too_large(path, path.name)

    def digests(self) -> dict[str, str]:
        """The digest of each input, by its path."""
        found = {
            path: digest_of(path)
            for path, modified in self._named.items()
            # One that changed during the run is an output, such as the solver's log.
            if path not in self._opened and modified == _modified(path)
        }
        for path, ways in self._opened.items():
            if "read" in ways:
                is_as_read = "written" in ways or ways["read"] == _modified(path) or path.is_dir()
                found[path] = digest_of(path) if is_as_read else CHANGED_MEANWHILE
            elif ways.keys() - {"written"}:
                found[path] = digest_of(path, self._unsaved)
        return {str(path): digest for path, digest in found.items()}


def _modified(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None
