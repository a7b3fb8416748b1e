import json
import os
import signal
import subprocess
import sys

import pytest
from endpoint import Endpoint
from optmd.cli.app import commands
from support import BAKERY
from typer.testing import CliRunner


@pytest.fixture
def endpoint(monkeypatch):
    server = Endpoint()
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    monkeypatch.setenv("OPTMD_LLM", "openai:mock")
    yield server
    server.close()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bakery.opt.md").write_text(BAKERY)
    return tmp_path


@pytest.fixture
def script(folder, endpoint):
    assert optmd("sync", "bakery.opt.md").exit_code == 0
    return folder / "bakery_model.py"


def optmd(*arguments):
    return CliRunner().invoke(commands(), arguments, catch_exceptions=False)


def reverse_flour(script):
    script.write_text(script.read_text().replace("<= flour_available", ">= flour_available"))


def test_sync_reports_in_the_documented_shape_and_a_second_costs_nothing(folder, endpoint):
    first, second = (
        json.loads(optmd("sync", "bakery.opt.md", "--format", "json").stdout) for _ in "12"
    )
    assert (first["usage"]["calls"], second["usage"]["calls"]) == (2, 0)
    assert first["findings"] == []
    flour = next(anchor for anchor in first["anchors"] if anchor["id"] == "flour")
    assert (flour["kind"], flour["state"]) == ("constraint", "aligned")
    assert "at most" in flour["meaning"]
    kept = [
        *folder.iterdir(),
        *(p for p in type(folder)(os.environ["XDG_CACHE_HOME"]).rglob("*") if p.is_file()),
    ]
    assert len(kept) > 2 and not any(b"very-secret" in path.read_bytes() for path in kept)


def test_check_finds_a_fault_and_fix_undoes_it_with_no_llm(script, endpoint):
    right, calls = script.read_bytes(), len(endpoint.prompts)
    reverse_flour(script)
    checked = optmd("check", ".", "--format", "json")
    finding = next(
        f for f in json.loads(checked.stdout)["findings"] if f["code"] == "wrong-direction"
    )
    assert checked.exit_code == 1
    assert (finding["anchor"], finding["path"], finding["line"]) == ("flour", "bakery.opt.md", 5)
    fixed = optmd("fix", "bakery.opt.md")
    assert fixed.exit_code == 0 and "+        gp.quicksum(" in fixed.stdout
    assert (script.read_bytes(), len(endpoint.prompts)) == (right, calls)


def test_check_and_sync_never_run_the_script(script, endpoint, folder):
    script.write_text(script.read_text() + "\nopen('ran', 'w')\n")
    (folder / "bakery.opt.md").write_text(BAKERY.replace("We must bake", "We have to bake"))
    assert optmd("sync", "bakery.opt.md").exit_code == optmd("check", ".").exit_code == 0
    assert not (folder / "ran").exists()


def test_strict_fails_until_every_block_is_verified(script):
    script.write_text(script.read_text().replace("checked=mock", "was=mock"))
    assert [optmd("check", ".", *flags).exit_code for flags in ([], ["--strict"])] == [0, 1]
    assert optmd("verify", "bakery.opt.md").exit_code == 0
    assert optmd("check", ".", "--strict").exit_code == 0


def test_review_tools_get_their_formats(script):
    reverse_flour(script)
    assert (
        "::warning file=bakery.opt.md,line=5," in optmd("check", ".", "--format", "github").stdout
    )
    run = json.loads(optmd("check", ".", "--format", "sarif").stdout)["runs"][0]
    assert {r["ruleId"] for r in run["results"]} == {
        r["id"] for r in run["tool"]["driver"]["rules"]
    }
    assert run["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"] == 5


def test_review_tools_get_paths_from_the_repositorys_root(script, folder, monkeypatch):
    reverse_flour(script)
    for name in (".git", "tools"):
        (folder / name).mkdir()
    monkeypatch.chdir(folder / "tools")
    assert " file=bakery.opt.md," in optmd("check", "..", "--format", "github").stdout
    run = json.loads(optmd("check", "..", "--format", "sarif").stdout)["runs"][0]
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "bakery.opt.md"
    assert all(rule["shortDescription"]["text"] for rule in run["tool"]["driver"]["rules"])


def test_redirected_output_keeps_its_maths_under_a_windows_code_page(script):
    command = [sys.executable, "-m", "optmd", "explain", "bakery.opt.md", "order"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "≥" in subprocess.check_output(command, env=environment, encoding="utf-8")


def test_explain_shows_passage_meaning_and_maths(script):
    shown = optmd("explain", "bakery.opt.md", "order").stdout
    assert all(part in shown for part in ("We must bake at least 20 loaves.", "are at least", "≥"))
    assert optmd("explain", "bakery.opt.md", "nothing").exit_code == 2


@pytest.mark.parametrize(
    ("content", "llm", "advice"),
    [
        (b"", "openai:mock", "states no problem"),
        (BAKERY.encode(), "none", "--llm"),
        (BAKERY.encode(), "gpt", "openai:NAME"),
        (BAKERY.encode("utf-16"), "none", "UTF-8"),
    ],
)
def test_bad_input_gets_advice_and_changes_nothing(folder, content, llm, advice):
    (folder / "bakery.opt.md").write_bytes(content)
    command = [sys.executable, "-m", "optmd", "sync", "bakery.opt.md", "--llm", llm]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2 and advice in result.stderr and "Traceback" not in result.stderr
    assert [(path.name, path.read_bytes()) for path in folder.iterdir()] == [
        ("bakery.opt.md", content)
    ]


def test_one_bad_file_does_not_stop_the_others(script):
    result = optmd("check", "gone.opt.md", "bakery.opt.md", "--format", "json")
    assert result.exit_code == 2
    assert ["error" in json.loads(line) for line in result.stdout.splitlines()] == [True, False]


def test_a_command_killed_in_mid_write_leaves_the_script_whole(script):
    reverse_flour(script)
    before = script.read_bytes()
    dying = (
        "import os; os.fsync = lambda _: os.kill(os.getpid(), 9);"
        " from optmd.cli.app import main; main()"
    )
    assert (
        subprocess.run([sys.executable, "-c", dying, "fix", "bakery.opt.md"]).returncode
        == -signal.SIGKILL
    )
    assert script.read_bytes() == before
    assert optmd("fix", "bakery.opt.md").exit_code == 0


def test_two_commands_on_one_pair_both_keep_their_work(script):
    right = script.read_text()
    reverse_flour(script)
    script.write_text(script.read_text().replace(">= least_loaves", "<= least_loaves"))
    command = [sys.executable, "-m", "optmd", "fix", "bakery.opt.md", "--anchor"]
    for process in [subprocess.Popen([*command, id]) for id in ("flour", "order")]:
        process.wait()
    assert script.read_text() == right


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sync", "bakery.opt.md", "--llm", "gpt"], "no LLM called `gpt`"),
        (["solve", "bakery.opt.md", "--verifier", "similarity"], "--method paper"),
        (["check", "empty"], "There is no .opt.md file in empty"),
        (["explain", "."], "Name one .opt.md file in ."),
    ],
)
def test_a_job_that_cannot_start_still_prints_its_json_object(folder, arguments, cause):
    (folder / "empty").mkdir()
    result = optmd(*arguments, "--format", "json")
    assert result.exit_code == 2
    assert cause in json.loads(result.stdout)["error"]
