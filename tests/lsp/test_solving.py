"""The plan on show is the plan for what is on screen."""

import asyncio
import shutil
from pathlib import Path

import pytest
import pytest_asyncio
from desk import RICH, Desk, until
from lsprotocol import types
from models import HARD, HARD_WITH_SIGN
from support import PREAMBLE

pytestmark = pytest.mark.asyncio(loop_scope="session")
EXAMPLES = Path(__file__).parents[2] / "examples"
OPTIONS = {"llm": "none", "extension": True, "timeLimit": 120}
EVERYTHING = types.Range(types.Position(0, 0), types.Position(999, 0))
COUNTS_RUNS = "open('runs', 'a').write('.')\n"


def listen(desk):
    desk.heard = []
    for name in ("states", "save", "solved", "llmFailed", "reportChanged"):
        desk.client.feature(f"optmd/{name}")(lambda params, name=name: desk.heard.append(name))
    desk.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: params.actions[-1])


@pytest_asyncio.fixture(loop_scope="session")
async def desk(desks):
    desk = await desks("solving", options=OPTIONS, prepare=listen)
    desk.heard.clear()
    return desk


@pytest.fixture
def workshop(desk, folder):
    shutil.copy(EXAMPLES / "workshop_model.py", folder)
    return desk.file(Path(shutil.copy(EXAMPLES / "workshop.opt.md", folder)))


@pytest.fixture
def deliveries(desk, folder):
    shutil.copytree(EXAMPLES / "deliveries", folder, dirs_exist_ok=True)
    return desk.file(folder / "deliveries.opt.md")


@pytest.fixture
def sites(desk, folder):
    return desk.file(folder / "sites.csv")


def pair(desk, folder, code, text="Plan it."):
    (folder / "own_model.py").write_text(PREAMBLE + code)
    return desk.file(folder / "own.opt.md").write(text).open()


async def objective(file):
    return (await file.desk.execute("optmd.solve", file.uri))["objective"]


async def shown(file):
    report = await file.client.protocol.send_request_async("optmd/report", {"uri": file.uri})
    return report.answer


async def hints(file):
    found = await file.client.text_document_inlay_hint_async(
        types.InlayHintParams(file.id, EVERYTHING)
    )
    return {file.text.split("\n")[hint.position.line]: hint.label for hint in found or ()}


@pytest.mark.parametrize("state", ["unsaved", "auto-saved", "script open"])
async def test_solve_syncs_first(desk, workshop, folder, state):
    if state == "script open":
        desk.file(folder / "workshop_model.py").open()
    workshop.open().type("240 hours", "260 hours")
    if state == "auto-saved":
        workshop.save(types.TextDocumentSaveReason.AfterDelay)
    assert await objective(workshop) == 6564
    answer = await shown(workshop)
    assert not answer.stale and not answer.caution
    assert (await hints(workshop))["- The benches are free for 260 hours in total."] == (
        "slack 10 min"
    )


async def test_text_that_sync_cannot_follow_gets_a_caution_and_no_hint(desk, workshop):
    workshop.open().type("free for 240 hours in total", "free for 240 hours each week")
    assert await objective(workshop) == 6196
    assert "may not say" in (await shown(workshop)).caution and "llmFailed" in desk.heard
    assert not any("benches" in line for line in await hints(workshop))


async def test_unsaved_data_is_solved_and_checked(deliveries, sites):
    deliveries.open()
    sites.open().type("Bypass,310", "Bypass,410")
    assert await objective(deliveries) == pytest.approx(6110.2)
    assert "310" in sites.on_disk and not (await shown(deliveries)).stale
    sites.type("Bypass,410", "Bypass,410\nBypass,5")
    assert (await shown(deliveries)).stale
    await deliveries.shows("duplicate-row")
    sites.type("\nBypass,5", "")
    sites.save()
    sites.close()
    assert not (await shown(deliveries)).stale


async def test_the_panel_hears_of_a_change_with_neither_file_open(desk, deliveries, sites):
    await objective(deliveries.open())
    assert not (await shown(deliveries)).stale
    deliveries.close()
    await deliveries.shows()
    await asyncio.sleep(0.1)
    desk.heard.clear()
    sites.write(sites.text.replace("310", "410"))
    await until(lambda: "reportChanged" in desk.heard)
    assert (await shown(deliveries)).stale


async def test_a_file_that_the_script_opens_itself_is_followed(desk, folder):
    floor = desk.file(folder / "floor.dat").write("3")
    problem = pair(desk, folder, "m.addVar(float(open('floor' + '.dat').read()), obj=1)")
    assert await objective(problem) == 3
    floor.write("4")
    assert (await shown(problem)).stale
    floor.open().change("5")
    assert await objective(floor) == 5
    assert not (await shown(problem)).stale


