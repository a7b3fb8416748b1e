import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optmd.algebra import tree
from optmd.algebra.code import to_code
from optmd.algebra.evaluate import EvaluationError, Evaluator
from optmd.script.document import Marker
from optmd.script.markers import marker_lines
from optmd.script.reader.read import read_script
from optmd.text import fold
from support import PREAMBLE, script_of

VARIABLES = "x = m.addVars(3)\ny = m.addVar()\nb = m.addVar(vtype=GRB.BINARY)\n"
SCRIPT = '''\
"""A plan. # opt: not_a_marker"""
# optmd: format=1 problem="my plan.opt.md"
# optmd: background 0a0a0a0a 1b1b1b1b
import gurobipy as gp
from gurobipy import GRB

DATA = {
    # opt: cap unit=kg owner="Zoë B" edited
    # > At most
    # >   40 kg.
    # >
    # > Really.
    "cap": 40,  # flour 🥖
}


def build_model(data=DATA):
    m = gp.Model()
    cap = data["cap"]

    # opt: x
    x = m.addVar(name="é")

    # opt: half assumed
    # Half is kept back.
    half = cap / 2

    # opt: limit
    spare = m.addVar()
    m.addConstr(x + spare <= half)

    # opt: goal
    m.setObjective(x, GRB.MAXIMIZE)
    m.optimize()
    return m
'''


def block(code):
    return script_of(f"{VARIABLES}\n# opt: rule\n{code}\n").blocks[0]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markers_kinds_and_ranges(newline):
    text = SCRIPT.replace("\n", newline)
    script = read_script(text)
    assert (script.problem_path, script.background) == ("my plan.opt.md", {"0a0a0a0a", "1b1b1b1b"})
    assert [b.kind for b in script.blocks] == [
        "parameter",
        "variable",
        "definition",
        "constraint",
        "objective",
    ]
    cap, _, half, limit, goal = script.blocks
    assert cap.marker == Marker(
        "cap", {"unit": "kg", "owner": "Zoë B"}, ("edited",), ("At most 40 kg.", "Really.")
    )
    assert script.symbols["cap"].about == "flour 🥖"
    assert half.marker.comments == ("Half is kept back.",)
    assert goal.code_span.of(text) == "m.setObjective(x, GRB.MAXIMIZE)"
    assert script.span_of(limit.statements[1].relation).of(text) == "x + spare <= half"
    assert script.parse_diagnostics == ()


@pytest.mark.parametrize(
    ("code", "printed"),
    [
        ("m.addRange(y, 1, 2)", "m.addRange(y, 1, 2)"),
        ("m.addConstr(y == [1, 2])", "m.addRange(y, 1, 2)"),
        ("m.addGenConstrMax(y, [x[0], x[1]], 2)", "m.addConstr(y == gp.max_([x[0], x[1]], 2))"),
        ("m.addGenConstrMax(y, [x[0]], None, 'top')", "m.addConstr(y == gp.max_([x[0]]))"),
        ("kind = GRB.SOS_TYPE1\nm.addSOS(kind, [x[0], y])", "m.addSOS(1, [x[0], y])"),
        ("m.addGenConstrAbs(y, x[0])", "m.addConstr(y == gp.abs_(x[0]))"),
        ("m.addConstr(b == gp.or_(x))", "m.addConstr(b == gp.or_(x))"),
        (
            "m.addGenConstrPWL(x[0], y, [0, 1], [0, 5])",
            "m.addGenConstrPWL(x[0], y, [0, 1], [0, 5])",
        ),
        ("m.addSOS(GRB.SOS_TYPE2, [x[0], y])", "m.addSOS(2, [x[0], y])"),
        ("m.addGenConstrExp(x[0], y)", "m.addConstr(y == gp.nlfunc.exp(x[0]))"),
        ("m.addConstr(y / x[0] <= 2)", "m.addConstr(y / x[0] <= 2)"),
        ("c = y <= 2\nm.addConstr(c)", "m.addConstr(y <= 2)"),
        ("x[1].ub = 4", "x[1].UB = 4"),
        ("y.setAttr('LB', 4)", "y.LB = 4"),
        ("m.setObjective(y)\nm.ModelSense = GRB.MAXIMIZE", "m.setObjective(y, GRB.MAXIMIZE)"),
        (
            "m.setObjectiveN(y, 1, 2)",
            "m.setObjectiveN(y, index=1, priority=2)\nm.ModelSense = GRB.MINIMIZE",
        ),
    ],
)
def test_constructs_are_read_exactly(code, printed):
    script = script_of(f"{VARIABLES}\n# opt: rule\n{code}\n")
    statement = script.blocks[0].statements[-1]
    assert to_code(statement) == printed
    assert script.parse_diagnostics == ()
    if not isinstance(statement, tree.Objective):
        assert list(Evaluator(script.symbols).rows(statement))


