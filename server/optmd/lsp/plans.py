"""A problem's last plan and what it rests on. A copy in the user's cache survives a restart."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from optmd.lsp.documents import identity
from optmd.solver.answer import Answer
from optmd.solver.inputs import digest_of, digest_of_text

FORMAT = 1
MOST_KEPT = 100


@dataclass(frozen=True)
class Plan:
    answer: Answer
    problem: str  # The digests of the two texts. The answer has those of the other files.
    script: str
    caution: str  # To be read beside the answer.

    def is_for(self, problem: str, script: str, unsaved: Mapping[Path, str]) -> bool:
        if (self.problem, self.script) != (digest_of_text(problem), digest_of_text(script)):
            return False
        inputs = self.answer.inputs.items()
        return all(digest_of(Path(path), unsaved) == digest for path, digest in inputs)


def keep(problem: Path, plan: Plan) -> None:
    from optmd.llm.cache import cache_entry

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


def kept(problem: Path) -> Plan | None:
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
    from optmd.llm.cache import cache_folder, digest

    return cache_folder() / "plans" / f"{digest([FORMAT, identity(problem)])}.json"
