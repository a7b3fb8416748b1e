import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optmd.algebra import tree
from optmd.algebra.evaluate import Evaluator
from optmd.explain.maths import formula_of
from optmd.explain.meaning import meaning_of
from optmd.explain.notation import UNICODE
from support import script_of

PLANT = """
# opt: products
products = ["bolt", "nut"]
# opt: weeks
weeks = [1, 2, 3, 4]

sites = ["Hull", "York", "Bury"]
legs = [(i, j) for i in sites for j in sites if i != j]
# opt: run_time unit=min/item
run_time = {"bolt": 4.5, "nut": 7}
# opt: hours unit=h
hours = 40
# opt: orders unit=item
orders = {"bolt": {1: 5, 2: 6, 3: 7, 4: 8}, "nut": {1: 1, 2: 2, 3: 3, 4: 4}}
# opt: scrap unit=percent
scrap = 15
# opt: km
km = {(i, j): len(i + j) for i, j in legs}
# opt: make unit=item
make = m.addVars(products, weeks, vtype=GRB.INTEGER)
# opt: stock
stock = m.addVars(products, weeks)
# opt: setup
setup = m.addVars(products, weeks, vtype=GRB.BINARY)
# opt: lease
lease = m.addVars(sites, vtype=GRB.BINARY)
# opt: drive
drive = m.addVars(legs, vtype=GRB.BINARY)
# opt: x
x = m.addVar()
# opt: y
y = m.addVar()
"""


def meaning(code, setting=PLANT, load=None, **options):
    script = script_of(f"{setting}\n# opt: it\n{code}\n")
    block = script.by_id["it"]
    assert not block.unreadable
    evaluator = Evaluator(script.symbols, load) if load else Evaluator(script.symbols)
    return meaning_of(block.statements, script.symbols, evaluator, **options)


@pytest.fixture(autouse=True)
def no_printer_fails(caplog):
    yield
    assert not caplog.get_records("call")


def test_a_rule_is_told_with_its_nouns_and_values():
    said = meaning(
        "m.addConstrs(gp.quicksum(run_time[p] / 60 * make[p, t] for p in products) <= hours"
        " for t in weeks)"
    )
    assert said.english == (
        "For each week, the run time times the amount made in that week divided by 60, summed"
        " over all products, is at most the hours (40 h)."
        " Run time (in min/item): bolt = 4.5, nut = 7. Amount made: in items."
    )
    assert said.maths == "∑[p ∈ products] run_time[p]/60·make[p, t] ≤ hours   ∀ t ∈ weeks"
    assert said.latex == (
        r"\sum_{p \in \textit{products}} \frac{{\textit{run\_time}}_{p}}{60} \cdot"
        r" {\textit{make}}_{p,\, t} \le \textit{hours} \qquad \forall\, t \in \textit{weeks}"
    )


