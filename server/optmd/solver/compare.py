"""Has the solver compare two readings of a block. No code from either script runs."""

import asyncio
import contextlib
import math
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from optmd import limits
from optmd.algebra.polynomial import Var
from optmd.algebra.rows import ModelColumn
from optmd.algebra.tree import Declare, Setting
from optmd.link.anchors import Pair
from optmd.solver import process
from optmd.solver.child.jobs import CompareCase, CompareJob, EncodedObjective, EncodedRow
from optmd.solver.child.results import CaseResult, CompareResult, Optimum, Side
from optmd.solver.readings import Encoder, Incomparable, Reading, read, shared_variables
from optmd.solver.solvers import DEFAULT_SOLVER


@dataclass(frozen=True)
class Equivalence:
    """Whether two readings of a block say the same, with a counterexample if they do not."""

    anchor: str
    verdict: Literal["equivalent", "different", "undecided"]
    reason: str = ""  # Why it is undecided.
    given_others: bool = False  # They agree only on the plans that meet the other rules.
    allowed_by: Side | None = None
    plan: Mapping[ModelColumn, float] = field(default_factory=dict)  # A counterexample.
    # For an objective. Here and in `optima`, the code's comes first.
    senses: tuple[str, ...] = ()
    values: tuple[float, ...] = ()
    term: tuple[Var, float, float] | None = None  # A variable whose coefficients differ.
    optima: tuple[Optimum, ...] = ()


async def compare(
    code: Pair, text: Pair, ids: Sequence[str], python: str | None = None
) -> list[Equivalence]:
    """Compares each block of `text` with that of `code`, given the other blocks of `code`."""
    results: dict[str, Equivalence] = {}
    pending: dict[str, tuple[Reading, Reading]] = {}
    for id in ids:
        try:
            ours, theirs = _readings(code, text, id)
        except Incomparable as reason:
            results[id] = Equivalence(id, "undecided", str(reason))
            continue
        if _canonical(ours) == _canonical(theirs):
            results[id] = Equivalence(id, "equivalent")
        else:
            pending[id] = ours, theirs
    if pending:
        try:
            results |= await _ask_solver(code, pending, python)
        except (Incomparable, TimeoutError) as reason:
            why = str(reason) or "time ran out"
            results |= {id: Equivalence(id, "undecided", why) for id in pending}
    return [results[id] for id in ids]


def _readings(code: Pair, text: Pair, id: str) -> tuple[Reading, Reading]:
    shared = shared_variables(code, code.by_id[id])
    readings = []
    for pair in (code, text):
        block = pair.by_id[id].block
        if block.unreadable:
            raise Incomparable(f"optmd cannot read it exactly ({block.unreadable})")
        declared = {each.name for each in block.statements if isinstance(each, Declare)}
        readings.append(read(pair, block.statements, declared - shared))
    ours, theirs = readings
    if missing := shared - {var.name for var in theirs.variables()}:
        raise Incomparable(f"only the code defines {min(missing)}, which other blocks use")
    if len(ours.objectives) != len(theirs.objectives):
        raise Incomparable("the readings disagree on whether it is an objective")
    return ours, theirs


def _canonical(reading: Reading) -> Any:
    rows = {(row.body, row.sense, row.rhs, row.when) for row in reading.rows}
    return rows, reading.objectives, reading.helpers


async def _ask_solver(
    code: Pair, pending: Mapping[str, tuple[Reading, Reading]], python: str | None
) -> dict[str, Equivalence]:
    encoder = Encoder(code)
    rows, objective = _context(code, encoder)
    results = {}
    cases: list[CompareCase] = []
    for id, (ours, theirs) in pending.items():
        try:
            first, second = encoder.reading(ours), encoder.reading(theirs)
        except Incomparable as reason:
            results[id] = Equivalence(id, "undecided", str(reason))
            continue
        alike = [h[1:] for h in ours.helpers] == [h[1:] for h in theirs.helpers]
        matching = [*zip(first["helpers"], second["helpers"], strict=True)] if alike else []
        cases.append({"id": id, "code": first, "text": second, "matching_helpers": matching})
    job: CompareJob = {
        "cases": cases,
        "columns": [(column.vtype, column.lb, column.ub) for column in encoder.columns],
        "rows": rows,
        "objective": objective,
        "seconds": limits.COMPARE_SECONDS,
    }
    with tempfile.TemporaryDirectory(prefix="optmd-") as name:
        async with asyncio.timeout((2 * len(cases) + 1) * limits.COMPARE_SECONDS):
            folder = Path(name)
            reply: CompareResult = await process.perform(
                DEFAULT_SOLVER, "compare", job, python, folder, scratch=folder
            )
    for case, result in zip(cases, reply, strict=True):
        results[case["id"]] = _comparison(case["id"], result, *pending[case["id"]], encoder)
    return results


