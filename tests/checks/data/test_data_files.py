import ast

import pytest
from optmd.actions.editing.patch import patch
from optmd.checks.run import check
from optmd.data.files import DataFiles
from optmd.data.resolve import resolve
from optmd.link.join import join
from optmd.link.seals import Verdict, with_seals
from optmd.link.tracing.values import fully_traced
from optmd.problem.read import read_problem
from optmd.script.reader.read import read_script

PROBLEM = "Kilns are in kilns.csv and trips in trips.csv."
KILNS = "kiln,fuel,load,cost\nK1,gas,40,2.5\nK2,wood,25,1.75\nK3,gas,10,4\n"
TRIPS = ",K1,K2,K3\nK1,-,7,9\nK2,7,-,2\nK3,8,3,-\n"
REFERENCES = {
    "kilns": 'file("kilns.csv", keys="kiln")',
    "cost": 'file("kilns.csv", keys="kiln", value="cost")',
    "gas_load": 'file("kilns.csv", keys="kiln", value="load", where={"fuel": "gas"})',
    "km": 'file("trips.csv", keys="", columns="*")',
}
CODES = (
    "missing-data",
    "misread-file",
    "bad-cell",
    "duplicate-row",
    "labels-differ",
    "wrong-value",
)


@pytest.fixture
def opened(tmp_path):
    """Writes a script for the clean files, and gives a way to open it on others."""
    files, problem = DataFiles(tmp_path, tmp_path), read_problem(PROBLEM)

    def save(kilns, trips):
        for name, content in (("kilns.csv", kilns), ("trips.csv", trips)):
            (tmp_path / name).unlink(missing_ok=True)
            if content is not None:
                (tmp_path / name).write_text(content, encoding="utf-8")

    save(KILNS, TRIPS)
    found = {k: resolve(ast.parse(v).body[0].value, problem, files) for k, v in REFERENCES.items()}
    top = dict.fromkeys(line for each in found.values() for line in (*each.imports, *each.setup))
    entries = (
        f'    # opt: {k}\n    # > {PROBLEM}\n    "{k}": {v.source},' for k, v in found.items()
    )
    written = "\n".join([*top, "DATA = {", *entries, "}\n"])
    written = with_seals(written, dict.fromkeys(found, Verdict("llm")))

    def open_on(kilns=KILNS, trips=TRIPS, script=lambda text: text):
        save(kilns, trips)
        return join(problem, read_script(script(written)), files)

    return open_on


def messages(pair):
    return [f"{f.code}: {f.message}" for f in check(pair) if f.code in CODES]


def test_clean_files_raise_no_finding(opened):
    pair = opened()
    assert messages(pair) == []
    assert {a.id for a in pair.anchors if fully_traced(pair, a)} == {"kilns", "cost"}
    assert patch(pair).script.text == pair.script.text


@pytest.mark.parametrize(
    ("old", "new", "start"),
    [
        ("cost", "price", 'missing-data: kilns.csv has no column "cost"'),
        ("1.75", "", 'bad-cell: kilns.csv, line 3, column "cost" is empty'),
        ("1.75", "ask", 'bad-cell: kilns.csv, line 3, column "cost" is not a number'),
        (",40,", ",,", 'bad-cell: kilns.csv, line 2, column "load" is empty'),
        ("4\n", "4\nK2,wood,1,1\n", 'duplicate-row: kilns.csv, line 5 repeats "K2" of line 3'),
        ("K2", "k2", 'labels-differ: Labels differ: kilns.csv, line 3 has "k2"'),
        ("K3", "K4", 'labels-differ: Labels differ: kilns.csv, line 4 has "K4"'),
        ("gas", "oil", "missing-data: No row of kilns.csv meets"),
    ],
)
def test_a_fault_in_a_file_is_told_with_its_place(opened, old, new, start):
    found = messages(opened(KILNS.replace(old, new)))
    assert found and all(message.startswith(start) for message in found)


def test_a_gap_in_a_row_that_is_not_read_is_no_fault(opened):
    assert messages(opened(KILNS.replace(",25,", ",,"))) == []


def test_a_missing_file_is_told_once(opened):
    assert messages(opened(None)) == [
        "missing-data: There is no file kilns.csv. Add it, or fix its name."
    ]


