"""Writes an answer as JSON, CSV or a workbook, and reads a plan back from any of them."""

import csv
import io
import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from optmd.data.files import DataFiles
from optmd.data.grid import Column, Grid
from optmd.errors import OptmdError
from optmd.solver import wording
from optmd.solver.answer import Answer, Breach
from optmd.solver.child.solution import label_of
from optmd.solver.solvers import SOLVERS

NAME_COLUMN = "variable"
SUMMARY, CONSTRAINTS = "Summary", "Constraints"
SLACK_COLUMNS = ["constraint", "where", "slack", "shadow price"]
REPORT_KEYS = {"problem", "anchors", "status", "variables"}
CSV_HEADER = rf"{NAME_COLUMN},(key \d+,)*value"
LONGEST_SHEET_NAME = 27  # Excel allows 31, and a repeat needs a number.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
TRUTH = {"yes": 1, "true": 1, "no": 0, "false": 0, "": 0}


def as_json(answer: Answer) -> dict[str, Any]:
    """The keys that `solve` adds to a problem's JSON report."""
    report: dict[str, Any] = {
        "status": answer.status,
        "objective": answer.objective,
        "objectives": objectives_json(answer),
        "variables": answer.variables,
        "gap": answer.gap,
        "size": asdict(answer.size),
        "explanation": " ".join([wording.headline(answer), *wording.explanation(answer)]),
        "constraints": [
            {
                "anchor": tightness.anchor,
                "line": tightness.line,
                "where": row.where,
                "room": row.slack,
                "price": row.shadow_price,
                "equation": row.equation,
                "unit": row.unit,
            }
            for tightness in answer.tightness
            for row in tightness.rows
        ],
    }
    if answer.status == "infeasible":
        report["conflict"] = [
            *dict.fromkeys(part.anchor for part in answer.conflict if part.anchor)
        ]
        report["conflict_rows"] = [*map(asdict, answer.conflict)]
        report["smallest_change"] = [*map(_breach, answer.smallest_change)]
    if answer.status == "unbounded":
        report["growing"] = [part.where for part in answer.ray]
    if check := answer.plan_check:
        report["plan"] = {
            "breaches": [*map(_breach, check.breaches)],
            "objective": check.objective,
            "objectives": [
                {"anchor": goal.anchor, "value": value}
                for goal, value in zip(answer.objectives, check.objectives, strict=False)
            ],
            "completed": check.completed,
            "decided": check.decided,
        }
    return report


def objectives_json(answer: Answer) -> list[dict[str, Any]]:
    goals = answer.objectives if answer.objective is not None else ()
    return [{"anchor": goal.anchor, "value": goal.value} for goal in goals]


def _breach(breach: Breach) -> dict[str, Any]:
    return {**asdict(breach.place), "amount": breach.amount}


def as_csv(answer: Answer) -> bytes:
    def text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell

    width = max((len(decision.axes) for decision in answer.plan), default=0)
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow([NAME_COLUMN, *(f"key {number + 1}" for number in range(width)), "value"])
    writer.writerows(
        [*map(text, (decision.name, *key)), *[""] * (width - len(key)), value]
        for decision in answer.plan
        for key, value in decision.values.items()
    )
    # Without the mark, Excel does not read UTF-8.
    return stream.getvalue().encode("utf-8-sig")


def as_workbook(answer: Answer, warnings: list[str]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.active)
    for title, rows in _sheets(answer, warnings):
        sheet = book.create_sheet(_sheet_name(title))
        for row in rows:
            sheet.append(
                [ILLEGAL_CHARACTERS_RE.sub("", c) if isinstance(c, str) else c for c in row]
            )
        for column in sheet.columns:
            longest = max(len(str(cell.value or "")) for cell in column)
            sheet.column_dimensions[column[0].column_letter].width = min(longest + 3, 100)
            column[0].font = Font(bold=True)
            for cell in column:
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # Or a leading `=` would make a formula.
        sheet.freeze_panes = "A2"
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def _sheets(answer: Answer, warnings: list[str]) -> Iterator[tuple[str, list[list[Any]]]]:
    remarks = [wording.headline(answer), *wording.explanation(answer)]
    summary: list[list[Any]] = [["status", answer.status], ["objective", answer.objective]]
    if len(answer.objectives) > 1:
        summary += [[goal.name, goal.value] for goal in answer.objectives]
    yield SUMMARY, summary + [["note", r] for r in remarks] + [["finding", w] for w in warnings]
    singles = [[each.name, each.values[()]] for each in answer.plan if not each.axes]
    if singles:
        yield "Plan", [[NAME_COLUMN, "value"], *singles]
    for decision in (each for each in answer.plan if each.axes):
        header = [axis or f"key {number + 1}" for number, axis in enumerate(decision.axes)]
        rows = ([*key, value] for key, value in decision.values.items())
        yield decision.name, [[*header, decision.name], *rows]
    slacks = (
        [wording.source_of(tightness), row.where, row.slack, row.shadow_price, row.unit]
        for tightness in answer.tightness
        for row in tightness.rows
    )
    yield CONSTRAINTS, [[*SLACK_COLUMNS, "unit"], *slacks]