def _context(
    pair: Pair, encoder: Encoder
) -> tuple[list[tuple[str, list[EncodedRow]]], EncodedObjective | None]:
    """Each block's rows, and the objective if the whole model could be encoded."""
    blocks = [(anchor.id, anchor.block.statements) for anchor in pair.anchors]
    rows, understood = [], 0
    objectives: list[EncodedObjective] = []
    for id, statements in [*blocks, ("", pair.script.unmarked)]:
        with contextlib.suppress(Incomparable):
            encoder.widen(read(pair, [s for s in statements if isinstance(s, Setting)]).rows)
            encoded = encoder.reading(read(pair, statements))
            rows.append((id, encoded["rows"]))
            objectives += filter(None, [encoded["objective"]])
            understood += 1
            if sum(len(each) for _, each in rows) > limits.COMPARED_ROWS:
                break
    complete = (
        understood == len(blocks) + 1
        and len(objectives) == 1
        and not pair.script.parse_diagnostics
        and not any(anchor.block.unreadable for anchor in pair.anchors)
        and not any(column.obj for column in encoder.columns)
    )
    return rows, objectives[0] if complete else None


def _comparison(
    id: str, result: CaseResult, ours: Reading, theirs: Reading, encoder: Encoder
) -> Equivalence:
    optima = tuple(result.get("optima", ()))
    differ = bool(optima) and not same_optimum(*optima)
    values = dict(result.get("plan", ()))
    helpers = {column.var for column in ours.helpers + theirs.helpers}
    numbers = [
        encoder.numbers[var]
        for var in _variables_to_show(result, ours, theirs)
        if var not in helpers
    ]
    return Equivalence(
        id,
        "different" if differ else result["verdict"],
        result.get("reason", ""),
        result.get("given_others", False),
        result.get("allowed_by"),
        {encoder.columns[number]: values[number] for number in numbers if number in values},
        tuple(sense for _, sense in ours.objectives + theirs.objectives),
        tuple(result.get("values", ())),
        _differing_term(ours, theirs),
        optima,
    )


def _differing_term(ours: Reading, theirs: Reading) -> tuple[Var, float, float] | None:
    for (mine, _), (other, _) in zip(ours.objectives, theirs.objectives, strict=True):
        first, second = mine.linear, other.linear
        for var in first | second:
            if not math.isclose(first.get(var, 0.0), second.get(var, 0.0)):
                return var, first.get(var, 0.0), second.get(var, 0.0)
    return None


def _variables_to_show(result: CaseResult, ours: Reading, theirs: Reading) -> list[Var]:
    """The variables of the row that is broken, and of the row that stands for it opposite."""
    if "allowed_by" not in result:
        return [*dict.fromkeys(ours.variables() + theirs.variables())]
    allowing, forbidding = (ours, theirs) if result["allowed_by"] == "code" else (theirs, ours)
    if result["row"] is None:
        return forbidding.variables()
    broken = forbidding.rows[result["row"]]
    labels = [*broken.indices.values()]
    opposite = [row for row in allowing.rows if [*row.indices.values()] == labels]
    return Reading([broken, *opposite[:1]]).variables()


def same_optimum(first: Optimum, second: Optimum) -> bool:
    if isinstance(first, str) or isinstance(second, str):
        return first == second
    return math.isclose(first, second, rel_tol=1e-5, abs_tol=1e-6)
