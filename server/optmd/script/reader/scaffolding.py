"""Finds the code outside blocks that can decide what is built or solved, for the pair's seal.

A statement counts unless it is harmless, gives a value that nothing which counts reads, or runs
after the last solve.
"""

import ast
import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from optmd.script.document import Scaffold
from optmd.script.reader import effects, harmless, syntax
from optmd.script.reader.collector import BlockCollector
from optmd.script.reader.extents import Extent, bodies, data_dictionary
from optmd.script.vocabulary import called_name, is_library
from optmd.text import Span

_SOLVING = ("optimize", "optimizeAsync", "optimizeBatch")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(eq=False)
class _Step:
    """A simple statement, or the header of a compound one."""

    code: ast.stmt  # Without its body.
    source: ast.stmt
    parent: "_Step | None"
    branch: int  # Which of the parent's bodies it is in.
    counts: bool = False
    inner: list["_Step"] = field(default_factory=list)  # Of a function, all that it holds.

    @property
    def function(self) -> "_Step | None":
        step = self.parent
        while step and not isinstance(step.code, _DEFINITIONS):
            step = step.parent
        return step


def scaffolding_of(
    module: ast.Module, extents: Sequence[Extent], ledger: BlockCollector
) -> list[Scaffold]:
    """All that runs before the last solve, each marked with whether it counts."""
    finder = _Finder(module, extents, ledger)
    finder.mark()
    digests: dict[_Step | None, str] = {None: ""}
    found, folders = [], _search_folders(finder.steps)
    for step in finder.steps:
        code = syntax.canonical(harmless.essential(step.code))
        digests[step] = syntax.digest(f"{digests[step.parent]} {step.branch} {code}")[:8]
        line = step.source.lineno - 1
        start = ledger.lines.offset_of_byte(line, step.source.col_offset)
        span = Span(start, ledger.lines.start(line) + len(ledger.lines[line].rstrip()))
        function = getattr((step if step.inner else step.function or step).code, "name", "")
        modules = tuple(folder + path for path in _imported(step.code) for folder in folders)
        makes_model = any(called_name(call) == "Model" for call in effects.calls_in(step.code))
        is_value = function in finder.harmless_functions or (
            isinstance(step.code, ast.Assign | ast.AnnAssign)
            and step in finder.covered
            and not makes_model
        )
        found.append(
            Scaffold(
                digests[step],
                _described(step.code),
                span,
                step.counts,
                is_value,
                modules,
            )
        )
    return found


def _described(code: ast.stmt) -> str:
    """In words, so that a search and replace in the code does not reach into the seal."""
    calls = list(filter(None, map(called_name, effects.calls_in(code))))
    if isinstance(code, _DEFINITIONS):
        return f"the definition of {code.name}"
    if modules := _imported(code):
        return f"the import of {modules[-1].rpartition('/')[2]}"
    if (names := sorted(_gives(code))) and not isinstance(code, ast.Expr):
        return f"the value of {', '.join(names)}"
    if calls and isinstance(code, ast.Expr):
        return f"the call of {calls[0]}"
    return f"the {type(code).__name__.lower()} statement"


def module_form(source: bytes) -> tuple[str, list[str]]:
    """The digest of one of the user's other files, and the modules that it imports."""
    module = ast.parse(source)
    digest = syntax.digest(syntax.canonical(harmless.essential(module)))[:8]
    return digest, [path for node in ast.walk(module) for path in _imported(node)]


def _imported(node: ast.AST) -> list[str]:
    """The paths, without their ending, of the user's modules that it may import."""
    match node:
        case ast.Import(names):
            modules, up = [alias.name for alias in names], 0
        case ast.ImportFrom(module, names, up):
            modules = [".".join(filter(None, [module, alias.name])) for alias in names]
        case _:
            return []
    parts = [name.split(".") for name in modules if up or not is_library(name)]
    return ["../" * (up - 1) + "/".join(p[:end]) for p in parts for end in range(1, len(p) + 1)]


