"""Reads a call on the model, such as `m.addConstrs(...)`, into statements of the tree."""

import ast
from dataclasses import replace
from typing import Literal

from optmd.algebra import tree
from optmd.script.reader.expressions import ExpressionReader, shown
from optmd.script.reader.scope import Unreadable

Sense = Literal["min", "max"]
SENSE_OF_LETTER = {"<": "<=", ">": ">=", "=": "==", "<=": "<=", ">=": ">=", "==": "=="}
DECLARED = ("lb", "ub", "obj", "vtype")
ON_MANY = {"Max": "gp.max_", "Min": "gp.min_", "And": "gp.and_", "Or": "gp.or_"}
ON_ONE = ("Exp", "Log", "Sin", "Cos", "Tan", "Logistic")


def given(call: ast.Call, *names: str) -> dict[str, ast.expr]:
    """The arguments by name. Those that only label a thing are left out."""
    keywords = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg != "name"}
    for name in keywords:
        if name not in names:
            raise Unreadable(f"the argument `{name or '**'}` of {shown(call.func)}")
    return dict(zip(names, call.args, strict=False)) | {str(k): v for k, v in keywords.items()}


def read_declaration(reader: ExpressionReader, call: ast.Call, indexed: bool) -> tree.Declare:
    """The caller names it."""
    arguments = given(ast.Call(call.func, [], call.keywords) if indexed else call, *DECLARED)
    values = {name: reader.read(source) for name, source in arguments.items()}
    match values.get("vtype"):
        case tree.Const(str(word)) as vtype:
            # Gurobi reads only the first letter, in either case.
            values["vtype"] = replace(vtype, value=word[:1].upper())
    return tree.Declare(
        "",
        reader.all(call.args) if indexed else (),
        values.get("vtype"),
        values.get("lb"),
        values.get("ub"),
        values.get("obj"),
        origin=reader.origin(call),
    )


def spread(one: tree.Declare, key: tree.Expr, clauses: tuple[tree.Clause, ...]) -> tree.Declare:
    """One `addVar` inside loops, as variables over those loops."""
    indices = {
        name
        for clause in clauses
        if not isinstance(clause, tree.Where)
        for name in tree.names_in(clause.target)
    }

    def for_each(value: tree.Expr | None) -> tree.Expr | None:
        if value is None or indices.isdisjoint(tree.names_in(value)):
            return value
        return tree.Comprehension("dict", value, clauses, key)

    loops = [clause for clause in clauses if isinstance(clause, tree.For)]
    parts = key.items if isinstance(key, tree.Collection) else (key,)
    sets: tuple[tree.Expr, ...] = (tree.Comprehension("list", key, clauses),)
    is_product = len(loops) == len(clauses) and all(
        indices.isdisjoint(tree.names_in(loop.over)) for loop in loops
    )
    if is_product and [loop.target for loop in loops] in (list(parts), [key]):
        sets = tuple(loop.over for loop in loops)
    return replace(
        one,
        sets=sets,
        vtype=for_each(one.vtype),
        lb=for_each(one.lb),
        ub=for_each(one.ub),
        obj=for_each(one.obj),
        container="dict",
    )


def read_sense(reader: ExpressionReader, source: ast.expr) -> Sense:
    match reader.names.resolved(reader.read(source)):
        case tree.Const(1):
            return "min"
        case tree.Const(-1):
            return "max"
    raise Unreadable(f"the objective sense {shown(source)}")


def read_objective(
    reader: ExpressionReader, call: ast.Call, several: bool, sense: Sense
) -> tree.Objective:
    if several:
        arguments = given(call, "expr", "index", "priority", "weight", "abstol", "reltol")
    else:
        arguments = given(call, "expr", "sense")
    if "expr" not in arguments:
        raise Unreadable(f"{shown(call.func)} without an expression")
    if "sense" in arguments:
        sense = read_sense(reader, arguments["sense"])
    ranks = (arguments.get(name) for name in ("index", "priority", "weight"))
    return tree.Objective(
        reader.read(arguments["expr"]),
        sense,
        *map(reader.optional, ranks),
        origin=reader.origin(call),
    )


