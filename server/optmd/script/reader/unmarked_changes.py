"""Watches the code outside blocks for changes to the model or its data."""

import ast

from optmd.algebra import tree
from optmd.script.reader import effects
from optmd.script.reader.collector import BlockCollector
from optmd.script.reader.declarations import DeclarationReader
from optmd.script.reader.expressions import shown
from optmd.script.reader.scope import (
    Binding,
    Blocked,
    Entries,
    Function,
    Model,
    Module,
    Value,
    unknown,
)
from optmd.script.vocabulary import called_name, changes_model, is_incidental, is_library

STRAY = "stray-change"
NOT_SOLVED = "not-solved"
REFLECTION = ("exec", "globals", "locals")


class StrayReader(DeclarationReader):
    def __init__(self, ledger: BlockCollector) -> None:
        super().__init__(ledger)
        self.entries: dict[str, str] = {}  # The symbol id of each key of DATA.
        self.solved = False
        # Changes to the data after solving. They matter only if a block runs later.
        self.changes: list[tuple[str, ast.stmt]] = []
        # Each model's first block since it was last solved, and the latest statement that solves.
        self.unsolved: dict[Model, ast.stmt] = {}
        self.solving: tuple[Model, ast.stmt | ast.expr] | None = None
        self.call_site: ast.stmt | None = None  # Of the function that is being read.
        self.parts: dict[str, list[str]] = {}  # The names that each name holds a part of.

    def report_model_change(self, construct: str, node: ast.stmt | ast.expr) -> None:
        message = f"This may change the model through {construct}, outside any block."
        self.ledger.report(STRAY, f"{message} Give it a marker, or remove it.", node)

    def report_change(self, name: str, statement: ast.stmt) -> None:
        self.changes.append((name, statement))
        if not self.solved:
            self.report_changes()

    def report_changes(self) -> None:
        for name, statement in self.changes:
            message = (
                f"This can change `{name}` outside any block, so nothing checks it against the"
                " text. Move it into the block that it belongs to, or accept it."
            )
            self.ledger.report(STRAY, message, statement)
        self.changes.clear()

    def is_marked(self, name: str) -> bool:
        current = self.settled(name)
        return isinstance(current, Entries) or (
            isinstance(current, Value) and current.block is not None
        )

    def watch(self, statement: ast.stmt) -> None:
        """Reports what a statement, or a compound one's header, changes."""
        is_stray, own = self.account.id is None, effects.mutated(statement)
        if is_stray and not isinstance(statement, ast.For):
            self._watch_names(statement)
        changed = effects.changed_within(statement, self._function_named) if is_stray else own
        is_rebound = isinstance(getattr(statement, "target", None), ast.Name) or (
            effects.assigned(statement) == own
        )
        for name in () if is_rebound and not is_stray else self._wholes(changed):
            current = self.settled(name)
            if is_stray and self.is_marked(name):
                self.report_change(name, statement)
            elif isinstance(current, Value | Blocked) and name not in own and not self.solved:
                self.lose(name, shown(statement), self._is_decided(current), in_place=True)
        self.parts |= effects.parts_bound(statement)
        for call in effects.calls_in(statement) if is_stray else ():
            self._watch_call(call, statement)

    def _is_decided(self, binding: Binding) -> bool:
        return self.account.id is not None or (
            not isinstance(binding, Value) or self.names.is_decided(binding.expr)
        )

    def _function_named(self, name: str) -> ast.FunctionDef | ast.Lambda | None:
        function = self.scope.get(name)
        return function.node if isinstance(function, Function) else None

    def _wholes(self, names: list[str]) -> list[str]:
        """A change to a row of a table is a change to the table."""
        found = list(dict.fromkeys(names))
        for name in found:
            twins = [other for other, of in self.parts.items() if of == [name]]
            shared = [*self.parts.get(name, ()), *(t for t in twins if self._are_one(t, name))]
            found += [other for other in shared if other not in found]
        return found

    def _are_one(self, *names: str) -> bool:
        first, second = (getattr(self.settled(name), "expr", None) for name in names)
        return bool(first and second and self.names.resolved(first) is self.names.resolved(second))

    def _watch_names(self, statement: ast.stmt) -> None:
        for name in filter(self.is_marked, effects.mutated(statement)):
            if not self._is_copied_number(name):
                self.report_change(name, statement)
        for name in effects.assigned(statement):
            source = effects.source_of(statement, name)
            new = self.binding(source) if source else None
            if isinstance(new, Value) and new.expr == tree.Name(self.entries.get(name, "")):
                continue
            is_ours = name in self.entries or (self.is_marked(name) and name in self.scope.maps[0])
            is_same = isinstance(new, Entries) or (new is not None and new is self.settled(name))
            match source:
                case ast.Subscript(ast.Name("data"), ast.Constant(key)) if (
                    is_ours
                    and key == name
                    and self.call_site
                    and not isinstance(self.scope.get("data"), Entries)
                ):
                    self.report_change("DATA", self.call_site)  # It was handed other data.
                case _ if is_ours and not is_same:
                    self.report_change(name, statement)

    def _is_copied_number(self, name: str) -> bool:
        """After `left = budget`, `left -= 1` leaves the budget as it was."""
        current = self.settled(name)
        return (
            isinstance(current, Value)
            and getattr(current.expr, "id", name) != name
            and isinstance(self.names.resolved(current.expr), tree.Const)
        )

    def _watch_call(self, call: ast.Call, statement: ast.stmt) -> None:
        """Finds the changes that the reader would pass over, such as one inside `print`."""
        name, callee = called_name(call), self.binding(call.func)
        subject = getattr(call.func, "value", call.args[0] if call.args else None)
        is_on_model = subject is not None and isinstance(self.binding(subject), Model)
        is_hidden = is_incidental(statement) or not isinstance(
            statement, ast.Expr | ast.Assign | ast.AnnAssign
        )
        if (
            (is_hidden and changes_model(call.func) and not is_incidental(ast.Expr(call)))
            or (is_on_model and name == "remove")
            or (isinstance(callee, Function) and _is_changing_lambda(callee))
            or (self.objectives and any(keyword.arg == "obj" for keyword in call.keywords))
            or (
                not self.solved
                and isinstance(call.func, ast.Name)
                and (name in REFLECTION or (name == "getattr" and is_on_model))
            )
        ):
            self.report_model_change(f"the call {shown(call.func)}", statement)
        elif isinstance(callee, Function) and callee.holds_blocks:
            is_read = call is getattr(statement, "value", None) and not callee.calls
            given = [*call.args, *(keyword.value for keyword in call.keywords)]
            takes_data = "DATA" in self.scope and "data" in (a.arg for a in callee.node.args.args)
            is_other = not all(isinstance(self.binding(each), Entries | Model) for each in given)
            if is_other and takes_data and not is_read:
                self.report_change("DATA", statement)
            self.report_changes()
        elif isinstance(callee, Module) and not is_library(callee.name):
            for passed in (*call.args, *(keyword.value for keyword in call.keywords)):
                if isinstance(passed, ast.Name) and self._can_be_changed(passed.id):
                    self.report_change(passed.id, statement)

    def _can_be_changed(self, name: str) -> bool:
        """A marked table or list. A callee cannot change a number."""
        value = getattr(self.settled(name), "expr", None)
        is_number = value is not None and isinstance(self.names.resolved(value), tree.Const)
        return self.is_marked(name) and not is_number

    def lose(self, name: str, construct: str, is_decided: bool, in_place: bool) -> None:
        current = self.scope.get(name)
        if in_place and isinstance(current, Model | Module | Entries):
            return
        binding: Binding = Blocked(f"`{name}`, which comes from {construct}")
        if not is_decided:
            binding = Value(self.define(name, unknown(construct)))
        self.stamped(binding, [current.digest] if current and in_place else [])
        self.growths = [growth for growth in self.growths if growth.name != name]
        for layer in self.scope.maps:
            if layer is self.scope.maps[0] or (in_place and name in layer):
                layer[name] = binding

    def note_addition(self, model: Binding | None, statement: ast.stmt) -> None:
        """A block adds a constraint or objective."""
        if self.account.id is None or not isinstance(model, Model):
            return
        self.unsolved.setdefault(model, statement)
        self.report_changes()

    def note_solving(self, statement: ast.stmt) -> None:
        trace = self.traces[-1]
        calls_ours = any(isinstance(binding, Function) for binding in trace.uses.values())
        for call in effects.calls_in(statement) if calls_ours or "optimize" in trace.text else ():
            function = self._function_named(getattr(call.func, "id", ""))
            if isinstance(call.func, ast.Attribute) and call.func.attr == "optimize":
                self.solve(self.binding(call.func.value), call)
            elif function and any(called_name(n) == "optimize" for n in ast.walk(function)):
                self.unsolved.clear()

    def solve(self, model: Binding | None, where: ast.stmt | ast.expr) -> None:
        if isinstance(model, Model):
            self.unsolved.pop(model, None)
            model.is_solved = True
            self.solving = model, where
        else:
            self.unsolved.clear()

    def report_unsolved(self) -> None:
        for model, statement in self.unsolved.items():
            if model.is_solved:
                message = "This is added after the last `optimize`, so the plan ignores it."
                self.ledger.report(NOT_SOLVED, f"{message} Move it up.", statement)
            elif self.solving:
                message = "The model that is solved is not the one that this block adds to."
                line = self.solving[1].lineno
                self.ledger.report(NOT_SOLVED, f"{message} See line {line}.", statement)


def _is_changing_lambda(function: Function) -> bool:
    return isinstance(function.node, ast.Lambda) and changes_model(function.node)
