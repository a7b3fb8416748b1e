import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optmd.actions.editing.patch import patch
from optmd.actions.editing.sealing import with_pair_seal
from optmd.checks.run import check
from optmd.checks.wording.uncovered_text import uncovered
from optmd.link.seals import Verdict, with_seals
from optmd.problem.read import read_problem
from optmd.script.reader.read import read_script
from support import pair_of

PROBLEM = """\
| Pot | Clay (kg) | Profit |
|---|---|---|
| jug | 2 | 9 |
| cup | 0.5 | 4 |
| bowl | 1.5 | 6 |

We have 80 kg of clay and 3 hours of firing. At least 25% must be cups.
Throw no more than 12 jugs.
"""
SCRIPT = """\
import gurobipy as gp

DATA = {
    # opt: pots
    # > | Pot | Clay (kg) | Profit |
    "pots": ["jug", "cup", "bowl"],
    # opt: profit
    # > | Pot | Clay (kg) | Profit |
    "profit": {
        "jug": 9,  # our best seller
        "cup": 4,
        "bowl": 6,
    },
    # opt: clay unit=kg
    # > | Pot | Clay (kg) | Profit |
    "clay": {"jug": 2, "cup": 0.50, "bowl": 1.5},
    # opt: stock unit=kg
    # > We have 80 kg of clay and 3 hours of firing.
    "stock": 80,
    # opt: firing unit=min
    # > We have 80 kg of clay and 3 hours of firing.
    "firing": 180,
}
m = gp.Model()
x = m.addVars(DATA["pots"])

# opt: clay_limit focus="80 kg of clay"
# > We have 80 kg of clay and 3 hours of firing.
m.addConstr(x.prod(DATA["clay"]) <= DATA["stock"])

# opt: cups
# > At least 25% must be cups.
m.addConstr(x["cup"] >= 0.25 * x.sum())  # by count

# opt: jugs
# > Throw no more than 12 jugs.
m.addConstr(x["jug"] <= 12)
"""


def sealed(script=SCRIPT, **verdicts):
    blocks = read_script(script).blocks
    usual = {b.id: Verdict("text" if b.kind == "parameter" else "llm") for b in blocks}
    return with_seals(script, {k: v for k, v in (usual | verdicts).items() if v})


def patched(problem, script=None):
    return patch(pair_of(problem, script or sealed()))


def out_of_date(pair):
    return {anchor.id for anchor in pair.anchors if anchor.stale or not anchor.sealed}


@pytest.mark.parametrize(
    ("in_problem", "in_script"),
    [
        ([("80 kg", "95 kg")], [(" 80", " 95"), ('"80', '"95')]),
        ([("3 hours", "1 hour")], [("3 hours", "1 hour"), ("180", "60")]),
        ([("25%", "a third")], [("25%", "a third"), ("0.25", "0.333333333333333")]),
        ([("12 jugs", "1,500 jugs")], [("12 jugs", "1,500 jugs"), ("<= 12", "<= 1500")]),
        ([("12 jugs", "twelve jugs")], [("12 jugs", "twelve jugs")]),
        ([("| 2 | 9 |", "| 2.25 | 11 |")], [('"jug": 2,', '"jug": 2.25,'), (": 9,", ": 11,")]),
        (
            [("| bowl", "| vase | 3 | 20 |\n| bowl")],
            [
                ('"cup", "bowl"', '"cup", "vase", "bowl"'),
                ('"cup": 4,\n', '"cup": 4,\n        "vase": 20,\n'),
                ("0.50, ", '0.50, "vase": 3, '),
            ],
        ),
        (
            [("| bowl | 1.5 | 6 |\n", "")],
            [(', "bowl"]', "]"), ('        "bowl": 6,\n', ""), (', "bowl": 1.5', "")],
        ),
        (
            [("| jug | 2 | 9 |\n", "")],
            [('"jug", ', ""), ('"jug": 9,  ', ""), ('"jug": 2, ', "")],
        ),
        ([("| Pot | Clay (kg) | Profit |", "|Pot|Clay (kg)|Profit|")], []),
        ([("| Pot | Clay (kg) | Profit |", "**Pot** | Clay (kg) | Profit")], []),
    ],
)
def test_only_what_changed_is_changed(in_problem, in_script):
    problem, expected = PROBLEM, SCRIPT
    for old, new in in_problem:
        problem = problem.replace(old, new)
    for old, new in in_script:
        expected = expected.replace(old, new)
    assert patched(problem).script.text == sealed(expected)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("no more than 12", "no fewer than 14"),
        ("12 jugs", "14 cups"),
        ("Throw no more than 12", "In May, Throw no more than 14"),
        ("80 kg", "2 t"),
        ("25%", "25"),
        ("| 0.5 | 4 |", "| 0.5 | ask |"),
        ("| 0.5 | 4 |", "| 0.5 | |"),
        ("| 0.5 |", "| 500 g |"),
        ("| cup |", "| jug | 2 | 9 |\n| cup |"),
    ],
)
def test_any_other_change_is_left_and_reported(old, new):
    pair = patched(PROBLEM.replace(old, new))
    assert pair.script.text == sealed()
    assert {"stale-passage", "wrong-value"} & {finding.code for finding in check(pair)}


