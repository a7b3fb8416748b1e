"""A pair's anchors and findings, as the command line prints them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import typer

from optmd.checks.finding import Finding
from optmd.checks.states import states_of, unsettled
from optmd.link.anchors import Anchor, State
from optmd.llm.interface import Usage
from optmd.text import Lines, Span
from optmd.workspace.pairs import Opened

COLOURS = {"error": "red", "warning": "yellow", "information": "blue", "hint": "blue"}
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "", err: bool = False, colour: str | None = None) -> None:
    """Users' text is printed as text: it cannot move the cursor or recolour the terminal."""
    typer.secho(CONTROL.sub("", text), err=err, fg=colour)


@dataclass(frozen=True)
class FileLocation:
    path: Path
    line: int  # From 1.
    column: int


@dataclass
class Report:
    opened: Opened
    findings: Sequence[Finding]
    usage: Usage = field(default_factory=Usage)
    readings: Mapping[str, str] = field(default_factory=dict)  # An LLM's, of unreadable blocks.
    failure: str | None = None

    @cached_property
    def _states(self) -> Mapping[Anchor, State]:
        return states_of(self.opened.pair, self.findings)

    @cached_property
    def _problem_lines(self) -> Lines:
        return Lines(self.opened.pair.problem.text)

    @property
    def exit_code(self) -> int:
        return 2 if self.failure else int(any(finding.serious for finding in self.findings))

    def state(self, anchor: Anchor) -> State:
        return self._states[anchor]

    def meaning(self, anchor: Anchor) -> tuple[str, str]:
        """In English and in maths."""
        from optmd.explain.meaning import meaning_of

        pair = self.opened.pair
        if anchor.id in self.readings:
            return f"As an LLM reads it: {self.readings[anchor.id]}", ""
        if anchor.block.unreadable:
            return f"Not read exactly, because of {anchor.block.unreadable}.", ""
        meaning = meaning_of(
            anchor.block.statements, pair.script.symbols, pair.evaluator, file_values=True
        )
        return meaning.english, meaning.maths

    def places(self, finding: Finding) -> list[FileLocation]:
        """In the problem and in the script, as far as the finding has a place in each."""
        opened = self.opened
        sides: list[tuple[Path, Lines, Span | None]] = [
            (opened.problem_path, self._problem_lines, finding.problem_span),
            (opened.script_path, opened.pair.script.lines, finding.script_span),
        ]
        found = [
            FileLocation(
                path, (line := lines.line_of(span.start)) + 1, span.start - lines.start(line) + 1
            )
            for path, lines, span in sides
            if span is not None
        ]
        return found or [FileLocation(opened.problem_path, 1, 1)]

    def as_json(self, anchors: Sequence[Anchor] | None = None) -> dict[str, Any]:
        def described(anchor: Anchor) -> dict[str, Any]:
            english, maths = self.meaning(anchor)
            return {
                "id": anchor.id,
                "kind": anchor.kind,
                "state": self.state(anchor),
                "meaning": english,
                "maths": maths,
                "passages": list(anchor.block.marker.quotes),
            }

        def located(finding: Finding) -> dict[str, Any]:
            first, *others = ({"path": str(p.path), "line": p.line} for p in self.places(finding))
            keys = ("code", "kind", "severity", "anchor", "message")
            what = {key: getattr(finding, key) for key in keys}
            return {**what, **first, "related": others}

        return {
            "problem": str(self.opened.problem_path),
            "script": str(self.opened.script_path),
            "anchors": [*map(described, self.opened.pair.anchors if anchors is None else anchors)],
            "findings": [*map(located, self.findings)],
            "usage": asdict(self.usage),
            **({"error": self.failure} if self.failure else {}),
        }

    def print_findings(self) -> None:
        for finding in self.findings:
            first, *others = self.places(finding)
            heading = f"{first.path}:{first.line}:{first.column}: {finding.severity} {finding.code}"
            say(
                heading + (f" [{finding.anchor}]" if finding.anchor else ""),
                colour=COLOURS[finding.severity],
            )
            say(f"  {finding.message}")
            for place in others:
                say(f"  code: {place.path}:{place.line}")

    def print_summary(self) -> None:
        states = [self.state(anchor) for anchor in self.opened.pair.anchors]
        counts = ", ".join(f"{states.count(state)} {state}" for state in sorted(set(states)))
        if counts and (others := len(unsettled(self.findings))):
            counts += f", {others} to settle"
        tokens = self.usage.input_tokens + self.usage.output_tokens
        calls = f"{self.usage.calls} LLM call{'s' * (self.usage.calls > 1)}"
        cost = f" ({calls}, {tokens:,} tokens)" if self.usage.calls else ""
        say(f"{self.opened.problem_path}: {counts or 'no anchors'}{cost}")

    def print(self, as_json: bool) -> None:
        if as_json:
            print_json(self.as_json())
        else:
            self.print_findings()
            self.print_summary()
        if self.failure:
            say(f"optmd: {self.failure}", err=True, colour="red")


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value))


def print_failure(path: Path, message: str, usage: Usage, as_json: bool) -> None:
    if as_json:
        nothing = {"anchors": [], "findings": [], "usage": asdict(usage)}
        print_json({"problem": str(path), **nothing, "error": message})
    say(f"optmd: {message}", err=True, colour="red")