@pytest.mark.parametrize(
    ("code", "gist"),
    [
        (
            "m.addConstrs(stock[p, t] == stock[p, t - 1] + make[p, t] for p in products for t in "
            "weeks[1:])",
            "For each product and week but the first (2 to 4), the stock in that week equals the "
            "stock in the previous week plus the amount made in that week.",
        ),
        (
            "m.addConstrs(make[p, t] <= 90 * setup[p, t] for p in products for t in weeks)",
            "For each product and week, the amount made is at most 90 if there is a setup "
            "(otherwise 0).",
        ),
        (
            "m.addConstrs(setup.sum('*', t) <= 1 for t in weeks)",
            "For each week, the number of products with a setup in that week is at most 1.",
        ),
        (
            "m.addConstrs(make.sum() <= 9 for t in weeks)",
            "For each week t, the total amount made in week w over all products and weeks w is at"
            " most 9 (nothing here depends on t).",
        ),
        (
            "m.addConstr(stock['nut', weeks[-1]] >= orders['nut'][2])",
            "The stock for nut in the last week (4) is at least the orders for nut in week 2 (2 "
            "items).",
        ),
        ("m.addConstr(lease['Hull'] <= lease['York'])", "If Hull is leased, then York is leased."),
        (
            "m.addConstr(lease['Hull'] + lease['York'] <= 1)",
            "At most 1 of these may hold: Hull is leased; York is leased.",
        ),
        (
            "m.addConstr(lease['Bury'] >= lease['Hull'] + lease['York'] - 1)",
            "If Hull is leased and York is leased, then Bury is leased.",
        ),
        (
            "m.addConstr(drive.sum('Hull', '*') == lease.sum())",
            "The number of legs from Hull that are driven equals the number of sites that are "
            "leased.",
        ),
        (
            "m.addConstr(x >= y + 2 - 50 * (1 - lease['Hull']))",
            "If Hull is leased, then x is at least y plus 2; otherwise that limit is loosened by "
            "50.",
        ),
        (
            "m.addConstr((lease['Hull'] == 0) >> (x == 0))",
            "If Hull is not leased, then x equals 0.",
        ),
        ("m.addRange(x + y, 2, hours)", "x plus y is between 2 and the hours (40 h)."),
        ("m.addConstr(x == gp.max_(y, constant=3))", "x equals the largest of y and 3."),
        (
            "m.addGenConstrPWL(x, y, [0, 1, 4], [0, 3, 5])",
            "y equals the piecewise-linear function of x through (0, 0), (1, 3), (4, 5).",
        ),
        ("m.addSOS(GRB.SOS_TYPE1, [x, y])", "At most one of these is not 0: x and y."),
        (
            "m.addConstr(x * y + x**2 <= 1 / y)",
            "x times y, plus x squared, is at most 1 divided by y.",
        ),
        ("make['nut', 2].UB = 0", "The amount made for nut in week 2 is at most 0."),
        ("x.VType = GRB.INTEGER", "x is a whole number."),
        ("m.setObjective(3 * x - y, GRB.MAXIMIZE)", "Maximise 3 times x, minus y."),
        (
            "m.setObjectiveN(x, 0, priority=2)",
            "Minimise x (one of several objectives, with priority 2).",
        ),
        (
            "change = m.addVars(weeks, lb=-GRB.INFINITY, ub=hours)",
            "For each week, decide the change: any number, fractions allowed, negative or not, at"
            " most the hours (40 h).",
        ),
        (
            "buy = m.addVars(sites, vtype=GRB.BINARY)",
            "For each site, decide whether the site is bought: yes or no.",
        ),
        ("capacity = {1: 44, 2: 44, 3: 28, 4: 44}", "Capacity: 44, but 28 for week 3."),
        (
            "minutes = {(i, j): 2 * km[i, j] for i, j in legs}",
            "For each leg from i to j, the minutes from i to j is 2 times the km from i to j.",
        ),
    ],
)
def test_sentences(code, gist):
    assert meaning(code).gist == gist


@pytest.mark.parametrize(
    ("right", "slips"),
    [
        (
            "m.addConstrs(stock[p, t] >= 0.1 * orders[p][t + 1] for p in products"
            " for t in weeks[:-1])",
            {"t + 1": "t", "[:-1]": "[:-2]", "0.1": "0.01", ">=": "<=", "stock[p": "stock['nut'"},
        ),
        (
            "m.addConstrs(gp.quicksum(setup[p, t + k] for k in range(3)) <= 2 for p in products"
            " for t in range(1, 3))",
            {"range(3)": "range(2)", "range(1, 3)": "range(1, 2)", "t + k": "t", "<= 2": "<= 1"},
        ),
        (
            "m.setObjective(gp.quicksum(km[i, j] * drive[i, j] for i, j in legs if i != 'Hull'))",
            {"km[i, j]": "km[j, i]", "i != ": "j != ", "!=": "==", "km[i, j]*": "", "*": "+"},
        ),
        (
            "m.addConstrs(drive.sum(s, '*') <= 2 * lease[s] for s in sites)",
            {"s, '*'": "'*', s", "s, '*')": ")", "lease[s]": "(1 - lease[s])", "2 *": "2 +"},
        ),
        ("m.addConstr(x - (y + 2) <= 3 * (x + y))", {"(y + 2)": "y + 2", "(x + y)": "x + y"}),
    ],
)
def test_every_slip_shows(right, slips):
    codes = {right, *(right.replace(old, new) for old, new in slips.items())}
    said = [meaning(code) for code in codes]
    assert len({each.gist for each in said}) == len({each.maths for each in said}) == len(codes)


def test_a_percentage_that_is_not_divided_does_not_read_as_one():
    assert "(15%) of y" in meaning("m.addConstr(x <= scrap / 100 * y)").gist
    assert "in percent (15) times y" in meaning("m.addConstr(x <= scrap * y)").gist