@pytest.mark.parametrize(
    ("code", "construct"),
    [
        ("while y:\n    m.addConstr(y <= 1)", "`while`"),
        ("v = m.addMVar(3)\nm.addConstr(v <= 1)", "addMVar"),
        ("m.addConstr(helper(y) <= 1)", "`helper`"),
        ("for i in range(3):\n    if i > 1:\n        break\n    m.addConstr(x[i] <= 1)", "`break`"),
        (
            "last = y\nfor i in range(3):\n    m.addConstr(x[i] <= last)\n    last = x[i]",
            "one turn to the next",
        ),
        ("for i in range(3):\n    pass\nm.addConstr(x[i] <= 1)", "earlier loop"),
        ("e = 0\nfor i in range(3):\n    e += x[i]\n    m.addConstr(e <= i)", "being built"),
        ("c = m.addConstr(y <= 1)\nc.RHS = 5", "c.RHS"),
        ("m.addConstr(y, GRB.LESS_EQUAL, 1)", "`addLConstr`"),
        ("m.addNLConstr(y**3, '<', 1)", "addNLConstr"),
        ("m.addSOS(len(x) - 2, [x[0], y])", "the kind of set"),
    ],
)
def test_other_code_is_unreadable_and_named(code, construct):
    assert construct in block(code).unreadable
    assert block(code).kind == "constraint"


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ('cap = data["cap"]', 'cap = data["cap"] * 2', "stray-change"),
        ('    cap = data["cap"]', '    data["cap"] = 9\n    cap = data["cap"]', "stray-change"),
        ("    # opt: goal", "    m.remove(m.getConstrs())\n\n    # opt: goal", "stray-change"),
        ("    # opt: goal", "    tweak(m)\n\n    # opt: goal", "stray-change"),
        ("    # opt: goal", "    m.ModelSense = 1\n\n    # opt: goal", "stray-change"),
        ("\n\ndef build", "\nDATA.update(cap=9)\n\ndef build", "stray-change"),
        ("# opt: half", "# opt: x", "duplicate-id"),
        ("🥖\n", '🥖\n    "cap": 41,\n', "duplicate-key"),
        ("m.addConstr(x + spare <= half)", "m.setObjective(spare)", "duplicate-objective"),
        ("m.addConstr(x + spare <= half)", "x + spare <= half", "comparison-not-added"),
        ("m.addConstr(x + spare <= half)", "c = x + spare <= half", "comparison-not-added"),
        ("spare = m.addVar()", "e = 2 * x\n    spare = e\n    spare += x", "shared-expression"),
        ("    half = cap / 2\n", "", "empty-block"),
    ],
)
def test_irregularities_are_reported(old, new, code):
    assert [each.code for each in read_script(SCRIPT.replace(old, new)).parse_diagnostics] == [code]


@pytest.mark.parametrize("word", ["i", "integer", "INTEGER"])
def test_a_type_is_its_first_letter(word):
    (declared,) = block(f"z = m.addVar(vtype={word!r})").statements
    assert declared.vtype == tree.Const("I")


def test_nested_variables_are_read_with_all_their_indices():
    grid = "g = [[m.addVar() for j in range(2)] for i in range(3)]\n"
    assert (
        to_code(block(f"{grid}m.addConstr(g[2][1] <= 1)").statements[1])
        == "m.addConstr(g[2, 1] <= 1)"
    )
    assert "indices" in block(f"{grid}m.addConstr(sum(g[2]) <= 1)").unreadable


@pytest.mark.parametrize(
    "default", ["data = data or DATA", "if data is None:\n        data = DATA"]
)
def test_data_may_default_inside_the_function(default):
    text = SCRIPT.replace("(data=DATA):", f"(data=None):\n    {default}").replace(
        'data["cap"]', 'data.get("cap")'
    )
    script = read_script(text)
    assert script.parse_diagnostics == () and Evaluator(script.symbols).symbol("half") == 20


