from textwrap import indent

import pytest
from desk import until
from lsprotocol import types
from support import FLOUR, item, items

pytestmark = pytest.mark.asyncio(loop_scope="session")
RULE = "at most 40"


@pytest.fixture
def broken(script):
    script.open().type("<= flour_available", ">= flour_available")
    return script


async def test_the_fix_that_needs_no_llm_comes_first(problem, broken):
    for file, words in ((problem.open(), RULE), (broken, ">= flour")):
        first, *rest = (await file.actions(words, only=["quickfix"])).values()
        assert first.is_preferred and first.diagnostics[0].code == "wrong-direction"
        assert [action.title for action in rest] == [
            "Restore the checked code",
            "Regenerate this constraint",
            "Change the sentence to match the code",
            "Verify with the LLM",
            "Accept as correct",
            "Get a second opinion",
        ]


async def test_a_right_constraint_has_no_quick_fix(problem, script):
    assert not await problem.open().actions(RULE, only=["quickfix"])
    assert "Regenerate this constraint" in await problem.actions(RULE, only=["refactor"])


async def test_a_fix_picked_after_more_typing_fits_the_new_text(desk, problem, broken):
    action = next(iter((await broken.actions(">= flour")).values()))
    broken.change("# mine\n" + broken.text)
    assert desk.apply((await desk.client.code_action_resolve_async(action)).edit)
    assert broken.text == "# mine\n" + broken.on_disk
    assert (await desk.client.code_action_resolve_async(action)).edit is None
    await desk.message("no longer applies")


async def test_changing_the_sentence(problem, broken, llm):
    await problem.open().pick(RULE, "Change the sentence to match the code")
    assert "at least 40 kg" in problem.text and "at least 40 kg" in broken.text
    await problem.shows()
    assert not llm.prompts


async def test_accepting(problem, broken):
    await problem.open().pick(RULE, "Accept as correct")
    assert "accepted by you" in await problem.hover(RULE)


async def test_the_hint_reaches_the_llm(desk, problem, broken, llm):
    await desk.execute("optmd.regenerate", problem.uri, "flour", "Mind the sacks.")
    assert "Mind the sacks." in llm.prompts[0]
    assert "<= flour_available" in broken.text


async def test_fix_all(problem, broken, llm):
    broken.type('bake["loaf"] >=', 'bake["loaf"] <=')
    await problem.open().pick(RULE, "Fix all")
    assert broken.text == broken.on_disk and not llm.prompts


async def test_a_new_sentence_is_added_or_marked_as_background(problem, script, llm):
    problem.open().type("20 loaves.", "20 loaves. We can bake at most 90 cakes. It may rain.")
    await problem.pick("It may", "Mark as background")
    llm.replies.append(items(item("cake_limit", [7], 'bake["cake"] <= 90')))
    await problem.pick("90 cakes", "Add the missing constraint")
    assert 'bake["cake"] <= 90' in script.text
    await problem.shows()


async def test_an_orphan_is_removed_only_when_asked(desk, problem, script):
    problem.open().type("We must bake at least 20 loaves.", "")
    await desk.execute("optmd.sync", problem.uri)
    await script.open().pick('bake["loaf"] >=', "Remove this constraint")
    assert "least_loaves" not in script.text
    await script.shows()


async def test_writing_an_assumption_into_the_problem(problem, script):
    block = '# opt: few assumed\n# We bake at most 500 cakes.\nm.addConstr(bake["cake"] <= 500)\n\n'
    script.open().type("    # opt: earnings", indent(block, "    ") + "    # opt: earnings")
    await script.pick("<= 500", "Write this assumption into the problem")
    assert problem.text.endswith("We bake at most 500 cakes.\n")


async def test_a_second_opinion_stands_until_its_block_changes(problem, script, llm):
    llm.replies.append(items(item("flour", [5], FLOUR.replace("flour_available", "30"))))
    await problem.open().pick(RULE, "Get a second opinion")
    await problem.shows("counterexample")
    script.open().change("# mine\n" + script.text)
    assert "misaligned" in await problem.hover(RULE)
    script.type("<= flour_available", "<= flour_available + 0")
    await script.shows("broken-seal")


async def test_a_run_time_error_is_debugged(desk, problem, script, llm):
    script.open().type('name="order"', 'nome="order"')
    assert (await desk.execute("optmd.solve", script.uri))["status"] == "error"
    await until(lambda: "run-time-error" in [d.code for d in desk.client.diagnostics[script.uri]])
    await script.pick("nome=", "Debug this constraint")
    assert "Building the model fails" in llm.prompts[0] and "nome=" not in script.text


async def test_linking_a_script_drafts_its_problem(desk, folder):
    code = (
        "import gurobipy as gp\n\nm = gp.Model()\nchairs = m.addVar()\n"
        "m.addConstr(chairs <= 8)\nm.setObjective(3 * chairs, gp.GRB.MAXIMIZE)\n"
    )
    script = desk.file(folder / "old.py").write(code).open()
    await desk.execute("optmd.link", script.uri)
    assert "at most 8" in (folder / "old.opt.md").read_text()
    assert [line for line in script.text.splitlines() if line and line[0] != "#"] == [
        line for line in code.splitlines() if line
    ]
    assert "at most 8" in await script.hover("chairs <=")


async def test_a_command_with_the_wrong_arguments_is_an_error(desk):
    with pytest.raises(Exception, match=r"optmd\.regenerate"):
        await desk.execute("optmd.regenerate")
    await desk.execute("optmd.sync", "untitled:1")
    assert desk.client.messages[-1].type == types.MessageType.Error