@pytest.mark.parametrize("verdict", [None, Verdict("user"), Verdict("llm", edited=True)])
def test_a_persons_block_is_left_and_no_seal_passes_over_it(verdict):
    script = sealed(stock=verdict, profit=verdict)
    problem = PROBLEM.replace("80 kg", "95 kg").replace("| 9 |", "| 10 |")
    pair = patched(problem, script)
    assert pair.script.text == script
    assert out_of_date(pair) >= {"stock", "firing", "clay_limit"}


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ("A jug takes 2 kg of the 2 kg.", "A jug takes 3 kg of the 2 kg.", "2 * x <= 2"),
        ("At least 30% are jugs.", "At least 40% are jugs.", "7 * x >= 3 * y"),
        (
            "At most 3 nights in a row.",
            "At most 4 nights in a row.",
            "sum(z[t] for t in range(4)) <= 3",
        ),
        ("Week 2 needs 50.", "Week 3 needs 50.", "z[2] >= 50"),
        ("A jug takes 1 kg of the 9.", "A jug takes 2 kg of the 9.", "x <= 9"),
        ("We have 2 days.", "We have 3 days.", "x <= 16"),
    ],
)
def test_an_ambiguous_number_is_left(before, after, code):
    script = sealed(
        "import gurobipy as gp\nm = gp.Model()\nx, y, z = m.addVar(), m.addVar(), m.addVars(9)\n"
        f"# opt: rule\n# > {before}\nm.addConstr({code})\n"
    )
    assert patch(pair_of(after, script)).script.text == script


def test_an_exception_changes_only_its_entry_and_a_definition_keeps_its_users_sealed():
    before = "We fire 40 hours, except week 2, with 25. Each hour costs $3."
    script = sealed(
        "import gurobipy as gp\nm = gp.Model()\nx = m.addVar()\n"
        f"# opt: hours\n# > {before[:41]}\nhours = {{1: 40, 2: 25, 3: 40}}\n\n"
        "# opt: cost\n# > Each hour costs $3.\ncost = 3 * x\n\n"
        "# opt: goal\nm.setObjective(cost)\n"
    )
    pair = patched(before.replace("40", "44").replace("$3", "$5"), script)
    assert "{1: 44, 2: 25, 3: 44}" in pair.script.text and "cost = 5 * x" in pair.script.text
    assert out_of_date(pair) == set()


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("We plan weeks 1 to {}.", "[1, 2, 3]", "[1, 2, 3, 4]"),
        ("We plan {} weeks.", "list(range(1, 4))", "list(range(1, 5))"),
        ("We plan {} days, with breaks on days 2-3.", "{1: [2, 3]}", "{1: [2, 3]}"),
        ("Breaks are days 1-{} and 8-9.", "[[1, 2, 3], [8, 9]]", "[[1, 2, 3], [8, 9]]"),
    ],
)
def test_a_range_follows_its_ends(text, before, after):
    script = sealed(f"# opt: weeks\n# > {text.format(3)}\nweeks = {before}\n")
    pair = patched(text.format(4), script)
    assert pair.script.text.endswith(f"weeks = {after}\n")
    assert out_of_date(pair) == ({"weeks"} if before == after else set())


