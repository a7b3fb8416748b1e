"""Each case is a sentence, code that says the same, and code that does not."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optmd.checks.run import check
from optmd.language.words import phrase_of, stems_of_name
from optmd.script.edit.rewrite import swap_edits
from optmd.text import apply_edits
from support import PREAMBLE, pair_of

RATES = (
    "We bake loaves and cakes. A loaf takes 0.5 kg of flour and 12 minutes of oven time. "
    "A cake takes 0.3 kg of flour and 20 minutes of oven time. "
    "A loaf earns $2 and a cake earns $3. "
)
VARIABLES = """
loaves = m.addVar(vtype=GRB.INTEGER)
cakes = m.addVar(vtype=GRB.INTEGER)
days = ["Mon", "Tue", "Wed"]
staff = m.addVars(days)
shut = m.addVars(days, vtype=GRB.BINARY)
"""
OF_WORDING = (
    *("wrong-direction", "wrong-number", "wrong-coefficient", "wrong-ratio", "missing-term"),
    *("missing-constraint", "objective-sense", "whole-numbers", "strictness", "untraced-number"),
)


def paired(sentence, *blocks):
    marked = (f"\n# opt: rule{n}\n# > {sentence}\n{code}\n" for n, code in enumerate(blocks))
    return pair_of(RATES + sentence, PREAMBLE + VARIABLES + "".join(marked))


def findings(pair):
    return [finding for finding in check(pair) if finding.code in OF_WORDING]


def codes(sentence, *blocks):
    return [finding.code for finding in findings(paired(sentence, *blocks))]


def constraint(relation):
    return f"m.addConstrs({relation})" if " for " in relation else f"m.addConstr({relation})"


def repaired(pair):
    (finding,) = findings(pair)
    return apply_edits(pair.script.text, swap_edits(pair.script, finding.repair.swaps))


FLOUR = "0.5 * loaves + 0.3 * cakes"
BOTH = "We have 40 kg of flour and 600 minutes of oven time available."


@pytest.mark.parametrize(
    ("sentence", "right", "wrong"),
    [
        ("Use at most 40 kg of flour.", f"{FLOUR} <= 40", f"{FLOUR} >= 40"),
        ("Use at most 40 kg of flour.", f"40 >= {FLOUR}", f"40 == {FLOUR}"),
        ("Use exactly 40 kg of flour.", f"{FLOUR} == 40", f"{FLOUR} <= 40"),
        ("There are 40 kg of flour available.", f"{FLOUR} <= 40", f"{FLOUR} >= 40"),
        ("Batches of over 8 cakes are not allowed.", "cakes <= 8", "cakes >= 8"),
        ("We may not have more than 8 cakes.", "cakes <= 8", "cakes >= 8"),
        ("Cakes can't drop below 8.", "cakes >= 8", "cakes <= 8"),
        ("They ordered 8 cakes, so we cannot go under that.", "cakes >= 8", "cakes <= 8"),
        ("Cakes cannot exceed loaves.", "cakes <= loaves", "cakes >= loaves"),
        (
            "At least 30% of all items must be cakes.",
            "7 * cakes >= 3 * loaves",
            "7 * cakes <= 3 * loaves",
        ),
        (
            "No day has more than 5 staff.",
            "staff[d] <= 5 for d in days",
            "staff[d] >= 5 for d in days",
        ),
        (
            "Each day needs 2 staff or more.",
            "2 - staff[d] <= 0 for d in days",
            "2 - staff[d] >= 0 for d in days",
        ),
        ("Use at most 40 kg of flour.", f"{FLOUR} <= 40", f"{FLOUR} <= 400"),
        ("Bake at least 8 cakes.", "8 - cakes <= 0", "9 - cakes <= 0"),
        (
            "Each day has at most 5 staff.",
            "staff[d] <= 5 for d in days",
            "staff[d] <= 6 for d in days",
        ),
        (
            "The oven can run for at most 8 hours.",
            "12 * loaves + 20 * cakes <= 480",
            "12 * loaves + 20 * cakes <= 8",
        ),
        (
            "At least 30% of all items must be cakes.",
            "cakes >= 0.3 * (cakes + loaves)",
            "cakes >= 0.4 * (cakes + loaves)",
        ),
        ("Use at most 40 kg of flour.", f"{FLOUR} <= 40", "0.3 * loaves + 0.5 * cakes <= 40"),
        ("Use at most 40 kg of flour.", f"{FLOUR} <= 40", "0.5 * loaves + 20 * cakes <= 40"),
    ],
)
def test_the_repair_gives_the_right_code(sentence, right, wrong):
    pair = paired(sentence, constraint(right))
    assert findings(pair) == []
    assert repaired(paired(sentence, constraint(wrong))) == pair.script.text


@pytest.mark.parametrize(
    ("sentence", "right", "wrong", "code"),
    [
        ("Use at most 40 kg of flour.", f"{FLOUR} <= 40", "0.5 * loaves <= 40", "missing-term"),
        ("Bake at most 90 items in total.", "loaves + cakes <= 90", "cakes <= 90", "missing-term"),
        ("Bake at least 8 cakes.", "cakes >= 8", "loaves >= 8", "wrong-coefficient"),
        (
            "Bake at least twice as many loaves as cakes.",
            "cakes <= loaves / 2",
            "cakes >= 2 * loaves",
            "wrong-ratio",
        ),
        (
            "For every cake, bake at least 3 loaves.",
            "loaves >= 3 * cakes",
            "3 * loaves >= cakes",
            "wrong-ratio",
        ),
        (
            "At least 30% of all items must be cakes.",
            "0.7 * cakes - 0.3 * loaves >= 0",
            "cakes >= 0.3 * loaves",
            "wrong-ratio",
        ),
        (
            "Loaves must exceed cakes by at least 10.",
            "loaves >= cakes + 10",
            "cakes - loaves >= 10",
            "wrong-ratio",
        ),
        ("We must bake more than 8 cakes.", "cakes >= 9", "cakes >= 8", "strictness"),
        (
            "Staff are capped.",
            "staff[d] <= 12 for d in days",
            "staff[d] <= 17 for d in days",
            "untraced-number",
        ),
    ],
)
def test_faults_with_no_certain_repair(sentence, right, wrong, code):
    assert codes(sentence, constraint(right)) == []
    assert codes(sentence, constraint(wrong)) == [code]


@pytest.mark.parametrize(
    ("sentence", "relation"),
    [
        ("If we bake more than 8 cakes, the oven sulks.", "cakes <= 8"),
        ("Staff get at least 2 days off.", "shut.sum() <= 2"),
        ("Leave at least 5 kg of the 40 kg of flour unused.", f"{FLOUR} <= 35"),
        ("Each of 3 ovens runs for at most 200 minutes.", "12 * loaves + 20 * cakes <= 600"),
        ("Bake at least 5 of each.", "cakes >= 5"),
        ("At least 30% of the flour must go into cakes.", f"0.3 * cakes >= 0.3 * ({FLOUR})"),
        ("The flour in cakes cannot exceed the flour in loaves.", "0.3 * cakes <= 0.5 * loaves"),
        ("At least 60% of all items must not be cakes.", "loaves >= 0.6 * (loaves + cakes)"),
        ("Cakes must be at least 20% fewer than loaves.", "cakes <= 0.8 * loaves"),
        (
            "An open day has at least 8% of the staff.",
            "staff[d] >= 8 / 100 * shut[d] for d in days",
        ),
        ("Staff is at most 24%: $s \\le 0.24$.", "staff[d] <= 24 / 100 for d in days"),
        ("Cakes minus loaves must be at least -15.", "cakes - loaves >= -15"),
        ("Cakes cannot exceed by more than 30, half of loaves.", "cakes <= 0.5 * loaves + 30"),
        ("Three times loaves and twice cakes cannot exceed 50.", "3 * loaves + 2 * cakes <= 50"),
        ("At least 20 must come from loaves twice plus cakes.", "2 * loaves + cakes >= 20"),
        ("Keep 50 cakes in stock.", "cakes >= 50"),
        ("We have 40 cakes on contract.", "cakes >= 40"),
        ("At most 1 day may be closed.", "staff.sum() >= 2"),
        ("The demand for cakes is 8.", "cakes <= 8"),
        ("The demand for cakes is 8.", "cakes >= 8"),
        ("Staff are at most the roster (5).", "staff[d] <= 5 for d in days"),
        ("The total staff is at most the roster maximum (5).", "staff.sum() <= 5"),
    ],
)
def test_fair_readings_are_left_alone(sentence, relation):
    assert [f.message for f in findings(paired(sentence, constraint(relation))) if f.serious] == []


def test_the_message_and_places_of_a_reversed_direction():
    pair = paired("We can use at most 40 kg of flour.", constraint(f"{FLOUR} >= 40"))
    (finding,) = findings(pair)
    assert finding.message == "The text says *at most* 40 kg; the code requires at least 40."
    assert finding.problem_span.of(pair.problem.text) == "at most 40"
    assert finding.script_span.of(pair.script.text) == f"{FLOUR} >= 40"


@pytest.mark.parametrize(
    ("sentence", "code", "reworded"),
    [
        ("At most 8 cakes are baked.", "m.addConstr(cakes >= 8)", "At least 8 cakes are baked."),
        ("Earn at least $50.", "m.addConstr(2 * loaves + 3 * cakes >= 70)", "Earn at least $70."),
        ("Maximize earnings.", "m.setObjective(2 * loaves + 3 * cakes)", "Minimize earnings."),
    ],
)
def test_the_rewording_matches_the_code(sentence, code, reworded):
    pair = paired(sentence, code)
    (finding,) = findings(pair)
    assert apply_edits(pair.problem.text, [finding.rewording]) == RATES + reworded


def test_a_limit_from_the_other_rule_of_a_sentence():
    oven = constraint("12 * loaves + 20 * cakes <= 600")
    right = paired(BOTH, constraint(f"{FLOUR} <= 40"), oven)
    assert repaired(paired(BOTH, constraint(f"{FLOUR} <= 600"), oven)) == right.script.text


def test_the_end_of_a_range_that_is_wrong_is_the_one_repaired():
    def block(high):
        whole = "(loaves + cakes)"
        return f"m.addConstr(cakes >= 0.1 * {whole})\nm.addConstr(cakes <= {high} * {whole})"

    sentence = "Cakes must be between 10% and 35% of all items."
    assert repaired(paired(sentence, block(0.53))) == paired(sentence, block(0.35)).script.text


def test_one_of_two_rules_in_a_sentence_is_dropped():
    pair = paired("Bake at least 5 loaves and at least 5 cakes.", constraint("loaves >= 5"))
    (finding,) = findings(pair)
    assert finding.code == "missing-constraint"
    assert finding.anchor == "rule0"
    assert finding.problem_span.start == pair.problem.text.rindex("at least")


def test_a_variable_called_x_is_known_by_its_label_or_comment():
    script = f"""{PREAMBLE}x1 = m.addVar(name="loaves")\nx2 = m.addVar()  # cakes baked

