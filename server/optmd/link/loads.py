"""Finds the files that a block reads, and the columns that it takes from them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.functions import LOADERS, Unopened
from optmd.caching import cached_on_owner, query
from optmd.data.files import DataFiles
from optmd.data.grid import Column, Grid
from optmd.data.labels import bare
from optmd.data.loading import PATTERNS
from optmd.data.sheet import Sheet
from optmd.link.anchors import Anchor, Pair

# With these a script picks its own header or rows, so the file is not laid out as optmd reads it.
_OWN_LAYOUT = frozenset({"header", "nrows", "skipfooter", "usecols", "comment", "delimiter"})


@dataclass(frozen=True, eq=False)
class Loading:
    call: tree.Call
    whole: tree.Expr  # The call, with the steps that tidy its frame.
    path: str
    options: Mapping[str, Any]
    files: DataFiles

    @property
    def is_table(self) -> bool:
        skipped = self.options.get("skiprows", 0)
        with_units = isinstance(skipped, list) and [*range(len(skipped) - 1), len(skipped)]
        skips_a_title = isinstance(skipped, int) or skipped == with_units
        has_own_names = "names" in self.options and self.call.function == "pandas.read_csv"
        is_pandas = self.call.function.startswith("pandas")
        return (
            is_pandas and skips_a_title and not (has_own_names or _OWN_LAYOUT & set(self.options))
        )

    @property
    def sheet(self) -> Sheet:
        return self.files.sheet(self.path, self.options)

    @property
    def index(self) -> Any:
        """The column or columns that label the frame's rows."""
        match self.whole:
            case tree.Member(_, "set_index", (key,)):
                names = [part.value for part in tree.walk(key) if isinstance(part, tree.Const)]
                return names if isinstance(key, tree.Collection) else next(iter(names), None)
        index = self.options.get("index_col")
        return None if index is False else index


@dataclass(frozen=True, eq=False)
class Use:
    """What one block takes from one file."""

    anchor: Anchor
    name: str  # Of the symbol that it defines.
    loading: Loading
    expressions: tuple[tree.Expr, ...]

    @cached_property
    def nodes(self) -> list[tree.Node]:
        """All that it does with the frame once that is loaded."""
        own = set(map(id, tree.walk(self.loading.whole)))
        return [n for e in self.expressions for n in tree.walk(e) if id(n) not in own]

    def steps(self, *methods: str) -> list[tree.Member]:
        return [n for n in self.nodes if isinstance(n, tree.Member) and n.name in methods]

    @cached_property
    def keys(self) -> list[str]:
        """The names of the columns that key its values."""
        indexed = [step.args[0] for step in self.steps("set_index") if step.args]
        if indexed or not self.loading.is_table:
            return texts_in(indexed)
        index = self.loading.index
        columns = self.loading.sheet.grid.columns
        listed = index if isinstance(index, list) else [] if index is None else [index]
        return [columns[at].name if type(at) is int and at < len(columns) else at for at in listed]

    @cached_property
    def conditions(self) -> list[tree.Expr]:
        """The masks that pick its rows."""
        return [
            key
            for node in self.nodes
            if isinstance(node, tree.Index)
            for key in node.keys
            if isinstance(key, tree.Compare | tree.Arithmetic | tree.Member | tree.Call)
        ]

    @cached_property
    def named(self) -> list[str]:
        """The names of all the columns that it asks for."""
        keys: list[tree.Expr] = []
        for node in self.nodes:
            if isinstance(node, tree.Index):
                by_row = isinstance(node.base, tree.Member) and node.base.name in ("loc", "at")
                own = node.keys[by_row:]
                keys += [k for k in own if isinstance(k, tree.Const | tree.Collection | tree.Slice)]
        return [
            name for name in dict.fromkeys([*self.keys, *texts_in(keys)]) if name != "row_number"
        ]

    def calls(self, *methods: str) -> bool:
        return bool(self.steps(*methods))

    def columns(self, grid: Grid) -> list[Column]:
        """Those whose cells become its values."""
        others = {*self.keys, *texts_in(self.conditions)}
        named = [c for name in self.named if name not in others and (c := grid.column(name))]
        if not self.calls("stack", "iloc"):
            return named
        if self.calls("loc") and len(named) == 2:
            return list(
                grid.columns[grid.columns.index(named[0]) : grid.columns.index(named[1]) + 1]
            )
        dropped = texts_in(value for step in self.steps("drop") for _, value in step.keywords)
        taken = [grid.column(name) for name in (*self.keys, *dropped)]
        return named or [column for column in grid.columns if column not in taken]


