import asyncio
from functools import cache
from pathlib import Path

import pytest
from optmd.actions import accepting, revise, rewording
from optmd.actions.removing import remove
from optmd.actions.sync import sync
from optmd.checks.run import check
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.llm.interface import LlmError, TooLong
from support import (
    BAKERY,
    BAKERY_ITEMS,
    FLOUR,
    ScriptedLlm,
    bakery_reply,
    item,
    items,
    optimum,
    pair_of,
    verdict,
    warnings_of,
)


def run(action, problem, script, *replies, arguments=(), **settings):
    llm = ScriptedLlm(*replies)
    session = Session(
        llm, Path("bakery.opt.md"), Path("bakery_model.py"), **{"debug_tries": 0} | settings
    )
    proposal = asyncio.run(action(pair_of(problem, script), session, *arguments))
    assert not llm.replies
    return proposal, llm.prompts


@cache
def bakery():
    return run(sync, BAKERY, "", bakery_reply(), verdict())[0].script


def serious(problem, script):
    return warnings_of(pair_of(problem, script))


def changed_blocks(before, after):
    old, new = (
        {a.id: a.block.span.of(text) for a in pair_of("", text).anchors} for text in (before, after)
    )
    return {id for id in old | new if old.get(id) != new.get(id)}


def test_a_new_script_is_sealed_and_runs_without_optmd():
    pair = pair_of(BAKERY, bakery())
    assert {a.id: a.seal.who for a in pair.anchors if a.sealed} == {
        **dict.fromkeys(
            ["products", "profit", "flour_per_item", "flour_available", "least_loaves"], "text"
        ),
        **dict.fromkeys(["bake", "flour", "order", "earnings"], "scripted"),
    }
    assert check(pair) == []
    assert optimum(bakery()) == 340


def test_a_guess_is_put_to_the_verifier_and_only_its_verdict_sends_the_block_back():
    first = bakery_reply(flour=FLOUR.replace("<=", ">="))
    replies = first, verdict(flour="Reversed."), items(item("flour", [5], FLOUR)), verdict()
    proposal, prompts = run(sync, BAKERY, "", *replies)
    assert proposal.script == bakery()
    assert "- flour: The text says *at most" in prompts[1]
    assert prompts[2].count("Trouble:") == 1 and "Reversed." in prompts[2]
    assert "order:" not in prompts[3].partition("Parts to judge")[2]


def test_a_guess_that_the_verifier_overrules_is_gone_until_the_block_changes():
    first = bakery_reply(flour=FLOUR.replace("<=", ">="))
    script = run(sync, BAKERY, "", first, verdict())[0].script
    assert serious(BAKERY, script) == []
    edited = script.replace("flour_per_item[p] * bake[p]", "bake[p] * flour_per_item[p]")
    assert serious(BAKERY, edited) == [("wrong-direction", "flour")]


def test_what_stays_wrong_after_five_rounds_is_a_finding():
    rounds = [
        reply
        for n in range(1, 6)
        for reply in (items(item("flour", [5], FLOUR + " + 0" * n)), verdict(flour="Not so."))
    ]
    proposal, _ = run(sync, BAKERY, "", bakery_reply(), verdict(flour="Not so."), *rounds)
    assert serious(BAKERY, proposal.script) == [("failed-check", "flour")]
    assert "+ 0" not in proposal.script


@pytest.mark.parametrize(
    "code",
    [
        "import os",
        "__import__('os').system('true') <= 1",
        "bake['loaf'] <= len(open('secret').read_text())",
        "bake['loaf'] <= eval('1')",
        "bake['loaf'].__class__ <= 1",
        "bake['loaf'] <= (lambda: 1)()",
        "m.write('x.lp')",
        "while True: pass",
    ],
)
def test_code_outside_the_language_never_reaches_the_script(code):
    again = items(item("order", [6], code))
    proposal, _ = run(sync, BAKERY, "", bakery_reply(order=code), again, verdict())
    assert pair_of(BAKERY, proposal.script).by_id["order"].block.code == "pass"
    assert ("failed-check", "order") in serious(BAKERY, proposal.script)