async def test_solve_on_a_data_file_solves_the_problem_that_uses_it(
    desk, workshop, deliveries, sites
):
    await objective(workshop.open())
    await shown(workshop)
    assert await objective(sites) == pytest.approx(5454.2)
    stray = desk.file(sites.path.with_name("stray.csv")).write("a\n1\n")
    assert await desk.execute("optmd.solve", stray.uri) is None
    await desk.message("No problem uses stray.csv")


async def test_of_several_problems_the_one_on_show_is_solved_or_else_the_user_is_asked(
    desk, deliveries, sites, folder
):
    pair(desk, folder, "m.addVar(7, obj=1)", "The sites are in `sites.csv`.")
    assert await objective(sites) == 7
    await shown(deliveries)
    assert await objective(sites) == pytest.approx(5454.2)


async def test_the_panel_gives_the_error_of_a_callback(desk, folder):
    problem = pair(desk, folder, "m.addVar(vtype='I')\nm.optimize(lambda model, where: 1 / 0)")
    assert await objective(problem) is None
    assert "ZeroDivisionError" in (await shown(problem)).notes[0]


async def test_a_double_click_solves_once(desk, folder):
    problem = pair(desk, folder, f"{COUNTS_RUNS}m.addVar(2, obj=1)")
    assert await asyncio.gather(objective(problem), objective(problem)) == [2, 2]
    assert (folder / "runs").read_text() == "." and desk.heard.count("solved") == 1


async def test_solve_after_an_edit_replaces_the_run_under_way(desk, folder):
    problem = pair(desk, folder, HARD_WITH_SIGN)
    first = asyncio.ensure_future(desk.execute("optmd.solve", problem.uri))
    await until((folder / "found").exists)
    (folder / "own_model.py").write_text(f"{PREAMBLE}m.addVar(0.5, obj=1)")
    assert await objective(problem) == 0.5
    await first
    assert "0.5" in (await shown(problem)).headline


@pytest.mark.parametrize("how", ["command", "progress", "request"])
async def test_cancel_keeps_the_best_plan(desk, folder, how):
    problem = pair(desk, folder, HARD_WITH_SIGN)
    params = types.ExecuteCommandParams(command="optmd.solve", arguments=[problem.uri])
    request = desk.client.protocol.send_request_async(types.WORKSPACE_EXECUTE_COMMAND, params, how)
    first = asyncio.ensure_future(request)
    await until((folder / "found").exists)
    # A click during the search joins it.
    second = asyncio.ensure_future(desk.execute("optmd.solve", problem.uri))
    await asyncio.sleep(0.1)
    [token] = desk.client.progress_reports
    if how == "command":
        await desk.execute("optmd.cancel")
    elif how == "progress":
        desk.client.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))
    else:
        desk.client.cancel_request(types.CancelParams(id=how))
    assert (await second)["status"] == "stopped"
    await asyncio.gather(first, return_exceptions=True)
    answer = await shown(problem)
    assert "not proved" in answer.headline and answer.tables and not answer.stale


async def test_the_problems_time_limit_beats_the_editors(desk, folder):
    problem = pair(desk, folder, HARD, "---\nsolver:\n  TimeLimit: 0.3\n---\nPlan it.")
    assert (await desk.execute("optmd.solve", problem.uri))["status"] == "time_limit"
    assert (await shown(problem)).notes == ["The time limit of 0.3 s is set in the problem."]


async def test_a_plan_survives_a_restart_and_is_current_only_for_the_same_files(
    deliveries, sites, workshop, root, folder
):
    await objective(deliveries.open())
    before = await shown(deliveries)
    plans = root / ".cache/optmd/plans"
    known = set(plans.iterdir())
    await objective(workshop.open())
    [damaged] = set(plans.iterdir()) - known
    damaged.write_text('{"answer": {"plan": []}}')
    listen(desk := Desk())
    await desk.start(root, RICH, OPTIONS, XDG_CACHE_HOME=str(root / ".cache"))
    try:
        again = desk.file(deliveries.path).open()
        assert repr(await shown(again)) == repr(before)
        assert await hints(again)
        for file in (again, sites, desk.file(folder / "deliveries_model.py")):
            change, text = file.change if file is again else file.write, file.text
            change(text.replace("70", "60").replace("310", "410"))
            assert (await shown(again)).stale
            change(text)
            assert not (await shown(again)).stale
        assert await shown(desk.file(workshop.path)) is None
    finally:
        await desk.stop()
