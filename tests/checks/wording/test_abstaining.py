"""Right code whose numbers or names a rule cannot follow from the text draws no warning."""

import re

import pytest
from optmd.checks.matching.unquoted_rules import reads_as_a_rule
from optmd.checks.run import check
from support import PREAMBLE, pair_of

ASK = "How many jugs and bowls should we make?"
GOAL = "Maximise profit, which is $7 for jugs and $11 for bowls."
RANGE = "Make at least 13 and at most 83 in total."
VALUE_CODES = {"wrong-value", "untraced-value"}
CLAY = "A jug takes 3 kg of clay and a bowl takes 5 kg of clay."
WHEEL = "A jug takes 20 minutes on the wheel and a bowl takes 35 minutes."


def warnings(aside, passage, code):
    """`aside` is in the problem, and no block quotes it."""
    blocks = [(ASK, "jugs = m.addVar()\nbowls = m.addVar()")]
    if "MIZE" in code:
        blocks.append((passage, f"m.setObjective({code})"))
        blocks.append((RANGE, "m.addConstr(jugs + bowls >= 13)\nm.addConstr(jugs + bowls <= 83)"))
    else:
        blocks.append((passage, code if "\n" in code else f"m.addConstr({code})"))
        blocks.append((GOAL, "m.setObjective(7 * jugs + 11 * bowls, GRB.MAXIMIZE)"))
    script = "".join(f"\n# opt: b{n}\n# > {q}\n{c}\n" for n, (q, c) in enumerate(blocks))
    problem = "\n\n".join([ASK, aside, *re.findall(r"# > (.*)", script)[1:]])
    return [f.message for f in check(pair_of(problem, PREAMBLE + script)) if f.serious]


