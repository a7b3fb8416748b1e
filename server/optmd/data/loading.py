"""Writes the pandas expression that turns a file into a tidy frame."""

from collections.abc import Mapping
from typing import Any

from optmd.algebra.code import string_literal
from optmd.data.sheet import Sheet

_PADDING = r"^\s+|\s+$"
_NOT_NUMERALS = {".": r"[^0-9.-]", ",": r"[^0-9,-]"}
PATTERNS = frozenset({_PADDING, *_NOT_NUMERALS.values(), ","})


def literal(value: Any) -> str:
    """Python source for plain data, with double quotes."""
    if isinstance(value, str):
        return string_literal(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    return repr(value)


def loading_source(
    reader: str,
    path: str,
    sheet: Sheet,
    options: Mapping[str, Any] | None = None,
    names: Mapping[str, str] | None = None,
    index: Any = None,
) -> str:
    """Python source that reads the file and tidies it as the sheet was tidied.

    `reader` and `path` are source: `pd.read_csv` and `HERE / "sites.csv"`. `names` maps the grid's
    column names to those that an existing script uses, and `index` is that script's `index_col`.
    """
    options = {**sheet.options, **(options or {})}
    steps = _steps(sheet, names or {})
    if index is not None and (steps or "index_col" in options):
        columns = [(names or {}).get(column.name, column.name) for column in sheet.grid.columns]
        at = dict(enumerate(columns)).get(index) if type(index) is int else index
        steps.append(f"set_index({literal(at)})")
    elif index is not None:
        options["index_col"] = index
    arguments = [path, *(f"{name}={literal(value)}" for name, value in options.items())]
    return ".".join([f"{reader}({', '.join(arguments)})", *steps])


def _steps(sheet: Sheet, names: Mapping[str, str]) -> list[str]:
    """The method calls that tidy the frame after it is read."""
    steps = []
    if sheet.names:
        steps.append(f"rename(columns={literal(sheet.names)})")
    if sheet.unused:
        steps.append(f"drop(columns={literal(list(sheet.unused))})")
    if sheet.totals:
        steps.append(f"dropna(subset={literal([sheet.totals])})")
    elif sheet.empty_rows:
        steps.append('dropna(how="all")')
    if sheet.padded:
        steps.append(f'replace(r"{_PADDING}", "", regex=True)')
    if sheet.spellings:
        steps.append(f"replace({literal(sheet.spellings)})")
    decimal = sheet.options.get("decimal", ".")
    if sheet.decorated:
        noise = dict.fromkeys(sheet.decorated, _NOT_NUMERALS[decimal])
        steps.append(f'replace({literal(noise)}, "", regex=True)')
    if sheet.decorated and decimal == ",":
        steps.append(f'replace({literal(dict.fromkeys(sheet.decorated, ","))}, ".", regex=True)')
    if types := dict.fromkeys(sheet.decorated, "float64") | dict.fromkeys(sheet.dates, "str"):
        steps.append(f"astype({literal(types)})")
    if sheet.totals or sheet.empty_rows:
        # The rows that were dropped made pandas read whole numbers as fractions.
        steps.append("convert_dtypes()")
    if names:
        steps.append(f"rename(columns={literal(names)})")
    return steps
