"""A script as values. Every span is in the script's source text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from optmd.algebra.code import STANDARD, Dialect
from optmd.algebra.symbols import Symbols
from optmd.algebra.tree import Constraint, Declare, Node, Objective, Setting, Statement
from optmd.script.pair_seal import PairSeal
from optmd.text import Lines, Span

FORMAT = 2
Kind = Literal["parameter", "variable", "definition", "constraint", "objective"]


def kind_in_model(statements: Iterable[Statement]) -> Kind | None:
    """None for statements that add nothing to the model, and so are data or a definition."""
    present = set(map(type, statements))
    if Objective in present:
        return "objective"
    if Constraint in present or (Setting in present and Declare not in present):
        return "constraint"
    return "variable" if Declare in present else None


@dataclass(frozen=True)
class Marker:
    """The comments above a block."""

    id: str
    attributes: Mapping[str, str] = field(default_factory=dict)  # unit, checked, focus...
    flags: tuple[str, ...] = ()  # assumed, edited...
    quotes: tuple[str, ...] = ()  # One for each passage, white space folded.
    comments: tuple[str, ...] = ()  # Plain comment lines, such as an assumption's reason.


@dataclass(frozen=True, eq=False)
class Block:
    marker: Marker
    kind: Kind
    span: Span  # Whole lines: the marker's first to the code's last, with its line end.
    code_span: Span  # The code's first character to its last.
    code: str  # Dedented, with "\n" line ends.
    statements: tuple[Statement, ...]
    unreadable: str | None  # The construct that is outside the subset.
    syntax: str  # What the seal covers on the code's side, in canonical form.
    is_entry: bool  # An entry of a dictionary such as DATA.

    @property
    def id(self) -> str:
        return self.marker.id


@dataclass(frozen=True)
class ParseDiagnostic:
    """Something amiss that shows only in the source, such as a duplicate id."""

    code: str
    message: str
    span: Span
    block: str | None = None


class Scaffold(NamedTuple):
    """A statement outside every block."""

    digest: str  # Of the statement and the headers around it.
    described: str
    span: Span
    counts: bool  # It can decide what is built or solved.
    is_value: bool  # An assignment, which the seals of the blocks that read it cover too.
    modules: tuple[str, ...]  # Those that it may import.


@dataclass(frozen=True, eq=False)
class Script:
    text: str
    format: int = 1  # A script with no header has the first.
    problem_path: str | None = None
    background: frozenset[str] | None = None  # Format 1's sentence digests, if it lists any.
    seal: PairSeal | None = None
    scaffolding: tuple[Scaffold, ...] = ()
    blocks: tuple[Block, ...] = ()
    symbols: Symbols = field(default_factory=dict)
    # Constraints, settings and objectives that no marker covers.
    unmarked: tuple[Statement, ...] = ()
    parse_diagnostics: tuple[ParseDiagnostic, ...] = ()
    # Why the script must not be rewritten: a syntax error, conflict markers or a newer format.
    obstacle: ParseDiagnostic | None = None
    dialect: Dialect = STANDARD
    seal_lines: tuple[Span, ...] = ()  # With format 1's background lines.
    header_line: Span | None = None
    # By the id of an entry of DATA, each `data["x"]` that the scaffolding gives a local name.
    aliases: Mapping[str, list[Span]] = field(default_factory=dict)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def by_id(self) -> Mapping[str, Block]:
        return {block.id: block for block in reversed(self.blocks)}

    def span_of(self, node: Node) -> Span | None:
        """Where a node was read; None for one that was made up, as in the normal form."""
        if node.origin is None:
            return None
        block, line, column, end_line, end_column = node.origin
        top = self.lines.line_of(self.by_id[block].code_span.start) if block else 0
        return Span(
            self.lines.offset_of_byte(top + line, column),
            self.lines.offset_of_byte(top + end_line, end_column),
        )