def test_a_refused_variable_is_put_back_before_its_users():
    whole = bakery_reply()
    proposal, _ = run(
        sync, BAKERY, "", bakery_reply(bake="bake = integer(goods)"), whole, verdict()
    )
    assert optimum(proposal.script) == 340
    assert serious(BAKERY, proposal.script) == []


@pytest.mark.parametrize("code", ["maximise(takings)", "m.setObjective(takings, GRB.MAXIMIZE)"])
def test_a_refused_objective_is_corrected_however_it_is_spelled(code):
    replies = bakery_reply(earnings=code), items(BAKERY_ITEMS["earnings"]), verdict()
    assert optimum(run(sync, BAKERY, "", *replies)[0].script) == 340


def test_a_run_time_error_is_repaired_and_verified_again():
    raising = "implies(bake['loaf'] == 1, bake['cake'] * bake['loaf'] >= least_loaves)"
    mended = items(item("order", [6], "bake['loaf'] >= least_loaves"))
    replies = bakery_reply(order=raising), verdict(), mended, verdict()
    proposal, prompts = run(sync, BAKERY, "", *replies, debug_tries=3, rules=False)
    assert "Building the model fails" in prompts[2]
    assert proposal.script == bakery()


def test_a_forgotten_rule_is_added():
    forgotten = [each for each in BAKERY_ITEMS.values() if each["sentences"] == [6]]
    first = items(*(each for each in BAKERY_ITEMS.values() if each not in forgotten))
    replies = first, verdict(missing=[(6, "No least number.")]), items(*forgotten), verdict()
    proposal, _ = run(sync, BAKERY, "", *replies)
    assert changed_blocks(bakery(), proposal.script) == set()


def test_a_problem_too_long_for_the_llm_goes_in_sections():
    everything = [*BAKERY_ITEMS.values()]
    halves = items(*everything[:3]), items(*everything[3:5]), items(*everything[5:])
    proposal, _ = run(sync, BAKERY, "", TooLong("Too long."), *halves, verdict())
    assert optimum(proposal.script) == 340


def test_finished_anchors_are_kept_when_the_llm_goes_down():
    proposal, _ = run(sync, BAKERY, "", bakery_reply(), verdict(flour="Not so."), LlmError("Down."))
    assert proposal.failure == "Down."
    assert serious(BAKERY, proposal.script) == [("failed-check", "flour")]


@pytest.mark.parametrize(
    ("problem", "script", "replies", "message"),
    [
        ("", "", [], "states no problem"),
        (BAKERY, "print('mine')\n", [], "no optmd markers"),
        (BAKERY, "# opt: a\nx = (\n", [], "syntax error"),
        (BAKERY, "# optmd: format=3\n# opt: a\nx = 1\n", [], "read-only"),
        (BAKERY, "<<<<<<< ours\nx = 1\n=======\n>>>>>>> theirs\n", [], "conflict"),
        (BAKERY, "", ["Sure!", "Happy to help."], "makes no sense"),
        (BAKERY, "", [items(*[*BAKERY_ITEMS.values()][:-1])], "No objective"),
    ],
)
def test_bad_input_is_refused_with_the_reason(problem, script, replies, message):
    with pytest.raises(OptmdError, match=message):
        run(sync, problem, script, *replies)


def test_reflowing_and_reordering_cost_nothing():
    paragraphs = BAKERY.replace("of flour", "of\nflour").strip().split("\n\n")
    assert run(sync, "\n\n".join(reversed(paragraphs)), bakery())[0].script is None


def test_a_changed_number_is_patched_with_no_llm():
    problem = BAKERY.replace("40 kg", "46 kg")
    script = run(sync, problem, bakery())[0].script
    assert optimum(script) == 400
    assert check(pair_of(problem, script)) == []


