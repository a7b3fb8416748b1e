"""Solve, for every front: sync, run the script, and compare with the problem as written."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from optmd.actions.editing.proposal import Proposal
from optmd.actions.sync import sync
from optmd.checks.finding import Finding
from optmd.checks.run import check
from optmd.data.files import DataFiles, refuse_if_too_large
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.findings import FILE_FAULTS
from optmd.link.anchors import Pair
from optmd.link.join import join
from optmd.llm.interface import LlmError
from optmd.solver import export, run
from optmd.solver.answer import Answer, Progress
from optmd.solver.what_if import linked_files, read_what_if
from optmd.workspace.pairs import Opened

NOT_COMPARED = "It was stopped before it could be compared with the problem as written."


@dataclass(frozen=True)
class SolveRequest:
    settings: Sequence[str] = ()  # What if: NAME=VALUE.
    data: Sequence[str] = ()  # What if: other files.
    plan: Path | None = None  # The user's own, to be judged.
    time_limit: float | None = None  # For this solve, whatever the problem says.
    default_time_limit: float | None = None  # Unless the problem or its script sets one.
    model_formats: Sequence[str] = ()  # Of ".lp" and ".mps", those wanted in `Solved.models`.
    unsaved: Mapping[Path, str] = field(default_factory=dict)  # An editor's text, by real path.


@dataclass(frozen=True, repr=False)  # `asyncio.run` would print every variable to nowhere.
class Solved:
    opened: Opened  # As it was solved, after the sync.
    findings: Sequence[Finding]  # Those that stood before solving.
    answer: Answer
    baseline: Answer | None  # Of the problem as written, where the answer is a what-if.
    models: Mapping[str, bytes]
    failure: str | None  # Why the sync is only partly done.
    not_synced: str | None  # Why no LLM could bring the script up to date.


async def solve(
    opened: Opened,
    session: Session,
    request: SolveRequest,
    apply: Callable[[Proposal], Awaitable[Opened]],
    progress: Callable[[Progress], None] = lambda progress: None,
) -> Solved:
    """`apply` is called once. It writes what the sync proposes, and gives the pair after that.

    If the task is cancelled during a search that has found a plan, it ends with that plan.
    """
    plan = export.read_plan(request.plan) if request.plan else None
    proposal, not_synced = await _synced(opened, session)
    opened = await apply(proposal)
    pair, path = opened.pair, opened.script_path
    changes, files = read_what_if(pair.script, path.parent, request.settings, request.data)
    for name, linked in linked_files(pair.script).items():
        refuse_if_too_large(path.parent / linked, name)
    usual = run.Options(
        session.python,
        request.time_limit,
        request.default_time_limit,
        unsaved=request.unsaved,
        keeps_best_plan=True,
    )
    # The rules read the data files while the script does.
    checking = asyncio.get_running_loop().run_in_executor(None, _findings, pair, files)
    asked = replace(usual, changes=changes, files=files, plan=plan)
    answer, models = await _solve_and_export(pair, path, asked, request.model_formats, progress)
    findings = await checking
    baseline = None
    if changes or files:
        # The problem as written runs last, so that files the script writes are not a what-if's.
        if not answer.interrupted:
            with suppress(asyncio.CancelledError):
                baseline = await run.solve(pair, path, usual, progress)
        if baseline is None:
            answer = replace(answer, notes=(*answer.notes, NOT_COMPARED))
    return Solved(opened, findings, answer, baseline, models, proposal.failure, not_synced)


async def _synced(opened: Opened, session: Session) -> tuple[Proposal, str | None]:
    """A script that sync cannot bring up to date is solved as it is, under its findings."""
    script = opened.pair.script
    if script.obstacle and script.obstacle.code != "newer-format":
        raise OptmdError(f"{opened.script_path.name} cannot be solved. {script.obstacle.message}")
    if not script.text.strip():
        return await sync(opened.pair, session), None
    if not script.blocks or script.obstacle:
        _refuse_anothers_script(opened)
        return Proposal(), None
    try:
        return await sync(opened.pair, session), None
    except LlmError as error:
        return Proposal(), str(error)


def _refuse_anothers_script(opened: Opened) -> None:
    """As sync does, for the scripts that are not put to it."""
    owner = opened.script_path.parent / (opened.pair.script.problem_path or "")
    if owner.is_file() and owner.resolve() != opened.problem_path.resolve():
        raise OptmdError(
            f"{opened.script_path.name} is the script of {owner.name}, so it was not solved."
            f" Name another with `script:` in the front matter of {opened.problem_path.name}."
        )


async def _solve_and_export(
    pair: Pair,
    path: Path,
    options: run.Options,
    formats: Sequence[str],
    progress: Callable[[Progress], None],
) -> tuple[Answer, dict[str, bytes]]:
    with ExitStack() as stack:
        if formats:
            # Gurobi writes a model only to a file.
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="optmd-")))
            exports = tuple(scratch / f"model{suffix}" for suffix in formats)
            options = replace(options, exports=exports, scratch=scratch)
        answer = await run.solve(pair, path, options, progress)
        return answer, {file.suffix: file.read_bytes() for file in options.exports if file.exists()}


def _findings(pair: Pair, stand_ins: Mapping[str, Path]) -> list[Finding]:
    """A what-if's file can have a row twice, or a blank, as well as a linked one can."""
    load = pair.evaluator.load
    # A Pair of its own: an evaluator is not to be shared between threads.
    findings = check(join(pair.problem, pair.script, load, pair.history))
    if not stand_ins or not isinstance(load, DataFiles):
        return findings
    other = join(pair.problem, pair.script, replace(load, stand_ins=tuple(stand_ins.items())))
    swaps = ", ".join(f"{file} as {name}" for name, file in stand_ins.items())
    messages = {finding.message for finding in findings}
    return findings + [
        replace(finding, message=f"With {swaps}: {finding.message}")
        for finding in check(other)
        if finding.serious and finding.code in FILE_FAULTS and finding.message not in messages
    ]
