import asyncio
import os
import sys

import pytest
from models import HARD
from optmd.solver import run
from optmd.solver.findings import findings_of
from optmd.solver.process import SolverUnavailable, child_environment
from support import PREAMBLE, pair_of


async def test_a_script_that_solves_and_prints_runs_as_it_is(solved, tmp_path):
    (tmp_path / "settings.py").write_text("CAP = 7")
    answer = await solved("""
        from pathlib import Path
        from settings import CAP

        def limit(x):
            m.addConstr(x <= CAP)

        with gp.Model() as m:
            x = m.addVar(name="x")

            # opt: cap
            limit(x)

            m.setObjective(x, GRB.MAXIMIZE)
            m.optimize()
            print('{"result": "x is', x.X, Path(__file__).name)
        """)
    assert (answer.status, answer.objective, answer.failure) == ("optimal", 7, None)
    assert [each.anchor for each in answer.tightness] == ["cap"]
    assert "x is 7.0 plan_model.py" in answer.log


async def test_the_scripts_own_callback_and_later_solves_count(solved):
    answer = await solved("""
        x = m.addVar(vtype="I", ub=10, obj=-1)
        m.optimize()
        m.Params.LazyConstraints = 1
        m.reset()

        def cut(model, where):
            if where == GRB.Callback.MIPSOL and model.cbGetSolution(x) > 4.5:
                model.cbLazy(x <= 4)

        m.optimize(cut)
        """)
    assert (answer.objective, answer.notes) == (
        -4,
        ("The script solves 2 times; this is the last.",),
    )


@pytest.mark.parametrize("then", ["print(x.X)", "m.feasRelaxS(0, False, True, True); m.optimize()"])
async def test_what_a_script_does_with_no_plan_does_not_hide_that(solved, then):
    answer = await solved(f"x = m.addVar(ub=1)\nm.addConstr(x >= 2)\nm.optimize()\n{then}")
    assert (answer.status, answer.failure) == ("infeasible", None)


async def test_a_relaxation_that_the_script_solves_is_not_the_answer(solved):
    answer = await solved("m.addVar(lb=0.5, vtype='I', obj=1)\nm.update()\nm.relax().optimize()")
    assert answer.objective == 1


async def test_a_half_built_model_is_never_solved(solved):
    answer = await solved("""
        try:
            x = m.addVar(obj=1)
            m.addConstr(x >= {}["floor"])
            m.optimize()
        except Exception as error:
            print(error)
        """)
    assert answer.status == "error"


async def test_a_failure_after_solving_keeps_the_plan(solved):
    answer = await solved("x = m.addVar(lb=2, obj=1)\nm.optimize()\nprint(1 / 0)")
    assert (answer.objective, answer.failure.line) == (2, 7)


@pytest.mark.parametrize(
    ("code", "redacted"),
    [
        ("{}[label, 4711]", "KeyError: there is no entry for a key of the form (str, int)"),
        ("float(label)", "ValueError: could not convert string to float: '…'"),
        ("raise ValueError(label + ' ' + str(4710 + 1))", "ValueError: …"),
    ],
)
async def test_an_error_names_its_block_and_has_a_form_without_data(
    solved, tmp_path, code, redacted
):
    (tmp_path / "name.txt").write_text("Initech Ltd")
    answer = await solved(f"label = open('name.txt').read()\n\n# opt: rule\n{code}\n")
    assert "Initech" in answer.failure.message
    assert (answer.failure.anchor, answer.failure.redacted) == ("rule", redacted)
    (finding,) = findings_of(answer, solved.pair)
    assert (finding.code, finding.script_span.of(solved.pair.script.text)) == (
        "run-time-error",
        code,
    )


@pytest.mark.parametrize("code", ["x = (", "input()", "raise SystemExit(3)", "pass"])
async def test_a_script_that_cannot_give_a_model_is_an_error(solved, code):
    assert (await solved(code)).status == "error"


async def test_the_time_limit_gives_the_best_plan_its_gap_and_progress(tmp_path):
    seen = []
    pair = pair_of("", PREAMBLE + HARD)
    answer = await run.solve(pair, tmp_path / "m.py", run.Options(time_limit=1.2), seen.append)
    assert answer.status == "time_limit"
    assert answer.objective > 1 and answer.gap > 0
    assert answer.bound == pytest.approx(answer.objective * (1 - answer.gap))
    assert any(progress.objective and progress.gap for progress in seen)


