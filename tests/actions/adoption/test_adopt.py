import ast
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optmd.actions.adoption.adopt import adopt
from optmd.checks.run import check
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.llm.interface import LlmError
from support import ScriptedLlm, pair_of

PROBLEM = """# Kilns

We fire mugs and bowls in weeks 1 and 2. Decide how many of each to fire each week.
A mug earns $4 and a bowl earns $7.
The kiln takes at most 120 pieces a week. We have 90 kg of clay in all.
A mug needs 0.3 kg of clay and a bowl needs 0.6 kg.
Each week, fire between 10 and 50 bowls. Nobody may work on Sundays.
Maximise what we earn.
"""
SCRIPT = """#!/usr/bin/env python
import gurobipy as gp
from gurobipy import GRB

pots = ["mug", "bowl"]
weeks = [1, 2]
price = {"mug": 4, "bowl": 7}
m = gp.Model()
fire = m.addVars(pots, weeks, vtype=GRB.INTEGER)
for t in weeks:
    # Room in the kiln
    m.addConstr(fire.sum("*", t) <= 120)
    m.addConstr(fire["bowl", t] >= 10)
    m.addConstr(fire["bowl", t] <= 50)
used = 0.3 * fire.sum("mug", "*") + 0.6 * fire.sum("bowl", "*")
m.addConstr(used <= 90, "clay")
m.addConstr(fire["mug", 1] == 77, name="zzz")
m.setObjective(gp.quicksum(price[p] * fire[p, t] for p in pots for t in weeks), GRB.MAXIMIZE)
m.optimize()
best = m.ObjVal
print(best)
"""


async def linked(problem=PROBLEM, script=SCRIPT, llm=None):
    session = Session(llm, Path("kilns.opt.md"), Path("old/kilns.py"))
    proposal = await adopt(pair_of(problem, script), session, embeddings=False)
    return pair_of(proposal.problem or problem, proposal.script or script), proposal


def stated_by(pair, code):
    (anchor,) = (anchor for anchor in pair.anchors if code in anchor.block.code)
    return anchor.span and anchor.span.of(pair.problem.text)


def without_comments(text):
    return re.sub(r"(?m)^[ \t]*#.*\n", "", text)


async def test_each_block_gets_its_sentence_and_no_seal():
    pair, proposal = await linked()
    assert stated_by(pair, "<= 120") == "The kiln takes at most 120 pieces a week."
    assert stated_by(pair, "used = ") == stated_by(pair, "<= 90") == "We have 90 kg of clay in all."
    assert stated_by(pair, "price = ") == "A mug earns $4 and a bowl earns $7."
    assert stated_by(pair, "setObjective") == "Maximise what we earn."
    assert not any(anchor.seal or anchor.block.unreadable for anchor in pair.anchors)
    assert proposal.script.splitlines()[1] == "# optmd: format=2 problem=../kilns.opt.md"
    assert proposal.problem is None


async def test_neighbours_that_state_one_sentence_share_a_block():
    pair, _ = await linked()
    (block,) = (block for block in pair.script.blocks if ">= 10" in block.code)
    assert "<= 50" in block.code and "<= 120" not in block.code


async def test_what_has_no_partner_is_reported_on_both_sides():
    pair, proposal = await linked()
    assert stated_by(pair, "== 77") is None
    assert "zzz" in proposal.notes[1]
    assert "No code was found for: Nobody may work on Sundays." in proposal.notes
    serious = {finding.code for finding in check(pair) if finding.serious}
    assert serious == {"unrequested-code", "uncovered-text"}


async def test_a_block_that_is_wrong_still_finds_its_sentence():
    pair, _ = await linked(script=SCRIPT.replace("<= 120", ">= 120"))
    assert "wrong-direction" in {finding.code for finding in check(pair)}


async def test_linking_again_changes_nothing_and_new_code_gets_a_marker():
    pair, _ = await linked()
    assert (await linked(script=pair.script.text))[1].script is None
    grown = pair.script.text.replace("m.optimize()", "\nm.addConstr(fire.sum() >= 1)\nm.optimize()")
    again, _ = await linked(script=grown)
    assert len(again.anchors) == len(pair.anchors) + 1


