"""Runs an action on a pair on disk, and writes what it proposes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import typer

from optmd.align.session import Proposal, Session
from optmd.checks.run import check
from optmd.cli.options import Method, Verifier
from optmd.cli.report import Report, print_failure, say
from optmd.errors import OptmdError
from optmd.llm.choose import open_llm
from optmd.workspace.files import write_text
from optmd.workspace.pairs import Opened, open_from_disk


def progress(message: str) -> None:
    say(f"{message.rstrip('.')}...", err=True, colour="bright_black")


def new_session(
    llm: str,
    method: Method = Method.optmd,
    verifier: Verifier = Verifier.llm,
    python: str | None = None,
) -> Session:
    if verifier == Verifier.similarity and method != Method.paper:
        raise OptmdError("--verifier similarity is part of the paper's method: add --method paper.")
    chosen = open_llm(llm, progress)
    return Session(
        chosen, progress=progress, python=python, method=method.value, verifier=verifier.value
    )


def session_for(opened: Opened, session: Session) -> Session:
    """A copy for one pair, which counts its own calls."""
    usage = type(session.usage)()
    return replace(
        session, problem_path=opened.problem_path, script_path=opened.script_path, usage=usage
    )


def written(opened: Opened, proposal: Proposal) -> Opened:
    """The pair as it stands on disk after the proposal is written."""
    pair = opened.pair
    if proposal.problem is not None:
        write_text(opened.problem_path, pair.problem.text, proposal.problem)
    if proposal.script is not None:
        write_text(
            opened.script_path, pair.script.text if opened.has_script else None, proposal.script
        )
    return open_from_disk(opened.problem_path)


def report_after(opened: Opened, proposal: Proposal, session: Session) -> Report:
    after = written(opened, proposal)
    for note in proposal.notes:
        say(f"{after.script_path}: {note}", err=True)
    return Report(after, check(after.pair), session.usage, failure=proposal.failure)


async def synced(opened: Opened, session: Session) -> Report:
    from optmd.align.sync import sync

    return report_after(opened, await sync(opened.pair, session), session)


@contextmanager
def failing_politely(path: Path, as_json: bool, session: Session | None = None) -> Iterator[None]:
    """Ends the command with a message and exit code 2 when the job cannot be done."""
    try:
        yield
    except OptmdError as error:
        print_failure(path, str(error), session.usage if session else None, as_json)
        raise typer.Exit(2) from None


def for_each(
    paths: Iterable[Path], session: Session, as_json: bool, job: Callable[[Opened, Session], int]
) -> None:
    """One pair's failure does not stop the others. Exits with the worst code."""
    worst = 0
    for path in paths:
        own = None
        try:
            opened = open_from_disk(path)
            own = session_for(opened, session)
            worst = max(worst, job(opened, own))
        except OptmdError as error:
            print_failure(path, str(error), own.usage if own else None, as_json)
            worst = 2
    raise typer.Exit(worst)