def test_a_reworded_sentence_costs_two_calls_and_touches_only_its_anchors():
    problem = BAKERY.replace("must bake at least 20", "may bake at most 20")
    reply = items(item("order", [6], "bake['loaf'] <= least_loaves"), BAKERY_ITEMS["flour"])
    script = run(sync, problem, bakery(), reply, verdict())[0].script
    assert changed_blocks(bakery(), script) == {"order", "least_loaves"}
    assert serious(problem, script) == []


@pytest.mark.parametrize("own_code", ["", '\nprint(DATA["least_loaves"])\n'])
def test_a_parameter_that_its_sentence_has_outgrown_goes_unless_it_is_still_used(own_code):
    problem = BAKERY.replace("at least 20 loaves", "at least as many loaves as cakes")
    reply = "least_loaves: none\norder: bake['loaf'] >= bake['cake'] #6"
    script = run(sync, problem, bakery() + own_code, reply, verdict(), rules=False)[0].script
    assert ('"least_loaves": 20' in script) == bool(own_code)
    assert bool(serious(problem, script)) == bool(own_code)


def test_an_added_sentence_brings_its_parameter():
    problem = BAKERY + "\nWe can sell at most 50 cakes.\n"
    reply = items(
        item("cake_cap", [9], "bake['cake'] <= most_cakes"),
        item("most_cakes", [9], "most_cakes = 50"),
    )
    script = run(sync, problem, bakery(), reply, verdict())[0].script
    assert changed_blocks(bakery(), script) == {"cake_cap", "most_cakes"}
    assert optimum(script) == 250
    assert serious(problem, script) == []


def test_a_deleted_sentence_deletes_nothing():
    problem = BAKERY.replace("We must bake at least 20 loaves.", "")
    assert run(sync, problem, bakery())[0].script is None
    pair = pair_of(problem, bakery())
    with pytest.raises(OptmdError, match="still used by order"):
        remove(pair, ["least_loaves"])
    script = remove(pair, ["order"]).script
    assert "least_loaves" not in script and serious(problem, script) == []


def test_a_hand_edit_is_never_overwritten_unasked():
    edited = bakery().replace('bake["loaf"] >= least_loaves', 'least_loaves <= bake["loaf"]')
    verified = run(revise.verify, BAKERY, edited, verdict())[0].script
    accepted = accepting.accept(pair_of(BAKERY, edited), ["order"]).script
    problem = BAKERY.replace("We must bake", "We really have to bake")
    for script in (edited, verified, accepted):
        after = run(sync, problem, script, items(BAKERY_ITEMS["order"]), verdict())[0].script
        assert changed_blocks(script, after) == {"least_loaves"}
        assert serious(problem, after) == [("stale-passage", "order")]
    assert "edited" in pair_of(BAKERY, verified).by_id["order"].block.marker.flags


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_regenerating_changes_one_block_and_keeps_comments(newline):
    right = (
        bakery()
        .replace("    # opt: order", "    # ünïcode 🥖\n    # opt: order")
        .replace("\n", newline)
    )
    right = right.replace('name="order")', 'name="order")  # the café')
    wrong = right.replace('bake["loaf"] >= least_loaves', 'bake["cake"] >= least_loaves')
    reply = items(item("order", [6], "bake['loaf'] >= least_loaves"))
    proposal, prompts = run(
        revise.regenerate, BAKERY, wrong, reply, verdict(), arguments=["order", "Loaves!"]
    )
    assert proposal.script == right
    assert "Loaves!" in prompts[0]


def test_a_parameter_with_no_local_name_is_reached_through_data():
    script = bakery().replace('    least_loaves = data["least_loaves"]\n', "")
    script = script.replace(">= least_loaves", '<= data["least_loaves"]')
    reply = items(item("order", [6], "bake['loaf'] >= data['least_loaves']"))
    proposal, _ = run(revise.regenerate, BAKERY, script, reply, verdict(), arguments=["order"])
    assert '>= data["least_loaves"]' in proposal.script and optimum(proposal.script) == 340


