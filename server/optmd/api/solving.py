"""Solves a pair on disk: writes its sync and the exports, and reports the answer."""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from optmd.actions import solving
from optmd.actions.editing.proposal import Proposal
from optmd.actions.solving import SolveRequest
from optmd.api.blocking import run_blocking
from optmd.api.changing import write
from optmd.api.files import PairFiles
from optmd.api.job import Job
from optmd.api.report import Report
from optmd.api.settings import Listener, Settings
from optmd.checks.finding import Finding
from optmd.errors import OptmdError
from optmd.solver import export, wording
from optmd.solver.answer import Answer, Progress
from optmd.solver.findings import findings_of
from optmd.workspace import outputs
from optmd.workspace.files import write_bytes
from optmd.workspace.pairs import Opened

QUIET_SECONDS = 1.0  # A search that ends sooner gets no line of progress.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SolveReport(Report):
    answer: Answer
    baseline: Answer | None  # That of the problem as written, where the answer is a what-if.
    findings_before: Sequence[Finding]  # Without those that the solver added.
    models: Mapping[str, bytes]  # The model in each format that was asked for, by suffix.
    interrupted: bool = False  # Ctrl-C ended the solve, and this is what it had found.

    @property
    def exit_code(self) -> int:
        verdict = self.answer.plan_check
        has_plan = self.answer.objective is not None and (verdict is None or verdict.decided)
        return max(super().exit_code, int(not has_plan or self.answer.interrupted))

    def as_json(self) -> dict[str, Any]:
        report = super().as_json() | export.as_json(self.answer)
        if before := self.baseline:
            report["baseline"] = {
                "status": before.status,
                "objective": before.objective,
                "objectives": export.objectives_json(before),
            }
            report["objective_change"] = self.answer.change_from(before)
        return report


def solve(
    path: Path,
    settings: Settings,
    request: SolveRequest,
    out: Sequence[Path] = (),
    force: bool = False,
    after_sync: Callable[[PairFiles], None] = lambda files: None,
) -> SolveReport:
    """Syncs if needed, solves, and writes each export. `force` lets one replace any file."""
    with settings.job(PairFiles.read(path)) as job:
        for output in out:
            outputs.require_format(output)
            if not force:
                outputs.refuse_if_named(output, job.files.opened)
                outputs.refuse_unless_export(output, _files_in(request))
        formats = sorted({output.suffix.lower() for output in out} & set(outputs.MODEL_FORMATS))
        work = sync_and_solve(job, settings, replace(request, model_formats=formats), after_sync)
        report = run_blocking(work, lambda report: replace(report, interrupted=True))
    errors = [report.error]
    for output in out:
        try:
            # The script may have read it by a name that it works out, or it may be new.
            if not force:
                outputs.refuse_unless_export(output, map(Path, report.answer.inputs))
            _export(report, output, settings)
        except OptmdError as error:
            errors.append(str(error))  # The plan is still reported.
    return replace(report, error=" ".join(filter(None, errors)) or None)


def _files_in(request: SolveRequest) -> list[Path]:
    named = [Path(part).expanduser() for each in request.data for part in (each, *each.split("="))]
    return [*named, request.plan] if request.plan else named


async def sync_and_solve(
    job: Job,
    settings: Settings,
    request: SolveRequest,
    after_sync: Callable[[PairFiles], None] = lambda files: None,
) -> SolveReport:
    files = job.files

    async def apply(proposal: Proposal) -> Opened:
        nonlocal files
        await asyncio.sleep(0)  # A Ctrl-C during the sync ends the job here, before it writes.
        files = write(files, proposal, settings.note)
        after_sync(files)
        return files.opened

    progress = _throttled(job.session.progress, settings.progress_seconds)
    solved = await solving.solve(files.opened, job.session, request, apply, progress)
    if solved.not_synced:
        settings.note(f"The script is behind the text, and is solved as it is. {solved.not_synced}")
    return SolveReport(
        files,
        files.pair,
        [*solved.findings, *findings_of(solved.answer, files.pair)],
        usage=job.usage,
        error=solved.failure,
        answer=solved.answer,
        baseline=solved.baseline,
        findings_before=solved.findings,
        models=solved.models,
    )


def _throttled(listener: Listener, step: float) -> Callable[[Progress], None]:
    """Gives the listener a line every `step` seconds, and fewer as the search goes on."""
    due = QUIET_SECONDS

    def follow(progress: Progress) -> None:
        nonlocal due
        if progress.seconds >= due:
            listener(wording.progress_line(progress))
            due = progress.seconds + max(step, progress.seconds / 10)

    return follow


def _export(report: SolveReport, output: Path, settings: Settings) -> None:
    content = _content(report, output.suffix.lower())
    if content is None:
        settings.warn(f"{output} was not written: there is nothing to put in it.")
        return
    try:
        write_bytes(output.resolve(), content)
    except OSError as error:
        raise OptmdError(f"Cannot write {output}: {error.strerror}. Is it open?") from error
    settings.note(f"Wrote {output}.")


def _content(report: SolveReport, suffix: str) -> bytes | None:
    if suffix in outputs.MODEL_FORMATS:
        return report.models.get(suffix)
    if suffix == ".json":
        return json.dumps(report.as_json(), indent=2, ensure_ascii=False).encode() + b"\n"
    if report.answer.objective is None:
        return None
    if suffix == ".csv":
        return export.as_csv(report.answer)
    return export.as_workbook(report.answer, [finding.message for finding in report.serious])
