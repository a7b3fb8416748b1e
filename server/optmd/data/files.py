"""The data files of one pair: kept inside the workspace, and read once for each version."""

import io
import json
import os
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from optmd.data.sheet import Sheet, read_cells, read_csv_text
from optmd.errors import OptmdError
from optmd.limits import MAX_DATA_FILE_BYTES
from optmd.problem.document import FileMention, Problem

T = TypeVar("T")

# None of these runs code, reaches the network or unpacks an archive.
_SHARED_OPTIONS = """decimal dtype header index_col keep_default_na na_filter na_values names nrows
    parse_dates skipfooter skiprows thousands usecols comment true_values false_values"""
_OPTIONS = {
    "pandas.read_csv": {
        *_SHARED_OPTIONS.split(),
        *("sep", "delimiter", "encoding", "engine", "quotechar", "low_memory", "float_precision"),
        *("skipinitialspace", "skip_blank_lines", "dayfirst"),
    },
    "pandas.read_excel": {*_SHARED_OPTIONS.split(), "sheet_name", "engine"},
    "json.load": {"encoding"},
}
_SUFFIXES = {
    "pandas.read_csv": (".csv", ".tsv", ".txt"),
    "pandas.read_excel": (".xlsx", ".xlsm"),
    "json.load": (".json",),
    "import": (".py",),
}
DATA_SUFFIXES = tuple(suffix for suffixes in _SUFFIXES.values() for suffix in suffixes)
WORKBOOK_SUFFIXES = _SUFFIXES["pandas.read_excel"]
_OUTPUT = re.compile(r"\b(?:save|write|export|output|put|send)\b[^.;:]*\Z", re.IGNORECASE)
_asked: defaultdict[Path, set[str]] = defaultdict(set)


class FileVersion(NamedTuple):
    path: Path
    modified: int
    size: int
    unsaved: str | None = None  # The editor's text, where it is not what is saved.


@dataclass(frozen=True)
class DataFiles:
    """Reads data files; also serves as the evaluator's `load`.

    Paths count from the script's folder.
    """

    folder: Path
    root: Path
    problem_folder: Path | None = None
    stand_ins: tuple[tuple[str, Path], ...] = ()  # For a what-if: another file, by a file's name.
    unsaved: Mapping[Path, str] = field(default_factory=dict, compare=False)  # By real path.

    def __call__(self, function: str, path: str, options: Mapping[str, Any]) -> Any:
        """The result of the script's own call. It is shared, so callers must not change it."""
        if refused := sorted(set(options) - _OPTIONS[function]):
            raise OptmdError(f"optmd does not read {path} with the option `{refused[0]}`.")
        separator = options.get("sep", options.get("delimiter", ",")) or ","
        if len(separator) > 1 and separator not in (r"\s+", r"\t"):
            raise OptmdError(f"optmd does not read {path} with a pattern as its separator.")
        if options.get("engine") not in (None, "c", "python", "openpyxl"):
            raise OptmdError(f"optmd does not read {path} with the engine {options['engine']}.")
        key = (function, repr(sorted(options.items())))
        return self._read(function, path, key, lambda file: _load(function, file, options))

    def sheet(self, path: str, options: Mapping[str, Any] | None = None) -> Sheet:
        """The table in a CSV file or workbook. `options` may give sheet, encoding and decimal."""
        name, given = Path(path).name, options or {}
        if path.lower().endswith(WORKBOOK_SUFFIXES):
            wanted = given.get("sheet_name", 0)
            sheets = self.worksheets(path)
            title = dict(enumerate(sheets)).get(wanted, str(wanted))
            if title not in sheets:
                raise OptmdError(f'{name} has no sheet "{wanted}". It has {", ".join(sheets)}.')
            label = f'{name}, sheet "{title}"' if len(sheets) > 1 else name
            return self._read(
                "pandas.read_excel", path, label, lambda _: read_cells(label, sheets[title])
            )
        encoding, decimal = given.get("encoding") or "utf-8", given.get("decimal")

        def read(file: FileVersion) -> Sheet:
            text = file.path.read_bytes().decode(encoding) if file.unsaved is None else file.unsaved
            return read_csv_text(name, text.removeprefix("\ufeff"), decimal)

        return self._read("pandas.read_csv", path, (encoding, decimal), read)

    def worksheets(self, path: str) -> Mapping[str, list[list[Any]]]:
        return self._read("pandas.read_excel", path, "cells", _worksheets)

    def source(self, path: str, read: Callable[[bytes], T]) -> T:
        """The result of `read` on a Python file that the script imports."""
        return self._read("import", path, read, lambda file: read(file.path.read_bytes()))

    def has(self, path: str) -> bool:
        return (self.folder / path).exists()

    def from_problem(self, path: str) -> str:
        """The script's path to a file that the problem names."""
        target = (self.problem_folder or self.folder) / path.replace("\\", "/")
        return Path(os.path.relpath(target, self.folder)).as_posix()

    @property
    def version(self) -> Hashable:
        """A key that changes with any file that has been asked for from this folder."""
        versions: list[Hashable] = [self]
        for path in sorted(_asked[self.folder]):
            with suppress(OptmdError):
                versions.append(self._version(path))
        return tuple(versions)

    def _version(self, path: str) -> FileVersion:
        try:
            chosen = dict(self.stand_ins).get(Path(path).name)
            file = (chosen or self.folder / path).resolve()
            if not chosen and ("://" in path or not file.is_relative_to(self.root.resolve())):
                raise OptmdError(f"{path} is outside the workspace. Put it beside the problem.")
            if (text := self.unsaved.get(file)) is not None:
                return FileVersion(file, 0, len(text), text)
            if file.is_file():
                status = file.stat()
                return FileVersion(file, status.st_mtime_ns, status.st_size)
            siblings = os.listdir(file.parent) if file.parent.is_dir() else []
        except (OSError, ValueError, RuntimeError) as error:
            raise OptmdError(f"{path} cannot be opened: {error}.") from None
        twins = (name for name in siblings if name.lower() == file.name.lower())
        twin = next((name for name in twins if name != file.name), None)
        remedy = (
            f"There is a {twin}: match its letter case." if twin else "Add it, or fix its name."
        )
        raise OptmdError(f"There is no file {path}. {remedy}")

    def _read(self, function: str, path: str, key: Hashable, read: Callable[[FileVersion], T]) -> T:
        _asked[self.folder].add(path)
        version = self._version(path)
        if version.path.suffix.lower() not in _SUFFIXES[function]:
            raise OptmdError(f"{path} is not a {' or '.join(_SUFFIXES[function])} file.")
        results = _results(version)
        if key not in results:
            try:
                results[key] = _guarded(path, version, read)
            except OptmdError as error:
                results[key] = error
        if isinstance(results[key], OptmdError):
            raise OptmdError(*results[key].args)
        result: T = results[key]
        return result


