"""Reads a script's text into blocks and symbols. None of it is run."""

import textwrap
from dataclasses import replace
from functools import lru_cache

from optmd import limits
from optmd.algebra import tree
from optmd.algebra.code import Dialect
from optmd.algebra.symbols import Symbol
from optmd.script.document import FORMAT, Block, ParseDiagnostic, Script
from optmd.script.markers import Comments, read_comments
from optmd.script.pair_seal import PairSeal
from optmd.script.reader.collector import BlockBuilder, BlockCollector
from optmd.script.reader.extents import Extent, find_extents
from optmd.script.reader.flow import FlowReader
from optmd.script.reader.parse import parse
from optmd.script.reader.scaffolding import scaffolding_of
from optmd.text import LINE_END, Lines, Span


@lru_cache(maxsize=8)
def read_script(text: str, as_format: int | None = None) -> Script:
    """`as_format` gives each block the canonical form of another format than the header's."""
    if len(text) > limits.MAX_SCRIPT_CHARACTERS:
        return _refused(text, f"has more than {limits.MAX_SCRIPT_CHARACTERS:,} characters")
    lines = Lines(text)
    comments = read_comments(lines)
    if len(comments.markers) > limits.MAX_ANCHORS:
        return _refused(text, f"has more than {limits.MAX_ANCHORS:,} blocks")
    try:
        return _read(lines, comments, as_format)
    except RecursionError:
        return _refused(text, "is nested too deeply")


def _refused(text: str, reason: str) -> Script:
    message = f"The script {reason}, which is past optmd's limit. Move data into a file."
    return Script(text, obstacle=ParseDiagnostic("too-large", message, Span(0, 0)))


def _read(lines: Lines, comments: Comments, as_format: int | None) -> Script:
    version = comments.header.get("format", "1")
    stated = int(version) if version.isdecimal() and len(version) < 9 else FORMAT + 1
    # In format 2 a block is never sealed alone, so the pair's seal must have been deleted.
    has_lost_it = stated == 2 and any("checked" in p.marker.attributes for p in comments.markers)
    has_seal = comments.records is not None or has_lost_it
    seal = PairSeal(tuple(comments.records or ())) if has_seal else None
    header = Script(
        lines.text,
        format=max(stated, 2 if seal else 1),
        problem_path=comments.header.get("problem"),
        background=comments.background,
        seal=seal,
        seal_lines=tuple(comments.seal_lines),
        header_line=comments.header_line,
    )
    parsed = parse(lines, comments.markers)
    obstacle = parsed.obstacle
    if header.format > FORMAT:
        message = f"The script has format {version}, so it is read-only here. Upgrade optmd."
        obstacle = ParseDiagnostic("newer-format", message, comments.header_line or Span(0, 0))
    if parsed.obstacle and not parsed.module.body:
        return replace(header, obstacle=obstacle)

    extents = find_extents(parsed.module, comments.markers, lines)
    ledger = BlockCollector(lines, extents, as_format or header.format)
    reader = FlowReader(ledger)
    reader.module(parsed.module.body)
    for account, extent in zip(ledger.accounts, extents, strict=True):
        if extent.placed in parsed.broken:
            account.unreadable = "code with a syntax error"
        elif account.headers is None and (extent.nodes or extent.entry):
            account.unreadable = "code that the script never runs as part of the model"
    blocks = tuple(_block(ledger, *each) for each in zip(ledger.accounts, extents, strict=True))
    _report_repeats(ledger, reader, blocks)
    references = {name: f'{reader.data_name}["{key}"]' for key, name in reader.entries.items()}
    return replace(
        header,
        blocks=blocks,
        scaffolding=tuple(scaffolding_of(parsed.module, extents, ledger)) if seal else (),
        symbols={name: _symbol(reader, name, comments) for name in reader.defined},
        unmarked=tuple(
            statement
            for statement in ledger.scaffolding.statements
            if not isinstance(statement, tree.Define | tree.Declare)
        ),
        parse_diagnostics=tuple(ledger.parse_diagnostics),
        obstacle=obstacle,
        aliases=ledger.aliases,
        dialect=Dialect(reader.model_name, reader.imports, references | reader.references),
    )


def _block(ledger: BlockCollector, account: BlockBuilder, extent: Extent) -> Block:
    lines, placed = ledger.lines, extent.placed
    span = Span(lines.start(placed.line), lines.start(extent.last_line + 1))
    if placed.code_line is None or not (extent.nodes or extent.entry):
        message = f"The marker `{placed.marker.id}` has no code under it."
        marker = Span(span.start, span.start + len(lines[placed.line]))
        ledger.parse_diagnostics.append(ParseDiagnostic("empty-block", message, marker, account.id))
        code_span, code = Span(span.end, span.end), ""
    else:
        start, first = lines.start(placed.code_line), lines[placed.code_line]
        end = lines.start(extent.last_line) + len(lines[extent.last_line].rstrip())
        code_span = Span(start + len(first) - len(first.lstrip()), end)
        code = textwrap.dedent(LINE_END.sub("\n", lines.text[start:end]))
    return Block(
        placed.marker,
        account.kind,
        span,
        code_span,
        code,
        () if account.unreadable else tuple(account.statements),
        account.unreadable,
        ledger.syntax_of(account, extent),
        extent.entry is not None,
    )


def _symbol(reader: FlowReader, name: str, comments: Comments) -> Symbol:
    statement, account, line = reader.defined[name]
    marker = account.extent.placed.marker if account.extent else None
    kind = account.kind if marker else None
    is_its_subject = kind in ("parameter", "variable", "definition")
    unit = marker.attributes.get("unit", "") if marker and is_its_subject else ""
    symbol = Symbol("local", statement, account.id, about=comments.trailing.get(line, ""))
    if isinstance(statement, tree.Declare):
        return replace(symbol, role="variable", unit=unit)
    if kind == "parameter" or (not marker and name in reader.entries.values()):
        return replace(symbol, role="parameter", unit=unit)
    if kind == "definition":
        return replace(symbol, role="definition", unit=unit * (statement is account.statements[-1]))
    return symbol


def _report_repeats(ledger: BlockCollector, reader: FlowReader, blocks: tuple[Block, ...]) -> None:
    seen = set()
    for block in blocks:
        if block.id in seen or not block.id:
            message = f"Two blocks have the id `{block.id}`. Rename one."
            message = message if block.id else "This marker needs an id, as in `# opt: budget`."
            span = Span(block.span.start, block.code_span.start)
            ledger.parse_diagnostics.append(
                ParseDiagnostic("duplicate-id", message, span, block.id)
            )
        seen.add(block.id)
    ranks = set()
    for objective, _, statement in reader.objectives:
        rank = objective.position or tree.Const(0)
        if rank in ranks:
            message = "This objective replaces an earlier one; Gurobi keeps only the last."
            ledger.report("duplicate-objective", message, statement)
        ranks.add(rank)