def read_constraint(reader: ExpressionReader, method: str, call: ast.Call) -> tree.Constraint:
    clauses: tuple[tree.Clause, ...] = ()
    if method == "addConstrs":
        match call.args:
            case [ast.GeneratorExp(element, generators), *_]:
                with reader.inner_scope():
                    clauses = reader.clauses(generators)
                    relation = _written(reader, element)
            case _:
                raise Unreadable("`addConstrs` without a generator written in the call")
    else:
        try:
            relation = _relation(reader, method, call)
        except (KeyError, ValueError) as error:
            raise Unreadable(f"these arguments of {shown(call.func)}") from error
    return tree.Constraint(relation, clauses, origin=reader.origin(call))


def _written(reader: ExpressionReader, source: ast.expr) -> tree.Expr:
    relation = reader.names.resolved(reader.read(source))
    holder = relation.base if isinstance(relation, tree.Index) else relation
    if isinstance(holder, tree.Name) and (
        holder.id in reader.names.decided and holder.id not in reader.names.declared
    ):
        raise Unreadable(f"the comparisons kept in {shown(source)}")
    return relation


def _compared(reader: ExpressionReader, arguments: dict[str, ast.expr]) -> tree.Expr:
    """Either `a <= b`, or the older `a, GRB.LESS_EQUAL, b`."""
    if "rhs" not in arguments:
        return _written(reader, arguments["lhs"])
    sense = reader.read(arguments["sense"])
    op = SENSE_OF_LETTER[str(sense.value) if isinstance(sense, tree.Const) else ""]
    left, right = reader.read(arguments["lhs"]), reader.read(arguments["rhs"])
    return tree.Compare(op, left, right, origin=sense.origin)


def _relation(reader: ExpressionReader, method: str, call: ast.Call) -> tree.Expr:
    def values(*names: str) -> list[tree.Expr]:
        return [reader.read(source) for source in map(given(call, *names).get, names) if source]

    general = method.removeprefix("addGenConstr")
    if method == "addConstr" and "rhs" in given(call, "lhs", "sense", "rhs"):
        raise Unreadable("`addConstr` with a sense, which only `addLConstr` still takes")
    if method in ("addConstr", "addLConstr", "addQConstr"):
        return _compared(reader, given(call, "lhs", "sense", "rhs"))
    if method == "addRange":
        value, low, high = values("expr", "lower", "upper")
        return tree.Between(value, low, high)
    if method == "addSOS":
        kind, *rest = values("type", "vars", "wts")
        kind = reader.names.resolved(kind)
        if kind not in (tree.Const(1), tree.Const(2)):
            raise Unreadable(f"the kind of set in {shown(call.func)}")
        return tree.Call("sos1" if kind == tree.Const(1) else "sos2", tuple(rest))
    if general == "Indicator":
        arguments = given(call, "binvar", "binval", "lhs", "sense", "rhs")
        switch, setting = reader.read(arguments["binvar"]), reader.read(arguments["binval"])
        return tree.Implies(switch, setting, _compared(reader, arguments))
    if general in ON_MANY:
        extra = ["constant"] if general in ("Max", "Min") else []
        result, *operands = (v for v in values("resvar", "vars", *extra) if v != tree.Const(None))
        return tree.Compare("==", result, tree.Call(ON_MANY[general], tuple(operands)))
    if general == "Abs":
        result, operand = values("resvar", "argvar")
        return tree.Compare("==", result, tree.Call("gp.abs_", (operand,)))
    if general == "Norm":
        result, *operands = values("resvar", "vars", "which")
        return tree.Compare("==", result, tree.Call("gp.norm", tuple(operands)))
    if general == "PWL":
        x, y, *points = values("xvar", "yvar", "xpts", "ypts")
        return tree.Compare("==", y, tree.Call("piecewise", (x, *points)))
    if general == "NL":
        result, expr = values("resvar", "expr")
        return tree.Compare("==", result, expr)
    if general == "Pow":
        x, y, power = values("xvar", "yvar", "a")
        return tree.Compare("==", y, tree.Arithmetic("**", x, power))
    if general in ON_ONE:
        x, y = values("xvar", "yvar")
        return tree.Compare("==", y, tree.Call(f"nlfunc.{general.lower()}", (x,)))
    raise Unreadable(f"`{method}`")