def is_export(path: Path) -> bool:
    """Whether the file is laid out as an export of its kind is. An empty one counts."""
    suffix = path.suffix.lower()
    try:
        if not path.stat().st_size:
            return True
        if suffix == ".xlsx":
            return _is_exported_workbook(path)
        with path.open(encoding="utf-8-sig", newline="") as file:
            if suffix == ".json":
                content = json.load(file)
                return isinstance(content, dict) and content.keys() >= REPORT_KEYS
            first = file.readline().rstrip()
    except (OSError, ValueError, RecursionError, OptmdError):
        return False
    if suffix == ".csv":
        return bool(re.fullmatch(CSV_HEADER, first))
    headers = (solver.export_headers.get(suffix) for solver in SOLVERS.values())
    return any(header and re.fullmatch(header, first) for header in headers)


def _is_exported_workbook(path: Path) -> bool:
    """Whether it has just an export's sheets and columns, with none of the user's."""
    real = path.resolve()
    sheets = DataFiles(real.parent, real.parent).worksheets(real.name)
    headers = {title: [*map(str, rows[0])] if rows else [""] for title, rows in sheets.items()}
    summary, slacks = headers.pop(SUMMARY, []), headers.pop(CONSTRAINTS, [])
    return (
        summary[:1] == ["status"]
        and len(summary) == 2
        and slacks in (SLACK_COLUMNS, [*SLACK_COLUMNS, "unit"])
        and all(
            header == [NAME_COLUMN, "value"]
            or (header[-1] and re.fullmatch(rf"{re.escape(_sheet_name(header[-1]))}\d*", title))
            for title, header in headers.items()
        )
    )


def _sheet_name(title: str) -> str:
    return re.sub(r"[^\w ]", "_", title)[:LONGEST_SHEET_NAME]


def read_plan(path: Path) -> dict[str, float]:
    """The plan's values by variable. In a table, they are in the last numeric column."""
    folder = path.resolve().parent
    files, name = DataFiles(folder, folder), path.resolve().name
    if path.suffix.lower() == ".json":
        content = files("json.load", name, {})
        content = content.get("variables", content) if isinstance(content, Mapping) else None
        if not isinstance(content, Mapping):
            raise OptmdError(f'{name} should hold values by name, as in {{"bake[cake]": 12}}.')
        entries = [*_flattened(content)]
    elif path.suffix.lower() in (".xlsx", ".xlsm"):
        titles = [
            title
            for title, cells in files.worksheets(name).items()
            if title not in (SUMMARY, CONSTRAINTS) and cells
        ]
        grids = [files.sheet(name, {"sheet_name": title}).grid for title in titles]
        entries = [entry for grid in grids for entry in _entries(grid)]
    else:
        entries = [*_entries(files.sheet(name).grid)]
    plan: dict[str, float] = {}
    for label, value in entries:
        number = TRUTH.get(value.casefold()) if isinstance(value, str) else value or 0
        if not isinstance(number, int | float) or not math.isfinite(number):
            raise OptmdError(f"{name} gives {label} the value {value!r}, which is not a number.")
        if label in plan:
            raise OptmdError(f"{name} gives {label} twice. Keep one of the rows.")
        plan[label] = float(number)
    if not plan:
        raise OptmdError(f"{name} holds no plan. `optmd solve --out plan.csv` shows the layout.")
    return plan


def _flattened(
    content: Mapping[str, Any], above: tuple[str, ...] = ()
) -> Iterator[tuple[str, Any]]:
    for key, value in content.items():
        parts = (*above, key)
        if isinstance(value, Mapping):
            yield from _flattened(value, parts)
        else:
            yield label_of(parts[0], parts[1:]), value


def _entries(grid: Grid) -> Iterator[tuple[str, Any]]:
    labels = [*grid.columns]
    # Remarks may follow the values.
    while len(labels) > 1 and not _holds_values(labels[-1]):
        labels.pop()
    values = labels.pop()
    named_in_rows = values.name.casefold() == "value" and labels
    for row, value in enumerate(values.values):
        parts = [_unescaped(column.texts[row]) for column in labels if column.texts[row]]
        name, *key = parts if named_in_rows and parts else (values.name, *parts)
        yield label_of(name, tuple(key)), value


def _holds_values(column: Column) -> bool:
    words = {text.casefold() for text in column.texts}
    return column.numeric or (any(words) and words <= TRUTH.keys())


def _unescaped(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(FORMULA_STARTS) else cell
