"""One version of a pair, with everything that is known about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from optmd.checks.finding import Finding
from optmd.checks.memo import remembered
from optmd.checks.states import states_of
from optmd.data.files import DataFiles
from optmd.explain.meaning import Meaning, meaning_of
from optmd.link.anchors import Anchor, Pair, State
from optmd.link.join import join
from optmd.lsp.documents import Document
from optmd.lsp.notices import KINDS, Notice, for_modeller, for_planner
from optmd.solver.answer import Answer
from optmd.text import Span
from optmd.workspace.pairs import open_pair


@dataclass(frozen=True)
class Sources:
    problem: Document
    script: Document
    root: Path
    trouble: str | None = None  # Why one of the two cannot be found or read.
    unsaved: Mapping[Path, str] = field(default_factory=dict)  # Data files, as the editor has them.

    def open(self) -> Pair:
        problem, script = self.problem, self.script
        pair = open_pair(problem.path, problem.text, script.text, self.root, script.path)
        if self.unsaved and isinstance(load := pair.evaluator.load, DataFiles):
            return join(
                pair.problem, pair.script, replace(load, unsaved=self.unsaved), pair.history
            )
        return pair


@dataclass(frozen=True, eq=False)
class Analysis:
    sources: Sources
    pair: Pair
    findings: list[Finding]
    answer: Answer | None = None  # Only while it is the answer for these very texts and data.
    readings: Mapping[str, str] = field(default_factory=dict)  # An LLM's, of unreadable blocks.

    @property
    def problem(self) -> Document:
        return self.sources.problem

    @property
    def script(self) -> Document:
        return self.sources.script

    def notices_in(self, document: Document) -> list[Notice]:
        return self._for_planner if document is self.problem else for_modeller(self.findings)

    @cached_property
    def _for_planner(self) -> list[Notice]:
        return for_planner(self.pair, self.findings)

    @cached_property
    def states(self) -> Mapping[Anchor, State]:
        return states_of(self.pair, self.findings)

    def state(self, anchor: Anchor) -> State:
        return self.states[anchor]

    def meaning(self, anchor: Anchor) -> Meaning:
        if construct := anchor.block.unreadable:
            if reading := self.readings.get(anchor.id):
                return Meaning(f"An LLM's reading, which may be wrong: {reading}", "", "")
            return Meaning(f"optmd cannot read {construct}.", "", "")
        return _meaning(self.pair, anchor)

    def partner(self, document: Document) -> Document:
        return self.script if document is self.problem else self.problem

    def span_in(self, document: Document, finding: Finding) -> Span | None:
        if document is self.script:
            return finding.script_span
        # The planner must see a warning that has no sentence too, such as for one that is gone.
        is_being_typed = self.pair.script.obstacle and self.script.is_open
        is_due = finding.serious and not is_being_typed
        if finding.problem_span or (finding.script_span and not is_due):
            return finding.problem_span
        return Span(0, len(document.lines[0]))

    def home_in(self, document: Document, anchor: Anchor) -> Span | None:
        return anchor.span if document is self.problem else anchor.block.code_span

    def anchors_at(self, document: Document, span: Span) -> list[Anchor]:
        """The anchors that a selection touches, the likeliest first."""
        if document is self.script:
            return [a for a in self.pair.anchors if touches(span, _without_line_end(a.block.span))]
        # A table is quoted by its header, but any of its cells leads to the same anchors.
        tables = [table for table in self.pair.problem.tables if touches(span, table.span)]
        found = {
            anchor: None
            for part in (span, *(table.header.span for table in tables))
            for anchor in self.pair.anchors
            for passage in anchor.passages
            if passage.span and touches(part, passage.span)
        }
        headings = [
            heading.span
            for table in tables
            for row in table.rows
            for heading, cell in zip(table.columns, row, strict=False)
            if touches(span, cell.span)
        ]

        def is_underlined(anchor: Anchor) -> bool:
            return any(anchor.span and touches(part, anchor.span) for part in (span, *headings))

        return sorted(found, key=lambda a: (not is_underlined(a), KINDS.index(a.kind)))


@remembered
def _meaning(pair: Pair, anchor: Anchor) -> Meaning:
    statements = anchor.block.statements
    return meaning_of(statements, pair.script.symbols, pair.evaluator, file_values=True)


def touches(first: Span, second: Span) -> bool:
    """A cursor at either end of a span is on it."""
    return first.start <= second.end and second.start <= first.end


def _without_line_end(span: Span) -> Span:
    return Span(span.start, span.end - 1)
