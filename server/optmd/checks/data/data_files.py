"""What the rules on data files share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError
from optmd.caching import cached_on_owner
from optmd.checks.finding import Finding
from optmd.data.grid import Grid
from optmd.data.records import records_grid
from optmd.errors import OptmdError
from optmd.link.anchors import Pair
from optmd.link.loads import Use, all_uses
from optmd.link.reloading import reloading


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


@cached_on_owner
def well_read(pair: Pair) -> Mapping[Use, Grid]:
    """The uses of tables whose loading call suits the file. The others have a finding already."""
    uses = all_uses(pair)
    misread = {each for each in {use.loading for use in uses} if reloading(pair, each)}
    return {u: grid for u in uses if u.loading not in misread and (grid := _grid(pair, u))}


def _grid(pair: Pair, use: Use) -> Grid | None:
    frames = (n for n in use.nodes if isinstance(n, tree.Call) and n.function == "pandas.DataFrame")
    try:
        if use.loading.is_table:
            return use.loading.sheet.grid
        for frame in frames if use.loading.call.function.startswith("json") else ():
            return _records(use.loading.path, ByIdentity(pair.evaluator.value(frame.args[0])))
    except (EvaluationError, OptmdError):
        pass
    return None


class ByIdentity:
    """A key for a large value that is shared between keystrokes, and so is known by identity."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and other.value is self.value


@lru_cache(maxsize=32)
def _records(name: str, content: ByIdentity) -> Grid | None:
    return records_grid(name, content.value)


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