def _search_folders(steps: Sequence[_Step]) -> list[str]:
    """Those that the script adds to `sys.path`, as far as it spells them out."""
    adding = (s.code for s in steps if s.counts and "sys.path" in ast.unparse(s.code))
    texts = (n.value for code in adding for n in ast.walk(code) if isinstance(n, ast.Constant))
    return ["", *(f"{text.rstrip('/')}/" for text in texts if isinstance(text, str))]


class _Finder:
    def __init__(
        self, module: ast.Module, extents: Sequence[Extent], ledger: BlockCollector
    ) -> None:
        self.in_blocks = {node for extent in extents for node in extent.nodes}
        self.marked_keys = {extent.entry[0] for extent in extents if extent.entry}
        self.steps: list[_Step] = []
        self.holders: list[_Step] = []  # What blocks stand in.
        self.functions: dict[str, _Step] = {}
        self.covered: set[_Step] = set()  # Those that give what a block reads.
        self.solvers: set[str] = set(_SOLVING)
        parts: list[ast.stmt | ast.expr] = [
            *self.in_blocks,
            *(extent.entry[1] for extent in extents if extent.entry),
        ]
        self.needed = {name for part in parts for name, _ in ledger.canonical(part)[1]}
        self._walk(module.body, None, 0, is_repeated=False)
        # The files that a block imports are not in its own seal.
        self.steps += (
            _Step(each, each, None, 0, counts=True)
            for extent in extents
            for node in extent.nodes
            for each in effects.within(node)
            if _imported(each)
        )
        self.harmless_functions: set[str] = set()
        for name, function in self.functions.items():
            if function not in self.holders and not any(map(self._acts, function.inner)):
                self.harmless_functions.add(name)

    def _walk(
        self, body: Sequence[ast.stmt], parent: _Step | None, branch: int, is_repeated: bool
    ) -> bool:
        """True if the body solves."""
        last_solve: int | None = None
        for statement in body:
            holds_blocks = statement in self.in_blocks
            solves = False
            if holds_blocks:
                self.holders += [parent] if parent else []
            else:
                known = len(self.holders)
                solves = self._add(statement, parent, branch, is_repeated)
                holds_blocks = len(self.holders) > known
            if solves or (holds_blocks and last_solve is not None):
                last_solve = len(self.steps)
        if last_solve is not None and not is_repeated:
            # A function that is defined after the solve may still be called from elsewhere.
            after = self.steps[last_solve:]
            self.steps[last_solve:] = [s for s in after if _is_definition(s, set(after))]
        return last_solve is not None

    def _add(self, statement: ast.stmt, parent: _Step | None, branch: int, repeats: bool) -> bool:
        steps = [_Step(code, statement, parent, branch) for code in self._headers(statement)]
        self.steps += steps
        if not steps:
            return False
        step, first = steps[0], len(self.steps)
        if (dictionary := data_dictionary(statement)) and self.marked_keys & {*dictionary.keys}:
            self.holders.append(step)
        solves = any(called_name(call) in self.solvers for call in effects.calls_in(step.code))
        is_definition = isinstance(statement, _DEFINITIONS)
        repeats = not is_definition and (repeats or isinstance(statement, ast.For | ast.While))
        for position, body in enumerate(bodies(statement)):
            solves |= self._walk(body, step, position, repeats)
        if isinstance(statement, _DEFINITIONS):
            step.inner, self.functions[statement.name] = self.steps[first:], step
            self.solvers |= {statement.name} if solves else set()
        return solves and not is_definition

    def _headers(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Subscript(ast.Name("data"), ast.Constant(key))):
                if name == key:  # The seals of the blocks that use it cover this.
                    self.needed.add("data")
                    return
            case ast.Import(names) | ast.ImportFrom(_, names):
                for alias in names:  # So that sorting and merging imports changes nothing.
                    source = getattr(statement, "module", None)
                    if not is_library(source or alias.name) or (source and alias.asname):
                        yield _with(statement, names=[alias])
                return
        if dictionary := data_dictionary(statement):
            entries = zip(dictionary.keys, dictionary.values, strict=True)
            own = [(key, value) for key, value in entries if key not in self.marked_keys]
            yield _with(statement, value=ast.Dict([k for k, _ in own], [v for _, v in own]))
        elif next(bodies(statement), None):
            parts = {
                name: [_with(part, body=[]) for part in getattr(statement, name)]
                for name in ("handlers", "cases")
                if hasattr(statement, name)
            }
            yield _with(statement, body=[], orelse=[], finalbody=[], **parts)
        else:
            yield statement

    def _is_safe(self, call: ast.Call) -> bool:
        if isinstance(call.func, ast.Name) and call.func.id in self.functions:
            return call.func.id in self.harmless_functions
        if isinstance(call.func, ast.Attribute) and call.func.attr in ("append", "add", "sort"):
            return self._is_fresh(getattr(call.func.value, "id", ""))
        return harmless.only_looks(call)

    def _is_fresh(self, name: str) -> bool:
        """It starts as plain literals, and so shares nothing with the model's data."""
        giving = [step.code for step in self.steps if name in effects.assigned(step.code)]
        values = [getattr(statement, "value", None) for statement in giving]
        return bool(values) and all(value and not syntax.names_read(value) for value in values)

    def _acts(self, step: _Step) -> bool:
        """It may do more than give a name a value."""
        code = step.code
        if isinstance(code, ast.Global | ast.Nonlocal | ast.Raise):
            return True
        if isinstance(code, ast.ImportFrom) and code.names[0].name == "*":
            return True
        stored = [
            node
            for node in ast.walk(code)
            if isinstance(node, ast.Attribute | ast.Subscript)
            and not isinstance(node.ctx, ast.Load)
        ]
        # What a fresh list holds may still be shared, so only its own entries may be set.
        is_shallow = all(
            isinstance(n, ast.Subscript) and isinstance(n.value, ast.Name) for n in stored
        )
        return not (
            harmless.has_no_effect(code, self._is_safe)
            and (is_shallow or harmless.is_setting(code))
            and all(map(self._is_fresh, effects.mutated(code)))
        )

    def mark(self) -> None:
        self.covered = {step for step in self.steps if _gives(step.code) & self.needed}
        for holder in self.holders:
            self._count(holder)
        waiting = {step: (self._acts(step), _gives(step.code)) for step in self.steps}
        while due := [
            step
            for step, (acts, names) in waiting.items()
            if not step.counts
            and (step.function is None or step.function.counts)
            and (acts or names & self.needed or _is_jump(step))
        ]:
            for step in due:
                self._count(step)

    def _count(self, step: _Step | None) -> None:
        while step and not step.counts:
            step.counts = True
            self.needed |= {name for name, _ in syntax.names_read(harmless.essential(step.code))}
            step = step.parent


def _with(node: ast.stmt, **fields: object) -> ast.stmt:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _is_definition(step: _Step, among: set[_Step]) -> bool:
    return isinstance(step.code, _DEFINITIONS) or step.function in among


def _gives(code: ast.stmt) -> set[str]:
    """The names that it binds or changes. A loop counts by its body, not by its index."""
    if isinstance(code, _DEFINITIONS):
        return {code.name}
    if isinstance(code, ast.Import | ast.ImportFrom):
        return {code.names[0].asname or code.names[0].name.partition(".")[0]}
    return set() if isinstance(code, ast.For) else {*effects.assigned(code), *effects.mutated(code)}


def _is_jump(step: _Step) -> bool:
    """A `return`, or a `break` or `continue` in a loop that counts."""
    if not isinstance(step.code, ast.Break | ast.Continue):
        return isinstance(step.code, ast.Return)
    loop = step.parent
    while loop and not isinstance(loop.code, ast.For | ast.While):
        loop = loop.parent
    return loop is not None and loop.counts
