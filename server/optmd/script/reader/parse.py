"""Parses a script, setting aside a half-typed block so that the others can still be read."""

import ast
import re
import warnings
from dataclasses import dataclass, field

from optmd.script.document import ParseDiagnostic
from optmd.script.markers import Placed
from optmd.text import Lines, Span

CONFLICT = re.compile(r"^(<{7}|>{7})( .*)?$", re.MULTILINE)
BOUND_NAME = re.compile(r"^\s*(?:(\w+)\s*=[^=]|[\"'](\w+)[\"']\s*:)", re.MULTILINE)
MOST_TRIES = 4


@dataclass
class Parsed:
    module: ast.Module
    obstacle: ParseDiagnostic | None = None
    broken: list[Placed] = field(default_factory=list)


def parse_python(text: str) -> ast.Module:
    """Raises only SyntaxError."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError("it is nested too deeply, or is not text") from error


def parse(lines: Lines, markers: list[Placed]) -> Parsed:
    try:
        return Parsed(parse_python(lines.text))
    except SyntaxError as error:
        line = min((error.lineno or 1) - 1, len(lines) - 1)
        message = f"The script has a syntax error on line {line + 1}: {error.msg}."
    start = lines.start(line)
    span = Span(start + len(lines[line]) - len(lines[line].lstrip()), start + len(lines[line]))
    if conflict := CONFLICT.search(lines.text.replace("\r", "\n")):
        message = "The script has conflict markers from a merge. Resolve them first."
        obstacle = ParseDiagnostic("conflict-markers", message, Span(*conflict.span()))
        return Parsed(ast.Module([], []), obstacle)
    obstacle = ParseDiagnostic("syntax-error", message, span)
    # The parser often notices a slip only in the block after it.
    suspects = [placed for placed in markers if placed.line <= line][::-1][:MOST_TRIES]
    for suspect in (*suspects, None):
        try:
            module = parse_python(_without(lines, suspect, line, markers))
        except SyntaxError:
            continue
        return Parsed(module, obstacle, [suspect] if suspect else [])
    return Parsed(ast.Module([], []), obstacle)


def _without(lines: Lines, suspect: Placed | None, line: int, markers: list[Placed]) -> str:
    """The script with one block, or else one line, giving way to `...` on as many lines."""
    first = end = line if suspect is None else suspect.code_line or suspect.end
    starts = {placed.line for placed in markers}
    indent = len(lines[first]) - len(lines[first].lstrip())
    end += 1
    while suspect and end < len(lines) and end not in starts and lines[end].strip():
        text = lines[end].lstrip()
        if len(lines[end]) - len(text) < indent or text.startswith("return"):
            break
        end += 1
    names = BOUND_NAME.findall(lines.text[lines.start(first) : lines.start(end)])
    if names and names[0][1]:
        filler = f'"{names[0][1]}": ...,'
    else:
        filler = "".join(f"{name} = " for name, _ in names if name.isidentifier()) + "..."
    kept = lines[first][:indent] + filler + "\n" * (end - first)
    return lines.text[: lines.start(first)] + kept + lines.text[lines.start(end) :]
