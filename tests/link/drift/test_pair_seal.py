"""No edit that changes a sealed pair's meaning is silent, and harmless ones raise nothing."""

import asyncio
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from optmd.actions.accepting import accept, accept_changes
from optmd.actions.sync import sync
from optmd.checks.run import check
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.link.join import join, rejoin
from optmd.problem.read import read_problem
from optmd.script.reader.read import read_script
from optmd.workspace.pairs import open_from_disk
from ordinary_edits import HARMFUL, HARMLESS, edits_of
from support import EXAMPLES, ScriptedLlm, edited, example, pair_of, verdict, warnings_of

PAIRS = [EXAMPLES / "workshop.opt.md", EXAMPLES / "deliveries/deliveries.opt.md"]
PAIRS += [Path(__file__).parents[2] / "checks/problems/dairy/dairy.opt.md"]
MONTHS = """\
| Month | Demand |
|---|---|
| Jan | 3 |
| Feb | 5 |

Stock carries over.

1. Keep stock low.
2. Make little.
"""
STEPPING = """\
import gurobipy as gp

m = gp.Model()
# opt: demand
# > | Month | Demand |
demand = {"Jan": 3, "Feb": 5}

make, stock = m.addVars(demand), m.addVars(demand)
months = list(demand)

# opt: carry
# > Stock carries over.
for i, t in enumerate(months):
    m.addConstr(stock[t] == (stock[months[i - 1]] if i else 0) + make[t] - demand[t])

# opt: low
# > Keep stock low.
m.setObjectiveN(stock.sum(), 0, priority=2)

# opt: little
# > Make little.
m.setObjectiveN(make.sum(), 1, priority=1)
"""


def accepted(pair, **options):
    return rejoin(pair, accept_changes(pair, **options).script or pair.script.text)


def synced(pair):
    try:
        return rejoin(pair, asyncio.run(sync(pair, Session(None))).script or pair.script.text)
    except OptmdError:
        return pair


def variants(path, kinds):
    pair = accepted(open_from_disk(path).pair, everything=True)
    assert warnings_of(pair) == []
    for kind, problem, script in edits_of(pair, kinds, random.Random(path.name), 1):
        yield kind, join(read_problem(problem), read_script(script), pair.evaluator.load)


@pytest.mark.parametrize("path", PAIRS, ids=lambda path: path.name)
def test_no_change_of_meaning_is_silent_before_or_after_a_sync(path):
    kinds = set()
    for kind, pair in variants(path, HARMFUL):
        assert warnings_of(pair), kind
        after = synced(pair)
        old, new = ([block.syntax for block in p.script.blocks] for p in (pair, after))
        assert warnings_of(after) or old != new, kind
        kinds.add(kind)
    assert len(kinds) > 15


@pytest.mark.parametrize("path", PAIRS, ids=lambda path: path.name)
def test_harmless_edits_raise_nothing(path):
    found = {kind: warnings_of(pair) for kind, pair in variants(path, HARMLESS)}
    assert len(found) > 10 and {kind: each for kind, each in found.items() if each} == {}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("- A school", "\n## Winter\n\n- A school", "the rules under it mean"),
        ("| 120 |", "| 120% |", "Most we can sell was 120 and is now 120%"),
        ("| shelf |", "| shelf (ended) |", "“shelf (ended)” is new"),
        ("we can sell |\n|", "we can sell | Least |\n|---|", 'gained "Least"'),
        ("170", "1.700", "the number 1700, or 1.7?"),
        ("| 120 |", "| 1.200 |", "the number 1200, or 1.2?"),
    ],
)
def test_a_finding_names_what_changed_and_sync_alone_does_not_settle_it(old, new, words):
    pair = synced(edited(example("workshop"), text=(old, new)))
    assert any(words in finding.message for finding in check(pair) if finding.serious)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("| 120 |", "| 20 |", '"stool": 20,'),
        ("| desk |", "| box | 9 | 0.2 | 15 | 40 |\n| desk |", '"box": 40'),
        ("| shelf |", "| ~~shelf~~ |", '["stool", "desk"]'),
        ("170 m² of oak", "**180** m² of *oak*", '"oak_stock": 180'),
        ("at least 10 desks.", "at least ~~10~~ 12 desks", '"min_desks": 12'),
    ],
)
def test_numbers_and_rows_are_followed_with_no_llm(old, new, code):
    pair = synced(edited(example("workshop"), text=(old, new)))
    assert code in pair.script.text and warnings_of(pair) == []


