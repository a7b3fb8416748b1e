"""What `solve` does: sync, solve, compare with the problem as written, and export."""

import asyncio
import json
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from optmd.align.session import Proposal, Session
from optmd.align.sync import sync
from optmd.checks.finding import Finding
from optmd.checks.run import check
from optmd.cli import work
from optmd.cli.report import Report, print_json, say
from optmd.errors import OptmdError
from optmd.link.anchors import Pair
from optmd.link.join import join
from optmd.llm.interface import LlmError
from optmd.problem.files import DataFiles
from optmd.solver import export, wording
from optmd.solver.answer import Answer, Progress
from optmd.solver.findings import findings_of
from optmd.solver.run import Options, solve
from optmd.solver.what_if import linked_files, read_what_if
from optmd.workspace.files import write_bytes
from optmd.workspace.pairs import Opened

MODEL_FORMATS = (".lp", ".mps")
PLAN_FORMATS = (".xlsx", ".csv", ".json")
FILE_FAULTS = ("missing-data", "misread-file", "bad-cell", "duplicate-row", "labels-differ")


@dataclass(frozen=True)
class Request:
    settings: Sequence[str] = ()
    data: Sequence[str] = ()
    outputs: Sequence[Path] = ()
    plan: Path | None = None
    time_limit: float | None = None


@dataclass(frozen=True, repr=False)  # `asyncio.run` would print every variable to nowhere.
class Solved:
    checked: Report  # The findings that stood before solving.
    answer: Answer
    baseline: Answer | None = None  # Of the problem as written, where the answer is a what-if.

    @property
    def report(self) -> Report:
        found = findings_of(self.answer, self.checked.opened.pair)
        return replace(self.checked, findings=[*self.checked.findings, *found])

    @property
    def exit_code(self) -> int:
        verdict = self.answer.verdict
        has_plan = self.answer.objective is not None and (verdict is None or verdict.decided)
        return max(self.report.exit_code, int(not has_plan))

    def as_json(self) -> dict[str, Any]:
        report = self.report.as_json() | export.as_json(self.answer)
        if before := self.baseline:
            report["baseline"] = {"status": before.status, "objective": before.objective}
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


async def solved(opened: Opened, session: Session, request: Request | None = None) -> Solved:
    request = request or Request()
    _check_outputs(opened, request)
    plan = export.read_plan(request.plan) if request.plan else None
    proposal = await _update(opened, session)
    opened = work.written(opened, proposal)
    pair, path = opened.pair, opened.script_path
    changes, files = read_what_if(pair.script, path.parent, request.settings, request.data)
    usual = Options(session.python, request.time_limit)
    with tempfile.TemporaryDirectory(prefix="optmd-") as folder:
        suffixes = {output.suffix.lower() for output in request.outputs}
        models = {s: Path(folder, f"model{s}") for s in MODEL_FORMATS if s in suffixes}
        asked = replace(usual, changes=changes, files=files, plan=plan, exports=(*models.values(),))
        # The rules read the data files while the script does.
        answer, findings = await asyncio.gather(
            solve(pair, path, asked, _Ticker()), asyncio.to_thread(check, pair)
        )
        findings += _faults_of_stand_ins(pair, files, findings)
        checked = Report(opened, findings, session.usage, failure=proposal.failure)
        # The problem as written runs last, so that files the script writes are not a what-if's.
        baseline = await solve(pair, path, usual, _Ticker()) if changes or files else None
        result = Solved(checked, answer, baseline)
        for output in request.outputs:
            _write(output, _content(output.suffix.lower(), result, models))
    return result


def _faults_of_stand_ins(
    pair: Pair, files: Mapping[str, Path], known: Sequence[Finding]
) -> list[Finding]:
    """A what-if's file can have a row twice, or a blank, as well as a linked one can."""
    load = pair.evaluator.load
    if not files or not isinstance(load, DataFiles):
        return []
    other = join(pair.problem, pair.script, replace(load, stand_ins=tuple(files.items())))
    swaps = ", ".join(f"{file} as {name}" for name, file in files.items())
    messages = {finding.message for finding in known}
    return [
        replace(finding, message=f"With {swaps}: {finding.message}")
        for finding in check(other)
        if finding.serious and finding.code in FILE_FAULTS and finding.message not in messages
    ]


async def _update(opened: Opened, session: Session) -> Proposal:
    """A script that sync cannot bring up to date is solved as it is, under its findings."""
    script = opened.pair.script
    if script.obstacle and script.obstacle.code != "newer-format":
        raise OptmdError(f"{opened.script_path} cannot be solved. {script.obstacle.message}")
    if not script.text.strip():
        return await sync(opened.pair, session)
    if script.blocks and not script.obstacle:
        try:
            return await sync(opened.pair, session)
        except LlmError as error:
            say(f"The script is behind the text, and is solved as it is. {error}", err=True)
    return Proposal()


class _Ticker:
    """Quiet for a quick solve. A terminal gets a line a second, and a log fewer."""

    def __init__(self) -> None:
        self.step = 1.0 if sys.stderr.isatty() else 10.0
        self.due = 1.0

    def __call__(self, progress: Progress) -> None:
        if progress.seconds >= self.due:
            work.progress(wording.progress_line(progress))
            self.due = progress.seconds + max(self.step, progress.seconds / 10)


def _check_outputs(opened: Opened, request: Request) -> None:
    inputs = [
        *(opened.problem_path.parent / file.path for file in opened.pair.problem.files),
        *(opened.script_path.parent / path for path in linked_files(opened.pair.script).values()),
        *(Path(part).expanduser() for each in request.data for part in (each, *each.split("="))),
        *filter(None, [request.plan, opened.problem_path, opened.script_path]),
    ]
    for output in request.outputs:
        if output.suffix.lower() not in PLAN_FORMATS + MODEL_FORMATS:
            formats = ", ".join(PLAN_FORMATS + MODEL_FORMATS)
            raise OptmdError(f"Cannot tell what to write to {output}. End its name in {formats}.")
        # The script may reach a file by a path that optmd cannot follow, so its name is enough.
        if output.exists() and (
            re.search(rf"""["'/\\]{re.escape(output.name)}["']""", opened.pair.script.text)
            or any(path.exists() and output.samefile(path) for path in inputs)
        ):
            raise OptmdError(f"The problem or its script uses {output}. Give --out another name.")


def _content(suffix: str, result: Solved, models: dict[str, Path]) -> bytes | None:
    if suffix in models:
        return models[suffix].read_bytes() if models[suffix].exists() else None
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
