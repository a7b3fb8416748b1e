"""Which files an answer rests on."""

from pathlib import Path

import pytest
from optmd.errors import OptmdError
from optmd.solver.inputs import digest_of

# Each gives `floor` from a file whose name the script does not spell out.
READERS = {
    "open": "floor = open(name + '.csv').read()",
    "pathlib": "floor = pathlib.Path(name + '.csv').read_bytes()",
    "csv": "[[floor]] = csv.reader(open(name + '.csv', newline='', encoding='cp1252'))",
    "glob": "floor = open(glob.glob(name + '.c*')[0]).read()",
    "pandas": "import pandas; floor = pandas.read_csv(name + '.csv').columns[0]",
    "numpy": "import numpy; floor = numpy.loadtxt(name + '.csv')",
}


def script(reading):
    return (
        f"import csv, glob, os, pathlib\nname = 'floor'\n{reading}\nm.addVar(float(floor), obj=1)"
    )


def is_current(answer, unsaved=None):
    return all(digest_of(Path(path), unsaved) == digest for path, digest in answer.inputs.items())


@pytest.mark.parametrize("reader", READERS)
async def test_unsaved_text_is_read_and_any_other_content_outdates_the_answer(
    solved, tmp_path, reader
):
    file = tmp_path / "floor.csv"
    file.write_text("3\n")
    answer = await solved(script(READERS[reader]), unsaved={file: "4\n"})
    assert (answer.objective, answer.notes) == (4, ())
    assert is_current(answer, {file: "4\n"}) and not is_current(answer)
    file.write_bytes(b"\xef\xbb\xbf4\r\n")
    assert is_current(answer)


@pytest.mark.parametrize(
    ("reading", "changed"),
    [
        (READERS["open"], "floor.csv"),
        ("from settings import floor", "settings.py"),
        ("floor = len(glob.glob('*.csv'))", "new.csv"),
        ("floor = os.path.exists('extra.csv')", "extra.csv"),
        ("try: floor = open(name + '.new').read()\nexcept OSError: floor = 1", "floor.new"),
        ("floor = gp.read('other.lp').NumVars", "other.lp"),
        ("floor = gp.read('other' + '.lp').NumVars", "other.lp"),
        ("floor = 1", "gurobi.env"),
    ],
)
async def test_whatever_the_script_looked_at_is_an_input(solved, tmp_path, reading, changed):
    files = {"floor.csv": "3", "settings.py": "floor = 3", "other.lp": "Minimize\n x\nEnd\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    answer = await solved(script(reading))
    assert answer.status == "optimal" and is_current(answer)
    assert {path.name for path in tmp_path.iterdir()} == files.keys()
    (tmp_path / changed).write_text("5")
    assert not is_current(answer)


async def test_what_the_script_writes_or_imports_from_a_package_is_no_input(solved, tmp_path):
    answer = await solved("""
        import colorsys, pathlib, yaml
        m.addVar()
        m.write("model.lp")
        pathlib.Path("plan.csv").write_text("1")
        pathlib.Path("plan.csv").read_text()
        """)
    assert [Path(path).name for path in answer.inputs] == ["gurobi.env"]


async def test_a_start_that_the_script_reads_and_renews_leaves_the_answer_current(solved, tmp_path):
    (tmp_path / "last.mst").write_text("x 1\n")
    code = "m.addVar(vtype='B', name='x'); m.update()\nm.read('last.mst')\nm.optimize()\n"
    answer = await solved(code + "m.write('last.mst')")
    assert answer.status == "optimal" and is_current(answer)


async def test_a_file_that_changes_during_the_run_outdates_the_answer(solved, tmp_path):
    (tmp_path / "floor.csv").write_text("3")
    edit = "os.system('echo 5 > ' + name + '.csv')"
    assert not is_current(await solved(script(f"{READERS['open']}\n{edit}")))


async def test_unsaved_text_that_a_library_cannot_be_given_is_told(solved, tmp_path):
    file = tmp_path / "other.lp"
    file.write_text("Minimize\n x\nEnd\n")
    unsaved = {file: "Minimize\n x + y\nEnd\n"}
    answer = await solved(script("floor = gp.read('other.lp').NumVars"), unsaved=unsaved)
    assert "unsaved changes in other.lp" in answer.notes[0] and not is_current(answer, unsaved)


async def test_a_data_file_past_the_limit_is_refused_however_it_is_read(
    solved, tmp_path, monkeypatch
):
    monkeypatch.setattr("optmd.data.files.MAX_DATA_FILE_BYTES", 5)
    (tmp_path / "floor.csv").write_text("3.000000")
    with pytest.raises(OptmdError, match=r"floor\.csv holds 8 bytes, and the limit is 5"):
        await solved(script(READERS["open"]))
