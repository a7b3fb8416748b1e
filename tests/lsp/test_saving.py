"""Sync on save, and the ways in which an edit could be lost."""

import asyncio
import os
import random

import pytest
from desk import PLAIN, Desk, until
from lsprotocol import types
from support import item, items

pytestmark = pytest.mark.asyncio(loop_scope="session")
CAKES = "We can bake at most 90 cakes."


def add_a_rule(problem, llm):
    llm.replies.append(items(item("cake_limit", [7], 'bake["cake"] <= 90')))
    problem.type("20 loaves.", f"20 loaves. {CAKES}")
    problem.save()


async def test_a_changed_number_is_patched_on_disk_with_no_llm(problem, script, llm):
    problem.open().type("40 kg", "45 kg")
    problem.save()
    await until(lambda: '"flour_available": 45' in script.on_disk)
    await problem.shows()
    assert not script.version and not llm.prompts


async def test_an_unsaved_script_is_changed_in_its_buffer_and_not_on_disk(problem, script):
    saved = script.on_disk
    script.open().type("    return m", "    return m  # mine")
    problem.open().type("40 kg", "45 kg")
    problem.save()
    await until(lambda: '"flour_available": 45' in script.text)
    assert "# mine" in script.text
    assert script.on_disk == saved


async def test_auto_save_does_not_sync_and_a_save_by_hand_then_does(desk, problem, script):
    problem.open().type("40 kg", "45 kg")
    problem.save(types.TextDocumentSaveReason.AfterDelay)
    await problem.shows("stale-passage")
    assert not desk.client.progress_reports
    problem.save(types.TextDocumentSaveReason.Manual)
    await until(lambda: '"flour_available": 45' in script.on_disk)


async def test_hover_and_typing_go_on_while_the_llm_answers_and_the_typing_is_kept(
    problem, script, llm
):
    llm.open.clear()
    script.open()
    add_a_rule(problem.open(), llm)
    await until(lambda: llm.prompts)
    script.type("<= flour_available", ">= flour_available")
    await script.shows("wrong-direction")
    assert "misaligned" in await problem.hover("at most 40")
    llm.open.set()
    await until(lambda: "cake_limit" in script.text)
    assert ">= flour_available" in script.text


async def test_typing_in_the_block_being_regenerated_wins(desk, problem, script, llm):
    script.open().type("<= flour_available", ">= flour_available")
    llm.open.clear()
    fixing = asyncio.ensure_future(problem.open().pick("at most 40", "Regenerate this constraint"))
    await until(lambda: llm.prompts)
    script.type(">= flour_available", "== flour_available")
    mine = script.text
    llm.open.set()
    await fixing
    await desk.message("yours was kept")
    assert script.text == mine


async def test_an_edit_that_typing_overtakes_is_sent_again(desk, problem, script):
    def type_once():
        desk.before_edit = lambda: None
        script.change("# mine\n" + script.text)

    desk.before_edit = type_once
    script.open()
    problem.open().type("40 kg", "45 kg")
    problem.save()
    await until(lambda: '"flour_available": 45' in script.text)
    assert script.text.startswith("# mine\n")
    await script.shows()


async def test_a_change_on_disk_while_the_llm_answers_is_kept(problem, script, llm):
    llm.open.clear()
    add_a_rule(problem.open(), llm)
    await until(lambda: llm.prompts)
    script.write(script.text + "# from another editor\n")
    llm.open.set()
    await until(lambda: "cake_limit" in script.on_disk)
    assert script.on_disk.endswith("# from another editor\n")


async def test_a_script_that_appears_while_the_llm_answers_is_left_alone(desk, problem, llm):
    llm.open.clear()
    problem.open().save()
    await until(lambda: llm.prompts)
    script = desk.file(problem.path.with_name("bakery_model.py")).write("print('mine')\n")
    llm.open.set()
    await desk.message("was created while")
    assert script.on_disk == "print('mine')\n"


async def test_saves_in_a_row_all_land_and_unsaved_typing_is_not_synced(desk, problem, script, llm):
    llm.open.clear()
    script.open()
    add_a_rule(problem.open(), llm)
    await until(lambda: llm.prompts)
    for old, new in (("40 kg", "45 kg"), ("$3", "$4")):
        problem.type(old, new)
        problem.save()
    problem.type("45 kg", "4 kg")
    await problem.hover("4 kg")
    llm.open.set()
    await until(lambda: '"flour_available": 45' in script.text and '"cake": 4' in script.text)
    assert script.text.count("# opt: cake_limit") == 1


