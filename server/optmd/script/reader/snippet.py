"""Reads code that an LLM wrote into the tree. What the tree cannot hold is refused.

The modelling language is gurobipy with the ceremony left out, so it is rewritten into gurobipy
and read as any script is. Plain gurobipy is accepted too.
"""

import ast
import re
import textwrap
from collections.abc import Iterable

from optmd.algebra import functions, tree
from optmd.algebra.symbols import Symbols
from optmd.script.reader import effects
from optmd.script.reader.collector import BlockBuilder, BlockCollector
from optmd.script.reader.flow import FlowReader
from optmd.script.reader.parse import parse_python
from optmd.script.reader.scope import Model, Module, Value
from optmd.script.vocabulary import STAR_NAMES
from optmd.text import Lines

VTYPES = {"continuous": "C", "integer": "I", "binary": "B"}
SENSES = {"minimize": 1, "minimise": 1, "maximize": -1, "maximise": -1}
MODULES = {
    **{name: f"gp.{name}" for name in STAR_NAMES},
    **{name: f"math.{name}" for name in (*functions.MATH.split(), "inf")},
    **{name: name for name in ("gp", "math", "itertools", "sos1", "sos2", "piecewise")},
}
# A script needs these names for itself.
RESERVED = {"m", "model", "data", "DATA", "HERE", "Path", "pd", "json", "gp", "GRB", "math"}
RESERVED |= {"itertools", "quicksum", "build_model"} | set(functions.BUILTINS) - {"open"}
REACHES_FILES = re.compile(r"open|__file__|pathlib\.|os\.|pandas\.|json\.")
TRAILING_LOOP = re.compile(r"(\s*)(?!for\b|if\b|\s)(.*[<>=]=.*\bfor\b.*\bin\b[^#]*)(#.*)?")


class BadSnippet(Exception):
    """The message is for the LLM that wrote the code."""


class UnknownName(BadSnippet):
    pass


def safe_name(name: str) -> str:
    if name in RESERVED:
        return "mm" if name == "m" else f"{name}_value"
    return name.lstrip("_") or "_"


def parse_snippet(code: str) -> ast.Module:
    code = textwrap.dedent(code).strip()
    try:
        try:
            return parse_python(code)
        except SyntaxError:
            # `x[i] <= 1 for i in I` is how people write a for-all, though Python wants brackets.
            lines = (_in_brackets(line) for line in code.split("\n"))
            return parse_python("\n".join(lines) if "\n" in code else f"({code}\n)")
    except SyntaxError as error:
        raise BadSnippet(f"The code has a syntax error: {error.msg}.") from error


def _in_brackets(line: str) -> str:
    found = TRAILING_LOOP.fullmatch(line)
    is_bare = (
        found and not re.match(r"[\w, ]+=[^=]", found[2]) and line.count("(") == line.count(")")
    )
    return f"{found[1]}({found[2]})" if found and is_bare else line


class SnippetReader(FlowReader):
    """Reads one snippet after another, each seeing the names of those before it."""

    def __init__(self, symbols: Symbols) -> None:
        super().__init__(BlockCollector(Lines(""), []))
        self.scope.update({name: Module(full) for name, full in MODULES.items()})
        self.scope.update({"m": Model(), "model": Model()})
        for name, symbol in symbols.items():
            if symbol.role != "local" or symbol.block is None:
                self.know(name, symbol.statement)

    def know(self, name: str, statement: tree.Define | tree.Declare) -> None:
        self.names.symbols.add(name)
        self.scope[tree.Name(name).spelling] = Value(tree.Name(name))
        if isinstance(statement, tree.Declare):
            self.names.declared[name] = statement
            self.names.decided.add(name)
        else:
            self.remember(name, statement.value)

    def snippet(self, module: ast.Module) -> tuple[tree.Statement, ...]:
        """Nothing is remembered of it until `know` is called."""
        account = self.ledger.scaffolding = BlockBuilder()
        self.ledger.parse_diagnostics.clear()
        self.objectives.clear()
        known = set(self.scope.maps[0]) - set(MODULES) - {"m", "model"}
        body = _AsGurobipy(known).statements(module.body)
        # A block that is written again takes its old names back.
        own = {name for statement in body for name in effects.assigned(statement)}
        self.names.symbols -= own
        self.names.indices.clear()
        with self.inner_scope():
            self.body([ast.fix_missing_locations(statement) for statement in body])
        if self.ledger.parse_diagnostics:
            raise BadSnippet(self.ledger.parse_diagnostics[0].message)
        statements = tuple(account.statements)
        for node in (node for statement in statements for node in tree.walk(statement)):
            _refuse_stranger(node)
        return statements

    def give_up(self, statement: ast.stmt, construct: str) -> None:
        raise BadSnippet(f"The modelling language does not have {construct}.")

    def _function(
        self, name: str, args: tuple[tree.Expr, ...], keywords: tuple[tuple[str, tree.Expr], ...]
    ) -> tree.Expr:
        if any(map(self.names.is_decided, args)):
            short = name.removeprefix("math.")
            if short in functions.NONLINEAR:
                name = f"nlfunc.{short}"
            elif short in ("max", "min", "abs"):
                name = f"gp.{short}_"
        return super()._function(name, args, keywords)


