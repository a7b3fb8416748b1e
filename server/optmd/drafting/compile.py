"""Turns drafts into blocks, by parsing them into the tree and printing gurobipy from that."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from optmd.algebra import tree
from optmd.algebra.code import block_code, entry_code
from optmd.algebra.symbols import Symbol
from optmd.data.files import DataFiles
from optmd.data.reference import BadReference, is_reference
from optmd.data.resolve import Resolved, resolve
from optmd.drafting.draft import RULE_KINDS, Draft
from optmd.language.sentences import Sentence
from optmd.link.anchors import Pair
from optmd.link.quoting import quoting
from optmd.link.seals import ASSUMED, unsealed
from optmd.script.document import Kind, Marker, kind_in_model
from optmd.script.markers import one_line
from optmd.script.reader import effects
from optmd.script.reader.parse import parse_python
from optmd.script.reader.shorthand import spelled_out
from optmd.script.reader.snippet import (
    VTYPES,
    BadSnippet,
    SnippetReader,
    UnknownName,
    parse_snippet,
    safe_name,
)
from optmd.script.vocabulary import called_name
from optmd.text import fold

IMPORTS = {"math": "import math", "itertools": "import itertools", "gp": "import gurobipy as gp"}
OWN_KEYS = ("focus", "unit", "column", "select")
LONGEST_NOTE = 120


@dataclass(frozen=True)
class CompiledBlock:
    """A draft as gurobipy code with its marker, ready to be placed in the script."""

    draft: Draft
    marker: Marker
    kind: Kind
    code: str
    is_entry: bool = False  # It goes in the script's DATA dictionary.
    uses: frozenset[str] = frozenset()
    defines: frozenset[str] = frozenset()
    imports: tuple[str, ...] = ()
    setup: tuple[str, ...] = ()  # The lines that load its data file.
    asked_id: str = ""  # The LLM's name for it, where it has taken an older block's id.
    error: str | None = None  # Why the draft was refused. The code is then a placeholder.


def normalise_drafts(drafts: Sequence[Draft]) -> list[Draft]:
    """Gives each parameter and variable a draft of its own, and each draft a unique id."""
    by_id: dict[str, Draft] = {}
    for draft in (part for whole in drafts for part in _split_assignments(whole)):
        name = base = re.sub(r"\W+", "_", draft.id).strip("_")[:60] or "rule"
        while name in by_id and by_id[name].code != draft.code:
            name = f"{base}_{len(by_id)}" if name == base else f"{name}_"
        by_id[name] = replace(draft, id=name)
    return list(by_id.values())


def _split_assignments(draft: Draft) -> Iterator[Draft]:
    try:
        body = parse_snippet(draft.code).body
    except BadSnippet:
        body = []
    match body:
        case [ast.Expr(value)] if _is_plain_value(value) and draft.id.isidentifier():
            yield replace(draft, code=f"{draft.id} = {draft.code.strip()}")
            return
    values = [
        (statement.targets[0].id, statement)
        for statement in body
        if isinstance(statement, ast.Assign)
        and isinstance(statement.targets[0], ast.Name)
        and _is_plain_value(statement.value)
    ]
    if len(body) < 2 or len(values) < len(body):
        yield draft
        return
    for name, statement in values:
        yield replace(draft, id=name, code=ast.unparse(statement), about="")


def _is_plain_value(value: ast.expr) -> bool:
    is_literal = not any(isinstance(node, ast.Name | ast.Compare) for node in ast.walk(value))
    return is_literal or is_reference(value) or called_name(value) in VTYPES


class Compiler:
    """Compiles the drafts of one reply. Each may use the names that the others define."""

    def __init__(self, pair: Pair, takes_entries: bool, drafted_ids: Collection[str] = ()) -> None:
        """A new objective takes the old one's id, unless that is among the `drafted_ids`."""
        self.drafted_ids = drafted_ids
        self.written: set[str] = set()
        self.pair, self.takes_entries = pair, takes_entries
        self.reader = SnippetReader(pair.script.symbols)
        self.symbols = dict(pair.script.symbols)
        # The block that each name in the script belongs to; None for the scaffolding.
        self.owners = {
            tree.Name(name).spelling: symbol.block
            for name, symbol in pair.script.symbols.items()
            if symbol.role != "local" or symbol.block is None
        }

    def all(self, drafts: Sequence[Draft]) -> list[CompiledBlock]:
        """Compiles the drafts in an order in which each name is defined before it is used."""
        done: list[CompiledBlock] = []
        waiting = list(drafts)
        while waiting:
            postponed = []
            for draft in waiting:
                try:
                    done.append(self._compile(draft))
                except UnknownName as error:
                    postponed.append(self._refused(draft, str(error)))
                except (BadSnippet, BadReference) as error:
                    done.append(self._refused(draft, str(error)))
                except RecursionError:
                    done.append(self._refused(draft, "The code is nested too deeply."))
            if len(postponed) == len(waiting):
                return done + postponed
            waiting = [each.draft for each in postponed]
        return done

    def _refused(self, draft: Draft, error: str) -> CompiledBlock:
        marker = self._marker(draft, "constraint", self._sentences(draft), {})
        return CompiledBlock(draft, marker, "constraint", "pass", error=error)

    def _compile(self, draft: Draft) -> CompiledBlock:
        module = spelled_out(parse_snippet(draft.code), self.symbols, self.pair.evaluator.load)
        sentences = self._sentences(draft)
        data: Resolved | None = None
        match module.body:
            case [ast.Assign([ast.Name(name)], ast.Call() as call)] if is_reference(call):
                data = self._resolve_reference(call)
                sentences = list(dict.fromkeys([*data.sentences, *sentences]))
                # A file's loading call is ours, not the LLM's, and goes in as it is.
                module = parse_python(f"{name} = {'None' if data.setup else data.source}")
        if any(isinstance(node, ast.Call) and is_reference(node) for node in ast.walk(module)):
            raise BadSnippet("A `table` or `file` call must be a parameter's whole value.")
        statements = _without_dead_definitions(self.reader.snippet(module))
        if not statements:
            raise BadSnippet("The code adds nothing to the model.")
        if not sentences and not draft.assumption:
            raise BadSnippet('It needs its sentences, or a note that starts "assumed:".')
        kind = self._kind(statements)
        exported = [
            statement
            for statement in statements
            if isinstance(statement, tree.Declare)
            or (isinstance(statement, tree.Define) and kind not in RULE_KINDS)
        ]
        defines = [tree.Name(statement.name).spelling for statement in exported]
        if (own := self._block_id(draft, kind, statements, defines)) in self.written:
            raise BadSnippet(f"It would take the place of `{own}`, which this reply also has.")
        asked_id, draft = draft.id * (own != draft.id), replace(draft, id=own)
        is_entry = kind == "parameter" and self.takes_entries
        code = self._code(draft, statements, is_entry, data)
        self._refuse_taken_names(draft.id, defines if is_entry else _assigned_in(code))
        for statement, spelling in zip(exported, defines, strict=True):
            self.reader.know(statement.name, statement)
            self.symbols[statement.name] = Symbol("local", statement)
            self.owners[spelling] = draft.id
        if kind in ("parameter", "variable", "definition") and draft.about:
            code += f"  # {one_line(draft.about)[:LONGEST_NOTE]}"
        self.written.add(draft.id)
        marker = self._marker(draft, kind, sentences, data.attributes if data else {})
        known = self.pair.script.dialect.imports.values()
        needed = set(re.findall(r"(?<![\w.])(math|itertools|gp)\.", code)).difference(known)
        return CompiledBlock(
            draft,
            marker,
            kind,
            code,
            is_entry,
            frozenset(tree.Name(n).spelling for each in statements for n in tree.names_in(each)),
            frozenset(defines),
            (*(IMPORTS[name] for name in sorted(needed)), *(data.imports if data else ())),
            data.setup if data else (),
            asked_id,
        )

    def _resolve_reference(self, call: ast.Call) -> Resolved:
        files = self.pair.evaluator.load
        if not isinstance(files, DataFiles):
            raise BadSnippet("No tables or files are available here.")
        return resolve(call, self.pair.problem, files)

    def _kind(self, statements: Sequence[tree.Statement]) -> Kind:
        if kind := kind_in_model(statements):
            return kind
        stands_alone = self.reader.names.symbols.isdisjoint(tree.names_in(statements[0]))
        return "parameter" if len(statements) == 1 and stands_alone else "definition"

    def _block_id(
        self, draft: Draft, kind: Kind, statements: Sequence[tree.Statement], defines: Sequence[str]
    ) -> str:
        """The id of the block that the draft replaces, or else the id for a new block."""
        if draft.id in self.pair.by_id:
            return draft.id
        if kind == "objective" and not any(getattr(each, "position", None) for each in statements):
            objectives = [anchor.id for anchor in self.pair.anchors if anchor.kind == "objective"]
            is_free = len(objectives) == 1 and objectives[0] not in self.drafted_ids
            return objectives[0] if is_free else draft.id
        if kind in ("parameter", "variable") and len(defines) == 1:
            return self.owners.get(defines[0]) or defines[0]
        return draft.id

    def _code(
        self,
        draft: Draft,
        statements: Sequence[tree.Statement],
        is_entry: bool,
        data: Resolved | None,
    ) -> str:
        first = statements[0]
        if data and data.setup and isinstance(first, tree.Define):
            name = safe_name(tree.Name(first.name).spelling)
            return f'"{name}": {data.source},' if is_entry else f"{name} = {data.source}"
        if is_entry and isinstance(first, tree.Define):
            return entry_code(replace(first, name=tree.Name(first.name).spelling))
        decided = frozenset(self.reader.names.decided)
        return block_code(statements, draft.id, self.pair.script.dialect, decided)

    def _refuse_taken_names(self, block: str, names: Sequence[str]) -> None:
        for name in names:
            if self.owners.get(name, block) != block or name == self.pair.script.dialect.model:
                raise BadSnippet(f"The name `{name}` is taken. Use it as it is, or choose another.")

    def _sentences(self, draft: Draft) -> list[Sentence]:
        everything = self.pair.problem.sentences
        own = [everything[n - 1] for n in draft.sentences if 0 < n <= len(everything)]
        existing = self.pair.by_id.get(draft.id)
        return own or list(existing.sentences if existing else ())

    def _marker(
        self, draft: Draft, kind: Kind, sentences: Sequence[Sentence], source: Mapping[str, str]
    ) -> Marker:
        existing = self.pair.by_id.get(draft.id)
        marker = unsealed(existing.block.marker) if existing else Marker(draft.id)
        if not existing or existing.stale or not set(sentences) <= set(existing.sentences):
            marker = quoting(marker, self.pair.problem, sentences)
        attributes = dict(marker.attributes)
        focus = fold(draft.focus)
        if kind == "constraint" and not existing and any(focus in q[:-1] for q in marker.quotes):
            attributes["focus"] = focus
        if kind != "constraint":
            attributes["unit"] = one_line(draft.unit)[:LONGEST_NOTE] or attributes.get("unit", "")
        if kind == "parameter":
            attributes |= {"column": "", "select": "", **source}
        flags = tuple(flag for flag in marker.flags if flag not in ("edited", "generated"))
        comments = marker.comments
        if sentences and any(line.startswith(ASSUMED) for line in comments):
            # The old code's assumption is dropped with that code.
            flags = tuple(flag for flag in flags if flag != "assumed")
            comments = tuple(line for line in comments if not line.startswith(ASSUMED))
        if draft.assumption and "assumed" not in flags:
            flags, comments = (*flags, "assumed"), (*comments, ASSUMED + one_line(draft.assumption))
        kept = {k: v for k, v in attributes.items() if v or k not in OWN_KEYS}
        return replace(marker, attributes=kept, flags=flags, comments=comments)


def _without_dead_definitions(statements: Sequence[tree.Statement]) -> list[tree.Statement]:
    """Drops a `total = 0` whose loop has been turned into a sum."""
    used = {name for statement in statements for name in tree.names_in(statement)}
    names = [tree.Name(getattr(statement, "name", "")).spelling for statement in statements]
    return [
        statement
        for position, statement in enumerate(statements)
        if not isinstance(statement, tree.Define)
        or statement.name in used
        or names[position] not in names[position + 1 :]
    ]


def _assigned_in(code: str) -> list[str]:
    try:
        body = parse_python(code).body
    except SyntaxError as error:
        raise BadSnippet(f"The code cannot be printed: {error.msg}.") from error
    return [name for top in body for each in effects.within(top) for name in effects.assigned(each)]
