"""Notices that a file is now saved in a way that the script's call misreads, and mends the call."""

import ast
import re
from dataclasses import dataclass
from typing import Any

from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError, Evaluator
from optmd.data.loading import loading_source
from optmd.data.numerals import CURRENCY
from optmd.data.sheet import Sheet
from optmd.errors import OptmdError
from optmd.link.anchors import Pair
from optmd.link.loads import Loading, all_uses, texts_in
from optmd.script.reader.read import read_script
from optmd.text import Edit, apply_edits

_FROM_THE_FILE = (
    "sep",
    "decimal",
    "thousands",
    "skiprows",
    "skipinitialspace",
    "index_col",
    "names",
)
_HABITS = {
    "sep": "another separator",
    "decimal": "another decimal mark",
    "thousands": "thousands separators",
    "skiprows": "its header or data on another line",
}


@dataclass(frozen=True)
class Reloading:
    edit: Edit
    causes: tuple[str, ...]
    # A unit that has appeared beside the numbers may have changed their meaning: 0.12 to 12%.
    is_certain: bool


def reloading(pair: Pair, loading: Loading) -> Reloading | None:
    """None where a better call would give every block the values that it has now."""
    script = pair.script
    whole, call = script.span_of(loading.whole), script.span_of(loading.call)
    if not loading.is_table or whole is None or call is None:
        return None
    try:
        sheet = loading.sheet
    except OptmdError:
        return None
    source = f"({call.of(script.text)})"
    written = ast.parse(source, mode="eval").body
    if not isinstance(written, ast.Call) or not written.args:
        return None
    reader, path = (
        ast.get_source_segment(source, n) or "" for n in (written.func, written.args[0])
    )
    uses = [use for use in all_uses(pair) if use.loading is loading]
    named = [name for use in uses for name in use.named]
    names = {c.name: name for name in named if (c := sheet.grid.column(name)) and c.name != name}
    better = loading_source(reader, path, sheet, _kept(loading, sheet), names, loading.index)
    if ast.dump(ast.parse(better)) == ast.dump(ast.parse(f"({whole.of(script.text)})")):
        return None
    edit = Edit(whole, better)

    def differs() -> bool:
        mended = Evaluator(read_script(apply_edits(script.text, [edit])).symbols, loading.files)
        return _gives_other_values(pair.evaluator, mended, [use.name for use in uses])

    if not sheet.grid.cached((better, loading.whole, *(use.expressions for use in uses)), differs):
        return None
    cleaned = _cleaned(loading)
    units = [
        f'"{column.unit}" beside the numbers of column "{column.name}"'
        for use in uses
        for column in use.columns(sheet.grid)
        if column.unit and column.name not in cleaned and not re.fullmatch(CURRENCY, column.unit)
    ]
    return Reloading(edit, tuple(units[:1] or _causes(loading, sheet, bool(names))), not units)


def _cleaned(loading: Loading) -> list[str]:
    """The columns from which the script already strips signs and units."""
    steps = (node for node in tree.walk(loading.whole) if isinstance(node, tree.Member))
    return texts_in(step.args[0] for step in steps if step.name == "astype" and step.args)


def _kept(loading: Loading, sheet: Sheet) -> dict[str, Any]:
    """The script's options that say what it wants, and not how the file is laid out."""
    kept = {name: value for name, value in loading.options.items() if name not in _FROM_THE_FILE}
    if isinstance(types := kept.get("dtype"), dict):
        cleaned = {sheet.grid.column(name) for name in _cleaned(loading)}
        as_saved = {ours: theirs for theirs, ours in sheet.names.items()}
        kept["dtype"] = {
            as_saved.get(column.name, column.name): kind
            for name, kind in types.items()
            if (column := sheet.grid.column(name)) and column not in cleaned
        } | sheet.options.get("dtype", {})
    if isinstance(kept.get("na_values"), list):
        kept["na_values"] = [*dict.fromkeys(kept["na_values"] + sheet.options.get("na_values", []))]
    return {name: value for name, value in kept.items() if value != {}}


def _gives_other_values(before: Evaluator, after: Evaluator, names: list[str]) -> bool:
    def values(evaluator: Evaluator) -> dict[str, Any]:
        found = {}
        for name in names:
            try:
                value = evaluator.symbol(name)
            except EvaluationError:
                continue
            found[name] = value.to_dict() if hasattr(value, "to_dict") else value
            found[name] = value.tolist() if hasattr(value, "tolist") else found[name]
        return found

    old, new = values(before), values(after)
    # An empty cell is not equal to itself, but it prints the same.
    return old.keys() <= new.keys() and old != new and repr(old) != repr(new)


def _causes(loading: Loading, sheet: Sheet, is_renamed: bool) -> list[str]:
    changed = [
        w for name, w in _HABITS.items() if loading.options.get(name) != sheet.options.get(name)
    ]
    habits = {
        "column names in another spelling": is_renamed or sheet.names,
        "spaces around labels": sheet.padded,
        "labels in more than one spelling": sheet.spellings,
        "empty rows": sheet.empty_rows,
        "a row of totals": sheet.totals,
        "signs or spaces in its numbers": sheet.decorated,
    }
    return [*changed, *(words for words, holds in habits.items() if holds)] or ["another layout"]
