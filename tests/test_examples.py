import json
from pathlib import Path

import pytest
from optmd.cli.app import commands
from typer.testing import CliRunner

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.mark.parametrize(
    ("name", "status", "objective"),
    [
        ("workshop", "optimal", 6196),
        ("helpdesk", "optimal", 14),
        ("deliveries/deliveries", "optimal", pytest.approx(5454.2)),
        ("festival", "infeasible", None),
    ],
)
def test_each_shipped_script_is_sealed_and_solves_with_no_llm(name, status, objective):
    path = str(EXAMPLES / f"{name}.opt.md")
    assert CliRunner().invoke(commands(), ["check", path, "--strict"]).exit_code == 0
    solved = CliRunner().invoke(commands(), ["solve", path, "--llm", "none", "--format", "json"])
    answer = json.loads(solved.stdout)
    assert (answer["status"], answer["objective"]) == (status, objective)
