"""Whole problems, with scripts in different styles and slips planted in them."""

import json
from pathlib import Path

import pytest
from optmd.checks.run import check
from optmd.explain.meaning import meaning_of
from support import pair_of

FOLDERS = sorted(Path(__file__).with_name("problems").iterdir())
each_problem = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def pair_in(folder, old="", new=""):
    script = (folder / f"{folder.name}_model.py").read_text("utf-8")
    assert old in script
    problem = (folder / f"{folder.name}.opt.md").read_text("utf-8")
    return pair_of(problem, script.replace(old, new))


def changes_in(folder, kind):
    return json.loads((folder / "case.json").read_text("utf-8"))[kind]


def objected_to(pair):
    return {found.anchor: found.message for found in check(pair) if found.serious}


@each_problem
def test_right_code_draws_no_warning_however_it_is_written(folder):
    assert objected_to(pair_in(folder)) == {}
    for rewrite in changes_in(folder, "rewrites"):
        assert objected_to(pair_in(folder, rewrite["old"], rewrite["new"])) == {}, rewrite


@each_problem
def test_slips_are_reported_on_their_anchor(folder):
    for fault in changes_in(folder, "faults"):
        if not fault.get("beyond_the_rules"):
            assert fault["anchor"] in objected_to(pair_in(folder, fault["old"], fault["new"])), (
                fault
            )


@each_problem
def test_every_slip_changes_the_meaning(folder, caplog):
    def meanings(pair):
        said = [
            meaning_of(anchor.block.statements, pair.script.symbols, pair.evaluator)
            for anchor in pair.anchors
        ]
        return [each.english for each in said], [each.maths for each in said]

    english, maths = meanings(pair_in(folder))
    for fault in changes_in(folder, "faults"):
        wrong_english, wrong_maths = meanings(pair_in(folder, fault["old"], fault["new"]))
        assert wrong_english != english and wrong_maths != maths, fault
    assert not caplog.records