@pytest.mark.parametrize("constant", ["170", "68"])
def test_a_constant_that_may_come_from_a_patched_number_loses_its_tick(constant):
    pair = edited(
        example("workshop"), code=("max_stool_percent / 100 *", f"{constant} * max_stool_percent *")
    )
    pair = rejoin(pair, accept(pair, ["stool_share"]).script)
    after = synced(edited(pair, text=("170", "180")))
    (finding,) = (finding for finding in check(after) if finding.serious)
    assert '"oak_stock": 180' in after.script.text and finding.change.anchors == ("stool_share",)
    assert warnings_of(rejoin(after, accept(after, ["stool_share"]).script)) == []


def test_a_row_that_is_gone_is_not_settled_while_the_text_still_names_it():
    pair = accepted(edited(example("workshop"), text=("three pieces", "the shelf, three pieces")))
    assert warnings_of(synced(edited(pair, text=("| shelf |", "| ~~shelf~~ |"))))


@pytest.mark.parametrize(
    "code",
    [
        'BOTH = {"base": DATA}\nBOTH["base"]["oak_stock"] = 60',
        'both = []\nboth.append(DATA)\nboth[0]["oak_stock"] = 60',
    ],
)
def test_data_that_is_changed_through_another_container_is_reported(code):
    pair = edited(example("workshop"), code=("def build_model", f"{code}\n\n\ndef build_model"))
    assert ("stray-change", None) in warnings_of(pair)


@pytest.mark.parametrize(
    ("line", "warns"), [("row.Lazy = 1", False), ("row.Lazy = -1", True), ("m._b = build", False)]
)
def test_a_hint_is_harmless_unless_it_lets_the_solver_drop_the_row(line, warns):
    old = 'm.addConstr(build["desk"] >= min_desks, name="school_order")'
    pair = edited(example("workshop"), code=(old, f"row = {old}\n    {line}"))
    assert bool(warnings_of(pair)) == warns


def test_a_rule_that_is_gone_from_both_sides_raises_nothing():
    pair = example("workshop")
    for name in ("school_order", "min_desks"):
        pair = edited(pair, code=(pair.by_id[name].block.span.of(pair.script.text), ""))
    pair = edited(pair, code=('    min_desks = data["min_desks"]\n', ""))
    pair = edited(
        pair, text=("- A school has ordered desks, so we must build at least 10 desks.\n", "")
    )
    assert warnings_of(pair) == [] and "school_order" not in synced(pair).script.text


def test_a_range_that_a_table_also_gives_is_not_resealed():
    pair = synced(edited(example("helpdesk"), text=("days 1 to 7", "days 1 to 5")))
    assert ("stale-passage", "days") in warnings_of(pair)


@pytest.mark.parametrize(
    ("first", "second"),
    [("| Jan | 3 |\n", "| Feb | 5 |\n"), ("1. Keep stock low.\n", "2. Make little.\n")],
)
def test_order_counts_for_ranked_goals_and_for_rows_that_are_stepped_through(first, second):
    pair = accepted(pair_of(MONTHS, STEPPING))
    assert warnings_of(pair) == []
    after = synced(edited(pair, text=(first + second, second + first)))
    assert warnings_of(after) == [("stale-passage", None)]
    assert warnings_of(accepted(after)) == []


def test_one_action_accepts_all_reworded_text_and_the_blocks_still_follow():
    pair = edited(example("workshop"), text=("We have 170", "There are 170"))
    pair = accepted(edited(pair, text=("next month's plan", "the plan")), code=False)
    assert warnings_of(pair) == []
    after = synced(edited(pair, text=("170", "180")))
    assert '"oak_stock": 180' in after.script.text and warnings_of(after) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- A school", "- Shelves go in pairs.\n- A school"),
        ("- A school has ordered desks, so we must build at least 10 desks.\n", ""),
        ("We have 170", "There are 190"),
        ("| 140 |", "| 1.400 |"),
        ("| 140 |", "| 140% |"),
        ("We have 170", "As stock.csv says, we have 170"),
    ],
)
def test_that_action_takes_no_new_rule_no_deletion_and_no_wrong_number(old, new):
    assert warnings_of(accepted(edited(example("workshop"), text=(old, new))))


def test_the_columns_of_a_file_are_sealed_and_its_values_are_not(tmp_path):
    path = shutil.copytree(EXAMPLES / "deliveries", tmp_path / "d") / "deliveries.opt.md"
    for name in ("sites.csv", "prices.csv"):
        file = path.with_name(name)
        file.write_text(file.read_text().replace("Harbour", "Quay").replace("310", "300"))
    assert warnings_of(open_from_disk(path).pair) == []
    head, *rows = path.with_name("sites.csv").read_text().splitlines()
    path.with_name("sites.csv").write_text("\n".join([f"{head},least", *(f"{r},1" for r in rows)]))
    pair = open_from_disk(path).pair
    assert warnings_of(pair) == [("changed-columns", None)]
    assert warnings_of(accepted(pair)) == []


