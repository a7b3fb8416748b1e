"""Each case is a sentence, code that says it, and slips that a rule must notice."""

import re

import pytest
from optmd.algebra.code import to_code
from optmd.checks.run import check
from optmd.checks.structure.expansion import expansions_of
from support import PREAMBLE, pair_of

SETTING = """
# opt: products
# > We make bolts and nuts.
products = ["bolt", "nut"]

weeks = [1, 2, 3, 4, 5, 6]
days = range(1, 15)
nurses = ["Ann", "Bo", "Cy"]
shifts = ["early", "late", "night"]
sites = ["Hull", "York", "Bury"]
stores = ["a", "b", "c", "d", "e"]
stock = m.addVars(weeks)
overtime = m.addVars(weeks)
work = m.addVars(nurses, days, shifts, vtype=GRB.BINARY)
serve = m.addVars(sites, stores, vtype=GRB.BINARY)
ship = m.addVars(sites, stores)
lease = m.addVars(sites, vtype=GRB.BINARY)
drive = m.addVars(sites, sites, vtype=GRB.BINARY)
x, y, on = m.addVar(), m.addVar(), m.addVar(vtype=GRB.BINARY)
"""
TABLES = """
# opt: km
km = {(i, j): len(sites) * sites.index(i) + sites.index(j) for i in sites for j in sites}
# opt: orders
orders = {t: 10 * t for t in weeks}
"""
BUYING = """
# opt: orders
orders = {1: 5, 2: 6, 3: 7, 4: 8, 5: 9, 6: 9}

buy = m.addVars(weeks)
"""
HOURS = """
# opt: run_time unit=min/item
# > A bolt takes 4 minutes and a nut 7.
run_time = {"bolt": 4, "nut": 7}
# opt: hours unit=h
# > We have 40 hours.
hours = 40
# opt: make unit=item
# > Decide how many to make.
make = m.addVars(products)
"""


def findings(sentence, code, setting=TABLES):
    script = f"{PREAMBLE}{SETTING}{setting}\n# opt: it\n# > {sentence}\n{code}\n"
    problem = "\n\n".join(dict.fromkeys(re.findall(r"# > (.*)", script)))
    pair = pair_of(problem, script)
    assert not any(anchor.stale or anchor.block.unreadable for anchor in pair.anchors)
    return check(pair)


def warned(code, *arguments):
    found = (each for each in findings(*arguments) if each.code == code)
    return [each for each in found if each.serious or code == "missing-parameter"]


@pytest.fixture(autouse=True)
def no_rule_fails(caplog):
    yield
    assert not caplog.get_records("call")


def case(code, sentence, right, slips, same=None, setting=TABLES):
    return pytest.param(code, sentence, right, slips, same or {}, setting, id=f"{code}: {sentence}")


