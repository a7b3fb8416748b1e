"""On the workshop example, nothing that the editor shows is greener than the pair is."""

import re
from pathlib import Path

import pytest
import pytest_asyncio
from desk import BARE, until
from lsprotocol import types
from support import EXAMPLES, optimum

pytestmark = pytest.mark.asyncio(loop_scope="session")
SCHOOL = "- A school has ordered desks, so we must build at least 10 desks.\n"
OAK = "gp.quicksum(oak_use[p] * build[p] for p in pieces)"
TWO_TERMS = '0.4 * build["stool"] + 1.1 * build["shelf"]'
ORDER = 'm.addConstr(build["desk"] >= min_desks, name="school_order")'
RESTORE, REWORD = "Restore the checked code", "Change the sentence to match the code"


def play_the_extension(desk):
    desk.states, desk.questions = {}, []
    desk.client.feature("optmd/states")(lambda params: desk.states.update({params.uri: params}))
    for name in ("save", "solved", "reportChanged"):
        desk.client.feature(f"optmd/{name}")(lambda params: None)

    @desk.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
    def ask(params):
        desk.questions.append((params.message, [button.title for button in params.actions]))
        return next((button for button in params.actions if button.title == desk.click), None)


@pytest_asyncio.fixture(loop_scope="session")
async def desk(desks, llm):
    desk = await desks("gutter", options={"extension": True}, prepare=play_the_extension)
    desk.questions.clear()
    desk.click = None
    return desk


def copied(desk, folder, name, source=EXAMPLES):
    return desk.file(folder / name).write((source / name).read_text("utf-8")).open()


@pytest.fixture
def script(desk, folder):
    return copied(desk, folder, "workshop_model.py")


@pytest.fixture
def problem(desk, folder, script):
    return copied(desk, folder, "workshop.opt.md")


async def panel(problem):
    return await problem.client.protocol.send_request_async("optmd/report", {"uri": problem.uri})


async def warns(problem, *codes):
    """Gives the diagnostics, once the gutter and the panel show each of them too."""
    found = await problem.shows(*codes)
    passages = (await panel(problem)).passages
    assert sorted(m for each in passages for m in each.findings) == sorted(d.message for d in found)
    states = problem.desk.states[problem.uri]
    marks = {mark.line: mark.state for mark in states.marks}
    assert states.findings >= len(found)
    for diagnostic in found:
        assert marks[diagnostic.range.start.line] in ("stale", "misaligned")
        assert not re.search(r"\w_\w|`optmd ", diagnostic.message)
    return found


async def is_green(problem, count=16):
    await problem.shows()
    assert [a.state for p in (await panel(problem)).passages for a in p.anchors] == (
        ["aligned"] * count
    )


def mark_at(problem, words):
    marks = problem.desk.states[problem.uri].marks
    return next(mark.state for mark in marks if mark.line == problem.at(words).line)


def block(script, name):
    return re.search(rf"    # opt: {name} .*?\n(?:    #.*\n)*.*\n", script.text)[0]


def add_column(problem):
    cells = iter(["Least we must build", "---", 20, 15, 12])
    problem.change(re.sub(r"(?m)\|$", lambda _: f"| {next(cells)} |", problem.text))


async def test_a_new_column_is_a_warning_and_then_a_rule(desk, problem, script, llm):
    add_column(problem)
    [warning] = await warns(problem, "changed-columns")
    assert problem.within(warning.range) == "Least we must build"
    assert list(await problem.actions("Least we")) == [
        "Sync the script",
        "Accept the change, and keep the code as it is",
    ]
    llm.replies.append(
        'least=table(1,keys="Piece",value="Least we must build") #4\n'
        "floor: build[p]>=least[p] for p in pieces #4"
    )
    problem.save()
    assert (await desk.execute("optmd.solve", problem.uri))["variables"]["build[stool]"] >= 20
    await is_green(problem, 18)


async def test_a_term_left_out_is_mended_in_its_own_block(problem, script):
    script.type(OAK, TWO_TERMS)
    found = await warns(problem, "missing-term", "unused-parameter")
    assert any("leaves out desk" in each.message for each in found)
    first, second, *rest = (await problem.actions("no more")).values()
    assert first.is_preferred and not any(each.is_preferred for each in (second, *rest))
    assert second.title.startswith("Add desk to the sum")
    await problem.pick("no more")
    assert script.text == script.on_disk


async def test_accepting_a_value_does_not_silence_a_later_change(desk, problem, script):
    script.type('"desk": 25}', '"desk": 30}')
    await script.pick('"desk": 30', "Accept as correct")
    await is_green(problem)
    problem.type("| 120 |", "| 20 |")
    await desk.execute("optmd.sync", problem.uri)
    [warning] = await warns(problem, "wrong-value")
    assert "says 20" in warning.message
    assert (await problem.hover("20 |\n")).startswith("**max_sales** · parameter · **misaligned")
    await problem.pick("20 |\n")
    assert '"stool": 20' in script.text
    await is_green(problem)


