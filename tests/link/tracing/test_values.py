import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optmd.checks.run import check
from optmd.link.tracing.values import fully_traced
from optmd.script.edit.rewrite import swap_edits
from optmd.text import apply_edits
from support import pair_of

CODES = ("wrong-value", "untraced-value", "missing-row")
KILNS = """
| Kiln | Fuel | Load (kg) | Firing time (h) | Losses % |
|---|---|---|---|---|
| K1 | gas | 1,200 | 8 | 5 |
| K2 | wood | 450 | 14 | 12 |
| K3 | gas | 800 | 9 | 4 |
"""
ORDERS = "\n| Pot | Wk 1 | Wk 2 |\n|-|-|-|\n| Tall Jug | 10 | 20 |\n| Cup | 30 | - |\n"


def traced(text, entry, marker=""):
    quote = text.strip().splitlines()[0]
    script = f"DATA = {{\n    # opt: p {marker}\n    # > {quote}\n    {entry},\n}}\n"
    pair = pair_of(text, script)
    return pair, [finding for finding in check(pair) if finding.code in CODES]


@pytest.mark.parametrize(
    ("text", "entry", "marker"),
    [
        ("We have 1.5 million to spend.", '"budget": 1_500_000', ""),
        ("At least 30% must be jugs.", '"share": 0.3', ""),
        ("At least 30% must be jugs.", '"share": 30', "unit=percent"),
        ("A firing takes 2 hours.", '"firing": 120', "unit=min"),
        ("We open at 06:30.", '"opening": 390', "unit=min"),
        ("Make between 5 and 9 jugs.", '"max_jugs": 9', ""),
        ("A jug earns $2 and a cup $3.", '"profit": {"jug": 2, "cup": 3}', ""),
        (
            "We need 4 t of red clay and 7 t of white.",
            '"need": {"red clay": 4, "white clay": 7}',
            "",
        ),
        ("Jugs and cups earn $2 and $3 respectively.", '"profit": {"jug": 2, "cup": 3}', ""),
        ("Jugs and cups take 5 days and bowls 6.", '"days": {"jug": 5, "cup": 5, "bowl": 6}', ""),
        ("We fire 40 hours, except week 2, with 25.", '"hours": {1: 40, 2: 25, 3: 40}', ""),
        (
            "A jug takes 2 kg of clay and 3 g of glaze; a cup takes 4 kg of clay and 5 g of glaze.",
            '"glaze": {"jug": 3, "cup": 5}',
            "",
        ),
        ("We plan for weeks 1 to 3.", '"weeks": list(range(1, 4))', ""),
        ("The potters are P1 to P3.", '"potters": ["P1", "P2", "P3"]', ""),
        ("We throw jugs, cups and bowls.", '"pots": ["jug", "cup", "bowl"]', ""),
        (KILNS, '"kilns": ["K1", "K2", "K3"]', ""),
        (KILNS, '"load": {"K1": 1200, "K2": 450, "K3": 800}', ""),
        (KILNS, '"load": {"K1": 1.2, "K2": 0.45, "K3": 0.8}', "unit=t"),
        (KILNS, '"load": [1200, 450, 800]', ""),
        (KILNS, '"by_fuel": {"gas": ["K1", "K3"], "wood": ["K2"]}', ""),
        (KILNS, '"gas_kilns": ["K1", "K3"]', """select="keys='Kiln', where={'Fuel': 'gas'}\""""),
        (ORDERS, '"orders": {"tall_jug": {1: 10, 2: 20}, "cup": {1: 30}}', ""),
        (ORDERS, '"orders": {(1, "Tall Jug"): 10, (2, "Tall Jug"): 20, (1, "Cup"): 30}', ""),
    ],
)
def test_right_values_are_traced(text, entry, marker):
    pair, findings = traced(text, entry, marker)
    assert findings == []
    assert fully_traced(pair, pair.anchors[0])


