"""`fix` makes only the repairs that are proved, and a broken seal says what changed."""

import asyncio
import shutil
import subprocess

import pytest
from optmd.actions import repairs, revise, rewording
from optmd.actions.accepting import accept
from optmd.checks.run import check
from optmd.checks.states import states_of
from optmd.drafting.session import Session
from optmd.link.join import rejoin
from optmd.workspace.pairs import open_from_disk
from support import EXAMPLES, PREAMBLE, edited, example, pair_of, warnings_of

OAK = "gp.quicksum(oak_use[p] * build[p] for p in pieces)"


def fixed(pair, **options):
    proposal = asyncio.run(revise.fix(pair, Session(None), **options))
    return rejoin(pair, proposal.script or pair.script.text)


def test_a_guess_changes_an_unsealed_block_only_when_asked_and_leaves_it_unverified():
    script = f"{PREAMBLE}cakes = m.addVar()\n\n"
    script += "# opt: cap\n# > Bake at most 8 cakes.\nm.addConstr(cakes >= 8)\n"
    pair = pair_of("Bake at most 8 cakes.", script)
    finding = next(finding for finding in check(pair) if finding.repair)
    assert ">= becomes <=" in repairs.title_of(finding) and not repairs.is_safe(pair, finding)
    assert fixed(pair).script.text == script
    after = fixed(pair, unsafe=True)
    assert "cakes <= 8" in after.script.text and after.by_id["cap"].seal is None


@pytest.mark.parametrize(
    "edit",
    [
        ("<= oak_stock", ">= oak_stock"),
        ('"desk": 140', '"desk": 14'),
        ('"oak_stock": 170', '"oak_stock": 17'),
    ],
)
def test_a_repair_that_gives_the_sealed_code_back_is_safe_with_no_history(edit):
    assert (
        fixed(edited(example("workshop"), code=edit)).script.text == example("workshop").script.text
    )


def test_an_edit_is_undone_only_where_a_check_objects_and_comments_stay(tmp_path):
    pair = example("workshop", tmp_path)
    harmless = edited(pair, code=("oak_use[p] * build[p]", "build[p] * oak_use[p]"))
    assert fixed(harmless).script.text == harmless.script.text
    assert repairs.can_restore(harmless, "oak_limit")
    short = edited(pair, code=(OAK, '0.4 * build["stool"] + 1.1 * build["shelf"]'))
    after = fixed(edited(short, code=('name="oak_limit",', 'name="PO_1",  # mine')))
    assert warnings_of(after) == [] and '"oak_stock": 170' in after.script.text
    assert all(
        part in after.by_id["oak_limit"].block.span.of(after.script.text)
        for part in (OAK, "PO_1", "# mine")
    )


@pytest.mark.parametrize(
    "edits",
    [
        [('"bench_hours": 240', '"bench_hours": 14400'), ("bench_hours * 60", "bench_hours")],
        [
            (
                '>= min_desks, name="school_order")',
                '<= min_desks)\n    m.addConstr(build["shelf"] <= 9)',
            )
        ],
    ],
)
def test_fix_undoes_neither_half_of_an_edit_nor_a_rule_that_the_user_added(tmp_path, edits):
    pair = example("workshop", tmp_path)
    for edit in edits:
        pair = edited(pair, code=edit)
    assert fixed(pair).script.text == pair.script.text


def test_a_deleted_block_is_put_back_where_it_was(tmp_path):
    pair = example("workshop", tmp_path)
    for name in ("bench_limit", "min_desks"):
        text = pair.by_id[name].block.span.of(pair.script.text)
        lost = edited(pair, code=(text + "\n" * (name == "bench_limit"), ""))
        assert ("missing-block", None) in warnings_of(lost)
        assert fixed(lost).script.text == pair.script.text


def test_the_last_commit_tells_what_changed(tmp_path):
    for name in ("workshop.opt.md", "workshop_model.py"):
        shutil.copy(EXAMPLES / name, tmp_path)
    for words in ("init -q", "add .", "-c user.name=t -c user.email=t@example.org commit -qm m"):
        subprocess.run(["git", *words.split()], cwd=tmp_path, check=True)
    script = tmp_path / "workshop_model.py"
    script.write_text(script.read_text("utf-8").replace("INTEGER", "CONTINUOUS"), "utf-8")
    pair = open_from_disk(script).pair
    (message,) = (f.message for f in check(pair) if f.code == "broken-seal")
    assert (
        "whole" in message.partition("is now")[0] and "whole" not in message.partition("is now")[2]
    )
    assert "INTEGER" in repairs.restore(pair, "build").script


def test_a_quick_fix_that_copies_a_cell_keeps_the_seal():
    pair = edited(example("workshop"), text=("| 120 |", "| 20 |"))
    finding = next(finding for finding in check(pair) if finding.repair)
    assert repairs.is_safe(pair, finding) and warnings_of(repairs.with_repair(pair, finding)) == []


def test_fix_patches_what_sync_would():
    after = fixed(edited(example("workshop"), text=("170", "180")))
    assert '"oak_stock": 180' in after.script.text and warnings_of(after) == []


def test_accept_does_not_silence_a_later_change_and_fix_keeps_the_accepted_value():
    pair = edited(example("workshop"), code=('"desk": 25', '"desk": 30'))
    pair = rejoin(pair, accept(pair, ["max_sales"]).script)
    assert warnings_of(pair) == [] and fixed(pair).script.text == pair.script.text
    pair = edited(pair, text=("| 120 |", "| 20 |"))
    assert warnings_of(pair) == [("wrong-value", "max_sales")]
    assert '{"stool": 20, "shelf": 90, "desk": 30}' in fixed(pair).script.text


def test_a_rule_is_not_aligned_while_its_parameter_is_wrong():
    pair = edited(example("workshop"), code=('"oak_stock": 170', '"oak_stock": 17'))
    states = {anchor.id: state for anchor, state in states_of(pair, check(pair)).items()}
    assert states["oak_stock"] == "misaligned" and states["oak_limit"] != "aligned"
    assert states["bench_limit"] == "aligned"


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (('"desk": 140', '"desk": 150'), "| desk | 150 |"),
        (('"min_desks": 10', '"min_desks": 12'), "at least 12 desks"),
        ((">= min_desks", "<= min_desks"), "at most 10 desks"),
    ],
)
def test_the_text_can_follow_the_code_and_other_blocks_stay_optmds(edit, words):
    pair = edited(example("workshop"), code=edit)
    proposal = rewording.apply_rewording(
        pair, next(f for f in check(pair) if rewording.rewording_for(pair, f))
    )
    after = pair_of(proposal.problem, proposal.script)
    assert words in proposal.problem and warnings_of(after) == []
    assert {anchor.id for anchor in after.anchors if not anchor.machine_written} <= {"school_order"}
