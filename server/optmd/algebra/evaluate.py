"""Gives a tree its value on the data, and expands it into rows. No user code runs."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

from optmd import limits
from optmd.algebra import functions, tree
from optmd.algebra.functions import TooLarge
from optmd.algebra.operations import OPERATORS, frozen, refuse_huge, total
from optmd.algebra.polynomial import Applied, Polynomial, Var
from optmd.algebra.rows import ModelColumn, Row
from optmd.algebra.symbols import Symbols
from optmd.algebra.terms import as_comparison
from optmd.algebra.variables import Variables, as_tuple, for_key, keys_over, matching
from optmd.errors import OptmdError

Bindings = Mapping[str, Any]
Load = Callable[[str, str, dict[str, Any]], Any]
NO_BINDINGS: Bindings = {}
MOST_CACHED_VALUES = 20_000


class EvaluationError(Exception):
    """The tree has no value. `kind` says why.

    Silent in gurobipy: variable-as-condition, sum-of-keys.
    The script would raise: missing-key, unknown-name, strict-inequality, invalid.
    We cannot tell: unknown-value, too-large. A file would not load: data-file.
    """

    def __init__(self, kind: str, message: str, node: tree.Node, key: Any = None) -> None:
        super().__init__(message)
        self.kind, self.message, self.node = kind, message, node
        self.key = key  # The one that is missing.


def no_files(function: str, path: str, options: dict[str, Any]) -> Any:
    raise OptmdError(f"{path} is not available here.")


# A symbol's value outlives a keystroke while its tree and inputs stay the same. Each entry holds
# its inputs, so that their ids cannot be reused.
_value_cache: dict[tuple[tree.Node, tuple[int, ...]], tuple[Any, list[Any]]] = {}


class Evaluator:
    """Computes the values of one script's symbols and expressions, within a budget of steps."""

    def __init__(self, symbols: Symbols, load: Load = no_files) -> None:
        self.symbols = symbols
        self.load = load
        self._values: dict[str, Any] = {}
        self._failures: dict[str, EvaluationError] = {}
        self._allowance = limits.MAX_EXPANSION
        self._steps = 0

    @contextmanager
    def limited(self, steps: int) -> Iterator[None]:
        """Gives up, with kind too-large, on a value or row that takes more loop steps."""
        before, self._allowance = self._allowance, steps
        try:
            yield
        finally:
            self._allowance = before

    def value(self, expr: tree.Expr, bindings: Bindings = NO_BINDINGS) -> Any:
        self._steps = 0
        return self._value(expr, bindings)

    def symbol(self, name: str) -> Any:
        return self.value(tree.Name(name))

    def bindings(
        self, clauses: Sequence[tree.Clause], outer: Bindings = NO_BINDINGS
    ) -> Iterator[Bindings]:
        """The values of the indices at each step of the clauses."""
        self._steps = 0
        for bound in self._each(clauses, outer):
            yield bound
            self._steps = 0

    def columns(self, declare: tree.Declare) -> Iterator[ModelColumn]:
        given = declare.vtype, declare.lb, declare.ub, declare.obj
        arguments = [
            (default if expr is None else self.value(expr), default)
            for expr, default in zip(given, ("C", 0.0, math.inf, 0.0), strict=True)
        ]
        with _errors_at(declare):
            keys = keys_over([self.value(each) for each in declare.sets])
            for position, key in enumerate(keys):
                vtype, lb, ub, obj = (
                    for_key(values, key, position, default) for values, default in arguments
                )
                if vtype == "B":
                    lb, ub = max(lb, 0), min(ub, 1)
                var = Var(declare.name, as_tuple(key))
                yield ModelColumn(var, vtype, float(lb), float(ub), float(obj))

    def rows(self, statement: tree.Constraint | tree.Setting) -> Iterator[Row]:
        """The rows that Gurobi would build. A setting that is no bound has none."""
        relation = (
            as_comparison(statement) if isinstance(statement, tree.Setting) else statement.relation
        )
        if relation is None:
            return
        names = [tree.Name(index) for index in tree.indices_of(statement.clauses)]
        for bound in self.bindings(statement.clauses):
            indices = {name.spelling: bound[name.id] for name in names}
            with _errors_at(relation):
                rows = list(self._rows(relation, bound, indices))
            yield from rows

    def _rows(self, relation: tree.Expr, bound: Bindings, indices: Bindings) -> Iterator[Row]:
        match relation:
            case tree.Compare(op, left, right):
                sides = self._value(left, bound), self._value(right, bound)
                if op not in ("<=", ">=", "=="):
                    if any(isinstance(side, Polynomial) for side in sides):
                        message = f"Gurobi has no `{op}`: only `<=`, `>=` and `==`"
                        raise EvaluationError("strict-inequality", message, relation)
                    op, sides = "<=", (0, 0 if OPERATORS[op](*sides) else -1)
                if _is_general(left) or (op != "==" and _is_general(right)):
                    raise TypeError("Gurobi takes this function only as `variable == function(…)`")
                body = Polynomial.of(sides[0]) - sides[1]
                rhs = -body.terms.pop((), 0.0) + 0.0
                yield Row(body, op, rhs, indices)  # type: ignore[arg-type]
            case tree.Between(value, low, high):
                if not Polynomial.of(self._value(value, bound)).is_linear:
                    # Of a quadratic one, gurobipy drops the lower limit without a word.
                    raise TypeError("a range must be linear, so write two inequalities")
                yield from self._rows(tree.Compare(">=", value, low), bound, indices)
                yield from self._rows(tree.Compare("<=", value, high), bound, indices)
            case tree.Implies(switch, setting, consequence):
                variables = list(Polynomial.of(self._value(switch, bound)).variables())
                if len(variables) != 1:
                    raise TypeError("an indicator's switch must be one binary variable")
                when = variables[0], int(self._value(setting, bound))
                for row in self._rows(consequence, bound, indices):
                    if isinstance(consequence, tree.Between) or not row.body.is_linear:
                        raise TypeError("an indicator can only switch one linear comparison")
                    yield Row(row.body, row.sense, row.rhs, indices, when)
            case tree.Choice(test, then, otherwise):
                chosen = then if self._truth(test, bound) else otherwise
                yield from self._rows(chosen, bound, indices)
            case tree.Call("sos1" | "sos2"):
                yield Row(self._value(relation, bound), "holds", 0.0, indices)
            case _:
                yield Row(Polynomial({}), "<=", 0 if self._truth(relation, bound) else -1, indices)

    def _each(self, clauses: Sequence[tree.Clause], bound: Bindings) -> Iterator[Bindings]:
        if not clauses:
            yield bound
            return
        clause, rest = clauses[0], clauses[1:]
        if isinstance(clause, tree.Where):
            if self._truth(clause.test, bound):
                yield from self._each(rest, bound)
            return
        is_loop = isinstance(clause, tree.For)
        value = self._value(clause.over if isinstance(clause, tree.For) else clause.value, bound)
        with _errors_at(clause):
            for item in value if is_loop else (value,):
                self._spend(1)
                inner = dict(bound)
                _bind(clause.target, item, inner)
                yield from self._each(rest, inner) if rest else (inner,)

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > self._allowance:
            raise TooLarge

    def _truth(self, expr: tree.Expr, bound: Bindings) -> bool:
        return _as_condition(self._value(expr, bound), expr)

    def _value(self, expr: tree.Expr, bound: Bindings) -> Any:
        # As `_errors_at` does, but this runs for each node, where a context manager is too slow.
        try:
            return _HANDLERS[type(expr)](self, expr, bound)
        except EvaluationError:
            raise
        except Exception as error:
            raise _as_evaluation_error(error, expr) from error

    def _name(self, name: tree.Name, bound: Bindings) -> Any:
        if name.id in bound:
            return bound[name.id]
        if name.id in self._failures:
            raise self._failures[name.id].with_traceback(None)
        if name.id not in self._values:
            if name.id not in self.symbols:
                raise EvaluationError("unknown-name", f"`{name.spelling}` is not defined", name)
            # A symbol is worked out once, so it does not count against one row's allowance.
            spent, self._steps = self._steps, 0
            try:
                with self.limited(limits.MAX_EXPANSION):
                    self._values[name.id] = self._cached_value(self.symbols[name.id].statement)
            except EvaluationError as error:
                self._failures[name.id] = error
                raise
            finally:
                self._steps = spent
        return self._values[name.id]

    def _cached_value(self, statement: tree.Define | tree.Declare) -> Any:
        """A symbol's value, reused from an earlier version of the script if it is unchanged."""
        inputs = []
        try:
            for node in tree.walk(statement):
                if (isinstance(node, tree.Name) and node.id in self.symbols) or (
                    isinstance(node, tree.Call) and node.function in functions.LOADERS
                ):
                    inputs.append(self._value(node, NO_BINDINGS))
        except EvaluationError:
            # The input that failed may be one that the value does not need.
            return self._compute(statement)
        key = statement, tuple(map(id, inputs))
        entry = _value_cache.get(key)
        if entry is None:
            entry = self._compute(statement), inputs
            large = (
                sum(len(each) for each in inputs if isinstance(each, Sized)) > MOST_CACHED_VALUES
            )
            if large:
                # Keeps one version of a value made from a big file, not one for each save.
                for old in [old for old in _value_cache if old[0] == statement]:
                    _value_cache.pop(old, None)
            if len(_value_cache) > MOST_CACHED_VALUES:
                _value_cache.clear()
            _value_cache[key] = entry
        return entry[0]

    def _compute(self, statement: tree.Define | tree.Declare) -> Any:
        if isinstance(statement, tree.Define):
            return self._value(statement.value, NO_BINDINGS)
        if not statement.sets:
            return Polynomial.of(Var(statement.name))
        with _errors_at(statement):
            keys = keys_over([self._value(each, NO_BINDINGS) for each in statement.sets])
            variables = Variables(statement.name, keys)
        return list(variables.values()) if statement.container == "list" else variables

    def _all(self, exprs: Sequence[tree.Expr], bound: Bindings) -> list[Any]:
        return [self._value(expr, bound) for expr in exprs]

    def _index(self, index: tree.Index, bound: Bindings) -> Any:
        keys = self._all(index.keys, bound)
        key = keys[0] if len(keys) == 1 else tuple(keys)
        base = self._value(index.base, bound)
        try:
            return base[key]
        except LookupError as error:
            message = f"there is no entry {key!r}"
            raise EvaluationError("missing-key", message, index, key) from error

    def _slice(self, part: tree.Slice, bound: Bindings) -> slice:
        ends = part.start, part.stop, part.step
        return slice(*(None if end is None else self._value(end, bound) for end in ends))

    def _arithmetic(self, expr: tree.Arithmetic, bound: Bindings) -> Any:
        left, right = self._value(expr.left, bound), self._value(expr.right, bound)
        refuse_huge(expr.op, left, right)
        if isinstance(left, Polynomial) and isinstance(right, Polynomial) and expr.op == "*":
            self._spend(len(left.terms) * len(right.terms))
        return OPERATORS[expr.op](left, right)

    def _compare(self, expr: tree.Compare, bound: Bindings) -> Any:
        left, right = self._value(expr.left, bound), self._value(expr.right, bound)
        if isinstance(left, Polynomial) or isinstance(right, Polynomial):
            raise TypeError("a comparison of variables is neither true nor false before solving")
        return OPERATORS[expr.op](left, right)

    def _logic(self, expr: tree.Logic, bound: Bindings) -> Any:
        for operand in expr.operands[:-1]:
            value = self._value(operand, bound)
            if _as_condition(value, operand) == (expr.op == "or"):
                return value
        return self._value(expr.operands[-1], bound)

    def _comprehension(self, expr: tree.Comprehension, bound: Bindings) -> Any:
        each = self._each(expr.clauses, bound)
        if expr.key is not None:
            return {self._value(expr.key, at): self._value(expr.element, at) for at in each}
        return _CONTAINERS[expr.kind](self._value(expr.element, at) for at in each)

    def _sum(self, expr: tree.Sum, bound: Bindings) -> Any:
        return total([self._value(expr.body, at) for at in self._each(expr.clauses, bound)])

    def _select(self, expr: tree.Select, bound: Bindings) -> Any:
        weights = None if expr.weights is None else self._value(expr.weights, bound)
        terms = self._value(expr.variable, bound)
        return self._weighted(terms, self._all(expr.pattern, bound), weights)

    def _weighted(self, terms: Any, pattern: Sequence[Any], weights: Any) -> Any:
        keys = terms.matching(pattern) if isinstance(terms, Variables) else matching(terms, pattern)
        self._spend(len(keys))
        if weights is None:
            return total([terms[key] for key in keys])
        if isinstance(weights, Mapping):
            return total([weights[key] * terms[key] for key in keys if key in weights])
        return total([for_key(weights, key, terms.positions[key]) * terms[key] for key in keys])

    def _call(self, call: tree.Call, bound: Bindings) -> Any:
        args = self._all(call.args, bound)
        keywords = {name: self._value(value, bound) for name, value in call.keywords}
        if call.function == "unknown":
            raise EvaluationError("unknown-value", f"its value comes from {args[0]}", call)
        if call.function in functions.ON_VARIABLES:
            operands = frozen([*args, *keywords.values()])
            return Polynomial.of(Applied(call.function, operands))
        if call.function in functions.LOADERS:
            source = args[0].path if isinstance(args[0], functions.Unopened) else args[0]
            if len(args) > 1:
                keywords["sheet_name"] = args[1]
            function = call.function.replace("json.loads", "json.load")
            return self.load(function, str(source), keywords)
        if call.function == "sum":
            if isinstance(args[0], Variables):
                message = "`sum` over indexed variables adds up their keys, not the variables"
                raise EvaluationError("sum-of-keys", message, call)
            return total([*args[1:], *args[0]])
        if call.function in ("any", "all", "bool"):
            items = [args[0]] if call.function == "bool" else args[0]
            for item in items.values() if isinstance(items, Variables) else items:
                _as_condition(item, call)
        return functions.ON_DATA[call.function](*args, **keywords)

    def _member(self, member: tree.Member, bound: Bindings) -> Any:
        receiver, name = self._value(member.receiver, bound), member.name
        if member.args is None:
            if name not in functions.ATTRIBUTES:
                raise AttributeError(name)
            return getattr(receiver, name)
        args = self._all(member.args, bound)
        keywords = {key: self._value(value, bound) for key, value in member.keywords}
        if name not in functions.METHODS or "inplace" in keywords:
            raise AttributeError(name)
        if isinstance(receiver, PurePosixPath):
            return functions.PATH_METHODS[name](receiver, *args, **keywords)
        if isinstance(receiver, Mapping) and name in ("sum", "prod"):
            weights = args.pop(0) if name == "prod" else None
            return self._weighted(receiver, args, weights)
        if name == "select":
            keys = matching(receiver, args)
            return [receiver[key] for key in keys] if isinstance(receiver, Mapping) else keys
        if isinstance(receiver, str) and name == "replace":
            refuse_huge("*", receiver, len(args[1]))
        functions.refuse_slow_pattern(name, args, keywords)
        result = getattr(receiver, name)(*args, **keywords)
        return functions.bounded(result) if isinstance(result, Iterator) else result


