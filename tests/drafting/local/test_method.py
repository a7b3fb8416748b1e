"""A small LLM's lines, scripted, through the real loop."""

import asyncio
from pathlib import Path

import pytest
from optmd.actions import revise
from optmd.actions.deep_check import deep_findings
from optmd.actions.sync import sync
from optmd.checks.run import check
from optmd.drafting.local.draft_model import DraftModel
from optmd.drafting.local.drafts import DraftBuilder
from optmd.drafting.local.grammar import Line, variables_in
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.llm.interface import Hesitation, LlmError, Reply
from optmd.problem.read import read_problem
from optmd.workspace.pairs import open_pair

BAKERY = (Path(__file__).parents[3] / "examples" / "bakery.opt.md").read_text("utf-8")
VARIABLES = "loaves: number of loaves baked (whole)\ncakes: number of cakes baked (whole)"
GOAL = '"earn the most" maximize earnings: 2*loaves + 3*cakes\n'
FLOUR = '"at most 40 kg of flour" flour: 0.5*loaves + 0.3*cakes <= 40\n'
OVEN = '"free for 600 minutes" oven: 4*loaves + 10*cakes <= 600\n'
ORDER = '"must bake at least 20 loaves" loaves: loaves >= 20\n'


class SmallLlm:
    """Gives the replies in order."""

    name, small = "small", True

    def __init__(self, *replies):
        self.replies, self.requests = list(replies), []

    async def complete(self, request):
        self.requests.append(request)
        assert self.replies, f"No reply is left after:\n{request.messages[-1].content}"
        reply = self.replies.pop(0)
        return reply if isinstance(reply, Reply) else Reply(reply)


def pair_of(problem, script=""):
    return open_pair(Path("/plan.opt.md"), problem, script, Path("/"))


def synced(problem, *replies, script="", action=sync):
    llm = SmallLlm(*replies)
    proposal = asyncio.run(action(pair_of(problem, script), Session(llm, debug_tries=0)))
    assert not llm.replies
    return pair_of(problem, proposal.script or script), llm


def warnings(pair):
    return [f"{finding.anchor}: {finding.message}" for finding in check(pair) if finding.serious]


def code(pair, name):
    return " ".join(pair.by_id[name].block.code.split())


@pytest.fixture(scope="module")
def bakery():
    return synced(BAKERY, VARIABLES, GOAL, FLOUR, OVEN, ORDER)[0]


def test_every_number_becomes_a_named_parameter_with_its_sentence(bakery):
    parameters = [anchor for anchor in bakery.anchors if anchor.kind == "parameter"]
    assert {anchor.id: bakery.evaluator.symbol(anchor.id) for anchor in parameters} == {
        "earnings_per_loaf": 2,
        "earnings_per_cake": 3,
        "flour_per_loaf": 0.5,
        "flour_per_cake": 0.3,
        "max_flour": 40,
        "oven_per_loaf": 4,
        "oven_per_cake": 10,
        "max_oven": 600,
        "min_loaves": 20,
    }
    assert "flour_per_loaf * loaves + flour_per_cake * cakes <= max_flour" in code(bakery, "flour")
    assert bakery.by_id["flour"].block.marker.quotes == (
        "A loaf takes 0.5 kg of flour and a cake takes 0.3 kg.",
        "We can use at most 40 kg of flour a day.",
    )
    assert all(anchor.sealed for anchor in bakery.anchors)
    assert warnings(bakery) == []


@pytest.mark.parametrize(
    "invention",
    [
        '"cannot be negative" cakes: cakes >= 0\n',
        '"at least one of each" cakes: cakes >= 1\n',
        '"A loaf takes 0.5 kg of flour" loaf_flour: 0.5*loaves <= 40\n',
        '"cakes are popular" mix: cakes >= loaves\n',
        FLOUR,
    ],
)
def test_an_invented_line_is_dropped_and_the_skipped_rules_are_quoted(bakery, invention):
    pair, llm = synced(BAKERY, VARIABLES, GOAL, FLOUR, invention, ORDER, OVEN)
    assert set(pair.by_id) == set(bakery.by_id)
    assert "at least 20 loaves" in llm.requests[-2].grammar
    assert llm.requests[-1].messages[-1].content == GOAL + FLOUR + ORDER


