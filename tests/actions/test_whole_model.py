"""A change to the text is a change to the whole model, and no part of it is dropped."""

import asyncio

import pytest
from optmd.actions import repairs, revise
from optmd.actions.accepting import accept
from optmd.actions.removing import remove
from optmd.actions.sync import sync
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.link.join import rejoin
from support import ScriptedLlm, edited, example, optimum, verdict, warnings_of

SOFT = ("we must build at least 10 desks.", "each desk short of 10 desks costs us EUR 5.")
GOAL = "total_margin: maximize(sum(margin[p]*build[p] for p in pieces)-fine*short) #3,8"
RULE = 'fine=5 #8 EUR\nshort=integer() #8\nschool_order: build["desk"]+short>=min_desks #8'
SCHOOL = "- A school has ordered desks, so we must build at least 10 desks.\n"


def run(action, pair, *replies, **arguments):
    llm = ScriptedLlm(*replies)
    proposal = asyncio.run(action(pair, Session(llm, debug_tries=0), **arguments))
    assert not llm.replies
    return rejoin(pair, proposal.script or pair.script.text), proposal.notes


def soft(pair):
    return edited(pair, text=SOFT), f"min_desks=10 #8\n{RULE}"


def test_the_llms_change_to_another_block_is_taken_verified_and_shown():
    pair, rule = soft(example("workshop"))
    after, notes = run(sync, pair, f"{rule}\n{GOAL}", verdict())
    assert "fine * short" in after.by_id["total_margin"].block.code and warnings_of(after) == []
    assert any(note.startswith("Changed total_margin") for note in notes)


def test_an_objection_to_another_block_is_acted_on_or_else_shown():
    pair, rule = soft(example("workshop"))
    objection = verdict(total_margin="It lacks the fine.")
    after, _ = run(sync, pair, rule, objection, GOAL, verdict())
    assert "fine * short" in after.by_id["total_margin"].block.code and warnings_of(after) == []
    after, _ = run(sync, pair, rule, objection, "none")
    assert ("failed-check", "total_margin") in warnings_of(after)


def test_a_change_to_the_users_block_is_offered_and_taken_with_no_llm(tmp_path):
    mine = edited(
        example("workshop", tmp_path), code=("margin[p] * build[p]", "build[p] * margin[p]")
    )
    mine = edited(mine, code=("GRB.MAXIMIZE)", "GRB.MAXIMIZE)  # mine"))
    pair, rule = soft(rejoin(mine, accept(mine, ["total_margin"]).script))
    after, _ = run(sync, pair, f"{rule}\n{GOAL}", verdict())
    old, new = (
        each.by_id["total_margin"].block.span.of(each.script.text) for each in (pair, after)
    )
    assert old == new and ("proposed-change", "total_margin") in warnings_of(after)
    assert run(sync, after)[0].script.text == after.script.text
    taken = rejoin(after, repairs.take_proposal(after, "total_margin").script)
    assert "fine * short" in taken.script.text and "# mine" in taken.script.text
    assert warnings_of(taken) == []


def test_the_users_block_stays_with_its_reworded_sentence():
    pair = edited(
        example("workshop"), code=('build["desk"] >= min_desks', 'min_desks <= build["desk"]')
    )
    pair = edited(pair, text=("at least 10", "exactly 10"))
    after, _ = run(sync, pair, 'school_order: build["desk"]==min_desks #8', verdict())
    anchor = after.by_id["school_order"]
    assert "min_desks <=" in anchor.block.code and anchor.stale
    assert "exactly 10" in anchor.span.of(after.problem.text)


def test_a_block_comes_after_all_that_it_now_uses():
    pair = edited(example("workshop"), text=("How many", "We may hire up to 9 carts. How many"))
    reply = "carts=integer() #3\nlimit=2*oak_stock #6\nbuild=integer(pieces,ub=limit) #4"
    after, _ = run(sync, pair, reply, verdict())
    assert optimum(after.script.text) == 6196


def test_a_new_goal_is_aligned_though_it_leaves_a_parameter_unused():
    pair = edited(example("workshop"), text=("earn the most", "use the least oak"))
    after, _ = run(sync, pair, "total_margin: minimize(oak_use@build) #3", verdict())
    assert warnings_of(after) == [] and optimum(after.script.text) == 32


def test_the_old_goal_can_become_a_rule_beside_the_new_one():
    pair = edited(example("workshop"), text=("earn the most", "earn 5000 with the least oak"))
    reply = "total_margin: margin@build>=5000 #3\noak: minimize(oak_use@build) #3"
    after, _ = run(sync, pair, reply, verdict())
    assert [after.by_id[name].kind for name in ("total_margin", "oak")] == [
        "constraint",
        "objective",
    ]
    assert warnings_of(after) == []


def test_the_sentence_of_a_parameter_that_goes_is_read_again():
    pair = edited(example("festival"), text=("earn the most", "prepare the most"))
    reply = "total_earnings: none\nearning: none\nmade: maximize(sum(prepare[f] for f in foods)) #"
    after, _ = run(sync, pair, f"{reply}{len(pair.problem.sentences)}", verdict())
    assert {"earning", "total_earnings"}.isdisjoint(after.by_id) and warnings_of(after) == []


def test_a_new_goal_takes_its_own_name_and_unit_and_keeps_comments():
    pair = edited(example("workshop"), text=("earn the most", "use the least oak"))
    pair = edited(pair, code=("GRB.MAXIMIZE)", "GRB.MAXIMIZE)  # agreed"))
    after, _ = run(sync, pair, "oak_used: minimize(oak_use@build) #3", verdict())
    goal = after.by_id["oak_used"].block
    assert "total_margin" not in after.script.text and "unit" not in goal.marker.attributes
    assert "# agreed" in goal.code and warnings_of(after) == []


