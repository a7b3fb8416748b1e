"""The result of an action: new text for the files, which the caller writes."""

from dataclasses import dataclass

FOLLOWED = "Followed the changed numbers and data."


@dataclass(frozen=True)
class Proposal:
    """The new text of each file that an action changes."""

    script: str | None = None
    problem: str | None = None
    notes: tuple[str, ...] = ()  # Sentences for the user on what was done or found.
    failure: str | None = None  # Why the job is only partly done. The texts are still good.
