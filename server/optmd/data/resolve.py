"""Turns a data reference into what the script holds: a literal, or a pandas expression."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from optmd.data.disclosure import CHOICES, Disclosure, shares_samples
from optmd.data.expression import selection_source
from optmd.data.files import DataFiles
from optmd.data.grid import grid_of
from optmd.data.labels import loose
from optmd.data.loading import literal, loading_source
from optmd.data.records import KEY, follow, records_grid
from optmd.data.reference import BadReference, Reference, Selection, parse_reference, select
from optmd.errors import OptmdError
from optmd.language.lists import few
from optmd.language.sentences import Sentence
from optmd.problem.document import FileMention, Problem
from optmd.problem.locate import sentences_at

_HERE = "HERE = Path(__file__).parent"
_PATH, _PANDAS = "from pathlib import Path", "import pandas as pd"
_TAKEN = ("DATA", "GRB", "HERE", "")


@dataclass(frozen=True)
class Resolved:
    source: str  # The parameter's value, as Python.
    sentences: tuple[Sentence, ...]  # The header row, or the sentence that names the file.
    attributes: Mapping[str, str]  # For the marker: `column` and `select`, where needed.
    imports: tuple[str, ...] = ()
    setup: tuple[str, ...] = ()  # Module-level statements, in order.


def resolve(call: ast.Call, problem: Problem, files: DataFiles) -> Resolved:
    """The code, sentences and imports that stand in the script for a reference.

    Raises BadReference for a fault in the call, and OptmdError for one in the data.
    """
    reference = parse_reference(call)
    if isinstance(reference.source, int):
        return _from_table(problem, reference.source, reference)
    mention = _mention(problem, reference.source)
    path = files.from_problem(mention.path)
    read = _from_json if path.lower().endswith(".json") else _from_sheet
    try:
        source, column, setup = read(files, path, _frame_name(problem, mention), reference)
    except BadReference as error:
        if _offers_hidden_labels(str(error), problem, files):
            raise OptmdError(
                f"{error} The LLM is not shown a file's labels, so say in the problem which is"
                " meant, spelled as in the file."
            ) from None
        raise
    imports = ["import json"] if read is _from_json else []
    imports += [_PATH, _PANDAS] if "pd." in "".join(setup) else [_PATH]
    sentences = sentences_at(problem, mention.span)
    return Resolved(
        source, sentences, {"column": column} if column else {}, tuple(imports), (_HERE, *setup)
    )


def _offers_hidden_labels(message: str, problem: Problem, files: DataFiles) -> bool:
    """Whether the error lists private labels. Masked, they would leave the LLM to guess."""
    offered = CHOICES.search(message)
    if not offered or shares_samples():
        return False
    return not all(map(Disclosure(problem, files).is_public, re.findall(r'"(.*?)"', offered[1])))


def _from_table(problem: Problem, number: int, reference: Reference) -> Resolved:
    if not 1 <= number <= len(problem.tables):
        raise BadReference(f"There is no table {number}; the problem has {len(problem.tables)}.")
    table = problem.tables[number - 1]
    selection = select(grid_of(table, f"table {number}"), reference)
    attributes = {"column": column} if (column := _column_of(selection)) else {}
    if not _shows_its_source(selection):
        attributes["select"] = ", ".join(
            f"{name}={value!r}".replace("Ellipsis", "...")
            for name, value in reference.options.items()
        )
    return Resolved(literal(selection.data()), (table.header,), attributes)


def _shows_its_source(selection: Selection) -> bool:
    """Whether the keys alone tell which cells were meant, also after rows come and go."""
    takes_all = selection.value or selection.options.get("columns", "*") == "*"
    return (
        bool(takes_all and selection.keys and len(selection.rows) > 1)
        and set(selection.options) <= {"keys", "value", "columns", "numbered"}
        and all(column in selection.grid.columns for column in selection.keys)
        and bool(selection.value or selection.across or len(selection.keys) == 1)
    )


def _column_of(selection: Selection) -> str:
    if selection.value:
        return selection.value.name
    return selection.keys[0].name if len(selection.keys) == 1 and not selection.across else ""


def _mention(problem: Problem, name: str) -> FileMention:
    """The problem's mention of a file. An LLM may use no file that the problem does not name."""
    found = [mention for mention in problem.files if mention.path == name]
    found = found or [m for m in problem.files if loose(PurePosixPath(m.path).name) == loose(name)]
    if not found:
        named = few(dict.fromkeys(mention.path for mention in problem.files), 24) or "none"
        raise BadReference(f'The problem names no file "{name}". Its files: {named}.')
    return found[0]


def _constant(words: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", words)
    return "_".join(re.findall(r"[A-Z0-9]+", words.upper()))


def _frame_name(problem: Problem, mention: FileMention) -> str:
    paths = list(dict.fromkeys(other.path for other in problem.files))
    names = [_constant(PurePosixPath(path).stem) for path in paths]
    position = paths.index(mention.path)
    name = names[position]
    if name in _TAKEN or name[0].isdigit():
        name = f"FILE_{name}".rstrip("_")
    return f"{name}_{position + 1}" if names[position] in names[:position] else name


def _from_sheet(
    files: DataFiles, path: str, name: str, reference: Reference
) -> tuple[str, str, list[str]]:
    reader, options = "pd.read_csv", {}
    if path.lower().endswith(".xlsx"):
        reader, titles = "pd.read_excel", list(files.worksheets(path))
        wanted = reference.options.get("sheet", titles[0] if len(titles) == 1 else "")
        title = next((title for title in titles if loose(title) == loose(wanted)), None)
        if title is None:
            raise BadReference(f"Give sheet= one of the sheets of {path}: {few(titles, 24)}.")
        options = {"sheet_name": title}
        if len(titles) > 1:
            suffixes = list(map(_constant, titles))
            suffix = _constant(title)
            name += f"_{suffix if suffix and suffixes.count(suffix) == 1 else titles.index(title)}"
    sheet = files.sheet(path, options)
    selection = select(sheet.grid, reference)
    selection.validate()
    loading = loading_source(reader, f"HERE / {literal(path)}", sheet, options)
    return selection_source(name, selection), _column_of(selection), [f"{name} = {loading}"]


def _from_json(
    files: DataFiles, path: str, name: str, reference: Reference
) -> tuple[str, str, list[str]]:
    content, steps = follow(path, files("json.load", path, {}), reference.listed("path"))
    setup = [f"{name} = json.loads((HERE / {literal(path)}).read_bytes())"]
    source = name + "".join(f"[{literal(step)}]" for step in steps)
    if set(reference.options) <= {"path"}:
        return source, "", setup
    grid = records_grid(path, content)
    if grid is None:
        raise BadReference(f"That part of {path} is not a list of records. Give only path=.")
    selection = select(grid, reference)
    selection.validate()
    frame = f"{name}_{_constant(' '.join(map(str, steps))) or 'TABLE'}"
    if isinstance(content, dict):
        source = f"pd.DataFrame({source}).T.reset_index(names={literal(KEY)})"
    else:
        source = f"pd.DataFrame({source})"
    return selection_source(frame, selection), "", [*setup, f"{frame} = {source}"]