async def test_regenerating_keeps_the_users_names(desk, problem, script, llm):
    script.type(ORDER, "order = " + ORDER.replace("school_order", "PO_4471").replace(">=", "<="))
    script.type("    return m", "    print(order)\n    return m")
    llm.replies.append('school_order: build["desk"]>=min_desks #8')
    await problem.pick("at least 10", "Regenerate this constraint")
    assert "order = " + ORDER.replace("school_order", "PO_4471") in script.text
    await desk.message("Changed school order")
    assert (await desk.execute("optmd.solve", problem.uri))["objective"] == 6196
    await is_green(problem)


async def test_a_reworded_sentence_over_an_edited_block_is_marked(problem, script, llm):
    script.type(">= min_desks", ">= min_desks + 1")
    problem.type("at least 10", "exactly 10")
    llm.replies.append('school_order: build["desk"]==min_desks #8')
    problem.save()
    found = await warns(problem, "stale-passage", "proposed-change")
    assert all("exactly 10" in problem.within(each.range) for each in found)
    assert list(await problem.actions("exactly"))[:2] == [
        "Take the change",
        "Regenerate this constraint",
    ]
    await problem.pick("exactly")
    assert "== min_desks" in script.text
    await is_green(problem)


@pytest.mark.parametrize("command", ["optmd.sync", "optmd.fixAll"])
async def test_a_deleted_sentence_is_one_warning_with_one_step(desk, problem, script, command):
    problem.type(SCHOOL, "")
    [warning] = await warns(problem, "stale-passage")
    steps = ["Remove this constraint", "Accept as correct, and keep this constraint"]
    assert list(await problem.actions("Joinery")) == steps
    assert "Remove this parameter" not in await script.actions('"min_desks": 10')
    desk.click = steps[0]
    await desk.execute(command, problem.uri)
    await is_green(problem, 14)
    assert desk.questions == [(warning.message, steps)]
    assert "min_desks" not in script.text


async def test_a_deleted_block_is_one_warning_with_one_step(desk, problem, script):
    script.type(block(script, "school_order") + "\n", "")
    await warns(problem, "missing-block")
    assert list(await problem.actions("at least 10")) == [RESTORE, "Write it again", "Leave it out"]
    desk.click = RESTORE
    await desk.execute("optmd.sync", problem.uri)
    await is_green(problem)
    [(message, buttons)] = desk.questions
    assert message.startswith("“A school has ordered") and buttons == [RESTORE]
    assert script.text == script.on_disk


async def test_the_text_follows_the_code_and_other_blocks_are_untouched(desk, problem, script):
    parameter = block(script, "margin")
    script.type('"desk": 25}', '"desk": 30}')
    await script.pick('"desk": 30', REWORD)
    assert "| 330 | 30 |" in problem.text and parameter in script.text
    script.type(">= min_desks", "<= min_desks")
    await problem.pick("at least 10", REWORD)
    await is_green(problem)
    assert "edited" not in block(script, "min_desks")
    problem.type("at most 10", "at most 12")
    await desk.execute("optmd.sync", problem.uri)
    assert '"min_desks": 12' in script.text


async def test_a_new_goal_is_aligned(desk, problem, script, llm):
    problem.type("earn the most", "use the least oak")
    llm.replies.append("total_margin: minimize(oak_use@build) #3")
    await desk.execute("optmd.sync", problem.uri)
    await is_green(problem)
    assert optimum(script.text) == 32


async def test_a_rule_that_is_not_synced_shows_everywhere(desk, problem):
    problem.type("- Stools", "- We must build 5 shelves.\n- Stools")
    await warns(problem, "uncovered-text")
    assert desk.states[problem.uri].unsettled == 1
    assert "Not in the script" in await problem.hover("5 shelves")


async def test_a_broken_parameter_takes_the_tick_from_its_rules(problem, script):
    script.type('"desk": 3.2', '"desk": 2.3')
    await warns(problem, "wrong-value")
    assert mark_at(problem, "170 m²") == "unverified"
    assert "**unverified**, since it uses oak use" in await problem.hover("170 m²")


async def test_restoring_says_what_changed(problem, script):
    script.type("vtype=GRB.INTEGER, ", "")
    [warning] = await warns(problem, "broken-seal")
    assert "whole number" in warning.message and "fractions" in warning.message
    assert (await problem.pick("How many")).title == RESTORE
    assert script.text == script.on_disk


