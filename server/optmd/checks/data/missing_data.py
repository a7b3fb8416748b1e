"""A file that the script reads is missing or damaged, or lacks a column or key."""

from collections.abc import Iterator

from optmd.checks.data.data_files import about_file, failure_of, once_each
from optmd.checks.finding import Finding, Severity
from optmd.data.files import DataFiles, inputs_of
from optmd.errors import OptmdError
from optmd.language.lists import few
from optmd.link.anchors import Pair
from optmd.link.loads import Use, all_uses
from optmd.link.reloading import reloading

CODE = "missing-data"


def check_pair(pair: Pair) -> Iterator[Finding]:
    uses = all_uses(pair)
    yield from once_each(about_file(pair, u, f) for u in uses for f in _faults(pair, u))
    files, read = pair.evaluator.load, {use.loading.path for use in uses}
    if isinstance(files, DataFiles):
        for mention in inputs_of(pair.problem, files):
            path = files.from_problem(mention.path)
            if path not in read and not files.has(path):
                message = f"There is no file {mention.path}."
                yield Finding(CODE, "information", message, problem_span=mention.span)


def _faults(pair: Pair, use: Use) -> Iterator[Finding]:
    failure, loading = failure_of(pair, use), use.loading
    try:
        grid = loading.sheet.grid if loading.is_table else None
    except OptmdError as error:
        severity: Severity = "error" if failure else "warning"
        yield Finding(CODE, severity, str(error))
        return
    if failure is None:
        value = pair.evaluator.symbol(use.name)
        if use.conditions and value.__class__ in (list, dict) and not value:
            message = f"No row of {loading.path} meets the conditions of `{use.name}`."
            yield Finding(CODE, "warning", message)
        return
    if failure.kind in ("too-large", "unknown-value") or reloading(pair, loading):
        return
    if grid and (lacking := [name for name in use.named if not grid.column(name)]):
        columns = few((column.name for column in grid.columns), 12)
        yield Finding(CODE, "error", f'{grid.name} has no column "{lacking[0]}", only {columns}.')
    elif failure.kind == "data-file":
        yield Finding(CODE, "error", failure.message)
    elif not (grid and any(column.stray_text_rows for column in use.columns(grid))):
        message = f"`{use.name}` cannot be read from {loading.path}: {failure.message}."
        yield Finding(CODE, "error", message)