def test_a_line_that_quotes_a_rate_is_asked_for_again_from_its_limit(bakery):
    half = '"A loaf takes 0.5 kg of flour" flour: 0.5*loaves <= 40\n'
    pair, _ = synced(BAKERY, VARIABLES, GOAL, half, FLOUR, OVEN, ORDER)
    assert pair.script.text == bakery.script.text


def test_a_number_that_no_line_uses_is_a_warning():
    problem = BAKERY.replace(
        "We bake loaves and cakes.", "We bake loaves and cakes, with 7% waste."
    )
    pair, _ = synced(problem, VARIABLES, GOAL, FLOUR, OVEN, ORDER.strip(), ORDER)
    assert any("7%" in warning for warning in warnings(pair))


@pytest.mark.parametrize(("rival", "warned"), [(" >=", True), (" <", False)])
def test_a_close_call_is_a_warning_unless_it_is_about_spelling(rival, warned):
    torn = Reply(OVEN, hesitations=(Hesitation(OVEN.index(" <="), rival, 0.45),))
    pair, _ = synced(BAKERY, VARIABLES, GOAL, FLOUR, torn, ORDER)
    assert bool(warnings(pair)) == warned


@pytest.mark.parametrize("sense", ["<=", ">="])
def test_a_rules_objection_is_shown_whether_or_not_the_llm_gives_way(sense):
    wrong, last = FLOUR.replace("<=", ">="), FLOUR.replace("<=", sense)
    pair, _ = synced(BAKERY, VARIABLES, GOAL, wrong, OVEN, ORDER, wrong, last)
    assert f"{sense} max_flour" in code(pair, "flour")
    assert [warning.partition(":")[0] for warning in warnings(pair)] == ["flour"]


@pytest.mark.parametrize("limit", ["10", "10*60"])
def test_hours_are_turned_into_minutes_once(limit):
    problem = BAKERY.replace("600 minutes", "10 hours")
    oven = f'"free for 10 hours" oven: 4*loaves + 10*cakes <= {limit}\n'
    pair, _ = synced(problem, VARIABLES, GOAL, FLOUR, oven, ORDER)
    assert "oven_per_cake * cakes <= max_oven * 60," in code(pair, "oven")


@pytest.mark.parametrize(
    ("rate", "limit", "factor"),
    [
        ("kg", "tonnes", " * 1000"),
        ("tonnes", "kg", " / 1000"),
        ("metres", "km", " * 1000"),
        ("inches", "feet", " * 12"),
        ("kWh", "MWh", " * 1000"),
        ("km", "miles", " * 1.609344"),
        ("ounces", "pounds", " * 16"),
        ("pounds", "tons", " * 2000"),
        ("minutes", "hours/week", " * 60"),
        ("kg", "kilograms", ""),
        ("hours", "days", ""),  # A working day has no fixed length.
    ],
)
def test_a_limit_is_converted_to_the_unit_of_its_rates(rate, limit, factor):
    problem = f"""A loaf takes 4 {rate} of stock and a cake takes 7 {rate}.
We can use at most 40 {limit} of stock.
A loaf earns $2 and a cake $3. How many of each should we bake to earn the most?"""
    line = Line(f"at most 40 {limit} of stock", "", "stock", "4*loaves + 7*cakes <= 40")
    model = DraftModel(read_problem(problem), variables_in(VARIABLES))
    assert (
        DraftBuilder(model, set())
        .drafts(model.read(line), "")[-1]
        .code.endswith(f"max_stock{factor}")
    )


