"""One file of an analysed pair: where its findings and anchors are, and how its reader is told."""

from collections.abc import Iterable
from dataclasses import dataclass

from optmd.algebra.tree import names_in
from optmd.api.analysis import Analysis, exact_meaning
from optmd.api.editor.notices import KINDS, Notice, for_modeller, for_planner, in_words
from optmd.api.files import Document
from optmd.checks.finding import Finding
from optmd.explain.meaning import Meaning
from optmd.link.anchors import Anchor, Pair, State
from optmd.text import Span

_WORST_LAST: tuple[State, ...] = ("aligned", "unverified", "unreadable", "stale", "misaligned")


@dataclass(frozen=True)
class View:
    """The planner reads the problem, and the modeller reads the script."""

    analysis: Analysis
    is_script: bool = False

    @property
    def pair(self) -> Pair:
        return self.analysis.pair

    @property
    def document(self) -> Document:
        files = self.analysis.files
        return files.script if self.is_script else files.problem

    @property
    def partner(self) -> "View":
        return View(self.analysis, not self.is_script)

    @property
    def notices(self) -> list[Notice]:
        analysis = self.analysis
        return for_modeller(analysis.findings) if self.is_script else for_planner(analysis)

    def reworded(self, message: str) -> str:
        """The message as this file's reader should get it."""
        return message if self.is_script else in_words(self.pair, message)

    def meaning(self, anchor: Anchor) -> Meaning:
        if construct := anchor.block.unreadable:
            if reading := self.analysis.readings.get(anchor.id):
                return Meaning(f"An LLM's reading, which may be wrong: {reading}", "", "")
            return Meaning(f"optmd cannot read {construct}.", "", "")
        return exact_meaning(self.pair, anchor)

    def underline(self, finding: Finding) -> Span | None:
        """Where the finding is shown in this file, if it is."""
        if self.is_script:
            return finding.script_span
        # The planner must see a warning that has no sentence too, such as for one that is gone.
        is_being_typed = self.pair.script.obstacle and self.partner.document.is_open
        is_due = finding.serious and not is_being_typed
        if finding.problem_span or (finding.script_span and not is_due):
            return finding.problem_span
        return Span(0, len(self.document.lines[0]))

    def span_of(self, anchor: Anchor) -> Span | None:
        return anchor.block.code_span if self.is_script else anchor.span

    def all_spans_of(self, anchors: Iterable[Anchor]) -> list[Span]:
        """Their code, or every passage that they quote."""
        if self.is_script:
            spans = [anchor.block.code_span for anchor in anchors]
        else:
            spans = [each.span for anchor in anchors for each in anchor.passages if each.span]
        return list(dict.fromkeys(spans))

    def anchors_at(self, span: Span) -> list[Anchor]:
        """The anchors that a selection touches, the likeliest first."""
        if self.is_script:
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

    def users_of(self, anchors: Iterable[Anchor]) -> list[Anchor]:
        """The other blocks that mention a name that one of these defines."""
        ids = {anchor.id for anchor in anchors}
        names = {name for name, symbol in self.pair.script.symbols.items() if symbol.block in ids}
        return [
            anchor
            for anchor in self.pair.anchors
            if anchor.id not in ids
            and any(names.intersection(names_in(each)) for each in anchor.block.statements)
        ]

    def states_by_line(self) -> dict[int, State]:
        """The marks for the gutter. A line that several anchors share has the worst state."""
        # In the script the marker's line, which leaves the code's gutter free for breakpoints.
        places = [
            (anchor.block.span if self.is_script else anchor.span, state)
            for anchor, state in self.analysis.states.items()
        ]
        # A line with a warning never has a tick, and a sentence with no code gets a mark too.
        for finding in self.analysis.serious:
            if finding.topic != "solver" and not (self.is_script and finding.anchor):
                is_wrong = finding.anchor and finding.is_mismatch
                places += [(self.underline(finding), "misaligned" if is_wrong else "stale")]
        places.sort(key=lambda place: _WORST_LAST.index(place[1]))
        return {self.document.lines.line_of(span.start): state for span, state in places if span}


def touches(first: Span, second: Span) -> bool:
    """A cursor at either end of a span is on it."""
    return first.start <= second.end and second.start <= first.end


def _without_line_end(span: Span) -> Span:
    return Span(span.start, span.end - 1)
