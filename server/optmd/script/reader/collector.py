"""Collects each block's statements and the code its seal hashes."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field

from optmd.algebra import tree
from optmd.script.document import FORMAT, Kind, ParseDiagnostic, kind_in_model
from optmd.script.reader import harmless, syntax
from optmd.script.reader.extents import Extent, last_line
from optmd.script.reader.scope import Binding, Entries, Scope
from optmd.script.vocabulary import apparent_kind
from optmd.text import Lines, Span

REMEMBERED_STATEMENTS = 50_000
# The function that holds the blocks is a long statement, and a new one at every keystroke.
LONG_STATEMENT, REMEMBERED_LONG_STATEMENTS = 2_000, 32
Form = tuple[str, tuple[tuple[str, str | None], ...]]  # Canonical text, and the names it reads.
_Forms = dict[tuple[str, int, int, int], Form]
_short_forms: _Forms = {}
_long_forms: _Forms = {}


@dataclass(frozen=True)
class CanonicalCode:
    """Code in canonical form, and the bindings that it reads."""

    text: str
    uses: dict[str, Binding]


@dataclass(eq=False)
class BlockBuilder:
    """One block, or all the scaffolding."""

    extent: Extent | None = None
    statements: list[tree.Statement] = field(default_factory=list)
    unreadable: str | None = None
    headers: list[CanonicalCode] | None = None  # None until the reader comes to the block.
    uses: dict[str, Binding] = field(default_factory=dict)
    extra_syntax: list[str] = field(default_factory=list)
    uses_blocks: bool = False

    @property
    def id(self) -> str | None:
        return self.extent.placed.marker.id if self.extent else None

    @property
    def kind(self) -> Kind:
        if self.extent and self.extent.entry:
            return "parameter"
        if self.unreadable and self.extent:
            return apparent_kind(self.extent.nodes)
        is_data = self.statements and not self.uses_blocks
        return kind_in_model(self.statements) or ("parameter" if is_data else "definition")


class BlockCollector:
    def __init__(self, lines: Lines, extents: Sequence[Extent], version: int = FORMAT) -> None:
        self.lines = lines
        self.version = version
        self.scaffolding = BlockBuilder()
        self.accounts = [BlockBuilder(extent) for extent in extents]
        self.by_id = {account.id: account for account in reversed(self.accounts)}
        self.parse_diagnostics: list[ParseDiagnostic] = []
        self.aliases: dict[str, list[Span]] = {}
        self._reported: set[tuple[str, Span]] = set()
        self._by_line = {
            line: account
            for account, extent in zip(self.accounts, extents, strict=True)
            for line in range(extent.placed.end, extent.last_line + 1)
        }

    def account_at(self, node: ast.stmt | ast.expr) -> BlockBuilder:
        return self._by_line.get(node.lineno - 1, self.scaffolding)

    def span(self, node: ast.stmt | ast.expr) -> Span:
        return Span(
            self.lines.offset_of_byte(node.lineno - 1, node.col_offset),
            self.lines.offset_of_byte(last_line(node), node.end_col_offset or 0),
        )

    def report(self, code: str, message: str, node: ast.stmt | ast.expr) -> None:
        span = self.span(node)
        if (code, span) not in self._reported:
            self._reported.add((code, span))
            self.parse_diagnostics.append(
                ParseDiagnostic(code, message, span, self.account_at(node).id)
            )

    def canonical(self, node: ast.stmt | ast.expr) -> Form:
        if not self.lines.text:
            return "", ()
        start, end = self.lines.start(node.lineno - 1), self.lines.start(last_line(node) + 1)
        key = self.lines.text[start:end], node.col_offset, node.end_col_offset or 0, self.version
        is_long = end - start > LONG_STATEMENT
        forms = _long_forms if is_long else _short_forms
        if (form := forms.get(key)) is None:
            if len(forms) > (REMEMBERED_LONG_STATEMENTS if is_long else REMEMBERED_STATEMENTS):
                forms.clear()
            form = forms[key] = self._form(node)
        return form

    def _form(self, node: ast.stmt | ast.expr) -> Form:
        if self.version > 1:
            if harmless.is_harmless(node):
                return "", ()
            node = harmless.essential(node)
        return syntax.canonical(node), syntax.names_read(node)

    def trace(self, node: ast.stmt | ast.expr, scope: Scope, prefix: str = "") -> CanonicalCode:
        text, names = self.canonical(node)
        uses = {}
        for name, key in names:
            binding = scope.get(name)
            if isinstance(binding, Entries) and key is not None:
                name, binding = f"{name}[{key}]", binding.values.get(key)
            if binding and binding.digest:
                uses[name] = binding
        return CanonicalCode(prefix + text, uses)

    def described(self, uses: dict[str, Binding]) -> list[str]:
        """A marked parameter or variable has a seal of its own, so its id stands for it."""
        lines = []
        for name, binding in sorted(uses.items()):
            owner = self.by_id.get(binding.block)
            is_sealed_apart = owner is not None and owner.kind in ("parameter", "variable")
            lines.append(f"{name}={binding.block if is_sealed_apart else binding.digest}")
        return lines

    def digest(self, traces: Sequence[CanonicalCode]) -> str:
        uses = {name: binding for trace in traces for name, binding in trace.uses.items()}
        return syntax.digest("\n".join([*(trace.text for trace in traces), *self.described(uses)]))

    def syntax_of(self, account: BlockBuilder, extent: Extent) -> str:
        headers = account.headers or []
        uses = {name: binding for trace in headers for name, binding in trace.uses.items()}
        outside = {
            name: binding
            for name, binding in (uses | account.uses).items()
            if binding.block != account.id
        }
        own = [self.canonical(node)[0] for node in extent.entry or extent.nodes]
        covered = [*(trace.text for trace in headers), *filter(None, own), *account.extra_syntax]
        return "\n".join([*covered, *self.described(outside)])