@pytest.mark.parametrize(
    ("sentence", "formula", "expected"),
    [
        (
            "At most 30% of the items can be cakes",
            "cakes/(loaves + cakes) <= 0.3",
            "cakes <= max_mix_share * (loaves + cakes)",
        ),
        (
            "At least a third of the items must be cakes",
            "cakes >= 1/3*(loaves + cakes)",
            "cakes >= min_mix_share * (loaves + cakes)",
        ),
        (
            "We must bake at least twice as many loaves as cakes",
            "loaves >= 2*cakes",
            "loaves >= min_mix_ratio * cakes",
        ),
        ("We must bake more loaves than cakes", "loaves > cakes", "loaves >= cakes"),
        (
            "Cakes minus loaves must be at least -15",
            "cakes - loaves >= -15",
            "cakes - loaves >= min_mix,",
        ),
        ("We must bake between 5 and 30 cakes", "5 <= cakes <= 30", "cakes <= max_mix"),
    ],
)
def test_shares_ratios_and_ranges(sentence, formula, expected):
    line = f'"{sentence}" mix: {formula}'
    pair, _ = synced(f"{BAKERY}\n{sentence}.\n", VARIABLES, GOAL, FLOUR, OVEN, ORDER, line)
    assert expected in code(pair, "mix")
    assert warnings(pair) == []


def test_the_text_outranks_the_llm_on_whole_numbers():
    guess = VARIABLES.replace("whole", "divisible")
    pair, _ = synced(f"{BAKERY}\nUse whole numbers.\n", guess, GOAL, FLOUR, OVEN, ORDER)
    assert "GRB.INTEGER" in code(pair, "cakes")


def test_a_small_tables_cells_are_fetched_by_reference():
    problem = """Plan the bakery.

| Item | Price | Cost | Flour (kg) |
|---|---|---|---|
| Loaf | $5 | $3 | 0.5 |
| Cake | $8 | $5 | 0.3 |

We can use at most 40 kg of flour. Maximize the profit.
"""
    goal = '"Maximize the profit" maximize profit: (5 - 3)*loaves + (8 - 5)*cakes\n'
    pair, _ = synced(problem, VARIABLES, goal, FLOUR)
    assert "(price_per_cake - cost_per_cake) * cakes" in code(pair, "profit")
    assert pair.by_id["cost_per_cake"].block.marker.attributes["column"] == "Cost"
    assert warnings(pair) == []


@pytest.mark.parametrize("labels", [("Loaf", "Cake"), ("Baked", "Baked")])
def test_a_percentage_in_a_cell_is_a_fraction(labels):
    table = "| Item | Waste |\n|---|---|\n| {} | 4% |\n| {} | 9% |\n".format(*labels)
    goal = '"Minimize the waste" minimize waste: 0.04*loaves + 0.09*cakes\n'
    pair, _ = synced(
        f"{table}\nWe must bake at least 20 loaves. Minimize the waste.", VARIABLES, goal, ORDER
    )
    objective = pair.evaluator.value(pair.by_id["waste"].block.statements[0].value)
    assert sorted(objective.terms.values()) == pytest.approx([0.04, 0.09])


def test_a_problem_with_no_goal_gets_no_invented_one():
    with pytest.raises(OptmdError, match="No objective"):
        synced(BAKERY.rpartition("How many")[0] + "We invest in ovens. The maximum order is 9.")


def test_nonsense_is_refused():
    with pytest.raises(LlmError, match="makes no sense"):
        synced(BAKERY, "Certainly!")


def test_a_reworded_sentence_costs_one_line_and_keeps_the_names(bakery):
    problem = BAKERY.replace("we must bake at least 20 loaves", "we may bake at most 25 loaves")
    line = '"we may bake at most 25 loaves" cap: loaves <= 25'
    pair, llm = synced(problem, line, script=bakery.script.text)
    assert "loaves >= 20" not in llm.requests[0].messages[-1].content
    assert pair.evaluator.symbol("max_loaves") == 25
    assert "loaves <= max_loaves" in code(pair, "loaves_minimum")
    assert code(pair, "flour") == code(bakery, "flour")


def test_a_new_sentence_costs_one_line(bakery):
    line = '"We can sell at most 35 cakes" cakes: cakes <= 35'
    pair, _ = synced(f"{BAKERY}\nWe can sell at most 35 cakes.\n", line, script=bakery.script.text)
    assert set(pair.by_id) - set(bakery.by_id) == {"max_cakes", "cakes_limit"}
    assert warnings(pair) == []


