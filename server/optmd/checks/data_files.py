"""What the rules on data files share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from optmd.algebra.evaluate import EvaluationError
from optmd.checks.finding import Finding
from optmd.errors import OptmdError
from optmd.link.anchors import Pair
from optmd.link.loads import Use, all_uses
from optmd.link.reloading import reloading
from optmd.problem.grid import Grid


def about_file(pair: Pair, use: Use, finding: Finding) -> Finding:
    """Puts the finding on the block, and on the file's name in the problem."""
    files = use.loading.files
    spans = (m.span for m in pair.problem.files if files.from_problem(m.path) == use.loading.path)
    return replace(finding, anchor=use.anchor.id, problem_span=next(spans, None))


def failure_of(pair: Pair, use: Use) -> EvaluationError | None:
    try:
        pair.evaluator.symbol(use.name)
    except EvaluationError as error:
        return error
    return None


@lru_cache(maxsize=2)
def well_read(pair: Pair) -> list[tuple[Use, Grid]]:
    """The uses of tables whose loading call suits the file. The others have a finding already."""
    tables = [use for use in all_uses(pair) if use.loading.is_table]
    misread = {each for each in {use.loading for use in tables} if reloading(pair, each)}
    return [pair for use in tables if use.loading not in misread for pair in _with_grid(use)]


def _with_grid(use: Use) -> Iterator[tuple[Use, Grid]]:
    try:
        yield use, use.loading.sheet.grid
    except OptmdError:
        return


def taken(pair: Pair, use: Use, grid: Grid, rows: Sequence[int]) -> Sequence[int]:
    """Those of the rows that the block's conditions keep; none where that cannot be told."""
    for condition in use.conditions if rows else ():
        try:
            mask = pair.evaluator.value(condition).fillna(False).tolist()
        except (EvaluationError, AttributeError):
            return []
        rows = [row for row in rows if mask[row] is True] if len(mask) == len(grid.lines) else []
    return rows


def once_each(findings: Iterator[Finding]) -> list[Finding]:
    """Many blocks read one file, and its fault is told at the first."""
    first: dict[str, Finding] = {}
    for finding in findings:
        first.setdefault(finding.message, finding)
    return list(first.values())
