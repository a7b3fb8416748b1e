"""Reads calls: of known functions, of methods on data, and of the script's own helpers."""

import ast

from optmd.algebra import functions, tree
from optmd.script.reader.expressions import ExpressionReader, shown
from optmd.script.reader.scope import Blocked, Function, Model, Module, Unreadable, Value

GUROBI_EXPRESSIONS = ("gp.quicksum", "gp.LinExpr", "gp.QuadExpr")
MOST_NESTED_CALLS = 8
MOST_CALLS = 10_000


class CallReader(ExpressionReader):
    def weighted(self, factors: tree.Expr, variables: tree.Expr) -> tree.Expr:
        """`LinExpr(factors, variables)`, of one term or of two lists."""
        if not isinstance(self.names.resolved(variables), tree.Collection | tree.Comprehension):
            if isinstance(variables, tree.Index | tree.Name) and isinstance(
                factors, tree.Const | tree.Index
            ):
                return tree.Arithmetic("*", factors, variables)
            raise Unreadable("`LinExpr` terms that are neither one variable nor a written list")
        pair = tuple(tree.Name(self.names.index(name, self.in_use)) for name in ("factor", "term"))
        each = tree.For(tree.Collection("tuple", pair), tree.Call("zip", (factors, variables)))
        return tree.Sum(tree.Arithmetic("*", *pair), (each,))

    def _call(self, node: ast.Call) -> tree.Expr:
        callee = self.binding(node.func)
        if isinstance(callee, Function):
            return self._apply(callee, node)
        if isinstance(callee, Blocked):
            raise Unreadable(callee.construct)
        if any(keyword.arg is None for keyword in node.keywords):
            raise Unreadable(f"`**` in {shown(node)}")
        if isinstance(callee, Module):
            name = callee.name.replace("gp.nlfunc.", "nlfunc.")
            known = name in functions.ON_DATA or name in functions.ON_VARIABLES
            if known or name in functions.LOADERS or name in GUROBI_EXPRESSIONS:
                return self._function(name, self.all(node.args), self._keywords(node))
        elif (
            isinstance(node.func, ast.Attribute)
            and node.func.attr in functions.METHODS
            and not isinstance(self.binding(node.func.value), Model)
        ):
            receiver, args = self.read(node.func.value), self.all(node.args)
            if node.func.attr == "sum" and self.names.is_decided(receiver):
                return tree.Select(receiver, args)
            if node.func.attr == "prod" and args:
                return tree.Select(receiver, args[1:], args[0])
            return tree.Member(receiver, node.func.attr, args, self._keywords(node))
        return super()._call(node)

    def _keywords(self, node: ast.Call) -> tuple[tuple[str, tree.Expr], ...]:
        return tuple((str(keyword.arg), self.read(keyword.value)) for keyword in node.keywords)

    def _function(
        self, name: str, args: tuple[tree.Expr, ...], keywords: tuple[tuple[str, tree.Expr], ...]
    ) -> tree.Expr:
        match name, args:
            case "sum" | "gp.quicksum", (tree.Comprehension("list", body, clauses),):
                return tree.Sum(body, clauses)
            case "sum" | "gp.quicksum", (
                tree.Member(tree.Name(x) as variable, "values" | "select", pattern),
            ) if x in self.names.declared:
                declared = self.names.declared[x]
                if declared.container == "tupledict":
                    return tree.Select(variable, pattern or ())
                key = tree.Name(self.names.index("key", self.in_use))
                over = declared.sets[0] if len(declared.sets) == 1 else variable
                return tree.Sum(tree.Index(variable, (key,)), (tree.For(key, over),))
            case "gp.quicksum", (tree.Name(x) as variable,) if (
                x in self.names.declared and self.names.declared[x].container == "tupledict"
            ):
                return tree.Select(variable, ())
            case "gp.quicksum", _:
                return tree.Call("sum", args)
            case "gp.LinExpr" | "gp.QuadExpr", (*given,) if len(given) < 2:
                if given and isinstance(given[0], tree.Collection | tree.Comprehension):
                    raise Unreadable("`LinExpr` with a list of terms")
                return given[0] if given else tree.Const(0)
            case "gp.LinExpr", (factors, variables):
                return self.weighted(factors, variables)
            case "gp.LinExpr" | "gp.QuadExpr", _:
                raise Unreadable(f"these arguments of `{name}`")
            case "float", (tree.Const("inf" | "-inf" as text),):
                return tree.Const(float(text))
        return tree.Call(name, args, keywords)

    def arguments(self, function: Function, call: ast.Call | None) -> dict[str, ast.expr]:
        """The source given for each parameter, defaults included."""
        spec = function.node.args
        if spec.vararg or spec.kwarg or getattr(function.node, "decorator_list", None):
            raise Unreadable("a function with a decorator, `*args` or `**kwargs`")
        names = [argument.arg for argument in (*spec.posonlyargs, *spec.args)]
        given = dict(zip(reversed(names), reversed(spec.defaults), strict=False))
        for argument, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True):
            given |= {argument.arg: default} if default else {}
        if call:
            given |= zip(names, call.args, strict=False)
            given |= {str(keyword.arg): keyword.value for keyword in call.keywords}
        return given

    def _apply(self, function: Function, call: ast.Call) -> tree.Expr:
        """A helper that only works out a value is read as that value."""
        self._call_count = self._call_count + 1 if self._calls else 0
        too_deep = len(self._calls) >= MOST_NESTED_CALLS or self._call_count > MOST_CALLS
        if function in self._calls or too_deep:
            raise Unreadable(f"the recursive call {shown(call.func)}")
        values = {
            name: self.binding(source) or Value(self.read(source))
            for name, source in self.arguments(function, call).items()
        }
        self._calls.append(function)
        try:
            with self.inner_scope(function.scope):
                self.scope.update(values)
                body = function.node.body
                return self._result(body, call) if isinstance(body, list) else self.read(body)
        finally:
            self._calls.pop()

    def _result(self, body: list[ast.stmt], call: ast.Call) -> tree.Expr:
        match body:
            case [ast.Return(ast.expr() as value), *_]:
                return self.read(value)
            case [ast.Expr(ast.Constant()), *rest]:
                return self._result(rest, call)
            case [ast.Assign([ast.Name(name)], value), *rest]:
                self.scope[name] = Value(self.read(value))
                return self._result(rest, call)
            case [ast.Assign([ast.Tuple(targets)], value), *rest]:
                whole = self.read(value)
                for position, target in enumerate(targets):
                    self.scope[ast.unparse(target)] = Value(
                        tree.Index(whole, (tree.Const(position),))
                    )
                return self._result(rest, call)
            case [ast.If(test, [*_, ast.Return()] as then, otherwise), *rest]:
                with self.inner_scope():
                    first = self._result(then, call)
                return tree.Choice(self.read(test), first, self._result(otherwise + rest, call))
        raise Unreadable(f"the function {shown(call.func)}")
