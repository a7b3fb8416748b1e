import json
import shutil
from pathlib import Path

import pytest
from optmd.cli.app import commands
from typer.testing import CliRunner

PROBLEM = """# Stall

Decide how many pies to bake. We have at most 40 kg of flour, and a pie takes 2 kg.
Bake at least 5 pies. A pie earns $3. Maximise the takings.
"""
SCRIPT = """import gurobipy as gp

# opt: flour
# > We have at most 40 kg of flour, and a pie takes 2 kg.
flour = 40

m = gp.Model()

# opt: pies
# > Decide how many pies to bake.
pies = m.addVar(vtype="I", name="pies")

# opt: stock
# > We have at most 40 kg of flour, and a pie takes 2 kg.
m.addConstr(2 * pies <= flour)

# opt: least
# > Bake at least 5 pies.
m.addConstr(pies >= 5)

# opt: takings
# > A pie earns $3. Maximise the takings.
m.setObjective(3 * pies, gp.GRB.MAXIMIZE)
m.optimize()
print("the script's own words")
"""
BARE = "".join(line for line in SCRIPT.splitlines(True) if not line.startswith("#"))


@pytest.fixture(autouse=True)
def stall(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPTMD_LLM", "none")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("optmd.actions.adoption.adopt.find_spec", lambda name: None)
    Path("stall.opt.md").write_text(PROBLEM)
    Path("stall_model.py").write_text(SCRIPT)


def optmd(*arguments):
    return CliRunner().invoke(commands(), arguments, catch_exceptions=False)


def solve(*options):
    result = optmd("solve", "stall.opt.md", "--format", "json", *options)
    return result.exit_code, json.loads(result.stdout)


def test_json_has_the_plan_beside_the_anchors():
    code, report = solve()
    assert (code, report["status"], report["objective"]) == (0, "optimal", 60)
    assert report["variables"] == {"pies": 20}
    assert len(report["anchors"]) == 5 and report["usage"]["calls"] == 0


def test_open_findings_stand_above_the_plan():
    Path("stall_model.py").write_text(SCRIPT.replace("pies >= 5", "pies <= 5"))
    result = optmd("solve", "stall.opt.md")
    assert result.exit_code == 1
    assert result.stdout.index("wrong-direction") < result.stdout.index("Optimal: takings = 15.")
    assert "own words" not in result.output


def test_a_script_that_is_behind_the_text_is_solved_under_a_warning():
    Path("stall.opt.md").write_text(PROBLEM + "\nWe must not bake more than 12 pies.\n")
    code, report = solve()
    assert (code, report["objective"]) == (1, 60)
    assert "uncovered-text" in {finding["code"] for finding in report["findings"]}


def test_what_if_gives_the_change_and_edits_nothing():
    result = optmd("solve", "stall.opt.md", "--set", "flour=50")
    assert "That is 15 (25%) more than the 60 of the problem as written." in result.stdout
    assert Path("stall_model.py").read_text() == SCRIPT


def test_a_conflict_is_a_list_of_ids_and_leaves_the_states_alone():
    code, report = solve("--set", "flour=4", "--out", "plan.csv")
    assert (code, report["status"], report["conflict"]) == (1, "infeasible", ["stock", "least"])
    assert "misaligned" not in {anchor["state"] for anchor in report["anchors"]}
    assert not Path("plan.csv").exists()


def test_a_plan_is_exported_edited_and_checked():
    assert solve("--out", "plan.csv", "--out", "model.lp", "--out", "plan.xlsx")[0] == 0
    assert "stock: 2 pies <= 40" in Path("model.lp").read_text()
    assert solve("--plan", "plan.xlsx")[1]["plan"]["objective"] == 60
    Path("plan.csv").write_bytes(Path("plan.csv").read_bytes().replace(b"20", b"3"))
    result = optmd("solve", "stall.opt.md", "--plan", "plan.csv")
    assert result.exit_code == 1
    assert "breaks 1 rule" in result.stdout and "Bake at least 5 pies." in result.stdout


@pytest.mark.parametrize(
    "options",
    [["--out", "plan.pdf"], ["--plan", "mine.csv", "--out", "mine.csv"], ["--python", "absent"]],
)
def test_a_job_that_cannot_be_done_exits_with_2(options):
    Path("mine.csv").write_text("variable,value\npies,6\n")
    code, report = solve(*options)
    assert code == 2 and report["error"]
    assert Path("mine.csv").read_text() == "variable,value\npies,6\n"


def test_link_adopts_a_script_beside_the_problem_without_touching_the_problem():
    Path("stall_model.py").rename("old.py").write_text(BARE)
    assert optmd("link", "stall.opt.md", "old.py").exit_code == 0
    assert Path("stall.opt.md").read_text() == PROBLEM
    assert solve()[1]["script"] == "old.py"


def test_link_says_how_to_find_a_script_in_another_folder():
    Path("code").mkdir()
    Path("stall_model.py").rename("code/old.py").write_text(BARE)
    assert '`script: "code/old.py"`' in optmd("link", "stall.opt.md", "code/old.py").stderr
    assert Path("stall.opt.md").read_text() == PROBLEM


def test_link_drafts_a_problem_that_finds_its_script():
    Path("code").mkdir()
    Path("code/old.py").write_text(BARE)
    optmd("link", "new.opt.md", "code/old.py")
    result = optmd("solve", "new.opt.md", "--format", "json")
    assert json.loads(result.stdout)["objective"] == 60


def test_doctor_names_the_solver_and_the_llm_but_no_secret(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://me:hush@localhost:1/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "hush")
    result = optmd("doctor", "--llm", "openai:big")
    assert result.exit_code == 0
    assert "Gurobi 1" in result.stdout and "big at localhost" in result.stdout
    assert "hush" not in result.output
    assert optmd("doctor", "--python", "absent").exit_code == 1


@pytest.fixture
def deliveries(tmp_path):
    source = Path(__file__).parents[2] / "examples" / "deliveries"
    shutil.copytree(source, tmp_path, dirs_exist_ok=True)

    def solved(*options):
        arguments = ["solve", "deliveries.opt.md", "--format", "json", *options]
        return json.loads(CliRunner().invoke(commands(), arguments).stdout)

    return solved


def test_a_file_that_stands_in_is_checked_like_a_linked_one(deliveries):
    Path("next.csv").write_text(Path("sites.csv").read_text() + "Bypass,5\n")
    (finding,) = deliveries("--data", "next.csv")["findings"]
    assert finding["code"] == "duplicate-row" and "next.csv" in finding["message"]


def test_accented_labels_do_not_stop_a_generated_script(deliveries):
    for path in map(Path, ("sites.csv", "prices.csv")):
        path.write_text(path.read_text().replace("Harbour", "Zürich"), encoding="utf-8")
    report = deliveries()
    assert report["findings"] == [] and report["variables"]["ship[Old Pit,Zürich]"] == 168
