"""A front's choices: the LLM, the method, the interpreter, and where messages go."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from optmd.api.files import PairFiles
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.llm.interface import Llm

if TYPE_CHECKING:
    from optmd.api.job import Job

Listener = Callable[[str], None]


def _ignore(message: str) -> None:
    pass


@dataclass(frozen=True)
class Settings:
    """All the jobs that start from one Settings share its LLM."""

    llm: str | Llm = "none"  # A choice such as "openai:NAME", or an LLM that is already open.
    python: str | None = None  # The interpreter that runs scripts; None for optmd's own.
    method: Literal["optmd", "paper"] = "optmd"
    verifier: Literal["llm", "similarity"] = "llm"
    front: Literal["terminal", "vs-code", "editor"] = "terminal"  # Advice names its settings.
    progress: Listener = _ignore  # Hears what is under way.
    note: Listener = _ignore  # Hears what has been done.
    warn: Listener = _ignore  # Hears what has been left undone.
    progress_seconds: float = 1.0  # The least time between two lines on a search for a plan.

    @cached_property
    def opened_llm(self) -> Llm | None:
        if not isinstance(self.llm, str):
            return self.llm
        if self.llm == "none":
            return None  # Spares the import of the back ends.
        from optmd.llm.choose import open_llm
        from optmd.llm.failures import OTHER_EDITOR, TERMINAL, VS_CODE

        setups = {"terminal": TERMINAL, "vs-code": VS_CODE, "editor": OTHER_EDITOR}
        return open_llm(self.llm, self.progress, setups[self.front])

    def job(self, files: PairFiles, progress: Listener | None = None) -> "Job":
        """Starts a job. Its own progress, though not the shared LLM's, may go elsewhere."""
        from optmd.api.job import Job

        if self.verifier == "similarity" and self.method != "paper":
            raise OptmdError(
                "--verifier similarity is part of the paper's method: add --method paper."
            )
        session = Session(
            self.opened_llm,
            progress=progress or self.progress,
            python=self.python,
            method=self.method,
            verifier=self.verifier,
        )
        return Job(files, session)
