"""Finds values and tables in a JSON file."""

from collections.abc import Sequence
from typing import Any

from optmd.data.grid import Column, Grid
from optmd.data.reference import BadReference
from optmd.language.lists import few

KEY = "key"  # The column that holds the names of an object of records.


def follow(name: str, content: Any, path: Sequence[Any]) -> tuple[Any, list[Any]]:
    """The value at a path, and the path's steps. "a.b" is two steps, unless it is a key."""
    steps, pending = [], list(path)
    while pending:
        step = pending.pop(0)
        if isinstance(content, dict) and str(step) in content:
            step = str(step)
        elif isinstance(content, list) and str(step).isdecimal() and int(step) < len(content):
            step = int(step)
        elif isinstance(step, str) and "." in step:
            pending[:0] = step.split(".", 1)
            continue
        else:
            known = f" It has {few(content, 24)}." if isinstance(content, dict) else ""
            raise BadReference(f'There is no "{step}" at that place in {name}.{known}')
        content = content[step]
        steps.append(step)
    return content, steps


def records_grid(name: str, content: Any) -> Grid | None:
    """A list of records, or an object of them, as a table."""
    members = list(content.values()) if isinstance(content, dict) else content
    if not members or not isinstance(members, list) or set(map(type, members)) != {dict}:
        return None
    if isinstance(content, dict):
        members = [{KEY: key, **record} for key, record in content.items()]
    columns = []
    for field in dict.fromkeys(field for record in members for field in record):
        cells = [record.get(field) for record in members]
        texts = ["" if cell is None else str(cell) for cell in cells]
        # Lists and objects inside a record come through as they are.
        columns.append(Column(field, texts, cells))
    return Grid(name, tuple(columns), range(1, len(members) + 1), "record")