async def test_cancelling_the_progress_or_the_request_stops_the_job(desk, problem, llm):
    llm.open.clear()
    problem.open().save()
    await until(lambda: llm.prompts)
    [(token, reports)] = desk.client.progress_reports.items()
    desk.client.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
    await until(lambda: reports[-1].kind == "end")

    params = types.ExecuteCommandParams(command="optmd.sync", arguments=[problem.uri])
    request = desk.client.protocol.send_request_async(types.WORKSPACE_EXECUTE_COMMAND, params, "7")
    request = asyncio.ensure_future(request)
    await until(lambda: len(llm.prompts) == 2)
    desk.client.cancel_request(types.CancelParams(id="7"))
    with pytest.raises(Exception, match="cancel"):
        await request
    llm.open.set()
    await asyncio.sleep(0.3)
    assert len(llm.prompts) == 2
    assert [path.name for path in problem.path.parent.iterdir()] == ["bakery.opt.md"]


@pytest.mark.parametrize(
    ("script_text", "message"),
    [("print('mine')\n", "no optmd markers"), ("# opt: a\nx = (\n", "Nothing was written")],
)
async def test_a_script_that_is_not_ours_to_change_is_refused(
    desk, problem, script, script_text, message
):
    script.write(script_text)
    problem.open().save()
    await desk.message(message)
    assert script.on_disk == script_text


async def test_nothing_runs_in_an_untrusted_workspace(desks, folder, problem, script, llm):
    desk = await desks("untrusted", options={"trusted": False})
    script.write(script.text.replace("<= flour_available", ">= flour_available"))
    problem = desk.file(problem.path).open()
    await problem.shows("wrong-direction")
    assert not any(action.command for action in (await problem.actions("at most 40")).values())
    before = script.on_disk
    problem.type("$3", "$4")
    problem.save()
    assert await desk.execute("optmd.solve", problem.uri) is None
    await desk.message("untrusted")
    assert script.on_disk == before and not llm.prompts


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.skipif(os.name == "nt", reason="Signal 0 is no mere question there.")
async def test_no_solver_outlives_a_cancel_or_the_server(root, problem, script):
    record = script.path.with_name("pid")
    waiting = "import os, pathlib, time\npathlib.Path('pid').write_text(str(os.getpid()))\n"
    script.write(waiting + "time.sleep(60)\n" + script.text)
    desk = await Desk().start(root, PLAIN, OPTMD_LLM="none")
    for end in (lambda: desk.execute("optmd.cancel"), desk.stop):
        record.write_text("")
        solving = asyncio.ensure_future(desk.execute("optmd.solve", problem.uri))
        pid = int(await until(record.read_text))
        await end()
        await until(lambda pid=pid: not is_running(pid))
        await asyncio.gather(solving, return_exceptions=True)


@pytest.mark.parametrize("seed", range(3))
async def test_no_hand_edit_is_lost_among_random_saves_fixes_and_closes(
    desk, problem, script, seed
):
    chance, notes, limit = random.Random(seed), [], 40
    problem.open()
    script.open()

    def note():
        notes.append(f"# note {len(notes)}.\n")
        at = chance.choice(["import gurobipy", "DATA = {", "def build_model", "if __name__"])
        script.type(at, notes[-1] + at)

    desk.before_edit = lambda: script.version and chance.random() < 0.3 and note()
    for _ in range(25):
        match chance.choice(["note", "note", "number", "number", "fix", "toggle", "pause"]):
            case "note" if script.version:
                note()
            case "number":
                problem.type(
                    f"{limit} kg of flour a day", f"{(limit := limit + 1)} kg of flour a day"
                )
                problem.save()
            case "fix" if script.version:
                await desk.execute("optmd.sync", problem.uri)
                script.type("<= flour_available", ">= flour_available")
                await desk.execute("optmd.fixAll", problem.uri)
            case "toggle" if script.version:
                script.save()
                script.close()
            case "toggle":
                await script.open().hover("import")
            case "pause":
                await asyncio.sleep(0.02)
    await desk.execute("optmd.sync", problem.uri)
    assert all(script.text.count(each) == 1 for each in notes)
    assert f'"flour_available": {limit},' in script.text