def test_no_verdict_overrules_a_value_that_was_copied_from_the_text():
    pair = edited(example("workshop"), text=("We have 170", "There are only 90"))
    reply = 'margin={"stool":18,"shelf":53,"desk":140} #4'
    after, _ = run(sync, pair, reply, verdict(), "none")
    assert {("wrong-value", "margin"), ("wrong-value", "oak_stock")} <= set(warnings_of(after))


def test_blocks_that_the_llm_leaves_as_they_are_follow_a_sentence_in_wholly_new_words():
    pair = edited(example("workshop"), text=(SCHOOL, "- Desk output: 10 minimum.\n"))
    again = 'school_order: build["desk"]>=min_desks #8'
    assert warnings_of(run(sync, pair, again, verdict())[0]) == []
    after, _ = run(sync, pair, "none", verdict(), again, verdict())
    assert warnings_of(after) == []


def test_a_sentence_that_is_set_aside_is_named():
    pair = edited(example("workshop"), text=(SCHOOL, f"- Thanks for the help.\n{SCHOOL}"))
    assert "Thanks for the help." in " ".join(run(sync, pair, "none", verdict())[1])


def test_numbers_move_into_a_file_in_one_sync(tmp_path):
    (tmp_path / "stock.csv").write_text("oak\n150\n")
    old = "We have 170 m² of oak in stock, and no more arrives before the month is out."
    pair = edited(example("workshop", tmp_path), text=(old, "See stock.csv for the wood to hand."))
    reply = 'oak_stock=file("stock.csv",value="oak") #5\noak_limit: oak_use@build<=oak_stock #5'
    after, _ = run(sync, pair, reply, verdict())
    assert after.evaluator.symbol("oak_stock") == 150 and warnings_of(after) == []


def test_sync_deletes_no_rule_and_remove_takes_its_parameter_too():
    pair = edited(example("workshop"), text=(SCHOOL, f"\n## Dropped\n\n{SCHOOL}\n## Mix\n\n"))
    after, _ = run(sync, pair, "school_order: none\nmin_desks: none", verdict())
    assert ("proposed-change", "school_order") in warnings_of(after)
    assert run(sync, after)[0].script.text == after.script.text
    after = rejoin(after, remove(after, ["school_order"]).script)
    assert "min_desks" not in after.script.text and warnings_of(after) == []


def test_removing_a_rule_that_the_text_still_states_leaves_a_warning():
    pair = example("workshop")
    assert ("missing-block", None) in warnings_of(rejoin(pair, remove(pair, ["oak_limit"]).script))


def test_a_new_column_goes_to_the_llm():
    lines = example("workshop").problem.text.split("\n")
    lines[4:9] = [
        a + b
        for a, b in zip(lines[4:9], [" Least |", "---|", " 20 |", " 15 |", " 12 |"], strict=True)
    ]
    pair = edited(example("workshop"), text=(example("workshop").problem.text, "\n".join(lines)))
    reply = (
        'least=table(1,keys="Piece",value="Least") #4\nfloor: build[p]>=least[p] for p in pieces #4'
    )
    after, _ = run(sync, pair, reply, verdict())
    assert "floor" in after.by_id and warnings_of(after) == []
    after, _ = run(sync, pair, "none", verdict(missing=[(4, "The least.")]), "none")
    assert ("changed-columns", None) in warnings_of(after)


def test_code_that_the_user_needs_is_never_removed():
    pair = edited(
        example("workshop"), code=('m.addConstr(build["desk"]', 'order = m.addConstr(build["desk"]')
    )
    pair = edited(pair, code=("    return m", "    print(order)\n    return m"))
    with pytest.raises(OptmdError, match="`order` undefined"):
        remove(pair, ["school_order"])


@pytest.mark.parametrize(
    ("mine", "reply", "kept"),
    [
        (
            'order = m.addConstr(build["desk"] >= 1, name="PO_4471")  # signed\norder.Lazy = 1',
            'build["desk"]>=min_desks',
            ["order = m.addConstr(", 'name="PO_4471"', "# signed", "order.Lazy = 1"],
        ),
        (
            'desks = build["desk"]\norder = m.addConstr(desks >= 1, "PO")\nprint(desks)',
            'build["desk"]>=min_desks',
            ['desks = build["desk"]', 'name="PO"', "print(desks)"],
        ),
        (
            'order = {}\nfor q in ["desk"]:\n'
            '    order[q] = m.addConstr(build[q] >= 1, name=f"PO_{q}")'
            "\n    order[q].Lazy = 1",
            'build[p]>=min_desks for p in pieces if p=="desk"',
            ["order = {}", "order[p] = m.addConstr(", "PO", "order[p].Lazy = 1"],
        ),
    ],
)
def test_regenerating_keeps_what_is_the_users(mine, reply, kept):
    old = 'm.addConstr(build["desk"] >= min_desks, name="school_order")'
    pair = edited(example("workshop"), code=(old, mine.replace("\n", "\n    ")))
    pair = edited(pair, code=("    return m", "    print(order)\n    return m"))
    after, _ = run(
        revise.regenerate, pair, f"school_order: {reply} #8", verdict(), name="school_order"
    )
    block = after.script.text.partition("# opt: school_order")[2].partition("# opt:")[0]
    assert [part for part in kept if part not in block] == []
    assert warnings_of(after) == [] and optimum(after.script.text) == 6196