_CONTAINERS: dict[str, Callable[[Any], Any]] = {"tuple": tuple, "list": list, "set": set}
_HANDLERS: dict[type, Callable[[Evaluator, Any, Bindings], Any]] = {
    tree.Const: lambda self, expr, bound: expr.value,
    tree.Name: Evaluator._name,
    tree.Index: Evaluator._index,
    tree.Slice: Evaluator._slice,
    tree.Arithmetic: Evaluator._arithmetic,
    tree.Negate: lambda self, expr, bound: -self._value(expr.operand, bound),
    tree.Compare: Evaluator._compare,
    tree.Logic: Evaluator._logic,
    tree.Not: lambda self, expr, bound: not self._truth(expr.operand, bound),
    tree.Choice: lambda self, expr, bound: self._value(
        expr.then if self._truth(expr.test, bound) else expr.otherwise, bound
    ),
    tree.Collection: lambda self, expr, bound: _CONTAINERS[expr.kind](self._all(expr.items, bound)),
    tree.Dictionary: lambda self, expr, bound: dict(
        zip(self._all(expr.keys, bound), self._all(expr.values, bound), strict=True)
    ),
    tree.Comprehension: Evaluator._comprehension,
    tree.Sum: Evaluator._sum,
    tree.Select: Evaluator._select,
    tree.Call: Evaluator._call,
    tree.Member: Evaluator._member,
}


