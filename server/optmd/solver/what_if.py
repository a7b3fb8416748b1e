"""Reads the user's "what if": other values for parameters, and other data files."""

import ast
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from optmd.algebra.tree import Const, Define, Name, walk
from optmd.data.files import DATA_SUFFIXES, DataFiles
from optmd.errors import OptmdError
from optmd.language.lists import listing
from optmd.language.quantities import quantities_in
from optmd.script.document import Script
from optmd.solver.run import Override

SETTING = re.compile(r"\s*(\w+)\s*((?:\[[^\]]*\]\s*)*|\.[^=]+)=(.+)", re.DOTALL)


def read_what_if(
    script: Script, folder: Path, settings: Sequence[str], data: Sequence[str]
) -> tuple[tuple[Override, ...], dict[str, Path]]:
    """The overrides and stand-in files for `--set` and `--data`. `folder` is the script's.

    A setting comes after a file's values, and so overrules them.
    """
    linked = linked_files(script)
    changes, files = [], {}
    for given in data:
        old, _, new = ("", "", given) if Path(given).is_file() else given.rpartition("=")
        file = Path(new).expanduser()
        if not file.is_file():
            raise OptmdError(f"There is no file {file}.")
        values = None if old or file.name in linked else _parameter_values(script, file, linked)
        if values is None:
            files[_stood_in_for(Path(old).name, file, linked, folder)] = file
        else:
            changes += [
                Override(_parameter(script, name), (), value) for name, value in values.items()
            ]
    return (*changes, *(_change(script, setting) for setting in settings)), files


def _change(script: Script, setting: str) -> Override:
    match = SETTING.fullmatch(setting)
    if not match:
        raise OptmdError(f"Cannot read `{setting}`. Write NAME=VALUE, or NAME[KEY]=VALUE.")
    name, keys, value = _parameter(script, match[1]), match[2], match[3].strip()
    parts = [keys[1:]] if keys.startswith(".") else re.findall(r"[^\[\],]+", keys.strip())
    return Override(name, tuple(part.strip(" '\"") for part in parts), _value(value, name))


def _value(text: str, name: str) -> Any:
    if text.startswith(("[", "{")):
        try:
            return _jsonable(ast.literal_eval(text))
        except (ValueError, SyntaxError, TypeError):
            raise OptmdError(f'Cannot read {text}. Put labels in quotes: ["a", "b"].') from None
    if "%" in text:
        raise OptmdError(
            f"{text} could mean two numbers. Give {name} as the script has it, such as 0.3 or 30."
        )
    try:
        if math.isfinite(number := float(text)):
            return int(number) if number.is_integer() else number
    except ValueError:
        found = quantities_in(text)
        if len(found) == 1 and found[0].text == text:
            return _value(repr(float(found[0].value)), name)
    return {"true": True, "false": False}.get(text.casefold(), text.strip("'\""))


def _jsonable(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            ",".join(map(str, key)) if isinstance(key, tuple) else str(key): _jsonable(item)
            for key, item in value.items()
        }
    return [*map(_jsonable, value)] if isinstance(value, list | tuple | set) else value


def _settable(script: Script) -> dict[str, str]:
    """Each parameter's name in the code, under that name and under its block's id."""
    names = {}
    for symbol in script.symbols.values():
        if isinstance(symbol.statement, Define):
            name = Name(symbol.statement.name).spelling
            names[name] = name
            if symbol.block and symbol.role == "parameter":
                names.setdefault(symbol.block, name)
    return names


def _parameter(script: Script, name: str) -> str:
    known = _settable(script)
    if name in known:
        return known[name]
    from rapidfuzz import process

    near = [each for each, *_ in process.extract(name, [*known], limit=3)]
    advice = f" Did you mean {listing(near, 'or')}?" if near else " Its numbers are all inline."
    raise OptmdError(f"The script has no parameter {name}.{advice}")


def _parameter_values(script: Script, file: Path, linked: Mapping[str, str]) -> Any:
    """The content of a JSON file, unless it is there to stand in for one that the script reads."""
    if file.suffix.lower() != ".json":
        return None
    content = _files_beside(file)("json.load", file.resolve().name, {})
    reads_json = any(name.lower().endswith(".json") for name in linked)
    return content if isinstance(content, dict) and not reads_json else None


def linked_files(script: Script) -> dict[str, str]:
    """Paths as the script gives them, by file name."""
    return {
        PurePosixPath(node.value).name: node.value
        for symbol in script.symbols.values()
        for node in walk(symbol.statement)
        if isinstance(node, Const)
        and isinstance(node.value, str)
        and node.value.lower().endswith(DATA_SUFFIXES)
    }


def _stood_in_for(named: str, file: Path, linked: Mapping[str, str], folder: Path) -> str:
    """The name of the script's data file that `file` is to replace."""
    suffix = file.suffix.lower()
    alike = [name for name in linked if name.lower().endswith(suffix)]
    name = named or (file.name if file.name in linked else "")
    if not name and len(alike) > 1 and suffix != ".json":
        same = [each for each in alike if _headings(folder / linked[each]) == _headings(file)]
        alike = same or alike
    if not name and len(alike) != 1:
        advice = f"Say which it replaces, as in --data {alike[0]}={file}." if alike else ""
        raise OptmdError(
            f"The script reads {listing(alike) or f'no {suffix} file'}. "
            + (advice or "Give a file of a kind that it reads, or parameters by name in JSON.")
        )
    name = name or alike[0]
    if not name.lower().endswith(suffix):
        raise OptmdError(f"Only a {Path(name).suffix} file can stand in for {name}.")
    return name


def _files_beside(file: Path) -> DataFiles:
    return DataFiles(file.resolve().parent, file.resolve().parent)


def _headings(file: Path) -> set[str]:
    return {column.name for column in _files_beside(file).sheet(file.resolve().name).grid.columns}
