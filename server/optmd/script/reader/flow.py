"""Follows a script's loops, branches and functions, turning them into clauses."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from optmd.algebra import tree
from optmd.algebra.normal import substitute
from optmd.script.reader import effects
from optmd.script.reader.calls import MOST_NESTED_CALLS
from optmd.script.reader.collector import BlockCollector, CanonicalCode
from optmd.script.reader.expressions import shown
from optmd.script.reader.extents import bodies, is_main_guard, last_line
from optmd.script.reader.scope import (
    Binding,
    Blocked,
    Entries,
    Function,
    Growing,
    Model,
    Unreadable,
    Value,
    unknown,
)
from optmd.script.reader.statements import StatementReader
from optmd.script.reader.unmarked_changes import NOT_SOLVED, STRAY
from optmd.script.vocabulary import called_name, changes_model

CONSTRUCTS = {ast.While: "a `while` loop", ast.ClassDef: "a class", ast.Match: "`match`"}
MOST_RUNS = 99  # Of one function that changes the model.


class FlowReader(StatementReader):
    def __init__(self, ledger: BlockCollector) -> None:
        super().__init__(ledger)
        self.builders: list[Function] = []  # Functions that hold blocks or change the model.
        self.running: list[Function] = []
        self.returned: list[Binding | None] = []
        self.data_name = "DATA"

    def module(self, body: Sequence[ast.stmt]) -> None:
        self.body(body)
        # A script may leave `build_model` for others to call.
        for function in self.builders:
            if not function.calls:
                self.report_replaced(function)
                self.solved = False
                for result in self.run(function, None):
                    if isinstance(result, Model) and result not in self.unsolved:
                        self.solving = self.solving or (result, function.node)
        self.report_unsolved()
        for statement in self.unadded.values():
            self.report_unadded(statement)

    def body(self, statements: Sequence[ast.stmt]) -> None:
        for position, statement in enumerate(statements):
            self.enter(self.ledger.account_at(statement))
            rest = statements[position + 1 :]
            if isinstance(statement, ast.Continue):
                return
            if isinstance(statement, ast.If | ast.For):
                self.watch(statement)
            if isinstance(statement, ast.If) and not is_main_guard(statement):
                if self.branch(statement, rest):
                    return
            elif isinstance(statement, ast.For):
                self.repeat(statement)
            elif isinstance(statement, ast.FunctionDef):
                self.function(statement)
            elif isinstance(statement, ast.If | ast.With | ast.Try):
                self.transparent(statement)
            elif next(bodies(statement), None):
                self.skip([statement], CONSTRUCTS.get(type(statement), shown(statement)))
            else:
                self.plain(statement)
                if isinstance(statement, ast.Return):
                    self.skip(rest, "code after `return`")
                    self.report_unreached(rest)
                    return

    def report_unreached(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            if self.ledger.account_at(statement).id is not None:
                message = "This stands after `return`, so the model never gets it. Move it up."
                self.ledger.report(NOT_SOLVED, message, statement)

    def report_early_return(self, branch: ast.If, rest: Sequence[ast.stmt]) -> None:
        """A guard that returns nothing is ordinary. One that returns the model cuts it off."""
        is_cut_off = any(self.ledger.account_at(each).id is not None for each in rest)
        for each in effects.within(branch) if is_cut_off else ():
            if (
                isinstance(each, ast.Return)
                and each.value
                and isinstance(self.binding(each.value), Model)
            ):
                message = "This can hand the model back before the blocks below are added to it."
                self.ledger.report(STRAY, message, each)

    def report_replaced(self, function: Function) -> None:
        """Python keeps only the last function of a name, so nothing can call an earlier one."""
        definition = function.node
        assert isinstance(definition, ast.FunctionDef)
        current = function.scope.get(definition.name)
        if current is function or not isinstance(current, Function):
            return
        message = (
            f"`{definition.name}` is defined again further down, so this one never runs."
            " Remove or rename one of them."
        )
        inner = [each for statement in definition.body for each in effects.within(statement)]
        first_of_block = {self.ledger.account_at(each).id: each for each in reversed(inner)}
        for block, statement in first_of_block.items():
            if block is not None:
                self.ledger.report(NOT_SOLVED, message, statement)

    def plain(self, statement: ast.stmt) -> None:
        self.note(statement)
        self.watch(statement)
        self.note_solving(statement)
        for name in self.traces[-1].uses:
            self.unadded.pop(name, None)
        try:
            if not self.call_builder(statement):
                self.simple(statement)
        except Unreadable as error:
            self.give_up(statement, str(error))
        self.traces.pop()

    def skip(self, statements: Sequence[ast.stmt], construct: str) -> None:
        """Code under a header that we cannot follow."""
        for statement in statements:
            self.enter(self.ledger.account_at(statement))
            inner = [each for body in bodies(statement) for each in body]
            header = getattr(statement, "test", None) or getattr(statement, "iter", None)
            if not inner:
                self.note(statement)
                self.watch(statement)
                self.note_solving(statement)
                self.give_up(statement, construct)
                self.traces.pop()
                continue
            if self.account.id is not None:
                self.account.unreadable = self.account.unreadable or construct
            if header:
                self.note(header)
            for name in effects.assigned(statement):
                self.scope[name] = Blocked(construct)
            self.skip(inner, construct)
            if header:
                self.traces.pop()

    def transparent(self, statement: ast.If | ast.With | ast.Try) -> None:
        for item in getattr(statement, "items", ()):
            if item.optional_vars:
                assignment = ast.Assign([item.optional_vars], item.context_expr)
                self.plain(ast.copy_location(assignment, item.context_expr))
        self.body(statement.body)
        if isinstance(statement, ast.Try):
            for handler in statement.handlers:
                with self.inner_scope():
                    self.skip(handler.body, "an `except` clause")
            self.body(statement.orelse + statement.finalbody)

    @contextmanager
    def nested(self, statements: Sequence[ast.stmt], repeats: bool) -> Iterator[dict[str, Binding]]:
        """Gives the names that the statements bound, once they are read."""
        context, depth = self.context, len(self.traces)
        inner = [each for statement in statements for each in effects.within(statement)]
        with self.inner_scope():
            for each in inner if repeats else ():
                for name in effects.assigned(each):
                    if name in self.scope and not effects.mutated(each):
                        self.scope[name] = Blocked(f"`{name}`, carried from one turn to the next")
            for each in inner:
                for name in effects.mutated(each):
                    before = self.scope.get(name)
                    if isinstance(before, Value | Growing) and name not in self.scope.maps[0]:
                        construct = f"`{name}`, read while it is being built"
                        self.scope[name] = Growing(construct, before, digest=before.digest)
            try:
                yield self.scope.maps[0]  # type: ignore[misc]
            finally:
                self.context = context
                del self.traces[depth:]

    def settle_growths(self, statement: ast.stmt, depth: int) -> None:
        self.enter(self.ledger.account_at(statement))
        pending, self.growths = self.growths, []
        for growth in pending:
            if isinstance(self.scope.get(growth.name), Growing):
                self.growths.append(growth)
                continue
            try:
                self.settle(growth, depth)
            except Unreadable as error:
                self.scope[growth.name] = Blocked(str(error))

    def repeat(self, loop: ast.For) -> None:
        try:
            if loop.orelse or any(
                isinstance(each, ast.Break | ast.Return) for each in effects.within(loop)
            ):
                raise Unreadable("a loop with `break`, `return` or `else`")
            self.read(loop.iter)
        except Unreadable as error:
            return self.skip([loop], str(error))
        outer = self.scope
        with self.nested(loop.body, repeats=True) as bound:
            # The sequence is worked out before the loop changes anything.
            inner, self.scope = self.scope, outer.new_child()
            self.note(loop.iter, f"for {self.ledger.canonical(loop.target)[0]} in ")
            try:
                self.context += (self.loop(loop.target, loop.iter),)
            except Unreadable as error:
                self.skip(loop.body, str(error))
            else:
                inner.update(self.scope.maps[0])
                self.scope = inner
                self.body(loop.body)
        for name, binding in bound.items():
            if not isinstance(binding, Growing) and binding is not outer.get(name):
                outer[name] = Blocked(f"`{name}`, left over from an earlier loop")
        self.settle_growths(loop, len(self.context))
        return None

    def branch(self, branch: ast.If, rest: Sequence[ast.stmt]) -> bool:
        """True if it read the rest too, which a `continue` makes part of the other branch."""
        then, otherwise = branch.body, branch.orelse
        match branch.test:
            case ast.Compare(given, [ast.Is()]) if isinstance(self.binding(given), Entries):
                # `if data is None: data = DATA`, where `data` is already taken to be DATA.
                self.body(otherwise)
                return False
        leaves = any(isinstance(each, ast.Continue) for each in _same_loop(branch))
        if leaves:
            then, otherwise = (
                part if part and isinstance(part[-1], ast.Continue) else [*part, *rest]
                for part in (then, otherwise)
            )
        try:
            if any(isinstance(each, ast.Return) for each in effects.within(branch)):
                leaves = True
                self.report_early_return(branch, rest)
                raise Unreadable("a `return` inside `if`")
            # Each `continue` that does not end its branch doubles the code to read.
            if leaves and rest and then[-1] is otherwise[-1]:
                raise Unreadable("`continue` inside a nested `if`")
            test = self.read(branch.test)
        except Unreadable as error:
            if leaves and self.solved:
                leaves = False
            self.skip([branch, *(rest if leaves else ())], str(error))
            return leaves
        sides = []
        for condition, word, statements in (
            (test, "if ", then),
            (tree.Not(test), "else ", otherwise),
        ):
            self.enter(self.ledger.account_at(branch))
            with self.nested(statements, repeats=False) as bound:
                self.note(branch.test, word)
                start = len(self.context)
                self.context += (tree.Where(condition),)
                self.body(statements)
                sides.append(_with_locals_written_out(bound, self.context[start:]))
        self.enter(self.ledger.account_at(branch))
        self.settle_growths(branch, len(self.context))
        self.merge(test, *sides)
        return leaves

    def merge(
        self, test: tree.Expr, then: dict[str, Binding], otherwise: dict[str, Binding]
    ) -> None:
        for name in then | otherwise:
            before = self.scope.get(name)
            first, second = then.get(name, before), otherwise.get(name, before)
            if first is before and second is before:
                continue
            if isinstance(first, Value) and isinstance(second, Value):
                value = tree.Choice(test, first.expr, second.expr)
                self.bind(name, value, [first.digest, second.digest])
            else:
                self.scope[name] = Blocked(f"`{name}`, which only one branch of an `if` sets")

    def function(self, definition: ast.FunctionDef) -> None:
        function = Function(definition, self.scope)
        function.holds_blocks = any(
            self.ledger.account_at(each) is not self.account
            for statement in definition.body
            for each in effects.within(statement)
        )
        if function.holds_blocks and self.account.id is None and self.ledger.version > 1:
            # Its blocks and the pair's seal cover all of it.
            self.traces.append(CanonicalCode(definition.name, {}))
        else:
            self.note(definition)
        self.scope[definition.name] = self.stamped(function)
        self.traces.pop()
        if function.holds_blocks or changes_model(definition) or self.calls_builder(definition):
            self.builders.append(function)

    def calls_builder(self, definition: ast.FunctionDef) -> bool:
        names = {getattr(builder.node, "name", "") for builder in self.builders}
        return any(called_name(node) in names for node in ast.walk(definition))

    def call_builder(self, statement: ast.stmt) -> bool:
        call = getattr(statement, "value", None)
        if isinstance(statement, ast.Return) and self.returned:
            values = call.elts if isinstance(call, ast.Tuple) else [call] if call else []
            self.returned[:] = [self.binding(value) for value in values] or [None]
        callee = self.binding(call.func) if isinstance(call, ast.Call) else None
        if not isinstance(callee, Function) or callee not in self.builders:
            return False
        assert isinstance(call, ast.Call)
        account, trace = self.account, self.traces.pop()
        outer, self.call_site = self.call_site, statement
        try:
            results = self.run(callee, call)
        finally:
            self.call_site = outer
            self.enter(account)
            self.traces.append(trace)
        names = effects.assigned(statement)
        for position, name in enumerate(names):
            result = results[position] if len(results) == len(names) else None
            self.scope[name] = result or Blocked(f"`{name}`, which {shown(call.func)} returns")
        return True

    def run(self, function: Function, call: ast.Call | None) -> list[Binding | None]:
        definition = function.node
        assert isinstance(definition, ast.FunctionDef)
        function.calls += 1
        makes_model = any(called_name(node) == "Model" for node in ast.walk(definition))
        if makes_model and function.calls > 1:
            return function.results
        if (
            function in self.running
            or len(self.running) >= MOST_NESTED_CALLS
            or function.calls > MOST_RUNS
        ):
            raise Unreadable(f"the repeated call of `{definition.name}`")
        returned, self.returned = self.returned, [None]
        context, traces, solved = self.context, self.traces, self.solved
        self.running.append(function)
        try:
            arguments = {
                name: self.argument(name, source)
                for name, source in self.arguments(function, call).items()
                if not (name == "data" and ast.unparse(source) == "None")
            }
        except Unreadable as error:
            self.skip(definition.body, str(error))
        else:
            if makes_model:
                self.context, self.traces, self.solved = (), [], False
            with self.inner_scope(function.scope):
                for parameter in definition.args.args:
                    self.scope[parameter.arg] = arguments.get(parameter.arg) or self.unsupplied(
                        parameter.arg
                    )
                    self.data_name = (
                        parameter.arg if self.is_data(parameter.arg) else self.data_name
                    )
                self.line = last_line(definition)
                self.body(definition.body)
        self.running.pop()
        self.context, self.traces, self.solved = context, traces, solved or self.solved
        results, self.returned = self.returned, returned
        function.results = results
        return results

    def is_data(self, name: str) -> bool:
        return self.scope[name] is self.scope.get("DATA")

    def argument(self, name: str, source: ast.expr) -> Binding:
        if known := self.binding(source):
            return known
        trace = self.ledger.trace(source, self.scope)
        try:
            value = self.read(source)
        except Unreadable as error:
            value = unknown(str(error))
        if not self.context:
            value = self.define(name, value)
        return Value(value, digest=self.ledger.digest([trace]))

    def unsupplied(self, name: str) -> Binding:
        if name == "data" and "DATA" in self.scope:
            return self.scope["DATA"]
        return Value(self.define(name, unknown(f"the argument `{name}`")))


def _same_loop(branch: ast.If) -> Iterator[ast.stmt]:
    for statement in (*branch.body, *branch.orelse):
        yield statement
        if isinstance(statement, ast.If):
            yield from _same_loop(statement)


def _with_locals_written_out(
    bound: dict[str, Binding], clauses: Sequence[tree.Clause]
) -> dict[str, Binding]:
    """A branch's names outlive it, but the Lets behind them do not."""
    values: dict[str, tree.Expr] = {}
    for clause in clauses:
        if isinstance(clause, tree.Let) and isinstance(clause.target, tree.Name):
            values[clause.target.id] = substitute(clause.value, values)
    return {
        name: Value(values[binding.expr.id], digest=binding.digest)
        if isinstance(binding, Value)
        and isinstance(binding.expr, tree.Name)
        and binding.expr.id in values
        else binding
        for name, binding in bound.items()
        if not isinstance(binding, Growing)
    }
