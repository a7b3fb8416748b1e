"""Reads the many ways of declaring variables."""

import ast
from dataclasses import replace

from optmd.algebra import tree
from optmd.script.reader import model_calls
from optmd.script.reader.assignments import EMPTY, AssignmentReader
from optmd.script.reader.scope import Growing, Nested, Unreadable, Value
from optmd.script.vocabulary import called_name


class DeclarationReader(AssignmentReader):
    def assign(self, target: ast.expr, source: ast.expr) -> None:
        match target, source:
            case ast.Name(name), ast.Call(ast.Attribute(attr="addVar" | "addVars" as method)):
                indexed = method == "addVars"
                self._declare_here(name, model_calls.read_declaration(self, source, indexed))
            case ast.Name(name), ast.DictComp() | ast.ListComp() if _innermost_add_var(source):
                self._declare_comprehension(name, source)
            case ast.Subscript(ast.Name(name), key), ast.Call() if called_name(source) == "addVar":
                self.declare_entries(name, self.read(key), source)
            case _:
                super().assign(target, source)

    def _declare(self, spelling: str, declaration: tree.Declare) -> tree.Name:
        name = self.names.symbol(spelling)
        declaration = self.names.declared[name] = replace(declaration, name=name)
        self.names.decided.add(name)
        self.emit(declaration)
        self.scope[spelling] = self.stamped(Value(tree.Name(name)))
        return tree.Name(name)

    def _declare_here(self, name: str, declaration: tree.Declare) -> None:
        """Inside loops, a helper variable is one of many: an entry for each turn."""
        if not self.context:
            self._declare(name, declaration)
            return
        loops = [clause.target for clause in self.context if isinstance(clause, tree.For)]
        keys = tuple(tree.Name(index) for loop in loops for index in tree.names_in(loop))
        if declaration.sets or not keys:
            raise Unreadable("variables declared inside a loop or `if`")
        declared = self._declare(name, model_calls.spread(declaration, _key(keys), self.context))
        self.scope[name] = self.stamped(Value(tree.Index(declared, keys)))

    def _declare_comprehension(self, name: str, source: ast.expr) -> None:
        """Comprehensions inside one another give `x[i][j]`, which the tree holds as `x[i, j]`."""
        is_list = isinstance(source, ast.ListComp)
        clauses: tuple[tree.Clause, ...] = ()
        keys = []
        with self.inner_scope():
            while isinstance(source, ast.DictComp | ast.ListComp):
                own = self.clauses(source.generators)
                clauses += own
                if isinstance(source, ast.DictComp):
                    key, source = self.read(source.key), source.value
                else:
                    key, source = self._position(own), source.elt
                keys.append(key)
            assert isinstance(source, ast.Call)
            one = model_calls.read_declaration(self, source, indexed=False)
        if self.context:
            raise Unreadable("variables declared inside a loop or `if`")
        declaration = model_calls.spread(one, _key(tuple(keys)), clauses)
        if len(keys) == 1:
            self._declare(name, replace(declaration, container="list" if is_list else "dict"))
        else:
            construct = f"`{name}` without all of its {len(keys)} indices"
            self.scope[name] = self.stamped(
                Nested(construct, self._declare(name, declaration), len(keys))
            )

    def _position(self, clauses: tuple[tree.Clause, ...]) -> tree.Expr:
        """The index of a loop that counts from 0, and so gives each item's place in a list."""
        match clauses:
            case (tree.For(index, over),):
                match self.names.resolved(over):
                    case tree.Call("range", (_,) | (tree.Const(0), _)):
                        return index
        raise Unreadable("a list of variables that is not built over one `range(n)`")

    def declare_entries(self, name: str, key: tree.Expr | None, call: ast.Call) -> None:
        """`x = {}`, then `x[i] = m.addVar()` in a loop; with no key, `x.append(m.addVar())`."""
        before, growing = self.settled(name), self.scope.get(name)
        if not (
            isinstance(growing, Growing)
            and isinstance(before, Value)
            and self.names.resolved(before.expr) in EMPTY
        ):
            raise Unreadable(f"variables added to `{name}` in several places")
        one = model_calls.read_declaration(self, call, indexed=False)
        declaration = model_calls.spread(one, key or self._position(self.context), self.context)
        self.forget(before.expr)
        self._declare(name, declaration if key else replace(declaration, container="list"))
        for layer in self.scope.maps[1:]:
            if name in layer:
                is_outermost = not isinstance(layer[name], Growing)
                layer[name] = self.scope[name]
                if is_outermost:
                    break


def _key(parts: tuple[tree.Expr, ...]) -> tree.Expr:
    return parts[0] if len(parts) == 1 else tree.Collection("tuple", parts)


def _innermost_add_var(source: ast.expr) -> bool:
    while isinstance(source, ast.DictComp | ast.ListComp):
        source = source.value if isinstance(source, ast.DictComp) else source.elt
    return called_name(source) == "addVar"
