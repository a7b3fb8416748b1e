"""Solves a pair as it is on screen, and keeps its last plan in the user's cache for a restart."""

import json
import os
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from optmd.actions.editing.proposal import Proposal
from optmd.api.files import PairFiles, identity
from optmd.api.job import Job
from optmd.language.lists import shortened
from optmd.llm.cache import cache_entry, cache_folder, digest
from optmd.solver import wording
from optmd.solver.answer import Answer, figure
from optmd.solver.export import objectives_json
from optmd.solver.inputs import digest_of, digest_of_text
from optmd.workspace.pairs import Opened

FORMAT = 1
MOST_KEPT = 100
SHOWN_VALUES = 8


@dataclass(frozen=True)
class Plan:
    """An answer, and the version of the pair that it is for."""

    answer: Answer
    problem: str  # The digests of the two texts. The answer has those of the other files.
    script: str
    caution: str  # To be read beside the answer.

    def is_for(self, files: PairFiles, unsaved: Mapping[Path, str]) -> bool:
        if (self.problem, self.script) != _digests(files):
            return False
        inputs = self.answer.inputs.items()
        return all(digest_of(Path(path), unsaved) == as_read for path, as_read in inputs)

    def summary(self) -> str:
        """One paragraph, for an editor with no panel."""
        answer = self.answer
        values = [f"{name} = {figure(value)}" for name, value in answer.variables.items() if value]
        notes = [*wording.failure(answer), *wording.explanation(answer)]
        plan = shortened(values, SHOWN_VALUES)
        return " ".join([self.caution, wording.headline(answer), *notes, plan]).strip()

    def as_json(self) -> dict[str, Any]:
        return {
            "status": self.answer.status,
            "objective": self.answer.objective,
            "objectives": objectives_json(self.answer),
            "variables": self.answer.variables,
        }


async def solve_on_screen(
    job: Job,
    unsaved: Mapping[Path, str],
    default_time_limit: float | None,
    deliver: Callable[[Proposal], Awaitable[None]],
) -> tuple[Plan, str | None]:
    """The plan, and why the script could not be synced first. `deliver` gets the sync's result."""
    from optmd.actions.solving import SolveRequest, solve

    files = job.files

    async def apply(proposal: Proposal) -> Opened:
        nonlocal files
        await deliver(proposal)
        files = files.after(proposal)
        return files.opened

    solved = await solve(
        files.opened,
        job.session,
        SolveRequest(default_time_limit=default_time_limit, unsaved=unsaved),
        apply,
        lambda progress: job.session.progress(wording.progress_line(progress)),
    )
    count = sum(finding.serious for finding in solved.findings)
    findings = "1 finding is" if count == 1 else f"{count} findings are"
    caution = f"{findings} open: the code may not say what the text says." if count else ""
    plan = Plan(solved.answer, *_digests(files), caution)
    _save_plan(files.problem.path, plan)
    return plan, solved.not_synced


def _digests(files: PairFiles) -> tuple[str, str]:
    return digest_of_text(files.problem.text), digest_of_text(files.script.text)


def _save_plan(problem: Path, plan: Plan) -> None:
    def plain(value: Any) -> Any:
        names = value.__dataclass_fields__
        fields = {name: getattr(value, name) for name in names}
        # JSON has no tuples for keys.
        return fields | {"values": [*value.values.items()]} if "values" in fields else fields

    path = _path(problem)
    with cache_entry(path) as partial:
        quiet = replace(plan, answer=replace(plan.answer, log=""))
        partial.write_text(json.dumps(quiet, default=plain))
    with suppress(OSError):
        for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
            old.unlink()


def saved_plan(problem: Path) -> Plan | None:
    """None if there is none, or if it is damaged."""
    try:
        stored = json.loads(_path(problem).read_bytes())
        for decision in stored["answer"]["plan"]:
            decision["values"] = {tuple(key): value for key, value in decision["values"]}
        from pydantic import TypeAdapter

        return TypeAdapter(Plan).validate_python(stored)
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _path(problem: Path) -> Path:
    return cache_folder() / "plans" / f"{digest([FORMAT, identity(problem)])}.json"
