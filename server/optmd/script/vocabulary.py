"""What gurobipy's names do, as far as spelling alone can tell."""

import ast
import builtins
import math
import re
import sys

from optmd.algebra.code import VTYPES
from optmd.script.document import Kind

CONSTANTS: dict[str, int | float | str] = {
    **{f"gp.GRB.{name}": letter for letter, name in VTYPES.items()},
    "gp.GRB.MINIMIZE": 1,
    "gp.GRB.MAXIMIZE": -1,
    "gp.GRB.LESS_EQUAL": "<",
    "gp.GRB.GREATER_EQUAL": ">",
    "gp.GRB.EQUAL": "=",
    "gp.GRB.SOS_TYPE1": 1,
    "gp.GRB.SOS_TYPE2": 2,
    "gp.GRB.INFINITY": math.inf,
    "math.inf": math.inf,
    "numpy.inf": math.inf,
    "math.pi": math.pi,
    "math.e": math.e,
}
STAR_IMPORT = "GRB Model Env LinExpr QuadExpr quicksum multidict tuplelist tupledict nlfunc"
STAR_NAMES = (*STAR_IMPORT.split(), "max_", "min_", "abs_", "and_", "or_", "norm")

MODEL_METHOD = re.compile(
    r"add(M?Vars?|[LQM]?M?Constrs?|MQConstr|Range|SOS|GenConstr\w+)|setM?Objective[Nn]?|setPWLObj"
    r"|addNLConstr\w*|(set|del)NLObj\w*|(add|del)QPTerms|chgCoeff|setAttr|feasRelaxS?|remove"
)
# Gurobi ignores the case of an attribute.
VARIABLE_ATTRIBUTES = {"lb": "LB", "ub": "UB", "vtype": "VType", "obj": "Obj"}
MODEL_ATTRIBUTES = {
    *VARIABLE_ATTRIBUTES,
    *("rhs", "sense", "qcrhs", "qcsense", "nlcrhs", "nlcsense", "modelsense", "objcon", "numobj"),
    *("objn", "objncon", "objnweight", "objnpriority", "objnabstol", "objnreltol"),
}
HINTS = {"start", "varhintval", "branchpriority", "modelname", "varname", "constrname"}
GROWING_METHODS = {"append", "add", "extend", "update", "addTerms", "addConstant"}
MUTATING_METHODS = GROWING_METHODS | {
    *("pop", "popitem", "remove", "discard", "clear", "insert", "sort", "reverse", "setdefault"),
    *("__setitem__", "__delitem__", "difference_update", "intersection_update", "fill"),
}
# Functions that change their first argument.
MUTATING_FUNCTIONS = {"setattr", "shuffle", "heappush", "heappop", "insort", "fill_diagonal"}
INCIDENTAL_CALLS = {"optimize", "print", "setParam", "write", "printAttr", "printStats", "update"}
LOGGING_CALLS = {"debug", "info", "warning", "error"}
# Methods of a model that give a different model.
OTHER_MODELS = ("relax", "presolve", "fixed")


_LIBRARIES = sys.stdlib_module_names | {
    "gp",
    "gurobipy",
    "numpy",
    "pandas",
    "scipy",
    "matplotlib",
    "rich",
}


def is_library(module: str) -> bool:
    """Any other module may be one of the user's files."""
    top = module.partition(".")[0]
    return top in _LIBRARIES or hasattr(builtins, top)


def called_name(node: ast.AST) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", None) or getattr(function, "id", "")


def model_changes(statement: ast.AST) -> list[str]:
    return [
        node.attr
        for node in ast.walk(statement)
        if isinstance(node, ast.Attribute)
        and (
            node.attr.lower() in MODEL_ATTRIBUTES
            if isinstance(node.ctx, ast.Store)
            # Lists have `remove` too; the reader knows a model when it sees one.
            else MODEL_METHOD.fullmatch(node.attr) and node.attr != "remove"
        )
    ]


def changes_model(statement: ast.AST) -> bool:
    return bool(model_changes(statement))


def is_incidental(statement: ast.stmt) -> bool:
    """Solver settings, solving and printing."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(attr="update"), args, keywords)) if args or keywords:
            return False
        case ast.Expr(ast.Call(ast.Attribute(attr="setAttr"), [ast.Constant(str(name)), *_])):
            return name.lower() in HINTS
        case ast.Expr(ast.Call(ast.Attribute(attr=method))) if method in LOGGING_CALLS:
            return True
        case ast.Expr(call):
            return called_name(call) in INCIDENTAL_CALLS
        case ast.Assign([ast.Attribute(ast.Attribute(attr="Params" | "params"))]):
            return True
    return False


def apparent_kind(statements: list[ast.stmt]) -> Kind:
    """The kind of a block that cannot be read exactly."""
    changes = [change for statement in statements for change in model_changes(statement)]
    if any("Obj" in change or "QPTerms" in change for change in changes):
        return "objective"
    if any(not change.endswith(("Var", "Vars")) for change in changes):
        return "constraint"
    return "variable" if changes else "definition"