def test_an_accepted_call_into_another_file_warns_again_when_that_file_changes(tmp_path):
    path = Path(shutil.copy(EXAMPLES / "workshop.opt.md", tmp_path))
    call = "from scenario import tweak\n\ntweak(DATA)\n\n\ndef build_model"
    script = example("workshop").script.text.replace("def build_model", call)
    (tmp_path / "workshop_model.py").write_text(script)
    (tmp_path / "scenario.py").write_text("def tweak(data):\n    data['oak_stock'] = 170\n")
    pair = open_from_disk(path).pair
    assert ("stray-change", None) in warnings_of(accepted(pair))
    (tmp_path / "workshop_model.py").write_text(accepted(pair, everything=True).script.text)
    assert warnings_of(open_from_disk(path).pair) == []
    (tmp_path / "scenario.py").write_text("def tweak(data):\n    data['oak_stock'] = 7\n")
    assert warnings_of(open_from_disk(path).pair) == [("stray-change", None)]


@pytest.mark.parametrize(
    ("before", "code", "files"),
    [
        (
            "def build_model",
            "from lib import more\n\n\n",
            {"lib/__init__.py": "from .rules import more"},
        ),
        (
            "def build_model",
            'import sys\nsys.path.insert(0, "lib")\nfrom rules import more\n\n\n',
            {},
        ),
        ('m.addConstr(build["desk"]', "from lib.rules import more\n    ", {}),
    ],
)
def test_the_users_other_files_are_found_however_they_are_imported(tmp_path, before, code, files):
    path = Path(shutil.copy(EXAMPLES / "workshop.opt.md", tmp_path))
    script = example("workshop").script.text.replace(before, code + before)
    files = {
        **files,
        "lib/rules.py": "more = 0",
        "workshop_model.py": script.replace(">= min_desks", ">= min_desks + more"),
    }
    (tmp_path / "lib").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    pair = accepted(open_from_disk(path).pair, everything=True)
    (tmp_path / "workshop_model.py").write_text(pair.script.text, "utf-8")
    assert warnings_of(open_from_disk(path).pair) == []
    (tmp_path / "lib/rules.py").write_text("more = 14")
    assert warnings_of(open_from_disk(path).pair) == [("stray-change", None)]


def test_a_new_heading_is_no_rewording_but_can_be_accepted():
    pair = edited(example("workshop"), text=("- The benches", "\n## Winter\n\n- The benches"))
    assert warnings_of(accepted(pair, code=False)) and not warnings_of(accepted(pair))


def test_accepting_new_text_does_not_overrule_a_finding_that_nobody_has_seen():
    pair = edited(example("workshop"), text=("at least 10", "at most 10"))
    after = rejoin(pair, accept(pair, ["school_order", "min_desks"]).script)
    assert warnings_of(after) == [("wrong-direction", "school_order")]


def test_the_users_rule_follows_a_number_that_it_reads_from_a_parameter():
    pair = edited(example("workshop"), code=(">= min_desks", ">= min_desks + 0"))
    pair = rejoin(pair, accept(pair, ["school_order"]).script)
    assert warnings_of(synced(edited(pair, text=("10 desks", "12 desks")))) == []


def test_handing_the_model_other_data_is_one_stray_change():
    pair = edited(
        example("workshop"), code=("build_model()", 'build_model(DATA | {"oak_stock": 9})')
    )
    assert warnings_of(pair).count(("stray-change", None)) == 1


def test_deleting_the_seal_is_one_warning_that_sync_does_not_settle():
    pair = example("workshop")
    pair = rejoin(pair, pair.script.text.partition("# optmd: sealed")[0])
    assert warnings_of(synced(pair)) == [("broken-seal", None)]
    assert warnings_of(accepted(pair)) == []


def test_two_branches_that_add_different_rules_merge_cleanly(tmp_path):
    base = example("workshop")

    def branch(before, sentence, reply):
        pair = edited(base, text=(before, f"- {sentence}\n{before}"))
        session = Session(ScriptedLlm(reply, verdict()), debug_tries=0)
        return rejoin(pair, asyncio.run(sync(pair, session)).script)

    ours = branch(
        "- The benches", "Build at most 50 shelves.", 'most=50 #6\ncap: build["shelf"]<=most #6'
    )
    theirs = branch(
        "- Stools", "Build at least 5 stools.", 'least=5 #9\nfloor: build["stool"]>=least #9'
    )
    merged = []
    for side in ("problem", "script"):
        for name, pair in zip("abc", (ours, base, theirs), strict=True):
            (tmp_path / name).write_text(getattr(pair, side).text, "utf-8")
        command = ["git", "merge-file", "-p", "a", "b", "c"]
        merged.append(subprocess.check_output(command, cwd=tmp_path).decode())
    pair = pair_of(*merged)
    assert {"cap", "floor"} <= pair.by_id.keys() and warnings_of(pair) == []
