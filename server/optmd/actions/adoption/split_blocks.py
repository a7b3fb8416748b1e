"""Finds where the blocks of a script with no markers would begin."""

import ast
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from optmd.script.document import Script
from optmd.script.reader import effects
from optmd.script.reader.extents import (
    are_set_apart,
    bodies,
    data_dictionary,
    first_line,
    is_main_guard,
    last_line,
)
from optmd.script.reader.parse import parse_python
from optmd.script.vocabulary import apparent_kind, called_name, changes_model, is_incidental

MOST_WORDS_IN_AN_ID = 5
SETTING_UP = {"Model", "Env", "Path", "read_csv", "read_excel", "load", "loads", "build_model"}


@dataclass(frozen=True)
class UnmarkedBlock:
    """A piece of code that could take a marker."""

    line: int  # Its first line, from 0.
    id: str
    names: tuple[str, ...]  # What its author called it, in `name=` and in comments.
    follows: int | None  # The line of the block above, if that would run on into this one.


def split_blocks(script: Script) -> list[UnmarkedBlock]:
    """Splits the code that no marker covers into pieces, in order."""
    splitter = _Splitter(script)
    found = sorted(splitter.pieces(parse_python(script.text).body, True), key=lambda each: each[0])
    taken, pieces = set(script.by_id), []
    for line, end, nodes, follows in found:
        names = (*_given_names(nodes), *filter(None, splitter.comments(line, end)))
        kind = apparent_kind([node for node in nodes if isinstance(node, ast.stmt)])
        pieces.append(
            UnmarkedBlock(line, claim_id(names[0] if names else kind, taken), names, follows)
        )
    return pieces


# The first and last line, the code, and `follows`.
Found = tuple[int, int, Sequence[ast.AST], int | None]


class _Splitter:
    def __init__(self, script: Script) -> None:
        self.lines = script.lines
        self.marked = {
            line
            for block in script.blocks
            for start, end in [block.span]
            for line in range(self.lines.line_of(start), self.lines.line_of(end - 1) + 1)
        }

    def pieces(self, body: Sequence[ast.stmt], holds_data: bool) -> Iterator[Found]:
        """The pieces of a body. In a loop, and after solving, only changes to the model count."""
        open_piece, previous = None, None
        for run in self._runs(body):
            first, last = run[0], run[-1]
            if previous and are_set_apart(previous, first, self.lines):
                open_piece = None
            is_piece = self._count_changes(last) == 1 or (holds_data and _is_data(last))
            if is_piece and self._can_be_marked(first):
                yield first_line(first), last_line(last), run, open_piece
                open_piece = first_line(first)
            elif _is_data_dictionary(last):
                open_piece = None
                yield from self._entries(last)
            elif changes_model(last):
                for inner in bodies(last):
                    open_piece = None
                    yield from self.pieces(inner, holds_data and not _is_loop_or_branch(last))
            holds_data &= called_name(getattr(last, "value", last)) != "optimize"
            previous = last

    def _runs(self, body: Sequence[ast.stmt]) -> list[list[ast.stmt]]:
        """Groups statements, so that a change to the model takes in the lines that prepare it."""
        runs: list[list[ast.stmt]] = []
        for statement in body:
            run = [statement]
            if self._count_changes(statement) == 1 and apparent_kind(run) != "variable":
                while runs and self._prepares(runs[-1][-1], run):
                    run[:0] = runs.pop()
            runs.append(run)
        return runs

    def _prepares(self, helper: ast.stmt, run: Sequence[ast.stmt]) -> bool:
        if changes_model(helper) or _is_plain(helper) or are_set_apart(helper, run[0], self.lines):
            return False
        made = {
            name
            for each in effects.within(helper)
            for name in (*effects.assigned(each), *effects.mutated(each))
        }
        read = (getattr(node, "id", "") for statement in run for node in ast.walk(statement))
        return self._can_be_marked(helper) and not made.isdisjoint(read)

    def _count_changes(self, statement: ast.stmt) -> int:
        """How often it changes the model. A large number where one marker would not do."""
        if not changes_model(statement):
            return 0
        parts = [*bodies(statement)]
        if not parts or not all(self._starts_its_line(part[0]) for part in parts):
            return 1
        if not _is_loop_or_branch(statement):
            return len(self.lines)
        counts = [sum(map(self._count_changes, part)) for part in parts]
        # The branches of an `if` are one rule's cases, as with a first week and the others.
        return max(counts) if isinstance(statement, ast.If) else sum(counts)

    def _entries(self, statement: ast.stmt) -> Iterator[Found]:
        dictionary = data_dictionary(statement)
        assert dictionary
        for key, value in zip(dictionary.keys, dictionary.values, strict=True):
            if key is not None and self._can_be_marked(key):
                yield key.lineno - 1, last_line(value), [key], None

    def _can_be_marked(self, node: ast.stmt | ast.expr) -> bool:
        covered = not self.marked.isdisjoint(range(node.lineno - 1, last_line(node) + 1))
        return self._starts_its_line(node) and not covered

    def _starts_its_line(self, node: ast.stmt | ast.expr) -> bool:
        return not self.lines[node.lineno - 1].encode()[: node.col_offset].strip()

    def comments(self, line: int, end: int) -> Iterator[str]:
        while line and self.lines[line - 1].lstrip().startswith("#"):
            line -= 1
        for number in range(line, end + 1):
            if comment := re.search(r"(?:^|\s)#+([^\"']*|\s.*)$", self.lines[number]):
                yield comment[1].strip()


