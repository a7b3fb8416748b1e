"""Spells out the shorthand of the modelling language, which spares an LLM repeating itself.

cost[goods] = 2, 0.5    # cost = {"pen": 2, "ink": 0.5}
cost @ make             # sum(cost[g] * make[g] for g in goods)
sum(make)               # sum(make[g] for g in goods)
"""

import ast
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any

from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.algebra.evaluate import EvaluationError, Evaluator, Load
from optmd.algebra.symbols import Symbol, Symbols
from optmd.explain.figures import Figures
from optmd.script.reader.snippet import BadSnippet, UnknownName, safe_name


def spelled_out(module: ast.Module, symbols: Symbols, load: Load) -> ast.Module:
    taken = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
    speller = _Speller(symbols, load, taken)
    if listed := _listed_values(module.body):
        return ast.Module([speller.keyed(*listed)], [])
    return ast.Module([speller.visit(statement) for statement in module.body], [])


def _listed_values(body: Sequence[ast.stmt]) -> tuple[str, list[str], ast.expr] | None:
    """The name, sets and values of a lone `name[sets] = values`."""
    match body:
        case [ast.Assign([ast.Subscript(ast.Name(name), index)], values)]:
            parts = index.elts if isinstance(index, ast.Tuple) else [index]
            sets = [part.id for part in parts if isinstance(part, ast.Name)]
            if len(sets) == len(parts):
                return name, sets, values
    return None


class _Speller(ast.NodeTransformer):
    def __init__(self, symbols: Symbols, load: Load, taken: set[str]) -> None:
        self._by_spelling = {tree.Name(name).spelling: each for name, each in symbols.items()}
        self._evaluator = Evaluator(symbols, load)
        self._figures = Figures(symbols, self._evaluator, file_values=False)
        self._taken = taken | set(self._by_spelling)

    def keyed(self, name: str, sets: Sequence[str], values: ast.expr) -> ast.stmt:
        if not isinstance(values, ast.Dict | ast.DictComp | ast.Call):
            entries = list(self._entries(sets, values))
            keys = [_literal(key if key[1:] else key[0]) for key, _ in entries]
            values = ast.Dict([*keys], [value for _, value in entries])
        return ast.fix_missing_locations(ast.Assign([ast.Name(name, ast.Store())], values))

    def _entries(
        self, sets: Sequence[str], values: ast.expr
    ) -> Iterator[tuple[tuple[Any, ...], ast.expr]]:
        if not sets:
            yield (), values
            return
        labels = self._labels(sets[0])
        given = values.elts if isinstance(values, ast.Tuple | ast.List) else [values]
        if len(given) != len(labels):
            raise BadSnippet(
                f"`{sets[0]}` has {len(labels)} members, and {len(given)} values are listed for"
                " it. Give one for each; over two sets, a list for each member of the first."
            )
        for label, value in zip(labels, given, strict=True):
            parts = label if isinstance(label, tuple) else (label,)
            yield from (((*parts, *key), cell) for key, cell in self._entries(sets[1:], value))

    def _labels(self, name: str) -> list[Any]:
        symbol = self._symbol(name)
        if "file" in self._figures.dependencies(symbol.statement):
            # The LLM does not see a file's order, and the file may be sorted another way tomorrow.
            raise BadSnippet(
                f"`{name}` comes from a file, so its order is not known. Write a dict with keys."
            )
        labels = self._value(symbol)
        if not isinstance(labels, list | tuple | range | dict):
            raise BadSnippet(f"The order of `{name}` is not known here. Write a dict with keys.")
        return list(labels)

    def _symbol(self, name: str) -> Symbol:
        if symbol := self._by_spelling.get(name) or self._by_spelling.get(safe_name(name)):
            return symbol
        raise UnknownName(f"`{name}` is not defined.")

    def _value(self, symbol: Symbol) -> Any:
        try:
            return self._evaluator.symbol(symbol.statement.name)
        except EvaluationError:
            return None

    def _sets_of(self, node: ast.expr) -> tuple[tree.Expr, ...]:
        """Those of an indexed variable; none for anything else."""
        symbol = self._by_spelling.get(node.id) if isinstance(node, ast.Name) else None
        return (
            symbol.statement.sets if symbol and isinstance(symbol.statement, tree.Declare) else ()
        )

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("sum"), [variable], []) if sets := self._sets_of(variable):
                return self._summed(variable, sets)
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if not isinstance(node.op, ast.MatMult):
            return self.generic_visit(node)
        product = ast.BinOp(node.left, ast.Mult(), node.right)
        for name in _bare_names(product):
            self._symbol(name.id)
        families = {sets for name in _bare_names(product) if (sets := self._sets_of(name))}
        if len(families) != 1:
            raise BadSnippet("`@` needs variables over the same sets. Write the sum out.")
        return self._summed(product, families.pop())

    def _summed(self, term: ast.expr, sets: Sequence[tree.Expr]) -> ast.expr:
        indices, loops = list[str](), list[str]()
        for each in sets:
            members = f"range({to_code(each)})" if self._is_count(each) else to_code(each)
            initial = members[0].lower() if members.isidentifier() else "i"
            choices = chain([initial, *"ijk"], (f"i{number}" for number in count(2)))
            taken = {*self._taken, *indices}
            indices.append(next(c for c in choices if c not in taken and safe_name(c) == c))
            loops.append(f"for {indices[-1]} in {members}")
        for name in _bare_names(term):
            if not isinstance(self._value(self._symbol(name.id)), int | float) and (
                self._sets_of(name) or isinstance(self._symbol(name.id).statement, tree.Define)
            ):
                name.id += f"[{', '.join(indices)}]"
        return ast.parse(f"sum({ast.unparse(term)} {' '.join(loops)})", mode="eval").body

    def _is_count(self, members: tree.Expr) -> bool:
        try:
            return isinstance(self._evaluator.value(members), int)
        except EvaluationError:
            return False


def _bare_names(node: ast.expr) -> Iterator[ast.Name]:
    """Only arithmetic on whole names can be taken member by member."""
    match node:
        case ast.Name():
            yield node
        case ast.BinOp(left, operator, right) if not isinstance(operator, ast.MatMult):
            yield from chain(_bare_names(left), _bare_names(right))
        case ast.UnaryOp(_, operand):
            yield from _bare_names(operand)
        case ast.Constant():
            pass
        case _:
            raise BadSnippet("`@` takes only whole names and numbers. Write the sum out.")


def _literal(label: Any) -> ast.expr:
    if isinstance(label, tuple):
        return ast.Tuple([*map(_literal, label)], ast.Load())
    return ast.Constant(label.item() if hasattr(label, "item") else label)
