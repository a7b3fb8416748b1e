"""What `solve` may write, and what it leaves behind."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest
from models import HARD_WITH_SIGN
from optmd.cli.app import commands
from optmd.errors import OptmdError
from support import PREAMBLE
from typer.testing import CliRunner

EXAMPLES = Path(__file__).parents[2] / "examples"
EXPORT = "variable,value\nx,1\n"


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPTMD_LLM", "none")
    for name in ("workshop.opt.md", "workshop_model.py"):
        shutil.copy(EXAMPLES / name, name)
    Path("other/data").mkdir(parents=True)


def solve(*options, problem="workshop.opt.md"):
    arguments = ["solve", problem, "--format", "json", *options]
    result = CliRunner().invoke(commands(), arguments, catch_exceptions=False)
    return result.exit_code, json.loads(result.stdout)


@pytest.mark.parametrize(
    ("problem", "script"),
    [
        ("The sites are in `data/my sites.csv`.", ""),
        ("See [the sites](data/my%20sites.csv).", ""),
        ("Plan the sites.", "open('data/my sites.csv')"),
        ("Plan the sites.", "open(HERE / 'data' / 'my sites.csv')"),
    ],
)
def test_out_refuses_a_file_that_another_problem_uses_unless_forced(problem, script):
    Path("other/sites.opt.md").write_text(problem)
    Path("other/sites_model.py").write_text(script)
    file = Path("other/data/my sites.csv")
    file.write_text(EXPORT)
    code, report = solve("--out", str(file))
    assert code == 2 and "sites.opt.md uses" in report["error"]
    assert file.read_text() == EXPORT
    assert solve("--out", str(file), "--force")[0] == 0
    assert "desk" in file.read_text()


def test_out_does_not_fill_the_place_of_missing_data_but_writes_where_the_text_says():
    Path("other/sites.opt.md").write_text("The sites are in `sites.csv`. Save it to `plan.csv`.")
    assert solve("--out", "other/sites.csv")[0] == 2
    assert solve("--out", "other/plan.csv")[0] == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.csv", b"site,value\nA,1\n"),
        ("notes.csv", b"variable,value,remark\nx,1,mine\n"),
        ("notes.csv", b"\xff\xfev\x00"),
        ("notes.json", b'{"status": "mine"}'),
        ("notes.xlsx", b"locked"),
        ("notes.lp", b"Minimize\n x\nEnd\n"),
        ("notes.mps", b"NAME mine\n"),
    ],
)
def test_out_refuses_a_file_that_is_not_an_export(name, content):
    Path(name).write_bytes(content)
    code, report = solve("--out", name)
    assert code == 2 and "--force" in report["error"]
    assert Path(name).read_bytes() == content


def test_out_replaces_its_own_exports_until_the_user_adds_to_one():
    options = [f"--out=plan.{kind}" for kind in ("csv", "json", "xlsx", "lp", "mps")]
    Path("plan.csv").touch()
    assert solve(*options)[0] == 0
    assert solve(*options, "--set", "bench_hours=260")[0] == 0
    assert json.loads(Path("plan.json").read_text())["objective"] == 6564
    book = openpyxl.load_workbook("plan.xlsx")
    book.create_sheet("Mine", 1).append(["a remark"])
    book.save("plan.xlsx")
    assert solve("--out", "plan.xlsx")[0] == 2


def test_the_plan_is_still_printed_when_an_export_turns_out_to_be_an_input():
    Path("last.csv").write_text(EXPORT)
    with Path("workshop_model.py").open("a") as script:
        script.write("print(open('last' + '.csv').read())\n")
    code, report = solve("--out", "last.csv")
    assert (code, report["objective"]) == (2, 6196) and "reads last.csv" in report["error"]
    assert Path("last.csv").read_text() == EXPORT


def test_a_workbook_past_the_limit_once_unpacked_is_refused_before_the_script_runs(monkeypatch):
    book = openpyxl.Workbook()
    book.save("big.xlsx")
    monkeypatch.setattr("optmd.data.files.MAX_DATA_FILE_BYTES", os.path.getsize("big.xlsx") + 1)
    code = "open('ran', 'w')\nimport pandas\nrows = pandas.read_excel('big.xlsx')\nm.addVar()"
    Path("big.opt.md").write_text("The rows are in `big.xlsx`.")
    Path("big_model.py").write_text(PREAMBLE + code)
    code, report = solve(problem="big.opt.md")
    assert code == 2 and "the limit is" in report["error"]
    assert not Path("ran").exists()


def test_what_sync_refuses_is_not_solved(monkeypatch):
    async def refuse(pair, session):
        raise OptmdError("This is the script of another problem.")

    monkeypatch.setattr("optmd.actions.solving.sync", refuse)
    code, report = solve()
    assert code == 2 and "objective" not in report


def test_another_problems_script_is_not_solved_even_if_sync_would_not_look_at_it():
    Path("copy.opt.md").write_text("Plan something else.")
    header = "# optmd: format=1 problem=workshop.opt.md\n"
    Path("copy_model.py").write_text(f"{header}{PREAMBLE}m.addVar()")
    code, report = solve(problem="copy.opt.md")
    assert code == 2 and "workshop.opt.md" in report["error"]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(os.name == "nt", reason="It sends POSIX signals.")
@pytest.mark.parametrize("end", ["Ctrl-C", "kill the solver", "kill optmd"])
def test_however_a_solve_ends_no_temporary_file_is_left(tmp_path, end):
    Path("hard.opt.md").write_text("Split the market.")
    Path("hard_model.py").write_text(PREAMBLE + HARD_WITH_SIGN)
    (temporary := tmp_path / "temporary").mkdir()
    options = ["--format=json", "--out=plan.xlsx", "--out=model.lp"]
    with subprocess.Popen(
        [sys.executable, "-m", "optmd", "solve", "hard.opt.md", *options],
        env=os.environ | {"TMPDIR": str(temporary)},
        stdout=subprocess.PIPE,
        # A test runner in the background would pass on that it ignores the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as optmd:
        try:
            until(Path("found").exists)
            assert any(temporary.iterdir())
            time.sleep(0.1)
            target = int(Path("found").read_text()) if end == "kill the solver" else optmd.pid
            os.kill(target, signal.SIGINT if end == "Ctrl-C" else signal.SIGKILL)
            printed = optmd.communicate(timeout=60)[0]
        finally:
            optmd.kill()
    until(lambda: not any(temporary.iterdir()))
    if end == "Ctrl-C":
        report = json.loads(printed)
        assert (optmd.returncode, report["status"]) == (1, "stopped")
        assert report["objective"] > 1 and "not proved" in report["explanation"]
        assert Path("plan.xlsx").exists() and Path("model.lp").exists()
