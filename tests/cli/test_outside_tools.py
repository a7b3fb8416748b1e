"""What pre-commit, code scanning, GitHub Actions, editors and CI expect of us."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from optmd.cli.app import commands
from typer.testing import CliRunner

ROOT = Path(__file__).parents[2]
OPTMD = [sys.executable, "-m", "optmd"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "deliveries", tmp_path / "plan")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "plan"


def check(*arguments):
    return CliRunner().invoke(commands(), ["check", *arguments], catch_exceptions=False)


def reverse_a_rule(folder):
    script = folder / "deliveries_model.py"
    script.write_text(script.read_text().replace("<= output[q]", ">= output[q]"))


def test_sarif_of_a_clean_run_says_that_it_succeeded(folder):
    (run,) = json.loads(check(".", "--format", "sarif").stdout)["runs"]
    assert run["invocations"][0]["executionSuccessful"] is True
    assert not [result for result in run["results"] if result["level"] == "error"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.opt.md"], "There is no file"),
        (["--deep", "--llm", "none"], "needs an LLM"),
        (["--deep", "--llm", "gpt"], "no LLM called"),
    ],
)
def test_a_failed_run_does_not_read_as_clean(folder, arguments, cause):
    result = check(".", *arguments, "--format", "sarif")
    (run,) = json.loads(result.stdout)["runs"]
    (invocation,) = run["invocations"]
    assert (result.exit_code, invocation["executionSuccessful"]) == (2, False)
    assert cause in invocation["toolExecutionNotifications"][0]["message"]["text"]
    assert (run["results"][-1]["ruleId"], run["results"][-1]["level"]) == ("not-checked", "error")
    assert "not-checked" in {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    annotations = check(".", *arguments, "--format", "github").stdout.splitlines()
    assert any(line.startswith("::error file=") and cause in line for line in annotations)


def test_sarif_of_an_interrupted_run_does_not_read_as_clean(folder, monkeypatch):
    def interrupt(pair):
        raise KeyboardInterrupt

    monkeypatch.setattr("optmd.api.inspecting.run_rules", interrupt)
    (run,) = json.loads(check(".", "--format", "sarif").stdout)["runs"]
    assert run["invocations"][0]["executionSuccessful"] is False


def test_github_gets_one_annotation_for_each_finding(folder):
    reverse_a_rule(folder)
    findings = json.loads(check(".", "--format", "json").stdout)["findings"]
    annotations = check(".", "--format", "github").stdout.splitlines()
    assert len(annotations) == len(findings) > 0
    assert any("%0ACode: plan/deliveries_model.py:" in line for line in annotations)


def test_tracked_outside_a_repository_says_so(folder):
    result = subprocess.run([*OPTMD, "check", "--tracked", "."], capture_output=True, text=True)
    assert result.returncode == 2 and "needs a git repository" in result.stderr


def test_the_hook_under_pre_commit(folder, tmp_path_factory):
    pytest.importorskip("pre_commit")
    environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("pre-commit"))}

    def git(*arguments):
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *author, *arguments], check=True, capture_output=True)

    def pre_commit(*arguments):
        command = [sys.executable, "-m", "pre_commit", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def outcome():
        return pre_commit("run").stdout.splitlines()[0].rpartition(".")[2]

    manifest = ROOT / ".pre-commit-hooks.yaml"
    assert pre_commit("validate-manifest", str(manifest)).returncode == 0
    # The hook as it is published, but run by this interpreter so that nothing is installed.
    (hook,) = yaml.safe_load(manifest.read_text())
    hook |= {"language": "system", "entry": f'"{sys.executable}" -m {hook["entry"]}'}
    config = {"repos": [{"repo": "local", "hooks": [hook]}]}
    Path(".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    Path(".gitignore").write_text("ignored/\n")
    for name in ("ignored", "untracked"):
        reverse_a_rule(shutil.copytree(folder, folder.with_name(name)))
    git("init")
    git("add", ".pre-commit-config.yaml", ".gitignore")
    assert outcome() == "Passed"
    git("add", "plan")
    assert outcome() == "Passed"
    git("commit", "-m", "A plan")
    git("rm", "plan/sites.csv")
    assert outcome() == "Failed"
    git("commit", "-m", "No sites")
    Path("DATA.TSV").write_text("a\tb\n")
    git("add", "DATA.TSV")
    assert outcome() == "Failed"


@pytest.mark.parametrize("flags", [["--clientProcessId=1"], ["--stdio", "--clientProcessId", "1"]])
def test_the_server_keeps_to_the_lifecycle_of_lsp(flags):
    server = subprocess.Popen([*OPTMD, "lsp", *flags], stdin=-1, stdout=-1)

    def send(method, params=None, **id):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()

    def answer():
        headers = list(iter(server.stdout.readline, b"\r\n"))
        return json.loads(server.stdout.read(int(headers[0].split()[1])))

    document = {"textDocument": {"uri": "file:///a.opt.md"}}
    with server:
        send("textDocument/didClose", document)
        send("textDocument/documentSymbol", document, id=1)
        assert answer()["error"]["code"] == -32002
        send("initialize", {"processId": None, "capabilities": {}}, id=2)
        assert answer()["result"]["capabilities"]["hoverProvider"]
        send("shutdown", id=3)
        assert answer()["id"] == 3
        send("textDocument/documentSymbol", document, id=4)
        assert answer()["error"]["code"] == -32600
        send("exit")
    assert server.returncode == 0


def test_an_empty_licence_variable_is_unset():
    environment = os.environ | {"GRB_LICENSE_FILE": ""}
    command = [*OPTMD, "doctor", "--llm", "none"]
    assert subprocess.run(command, env=environment, capture_output=True).returncode == 0


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_write_that_is_killed_leaves_no_file_behind_for_good(folder, ending):
    before = sorted(folder.iterdir())
    problem = folder / "deliveries.opt.md"
    problem.write_text(problem.read_text().replace("70%", "80%"))
    command = ["sync", str(problem), "--llm", "none"]
    dying = (
        f"import os; os.fsync = lambda _: os.kill(os.getpid(), {ending.value});"
        " from optmd.cli.app import main; main()"
    )
    assert subprocess.run([sys.executable, "-c", dying, *command]).returncode
    if ending == signal.SIGKILL:
        assert sorted(folder.iterdir()) != before
        subprocess.run([*OPTMD, *command])
    assert sorted(folder.iterdir()) == before
