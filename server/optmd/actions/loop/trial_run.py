"""Builds and solves the model to find run-time errors, running only code printed from the tree."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from optmd.actions.loop.guessed_labels import guessed_label
from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.algebra.evaluate import EvaluationError
from optmd.drafting.session import Session
from optmd.link.anchors import Pair
from optmd.link.join import rejoin
from optmd.script.reader.snippet import reaches_files
from optmd.solver.run import Options, try_out

SECONDS = 1.0  # Errors show while the model is built; the search itself is of no interest.
MOST_VALUES = 50_000
PROLOGUE = (
    "import itertools\nimport math\nimport gurobipy as gp\nfrom gurobipy import GRB\nm = gp.Model()"
)


class NotPrintable(Exception):
    """The model has code or data that cannot go into the trial script."""


async def run_time_error(pair: Pair, session: Session) -> tuple[str, str] | None:
    """The id of the block that raises or can never match its data, and the reason."""
    return await _build_error(pair, session) or guessed_label(pair)


async def _build_error(pair: Pair, session: Session) -> tuple[str, str] | None:
    try:
        text = "\n".join([PROLOGUE, *_TrialPrinter(pair).lines(), "\nm.optimize()\n"])
    except EvaluationError as error:
        block = error.node.origin.block if error.node.origin else None
        is_ours = error.kind in ("missing-key", "unknown-name", "invalid")
        return (block, f"Building the model fails: {error.message}.") if block and is_ours else None
    except (NotPrintable, RecursionError):
        return None
    options = Options(python=session.python, time_limit=SECONDS)
    failure = (await try_out(rejoin(pair, text), session.script_path, options)).failure
    if failure is None or failure.anchor is None:
        return None
    return failure.anchor, f"Building the model fails: {failure.redacted}"


class _TrialPrinter:
    """Prints the model with its data as literals, so that the script opens no file."""

    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        self.has_variables: dict[str, bool] = {}
        self.values = 0

    def lines(self) -> Iterator[str]:
        for block in self.pair.script.blocks:
            for statement in block.statements:
                if not isinstance(statement, tree.Define | tree.Declare):
                    yield from self._definitions(statement)
                    yield self._line(block.id, statement)

    def _definitions(self, node: tree.Node) -> Iterator[str]:
        symbols = self.pair.script.symbols
        for name in tree.names_in(node):
            if name in symbols and name not in self.has_variables:
                statement, block = symbols[name].statement, symbols[name].block or "scaffolding"
                self.has_variables[name] = self._depends_on_variables(statement)
                if self.has_variables[name]:
                    yield from self._definitions(statement)
                else:
                    statement = tree.Define(name, self._literal(self.pair.evaluator.symbol(name)))
                yield self._line(block, statement)

    def _depends_on_variables(self, statement: tree.Define | tree.Declare) -> bool:
        symbols = self.pair.script.symbols
        return isinstance(statement, tree.Declare) or any(
            self.has_variables.get(name) or self._depends_on_variables(symbols[name].statement)
            for name in tree.names_in(statement)
            if name in symbols and self.has_variables.get(name) is not False
        )

    def _line(self, block: str, statement: tree.Node) -> str:
        if any(
            reaches_files(node) or getattr(node, "function", "") == "unknown"
            for node in tree.walk(statement)
        ):
            raise NotPrintable
        return f"\n# opt: {block}\n{to_code(_renamed(statement))}"

    def _literal(self, value: Any) -> tree.Expr:
        self.values += 1
        value = value.item() if getattr(value, "shape", None) == () else value
        if self.values > MOST_VALUES or (isinstance(value, float) and math.isnan(value)):
            raise NotPrintable
        if value is None or isinstance(value, str | int | float):
            return tree.Const(value)
        if isinstance(value, Mapping):
            keys = tuple(map(self._literal, value))
            return tree.Dictionary(keys, tuple(map(self._literal, value.values())))
        if isinstance(value, tuple):
            return tree.Collection("tuple", tuple(map(self._literal, value)))
        if isinstance(value, set | frozenset):
            return tree.Collection("set", tuple(map(self._literal, value)))
        if isinstance(value, list | range):
            return tree.Collection("list", tuple(map(self._literal, value)))
        raise NotPrintable


def _renamed(node: Any) -> Any:
    """Gives each name a spelling that cannot be that of a module or a built-in."""

    def spelled(name: str) -> str:
        return "".join(c if c.isalnum() else "_" for c in name) + "_"

    if isinstance(node, tree.Name):
        return tree.Name(spelled(node.id))
    if isinstance(node, tree.Define | tree.Declare):
        node = replace(node, name=spelled(node.name))
    return tree.map_children(node, _renamed)
