"""Edits to a script's blocks and comments. Every byte outside them is left alone."""

import re
from collections.abc import Iterable

from optmd.script import markers
from optmd.script.document import FORMAT, Block, Marker, Script
from optmd.script.pair_seal import HEADING, Record
from optmd.text import LINE_END, Edit, Span, newline_of


def indent_at(script: Script, offset: int) -> str:
    line = script.lines[script.lines.line_of(offset)]
    return line[: len(line) - len(line.lstrip())]


def as_lines(script: Script, lines: Iterable[str], indent: str) -> str:
    """Whole lines, with the script's own indent and line ends."""
    newline = newline_of(script.text)
    if "\t" in indent:
        lines = (re.sub(r"^( {4})+", lambda run: "\t" * (len(run[0]) // 4), each) for each in lines)
    return "".join(f"{indent}{line}{newline}" if line else newline for line in lines)


def insertion(script: Script, offset: int, lines: Iterable[str], indent: str) -> Edit:
    """`offset` is the start of a line, or the end of a script whose last line has no line end."""
    is_open = offset > 0 and script.text[offset - 1] not in "\r\n"
    text = newline_of(script.text) * is_open + as_lines(script, lines, indent)
    return Edit(Span(offset, offset), text)


def marker_edits(script: Script, block: Block, marker: Marker) -> list[Edit]:
    """Rewrites only those of the marker line, the quotes and the comments that differ."""
    old, lines = block.marker, script.lines
    indent, first = indent_at(script, block.span.start), lines.line_of(block.span.start)
    below = range(first + 1, lines.line_of(block.code_span.start))
    spans = {line: Span(lines.start(line), lines.start(line + 1)) for line in (first, *below)}
    comments = [line for line in below if lines[line].lstrip().startswith("#")]
    quoted = [line for line in comments if markers.QUOTE.match(lines[line].lstrip())]
    edits = []
    if markers.marker_line(old) != markers.marker_line(marker):
        edits.append(Edit(spans[first], as_lines(script, [markers.marker_line(marker)], indent)))
    if old.quotes != marker.quotes:
        edits.append(
            insertion(script, spans[first].end, markers.quote_lines(marker.quotes), indent)
        )
        edits += [Edit(spans[line], "") for line in quoted]
    plain = [line for line in comments if line not in quoted][: len(old.comments)]
    for line, comment in zip(plain, old.comments, strict=False):
        if comment not in marker.comments:
            edits.append(Edit(spans[line], ""))
    if added := [comment for comment in marker.comments if comment not in old.comments]:
        end = spans[max([first, *quoted, *plain])].end
        edits.append(insertion(script, end, map(markers.comment_line, added), indent))
    return edits


def code_edit(script: Script, block: Block, code: str) -> Edit:
    """Puts new code in a block. It keeps the comments, names and solver hints of the old."""
    from optmd.script.edit.preserve import with_users_parts
    from optmd.script.edit.rewrite import with_comments_of

    if not block.is_entry:
        elsewhere = script.text[: block.span.start] + script.text[block.span.end :]
        code = with_users_parts(block.code, code, block.id, elsewhere)
    return replacement(script, block, with_comments_of(block.code, code, block.is_entry))


def replacement(script: Script, block: Block, code: str) -> Edit:
    indent, lines = indent_at(script, block.span.start), LINE_END.split(code)
    if not block.code:
        return insertion(script, block.span.end, lines, indent)
    text = as_lines(script, lines, indent_at(script, block.code_span.start))
    return Edit(block.code_span, text.strip())


def removal(script: Script, block: Block) -> Edit:
    """Takes the blank line after the block too, if one stands before it."""
    lines = script.lines
    first, after = lines.line_of(block.span.start), lines.line_of(block.span.end)
    is_padded = first > 0 and not lines[first - 1].strip() and not lines[after].strip()
    return Edit(Span(block.span.start, lines.start(after + 1) if is_padded else block.span.end), "")


def top_of(script: Script) -> int:
    """Where a header may go: a shebang and an encoding line must stay first."""
    is_fixed = re.compile(r"#!|#.*coding[:=]").match
    return script.lines.start(next(n for n in range(3) if n == 2 or not is_fixed(script.lines[n])))


def seal_edits(script: Script, records: Iterable[Record]) -> list[Edit]:
    """Writes the pair's seal over the one that stands, or else at the foot, and its format."""
    lines = [HEADING, *map(markers.record_line, records)]
    edits = [Edit(span, "") for span in script.seal_lines]
    if script.header_line is None:
        edits.append(insertion(script, top_of(script), [markers.header_line(None)], ""))
    elif old := re.search(r"\bformat=1\b", script.header_line.of(script.text)):
        start = script.header_line.start
        edits.append(Edit(Span(start + old.start(), start + old.end()), f"format={FORMAT}"))
    ours = [s for s in script.seal_lines if "optmd: background" not in s.of(script.text)[:20]]
    if not ours:
        return [*edits, insertion(script, len(script.text), ["", *lines], "")]
    return [*edits, insertion(script, ours[0].start, lines, "")]