async def test_an_llm_has_the_last_word_where_its_answer_is_usable():
    parts = [
        {"id": "zzz", "assumption": "A first batch of mugs\nis promised."},
        {"id": "clay", "sentences": [99]},
        {"id": "invented", "sentences": [2]},
    ]
    pair, _ = await linked(llm=ScriptedLlm({"parts": parts}))
    assert pair.by_id["zzz"].assumed
    assert pair.by_id["zzz"].block.marker.comments == ("A first batch of mugs is promised.",)
    assert stated_by(pair, "<= 90") == "We have 90 kg of clay in all."


async def test_an_llm_that_is_down_leaves_the_match_by_words():
    pair, proposal = await linked(llm=ScriptedLlm(LlmError("It is down.")))
    assert "It is down." in proposal.failure
    assert stated_by(pair, "<= 120")


async def test_a_missing_problem_is_drafted_and_agrees_with_the_code():
    pair, proposal = await linked(problem="", script=SCRIPT.replace('"mug"', '"<b>mug|*"'))
    assert "| bowl | 7 |" in proposal.problem and "<b>" not in proposal.problem.replace("\\<", "")
    assert "120" in stated_by(pair, "<= 120")
    assert not any(anchor.stale or anchor.seal for anchor in pair.anchors)
    assert not [finding for finding in check(pair) if finding.serious and finding.anchor]


@pytest.mark.parametrize(
    ("script", "complaint"), [("x = (", "syntax error"), ("print(1)", "no gurobipy constraint")]
)
async def test_a_script_that_cannot_be_adopted_is_refused(script, complaint):
    with pytest.raises(OptmdError, match=complaint):
        await linked(script=script)


PIECES = [
    "cap = 120",
    "m.addConstr(x <= 120); m.addConstr(x >= 10)",
    "for t in [1, 2]: m.addConstr(x <= 50)",
    "for t in [1, 2]:\n    m.addConstr(x <= 50)\n\n    m.addConstr(x >= 10)",
    "if x:\n    m.addConstr(x <= 1)\nelif m:\n    m.addConstr(x <= 2)\n    m.addConstr(x <= 90)",
    "try:\n    m.addConstr(\n        x <= 90  # clay\n    )\nexcept Exception:\n    pass",
    'note = """\nm.addConstr(x <= 120)\n"""',
    "def rule(limit):\n    m.addConstr(x <= limit)\nrule(120)",
    "with open('f') as f:\n    x.UB = 50",
    "DATA = {'clay': 90,\n    'kiln': 120}",
    "total = \\\n    x + 1\nm.addConstr(total <= 120)",
    "while False:\n    m.addConstr(x <= 120)",
    "",
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6), st.sampled_from(["\n", "\r\n"]))
async def test_only_comments_are_added(pieces, newline):
    lines = [
        "import gurobipy as gp",
        "m = gp.Model()",
        "x = m.addVar()",
        *pieces,
        "m.setObjective(x)",
    ]
    script = "\n".join(lines).replace("\n", newline)
    pair, _ = await linked(script=script)
    assert without_comments(pair.script.text) == without_comments(script)
    assert ast.dump(ast.parse(pair.script.text)) == ast.dump(ast.parse(script))
    assert not pair.script.unmarked
    assert not {"empty-block", "duplicate-id"} & {
        each.code for each in pair.script.parse_diagnostics
    }


async def test_embeddings_are_loaded_only_for_a_rule_that_words_cannot_place(monkeypatch):
    asked = []

    def similarities(queries, candidates):
        asked.append(queries)
        return [[0.0] * len(candidates) for _ in queries]

    monkeypatch.setattr("optmd.actions.adoption.adopt.find_spec", lambda name: True)
    monkeypatch.setattr("optmd.actions.adoption.adopt.similarities", similarities)
    head = SCRIPT.partition("for t in weeks:")[0]
    clay = 'm.addConstr(0.3 * fire.sum("mug", "*") + 0.6 * fire.sum("bowl", "*") <= 90, "clay")\n'
    await adopt(pair_of(PROBLEM, head + clay), Session(None))
    assert not asked
    await adopt(pair_of(PROBLEM, f"{head}z = m.addVar()\nm.addConstr(z == 77)\n"), Session(None))
    assert asked