def _is_general(side: tree.Expr) -> bool:
    """Whether the side is one of Gurobi's general constraint functions, such as `gp.max_`."""
    name = side.function if isinstance(side, tree.Call) else ""
    return name.startswith("gp.") and name in functions.ON_VARIABLES


def _as_evaluation_error(error: Exception, node: tree.Node) -> EvaluationError:
    if isinstance(error, TooLarge | RecursionError | MemoryError):
        return EvaluationError("too-large", "it is too large to expand", node)
    if isinstance(error, OptmdError):
        return EvaluationError("data-file", str(error), node)
    if isinstance(error, KeyError):
        return EvaluationError("missing-key", f"there is no entry {error}", node)
    return EvaluationError("invalid", str(error), node)


@contextmanager
def _errors_at(node: tree.Node) -> Iterator[None]:
    """Turns any error into an EvaluationError that points at the node."""
    try:
        yield
    except EvaluationError:
        raise
    except Exception as error:
        raise _as_evaluation_error(error, node) from error


def _as_condition(value: Any, node: tree.Node) -> bool:
    if isinstance(value, Polynomial):
        message = "a variable is used as a condition, and Python takes it as always true"
        raise EvaluationError("variable-as-condition", message, node)
    with _errors_at(node):
        return bool(value)


def _bind(target: tree.Expr, value: Any, bound: dict[str, Any]) -> None:
    if isinstance(target, tree.Collection):
        parts = tuple(value)
        if len(parts) != len(target.items):
            raise ValueError(f"{len(target.items)} names are given to {len(parts)} values")
        for item, part in zip(target.items, parts, strict=True):
            _bind(item, part, bound)
    elif isinstance(target, tree.Name):
        bound[target.id] = value