CONVERTED = [
    (WHEEL, "We have at most 70 wheel hours.", "20 * jugs + 35 * bowls <= 4200"),
    (WHEEL, "The wheel is available for 6 shifts.", "20 * jugs + 35 * bowls <= 2880"),
    (WHEEL, "We can use the wheel for at most 2 fortnights.", "20 * jugs + 35 * bowls <= 40320"),
    (WHEEL, "We have at most 9 working days.", "20 * jugs + 35 * bowls <= 4320"),
    (WHEEL, "We have at most 70 hours.", "0.3333 * jugs + 0.5833 * bowls <= 70"),
    (CLAY, "We have at most 2 metric tons of clay.", "3 * jugs + 5 * bowls <= 2000"),
    (CLAY, "We have at most 4 quintals of clay.", "3 * jugs + 5 * bowls <= 400"),
    (CLAY, "We have at most 900 pounds of clay.", "3 * jugs + 5 * bowls <= 408.2"),
    (CLAY, "We have at most 900 lb of clay.", "3 * jugs + 5 * bowls <= 408"),
    (CLAY, "We have at most 60 kg of clay a day for the week.", "3 * jugs + 5 * bowls <= 420"),
    (
        "A jug needs 12 hours to dry and a bowl needs 36 hours.",
        "We have 80 rack days available.",
        "0.5 * jugs + 1.5 * bowls <= 80",
    ),
    (
        "A jug takes 40 g of glaze and a bowl takes 2 oz of glaze.",
        "We have at most 900 g of glaze.",
        "40 * jugs + 56.7 * bowls <= 900",
    ),
    (
        "A jug takes 2 cups of slip and a bowl takes 3 pints of slip.",
        "We have at most 90 cups of slip.",
        "2 * jugs + 6 * bowls <= 90",
    ),
    ("", "We must make at least 3 gross of jugs.", "jugs >= 432"),
    ("", "We must make at least 15 pairs of bowls.", "bowls >= 30"),
]
THOUSANDS = [
    ("A jug costs 40 and a bowl costs 65.", sentence, f"40 * jugs + 65 * bowls <= {limit}")
    for sentence, limit in [
        ("We can spend at most 9 grand.", 9000),
        ("We can spend at most 1.2 M.", 1200000),
        ("We can spend at most 9 (in thousands).", 9000),
        ("We can spend at most 9 kEUR.", 9000),
        ("In thousands of euros, we can spend at most 9.", 9000),
        ("We can spend at most 9.500 in all.", 9500),
        ("We can spend at most 12 500 in all.", 12500),
    ]
]
WORKED_OUT = [
    ("A crate holds 24 jugs.", "We can ship at most 5 crates of jugs.", "jugs <= 120"),
    ("Jugs are sold in packs of six.", "We must sell at least 15 packs.", "jugs >= 90"),
    (
        "A van takes 4 crates. A crate holds 18 bowls.",
        "We can fill at most 3 vans with bowls.",
        "bowls <= 216",
    ),
    ("We already have 35 jugs in stock.", "We must deliver at least 90 jugs.", "jugs >= 55"),
    ("We already have 11 jugs in stock.", "We must deliver at least 90 jugs.", "jugs >= 79"),
    ("The shop has 35 left over.", "We must deliver at least 90 jugs.", "jugs >= 55"),
    ("About 10% of jugs crack in the kiln.", "We must deliver at least 90 jugs.", "jugs >= 100"),
    ("About 8% of jugs crack in the kiln.", "We must deliver at least 90 jugs.", "jugs >= 98"),
    (
        f"{CLAY} The school has been promised 45 kg of the clay.",
        "We have 600 kg of clay available.",
        "3 * jugs + 5 * bowls <= 555",
    ),
    (
        f"{WHEEL} There are 4 potters.",
        "Each potter can work at most 38 hours.",
        "20 * jugs + 35 * bowls <= 9120",
    ),
    (
        WHEEL,
        "Our 4 wheels run at most 6 hours a day on 5 days, less 90 minutes for cleaning.",
        "20 * jugs + 35 * bowls <= 7110",
    ),
    (
        f"{CLAY} A sack is 25 kg.",
        "We have at most 30 sacks of clay.",
        "3 * jugs + 5 * bowls <= 750",
    ),
    (
        f"{CLAY} Trimming a bowl wastes another 20% of its clay.",
        "We have at most 600 kg of clay.",
        "3 * jugs + 6 * bowls <= 600",
    ),
    ("Last year we sold 80 jugs.", "We can sell at most 25% more jugs this year.", "jugs <= 100"),
    ("We make 200 pots in all.", "At least 30% of the pots must be jugs.", "jugs >= 60"),
    ("", "Since each buyer takes at most 3 bowls, sales are capped at 140.", "bowls <= 140"),
    ("", "The limit was at most 50 jugs, and is now 65.", "jugs <= 65"),
    ("", "We must make at least 6 jugs a day, Monday to Friday.", "jugs >= 30"),
    ("The shops are Mill, Quay and Park.", "Each shop needs at least 15 jugs.", "jugs >= 45"),
    ("Bowls are sold as nests.", "We must make at least 16 nests.", "bowls >= 48"),
    ("", "The order is for at least 40 jugs, plus 5 spares.", "jugs >= 45"),
    (
        "A jug sells for $19 and a bowl for $26. Materials cost $4 a jug and $9 a bowl.",
        "Maximise the profit.",
        "15 * jugs + 17 * bowls, GRB.MAXIMIZE",
    ),
    (
        "A jug earns $19 and a bowl earns $26. A bowl's box costs us $2.50 and its ribbon $0.75.",
        "Maximise the earnings.",
        "19 * jugs + 22.75 * bowls, GRB.MAXIMIZE",
    ),
]
OTHER_NAMES = [
    ("", "Minimise the empty shelf space.", "jugs + bowls, GRB.MAXIMIZE"),
    ("", "We want the least waste.", "jugs + bowls, GRB.MAXIMIZE"),
    ("", "Minimise the number of customers turned away.", "jugs + bowls, GRB.MAXIMIZE"),
    (CLAY, "Minimise the clay that is thrown out.", "3 * jugs + 5 * bowls, GRB.MAXIMIZE"),
    (CLAY, "Maximise the clay left over.", "3 * jugs + 5 * bowls, GRB.MINIMIZE"),
    (WHEEL, "Minimise the idle time of the wheel.", "20 * jugs + 35 * bowls, GRB.MAXIMIZE"),
    (
        "A jug earns $7 and a bowl $11.",
        "Minimise the profit that we forgo.",
        "7 * jugs + 11 * bowls, GRB.MAXIMIZE",
    ),
    (
        "A jug costs $7 and a bowl $11.",
        "Maximise what we keep of the grant.",
        "7 * jugs + 11 * bowls, GRB.MINIMIZE",
    ),
]


@pytest.mark.parametrize(
    ("aside", "passage", "code"), [*CONVERTED, *THOUSANDS, *WORKED_OUT, *OTHER_NAMES]
)
def test_right_code_draws_no_warning(aside, passage, code):
    assert warnings(aside, passage, code) == []


