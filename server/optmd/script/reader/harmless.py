"""The code that is known not to change the plan: prints, solver settings and names.

Seals leave it out. Whatever is not listed here counts.
"""

import ast
import copy
from collections.abc import Callable
from typing import Any, TypeVar

from optmd.script.vocabulary import (
    HINTS,
    LOGGING_CALLS,
    MODEL_METHOD,
    MUTATING_METHODS,
    called_name,
)

AnyNode = TypeVar("AnyNode", bound=ast.AST)

_FUNCTIONS = """abs all any bool dict enumerate float format int isinstance len list max min pformat
    pprint print range repr reversed round set sorted str sum tuple type zip perf_counter"""
_METHODS = """setParam resetParams printAttr printStats printQuality display write flush getVars
    getConstrs getObjective getValue getAttr getVarByName getConstrByName format join center ljust
    rjust strip title upper lower items keys values get head describe to_string sum setLevel
    mean median min max count round unique nunique tolist to_dict tail info cpu_count getenv"""
_MODULES = ("logging", "time", "datetime", "warnings", "pprint", "textwrap", "math", "json")
FUNCTIONS, METHODS = frozenset(_FUNCTIONS.split()), frozenset(_METHODS.split()) | LOGGING_CALLS
# Attributes that only steer the search, or name something.
_STEERING = HINTS | {
    "varhintpri",
    "partition",
    "pstart",
    "dstart",
    "qcname",
    "ctag",
    "vtag",
}
# An expression that makes no variable and adds no row.
_PLAIN = (ast.BinOp, ast.Compare, ast.Constant, ast.Name, ast.Subscript, ast.JoinedStr)


def only_looks(call: ast.Call) -> bool:
    """It changes neither its arguments nor its receiver."""
    match call:
        case ast.Call(ast.Name(name)):
            return name in FUNCTIONS
        case ast.Call(ast.Attribute(attr="update"), [], []):
            return True
        case ast.Call(ast.Attribute(attr="setAttr"), [ast.Constant(str(name)), *_]):
            return name.lower() in _STEERING
        case ast.Call(ast.Attribute(receiver, method)):
            while isinstance(receiver, ast.Attribute | ast.Call):
                receiver = receiver.func if isinstance(receiver, ast.Call) else receiver.value
            # `time` may also be the name of a table.
            is_module = getattr(receiver, "id", "") in _MODULES
            changes = method in MUTATING_METHODS or MODEL_METHOD.fullmatch(method)
            return method in METHODS or (is_module and not changes)
    return False


def has_no_effect(node: ast.AST, is_safe: Callable[[ast.Call], bool] = only_looks) -> bool:
    return not any(
        isinstance(part, ast.NamedExpr | ast.Yield | ast.Await)
        or (isinstance(part, ast.Call) and not is_safe(part))
        for part in ast.walk(node)
    )


def is_setting(statement: ast.stmt) -> bool:
    """`m.Params.MIPGap = ...`, `x.Start = ...`, or `m._x = ...` for a callback to read."""

    def steers(target: ast.expr) -> bool:
        if not isinstance(target, ast.Attribute):
            return False
        name = target.attr.lower()
        if name == "lazy":  # With -1, the solver may leave the row out.
            return isinstance(getattr(statement, "value", None), ast.Constant)
        is_parameter = getattr(target.value, "attr", "").lower() == "params"
        return name in _STEERING or is_parameter or (name[0] == "_" and name[:2] != "__")

    return isinstance(statement, ast.Assign) and all(map(steers, statement.targets))


def is_harmless(statement: ast.AST) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Expr(ast.Call() as call):
            return only_looks(call) and has_no_effect(call)
        case ast.Assert():
            return has_no_effect(statement)
        case ast.Assign():
            return is_setting(statement) and has_no_effect(statement)
        case ast.If(header, body, orelse) | ast.For(_, header, body, orelse):
            return all(map(is_harmless, body + orelse)) and has_no_effect(header)
    return False


def adds_rows(node: ast.AST | None) -> bool:
    """A call such as `m.addConstr(...)`."""
    method = called_name(node) if node else ""
    return method.startswith("add") and "Var" not in method and bool(MODEL_METHOD.fullmatch(method))


def name_argument(call: ast.Call) -> ast.expr | None:
    """What the call names its model, variables, rows or objective."""
    method = called_name(call)
    if method != "Model" and not MODEL_METHOD.fullmatch(method):
        return None
    named = next((keyword.value for keyword in call.keywords if keyword.arg == "name"), None)
    match call.args[adds_rows(call) :] if method == "Model" or adds_rows(call) else []:
        case [*_, (ast.Constant(str()) | ast.JoinedStr()) as last] if named is None:
            return last
    return named


def essential(node: AnyNode) -> AnyNode:
    """The code without what is harmless. The node itself is left as it is."""
    if isinstance(node, _PLAIN):
        return node
    bare: Any = copy.copy(node)
    if isinstance(node, ast.Assign) and adds_rows(node.value):
        is_handle = all(isinstance(target, ast.Name) for target in node.targets)
        bare = ast.Expr(node.value) if is_handle else bare
    elif isinstance(node, ast.Call) and (name := name_argument(node)) and has_no_effect(name):
        bare.args = [argument for argument in node.args if argument is not name]
        bare.keywords = [keyword for keyword in node.keywords if keyword.value is not name]
    for field, value in ast.iter_fields(bare):
        if field in ("annotation", "returns"):
            setattr(bare, field, None)
        elif isinstance(value, list):
            parts = (part for part in value if not is_harmless(part))
            setattr(bare, field, [essential(p) if isinstance(p, ast.AST) else p for p in parts])
        elif isinstance(value, ast.AST):
            setattr(bare, field, essential(value))
    return bare  # type: ignore[no-any-return]
