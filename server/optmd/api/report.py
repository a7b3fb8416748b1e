"""The result of an operation on a pair on disk, and its JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from optmd.api.analysis import Analysis, exact_meaning
from optmd.api.files import PairFiles
from optmd.checks.finding import Finding
from optmd.errors import OptmdError
from optmd.findings import WARNINGS_WHEN_STRICT
from optmd.link.anchors import Anchor
from optmd.link.seals import reason_for
from optmd.llm.interface import Usage


class FileLocation(NamedTuple):
    path: Path
    line: int = 1
    column: int = 1


@dataclass(frozen=True, eq=False, repr=False)
class Report(Analysis):
    usage: Usage = field(default_factory=Usage)
    error: str | None = None  # Why the job is only partly done.
    before: PairFiles | None = None  # The pair before the operation changed it.
    only: Anchor | None = None  # The one anchor that was asked about.

    @property
    def anchors(self) -> Sequence[Anchor]:
        return [self.only] if self.only else self.pair.anchors

    @property
    def exit_code(self) -> int:
        return 2 if self.error else int(bool(self.serious))

    @property
    def fails_strict_check(self) -> bool:
        """Nobody has vouched for some anchor, though it may have no warning."""
        return any(state in ("unverified", "unreadable") for state in self.states.values())

    def level(self, finding: Finding, strict: bool) -> str | None:
        """Whether the finding counts as an error or a warning. None if it only informs."""
        if finding.serious:
            return finding.severity
        return "warning" if strict and finding.code in WARNINGS_WHEN_STRICT else None

    def passage(self, anchor: Anchor) -> str:
        """The anchor's quotes and its assumption, one to a line."""
        marker = anchor.block.marker
        return "\n".join([*marker.quotes, *[f"Assumed: {reason_for(marker)}"] * anchor.assumed])

    def meaning(self, anchor: Anchor) -> tuple[str, str]:
        """The code's meaning in English and in maths."""
        if anchor.id in self.readings:
            return f"As an LLM reads it: {self.readings[anchor.id]}", ""
        if anchor.block.unreadable:
            return f"Not read exactly, because of {anchor.block.unreadable}.", ""
        meaning = exact_meaning(self.pair, anchor)
        return meaning.english, meaning.maths

    def locations(self, finding: Finding) -> list[FileLocation]:
        """The finding's places in the problem and then the script, counted from 1. Never empty."""
        problem, script, found = self.files.problem, self.files.script, []
        for document, span in ((problem, finding.problem_span), (script, finding.script_span)):
            if span is not None:
                line = document.lines.line_of(span.start)
                column = span.start - document.lines.start(line)
                found.append(FileLocation(document.path, line + 1, column + 1))
        return found or [FileLocation(problem.path)]

    def as_json(self) -> dict[str, Any]:
        return {
            "problem": str(self.files.problem.path),
            "script": str(self.files.script.path),
            "anchors": [*map(self._anchor_json, self.anchors)],
            "findings": [*map(self._finding_json, self.findings)],
            "usage": asdict(self.usage),
            **({"error": self.error} if self.error else {}),
        }

    def _anchor_json(self, anchor: Anchor) -> dict[str, Any]:
        english, maths = self.meaning(anchor)
        return {
            "id": anchor.id,
            "kind": anchor.kind,
            "state": self.states[anchor],
            "meaning": english,
            "maths": maths,
            "passages": list(anchor.block.marker.quotes),
        }

    def _finding_json(self, finding: Finding) -> dict[str, Any]:
        first, *others = ({"path": str(at.path), "line": at.line} for at in self.locations(finding))
        keys = ("code", "kind", "severity", "anchor", "message")
        return {key: getattr(finding, key) for key in keys} | first | {"related": others}


def error_as_json(path: Path, error: OptmdError) -> dict[str, Any]:
    """The report of an operation that raised this error."""
    usage = asdict(getattr(error, "usage", Usage()))
    return {
        "problem": str(path),
        "anchors": [],
        "findings": [],
        "usage": usage,
        "error": str(error),
    }