CASES = [
    case(
        "wrong-scope",
        "Overtime is limited to 18 hours over the whole plan.",
        "m.addConstrs(overtime.sum() <= 18 for _ in [1])",
        {"overtime.sum() <= 18 for _ in [1]": "overtime[t] <= 18 for t in weeks"},
    ),
    case(
        "wrong-scope",
        "Overtime is limited to 8 hours in any week.",
        "m.addConstrs(overtime[t] <= 8 for t in weeks)",
        {"s(overtime[t] <= 8 for t in weeks": "(overtime.sum() <= 8"},
    ),
    case(
        "wrong-scope",
        "No site looks after more than 4 stores.",
        "m.addConstrs(serve.sum(i, '*') <= 4 for i in sites)",
        {"i, '*') <= 4 for i in sites": "'*', j) <= 4 for j in stores"},
    ),
    case(
        "wrong-scope",
        "Everyone works at least 2 shifts.",
        "m.addConstrs(work.sum(n, '*', '*') >= 2 for n in nurses)",
        {"s(work.sum(n, '*', '*') >= 2 for n in nurses": "(work.sum() >= 2"},
    ),
    case(
        "wrong-scope",
        "No site may ship more than its capacity.",
        "m.addConstrs(ship.sum(i, '*') <= capacity[i] for i in sites)",
        {".sum(i, '*') <= capacity[i]": "[i, j] <= capacity[i] for j in stores"},
        setting="capacity = {'Hull': 5, 'York': 6, 'Bury': 7}",
    ),
    case(
        "wrong-scope",
        "Each site costs 3 to run, and we have 7 to spend.",
        "m.addConstr(gp.quicksum(3 * lease[i] for i in sites) <= 7)",
        {},
    ),
    case("wrong-scope", "No nurse works on day 3.", "m.addConstr(work.sum('*', 3, '*') == 0)", {}),
    case(
        "wrong-scope",
        "Each store may be served from any site.",
        "m.addConstrs(serve.sum('*', j) == 1 for j in stores)",
        {},
    ),
    case(
        "wrong-scope",
        "Each site is leased or not, and at most 2 can be.",
        "m.addConstr(lease.sum() <= 2)",
        {},
    ),
    case(
        "wrong-scope",
        "Over the planning horizon, stock stays under 50.",
        "m.addConstrs(stock[t] <= 50 for t in weeks)",
        {},
    ),
    case(
        "wrong-scope",
        "Across all weeks we need 2 hours of overtime.",
        "m.addConstrs(overtime[t] >= 2 for t in weeks)",
        {},
    ),
    case(
        "wrong-label",
        "Hull and York are on offer, but Hull is too dear.",
        "m.addConstr(lease['Hull'] == 0)",
        {},
    ),
    case(
        "short-range",
        "The shed holds 9 in each week.",
        "m.addConstrs(held[t] <= 9 for t in range(1, 7))",
        {},
        setting="held = m.addVars(7)",
    ),
    case(
        "unused-index",
        "Each site serves a store.",
        "m.addConstrs(serve.sum(i, '*') >= 1 for i in sites)",
        {"i, '*'": ""},
    ),
    case(
        "wrong-label",
        "Hull and York together ship at most 9 to each store.",
        "m.addConstrs(ship['Hull', j] + ship['York', j] <= 9 for j in stores)",
        {"'York'": "'Bury'", " + ship['York', j]": ""},
        {"ship['Hull', j] + ship['York', j]": "ship.sum('*', j) - ship['Bury', j]"},
    ),
    case(
        "wrong-label",
        "Stock in week 5 is at least 3.",
        "m.addConstr(stock[5] >= 3)",
        {"[5]": "[4]", "[5] ": "[weeks[-1]] "},
        {"[5]": "[weeks[4]]"},
    ),
    case(
        "wrong-label",
        "After a night, a nurse works another night or has the day off.",
        "m.addConstrs(work[n, d, 'night'] + work[n, d + 1, 'early'] + work[n, d + 1, 'late'] <= 1"
        " for n in nurses for d in days[:-1])",
        {" + work[n, d + 1, 'late']": ""},
    ),
    case(
        "wrong-label",
        "After a night, a guard has another night or the day off.",
        "m.addConstrs(stand[d, 'night'] + stand[d + 1, 'dawn'] + stand[d + 1, 'noon'] <= 1"
        " for d in days[:-1])",
        {" + stand[d + 1, 'noon']": ""},
        setting="duties = ['dawn', 'noon', 'night']\nstand = m.addVars(days, duties)\n",
    ),
    case(
        "swapped-keys",
        "Minimise the distance.",
        "m.setObjective(gp.quicksum(km[i, j] * drive[i, j] for i in sites for j in sites))",
        {"km[i, j]": "km[j, i]"},
        {"km[i, j] * drive[i, j]": "km[j, i] * drive[j, i]", "km[i, j]": "(km[i, j] + km[j, i])"},
    ),
    case(
        "swapped-keys",
        "Minimise the rent.",
        "m.setObjective(rent['Hull'] * lease['Hull'] + rent['York'] * lease['York'])",
        {"rent['York']": "rent['Hull']"},
        setting="rent = {'Hull': 5, 'York': 6}",
    ),
    case(
        "wrong-shift",
        "Stock must cover the following week's orders.",
        "m.addConstrs(stock[t] >= orders[t + 1] for t in weeks[1:-1])",
        {"t + 1": "t", "+ 1": "- 1"},
        {"stock[t] >= orders[t + 1]": "stock[t - 1] >= orders[t]"},
    ),
    case(
        "wrong-shift",
        "Stock must cover the next week's sales.",
        "sales = {t: 3 * t for t in weeks}\n"
        "m.addConstrs(stock[t] >= sales[t + 1] for t in weeks[:-1])",
        {},
    ),
    case(
        "wrong-shift",
        "No early on the day after a late.",
        "m.addConstrs(work[n, d, 'late'] + work[n, d + 1, 'early'] <= 1 for n in nurses"
        " for d in range(2, 14))",
        {"d + 1": "d - 1"},
    ),
    case(
        "wrong-window",
        "Nobody works more than 3 nights in a row.",
        "m.addConstrs(sum(work[n, d + k, 'night'] for k in range(4)) <= 3 for n in nurses"
        " for d in range(1, 10))",
        {"range(4)": "range(3)", "(4)": "(5)"},
    ),
    case(
        "wrong-window",
        "A nurse works at most 4 shifts in any 7 days.",
        "m.addConstrs(sum(work.sum(n, e, '*') for e in range(d, d + 7)) <= 4 for n in nurses"
        " for d in range(1, 8))",
        {"d + 7": "d + 8"},
    ),
    case(
        "short-range",
        "Stock never falls.",
        "m.addConstrs(stock[t] <= stock[t + 1] for t in range(1, 6))",
        {"(1, 6)": "(1, 5)", "(1, ": "(2, "},
    ),
    case(
        "short-range",
        "From week 2, stock is at least 5.",
        "m.addConstrs(stock[t] >= 5 for t in range(2, 7))",
        {},
    ),
    case(
        "wrap-around",
        "The level rises by at most 2 a step.",
        "m.addConstrs(level[t] <= level[t - 1] + 2 for t in range(1, 4))",
        {"(1, 4)": "(4)"},
        {"level[t - 1] + 2 for t in range(1, ": "(level[t - 1] if t else 0) + 2 for t in range("},
        setting="level = [m.addVar() for t in range(4)]",
    ),
    case(
        "unit-mismatch",
        "The work must fit in the time.",
        "m.addConstr(make.prod(run_time) / 60 <= hours)",
        {" / 60": "", "/ 60": "* 60", "60": "100"},
        {" / 60 <= hours": " <= 60 * hours", "/ 60": "* (1 / 60)", "<= hours": "<= 0.9 * hours"},
        setting=HOURS,
    ),
    case(
        "unit-mismatch",
        "At least 15% are nuts.",
        "m.addConstr(make['nut'] >= share / 100 * make.sum())",
        {" / 100": ""},
        {"make['nut'] >= share / 100": "100 * make['nut'] >= share", "share / 100": "0.15"},
        setting=HOURS + "# opt: share unit=percent\n# > At least 15% are nuts.\nshare = 15",
    ),
    case(
        "unit-mismatch",
        "Keep pay within the budget.",
        "m.addConstr(sum(wage * length[s] * work.sum('*', '*', s) for s in shifts)"
        " <= 1000 * budget)",
        {"length[s] * ": "", "1000 * ": ""},
        setting="""
# opt: wage unit=GBP/h
wage = 20
# opt: length unit=h
length = {"early": 8, "late": 8, "night": 10}
# opt: budget unit=kGBP
budget = 9
""",
    ),
    case(
        "unit-mismatch",
        "A rate may be marked without what it is per.",
        "m.addConstr(price * coal <= budget)",
        {},
        setting="""
# opt: price unit=EUR
price = 20
# opt: budget unit=EUR
budget = 900
# opt: coal unit=t
coal = m.addVar()
""",
    ),
    case(
        "big-m",
        "Nothing is made unless the line is on.",
        "m.addConstr(x <= 900 * on)",
        {"900": "250", "900 ": "1e9 "},
        {"900": "700", "900 ": "1e4 "},
        setting="# opt: most\n# > We can make 700.\nm.addConstr(x + y <= 700)",
    ),
    case(
        "missing-parameter",
        "A site ships nothing unless leased, and never more than its capacity.",
        "m.addConstrs(ship.sum(i, '*') <= capacity[i] * lease[i] for i in sites)",
        {"capacity[i]": "99"},
        setting="""
# opt: capacity
capacity = {"Hull": 5, "York": 6, "Bury": 7}
# opt: other
m.addConstr(lease.prod(capacity) >= 8)
""",
    ),
    case(
        "missing-parameter",
        "One of the seniors works every early.",
        "m.addConstrs(sum(work[n, d, 'early'] for n in seniors) >= 1 for d in days)",
        {"in seniors": "in nurses"},
        setting="""
# opt: seniors
seniors = ["Ann", "Bo"]
# opt: other
m.addConstr(sum(work[n, 1, "late"] for n in seniors) <= 1)
""",
    ),
    case(
        "unused-parameter",
        "The run time must fit in the hours.",
        "m.addConstr(make.prod(run_time) / 60 <= hours)",
        {".prod(run_time)": ".sum()"},
        setting=HOURS,
    ),
    case(
        "unused-variable",
        "The run time must fit in the hours.",
        "m.addConstr(make.prod(run_time) / 60 <= hours)",
        {"make.prod(run_time)": "x * sum(run_time.values())"},
        setting=HOURS,
    ),
    case(
        "cost-sign",
        "Maximise the takings less the rent.",
        "m.setObjective(9 * x - fixed_cost * on, GRB.MAXIMIZE)",
        {"- fixed": "+ fixed"},
        {"- fixed_cost * on": "+ fixed_cost * (1 - on)"},
        setting="# opt: fixed_cost\nfixed_cost = 50",
    ),
    case(
        "wrong-sign",
        "Orders are met from stock or from what is bought.",
        "m.addConstrs(stock[t] == stock[t - 1] + buy[t] - orders[t] for t in weeks[1:])",
        {"+ buy": "- buy", "- orders": "+ orders"},
        {"== stock[t - 1] + buy[t] - orders[t]": "+ orders[t] - buy[t] == stock[t - 1]"},
        setting=BUYING,
    ),
    case(
        "wrong-shift",
        "Orders are met from stock or from what is bought.",
        "m.addConstrs(stock[t] == stock[t - 1] + buy[t] - orders[t] for t in weeks[1:])",
        {"orders[t]": "orders[t - 1]", "buy[t]": "buy[t - 1]"},
        setting=BUYING,
    ),
    case(
        "wrong-shift",
        "What is bought arrives a week later.",
        "m.addConstrs(stock[t] == stock[t - 1] + buy[t - 1] - orders[t] for t in weeks[1:])",
        {},
        setting=BUYING,
    ),
    case(
        "wrong-sign",
        "Stock plus overtime is at most 9.",
        "m.addConstrs(stock[t] + overtime[t] <= 9 for t in weeks)",
        {"+ overtime": "- overtime"},
        {"+ overtime[t] <= 9": "<= 9 - overtime[t]"},
    ),
    case(
        "wrong-sign",
        "Each stop takes its time.",
        "m.addConstrs(at[j] >= at[i] + stop - 99 * (1 - drive[i, j]) "
        "for i in sites for j in sites)",
        {"+ stop": "- stop"},
        {">= at[i] + stop - 99 * (1 - drive[i, j])": "- stop + 99 >= at[i] + 99 * drive[i, j]"},
        setting="# opt: stop\nstop = 5\n\nat = m.addVars(sites)",
    ),
    case(
        "may-be-negative",
        "The two differ by at most 5.",
        "d = m.addVar(lb=-GRB.INFINITY)\nm.addConstr(d == x - y)\n"
        "m.addConstr(stock[1] == gp.abs_(d))",
        {"lb=-GRB.INFINITY": ""},
    ),
    case(
        "may-be-negative",
        "The balance can be negative.",
        "balance = m.addVar(lb=-9)",
        {"lb=-9": ""},
    ),
    case("may-be-negative", "No balance can be negative.", "balance = m.addVar()", {}),
    case(
        "may-be-negative", "Choose the output; profit may be negative.", "output = m.addVar()", {}
    ),
    case(
        "may-be-negative",
        "The flow is at least -4.",
        "flow = m.addVar(lb=-GRB.INFINITY)\nm.addConstr(flow >= -4)",
        {"lb=-GRB.INFINITY": ""},
    ),
    case(
        "no-effect",
        "Hull stays leased.",
        "m.addConstr(lease['Hull'] == 1)",
        {"==": "<="},
        {"==": ">="},
    ),
    case(
        "no-effect",
        "Shipping may come to 3 tonnes.",
        "m.addConstr(ship.sum() <= 3)",
        {"<= 3": "<= 3000"},
        {"<= 3": "<= 30"},
        setting="# opt: most\nm.addConstrs(ship[i, j] <= 1 for i in sites for j in stores)",
    ),
    case(
        "no-effect",
        "The mix has enough fibre.",
        "m.addConstr(4 * x + 9 * y >= 6 * (x + y))",
        {"6 *": "0.06 *"},
        {"6 *": "3 *"},
    ),
    case(
        "no-effect",
        "We pay for the highest stock.",
        "m.addConstrs(x >= stock[t] for t in weeks)",
        {">=": "<="},
        setting="# opt: need\nm.addConstr(stock.sum() >= 9)\n\n# opt: pay\nm.setObjective(3 * x)",
    ),
    case(
        "wrong-number",
        "The shed takes 450 kg.",
        "m.addConstrs(stock[t] <= 450 for t in weeks)",
        {"450": "540"},
        {"450": "0.45", "stock[t] <= 450": "2 * stock[t] <= 900"},
    ),
    case("wrong-number", "The pipe takes 60 kg.", "flow = m.addVar(ub=60)", {"60": "85"}),
    case(
        "missing-parameter",
        "We finish with at least 3 in stock.",
        "m.addConstr(stock[6] >= 3)",
        {"stock[6]": "overtime[6]"},
    ),
    case(
        "unit-mismatch",
        "The line runs for 35 hours.",
        "m.addConstr(make.prod(run_time) <= 35 * 60)",
        {" * 60": ""},
        {"35 * 60": "2100", " <= 35 * 60": " / 60 <= 35"},
        setting=HOURS,
    ),
    case(
        "wrong-direction",
        "Stock is exactly the orders.",
        "m.addConstrs(stock[t] == orders[t] for t in weeks)",
        {"==": "<="},
    ),
    case(
        "variable-as-condition",
        "The limit is 5 when on, and else 9.",
        "m.addConstr(x <= 9 - 4 * on)",
        {
            "9 - 4 * on": "(5 if on else 9)",
            "x <= 9": "(x or y) <= 9",
            "4 * on": "any([on, x])",
            "x <= 9 - 4 * on": "on and x <= 5",
        },
    ),
    case(
        "sum-of-keys",
        "Stock adds up to at most 50.",
        "m.addConstr(sum(stock.values()) <= 50)",
        {".values()": "", "stock.values()": "level for level in stock"},
    ),
    case(
        "constant-row",
        "Some site is leased.",
        "m.addConstr(sum(lease[i] for i in sites if km[i, i] < 9) >= 1)",
        {"< 9": "> 9", "lease[i]": "km[i, i]"},
    ),
    case(
        "empty-range",
        "Nights are limited.",
        "m.addConstrs(work.sum('*', d, 'night') <= 1 for d in range(1, 15))",
        {"1, 15": "15, 1", "'night'": "'Night'"},
    ),
    case(
        "would-raise",
        "Stock covers the orders to come.",
        "m.addConstrs(stock[t] >= orders[t + 1] for t in weeks[:-1])",
        {"[:-1]": "", ">=": ">", "orders": "ordres"},
    ),
    case(
        "would-raise",
        "With large data, the ends are tried.",
        "m.addConstrs(flow[i, t] <= flow[i, t + 1] for i in range(300) for t in range(299))",
        {"299": "300"},
        setting="flow = m.addVars(300, 300)",
    ),
]