@query
def loads_of(pair: Pair, anchor: Anchor) -> list[Use]:
    """The files that a parameter or definition reads itself or through the scaffolding."""
    return _uses(pair).get(anchor, [])


def all_uses(pair: Pair) -> list[Use]:
    return [use for uses in _uses(pair).values() for use in uses]


@cached_on_owner
def _uses(pair: Pair) -> dict[Anchor, list[Use]]:
    files = pair.evaluator.load
    if not isinstance(files, DataFiles) or not any(
        w in pair.script.text for w in ("read_", "json.")
    ):
        return {}
    loadings: dict[int, Loading | None] = {}
    uses: dict[Anchor, list[Use]] = {}
    for anchor in pair.anchors:
        for statement in anchor.block.statements:
            if isinstance(statement, tree.Define):
                seen = [statement.value]
                for loading in dict.fromkeys(
                    _loadings_in(pair, files, statement.value, seen, loadings)
                ):
                    uses.setdefault(anchor, []).append(
                        Use(anchor, statement.name, loading, tuple(seen))
                    )
    return uses


def _loadings_in(
    pair: Pair,
    files: DataFiles,
    expr: tree.Node,
    seen: list[tree.Expr],
    loadings: dict[int, Loading | None],
) -> Iterator[Loading]:
    """Not nested in `_uses`: a closure that calls itself would keep the pair alive."""
    call = expr
    while isinstance(call, tree.Member) and _only_tidies(call, is_last=call is expr):
        call = call.receiver
    if isinstance(call, tree.Call) and call.function in LOADERS and isinstance(expr, tree.Expr):
        if id(call) not in loadings:
            loadings[id(call)] = _loading(pair, call, expr, files)
        yield from filter(None, [loadings[id(call)]])
    elif isinstance(expr, tree.Name):
        symbol = pair.script.symbols.get(expr.id)
        statement = symbol.statement if symbol and symbol.role == "local" else None
        if isinstance(statement, tree.Define) and id(statement.value) not in map(id, seen):
            seen.append(statement.value)
            yield from _loadings_in(pair, files, statement.value, seen, loadings)
    elif not isinstance(expr, tree.Const | tree.Dictionary):
        for part in tree.children(expr):
            yield from _loadings_in(pair, files, part, seen, loadings)


def texts_in(nodes: Iterable[tree.Node]) -> list[str]:
    found = (part for node in nodes for part in tree.walk(node) if isinstance(part, tree.Const))
    return list(dict.fromkeys(part.value for part in found if isinstance(part.value, str)))


def _only_tidies(step: tree.Member, is_last: bool) -> bool:
    """One of the steps that optmd writes itself. A step that a person chose is never replaced."""
    given = [*(step.args or ()), *(value for _, value in step.keywords)]
    texts = texts_in(given)
    match step.name, given:
        case "set_index", [_]:
            return is_last
        case "convert_dtypes", []:
            return True
        case "dropna", [_]:
            return texts == ["all"] or "Total" in map(str.title, texts_in([step.receiver]))
        case "drop", [_]:
            return bool(texts) and all(text.startswith("Unnamed: ") for text in texts)
        case "rename", [tree.Dictionary() as names]:
            return _only_respells(names)
        case "replace", [tree.Dictionary(_, columns)]:
            return all(isinstance(c, tree.Dictionary) and _only_respells(c) for c in columns)
        case "replace", [_, _, _]:
            return bool(PATTERNS.intersection(texts))
        case "astype", [tree.Dictionary()]:
            return bool(PATTERNS.intersection(texts_in([step.receiver]))) or any(
                isinstance(node, tree.Call) and node.function == "pandas.read_excel"
                for node in tree.walk(step)
            )
    return False


def _only_respells(names: tree.Dictionary) -> bool:
    return all(
        isinstance(old, tree.Const)
        and isinstance(new, tree.Const)
        and bare(str(old.value)) == bare(str(new.value))
        for old, new in zip(names.keys, names.values, strict=True)
    )


def _loading(pair: Pair, call: tree.Call, whole: tree.Expr, files: DataFiles) -> Loading | None:
    try:
        path, *rest = (pair.evaluator.value(argument) for argument in call.args)
        options = {name: pair.evaluator.value(value) for name, value in call.keywords}
    except (EvaluationError, ValueError):
        return None
    options |= {"sheet_name": rest[0]} if rest else {}
    return Loading(
        call, whole, str(path.path if isinstance(path, Unopened) else path), options, files
    )
