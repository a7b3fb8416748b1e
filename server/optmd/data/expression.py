"""Writes the pandas expression that takes a selection out of a tidy frame."""

from collections.abc import Sequence

from optmd.data.grid import DASHES, Column
from optmd.data.labels import Label, numbering
from optmd.data.loading import literal
from optmd.data.reference import ROW_NUMBER, BadReference, Filter, Selection


def selection_source(frame: str, selection: Selection) -> str:
    """Python source that takes the selection from `frame`.

    It names columns and labels, never positions, so it stays right as the file changes.
    """
    if "split" in selection.options:
        raise BadReference("split= works on tables only. Take the text of the cells instead.")
    keys, value = selection.keys, selection.value
    names = [column.name for column in keys]
    source = frame
    if any(column not in selection.grid.columns for column in keys):
        source += f".assign(row_number=range(1, len({frame}) + 1))"
        names = ["row_number" if name == ROW_NUMBER else name for name in names]
    if masks := [_mask(frame, rule) for rule in selection.filters]:
        source += f"[{' & '.join(f'({m})' for m in masks) if len(masks) > 1 else masks[0]}]"
    if types := _types(selection):
        source += f".astype({literal(types)})"
    index = literal(names[0] if len(names) == 1 else names)
    labels = [f"key{at + 1}" if keys[1:] else "key" for at in range(len(keys))]
    converted = labels.copy()
    if keys:
        as_read = keys[-1].labels(selection.rows)
        converted[-1] = _converted(labels[-1], as_read, selection.labels()[0][-1])
    if selection.across:
        return _across(source, selection, index, labels, converted)
    if value is None:
        source += f"[{index}].drop_duplicates()"
        source = f"{source}.set_index({index}).index.tolist()" if keys[1:] else f"{source}.tolist()"
        if converted == labels:
            return source
        return f"[{_tuple(converted)} for {', '.join(labels)} in {source}]"
    if not keys:
        return f"{source}[{literal(value.name)}]{_gaps(selection)}.tolist()[0]"
    source += f".set_index({index})[{literal(value.name)}]{_gaps(selection)}.to_dict()"
    return _rekeyed(source, labels, converted)


def _across(
    source: str, selection: Selection, index: str, labels: list[str], converted: list[str]
) -> str:
    """The source for a selection whose column headings are a key."""
    grid, keys = selection.grid, selection.keys
    names = [column.name for column in selection.across]
    if keys:
        source += f".set_index({index})"
    others = [c.name for c in grid.columns if c not in selection.across and c not in keys]
    if selection.options["columns"] in ("*", ["*"], ("*",)):
        source += f".drop(columns={literal(others)})" if others else ""
    elif {..., "..."} & set(selection.options["columns"]):
        source += f".loc[:, {literal(names[0])} : {literal(names[-1])}]"
    else:
        source += f"[{literal(names)}]"
    heading = _converted("heading", names, selection.headings[0])
    if selection.lists_headings:
        source += ".columns.tolist()"
        return source if heading == "heading" else f"[{heading} for heading in {source}]"
    steps = [".stack()" if keys else ".iloc[0]", _gaps(selection)]
    if keys and selection.options.get("empty") is not None:
        steps.reverse()  # Before pandas 3, `stack` drops the blanks.
    source += f"{''.join(steps)}.to_dict()"
    return _rekeyed(source, [*labels, "heading"], [*converted, heading])


def _rekeyed(source: str, labels: list[str], converted: list[str]) -> str:
    if converted == labels:
        return source
    return f"{{{_tuple(converted)}: cell for {_tuple(labels)}, cell in {source}.items()}}"


def _tuple(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def _converted(name: str, labels: Sequence[Label], wanted: Label) -> str:
    """Source that turns a label as pandas has it into the key, given the first key."""
    if labels[0] == wanted:
        return name
    for method, word in zip(("prefix", "suffix"), numbering(labels) or (), strict=True):
        name += f".remove{method}({literal(word)})" if word else ""
    return f"int({name})"


def _types(selection: Selection) -> dict[str, str]:
    """The columns to convert: text in a row that is left out made pandas read them as text."""
    types = {}
    for column in filter(_has_text, [*selection.across, *filter(None, [selection.value])]):
        if column.numeric and not any(type(column.values[row]) is str for row in selection.rows):
            types[column.name] = "float64"
    for column in filter(_has_text, selection.keys):
        if type(column.labels(selection.rows)[0]) is int:
            types[column.name] = "int64"
    return types


def _has_text(column: Column) -> bool:
    return str in set(map(type, column.values))


def _mask(frame: str, rule: Filter) -> str:
    column = f"{frame}[{literal(rule.column.name)}]"
    if core := rule.pattern.strip("*"):
        method = {f"{core}*": "startswith", f"*{core}": "endswith"}.get(rule.pattern, "contains")
        column += "" if _has_text(rule.column) else '.astype("str")'
        plain = ", regex=False" if method == "contains" else ""
        return f"{column}.str.{method}({literal(core)}{plain}){'' if rule.keeps else '.eq(False)'}"
    labels: list[object] = list(rule.labels)
    if not _has_text(rule.column):
        labels = [rule.column.values[rule.column.texts.index(str(label))] for label in labels]
    if len(labels) == 1:
        return f"{column} {'==' if rule.keeps else '!='} {literal(labels[0])}"
    return f"{column}.isin({literal(labels)}){'' if rule.keeps else '.eq(False)'}"


def _gaps(selection: Selection) -> str:
    """The call that fills or drops blanks. Those in a plain column stay, for checks to report."""
    if selection.options.get("empty") is not None:
        return f".fillna({selection.options['empty']})"
    gaps = {
        column.texts[row]
        for column in selection.across or filter(None, [selection.value])
        for row in selection.rows
        if column.values[row] is None
    }
    meant = "empty" in selection.options or (gaps and (selection.across or gaps <= DASHES))
    return ".dropna()" if meant else ""
