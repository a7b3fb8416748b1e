"""What a client may set in `initializationOptions`. A plain client sets nothing."""

import os
from dataclasses import dataclass, field, fields
from typing import Any, Self


@dataclass(frozen=True)
class ClientOptions:
    llm: str = field(default_factory=lambda: os.environ.get("OPTMD_LLM") or "local")
    trusted: bool = True
    sync_on_save: bool = True
    time_limit: float | None = None
    python: str | None = None
    share_samples: bool | None = None  # None leaves it to OPTMD_SHARE_SAMPLES.
    asks_for_hints: bool = False  # The client implements the command `optmd.askForHint`.
    extension: bool = False  # The client speaks the `optmd/` messages of client/src/protocol.ts.

    @classmethod
    def read(cls, given: Any) -> Self:
        given = given if isinstance(given, dict) else {}
        # The client's keys are in camel case.
        values = {key.lower(): value for key, value in given.items() if value not in (None, "")}
        keys = {option.name.replace("_", ""): option.name for option in fields(cls)}
        return cls(**{keys[key]: value for key, value in values.items() if key in keys})
