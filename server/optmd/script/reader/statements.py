"""Reads one simple statement, and contains the damage when it is outside the subset."""

import ast

from optmd.algebra import tree
from optmd.script.reader import effects, model_calls, syntax
from optmd.script.reader.collector import BlockBuilder, BlockCollector
from optmd.script.reader.expressions import shown
from optmd.script.reader.extents import data_dictionary, last_line
from optmd.script.reader.scope import (
    Binding,
    Blocked,
    Entries,
    Function,
    Growing,
    Model,
    Module,
    Unreadable,
    Value,
    unknown,
)
from optmd.script.reader.unmarked_changes import STRAY, StrayReader
from optmd.script.vocabulary import (
    MODEL_ATTRIBUTES,
    MODEL_METHOD,
    STAR_NAMES,
    VARIABLE_ATTRIBUTES,
    called_name,
    changes_model,
    is_incidental,
    model_changes,
)


class StatementReader(StrayReader):
    def __init__(self, ledger: BlockCollector) -> None:
        super().__init__(ledger)
        self.imports: dict[str, str] = {}
        self.model_name = "m"
        self.unadded: dict[str, ast.stmt] = {}  # Comparisons that a name holds, by its id.

    def enter(self, account: BlockBuilder) -> None:
        self.account, self.block = account, account.id
        code_line = account.extent.placed.code_line if account.extent else None
        self.top = (code_line or 0) + 1
        if account.headers is None:
            account.headers = list(self.traces)

    def note(self, node: ast.stmt | ast.expr, prefix: str = "") -> None:
        """Pushes a trace; the caller pops it."""
        trace = self.ledger.trace(node, self.scope, prefix)
        self.traces.append(trace)
        for name, binding in trace.uses.items():
            self.account.uses.setdefault(name, binding)
            self.account.uses_blocks |= binding.block not in (None, self.account.id)

    def simple(self, statement: ast.stmt) -> None:
        self.line = last_line(statement)
        match statement:
            case ast.Import() | ast.ImportFrom():
                self._import(statement)
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) if (
                self._is_data(name, dictionary := data_dictionary(statement)) and dictionary
            ):
                self._entries(name, dictionary)
            case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                self.scope[name] = self.stamped(Function(function, self.scope))
            case ast.Assign([ast.Attribute(attr=attribute)], source) if (
                attribute.lower() == "modelsense"
            ):
                self._set_sense(source, statement)
            case ast.Assign([ast.Attribute(attr=attribute)]) if (
                attribute.lower() not in MODEL_ATTRIBUTES
            ):
                pass
            case ast.Assign([target], ast.Call() as call) if self._on_model(call, statement):
                self._keep_result(target, call)
            case ast.Assign([ast.Name(name)], ast.ListComp() | ast.DictComp() as each) if any(
                "Constr" in change for change in model_changes(each)
            ):
                self._expression(each, statement)
                self.scope[name] = Blocked(f"the constraints `{name}`")
            case ast.Assign([ast.Name(name)], ast.BinOp(_, op, term)) if effects.mutated(
                statement
            ) and isinstance(self.scope.get(name), Growing):
                self.grow(name, "+" if isinstance(op, ast.Add) else "-", self.read(term))
            case ast.Assign(targets, source):
                for target in targets:
                    self.assign(target, source if target is targets[0] else targets[0])
                self._watch_comparison(statement)
            case ast.AnnAssign(target, _, ast.expr() as source):
                self.assign(target, source)
            case ast.AugAssign():
                self.augment(statement)
            case ast.Expr(value):
                self._expression(value, statement)
            case ast.Delete():
                raise Unreadable("`del`")

    def _import(self, statement: ast.Import | ast.ImportFrom) -> None:
        source = getattr(statement, "module", None)
        for alias in statement.names:
            is_star = alias.name == "*" and source == "gurobipy"
            for name in STAR_NAMES if is_star else [alias.name]:
                local = alias.asname or name.partition(".")[0]
                full = f"{source}.{name}" if source else name if alias.asname else local
                full = full.replace("gurobipy", "gp")
                self.scope[local] = Module(full)
                self.imports.setdefault(full, local)

    def _is_data(self, name: str, dictionary: ast.Dict | None) -> bool:
        if dictionary is None or self.context or None in dictionary.keys:
            return False
        accounts = (self.ledger.account_at(key) for key in dictionary.keys if key)
        has_markers = any(account.extent and account.extent.entry for account in accounts)
        return has_markers or (name == "DATA" and self.account.id is None)

    def _entries(self, name: str, dictionary: ast.Dict) -> None:
        outer, whole = self.account, self.traces.pop()
        values: dict[str, Binding] = {}
        # Kept back, so that an index in one entry does not take the id of a later one.
        labels = {str(getattr(key, "value", "")) for key in dictionary.keys} - self.names.symbols
        self.names.symbols |= labels
        for key, source in zip(dictionary.keys, dictionary.values, strict=True):
            assert key is not None
            label = str(key.value) if isinstance(key, ast.Constant) else ast.unparse(key)
            if label in values:
                message = f'"{label}" is in {name} twice, and Python keeps only the last.'
                self.ledger.report("duplicate-key", message, key)
            self.enter(self.ledger.account_at(key))
            self.note(source)
            self.line = last_line(source)
            try:
                value = self.read(source)
            except Unreadable as error:
                self.account.unreadable = str(error)
                value = unknown(str(error))
            self._report_repeated_keys(source)
            if label in labels and label not in values:
                self.names.symbols.remove(label)
            symbol = self.define(label, value)
            values[label] = self.stamped(Value(symbol))
            self.entries[label] = symbol.id
            self.traces.pop()
        self.enter(outer)
        self.traces.append(whole)
        self.scope[name] = Entries(values)

    def _report_repeated_keys(self, source: ast.expr) -> None:
        if isinstance(source, ast.Dict):
            seen = set()
            for key, value in zip(source.keys, source.values, strict=True):
                if key and (written := syntax.canonical(key)) in seen:
                    message = f"The key {shown(key)} is given twice; Python keeps only the last."
                    self.ledger.report("duplicate-key", message, key)
                seen.add(written if key else "")
                self._report_repeated_keys(value)

    def _keep_result(self, target: ast.expr, call: ast.Call) -> None:
        if isinstance(target, ast.Name):
            is_model = called_name(call) == "Model"
            self.scope[target.id] = (
                Model() if is_model else Blocked(f"the constraint `{target.id}`")
            )
            self.model_name = target.id if is_model else self.model_name

    def _on_model(self, call: ast.Call, statement: ast.stmt) -> bool:
        """Reads a call that makes the model or adds a constraint or objective to it."""
        method = called_name(call)
        if method == "Model":
            return True
        if not isinstance(call.func, ast.Attribute) or not MODEL_METHOD.fullmatch(method):
            return False
        receiver = self.binding(call.func.value)
        if method in ("addVar", "addVars") or (
            method == "remove" and not isinstance(receiver, Model)
        ):
            return False
        if isinstance(receiver, Model) and isinstance(call.func.value, ast.Name):
            self.model_name = call.func.value.id if self.account.id else self.model_name
        self.note_addition(receiver, statement)
        match method, call.args:
            case "setObjective" | "setObjectiveN", _:
                if self.context:
                    raise Unreadable("an objective inside a loop or `if`")
                objective = model_calls.read_objective(self, call, method[-1] == "N", self.sense)
                self.sense = objective.sense
                self.objectives.append((objective, self.account, statement))
                self.emit(objective)
            case "setAttr", [ast.Constant(str(name)), value] if name.lower() in VARIABLE_ATTRIBUTES:
                self.set_attribute(call.func.value, name, value)
            case _:
                constraint = model_calls.read_constraint(self, method, call)
                constraint.clauses = self.context + constraint.clauses
                self.emit(constraint)
        return True

    def _set_sense(self, source: ast.expr, statement: ast.stmt) -> None:
        if self.context:
            raise Unreadable("`ModelSense` inside a loop or `if`")
        self.sense = model_calls.read_sense(self, source)
        for objective, _, _ in self.objectives:
            objective.sense = self.sense
        if self.account.id is None:
            message = (
                "This sets the objective's sense outside the objective's block. Move it there."
            )
            self.ledger.report(STRAY, message, statement)
        elif not self.objectives and (costs := self._declared_costs()):
            self.objectives.append((tree.Objective(costs, self.sense), self.account, statement))
            self.emit(self.objectives[-1][0])

    def _declared_costs(self) -> tree.Expr | None:
        """The objective that `obj=` arguments build."""
        total: tree.Expr | None = None
        for name, declared in self.names.declared.items():
            if declared.obj is not None:
                self.account.extra_syntax.append(repr(declared.obj))
                term: tree.Expr = tree.Arithmetic("*", declared.obj, tree.Name(name))
                if declared.sets:
                    term = tree.Select(tree.Name(name), (), declared.obj)
                total = term if total is None else tree.Arithmetic("+", total, term)
        return total

    def _watch_comparison(self, statement: ast.Assign) -> None:
        if isinstance(statement.value, ast.Compare) and isinstance(statement.targets[0], ast.Name):
            name = self.read(statement.targets[0])
            if self.names.is_decided(name):
                self.unadded[statement.targets[0].id] = statement

    def _expression(self, value: ast.expr, statement: ast.stmt) -> None:
        match value:
            case ast.Call(ast.Attribute(ast.Name(name), "add" | "addConstant" | "addTerms" as how)):
                self.report_shared(name, f".{how}", statement)
        match value:
            case ast.Tuple(items):
                for item in items:
                    self._expression(item, statement)
            case ast.Call() if is_incidental(statement):
                self.solved |= called_name(value) == "optimize"
            case ast.Call() if self._on_model(value, statement):
                pass
            case ast.Call(ast.Attribute(ast.Name(name), "append"), [item]):
                if isinstance(item, ast.Call) and called_name(item) == "addVar":
                    self.declare_entries(name, None, item)
                elif not (isinstance(item, ast.Call) and self._on_model(item, statement)):
                    self.grow(name, "list", self.read(item))
            case ast.Call(ast.Attribute(ast.Name(name), "add" | "addConstant"), [item]):
                added = self.read(item)
                is_term = called_name(value) != "add" or self.names.is_decided(added)
                self.grow(name, "+" if is_term else "set", added)
            case ast.Call(ast.Attribute(ast.Name(name), "add"), [term, factor]):
                self.grow(name, "+", tree.Arithmetic("*", self.read(factor), self.read(term)))
            case ast.Call(ast.Attribute(ast.Name(name), "addTerms"), [factors, variables]):
                self.grow(name, "+", self.weighted(self.read(factors), self.read(variables)))
            case ast.ListComp(ast.Call() as call, generators) | ast.DictComp(
                _, ast.Call() as call, generators
            ) if changes_model(call):
                outer = self.context
                with self.inner_scope():
                    try:
                        self.context += self.clauses(generators)
                        self._expression(call, statement)
                    finally:
                        self.context = outer
            case (
                ast.Compare()
                | ast.BinOp(op=ast.RShift())
                | ast.GeneratorExp(ast.Compare())
                | ast.ListComp(ast.Compare())
            ):
                if self.names.is_decided(self.read(value)):
                    self.report_unadded(statement)
            case ast.Call():
                raise Unreadable(f"the call {shown(value.func)}")
            case _ if changes_model(value):
                raise Unreadable(shown(value))

    def report_unadded(self, statement: ast.stmt) -> None:
        message = "This comparison is never passed to `addConstr`, so the model does not have it."
        self.ledger.report("comparison-not-added", message, statement)

    def give_up(self, statement: ast.stmt, construct: str) -> None:
        """Whatever the statement touched is unknown from here on."""
        used = [self.scope.get(name) for name, _ in syntax.names_read(statement)]
        has_model = any(isinstance(binding, Model) for binding in used)
        changes = changes_model(statement)
        is_decided = changes or any(
            isinstance(binding, Blocked | Model)
            or (isinstance(binding, Value) and self.names.is_decided(binding.expr))
            for binding in used
        )
        if self.account.id is not None:
            if not is_incidental(statement):
                self.account.unreadable = self.account.unreadable or construct
        elif (changes and not is_incidental(statement)) or (
            has_model and self._may_change_model(statement)
        ):
            self.report_model_change(construct, statement)
        for name in effects.mutated(statement):
            self.lose(name, construct, is_decided, in_place=True)
        for name in effects.assigned(statement):
            self.lose(name, construct, is_decided, in_place=False)

    def _may_change_model(self, statement: ast.stmt) -> bool:
        call = getattr(statement, "value", None)
        if not isinstance(call, ast.Call) or is_incidental(statement):
            return False
        if called_name(call) == "remove":
            return True
        is_ours = isinstance(self.binding(call.func), Function)
        is_handed_over = any(isinstance(self.binding(arg), Model) for arg in call.args)
        return is_handed_over and not is_ours and not self.solved
