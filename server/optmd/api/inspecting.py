"""The operations that only read pairs on disk: find, check and explain."""

import os
from dataclasses import replace
from pathlib import Path

from optmd.actions.editing.guards import anchor_named
from optmd.api.files import PairFiles
from optmd.api.report import Report
from optmd.api.settings import Settings
from optmd.checks.run import check as run_rules
from optmd.errors import OptmdError
from optmd.workspace.pairs import problems_under


def find_problems(path: Path, tracked: bool = False) -> list[Path]:
    """The problems in a folder, or with `tracked` those that git has committed or staged.

    Any other path stands for itself, as does a folder with no problem, and opening it says why.
    """
    if not (tracked and path.is_dir()):
        return list(problems_under(path)) or [path]
    import subprocess

    try:
        listed = subprocess.run(["git", "ls-files", "-z"], cwd=path, capture_output=True)
    except OSError as error:
        raise OptmdError(f"--tracked needs git, which does not start: {error.strerror}.") from None
    if listed.returncode:
        reason = listed.stderr.decode(errors="replace").strip()
        raise OptmdError(f"--tracked needs a git repository. git says: {reason}")
    known = {path / os.fsdecode(name) for name in listed.stdout.split(b"\0")}
    return [problem for problem in problems_under(path) if problem in known]


def check(path: Path) -> Report:
    """Runs the rules on the pair. It runs none of its code, and calls no LLM."""
    files = PairFiles.read(path)
    return Report(files, files.pair, run_rules(files.pair))


def deepen(report: Report, settings: Settings) -> Report:
    """Adds the LLM's verdict and a second opinion to the report of a check."""
    from optmd.api.blocking import run_blocking

    with settings.job(report.files) as job:
        if not job.pair.anchors or job.pair.script.obstacle:
            return report
        found, readings = run_blocking(job.deep_check())
    findings = sorted([*report.findings, *found], key=lambda finding: not finding.serious)
    return replace(report, findings=findings, readings=readings, usage=job.usage)


def explain(path: Path, settings: Settings, name: str | None = None) -> Report:
    """The check of one anchor or of all. An LLM, if one is chosen, reads the unreadable blocks."""
    report = check(path)
    pair, llm = report.pair, settings.opened_llm
    if not pair.anchors:
        obstacle = pair.script.obstacle
        reason = obstacle.message if obstacle else "Run `optmd sync` first."
        raise OptmdError(f"{report.files.problem.path} has no blocks to explain. {reason}")
    if name:
        own = [finding for finding in report.findings if finding.anchor == name]
        report = replace(report, findings=own, only=anchor_named(pair, name))
    unreadable = [anchor for anchor in report.anchors if anchor.block.unreadable]
    if llm is None or not unreadable:
        return report
    from optmd.api.blocking import run_blocking

    with settings.job(report.files) as job:
        return replace(report, readings=run_blocking(job.read(unreadable)), usage=job.usage)
