"""How a search ends: by a limit, by the user, or by an error in the script's callback."""

import asyncio
import subprocess
import sys

import pytest
from desk import until
from models import HARD, HARD_WITH_SIGN
from optmd.solver import run, wording
from support import PREAMBLE

CALLBACK = """
x = m.addVar(vtype="I", ub=10, obj=-1)
m.Params.LazyConstraints = 1

def cut(model, where):
    if where == GRB.Callback.MIPSOL:
        {fault}

{call}
"""


@pytest.mark.parametrize(
    ("fault", "call", "message"),
    [
        ("{}['cap']", "m.optimize(cut)", "KeyError"),
        ("x.X", "m.optimize(callback=cut); print(x.X)", "AttributeError"),
        ("1 / 0", "m.optimize(); m.reset(); m.optimize(cut)", "ZeroDivisionError"),
        ("1 / 0", "m.update(); m.copy().optimize(cut); m.optimize()", "ZeroDivisionError"),
        ("1 / 0", "try: m.optimize(cut)\nexcept: m.optimize()", "ZeroDivisionError"),
        ("raise SystemExit(0)", "m.optimize(cut)", "SystemExit"),
    ],
)
async def test_an_error_in_a_callback_is_the_answer(solved, fault, call, message):
    answer = await solved(CALLBACK.format(fault=fault, call=call))
    assert (answer.status, answer.objective) == ("error", None)
    assert message in answer.failure.message
    assert solved.pair.script.lines[answer.failure.line - 1].strip() == fault


@pytest.mark.parametrize(
    "rule", ["NodeLimit = 9000", "WorkLimit = 0.2", "SolutionLimit = 6", "MIPGapAbs = 300"]
)
async def test_a_script_with_its_own_stopping_rule_gets_what_python_gives_it(solved, rule):
    code = f"{HARD}m.Params.{rule}\nm.optimize()\nprint('END', m.Status, m.NodeCount, m.ObjVal)"
    alone = subprocess.run([sys.executable, "-c", PREAMBLE + code], capture_output=True, text=True)
    assert alone.stdout.splitlines()[-1] == (await solved(code)).log.splitlines()[-1]


async def test_closing_the_last_gap_gives_one_plan_every_time_and_keeps_the_status(solved):
    code = f"{HARD}m.ObjCon = 1e7\nm.optimize()\nassert m.Status == GRB.OPTIMAL"
    first, second = await solved(code), await solved(code)
    assert (first.status, first.failure) == ("optimal", None)
    assert first.gap > 0 and first.variables == second.variables


@pytest.mark.parametrize(
    ("problem", "script", "options", "note"),
    [
        (0.4, None, {"default_time_limit": 0.1}, "0.4 s is set in the problem"),
        (0.2, None, {"default_time_limit": 60}, "0.2 s is set in the problem"),
        (0.4, 0.1, {}, "0.4 s is set in the problem"),
        (None, 0.4, {"default_time_limit": 0.1}, "0.4 s is set in the script"),
        (None, 0.1, {"time_limit": 60}, "0.1 s is set in the script"),
        (None, None, {"default_time_limit": 0.2}, "0.2 s is set in the editor's settings"),
        (60, 60, {"time_limit": 0.2}, "0.2 s is the one that you asked for, in place of the"),
    ],
)
async def test_the_problems_time_limit_beats_a_default(solved, problem, script, options, note):
    front = f"---\nsolver:\n  TimeLimit: {problem}\n---\n" * bool(problem)
    answer = await solved(HARD + f"m.Params.TimeLimit = {script}" * bool(script), front, **options)
    assert answer.status == "time_limit" and note in answer.notes[-1]


async def test_a_script_is_not_killed_within_its_own_time_limit(solved, monkeypatch):
    monkeypatch.setattr(run, "GRACE_SECONDS", 2)
    answer = await solved(f"{HARD}m.Params.TimeLimit = 2.5", default_time_limit=0.1)
    assert answer.status == "time_limit" and answer.objective


@pytest.mark.parametrize(
    "code",
    [
        f"{HARD_WITH_SIGN}open('after', 'w')",
        "m.addVar(lb=2, obj=1)\nm.optimize()\nopen('found', 'w')\n__import__('time').sleep(60)",
    ],
    ids=["in the search", "after a first solve"],
)
async def test_a_cancelled_run_gives_its_best_plan_as_not_proved(solved, tmp_path, code):
    task = asyncio.create_task(solved(code, keeps_best_plan=True))
    await until((tmp_path / "found").exists)
    await asyncio.sleep(0.05)
    task.cancel()
    answer = await task
    assert answer.status == "stopped" and answer.objective > 1 and answer.variables
    assert "not proved" in wording.headline(answer)
    assert not (tmp_path / "after").exists()


@pytest.mark.parametrize("before", ["", "m.addVar(lb=1, ub=0)\nm.optimize()\n"])
async def test_a_cancelled_run_with_no_plan_is_just_cancelled(solved, tmp_path, before):
    code = f"{before}open('waiting', 'w')\n__import__('time').sleep(60)"
    task = asyncio.create_task(solved(code, keeps_best_plan=True))
    await until((tmp_path / "waiting").exists)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
