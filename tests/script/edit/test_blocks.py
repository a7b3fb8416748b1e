from dataclasses import replace

import pytest
from optmd.algebra import tree
from optmd.script.edit.blocks import marker_edits
from optmd.script.edit.placement import removal_edits
from optmd.script.edit.rewrite import swap_edits
from optmd.script.reader.read import read_script
from optmd.text import apply_edits
from support import script_of


def swapped(code, kind, change):
    script = script_of(f"x = m.addVar()\ny = m.addVar()\n\n# opt: rule\n{code}\n")
    old = next(
        node for node in tree.walk(script.blocks[0].statements[-1]) if isinstance(node, kind)
    )
    after = apply_edits(script.text, swap_edits(script, [(old, change(old))]))
    head = script.text.partition("# opt: rule\n")[0]
    assert after.startswith(head)
    return after.partition("# opt: rule\n")[2][:-1]


def at_most(old):
    return replace(old, op="<=")


def x_plus_y(_):
    return tree.Arithmetic("+", tree.Name("x"), tree.Name("y"))


@pytest.mark.parametrize(
    ("before", "kind", "change", "after"),
    [
        (
            "m.addConstr(x>=1.50, 'é')  # kept",
            tree.Compare,
            at_most,
            "m.addConstr(x<=1.50, 'é')  # kept",
        ),
        (
            "m.addConstr(\n  (x)  # a\n  >= 2\n)",
            tree.Compare,
            at_most,
            "m.addConstr(\n  (x)  # a\n  <= 2\n)",
        ),
        ("m.addLConstr(x, '>', 2)", tree.Compare, at_most, "m.addLConstr(x, GRB.LESS_EQUAL, 2)"),
        ("m.addConstr(x <= 1_000)", tree.Const, lambda _: tree.Const(40), "m.addConstr(x <= 40)"),
        ("m.addConstr(2 * x <= 1)", tree.Name, x_plus_y, "m.addConstr(2 * (x + y) <= 1)"),
        ("m.addConstr(x <= 1)", tree.Name, x_plus_y, "m.addConstr(x + y <= 1)"),
        (
            "m.setObjective(x)",
            tree.Objective,
            lambda old: replace(old, sense="max"),
            "m.setObjective(x, GRB.MAXIMIZE)",
        ),
        (
            "z = m.addVars(3, name='z')",
            tree.Declare,
            lambda old: replace(old, vtype=tree.Const("I")),
            "z = m.addVars(3, name='z', vtype=GRB.INTEGER)",
        ),
    ],
)
def test_a_swap_changes_only_what_differs(before, kind, change, after):
    assert swapped(before, kind, change) == after


def test_a_marker_edit_keeps_unknown_keys_comments_and_wrapping():
    script = script_of('# opt: x team="a b" urgent\n# > One\n# > line.\n#  mine\nx = m.addVar()\n')
    block = script.blocks[0]
    marker = replace(block.marker, attributes={**block.marker.attributes, "unit": "kg"})
    after = apply_edits(script.text, marker_edits(script, block, marker))
    assert after == script.text.replace('"a b" urgent', '"a b" unit=kg urgent')


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_removed_parameter_takes_its_local_name_and_no_lookalike(newline):
    kept = 'def show(row):\n    cap = row["cap"]\n    print(cap)\n'
    entry, alias = '    # opt: cap\n    "cap": 40,\n', '    cap = given["cap"]\n'
    text = (
        f'FIGURES = {{\n{entry}    # opt: use\n    "use": 2,\n}}\n{kept}'
        f"def build_model(given=FIGURES):\n{alias}    # opt: x\n    x = m.addVar()\n"
    )
    script = read_script(text.replace("\n", newline))
    after = apply_edits(script.text, removal_edits(script, script.by_id["cap"]))
    assert after == text.replace(entry, "").replace(alias, "").replace("\n", newline)