def inputs_of(problem: Problem, files: DataFiles) -> list[FileMention]:
    """The first mention of each file, except one that the answer is to be written to."""
    first = {mention.path: mention for mention in reversed(problem.files)}
    return [
        mention
        for mention in problem.files
        if first[mention.path] is mention
        and (
            files.has(files.from_problem(mention.path))
            or not _OUTPUT.search(
                problem.visible, max(mention.span.start - 80, 0), mention.span.start
            )
        )
    ]


def _results(version: FileVersion) -> dict[Hashable, Any]:
    """The cache for one version of a file.

    Failures are kept too: a large broken file must not be read again at each keystroke.
    """
    latest = _latest(version.path)
    if version not in latest:
        latest.clear()
    return latest.setdefault(version, {})


@lru_cache(maxsize=64)
def _latest(path: Path) -> dict[FileVersion, dict[Hashable, Any]]:
    return {}


def refuse_if_too_large(file: Path, name: str) -> None:
    """Raises OptmdError for a data file over the limit. A workbook counts as unpacked."""
    size = 0
    if file.suffix.lower() in DATA_SUFFIXES and os.path.isfile(file):
        # Whoever reads a damaged file reports it.
        with suppress(OSError, zipfile.BadZipFile):
            size = file.stat().st_size
            with zipfile.ZipFile(file) as archive:
                size = sum(member.file_size for member in archive.infolist())
    if size > MAX_DATA_FILE_BYTES:
        raise OptmdError(
            f"{name} holds {size:,} bytes, and the limit is {MAX_DATA_FILE_BYTES:,}. "
            "Export only the rows and columns that the problem needs."
        )


def _guarded(path: str, version: FileVersion, read: Callable[[FileVersion], T]) -> T:
    """The result of `read`, with any failure turned into an OptmdError that gives a remedy."""
    try:
        refuse_if_too_large(version.path, path)
        is_workbook = version.path.suffix.lower() in WORKBOOK_SUFFIXES
        if is_workbook and not zipfile.is_zipfile(version.path):
            raise OptmdError(f"{path} is empty, locked or not a workbook. Save it as .xlsx again.")
        with warnings.catch_warnings(action="ignore"):
            return read(version)
    except OptmdError:
        raise
    except UnicodeError:
        form = "UTF-8" if version.path.suffix.lower() == ".json" else '"CSV UTF-8"'
        raise OptmdError(f"{path} is not UTF-8 text. Save it as {form}.") from None
    except json.JSONDecodeError as error:
        raise OptmdError(f"{path}, line {error.lineno} is not valid JSON: {error.msg}.") from None
    except Exception as error:
        # pandas, openpyxl and the XML parser each have errors of their own for a damaged file.
        raise OptmdError(f"{path} cannot be read: {str(error).strip().rstrip('.')}.") from None


def _load(function: str, file: FileVersion, options: Mapping[str, Any]) -> Any:
    if function == "json.load":
        return json.loads(file.path.read_bytes() if file.unsaved is None else file.unsaved)
    import pandas

    source = file.path if file.unsaved is None else io.StringIO(file.unsaved)
    return getattr(pandas, function.removeprefix("pandas."))(source, **options)


def _worksheets(file: FileVersion) -> dict[str, list[list[Any]]]:
    import pandas

    frames = pandas.read_excel(
        file.path, sheet_name=None, header=None, dtype=object, na_filter=False
    )
    return {title: frame.fillna("#ERROR").to_numpy().tolist() for title, frame in frames.items()}