async def test_a_repair_that_nothing_proves_comes_first_and_is_not_preferred(problem, script):
    unsealed = re.sub(r" checked=\S+", "", script.text.partition("# optmd: sealed")[0])
    script.change(unsealed.replace("format=2", "format=1").replace(">= min", "<= min"))
    await warns(problem, "wrong-direction")
    actions = await problem.actions("at least 10")
    title = next(iter(actions))
    assert "<= becomes >=" in title and not any(each.is_preferred for each in actions.values())
    await problem.pick("at least 10", title)
    assert "unverified" in await problem.hover("at least 10")


async def test_a_change_to_the_users_objective_is_offered(desk, problem, script, llm):
    script.type("GRB.MAXIMIZE)", "GRB.MAXIMIZE)  # mine")
    script.type("pieces), GRB.MAX", "pieces) + 1, GRB.MAX")
    await script.pick("m.setObjective", "Accept as correct")
    problem.type("we must build at least 10 desks.", "each desk short of 10 desks costs us EUR 5.")
    llm.replies.append(
        "min_desks=10 #8\nfine=5 #8 EUR\nshort=integer() #8\n"
        'school_order: build["desk"]+short>=min_desks #8\n'
        "total_margin: maximize(margin@build-fine*short) #3,8"
    )
    await desk.execute("optmd.sync", problem.uri)
    assert "minus the fine" in (await until(lambda: desk.questions))[0][0]
    assert mark_at(problem, "How many") in ("stale", "misaligned")
    assert desk.questions[0][1] == ["Take the change"]
    await problem.pick("How many")
    assert "fine * short" in script.text and "# mine" in script.text
    await is_green(problem, 18)


async def test_one_accept_serves_a_sentences_rule_and_its_number(problem):
    problem.type("are free for", "are available for")
    assert len(await warns(problem, "stale-passage")) == 1
    await problem.pick("available", "Accept as correct")
    await is_green(problem)


async def test_accepting_reworded_text_says_what_it_took_and_what_is_left(desk, problem, llm):
    problem.type("are free for", "are available for")
    problem.type("- Stools", "- We must build 5 shelves.\n- Stools")
    await desk.execute("optmd.acceptAll", problem.uri)
    await warns(problem, "uncovered-text")
    assert "benches are available" in await desk.message("Accepted")
    assert "5 shelves" in (await until(lambda: desk.questions))[0][0]
    assert not llm.prompts


async def test_a_changed_number_is_followed_and_never_accepted(problem, script):
    problem.type("170 m²", "180 m²")
    assert list(await problem.actions("180")) == ["Use the text's new numbers"]
    await problem.pick("180")
    assert '"oak_stock": 180' in script.text
    await is_green(problem)


async def test_an_ambiguous_number_has_a_button_for_each_reading(desk, problem, script):
    problem.type("170 m²", "1.200 m²")
    await warns(problem, "ambiguous-number")
    desk.click = "Write it as 1.2"
    await desk.execute("optmd.sync", problem.uri)
    await is_green(problem)
    assert desk.questions[0][1] == ["Write it as 1200", "Write it as 1.2"]
    assert '"oak_stock": 1.2' in script.text


async def test_a_new_heading_shows_on_the_rules_below_it(problem):
    problem.type("- We have", "## Only in winter\n\n- We have")
    await warns(problem, "stale-passage")
    assert mark_at(problem, "The benches") == "stale"
    assert "Only in winter" in await problem.hover("The benches")
    await problem.pick("The benches", "Accept the change, and keep the code as it is")
    await is_green(problem)


async def test_code_outside_blocks_reaches_the_planner(problem, script):
    script.type("    model.optimize()", "    model.getVars()[0].UB = 3\n    model.optimize()")
    await warns(problem, "stray-change")
    assert (await panel(problem)).passages[0].findings


async def test_a_closed_script_that_does_not_parse_reaches_the_planner(problem, script):
    script.close()
    script.write(script.text.replace("<= oak_stock", "<= (oak_stock"))
    await warns(problem, "syntax-error")
    assert not await problem.actions("no more")


async def test_a_format_1_pair_is_upgraded_by_its_quick_fix(desk, folder, llm):
    released = Path(__file__).parents[1] / "link/format1"
    script = copied(desk, folder, "workshop_model.py", released)
    problem = copied(desk, folder, "workshop.opt.md", released)
    await is_green(problem)
    await script.pick("format=1", "Upgrade the script")
    await is_green(problem)
    assert "format=2" in script.text and not llm.prompts


async def test_a_client_with_no_action_literals_gets_commands(desks, folder):
    desk = await desks("bare", BARE)
    script = copied(desk, folder, "workshop_model.py")
    problem = copied(desk, folder, "workshop.opt.md")
    script.type(">= min_desks", "<= min_desks")
    assert (await problem.pick("at least 10", RESTORE)).command == "optmd.applyFix"
    assert script.text == script.on_disk
    problem.type(SCHOOL, "")
    await problem.pick("Joinery", "Remove this constraint")
    assert "min_desks" not in script.text
    await problem.shows()