def test_a_new_column_extends_a_series_and_nothing_else():
    script = sealed('# opt: due\n# > | Pot | Wk 1 | Wk 2 |\ndue = {"jug": {1: 5, 2: 6}}\n')
    pair = patched("| Pot | Wk 1 | Wk 2 | Wk 3 | Price |\n|-|-|-|-|-|\n|jug|5|6|7|99|\n", script)
    assert pair.evaluator.symbol("due") == {"jug": {1: 5, 2: 6, 3: 7}}
    assert out_of_date(pair) == set()


def test_words_added_to_a_list_item_are_not_passed_over():
    script = sealed("# optmd: background\n# opt: most\n# > at most 5 jugs\nmost = 5\n")
    assert patch(pair_of("- at most 6 jugs on Mondays\n", script)).script.text == script
    assert "most = 6" in patch(pair_of("- at most 6 jugs\n", script)).script.text


@pytest.mark.parametrize(("words", "stale"), [("9 jugs and", []), ("9 jugs or", ["jugs", "cups"])])
def test_a_number_is_followed_in_a_sentence_that_two_blocks_quote_parts_of(words, stale):
    script = "# opt: jugs\n# > 5 jugs\njugs = 5\n\n# opt: cups\n# > 7 cups\ncups = 7\n"
    script = with_pair_seal(pair_of("Make 5 jugs and 7 cups.", sealed(script))).script.text
    pair = patched(f"Make {words} 7 cups.", script)
    assert [anchor.id for anchor in pair.anchors if anchor.stale] == stale


def test_a_filtered_table_gains_only_its_own_rows():
    table = "| Kiln | Fuel |\n|-|-|\n| K1 | gas |\n| K2 | wood |\n"
    script = sealed(
        """DATA = {\n    # opt: gas select="keys='Kiln', where={'Fuel': 'gas'}"\n"""
        '    # > | Kiln | Fuel |\n    "gas": ["K1"],\n}\n'
    )
    assert (
        '["K1", "K4"]'
        in patch(pair_of(table + "| K3 | wood |\n| K4 | gas |\n", script)).script.text
    )


def test_a_background_table_stays_so_when_padded():
    digest = read_problem("|Who|Phone|\n|-|-|\n").sentences[0].digest
    pair = patched("| Who | Phone |\n|-|-|\n", f"# optmd: background {digest}\n")
    assert not uncovered(pair)


amounts = st.integers(2, 99_999).map(lambda cents: cents / 100)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    rows=st.dictionaries(
        st.sampled_from(["jug", "cup", "bowl", "vase", 'tile "A"', "Krüge"]),
        st.tuples(amounts, amounts),
        min_size=3,
    ).filter(lambda rows: len({"jug", "cup", "bowl"} & set(rows)) > 1),
    stock=amounts,
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_after_any_edit_to_the_data_the_script_has_it(rows, stock, newline):
    head, prose = PROBLEM.split("| jug")[0], PROBLEM.split("\n\n")[1]
    body = "".join(f"| {pot} | {clay} | {profit} |\n" for pot, (clay, profit) in rows.items())
    problem = f"{head}{body}\n{prose.replace('80', str(stock))}"
    pair = patched(problem, sealed().replace("\n", newline))
    value, text = pair.evaluator.symbol, pair.script.text
    assert (value("pots"), value("stock"), value("firing")) == (list(rows), stock, 180)
    assert {pot: (value("clay")[pot], value("profit")[pot]) for pot in value("clay")} == rows
    assert value("profit").keys() == rows.keys()
    assert out_of_date(pair) == set()
    assert "# our best seller" in text and text.count("\n") == text.count(newline)
    assert patch(pair).script.text == text