async def test_a_script_that_never_ends_is_killed(solved, monkeypatch):
    monkeypatch.setattr(run, "GRACE_SECONDS", 0.1)
    answer = await solved("while True: pass", time_limit=0.3)
    assert (answer.status, answer.objective) == ("time_limit", None)


@pytest.mark.skipif(sys.platform == "win32", reason="Signal 0 would end the process.")
async def test_cancelling_kills_the_process(tmp_path):
    pair = pair_of("", f"{PREAMBLE}{HARD}import os; open('pid', 'w').write(str(os.getpid()))")
    solving = asyncio.Event()

    def watch(progress):
        if progress.stage == "solving":
            solving.set()

    task = asyncio.create_task(run.solve(pair, tmp_path / "m.py", progress=watch))
    await solving.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


async def test_credentials_stay_behind_and_the_licence_comes_along(solved, monkeypatch):
    for name in ("OPENAI_API_KEY", "HF_TOKEN", "SOME_OTHER_SECRET"):
        monkeypatch.setenv(name, "hush")
    answer = await solved("import os; print(dict(os.environ)); m.addVar()")
    assert "PATH" in answer.log and "hush" not in answer.log
    kept = child_environment({"GRB_LICENSE_FILE": os.path.abspath("gurobi.lic")})
    assert kept["GRB_LICENSE_FILE"] == os.path.abspath("gurobi.lic")


@pytest.mark.parametrize("value", ["", " "])
async def test_an_empty_licence_variable_is_unset(solved, monkeypatch, value):
    monkeypatch.setenv("GRB_LICENSE_FILE", value)
    assert (await solved("m.addVar(3, obj=1)")).objective == 3


async def test_generated_text_takes_data_but_no_code_or_settings_from_the_folder(tmp_path):
    (tmp_path / "colorsys.py").write_text("raise SystemExit('the folder ran')")
    (tmp_path / "gurobi.env").write_text(f"LogFile {tmp_path / 'planted.log'}")
    (tmp_path / "floor.txt").write_text("3")
    code = "import colorsys, pathlib\nfloor = (pathlib.Path(__file__).parent / 'floor.txt')\n"
    pair = pair_of("", f"{PREAMBLE}{code}m.addVar(lb=int(floor.read_text()), obj=1)")
    assert (await run.try_out(pair, tmp_path / "m.py")).objective == 3
    assert not (tmp_path / "planted.log").exists()


@pytest.mark.parametrize("setting", ["\n  LogFile: notes.txt", "gurobi", "\n  TimeLimit: -1"])
async def test_front_matter_only_tunes_the_search(solved, tmp_path, setting):
    answer = await solved("m.addVar()", f"---\nsolver: {setting}\n---\n")
    assert answer.status == "optimal" and "had no effect" in answer.notes[0]
    assert not (tmp_path / "notes.txt").exists()


async def test_a_missing_interpreter_or_gurobipy_says_what_to_do(solved, tmp_path, monkeypatch):
    with pytest.raises(SolverUnavailable, match="There is no Python at"):
        await solved("m.addVar()", python=str(tmp_path / "python"))
    (tmp_path / "gurobipy.py").write_text("raise ImportError('absent')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(SolverUnavailable, match="pip install"):
        await solved("m.addVar()")


async def test_a_broken_licence_is_not_blamed_on_the_script(solved, tmp_path, monkeypatch):
    (tmp_path / "gurobi.lic").write_text("TYPE=NODE\nKEY=none\n")
    monkeypatch.setenv("GRB_LICENSE_FILE", str(tmp_path / "gurobi.lic"))
    with pytest.raises(SolverUnavailable, match="no working Gurobi licence"):
        await solved("m.addVar()")


@pytest.mark.skipif(sys.platform == "win32", reason="The wrapper is a shell script.")
async def test_what_a_wrapper_around_the_interpreter_prints_is_passed_over(
    solved, bakery, tmp_path
):
    wrapper = tmp_path / "python"
    wrapper.write_text(f'#!/bin/sh\necho Using Python\necho 3.12\nexec "{sys.executable}" "$@"\n')
    wrapper.chmod(0o755)
    assert (await solved(bakery, python=str(wrapper))).status == "optimal"