# opt: flour
# > Use at most 40 kg of flour.
m.addConstr(0.3 * x1 + 0.5 * x2 <= 40)
"""
    (finding,) = findings(pair_of(RATES + "Use at most 40 kg of flour.", script))
    assert finding.code == "wrong-coefficient"


def test_a_rule_that_the_goal_repeats_is_not_missing():
    rule, goal = "Bake at least 8 cakes.", "Maximise earnings, with at least 8 cakes."
    script = f"""{PREAMBLE}{VARIABLES}
# opt: few
# > {rule}
m.addConstr(cakes >= 8)

# opt: earnings
# > {goal}
m.setObjective(2 * loaves + 3 * cakes, GRB.MAXIMIZE)
"""
    assert findings(pair_of(f"{RATES}{rule} {goal}", script)) == []
    without = script.replace("cakes >= 8", "cakes <= 9").replace(rule, "Bake at most 9 cakes.")
    (finding,) = findings(pair_of(f"{RATES}Bake at most 9 cakes. {goal}", without))
    assert finding.code == "missing-constraint"


def test_a_limit_may_be_a_bound_of_the_variable():
    sentence = "Bake at least 5 loaves and at most 9 buns."
    assert codes(sentence, constraint("loaves >= 5"), "buns = m.addVar(ub=9)") == []


@pytest.mark.parametrize(("one", "other"), [("tray", "trolley"), ("valve", "microwave")])
def test_a_plural_name_is_found_in_the_singular(one, other):
    sentence = f"A {one} takes 2 kg of steel, a {other} takes 5 kg, and we have 90 kg available."

    def found(first, second):
        row = constraint(f"{first} * {one}s + {second} * {other}s <= 90")
        declared = f"{one}s = m.addVar()\n{other}s = m.addVar()\n"
        pair = pair_of(sentence, f"{PREAMBLE}{declared}\n# opt: steel\n# > {sentence}\n{row}\n")
        return [finding.code for finding in findings(pair)]

    assert (found(2, 5), found(5, 2)) == ([], ["wrong-coefficient"])


def test_the_wrong_parameter_gives_way_to_the_right_one():
    def blocks(limit):
        rows = (f"{FLOUR} <= {limit}", "12 * loaves + 20 * cakes <= oven")
        return "flour = 40", "oven = 600", *map(constraint, rows)

    assert repaired(paired(BOTH, *blocks("oven"))) == paired(BOTH, *blocks("flour")).script.text


@pytest.mark.parametrize(("unmarked", "is_offered"), [("", True), ("cakes <= most", False)])
def test_a_repair_changes_no_parameter_that_unmarked_code_uses(unmarked, is_offered):
    row = constraint("loaves <= most") + (f"\n\n{constraint(unmarked)}" if unmarked else "")
    pair = paired("We can bake at most 40 loaves in 8 hours.", "most = 8", row)
    (finding,) = (each for each in findings(pair) if each.code == "wrong-number")
    assert bool(finding.repair) == is_offered


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("2 * loaves + 3 * cakes, GRB.MAXIMIZE", []),
        ("-2 * loaves - 3 * cakes", []),
        ("2 * loaves + 3 * cakes", ["objective-sense"]),
        ("-2 * loaves - 3 * cakes, GRB.MAXIMIZE", ["objective-sense"]),
        ("3 * loaves + 2 * cakes, GRB.MAXIMIZE", ["wrong-coefficient"]),
        ("3 * cakes, GRB.MAXIMIZE", ["missing-term"]),
    ],
)
def test_objective(arguments, expected):
    assert (
        codes("What should we bake to earn the most?", f"m.setObjective({arguments})") == expected
    )


@pytest.mark.parametrize(("price", "expected"), [("90", []), ("95", ["wrong-number"])])
def test_a_price_in_an_indexed_objective(price, expected):
    sentence = "Staff cost $90 a day, which should be as low as possible."
    assert codes(sentence, f"m.setObjective({price} * staff.sum())") == expected


@pytest.mark.parametrize(
    ("sentence", "right", "wrong"),
    [
        ("Decide how many whole trays to use.", "vtype=GRB.INTEGER", ""),
        ("Decide whether to hire a van.", "ub=1, vtype=GRB.BINARY", "ub=1"),
        ("The order is all-or-nothing.", "ub=1, vtype=GRB.BINARY", "ub=1"),
        ("Trays may be fractional.", "vtype=GRB.CONTINUOUS", "vtype=GRB.INTEGER"),
    ],
)
def test_kinds_of_variable(sentence, right, wrong):
    pair = paired(sentence, f"trays = m.addVar({right})")
    assert findings(pair) == []
    assert repaired(paired(sentence, f"trays = m.addVar({wrong})")) == pair.script.text


def test_a_bound_in_the_passage_of_an_objective_is_no_goal():
    sentence = "Staff may vary by a maximum of a few, and we pay for them."
    assert codes(sentence, "m.setObjective(staff.sum())") == []


def test_rounding_the_answer_asks_for_no_whole_variable():
    assert codes("Round to the nearest whole number.", "trays = m.addVar()") == []


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from(
        [("at most", "<="), ("no more than", "<="), ("at least", ">="), ("a minimum of", ">=")]
    ),
    st.sampled_from(["<=", ">="]),
    st.sampled_from([1, 2, 10, -1, 0.5]),
    st.sampled_from(["{a} + {b} {op} {c}", "{a} {op} {c} - {b}", "0 {op} {c} - {a} - {b}"]),
)
def test_no_rewrite_changes_the_verdict_on_direction(wording, sense, scale, form):
    op = sense if scale > 0 else {"<=": ">=", ">=": "<="}[sense]
    relation = form.format(
        a=f"{0.5 * scale} * loaves", b=f"{0.3 * scale} * cakes", op=op, c=40 * scale
    )
    expected = [] if sense == wording[1] else ["wrong-direction"]
    assert codes(f"Use {wording[0]} 40 kg of flour.", constraint(relation)) == expected


WORDS = (
    "at most least not more than as many twice 30% 0 1 8 3:2 of the cakes loaves and , between "
    "only if ratio to for every by respectively exceed maximise $2 a each : ( ) that"
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=12).map(" ".join),
    st.sampled_from(
        ["cakes <= 8", "cakes >= 2 * loaves", "cakes - loaves >= 1", "staff.sum() == 0.3"]
    ),
)
def test_no_sentence_crashes_a_rule(sentence, relation):
    pair = paired(f"So {sentence}", constraint(relation), "m.setObjective(2 * cakes)")
    for finding in check(pair):
        assert finding.problem_span is None or finding.problem_span.end <= len(pair.problem.text)


@pytest.mark.parametrize("praise", ["cost-effective", "economical", "fuel-efficient"])
def test_the_most_economical_plan_is_no_maximum(praise):
    assert codes(f"Find the most {praise} plan.", "m.setObjective(loaves + cakes)") == []


def test_a_rate_of_the_row_is_not_taken_for_its_limit():
    rates = "They have loaves which can feed 6 people and cakes which can feed 9 people."
    need = "At least 150 guests are coming."
    row = f"# opt: fed\n# > {rates}\n# >\n# > {need}\nm.addConstr(6 * loaves + 9 * cakes >= 150)\n"
    assert findings(pair_of(f"{rates} {need}", f"{PREAMBLE}{VARIABLES}\n{row}")) == []


def test_a_limit_on_one_type_is_not_taken_for_a_limit_on_all():
    rates = "Type P costs $7, type Q costs $5 and type R costs $4."
    rule = "We must run at least 3 presses of type Q and at least 6 presses of type R."
    code = f"""use = m.addVars(["P", "Q", "R"])

# opt: total
# > {rates}
m.setObjective(7 * use["P"] + 5 * use["Q"] + 4 * use["R"])

# opt: some
# > {rule}
m.addConstr(use["Q"] >= 3)
m.addConstr(use["R"] >= 6)
"""
    assert findings(pair_of(f"{rates} {rule}", PREAMBLE + code)) == []


@pytest.mark.parametrize("name", ["P1", "P_1"])
@pytest.mark.parametrize("text", ["Press P1 is new.", "Press $P_1$ is new."])
def test_a_subscript_is_part_of_a_label(name, text):
    assert stems_of_name(name) <= phrase_of(text).stems


@pytest.mark.parametrize(
    ("sentence", "row"),
    [
        ("Cakes can be anywhere from 0 up to a maximum of 70 items.", "cakes <= 70"),
        ("(constraint 3) The order must be at least 70 items.", "loaves + cakes >= 70"),
        ("Keep $cakes\\leq70$.", "cakes <= 70"),
    ],
)
def test_the_limit_is_told_from_the_numbers_around_it(sentence, row):
    assert codes(sentence, constraint(row)) == []
    assert codes(sentence, constraint(row.replace("70", "75"))) != []
