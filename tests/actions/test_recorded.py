"""Replays what a real large LLM (Claude) answered for the maintenance benchmark, end to end."""

import asyncio
import shutil
import tomllib
from pathlib import Path

import pytest
from optmd.actions.removing import remove
from optmd.actions.sync import sync
from optmd.drafting.session import Session
from optmd.workspace.pairs import open_from_disk
from support import ScriptedLlm, optimum, warnings_of

RECORDED = Path(__file__).with_name("recorded")
CASES = Path(__file__).parents[2] / "benchmarks" / "maintenance"


def followed(path, replies):
    opened, llm = open_from_disk(path), ScriptedLlm(*replies)
    session = Session(llm, opened.problem_path, opened.script_path, debug_tries=0)
    script = asyncio.run(sync(opened.pair, session)).script or opened.pair.script.text
    opened.script_path.write_text(script, "utf-8")
    pair = open_from_disk(path).pair
    if unstated := [a.id for a in pair.anchors if a.kind == "constraint" and a.stale]:
        opened.script_path.write_text(script := remove(pair, unstated).script, "utf-8")
    assert not llm.replies and warnings_of(open_from_disk(path).pair) == []
    return optimum(script, __file__=str(opened.script_path))


@pytest.mark.parametrize("name", sorted(path.stem for path in RECORDED.glob("*.toml")))
def test_a_model_is_written_and_follows_each_edit(name, tmp_path):
    replies = tomllib.loads((RECORDED / f"{name}.toml").read_text("utf-8"))
    case = tomllib.loads((CASES / name / "edits.toml").read_text("utf-8"))
    original = shutil.copytree(CASES / name, tmp_path / "original") / f"{name}.opt.md"
    assert followed(original, replies["original"]) == pytest.approx(case["optimum"], rel=2e-4)
    for edit in case["edits"]:
        path = shutil.copytree(original.parent, tmp_path / edit["name"]) / original.name
        for old, new in edit["replace"]:
            path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
        for file, content in edit.get("files", {}).items():
            path.with_name(file).write_text(content, "utf-8")
        assert followed(path, replies[edit["name"]]) == pytest.approx(edit["optimum"], rel=2e-4)
