"""Prints the tree as gurobipy. This is the only way an LLM's words reach a script."""

import itertools
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from optmd.algebra import tree
from optmd.algebra.line_breaks import INDENT, Brackets, Chain, Code, flat, wrapped

VTYPES = {"C": "CONTINUOUS", "I": "INTEGER", "B": "BINARY", "S": "SEMICONT", "N": "SEMIINT"}
SENSES = {"min": "MINIMIZE", "max": "MAXIMIZE"}

# How tightly each kind of expression binds in Python, the loosest first.
CHOICE, OR, AND, NOT, COMPARE, UNION, INTERSECTION = range(7)
SHIFT, ADD, MULTIPLY, SIGN, POWER, ATOM = range(7, 13)
BRACKETS = {"tuple": ("(", ")"), "list": ("[", "]"), "set": ("{", "}"), "dict": ("{", "}")}
LONGEST_COLUMN = 10
PRECEDENCE = {"|": UNION, "&": INTERSECTION, "+": ADD, "-": ADD, "**": POWER}


@dataclass(frozen=True)
class Dialect:
    """How one script spells what the tree refers to."""

    model: str = "m"
    # By full name, such as "gp" or "gp.GRB".
    imports: Mapping[str, str] = field(default_factory=lambda: {"gp": "gp", "gp.GRB": "GRB"})
    # Symbols that are not reached by their own name: `data["price"]`.
    references: Mapping[str, str] = field(default_factory=dict)

    def spell(self, full_name: str) -> str:
        full_name = f"gp.{full_name}" if full_name.startswith("nlfunc.") else full_name
        parts = full_name.split(".")
        for length in range(len(parts), 0, -1):
            if local := self.imports.get(".".join(parts[:length])):
                return ".".join([local, *parts[length:]])
        return "sum" if full_name == "gp.quicksum" else full_name


STANDARD = Dialect()


def to_code(node: tree.Node, dialect: Dialect = STANDARD) -> str:
    """An expression on one line, or a statement on as many as it needs."""
    if isinstance(node, tree.Expr):
        return flat(Printer(dialect).expr(node))
    if isinstance(node, tree.For | tree.Where | tree.Let):
        return flat(Printer(dialect).clause(node))
    return block_code([node], "", dialect)


def block_code(
    statements: Sequence[tree.Node],
    name: str,
    dialect: Dialect = STANDARD,
    decided: frozenset[str] | None = None,
) -> str:
    """The code of one block, whose constraints take its `name`.

    `decided` holds the names that depend on variables; sums of others are plain `sum`.
    """
    printer = Printer(dialect, decided)
    count = sum(isinstance(statement, tree.Constraint) for statement in statements)
    numbers = itertools.count(1)
    lines: list[str] = []
    open_clauses: tuple[tree.Clause, ...] = ()
    for statement in statements:
        label = name
        if isinstance(statement, tree.Constraint) and count > 1:
            label = f"{name}_{next(numbers)}"
        clauses: tuple[tree.Clause, ...] = getattr(statement, "clauses", ())
        if isinstance(statement, tree.Constraint) and _fits_a_generator(statement):
            lines.append(wrapped(printer.constraints(statement, label)))
            open_clauses = ()
            continue
        indent, shared = "", True
        for position, clause in enumerate(clauses):
            shared = shared and open_clauses[position : position + 1] == (clause,)
            is_header = not isinstance(clause, tree.Let)
            if not shared:
                lines.append(wrapped([printer.clause(clause), ":" * is_header], indent))
            indent += INDENT * is_header
        lines.append(wrapped(printer.statement(statement, label), indent))
        open_clauses = clauses
    return "\n".join(lines)


def entry_code(define: tree.Define) -> str:
    """A parameter as an entry of DATA."""
    return wrapped([string_literal(define.name), ": ", Printer(STANDARD).expr(define.value), ","])


def _fits_a_generator(constraint: tree.Constraint) -> bool:
    clauses = constraint.clauses
    return (
        bool(clauses)
        and isinstance(clauses[0], tree.For)
        and not any(isinstance(clause, tree.Let) for clause in clauses)
        and _method_for(constraint.relation) is None
    )


def _method_for(relation: tree.Expr) -> tuple[str, tuple[tree.Expr, ...]] | None:
    """The model's method and arguments for a relation that `addConstr` does not take."""
    match relation:
        case tree.Between(value, low, high):
            return "addRange", (value, low, high)
        case tree.Compare("==", result, tree.Call("piecewise", (x, xs, ys))):
            return "addGenConstrPWL", (x, result, xs, ys)
        case tree.Call("sos1" | "sos2" as kind, args):
            return "addSOS", (tree.Const(int(kind[-1])), *args)
    return None


