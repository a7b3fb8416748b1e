"""Runs an action on a pair on disk, and writes what it proposes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import typer

from optmd.actions.editing.proposal import Proposal
from optmd.checks.run import check
from optmd.cli.options import Method, Verifier
from optmd.cli.report import Report, print_failure, say
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.llm.interface import Llm, Usage
from optmd.workspace.files import write_text
from optmd.workspace.pairs import Opened, open_from_disk


def progress(message: str) -> None:
    say(f"{message.rstrip('.')}...", err=True, colour="bright_black")


@dataclass(frozen=True)
class Choices:
    """The options that say how to work."""

    llm: str
    method: Method = Method.optmd
    verifier: Verifier = Verifier.llm
    python: str | None = None

    @cached_property
    def session(self) -> Session:
        """One for all the pairs of a command, so that they share the LLM."""
        if self.verifier == Verifier.similarity and self.method != Method.paper:
            raise OptmdError(
                "--verifier similarity is part of the paper's method: add --method paper."
            )
        return Session(
            self._opened_llm(),
            progress=progress,
            python=self.python,
            method=self.method.value,
            verifier=self.verifier.value,
        )

    def _opened_llm(self) -> Llm | None:
        if self.llm == "none":
            return None  # Spares `check` the import of asyncio and the back ends.
        from optmd.llm.choose import open_llm

        return open_llm(self.llm, progress)


def session_for(opened: Opened, session: Session) -> Session:
    """A copy for one pair, which counts its own calls."""
    return replace(
        session, problem_path=opened.problem_path, script_path=opened.script_path, usage=Usage()
    )


def written(opened: Opened, proposal: Proposal) -> Opened:
    """Writes the proposal, prints its notes, and gives the pair as it then stands on disk."""
    pair = opened.pair
    if proposal.problem is not None:
        write_text(opened.problem_path, pair.problem.text, proposal.problem)
    if proposal.script is not None:
        write_text(
            opened.script_path, pair.script.text if opened.has_script else None, proposal.script
        )
    for note in proposal.notes:
        say(f"{opened.script_path}: {note}", err=True)
    is_unchanged = proposal.problem is None and proposal.script is None
    return opened if is_unchanged else open_from_disk(opened.problem_path)


def report_after(opened: Opened, proposal: Proposal, session: Session) -> Report:
    after = written(opened, proposal)
    return Report(after, check(after.pair), session.usage, failure=proposal.failure)


def for_each(
    paths: Iterable[Path],
    choices: Choices,
    as_json: bool,
    job: Callable[[Opened, Session], int],
    opener: Callable[[Path], Opened] = open_from_disk,
) -> None:
    """One pair's failure does not stop the others. Exits with the worst code."""
    worst = 0
    for path in paths:
        usage = Usage()
        try:
            opened = opener(path)
            session = session_for(opened, choices.session)
            usage = session.usage
            worst = max(worst, job(opened, session))
        except OptmdError as error:
            print_failure(path, str(error), usage, as_json)
            worst = 2
    raise typer.Exit(worst)