def _is_loop_or_branch(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.For | ast.While | ast.If) and not is_main_guard(statement)


def _is_data_dictionary(statement: ast.stmt) -> bool:
    return bool(data_dictionary(statement)) and effects.assigned(statement) in (["DATA"], ["data"])


def _is_scaffolding(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(value=ast.Subscript(ast.Name("data" | "DATA"), ast.Constant())):
            return True
    calls = {called_name(node) for node in ast.walk(statement)}
    return bool(calls & SETTING_UP) or is_incidental(statement) or _is_data_dictionary(statement)


def _is_data(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign | ast.AnnAssign) and not _is_scaffolding(statement)


def _is_plain(statement: ast.stmt) -> bool:
    """Whether it is scaffolding or a literal parameter. A 0 is neither: it starts a sum."""
    value = getattr(statement, "value", None)
    parts = [*ast.walk(value)] if value else []
    is_literal = not any(isinstance(part, ast.Name) for part in parts)
    has_values = any(isinstance(part, ast.Constant) and part.value for part in parts)
    return _is_scaffolding(statement) or (is_literal and has_values)


def _given_names(nodes: Sequence[ast.AST]) -> list[str]:
    last = nodes[-1]
    if isinstance(last, ast.Constant):
        return [str(last.value)]
    assert isinstance(last, ast.stmt)
    names = [*effects.assigned(last)]
    for call in ast.walk(last):
        if isinstance(call, ast.Call) and called_name(call).startswith("add"):
            given = [keyword.value for keyword in call.keywords if keyword.arg == "name"]
            for name in given or call.args[1:][-1:]:
                parts = getattr(name, "values", [getattr(name, "left", name)])
                texts = (getattr(part, "value", None) for part in parts)
                names.append(" ".join(text for text in texts if isinstance(text, str)))
    if apparent_kind([last]) == "variable":
        names[:0] = [name for each in effects.within(last) for name in effects.mutated(each)]
    names = [re.sub(r"%[ds]", " ", name) for name in names]
    return [name for name in names if re.search(r"[^\W\d_]", name)]


def claim_id(words: str, taken: set[str]) -> str:
    """An id made of the words that is not yet taken. It is added to `taken`."""
    stem = "_".join(re.findall(r"[^\W_]+", words)[:MOST_WORDS_IN_AN_ID]) or "block"
    numbered = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    id = next(each for each in numbered if each not in taken)
    taken.add(id)
    return id