def test_code_that_fails_verification_is_not_offered():
    reply = items(item("flour", [5], FLOUR + " + 0"))
    with pytest.raises(OptmdError, match="Not so"):
        run(
            revise.regenerate,
            BAKERY,
            bakery(),
            reply,
            verdict(flour="Not so."),
            reply,
            arguments=["flour"],
        )


def test_fix_turns_a_direction_round_with_no_llm():
    pair = pair_of(BAKERY, bakery().replace("<= flour_available", ">= flour_available"))
    assert asyncio.run(revise.fix(pair, Session(None))).script == bakery()


def test_the_sentence_can_follow_the_code():
    pair = pair_of(BAKERY, bakery().replace(">= least_loaves", "<= least_loaves"))
    proposal = rewording.apply_rewording(pair, next(f for f in check(pair) if f.rewording))
    assert "at most 20 loaves" in proposal.problem
    assert serious(proposal.problem, proposal.script) == []


def test_an_assumption_can_be_written_into_the_problem():
    reply = bakery_reply() + "\nsome: bake['cake'] >= 0 # assumed: cakes cannot be unbaked"
    script = run(sync, BAKERY, "", reply, verdict())[0].script
    proposal = rewording.write_assumption(pair_of(BAKERY, script), "some")
    assert proposal.problem.endswith("\n\nCakes cannot be unbaked.\n")
    assert check(pair_of(proposal.problem, proposal.script)) == []


def test_a_sentence_can_be_marked_as_background():
    pair = pair_of(BAKERY + "\nThanks!\n", bakery())
    script = accepting.mark_background(pair, pair.problem.sentences[-1]).script
    assert serious(pair.problem.text, bakery()) == [("uncovered-text", None)]
    assert serious(pair.problem.text, script) == []


def paper_llm(prompt):
    if "structured data" in prompt:
        return {
            "parameters": [
                {"symbol": "cap", "definition": "flour", "value": "40", "sentences": [5]}
            ],
            "variables": [
                {
                    "symbol": "x",
                    "definition": "loaves",
                    "type": "integer",
                    "over": [],
                    "sentences": [8],
                }
            ],
            "constraints": [{"id": "flour", "description": "Flour is limited.", "sentences": [5]}],
            "objective": [{"id": "earn", "description": "Earn the most.", "sentences": [8]}],
        }
    if "Earn the most.\n</part>" in prompt:
        return {"reasoning": "", "code": "m.setObjective(2 * x, GRB.MAXIMIZE)"}
    if "<part>" in prompt:
        return {
            "reasoning": "",
            "code": f"m.addConstr(0.5 * x {'<=' if 'earlier' in prompt else '>='} cap)",
        }
    if "<sample>" in prompt:
        return {"reasoning": "", "description": "too much" if ">= cap" in prompt else "fine"}
    return {"answer": "NO" if "too much" in prompt else "YES"}


def test_the_papers_method_takes_a_call_for_each_anchor_and_stage():
    proposal, _ = run(sync, BAKERY, "", *[paper_llm] * (1 + 2 * 3 + 3), method="paper")
    assert optimum(proposal.script) == 160
    assert pair_of(BAKERY, proposal.script).by_id["flour"].sealed


def test_similarity_corrects_but_never_seals(monkeypatch):
    def similarities(originals, rebuilt):
        return [[0.9 if text == "fine" else 0.5 for text in rebuilt] for _ in originals]

    monkeypatch.setattr("optmd.baseline.method.similarities", similarities)
    proposal, _ = run(
        sync, BAKERY, "", *[paper_llm] * (1 + 2 * 2 + 2), method="paper", verifier="similarity"
    )
    assert optimum(proposal.script) == 160
    assert pair_of(BAKERY, proposal.script).by_id["flour"].seal is None