def test_a_new_product_gets_its_variable_and_its_terms(bakery):
    problem = f"{BAKERY}\nA pie earns $6, takes 0.7 kg of flour and needs 15 minutes in the oven.\n"
    pair, _ = synced(
        problem,
        f"{VARIABLES}\npies: number of pies baked (whole)",
        GOAL.replace("cakes", "cakes + 6*pies"),
        FLOUR.replace("cakes", "cakes + 0.7*pies"),
        OVEN.replace("cakes", "cakes + 15*pies"),
        script=bakery.script.text,
    )
    assert "flour_per_pie * pies" in code(pair, "flour")
    assert warnings(pair) == []


def test_a_hand_edit_is_vouched_for_only_if_a_blind_draft_is_equivalent(bakery):
    def verify(pair, session):
        return revise.verify(pair, session, ["loaves_minimum"])

    same = bakery.script.text.replace("loaves >= min_loaves", "2 * min_loaves <= 2 * loaves")
    pair, _ = synced(BAKERY, ORDER, script=same, action=verify)
    assert pair.by_id["loaves_minimum"].sealed

    other = pair_of(BAKERY, same.replace("<= 2 * loaves", "<= 2 * loaves + cakes"))
    session = Session(SmallLlm(ORDER))
    findings, _ = asyncio.run(deep_findings(other, session, ["loaves_minimum"]))
    assert [finding.anchor for finding in findings] == ["loaves_minimum"]


def test_a_limit_said_of_each_serves_several_lines_whatever_they_quote():
    problem = """We bake loaves and cakes. Each machine can run for at most 90 hours.
A loaf takes 4 hours of mixing and a cake takes 6. A loaf takes 7 hours of baking and a cake 5.
A loaf earns $2 and a cake $3. How many of each should we bake to earn the most?"""
    mixing = '"Each machine can run for at most 90 hours" mixing: 4*loaves + 6*cakes <= 90\n'
    baking = '"7 hours of baking" baking: 7*loaves + 5*cakes <= 90'
    pair, _ = synced(problem, VARIABLES, GOAL, mixing, baking)
    assert "baking_per_cake * cakes <= max_baking" in code(pair, "baking")


def test_a_limit_for_each_that_reaches_only_one_is_a_warning():
    problem = BAKERY.replace("at least 20 loaves", "at least 20 of each")
    pair, _ = synced(problem, VARIABLES, GOAL, FLOUR, OVEN, '"20 of each" loaves: loaves >= 20')
    assert any("may apply to more" in warning for warning in warnings(pair))


def test_a_number_that_a_rewritten_line_leaves_out_is_a_warning(bakery):
    problem = BAKERY.replace("least 20 loaves", "least 20 loaves, which the oven burns 3% of")
    pair, _ = synced(problem, ORDER, ORDER, script=bakery.script.text)
    assert any("3%" in warning for warning in warnings(pair))


def test_a_sentence_that_only_announces_rules_is_background():
    problem = BAKERY.replace("A loaf takes", "The plan must meet several conditions. A loaf takes")
    pair, _ = synced(problem, VARIABLES, GOAL, FLOUR, OVEN, ORDER)
    assert warnings(pair) == []


def test_equal_limits_in_one_sentence_are_two_gaps():
    problem = read_problem("The front rack holds at most 50 units; the back rack at most 50 units.")
    model = DraftModel(problem, variables_in(VARIABLES))
    model.entries.append(model.read(Line("front rack", "", "front", "loaves <= 50")))
    assert [gap.value for gap in model.gaps()] == [50]


def test_an_amount_after_a_word_that_often_has_a_label_is_still_a_gap():
    problem = read_problem("Line 2 is idle. We must process 75 orders and plant 40 trees.")
    assert [gap.value for gap in DraftModel(problem, variables_in(VARIABLES)).gaps()] == [75, 40]