@pytest.mark.parametrize(
    ("aside", "passage", "code"),
    [
        (CLAY, "We have at most 600 kg of clay.", "3 * jugs + 5 * bowls <= 650"),
        (CLAY, "We have at most 600 kg of clay.", "3 * jugs + 8.5 * bowls <= 600"),
        (WHEEL, "We have at most 70 hours.", "20 * jugs + 35 * bowls <= 70"),
        ("", "We must deliver at least 90 jugs.", "jugs >= 55"),
        ("We opened in 1987.", "We must deliver at least 90 jugs.", "jugs >= 55"),
        (CLAY, "Minimise the clay.", "3 * jugs + 5 * bowls, GRB.MAXIMIZE"),
    ],
)
def test_a_slip_in_what_is_understood_is_still_found(aside, passage, code):
    assert warnings(aside, passage, code)


@pytest.mark.parametrize(
    ("aside", "passage", "right", "wrong"),
    [
        ("A crate holds 24 jugs.", "We can ship at most 5 crates.", 120, None),
        ("", "We can ship at most 3 score jugs.", 60, None),
        ("Nine jugs are in stock.", "We must supply at least 50 jugs.", 41, 56),
        ("", "A tray of 8 jugs at $19 costs $35 to fire.", 117, 127),
    ],
)
def test_a_parameter_that_was_worked_out(aside, passage, right, wrong):
    def codes(value):
        script = f"# opt: amount\n# > {passage}\njugs = {value}\n"
        return {f.code for f in check(pair_of(f"{aside} {passage}", script))} & VALUE_CODES

    assert not codes(right)
    assert wrong is None or codes(wrong)


@pytest.mark.parametrize(
    ("sentence", "is_a_rule"),
    [
        ("We cannot sell more than 30 jugs.", True),
        ("No se puede vender más de 30 jugs en el mercado.", False),
    ],
)
def test_only_english_is_read_as_a_rule(sentence, is_a_rule):
    pair = pair_of(f"{ASK} {sentence}", f"{PREAMBLE}# opt: jugs\n# > {ASK}\njugs = m.addVar()\n")
    assert reads_as_a_rule(pair, pair.problem.sentences[-1]) == is_a_rule


def in_one_block(problem, code="m.addConstrs(x[t] <= 7 for t in range(3))"):
    quote = problem.split("\n")[-1]
    script = f"{PREAMBLE}x = m.addVars(range(4))\n\n# opt: it\n# > {quote}\n{code}\n"
    return [finding.code for finding in check(pair_of(problem, script))]


@pytest.mark.parametrize(
    "problem",
    [
        "Wir töpfern Krüge und Schalen.\nAm Ende darf nichts mehr im Lager sein.",
        "Nous faisons des cruches et des bols.\nLe four ne peut pas cuire plus de 9 pièces.",
        "Hacemos jarras y cuencos para el mercado.\nNo se puede usar más de 9 kg.",
        "Wij maken kannen en kommen voor een markt.\nMaximaal 9 per dag.",
        "Мы делаем кувшины и миски.\nПечь вмещает не более 9 изделий.",
        "我们制作水壶和碗。\n窑炉每天最多只能烧制 9 件产品。",
        "We make jugs and bowls for the market.\nDer Ofen darf nicht mit mehr als 9 laufen.",
    ],
)
def test_another_language_is_noted_once_and_not_guessed_at(problem):
    found = in_one_block(problem)
    assert found.count("not-english") == 1
    assert {"short-range", "wrong-number", "untraced-number"}.isdisjoint(found)


def test_rules_that_read_no_english_run_on_any_language():
    problem = "Wir töpfern Krüge und Schalen.\nAm Ende darf nichts mehr im Lager sein."
    assert "would-raise" in in_one_block(problem, "m.addConstr(x[9] <= 0)")


@pytest.mark.parametrize(
    "problem",
    [
        "clay 600 kg max\njug 3 kg, bowl 5 kg\nprofit jug 7, bowl 11 -> maximise",
        "Depots: São Paulo, Zürich, Los Angeles, La Paz, El Paso, Las Vegas.\nmax 9 trucks/depot",
        "$\\max \\sum_i c_i x_i$\n$\\alpha x_i + β y_i \\le b_{de}$, $x \\in \\{0, 1\\}$",
        "| Ware | Preis für die Kunden |\n|-|-|\n| Krug und Schale | 7 |\n\nOrders: 9 max.",
        "Menu: crème brûlée, café au lait.\nWe can make at most 9 of each.",
        "lanes DE, EN, LA, NE, SE\nim ok w/ 9 pallets per lane, des says 8",
    ],
)
def test_terse_english_names_and_maths_are_not_foreign(problem):
    assert "not-english" not in in_one_block(problem)
