from optmd.actions.second_opinion import second_opinion
from optmd.drafting.session import Session
from support import PREAMBLE, ScriptedLlm, pair_of

PROBLEM = "Decide how many cakes to bake. Bake at most 10 cakes. Maximise the cakes."
SCRIPT = """
# opt: cakes
# > Decide how many cakes to bake.
cakes = m.addVar(vtype=GRB.INTEGER, ub=30)

# opt: oven
# > Bake at most 10 cakes.
m.addConstr({})

# opt: output
# > Maximise the cakes.
m.setObjective(cakes, GRB.MAXIMIZE)
"""


async def opinion(code, second):
    llm = ScriptedLlm(f"oven: {second} #2")
    pair = pair_of(PROBLEM, PREAMBLE + SCRIPT.format(code))
    (finding,) = await second_opinion(pair, ["oven", "cakes"], Session(llm))
    assert not any(code in prompt for prompt in llm.prompts)
    assert finding.problem_span.of(PROBLEM) == "Bake at most 10 cakes."
    return finding


async def test_a_disagreement_is_a_warning_with_a_plan():
    finding = await opinion("cakes <= 12", "cakes <= 10")
    assert (finding.code, finding.severity) == ("counterexample", "warning")
    assert finding.message == (
        "The code allows 12 cakes; the text does not. "
        "As coded, the optimum is 12; as written, the optimum is 10."
    )


async def test_agreement_is_said():
    finding = await opinion("2 * cakes <= 21", "cakes <= 10")
    assert not finding.serious and "proved" in finding.message


async def test_no_usable_second_reading_proves_nothing():
    finding = await opinion("cakes <= 12", "import os")
    assert not finding.serious and "could not be compared" in finding.message


async def test_unreadable_code_costs_no_call():
    finding = await opinion("cakes <= mystery()", "unused")
    assert "cannot read the code exactly" in finding.message
