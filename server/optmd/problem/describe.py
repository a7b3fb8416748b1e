"""Describes the problem's tables and files for a prompt, in a length that rows do not add to.

Of a file an LLM is told column names, types, the row count and a few labels, never the numbers.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from itertools import groupby, islice
from typing import Any

from optmd.errors import OptmdError
from optmd.problem.document import Problem
from optmd.problem.files import DataFiles, inputs_of
from optmd.problem.grid import Column, Grid, grid_of
from optmd.problem.labels import few
from optmd.problem.layout import NUMBER_LIKE
from optmd.problem.locate import sentences_at
from optmd.problem.records import records_grid

_MOST_COLUMNS = 24
_MOST_LABELS = 10
_MOST_SHEETS = 12
_MOST_PATHS = 30
_CELLS_OF_A_SHORT_TABLE = 80
_QUOTED = re.compile(r"""(?<!\w)["'`“‘]([^"'`“”‘’\n]{1,40}?)[.,]?["'`”’]""")


def describe_data(problem: Problem, files: DataFiles) -> str:
    """Raises OptmdError for a file that cannot be read, or if all are missing."""
    quoted = list(dict.fromkeys(_QUOTED.findall(problem.visible)))[:_MOST_PATHS]
    lines: list[str] = []
    for number, table in enumerate(problem.tables, 1):
        grid = grid_of(table)
        in_sentences = len(sentences_at(problem, table.span)) > len(grid.lines)
        if in_sentences and not any(column.numeric for column in grid.columns[1:]):
            continue  # A table of rules is in the prompt already, as sentences.
        title = f"table({number}), at sentence {table.header.number}"
        if len(grid.lines) * len(grid.columns) <= _CELLS_OF_A_SHORT_TABLE:
            rows = zip(*([column.name, *column.texts] for column in grid.columns), strict=True)
            lines += [f"{title}:", *("|".join(row) for row in rows)]
        else:
            lines += _described(title, grid, quoted, shows_numbers=True)
    paths = {entry.path: files.from_problem(entry.path) for entry in inputs_of(problem, files)}
    for name, path in paths.items():
        if not files.has(path) and any(map(files.has, paths.values())):
            lines.append(f'file("{name}"): missing')
        elif path.lower().endswith(".json"):
            lines += islice(_json(name, files("json.load", path, {}), [], quoted), 4 * _MOST_PATHS)
        elif path.lower().endswith(".xlsx"):
            titles = [title for title, rows in files.worksheets(path).items() if len(rows) > 1]
            for title in titles[:_MOST_SHEETS]:
                # A sheet of notes or charts is no reason to refuse the others.
                with suppress(OptmdError) if titles[1:] else nullcontext():
                    grid = files.sheet(path, {"sheet_name": title}).grid
                    lines += _described(f'file("{name}", sheet="{title}")', grid, quoted)
        else:
            lines += _described(f'file("{name}")', files.sheet(path).grid, quoted)
    return "\n".join(lines)


def _described(
    title: str, grid: Grid, quoted: Sequence[str], shows_numbers: bool = False
) -> Iterator[str]:
    yield f"{title}: {len(grid.lines)} row{'s' * (len(grid.lines) != 1)}"
    kinds = [_kind(column, quoted, shows_numbers, not at) for at, column in enumerate(grid.columns)]
    runs = groupby(zip(grid.columns, kinds, strict=True), key=lambda entry: entry[1])
    for kind, run in islice(runs, _MOST_COLUMNS):
        names = [column.name for column, _ in run]
        count = f" ({len(names)} columns)" if len(names) > _MOST_COLUMNS else ""
        yield f"- {few(names, 6 if count else _MOST_COLUMNS)}{count}: {kind}"


def _kind(column: Column, quoted: Sequence[str], shows_numbers: bool, is_first: bool) -> str:
    filled = [value for value in column.values if value is not None]
    gaps = ", some empty" if len(filled) < len(column.values) else ""
    if not filled:
        return "empty"
    if isinstance(filled[0], list | dict):
        return "lists" if isinstance(filled[0], list) else "objects"
    if isinstance(filled[0], bool):
        return f"True or False{gaps}"
    texts = list(dict.fromkeys(filter(None, column.texts)))
    unique = "all different" if len(texts) == len(filled) else f"{len(texts)} different"
    words = [text for text in texts if shows_numbers or not _is_figure(text)]
    if not column.numeric:
        within = (
            f'; {count} rows start with "{word}"'
            for word in (quoted if texts[_MOST_LABELS:] else ())
            if (count := sum(text.startswith(word) for text in column.texts))
        )
        return f"text{gaps}, {unique}: {few(words, _MOST_LABELS)}{''.join(within)}"
    kind = f"numbers in {column.unit}" if column.unit else "numbers"
    if is_first and filled[1:]:
        counts = filled == list(range(1, len(filled) + 1))
        kind += ", counting from 1" if counts else f", {unique}"
        others = [value for value in dict.fromkeys(filled) if value in words and type(value) is str]
        kind += f", and {few(others, 4)}" if others else ""
    elif set(filled) == {0, 1}:
        kind = "0 or 1"
    return kind + gaps + (f", such as {column.texts[0]}" if shows_numbers else "")


def _is_figure(text: str) -> bool:
    """A number that was not read as one, such as "approx. 3.5", is still not a label."""
    return bool(
        re.search(r"\d[.,]\d", text) or (NUMBER_LIKE.fullmatch(text) and text[-1].isdigit())
    )


def _json(name: str, content: Any, path: list[str], quoted: Sequence[str]) -> Iterator[str]:
    title = f'file("{name}", path=[{few(path)}])' if path else f'file("{name}")'
    grid = records_grid(name, content)
    if grid and (isinstance(content, list) or _alike(list(content.values()))):
        yield from _described(title, grid, quoted)
    elif isinstance(content, dict) and len(path) < 4 and not _is_lookup(content, path):
        for key, value in islice(content.items(), _MOST_PATHS):
            yield from _json(name, value, [*path, key], quoted)
    else:
        yield f"{title}: {_shape(content)}"


def _alike(records: list[dict[str, Any]]) -> bool:
    return len(records) > 1 and all(records[0].keys() & record.keys() for record in records)


def _is_lookup(content: dict[str, Any], path: list[str]) -> bool:
    shapes = {_shape(value) for value in islice(content.values(), _MOST_PATHS)}
    return len(shapes) == 1 and (bool(path) or len(content) > _MOST_PATHS)


def _shape(content: Any, depth: int = 0) -> str:
    if isinstance(content, dict | list) and (not content or depth > 3):
        return "a list" if isinstance(content, list) else "a dict"
    if isinstance(content, dict):
        inner = _shape(next(iter(content.values())), depth + 1)
        return f"a dict of {len(content)} ({few(content, _MOST_LABELS)}), each {inner}"
    if isinstance(content, list):
        if all(isinstance(item, str) and not _is_figure(item) for item in content):
            return f"a list of {len(content)} labels: {few(content, _MOST_LABELS)}"
        return f"a list of {len(content)}, each {_shape(content[0], depth + 1)}"
    return {str: "text", bool: "True or False", type(None): "empty"}.get(type(content), "a number")