@pytest.mark.parametrize(("code", "sentence", "right", "slips", "same", "setting"), CASES)
def test_slips_are_found_and_right_code_is_not(code, sentence, right, slips, same, setting):
    assert not warned(code, sentence, right, setting)
    for changes, is_wrong in ((slips, True), (same, False)):
        for old, new in changes.items():
            assert old in right
            changed = right.replace(old, new)
            assert bool(warned(code, sentence, changed, setting)) == is_wrong, changed


@pytest.mark.parametrize(
    ("code", "sentence", "wrong", "right"),
    [
        ("unit-mismatch", "It must fit.", "m.addConstr(make.prod(run_time) / 100 <= hours)", "60"),
        ("wrong-label", "York stays shut.", "lease['Hull'].UB = 0", '"York"'),
        (
            "sum-of-keys",
            "Stock is limited.",
            "m.addConstr(sum(stock) <= 50)",
            "sum(stock.values())",
        ),
    ],
)
def test_a_certain_repair_is_offered(code, sentence, wrong, right):
    [found] = warned(code, sentence, wrong, HOURS)
    [(_, new)] = found.repair.swaps
    assert to_code(new).endswith(right)


def test_a_unit_that_may_be_marked_wrongly_gets_no_repair():
    [found] = warned(
        "unit-mismatch", "It must fit.", "m.addConstr(make.prod(run_time) <= hours)", HOURS
    )
    assert found.message == (
        "The units of `hours` (h) do not match `run_time[p] * make[p]` (min/item, item): the first"
        " needs × 60, and the code has no conversion."
    )
    assert found.repair is None