@pytest.mark.parametrize(
    "stray",
    [
        '"at most 40 kg of flour" maximize flour: 0.5*loaves + 0.3*cakes\n',
        '"How many of each should we bake" minimize items: loaves + cakes\n',
    ],
)
def test_a_stray_goal_is_asked_for_again_from_the_question(bakery, stray):
    pair, llm = synced(BAKERY, VARIABLES, stray, GOAL, FLOUR, OVEN, ORDER)
    assert "earn the most" in llm.requests[2].grammar
    assert pair.script.text == bakery.script.text


def test_a_profit_with_no_costs_in_it_is_asked_for_as_margins():
    problem = """A loaf sells for $5 and a cake sells for $8. A loaf costs $3 and a cake costs $4.
We can bake at most 30 items. Maximize the profit."""
    takings = '"Maximize the profit" maximize profit: 5*loaves + 8*cakes\n'
    margins = '"Maximize the profit" maximize profit: (5 - 3)*loaves + (8 - 4)*cakes\n'
    limit = '"at most 30 items" items: loaves + cakes <= 30'
    pair, llm = synced(problem, VARIABLES, takings, margins, limit)
    assert "QUOTE margins" in llm.requests[2].grammar
    assert warnings(pair) == []


def test_a_number_of_things_is_not_the_sum_that_a_rule_limits():
    problem = """A loaf takes 0.5 kg of flour and a cake takes 0.3 kg.
We can use at most 40 kg of flour. Maximize the number of items."""
    goal = '"Maximize the number of items" maximize items: 0.5*loaves + 0.3*cakes\n'
    pair, _ = synced(problem, VARIABLES, goal, FLOUR)
    assert "setObjective(loaves + cakes," in code(pair, "items")
    assert any("plain count" in warning for warning in warnings(pair))


def test_yes_or_no_choices_are_binary_and_their_rules_are_asked_for():
    problem = """A mural draws 70 visitors and a fountain draws 90 visitors.
We cannot build both the mural and the fountain. The mural must be built.
What should we build to draw the most visitors?"""
    pair, _ = synced(
        problem,
        "mural: 1 if the mural is built (whole)\nfountain: whether it is built (whole)",
        '"the most visitors" maximize visitors: 70*mural + 90*fountain',
        '"We cannot build both the mural and the fountain." either: mural + fountain <= 1',
        '"The mural must be built." promised: mural == 1',
    )
    assert all("GRB.BINARY" in code(pair, name) for name in ("mural", "fountain"))
    assert {"either", "promised"} <= set(pair.by_id)


def test_a_limit_that_is_stated_twice_is_one_rule():
    problem = f"{BAKERY}\nIn short, cap on cakes: 35.\n\nThe cap on cakes is thirty-five.\n"
    line = '"cap on cakes: 35" cakes: cakes <= 35'
    pair, _ = synced(problem, VARIABLES, GOAL, FLOUR, OVEN, ORDER, line, line)
    assert warnings(pair) == []


def test_equal_numbers_go_to_the_lines_that_they_measure():
    text = "Bun_1 has 4 g of salt for $6.\n\nBun_2 has 6 g of salt for $4.\n\nMinimize the cost."
    buns = variables_in("bun_1: buns (whole)\nbun_2: other buns (whole)")
    goal = DraftModel(read_problem(text), buns).read(
        Line("cost", "minimize", "cost", "6*bun_1 + 4*bun_2")
    )
    assert [(use.fact.sentence.number, use.fact.unit) for use in goal.uses] == [(1, "$"), (2, "$")]


@pytest.mark.parametrize(("rival", "warned"), [("60", False), ("40", True)])
def test_another_way_to_cut_a_number_into_tokens_is_no_close_call(rival, warned):
    torn = Reply(OVEN, hesitations=(Hesitation(OVEN.rindex("600"), rival, 0.45),))
    pair, _ = synced(BAKERY, VARIABLES, GOAL, FLOUR, torn, ORDER)
    assert bool(warnings(pair)) == warned


