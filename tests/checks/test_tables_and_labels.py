"""Faults that show without any English: in a table's cells and labels, and in keys."""

import re
from pathlib import Path

import pytest
from optmd.checks.run import check
from optmd.script.edit.rewrite import swap_edits
from optmd.text import apply_edits
from support import PREAMBLE, pair_of

EXAMPLES = Path(__file__).parents[2] / "examples"
PROBLEM = (EXAMPLES / "workshop.opt.md").read_text("utf-8")
SEALED = (EXAMPLES / "workshop_model.py").read_text("utf-8")
UNSEALED = re.sub(r' checked=\S+| column=("[^"]*"|\S+)', "", SEALED)
OAK = "gp.quicksum(oak_use[p] * build[p] for p in pieces)"
each_script = pytest.mark.parametrize("script", [SEALED, UNSEALED], ids=["sealed", "unsealed"])


def objections(pair):
    return [
        finding for finding in check(pair) if finding.is_mismatch and finding.code != "no-objective"
    ]


def repaired(pair, finding):
    return apply_edits(pair.script.text, swap_edits(pair.script, finding.repair.swaps))


def written(problem, *blocks):
    """Each block is a quote and its code."""
    script = "".join(f"\n# opt: b{n}\n# > {q}\n{code}\n" for n, (q, code) in enumerate(blocks))
    return pair_of(problem, PREAMBLE + script)


@each_script
@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("| shelf |", "| bookcase |", "wrong-value"),
        ("| shelf | 35 | 1.1 | 80 | 90 |\n", "", "wrong-value"),
        ("| shelf |", "| bench | 60 | 2 | 95 | 30 |\n| shelf |", "missing-row"),
    ],
)
def test_a_changed_row_is_one_finding_with_one_repair(script, old, new, code):
    pair = pair_of(PROBLEM.replace(old, new), script)
    (finding,) = objections(pair)
    assert (finding.code, finding.is_proved) == (code, script == SEALED)
    assert objections(pair_of(pair.problem.text, repaired(pair, finding))) == []


@each_script
@pytest.mark.parametrize("old", ['["stool", "shelf"', '{"stool": 18, "shelf"'])
def test_a_label_mistyped_in_the_script_is_one_error(script, old):
    (finding,) = objections(pair_of(PROBLEM, script.replace(old, old.replace("shelf", "rack"))))
    assert (finding.severity, finding.kind) == ("error", "exact")
    assert '"rack"' in finding.message and "would stop in" in finding.message


def test_a_label_that_no_table_has_is_one_error_and_another_label_is_another():
    rules = [("Keep to it.", f"m.addConstr(x['{key}'] <= 1)") for key in ("c", "c", "c", "d")]
    pair = written("Keep to it.", ("Keep to it.", "x = m.addVars(['a', 'b'])"), *rules)
    assert [(f.code, f.anchor) for f in objections(pair)] == [
        ("would-raise", "b1"),
        ("would-raise", "b4"),
    ]


@pytest.mark.parametrize(
    "terms",
    [
        ['0.4 * build["stool"]', '1.1 * build["shelf"]', '3.2 * build["desk"]'],
        [f'oak_use["{piece}"] * build["{piece}"]' for piece in ("stool", "shelf", "desk")],
    ],
)
def test_a_sum_that_is_written_out_must_have_every_item(terms):
    def guesses(count):
        pair = pair_of(PROBLEM, SEALED.replace(OAK, " + ".join(terms[:count])))
        return pair, [finding for finding in check(pair) if finding.kind == "guess"]

    whole, none = guesses(3)
    short, (finding,) = guesses(2)
    assert none == []
    assert (finding.code, finding.anchor) == ("missing-term", "oak_limit")
    assert finding.message.startswith("The sum leaves out desk")
    assert repaired(short, finding) == whole.script.text


def test_a_rule_may_be_about_some_of_the_items():
    rule = "Small furniture may take at most 60 m² of oak."
    code = 'm.addConstr(0.4 * build["stool"] + 1.1 * build["shelf"] <= 60)'
    script = SEALED.replace(
        "    return m", f"\n    # opt: small\n    # > {rule}\n    {code}\n    return m"
    )
    assert objections(pair_of(f"{PROBLEM}- {rule}\n", script)) == []


POTS = "| Pot | Gain | Clay |\n|-|-|-|\n| jug | 14 | 3 |\n| cup | 9 | 8 |\n| urn | 25 | 6 |\n"
ROADS = (
    "| From | P | Q | R |\n|-|-|-|-|\n| K | 5 | 8 | - |\n| L | 4 | 7 | 2 |\n| M | 6 | 3 | 12 |\n"
)
TOWNS = "| | P | Q | R |\n|-|-|-|-|\n| P | 0 | 8 | 3 |\n| Q | 8 | 0 | 9 |\n| R | 3 | 9 | 0 |\n"
ARCS = {"KP": 5, "KQ": 8, "LP": 4, "LQ": 7, "LR": 2, "MP": 6, "MQ": 3, "MR": 12}