@pytest.mark.parametrize(("ending", "is_certain"), [("", True), (", down to -10", False)])
def test_a_variable_is_freed_only_where_the_text_has_no_floor(ending, is_certain):
    [found] = warned("may-be-negative", f"The flow can be negative{ending}.", "flow = m.addVar()")
    assert bool(found.repair) == is_certain


@pytest.mark.parametrize(("week", "count"), [("t", 0), ("t + 1", 1)])
def test_large_sets_that_depend_on_an_index_are_sampled_at_their_ends(week, count):
    setting = "fill = m.addVars(4000, weeks)\n"
    row = f"sum(fill[o, {week}] for o in range(t, 4000)) <= 9"
    code = f"m.addConstrs({row} for s in sites for t in weeks)"
    assert len(warned("would-raise", "Fill few orders.", code, setting)) == count
    pair = pair_of("", f"{PREAMBLE}{SETTING}{setting}\n# opt: it\n{code}\n")
    (trial,) = expansions_of(pair, pair.by_id["it"])
    assert sum(len(row.body.terms) for row in trial.rows) < 1000


@pytest.mark.parametrize(
    "limit",
    [
        "1 / sum(1 for j in items if j % 1000 == 500)",
        "min(j for j in items if j % 1000 == 500)",
        "sorted([j for j in items])[2000]",
    ],
)
def test_an_error_that_only_the_sample_has_is_not_reported(limit):
    setting = "items = range(4000)\nfill = m.addVars(items)\n"
    code = f"m.addConstrs(fill[i] <= {limit} for i in items)"
    assert warned("would-raise", "Fill few orders.", code, setting) == []


