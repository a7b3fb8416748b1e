"""What an action gives back."""

from dataclasses import dataclass

FOLLOWED = "Followed the changed numbers and data."


@dataclass(frozen=True)
class Proposal:
    """The new text of each file that an action changes."""

    script: str | None = None
    problem: str | None = None
    notes: tuple[str, ...] = ()  # What was done or found, for the user.
    failure: str | None = None  # Why the job is only partly done. The texts are still good.