def reaches_files(node: tree.Node) -> bool:
    if isinstance(node, tree.Call):
        return bool(REACHES_FILES.match(node.function))
    return isinstance(node, tree.Member) and node.name in functions.PATH_METHODS


def _refuse_stranger(node: tree.Node) -> None:
    if isinstance(node, tree.Name) and node.is_missing:
        raise UnknownName(f"`{node.spelling}` is not defined.")
    if reaches_files(node):
        raise BadSnippet("The code may not read files itself. Use a `file(...)` parameter.")


def _on_model(
    method: str, args: Iterable[ast.expr], keywords: Iterable[ast.keyword] = ()
) -> ast.Call:
    return ast.Call(
        ast.Attribute(ast.Name("m", ast.Load()), method, ast.Load()), [*args], [*keywords]
    )


class _AsGurobipy(ast.NodeTransformer):
    def __init__(self, known: set[str]) -> None:
        self.known = known

    def statements(self, body: Iterable[ast.stmt]) -> list[ast.stmt]:
        module = self.visit(ast.Module([*body], []))
        return list(module.body)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        allowed = ast.Assign | ast.AugAssign | ast.Expr | ast.For | ast.If | ast.Continue | ast.Pass
        if isinstance(node, ast.stmt) and not isinstance(node, allowed):
            raise BadSnippet("Only assignments, `for`, `if` and constraints are allowed.")
        return super().generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.Name:
        return node if node.id in self.known else ast.Name(safe_name(node.id), node.ctx)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        match node:
            case ast.Subscript(ast.Name("data" | "DATA"), ast.Constant(str(key))):
                return ast.Name(key, ast.Load())
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        is_ours = isinstance(node.value, ast.Name) and node.value.id in {*MODULES, "m", "model"}
        return node if is_ours else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not isinstance(node.func, ast.Name):
            return self.generic_visit(node)
        name = node.func.id
        args = [self.visit(arg) for arg in node.args]
        keywords = [self.visit(keyword) for keyword in node.keywords]
        if name in VTYPES:
            vtype = ast.keyword("vtype", ast.Constant(VTYPES[name]))
            return _on_model("addVars" if args else "addVar", args, [*keywords, vtype])
        if name == "implies" and len(args) == 2:
            return ast.BinOp(args[0], ast.RShift(), args[1])
        return ast.Call(node.func, args, keywords)

    def visit_Expr(self, node: ast.Expr) -> list[ast.stmt]:
        return self._required(self.visit(node.value))

    def _required(self, value: ast.expr) -> list[ast.stmt]:
        match value:
            case ast.Call(ast.Name(name), args, keywords) if name in SENSES:
                sense = ast.Constant(SENSES[name])
                if not keywords:
                    return [ast.Expr(_on_model("setObjective", [*args, sense]))]
                target = ast.Attribute(ast.Name("m", ast.Load()), "ModelSense", ast.Store())
                return [
                    ast.Expr(_on_model("setObjectiveN", args, keywords)),
                    ast.Assign([target], sense),
                ]
            case (
                ast.GeneratorExp(element, generators)
                | ast.ListComp(element, generators)
                | ast.Call(ast.Name("all"), [ast.GeneratorExp(element, generators)])
            ):
                body = self._required(element)
                for generator in reversed(generators):
                    for test in reversed(generator.ifs):
                        body = [ast.If(test, body, [])]
                    body = [ast.For(generator.target, generator.iter, body, [])]
                return body
            case ast.Compare(
                ast.Call(ast.Name("abs"), [inner]), [ast.LtE()], [limit]
            ) | ast.Compare(limit, [ast.GtE()], [ast.Call(ast.Name("abs"), [inner])]):
                # Gurobi has `abs` only for one variable, and two rows keep the model linear.
                opposite: ast.expr = ast.UnaryOp(ast.USub(), inner)
                if isinstance(inner, ast.BinOp) and isinstance(inner.op, ast.Sub):
                    opposite = ast.BinOp(inner.right, ast.Sub(), inner.left)
                rows = (ast.Compare(side, [ast.LtE()], [limit]) for side in (inner, opposite))
                return [ast.Expr(_on_model("addConstr", [row])) for row in rows]
            case ast.Compare(left, ops, rest):
                steps = zip([left, *rest], ops, rest, strict=False)
                pairs = (ast.Compare(first, [op], [second]) for first, op, second in steps)
                return [ast.Expr(_on_model("addConstr", [pair])) for pair in pairs]
            case ast.BoolOp(ast.And(), parts) | ast.Tuple(parts):
                return [statement for part in parts for statement in self._required(part)]
            case ast.BinOp(op=ast.RShift()) | ast.IfExp() | ast.Call(ast.Name("sos1" | "sos2")):
                return [ast.Expr(_on_model("addConstr", [value]))]
            case ast.Call(ast.Attribute(), _):
                return [ast.Expr(value)]
        raise BadSnippet(f"`{ast.unparse(value)[:60]}` is neither a constraint nor an objective.")