def codes_for(problem, *values):
    header = problem.splitlines()[0]
    pair = written(problem, *((header, f"v{n} = {value!r}") for n, value in enumerate(values)))
    return [finding.code for finding in objections(pair)]


def arcs_without(*gone):
    return {tuple(arc): cost for arc, cost in ARCS.items() if arc not in gone}


@pytest.mark.parametrize(
    ("problem", "values", "expected"),
    [
        (POTS, [{"jug": 14, "cup": 9, "urn": 25}], []),
        (POTS, [{"jug": 9, "cup": 14, "urn": 25}], ["wrong-value"]),
        (POTS, [{"jug": 9, "cup": 25, "urn": 14}], ["wrong-value"]),
        (POTS, [{"jug": 8000, "cup": 3000, "urn": 6000}], ["wrong-value"]),
        (POTS, [[25, 9, 14]], ["wrong-value"]),
        (POTS, [["urn", "cup", "jug"], [25, 9, 14]], []),
        (ROADS, [arcs_without()], []),
        (ROADS, [arcs_without("LP", "MQ")], ["missing-row"]),
        (ROADS, [arcs_without("KQ", "LR", "MP")], ["missing-row"]),
        (ROADS, [arcs_without("LR", "MR")], []),
        (ROADS, [arcs_without("KQ", "MR")], []),
        (f"{ROADS}\nFloods cut L from P, and M from Q.", [arcs_without("LP", "MQ")], []),
        (TOWNS, [{("P", "Q"): 8, ("P", "R"): 3, ("Q", "R"): 9}], []),
    ],
)
def test_cells_that_are_swapped_or_left_out(problem, values, expected):
    assert codes_for(problem, *values) == expected


@pytest.mark.parametrize(("figures", "count"), [("14, 9, 25", 0), ("9, 14, 25", 1)])
def test_figures_that_are_zipped_with_their_labels(figures, count):
    code = f"pots = ['jug', 'cup', 'urn']\ngain = dict(zip(pots, [{figures}]))"
    assert len(objections(written(POTS, (POTS.splitlines()[0], code)))) == count


BALANCE = "Each day the tank gains what we pump and loses what is drawn."


@pytest.mark.parametrize(
    ("sentence", "row", "is_stuck"),
    [
        (BALANCE, "level[d] == level[d - 1] + pump[d] - drawn[d]", False),
        (BALANCE, "level[d] == level[d - 1] + pump[1] - drawn[d]", True),
        (BALANCE, "level[d] == level[d - 1] + pump[d] - drawn[days[0]]", True),
        ("The tank covers what is drawn.", "level[d] >= drawn[3]", True),
        ("The tank covers what is drawn on day 3.", "level[d] >= drawn[3]", False),
        ("The tank covers what is drawn on the last day.", "level[d] >= drawn[4]", False),
        ("The tank never rises above where it began.", "level[d] <= level[1]", False),
        ("Pumping is dear.", "sum(drawn[2] * pump[e] for e in days) <= level[d]", True),
    ],
)
def test_a_fixed_key_in_a_loop(sentence, row, is_stuck):
    setting = (
        "days = [1, 2, 3, 4]\ndrawn = {1: 5, 2: 7, 3: 9, 4: 6}\n"
        "pump, level = m.addVars(days), m.addVars(days)\n"
    )
    block = f"\n# opt: it\n# > {sentence}\nm.addConstrs({row} for d in days[1:])\n"
    found = check(pair_of(sentence, PREAMBLE + setting + block))
    assert ("stuck-index" in [finding.code for finding in found]) == is_stuck


@pytest.mark.parametrize(
    ("goal", "costs", "ending", "is_wrong"),
    [
        ("Maximise the profit.", "[4, 9]", "", True),
        ("Maximise the profit.", "[-4, -9]", "", False),
        ("Minimise the cost.", "[4, 9]", "", False),
        ("Maximise the profit.", "[4, 9]", "m.ModelSense = GRB.MAXIMIZE", False),
        ("Minimise the cost.", "[4, 9]", "m.ModelSense = GRB.MAXIMIZE", True),
    ],
)
def test_the_sense_of_an_objective_that_the_variables_give(goal, costs, ending, is_wrong):
    blocks = [("Choose the amounts.", f"x = m.addVars(2, ub=1, obj={costs})")]
    pair = written(f"Choose the amounts. {goal}", *blocks, *[(goal, ending)] * bool(ending))
    assert [f.code for f in objections(pair)] == ["objective-sense"] * is_wrong
