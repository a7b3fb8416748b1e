"""One version of a pair, with its findings and each anchor's state and meaning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from optmd.api.files import PairFiles
from optmd.checks.finding import Finding
from optmd.checks.memo import remembered
from optmd.checks.states import states_of, unsettled
from optmd.explain.meaning import Meaning, meaning_of
from optmd.link.anchors import Anchor, Pair, State

if TYPE_CHECKING:
    from optmd.solver.answer import Answer


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    files: PairFiles
    pair: Pair  # That of the files, except while an editor does without its large data files.
    findings: Sequence[Finding]
    readings: Mapping[str, str] = field(default_factory=dict)  # An LLM's, of unreadable blocks.
    answer: "Answer | None" = None  # The solver's, only if it is for these very texts and data.

    @cached_property
    def states(self) -> Mapping[Anchor, State]:
        return states_of(self.pair, self.findings)

    @property
    def serious(self) -> list[Finding]:
        """The errors and warnings."""
        return [finding for finding in self.findings if finding.serious]

    @property
    def unsettled(self) -> list[Finding]:
        """The errors and warnings that no anchor's state shows."""
        return unsettled(self.findings)


@remembered
def exact_meaning(pair: Pair, anchor: Anchor) -> Meaning:
    """The meaning of a readable block. It has values from data files, so it is not for an LLM."""
    statements = anchor.block.statements
    return meaning_of(statements, pair.script.symbols, pair.evaluator, file_values=True)
