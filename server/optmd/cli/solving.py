"""Solve on the command line: writes the sync and the exports to disk, and prints the answer."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from optmd.actions.editing.proposal import Proposal
from optmd.actions.solving import SolveRequest, solve
from optmd.cli import work
from optmd.cli.report import Report, print_json, say
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.solver import export, wording
from optmd.solver.answer import Answer, Progress
from optmd.solver.findings import findings_of
from optmd.workspace.files import write_bytes
from optmd.workspace.outputs import (
    MODEL_FORMATS,
    refuse_if_named,
    refuse_unless_export,
    require_format,
)
from optmd.workspace.pairs import Opened


@dataclass(frozen=True, repr=False)  # `asyncio.run` would print every variable to nowhere.
class Result:
    checked: Report  # The findings that stood before solving.
    answer: Answer
    baseline: Answer | None = None  # Of the problem as written, where the answer is a what-if.

    @property
    def report(self) -> Report:
        found = findings_of(self.answer, self.checked.opened.pair)
        return replace(self.checked, findings=[*self.checked.findings, *found])

    @property
    def exit_code(self) -> int:
        verdict = self.answer.plan_check
        has_plan = self.answer.objective is not None and (verdict is None or verdict.decided)
        return max(self.report.exit_code, int(not has_plan or self.answer.interrupted))

    def as_json(self) -> dict[str, Any]:
        report = self.report.as_json() | export.as_json(self.answer)
        if before := self.baseline:
            report["baseline"] = {
                "status": before.status,
                "objective": before.objective,
                "objectives": export.objectives_json(before),
            }
            report["objective_change"] = self.answer.change_from(before)
        return report

    def print(self, as_json: bool, with_log: bool) -> None:
        if with_log:
            say(self.answer.log, err=True)
        if as_json:
            print_json(self.as_json())
        else:
            from optmd.cli.plan import print_answer

            print_answer(self.checked, self.answer, self.baseline)
        if self.checked.failure:
            say(f"optmd: {self.checked.failure}", err=True, colour="red")


async def solved(
    opened: Opened,
    session: Session,
    request: SolveRequest,
    outputs: Sequence[Path] = (),
    force: bool = False,
) -> Result:
    given = [Path(part).expanduser() for each in request.data for part in (each, *each.split("="))]
    given += [request.plan] if request.plan else []
    for output in outputs:
        require_format(output)
        if not force:
            refuse_if_named(output, opened)
            refuse_unless_export(output, given)

    async def apply(proposal: Proposal) -> Opened:
        return work.written(opened, proposal)

    formats = sorted({output.suffix.lower() for output in outputs} & set(MODEL_FORMATS))
    found = await solve(opened, session, replace(request, model_formats=formats), apply, _Ticker())
    if found.not_synced:
        say(f"The script is behind the text, and is solved as it is. {found.not_synced}", err=True)
    checked = Report(found.opened, found.findings, session.usage, failure=found.failure)
    result = Result(checked, found.answer, found.baseline)
    failures = []
    for output in outputs:
        try:
            # The script may have read it by a name that it works out, or it may be new.
            if not force:
                refuse_unless_export(output, map(Path, found.answer.inputs))
            _write(output, _content(output.suffix.lower(), result, found.models))
        except OptmdError as error:
            failures.append(str(error))  # The plan is still printed.
    failure = " ".join(filter(None, [found.failure, *failures])) or None
    return replace(result, checked=replace(checked, failure=failure))


class _Ticker:
    """Quiet for a quick solve. A terminal gets a line a second, and a log fewer."""

    def __init__(self) -> None:
        self.step = 1.0 if sys.stderr.isatty() else 10.0
        self.due = 1.0

    def __call__(self, progress: Progress) -> None:
        if progress.seconds >= self.due:
            work.progress(wording.progress_line(progress))
            self.due = progress.seconds + max(self.step, progress.seconds / 10)


def _content(suffix: str, result: Result, models: Mapping[str, bytes]) -> bytes | None:
    if suffix in MODEL_FORMATS:
        return models.get(suffix)
    if suffix == ".json":
        return json.dumps(result.as_json(), indent=2, ensure_ascii=False).encode() + b"\n"
    if result.answer.objective is None:
        return None
    if suffix == ".csv":
        return export.as_csv(result.answer)
    warnings = [finding.message for finding in result.report.findings if finding.serious]
    return export.as_workbook(result.answer, warnings)


def _write(output: Path, content: bytes | None) -> None:
    if content is None:
        say(f"{output} was not written: there is nothing to put in it.", err=True, colour="yellow")
        return
    try:
        write_bytes(output.resolve(), content)
    except OSError as error:
        raise OptmdError(f"Cannot write {output}: {error.strerror}. Is it open?") from error
    say(f"Wrote {output}.", err=True)
