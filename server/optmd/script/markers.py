"""The comments that optmd reads and writes: markers, quotes, the header and the pair's seal."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from optmd.script.document import FORMAT, Marker
from optmd.script.pair_seal import SUBJECTS, Record, Subject
from optmd.text import Lines, Span, fold

# Strings are matched too, so that a `#` inside one is not taken for a comment.
STRING_OR_COMMENT = re.compile(
    r'''\#[^\r\n]*|"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\''''
    r"""|"(?:\\.|[^"\\\r\n])*"?|'(?:\\.|[^'\\\r\n])*'?""",
    re.DOTALL,
)
MARKER = re.compile(r"#\s*opt:\s*(.*)")
HEADER = re.compile(r"#\s*optmd:\s*(.*)")
QUOTE = re.compile(r"#\s*>(.*)")
WORD = re.compile(r'([^\s=]+)(?:(=)(?:"((?:\\.|[^"\\])*)"|(\S*)))?')
RECORD = re.compile(r'\S+ (?:"((?:\\.|[^"\\])*)"|(\S+))((?: \w+=\S+)*)(?: -- ?(.*))?')
QUOTE_WIDTH = 92


@dataclass(frozen=True)
class Placed:
    marker: Marker
    line: int
    end: int  # The first line after its comments.
    code_line: int | None  # None when another marker, or the end of the file, comes first.


@dataclass
class Comments:
    markers: list[Placed] = field(default_factory=list)
    trailing: dict[int, str] = field(default_factory=dict)  # By line, without the `#`.
    header: Mapping[str, str] = field(default_factory=dict)
    header_line: Span | None = None
    background: frozenset[str] | None = None
    records: list[Record] | None = None  # None where the pair has no seal.
    seal_lines: list[Span] = field(default_factory=list)


def read_comments(lines: Lines) -> Comments:
    found = Comments()
    own_line: dict[int, str] = {}
    for match in STRING_OR_COMMENT.finditer(lines.text):
        comment = match.group()
        if comment[0] != "#":
            continue
        line = lines.line_of(match.start())
        if lines.text[lines.starts[line] : match.start()].strip():
            found.trailing[line] = comment[1:].strip()
        elif header := HEADER.match(comment):
            _read_header(header[1], Span(lines.start(line), lines.start(line + 1)), found)
        else:
            own_line[line] = comment
    starts = {line for line, comment in own_line.items() if MARKER.match(comment)}
    for line in sorted(starts):
        end = line + 1
        while end in own_line and end not in starts:
            end += 1
        code = end
        while code < len(lines) and code not in starts and lines[code].lstrip()[:1] in ("", "#"):
            code += 1
        marker = _read_marker(tuple(own_line[at] for at in range(line, end)))
        has_code = code < len(lines) and code not in starts
        found.markers.append(Placed(marker, line, end, code if has_code else None))
    return found


def _read_header(rest: str, span: Span, found: Comments) -> None:
    first, *digests = rest.split() or [""]
    if first == "background":
        found.background = (found.background or frozenset()).union(digests)
        found.seal_lines.append(span)
    elif first == "sealed" or first in SUBJECTS:
        found.records = found.records or []
        found.seal_lines.append(span)
        if first in SUBJECTS and (record := _read_record(first, rest.rstrip())):
            found.records.append(record)
    elif found.header_line is None:
        found.header, found.header_line = _words(rest)[0], span


@lru_cache(maxsize=65536)
def _read_record(subject: Subject, line: str) -> Record | None:
    if not (found := RECORD.fullmatch(line)):
        return None
    quoted, plain, fields, note = found.groups(default="")
    return Record(subject, plain or _unescaped(quoted), tuple(_words(fields)[0].items()), note)


def _unescaped(quoted: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", quoted)


def _words(text: str) -> tuple[dict[str, str], list[str]]:
    attributes, bare = {}, []
    for key, equals, quoted, plain in WORD.findall(text):
        if equals:
            attributes[key] = _unescaped(quoted) or plain
        else:
            bare.append(key)
    return attributes, bare


@lru_cache(maxsize=16384)
def _read_marker(comments: tuple[str, ...]) -> Marker:
    attributes, bare = _words(comments[0].partition(":")[2])
    passages, plain = [""], []
    for comment in comments[1:]:
        quote = QUOTE.match(comment)
        if quote is None:
            plain.append(comment[1:].strip())
        elif quote[1].strip():
            passages[-1] += f" {quote[1]}"
        else:
            passages.append("")
    quotes = tuple(fold(passage) for passage in passages if passage)
    return Marker(bare[0] if bare else "", attributes, tuple(bare[1:]), quotes, tuple(plain))


def one_line(text: str) -> str:
    """Text that cannot end a comment or hide in it."""
    return fold(text.replace("\0", " ").encode(errors="replace").decode())


def _quoted(value: str) -> str:
    value = one_line(value)
    if value and not re.search(r'[\s"]', value):
        return value
    escaped = re.sub(r'(["\\])', r"\\\1", value)
    return f'"{escaped}"'


def _attribute(key: str, value: str) -> str:
    return f"{key}={_quoted(value)}"


def marker_line(marker: Marker) -> str:
    attributes = (_attribute(key, value) for key, value in marker.attributes.items())
    return " ".join(["# opt:", marker.id, *attributes, *marker.flags])


def quote_lines(quotes: Iterable[str]) -> list[str]:
    lines: list[str] = []
    for quote in quotes:
        lines += ["# >"] * bool(lines)
        lines.append("# >")
        for word in one_line(quote).split():
            is_full = len(lines[-1]) + len(word) >= QUOTE_WIDTH and lines[-1] != "# >"
            if is_full and not quote.startswith("|"):
                lines.append("# >")
            lines[-1] += f" {word}"
    return lines


def comment_line(comment: str) -> str:
    line = f"# {one_line(comment)}".rstrip()
    # A reason must not be read back as a marker, a quote, the header or a tool's directive.
    is_special = MARKER.match(line) or QUOTE.match(line) or HEADER.match(line)
    return f"# - {line[2:]}" if is_special else line


def marker_lines(marker: Marker) -> list[str]:
    return [marker_line(marker), *quote_lines(marker.quotes), *map(comment_line, marker.comments)]


def header_line(problem_path: str | None, version: int = FORMAT) -> str:
    problem = f" {_attribute('problem', problem_path)}" if problem_path else ""
    return f"# optmd: format={version}{problem}"


def record_line(record: Record) -> str:
    fields = (_attribute(key, value) for key, value in record.fields)
    note = ["--", one_line(record.note)] * bool(record.note)
    return " ".join(["# optmd:", record.subject, _quoted(record.key), *fields, *note])