def test_a_bound_outside_any_block_is_kept_apart():
    script = read_script(SCRIPT.replace("    # opt: goal", "    x.UB = 3\n\n    # opt: goal"))
    assert [to_code(statement) for statement in script.unmarked] == ["x.UB = 3"]


def test_a_half_typed_block_leaves_the_others_readable():
    script = read_script(SCRIPT.replace("<= half)", "<= half"))
    assert script.obstacle.code == "syntax-error"
    assert [b.id for b in script.blocks if b.unreadable] == ["limit"]
    assert script.by_id["goal"].syntax == read_script(SCRIPT).by_id["goal"].syntax


@pytest.mark.parametrize(
    ("relation", "kind"),
    [
        ("y <= (5 if b else 9)", "variable-as-condition"),
        ("b and y <= 5", "variable-as-condition"),
        ("any(x.values())", "variable-as-condition"),
        ("sum(x) <= 1", "sum-of-keys"),
        ("y < 3", "strict-inequality"),
        ("1 <= y <= 3", "invalid"),
        ("y * y == [1, 3]", "invalid"),
        ("gp.abs_(x[0]) == y", "invalid"),
        ("y <= gp.max_(x[0], x[1])", "invalid"),
        ("(b == 1) >> (y * y <= 3)", "invalid"),
        ("(b == 1) >> (y == [1, 3])", "invalid"),
        ("x[3] <= 1", "missing-key"),
        ("y <= nothing", "unknown-name"),
        ("y <= 9 ** 9 ** 9", "too-large"),
        ("y <= len([0] * 10 ** 12)", "too-large"),
        ("y <= sum(range(10 ** 12))", "too-large"),
    ],
)
def test_code_with_no_honest_value_says_why(relation, kind):
    script = script_of(f"{VARIABLES}\n# opt: rule\nm.addConstr({relation})\n")
    with pytest.raises(EvaluationError) as raised:
        list(Evaluator(script.symbols).rows(script.blocks[0].statements[0]))
    assert raised.value.kind == kind


def test_a_row_of_many_terms_is_long_but_not_deep():
    terms = " + ".join(f"v[{i}]" for i in range(900))
    script = script_of(f"v = m.addVars(900)\n\n# opt: rule\nm.addConstr({terms} <= 1)\n")
    (row,) = Evaluator(script.symbols).rows(script.blocks[0].statements[0])
    assert len(row.body.terms) == 900


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(min_size=1).filter(lambda text: fold(text.replace("\0", " "))), st.text())
def test_any_text_stays_inside_its_comment(quote, other):
    marker = Marker("rule", {"focus": other}, (), (quote,), (other,))
    script = read_script("\n".join([PREAMBLE, *marker_lines(marker), "y = m.addVar()\n"]))
    assert script.obstacle is None
    assert [b.code for b in script.blocks] == ["y = m.addVar()"]
    assert script.blocks[0].marker.quotes == (fold(quote.replace("\0", " ")),)
    assert script.blocks[0].marker.attributes == {"focus": fold(other.replace("\0", " "))}


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.integers(0, len(SCRIPT)),
    st.integers(0, 25),
    st.sampled_from(
        ["", "(", "]", '"', "\n", "\n# opt: z\n", ":", " for ", "\0", "🥖", "\r", "=", "m."]
    ),
)
def test_half_typed_scripts_are_read_without_raising(start, length, typed):
    text = SCRIPT[:start] + typed + SCRIPT[start + length :]
    script = read_script(text)
    for each in script.blocks:
        assert each.span.covers(each.code_span) and each.span.end <= len(text)
        for statement in each.statements:
            if isinstance(statement, tree.Constraint):
                with contextlib.suppress(EvaluationError):
                    list(Evaluator(script.symbols).rows(statement))


@pytest.mark.parametrize("given", ["", "{}"])
def test_a_half_typed_multidict_costs_only_its_own_block(given):
    script = read_script(f"import gurobipy as gp\n# opt: a\nitems, cost = gp.multidict({given})\n")
    assert "multidict" in script.by_id["a"].unreadable