def test_a_preference_for_more_of_one_is_not_taken_for_background():
    problem = f"{BAKERY}\nThe owner prefers to have more loaves than cakes.\n"
    line = '"prefers to have more loaves than cakes" mix: loaves > cakes'
    pair, _ = synced(problem, VARIABLES, GOAL, FLOUR, OVEN, ORDER, line)
    assert "loaves >= cakes" in code(pair, "mix")


def test_a_subtraction_that_is_worded_backwards_is_a_warning():
    sentence = "Cakes subtracted from loaves must come to at least 5"
    line = f'"{sentence}" mix: cakes - loaves >= 5'
    pair, _ = synced(f"{BAKERY}\n{sentence}.\n", VARIABLES, GOAL, FLOUR, OVEN, ORDER, line)
    assert any("wrong way round" in warning for warning in warnings(pair))


def test_two_limits_that_were_added_up_are_a_warning():
    sentence = "We can sell at most 35 cakes and at most 70 loaves"
    line = f'"{sentence}" sales: cakes + loaves <= 35 + 70'
    pair, _ = synced(f"{BAKERY}\n{sentence}.\n", VARIABLES, GOAL, FLOUR, OVEN, ORDER, line)
    assert any("made into one" in warning for warning in warnings(pair))


@pytest.mark.parametrize(("rule", "is_whole"), [("", False), ("Use whole numbers.", True)])
def test_what_is_weighed_is_divisible_unless_the_text_says_otherwise(rule, is_whole):
    weighed = VARIABLES.replace("number of cakes", "kg of cakes")
    pair, _ = synced(f"{BAKERY}\n{rule}\n", weighed, GOAL, FLOUR, OVEN, ORDER)
    assert ("GRB.INTEGER" in code(pair, "cakes")) == is_whole
    assert "GRB.INTEGER" in code(pair, "loaves")


def test_a_big_table_gets_worked_examples_one_correction_and_warnings():
    rows = "".join(f"| Bun {n} | {n + 1} |\n" for n in range(1, 70))
    problem = f"| Bun | Price |\n|-|-|\n{rows}\nBake at most 40 buns. Maximize the takings.\n"
    first = """buns=table(1,keys="Bun") #1
price=table(1,keys="Bun",value="Price") #1
bake=integer(buns) #3
most: sum(bake)<=cap #2
takings: maximize(price@bake) #3"""
    pair, llm = synced(problem, first, "most: sum(bake)<=limit #2")
    assert llm.requests[0].preamble and "pen" not in llm.requests[0].messages[-1].content
    assert any(warning.startswith("takings: A small LLM is seldom") for warning in warnings(pair))


def test_a_share_of_a_weighted_total_is_a_new_rule():
    sentence = "At least 45% of the flour must go into cakes"
    line = f'"{sentence}" mix: 0.3*cakes >= 0.45*(0.5*loaves + 0.3*cakes)'
    pair, _ = synced(f"{BAKERY}\n{sentence}.\n", VARIABLES, GOAL, FLOUR, OVEN, ORDER, line)
    assert "mix" in pair.by_id


def test_a_number_that_the_text_only_implies_is_allowed_at_a_second_try_and_shown():
    problem = "We have 36 m of ribbon to edge a banner. Make its area as large as possible."
    stuck = '"We have 36 m of ribbon to edge a banner" ribbon: 36 == 36'
    pair, llm = synced(
        problem,
        "wide: width of the banner (whole)\ntall: height of the banner (whole)",
        '"as large as possible" maximize area: wide*tall',
        stuck,
        stuck.replace("36 == 36", "2*(wide + tall) <= 36"),
    )
    assert ['"2"' in request.grammar for request in llm.requests[2:]] == [False, True]
    assert "INTEGER" not in code(pair, "wide")
    assert any("does not give" in warning for warning in warnings(pair))


def test_it_stops_asking_about_limits_that_the_llm_keeps_missing():
    limits = " ".join(f"Shelf {n} holds at most {n + 60} trays." for n in range(1, 10))
    pair, _ = synced(f"{BAKERY}\n{limits}\n", VARIABLES, GOAL, FLOUR, OVEN, *[ORDER] * 7)
    assert sum("Nothing in the script implements" in warning for warning in warnings(pair)) == 9