@pytest.mark.parametrize(
    ("code", "sentence", "block", "kind"),
    [
        ("big-m", "It runs if it is on.", "m.addConstr(x <= 1e9 * on)", "exact"),
        ("may-be-negative", "It is at least -4.", "m.addConstr(x >= -4)", "exact"),
        ("may-be-negative", "The flow can be negative.", "flow = m.addVar()", "guess"),
        (
            "wrap-around",
            "It rises slowly.",
            "v = [x, y]\nm.addConstrs(v[t] <= v[t - 1] + 1 for t in range(2))",
            "exact",
        ),
    ],
)
def test_the_part_of_a_rule_that_reads_no_english_is_exact(code, sentence, block, kind):
    assert [found.kind for found in warned(code, sentence, block)] == [kind]


def test_a_filter_with_no_case_in_the_data_is_only_information():
    code = "m.addConstrs(drive[i, j] == 0 for i, j in km if km[i, j] > 150)"
    found = [f for f in findings("No leg is over 150 km.", code) if f.code == "empty-range"]
    assert [each.severity for each in found] == ["information"]


def test_a_figure_that_only_unreadable_code_uses_is_not_called_unused():
    script = PREAMBLE + HOURS.replace("products", "['bolt', 'nut']")
    script += "\n# opt: a\nm.addConstr(make.prod(run_time) >= 1)\n\n# opt: b\nadd_shift(m, hours)\n"
    found = check(pair_of("\n\n".join(re.findall(r"# > (.*)", script)), script))
    assert "unused-parameter" not in [each.code for each in found]