def _are_many_constants(items: Sequence[tree.Expr]) -> bool:
    return len(items) > LONGEST_COLUMN and all(isinstance(item, tree.Const) for item in items)


def string_literal(text: str) -> str:
    """Python source for a string, in double quotes where it is printable."""
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)


class Printer:
    """Turns nodes into `Code`, with only the brackets that Python needs."""

    def __init__(self, dialect: Dialect, decided: frozenset[str] | None = None) -> None:
        self.dialect = dialect
        self.decided = decided

    def constant(self, name: str) -> str:
        return self.dialect.spell(f"gp.GRB.{name}")

    def method(self, name: str, arguments: list[Code]) -> Code:
        return Brackets(f"{self.dialect.model}.{name}(", arguments, ")")

    def vtype(self, value: tree.Expr) -> Code:
        if isinstance(value, tree.Const) and value.value in VTYPES:
            return self.constant(VTYPES[str(value.value)])
        return self.expr(value)

    def constraints(self, constraint: tree.Constraint, label: str) -> Code:
        each = [self.expr(constraint.relation), *map(self.clause, constraint.clauses)]
        generator = Brackets("(", each, ")", comma=False)
        return self.method(
            "addConstrs", [generator, *[f"name={string_literal(label)}"] * bool(label)]
        )

    def statement(self, node: tree.Node, label: str) -> Code:
        match node:
            case tree.Define(name, value):
                return [tree.Name(name).spelling, " = ", self.expr(value)]
            case tree.Declare():
                return self.declaration(node)
            case tree.Setting(variable, attribute, value):
                shown = self.vtype(value) if attribute == "VType" else self.expr(value)
                return [self.expr(variable, ATOM), f".{attribute} = ", shown]
            case tree.Objective(value, sense, None):
                return self.method("setObjective", [self.expr(value), self.constant(SENSES[sense])])
            case tree.Objective(value, sense, position, priority, weight):
                given = {"index": position, "priority": priority, "weight": weight}
                call = self.method("setObjectiveN", [self.expr(value), *self.keywords(given)])
                return [call, f"\n{self.dialect.model}.ModelSense = {self.constant(SENSES[sense])}"]
            case tree.Constraint(relation, clauses):
                method, args = _method_for(relation) or ("addConstr", (relation,))
                indices = [f"{{{tree.Name(i).spelling}}}" for i in tree.indices_of(clauses)]
                named = f'f"{label}[{",".join(indices)}]"' if indices else string_literal(label)
                naming = [f"name={named}"] * (bool(label) and method != "addSOS")
                return self.method(method, [*map(self.expr, args), *naming])
        raise TypeError(f"{type(node).__name__} is not a statement")

    def declaration(self, node: tree.Declare) -> Code:
        name = tree.Name(node.name).spelling
        arguments = [
            *map(self.expr, node.sets),
            *self.keywords({"lb": node.lb, "ub": node.ub, "obj": node.obj}),
        ]
        if node.vtype is not None and node.vtype != tree.Const("C"):
            arguments.append(["vtype=", self.vtype(node.vtype)])
        arguments.append(f"name={string_literal(name)}")
        return [name, " = ", self.method("addVars" if node.sets else "addVar", arguments)]

    def keywords(self, given: Mapping[str, tree.Expr | None]) -> list[Code]:
        return [[f"{key}=", self.expr(value)] for key, value in given.items() if value is not None]

    def clause(self, clause: tree.Clause) -> Code:
        if isinstance(clause, tree.Where):
            return ["if ", self.expr(clause.test, OR)]
        target = clause.target
        names = target.items if isinstance(target, tree.Collection) else (target,)
        written = ", ".join(flat(self.expr(name)) for name in names)
        if isinstance(clause, tree.Let):
            return [f"{written} = ", self.expr(clause.value)]
        return [f"for {written} in ", self.expr(clause.over, OR)]

    def generator(self, element: Code, clauses: Sequence[tree.Clause]) -> list[Code]:
        # A comprehension has no assignments, but it can loop over one value.
        loops = [
            tree.For(clause.target, tree.Collection("list", (clause.value,)))
            if isinstance(clause, tree.Let)
            else clause
            for clause in clauses
        ]
        return [element, *map(self.clause, loops)]

    def expr(self, node: tree.Expr, needed: int = CHOICE) -> Code:
        code, precedence = self.with_precedence(node)
        return code if precedence >= needed else Brackets("(", [code], ")", comma=False)

    def with_precedence(self, node: tree.Expr) -> tuple[Code, int]:
        match node:
            case tree.Arithmetic("**", left, right):
                return [self.expr(left, ATOM), " ** ", self.expr(right, SIGN)], POWER
            case tree.Arithmetic(op, left, right):
                precedence = PRECEDENCE.get(op, MULTIPLY)
                first = self.expr(left, precedence)
                is_level = (
                    isinstance(left, tree.Arithmetic)
                    and PRECEDENCE.get(left.op, MULTIPLY) == precedence
                )
                parts = first.parts if is_level and isinstance(first, Chain) else [first]
                return Chain([*parts, [f"{op} ", self.expr(right, precedence + 1)]]), precedence
            case tree.Negate(operand):
                return ["-", self.expr(operand, SIGN)], SIGN
            case tree.Call("invert", (operand,)):
                return ["~", self.expr(operand, SIGN)], SIGN
            case tree.Not(operand):
                return ["not ", self.expr(operand, NOT)], NOT
            case tree.Compare(op, left, right):
                return Chain([self.expr(left, UNION), [f"{op} ", self.expr(right, UNION)]]), COMPARE
            case tree.Between(value, low, high):
                limits = tree.Collection("list", (low, high))
                return self.with_precedence(tree.Compare("==", value, limits))
            case tree.Implies(switch, setting, consequence):
                condition = self.expr(tree.Compare("==", switch, setting), ATOM)
                return Chain([condition, [">> ", self.expr(consequence, ATOM)]]), SHIFT
            case tree.Logic(op, operands):
                precedence = OR if op == "or" else AND
                first, *rest = (self.expr(operand, precedence + 1) for operand in operands)
                return Chain([first, *([f"{op} ", part] for part in rest)]), precedence
            case tree.Choice(test, then, otherwise):
                branches: list[Code] = [
                    ["if ", self.expr(test, OR)],
                    ["else ", self.expr(otherwise)],
                ]
                return Chain([self.expr(then, OR), *branches]), CHOICE
            case tree.Const(int() | float() as number) if number < 0:
                return self.with_precedence(tree.Negate(tree.Const(-number)))
        return self.atom(node), ATOM

    def atom(self, node: tree.Expr) -> Code:
        match node:
            case tree.Const(value):
                if value == math.inf:
                    return self.constant("INFINITY")
                return string_literal(value) if isinstance(value, str) else repr(value)
            case tree.Name(name):
                return self.dialect.references.get(name, node.spelling)
            case tree.Index(base, keys):
                return flat([self.expr(base, ATOM), Brackets("[", [*map(self.expr, keys)], "]")])
            case tree.Slice(start, stop, step):
                ends = [start, stop] if step is None else [start, stop, step]
                return ":".join("" if end is None else flat(self.expr(end, OR)) for end in ends)
            case tree.Collection("tuple", (only,)):
                return ["(", self.expr(only), ",)"]
            case tree.Collection("set", ()):
                return "set()"
            case tree.Collection(kind, items):
                opening, closing = BRACKETS[kind]
                return Brackets(
                    opening, [*map(self.expr, items)], closing, packed=_are_many_constants(items)
                )
            case tree.Dictionary(keys, values):
                pairs = zip(keys, values, strict=True)
                entries: list[Code] = [[self.expr(k), ": ", self.expr(v)] for k, v in pairs]
                return Brackets("{", entries, "}", packed=_are_many_constants(values))
            case tree.Comprehension(kind, element, clauses, key):
                item = self.expr(element)
                item = item if key is None else [self.expr(key), ": ", item]
                opening, closing = BRACKETS[kind]
                return Brackets(opening, self.generator(item, clauses), closing, comma=False)
            case tree.Sum(body, clauses):
                plain = self.decided is not None and self.decided.isdisjoint(tree.names_in(node))
                function = "sum" if plain else self.dialect.spell("gp.quicksum")
                each = self.generator(self.expr(body), clauses)
                return Brackets(f"{function}(", each, ")", comma=False)
            case tree.Select(variable, pattern, None):
                return self.atom(tree.Member(variable, "sum", pattern))
            case tree.Select(variable, pattern, tree.Expr() as weights):
                return self.atom(tree.Member(variable, "prod", (weights, *pattern)))
            case tree.Call("__file__"):
                return "__file__"
            case tree.Call(function, args, keywords):
                arguments = [*map(self.expr, args), *self.keywords(dict(keywords))]
                return Brackets(f"{self.dialect.spell(function)}(", arguments, ")")
            case tree.Member(receiver, name, args, keywords):
                # `1.real` would not parse.
                needed = ATOM + isinstance(receiver, tree.Const)
                target: Code = [self.expr(receiver, needed), f".{name}"]
                if args is None:
                    return target
                arguments = [*map(self.expr, args), *self.keywords(dict(keywords))]
                return [target, Brackets("(", arguments, ")")]
        raise TypeError(f"{type(node).__name__} is not an expression")