def test_comments_give_nouns():
    setting = """
jobs = ["a", "b"]
s = m.addVars(jobs)  # start time of job j
z = m.addVars(jobs, vtype=GRB.BINARY)  # 1 if job j is outsourced
"""
    said = meaning("m.addConstrs((z[j] == 0) >> (s[j] >= 3) for j in jobs)", setting)
    assert said.gist == (
        "For each job, if the job is not outsourced, then the start time is at least 3."
    )


def test_a_comment_does_not_repeat_the_keys():
    setting = """
lines, weeks = ["a", "b"], [1, 2]
x = m.addVars(lines, weeks)  # tonnes made on the line in each week
y = m.addVars(lines, weeks, vtype=GRB.BINARY)  # 1 if the line is cleaned in that week
"""
    said = meaning("m.addConstrs(x['a', t] <= 9 * y['b', t - 1] for t in [2])", setting)
    assert said.gist.endswith(
        "the tonnes made for line a in that week are at most 9 if line b is cleaned in the previous"
        " week (otherwise 0)."
    )


def test_the_maths_defines_a_list_that_no_block_does():
    said = meaning("peak = [2, 3]\nm.addConstrs(stock['nut', t] >= 1 for t in peak)")
    assert said.maths.splitlines() == ["stock[‘nut’, t] ≥ 1   ∀ t ∈ peak", "peak = [2, 3]"]


def test_large_data_is_summarised():
    setting = f"""
# opt: weight
weight = { {f"i{n}": n for n in range(5000)} }
take = m.addVars(weight, range(400))
"""
    said = meaning("m.addConstr(sum(weight[i] * take.sum(i, '*') for i in weight) <= 9)", setting)
    assert "more than 2,000 values" in said.english
    assert len(said.english) < 400


FROM_A_FILE = """
import pandas as pd
table = pd.read_csv("sites.csv", index_col="site")
# opt: sites
sites = table.index.tolist()
# opt: rent
rent = table["rent"].to_dict()
# opt: dearest
dearest = max(rent.values())
# opt: years
years = range(int(dearest))
lease = m.addVars(sites, years)
"""


@pytest.mark.parametrize(
    "code",
    [
        "m.addConstrs(lease[s, t] <= rent[s] + rent['Hull'] for s in sites for t in years)",
        "m.addConstrs(lease['Hull', t] <= dearest for t in range(2, int(dearest) - 1))",
        "m.addConstr(lease['Hull', years[-1]] + lease['Hull', 3] <= 1)",
        "doubled = {s: 2 * rent[s] for s in sites}",
        "extra = m.addVars(years, ub=dearest)",
        "copy = table['rent'].tolist()",
    ],
)
def test_numbers_from_a_file_are_shown_only_on_request(code):
    import pandas as pd

    def load(*_):
        return pd.DataFrame({"rent": [317, 319]}, index=["Hull", "York"])

    assert "31" not in repr(meaning(code, FROM_A_FILE, load))
    assert "31" in meaning(code, FROM_A_FILE, load, file_values=True).english


def test_labels_stay_text_in_latex():
    said = meaning(
        r"m.addConstr(use['5% a_b & {c}\\ $#1^~\n'] <= 1)", "use = m.addVars(['a', 'b'])"
    )
    assert (
        r"\text{5\% a\_b \& \{c\}\textbackslash{} \$\#1\textasciicircum{}\textasciitilde{}}"
        in said.latex
    )


def test_code_that_cannot_be_evaluated_still_has_a_meaning():
    said = meaning("m.addConstrs(x <= limit[k] for k in range(hours / 0))")
    assert "x is at most limit[k]" in said.gist


arithmetic = st.recursive(
    st.integers(-3, 9).map(tree.Const),
    lambda inner: (
        st.builds(tree.Arithmetic, st.sampled_from("+-*/"), inner, inner)
        | st.builds(tree.Negate, inner)
        | st.builds(tree.Arithmetic, st.just("**"), inner, st.just(tree.Const(2)))
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(arithmetic)
def test_brackets_keep_the_value(expr):
    python = formula_of(expr, UNICODE).translate({ord("·"): "*", ord("−"): "-", ord("²"): "**2"})
    try:
        value = eval(python)
    except ZeroDivisionError:
        return
    assert value == pytest.approx(Evaluator({}).value(expr))