def test_a_blank_in_a_matrix(opened):
    (message,) = messages(opened(trips=TRIPS.replace("8,", ",")))
    assert message.startswith('bad-cell: trips.csv, line 4, column "K1" is empty and so left out')


def test_the_wrong_column(opened):
    pair = opened(script=lambda text: text.replace('["cost"]', '["load"]'))
    assert messages(pair) == ['wrong-value: `cost` reads column "load" of kilns.csv, not "cost".']
    assert not fully_traced(pair, pair.by_id["cost"])


@pytest.mark.parametrize(
    "saved",
    [
        KILNS.replace(",", ";").replace(".", ","),
        "Our kilns,,,\n\n" + KILNS,
        KILNS.replace("kiln,fuel,load,cost", "Kiln ,FUEL,Load,Cost"),
        KILNS.replace("K2,", " K2 ,") + ",,,\n",
        KILNS + "Total,,75,8.25\n",
        KILNS.replace("2.5", "€2.50").replace("1.75", "€1.75").replace(",4\n", ",€4.00\n"),
    ],
)
def test_a_file_saved_another_way_is_reported_and_then_followed(opened, saved):
    clean = [opened().evaluator.symbol(name) for name in REFERENCES]
    pair = opened(saved)
    assert [message.split(":")[0] for message in messages(pair)] == ["misread-file"]
    for content in (saved, KILNS):
        mended = patch(opened(content, script=lambda _: pair.script.text)).script.text  # noqa: B023
        pair = opened(content, script=lambda _: mended)  # noqa: B023
        assert [pair.evaluator.symbol(name) for name in REFERENCES] == clean
        assert messages(pair) == [] and all(anchor.sealed for anchor in pair.anchors)


def test_a_new_unit_is_not_stripped_unasked(opened):
    pair = opened(KILNS.replace("2.5", "2.5%").replace("1.75", "1.75%").replace(",4\n", ",4%\n"))
    assert '"%" beside the numbers of column "cost"' in messages(pair)[0]
    assert patch(pair).script.text == pair.script.text


def test_a_persons_own_steps_are_kept(opened):
    def own(text):
        return text.replace('"kilns.csv")', '"kilns.csv").drop(index=1)')

    assert messages(opened(script=own)) == []
    mended = patch(opened(KILNS.replace(",", ";"), script=own)).script.text
    assert '"kilns.csv", sep=";").drop(index=1)' in mended


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ('{"most": 5, "pots": [{"id": "a", "kg": 1}, {"id": "b", "kg": 2}]}', None),
        ('{"most": "5", "pots": [{"id": "a", "kg": 1}]}', "`most` is text"),
        ('{"most": null, "pots": [{"id": "a", "kg": 1}]}', "`most` has no value"),
        ('{"pots": [{"id": "a", "kg": 1}]}', "there is no entry 'most'"),
        ('{"most": 5, "pots": [{"id": "a", "kg": 1}, {"id": "b"}]}', 'record 2, column "kg"'),
        ('{"most": 5, "pots": [{"id": "a", "kg": 1}, {"id": "a", "kg": 2}]}', 'repeats "a"'),
        ('{"most": 5, "pots": [{"id": "é", "kg": 1}]}', "Save it as UTF-8."),
    ],
)
def test_json(content, told, tmp_path):
    (tmp_path / "a.json").write_text(content, "latin-1")
    script = """import json
from pathlib import Path
import pandas as pd
A = json.loads((Path(__file__).parent / "a.json").read_bytes())
DATA = {
    # opt: most
    "most": A["most"],
    # opt: kg
    "kg": pd.DataFrame(A["pots"]).set_index("id")["kg"].to_dict(),
}
"""
    pair = join(read_problem("See a.json."), read_script(script), DataFiles(tmp_path, tmp_path))
    assert [told in message for message in messages(pair)] == ([True] if told else [])


def test_a_word_in_the_first_row_is_not_taken_for_the_header(opened):
    pair = opened(kilns=KILNS.replace("40,2.5", "tbd,ask"))
    assert any('line 2, column "cost"' in f.message for f in check(pair) if f.code == "bad-cell")