@pytest.mark.parametrize(
    ("text", "entry", "marker", "repaired"),
    [
        ("We have 40 kg of clay.", '"clay": 45', "", '"clay": 40'),
        ("We have 40 kg of clay and there is no waste.", '"clay": 0', "", '"clay": 40'),
        ("At least 30% must be jugs.", '"share": 0.35', "", '"share": 0.3'),
        ("A firing takes 2 hours.", '"firing": 2', "unit=min", '"firing": 120'),
        ("A jug earns $2 and a cup $3.", '"gain": {"jug": 3, "cup": 2}', "", '"jug": 2, "cup": 3'),
        ("We plan for weeks 1 to 4.", '"weeks": [1, 2, 3]', "", "[1, 2, 3, 4]"),
        (KILNS, '"load": {"K1": 1200, "K2": 800, "K3": 450}', "", '"K2": 450, "K3": 800'),
        (KILNS, '"load": {"K1": 8, "K2": 14, "K3": 9}', "", '"K1": 1200'),
        (KILNS, '"losses": {"K1": 0.05, "K2": 0.21, "K3": 0.04}', "", '"K2": 0.12'),
        (KILNS, '"load": {"K1": 1200, "K2": 450}', "", '"K3": 800'),
        ("Orders are 12, 30, 26 and 41.", '"orders": [12, 26, 30, 41]', "", "[12, 30, 26, 41]"),
        (ORDERS, '"orders": {"Tall Jug": {1: 20, 2: 10}, "Cup": {1: 30}}', "", "{1: 10, 2: 20}"),
    ],
)
def test_wrong_values_are_reported_and_repaired(text, entry, marker, repaired):
    pair, (finding,) = traced(text, entry, marker)
    assert not fully_traced(pair, pair.anchors[0])
    assert repaired in apply_edits(pair.script.text, swap_edits(pair.script, finding.repair.swaps))


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("A jug earns $2 and a cup $3.", '"cup_profit": 2'),
        ("A jug earns $2, a cup $3 and a bowl $4.", '"profit": {"jug": 2, "cup": 3}'),
        ("A jug takes 3 hours and a cup twice as long.", '"hours": {"jug": 3, "cup": 2}'),
        ("A jug costs $9 and a cup $4 more.", '"cost": {"jug": 9, "cup": 4}'),
        ("We throw jugs, cups and bowls.", '"pots": ["jug", "cup"]'),
        ("We throw jugs, cups and bowls.", '"pots": ["cup", "bowl"]'),
        ("Make between 5 and 9 jugs.", '"max_jugs": 5'),
        ("We have 1.5 million to spend.", '"budget": 1.5'),
        ("| | A | B |\n|-|-|-|\n| A | 0 | 2 |\n| B | 3 | 0 |", '"km": [[0, 3], [2, 0]]'),
        (KILNS, '"size": {"K1": 8, "K2": 14, "K3": 9}'),
        ("| Job | Time |\n|-|-|\n| A | 2 h |\n| B | 30 min |", '"time": {"A": 2, "B": 30}'),
    ],
)
def test_a_doubtful_value_earns_no_seal(text, entry):
    pair, _ = traced(text, entry)
    assert not fully_traced(pair, pair.anchors[0])


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("We work 5 days of 8 hours.", '"hours": 40'),
        ("At first there is no stock of the four glazes.", '"opening_stock": 0'),
        ("Firing ruins 20% of pots.", '"yield": 0.8'),
        ("A jug takes 3 hours and a cup twice as long.", '"hours": {"jug": 3, "cup": 6}'),
        ("Only jugs need handles, 2 each.", '"handles": {"jug": 2, "cup": 0}'),
        ("| Job | Time |\n|-|-|\n| A | 2 h |\n| B | 30 min |", '"time": {"A": 120, "B": 30}'),
        (KILNS, '"gas_load": {"K1": 1200, "K3": 800}'),
        (KILNS, '"is_gas": {"K1": 1, "K2": 0, "K3": 1}'),
        (ORDERS, '"orders": {"Tall Jug": {1: 10, 2: 20}, "Cup": {1: 30, 2: 0}}'),
    ],
)
def test_fair_readings_raise_no_alarm(text, entry):
    assert traced(text, entry)[1] == []


def test_the_finding_points_at_the_cell():
    _, (finding,) = traced(KILNS, '"load": {"K1": 1200, "K2": 540, "K3": 800}')
    assert finding.problem_span.of(KILNS) == "450"
    assert finding.message == "The table says 450; the code has `load[K2]` = 540."


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    stated=st.lists(st.integers(1, 9), min_size=3, max_size=3),
    coded=st.lists(st.integers(1, 9), min_size=3, max_size=3),
    text=st.sampled_from(
        [
            "A jug earns ${}, a cup ${} and a bowl ${}.",
            "We earn {} for a jug, {} for a cup and {} for a bowl.",
            "Jugs, cups and bowls earn {}, {} and {}.",
            "With 5 potters, a jug earns ${}. A cup earns ${}, and a bowl ${}.",
            "| Pot | Profit | Clay |\n|-|-|-|\n|jug|{}|1|\n|cup|{}|2|\n|bowl|{}|3|",
        ]
    ),
)
def test_only_the_stated_values_earn_the_seal(stated, coded, text):
    for values in (stated, coded, stated[::-1], [1, 2, 3]):
        entry = '"profit": {{"jug": {}, "cup": {}, "bowl": {}}}'.format(*values)
        pair, _ = traced(text.format(*stated), entry)
        assert fully_traced(pair, pair.anchors[0]) == (values == stated)


def test_a_grid_of_numbers_pasted_as_prose_is_left_to_the_llm():
    loads = {f"K{n}": 500 + n for n in range(120)}
    text = "The loads are " + ", ".join(f"{load} for {kiln}" for kiln, load in loads.items()) + "."
    pair, findings = traced(text, f'"load": {loads}')
    assert findings == [] and not fully_traced(pair, pair.anchors[0])
