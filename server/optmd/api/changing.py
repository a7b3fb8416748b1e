"""The operations that change a pair on disk. Each reports on the pair as it then stands."""

from collections.abc import Callable, Sequence
from pathlib import Path

from optmd.actions.editing.proposal import Proposal
from optmd.api.blocking import run_blocking
from optmd.api.files import Document, NewText, PairFiles
from optmd.api.job import Job
from optmd.api.report import Report
from optmd.api.settings import Listener, Settings
from optmd.checks.run import check
from optmd.errors import OptmdError
from optmd.workspace.pairs import is_problem, naming_script, root_for, script_path_for


def sync(path: Path, settings: Settings) -> Report:
    """Creates the script, or brings it up to date with the problem."""
    return _change(PairFiles.read(path), settings, lambda job: run_blocking(job.sync()))


def fix(
    path: Path, settings: Settings, ids: Sequence[str] | None, hint: str, unsafe: bool
) -> Report:
    """Makes the safe repairs, or with `unsafe` all of them, and has the LLM mend the rest."""
    return _revise(path, settings, lambda job: run_blocking(job.fix(ids, hint, unsafe)))


def verify(path: Path, settings: Settings, ids: Sequence[str] | None) -> Report:
    """Has the LLM judge the blocks that have no valid seal, and seals them."""
    return _revise(path, settings, lambda job: run_blocking(job.verify(ids)))


def accept(path: Path, settings: Settings, ids: Sequence[str] | None, everything: bool) -> Report:
    """Seals these blocks in the user's name, or with no ids all that was reworded or edited."""
    from optmd.actions import accepting

    if ids and everything:
        raise OptmdError("Give either ids or --all.")
    if ids:
        return _revise(path, settings, lambda job: accepting.accept(job.pair, ids))
    return _revise(
        path, settings, lambda job: accepting.accept_changes(job.pair, everything=everything)
    )


def remove(path: Path, settings: Settings, ids: Sequence[str]) -> Report:
    """Removes these blocks, and the parameters that only they used."""
    from optmd.actions import removing

    return _revise(path, settings, lambda job: removing.remove(job.pair, ids))


def _revise(path: Path, settings: Settings, propose: Callable[[Job], Proposal]) -> Report:
    files = PairFiles.read(path)
    if not files.pair.anchors and not files.pair.script.obstacle:
        raise OptmdError(f"{files.problem.path} has no linked script yet. Run `optmd sync` first.")
    return _change(files, settings, propose)


def _change(files: PairFiles, settings: Settings, propose: Callable[[Job], Proposal]) -> Report:
    with settings.job(files) as job:
        proposal = propose(job)
        return _report(job, proposal, write(files, proposal, settings.note))


def _report(job: Job, proposal: Proposal, after: PairFiles) -> Report:
    pair = after.pair
    return Report(
        after, pair, check(pair), usage=job.usage, error=proposal.failure, before=job.files
    )


def write(files: PairFiles, proposal: Proposal, note: Listener) -> PairFiles:
    """Writes the proposal, passes on its notes, and gives the pair as it then stands on disk."""
    for change in (changes := files.changes(proposal)):
        change.write()
    for message in proposal.notes:
        note(f"{files.script.path}: {message}")
    return PairFiles.read(files.problem.path) if changes else files


def link(problem: Path, script: Path, settings: Settings, agrees: Callable[[str], bool]) -> Report:
    """Adopts an existing script. The problem's front matter changes only if the user `agrees`."""
    with settings.job(_read_unlinked(problem, script)) as job:
        proposal = run_blocking(job.link())
        # The script first: if it cannot be written, no drafted problem is left behind.
        for change in reversed(job.files.changes(proposal)):
            change.write()
        if proposal.problem is not None:
            settings.note(
                f"Drafted {problem} from the code. It is only as right as the code: read it."
            )
        for message in proposal.notes:
            settings.note(message)
        linked = _read_unlinked(problem, script)
        if script_path_for(problem, linked.pair.problem, linked.root).resolve() != script.resolve():
            entry = linked.script_entry
            need = f"optmd finds {script} only if the front matter of {problem} has `{entry}`."
            if not linked.pair.problem.script_path and agrees(f"{need} Add it?"):
                NewText(linked.problem, naming_script(linked.problem.text, problem, script)).write()
                linked = _read_unlinked(problem, script)
            else:
                settings.warn(f"{need} Put that line at its top, between two lines of ---.")
        return _report(job, proposal, linked)


def _read_unlinked(problem: Path, script: Path) -> PairFiles:
    """Reads two files that need not name each other yet."""
    if not is_problem(problem) or script.suffix != ".py":
        raise OptmdError("Name the problem, which ends in .opt.md, and then the .py script.")
    code, root = Document.read(script), root_for(problem)
    if not code.exists:
        raise OptmdError(f"There is no file {script}.")
    if not script.resolve().is_relative_to(root):
        raise OptmdError(
            f"{script} must lie inside {root}. Run optmd from a folder that holds both."
        )
    return PairFiles(Document.read(problem), code, root)
