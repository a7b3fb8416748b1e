"""References to tables and files. A file's expression is run by real pandas, as a script would."""

import ast
import json
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from optmd.actions.editing.patch import patch
from optmd.checks.run import check
from optmd.data.describe import describe_data
from optmd.data.files import DataFiles
from optmd.data.layout import find_header
from optmd.data.reference import BadReference
from optmd.data.resolve import resolve
from optmd.errors import OptmdError
from optmd.link.join import join
from optmd.link.seals import Verdict, with_seals
from optmd.problem.read import read_problem
from optmd.script.document import Marker
from optmd.script.markers import marker_lines
from optmd.script.reader.read import read_script


def value_of(reference, text, folder):
    """What the script gives when run. optmd must read the same from it, and find no fault."""
    problem, files = read_problem(text), DataFiles(folder, folder)
    found = resolve(ast.parse(reference, mode="eval").body, problem, files)
    marker = marker_lines(Marker("value", found.attributes, quotes=(found.sentences[0].text,)))
    script = "\n".join([*found.imports, *found.setup, *marker, f"value = {found.source}\n"])
    names = {"__file__": str(folder / "plan_model.py")}
    exec(script, names)
    pair = join(problem, read_script(with_seals(script, {"value": Verdict("llm")})), files)
    assert pair.evaluator.symbol("value") == names["value"]
    assert [f.message for f in check(pair) if f.serious and f.anchor] == []
    assert patch(pair).script.text == pair.script.text
    return names["value"]


def from_csv(arguments, content, folder):
    (folder / "a.csv").write_bytes(content.encode())
    return value_of(f'file("a.csv", {arguments})', "See a.csv.", folder)


def as_markdown(content):
    head, *rows = (f"| {' | '.join(line.split(','))} |" for line in content.splitlines())
    return "\n".join([head, "|---" * (head.count("|") - 1) + "|", *rows])


KILNS = "kiln,fuel,load,cost\nK1,gas,40,2.5\nK2,wood,25,1.75\nOld K3,gas,10,4"
WEEKS = "glaze,Wk 1,Wk 2,Wk 3,price\nblue,1,2,3,9\nred,4,5,6,8"
ROADS = "from,A,B\nA,-,7\nB,8,-"
ARCS = "from,to,km\nA,B,7\nA,C,9\nB,C,2"
TURNED = "pot,jug,cup\nclay,3,0.5\nprofit,12,4"
MARGINS = "yard,1,2,stock\n1,5,6,30\n2,7,8,40\nneed,20,25,"
LAYOUTS = [
    (KILNS, 'keys="kiln"', ["K1", "K2", "Old K3"]),
    (KILNS, 'keys="fuel"', ["gas", "wood"]),
    (KILNS, 'keys="Kiln", value="LOAD"', {"K1": 40, "K2": 25, "Old K3": 10}),
    (KILNS, 'keys="kiln", value="fuel"', {"K1": "gas", "K2": "wood", "Old K3": "gas"}),
    (KILNS, 'keys="kiln", value="cost", where={"fuel": "Gas"}', {"K1": 2.5, "Old K3": 4}),
    (KILNS, 'keys="kiln", where={"kiln": "K*"}', ["K1", "K2"]),
    (KILNS, 'keys="kiln", where={"kiln": "*K3", "load": [10, 25]}', ["Old K3"]),
    (KILNS, 'keys="kiln", skip=["K1", "K2"]', ["Old K3"]),
    (KILNS, 'keys="#", value="load", where={"fuel": "gas"}', {1: 40, 3: 10}),
    (KILNS, 'keys="kiln", value="load", skip="Old*", numbered=True', {1: 40, 2: 25}),
    (KILNS, 'row="K2", value="cost"', 1.75),
    (WEEKS, 'columns=["Wk 1", ..., "Wk 3"], numbered=True', [1, 2, 3]),
    (
        WEEKS,
        'keys="glaze", columns=["Wk 2", ..., "Wk 3"], numbered=True',
        {("blue", 2): 2, ("blue", 3): 3, ("red", 2): 5, ("red", 3): 6},
    ),
    (ROADS, 'keys="from", columns="*"', {("A", "B"): 7, ("B", "A"): 8}),
    (ROADS, 'keys="from", columns=["A"], empty=0', {("A", "A"): 0, ("B", "A"): 8}),
    (ARCS, 'keys=["from", "to"]', [("A", "B"), ("A", "C"), ("B", "C")]),
    (ARCS, 'keys=["from", "to"], value="km"', {("A", "B"): 7, ("A", "C"): 9, ("B", "C"): 2}),
    (TURNED, 'columns="*"', ["jug", "cup"]),
    (TURNED, 'row="clay", columns="*"', {"jug": 3, "cup": 0.5}),
    (MARGINS, 'keys="yard", value="stock", skip="need"', {1: 30, 2: 40}),
    (MARGINS, 'row="need", columns=["1", "2"]', {1: 20, 2: 25}),
    (
        MARGINS,
        'keys="yard", columns=["1", "2"], skip="need"',
        {(1, 1): 5, (1, 2): 6, (2, 1): 7, (2, 2): 8},
    ),
    (",A,B\nA,,3\nB,,", 'keys="Unnamed: 0", columns="*"', {("A", "B"): 3}),
    (",W1,W2\nW1,-,3\nW2,-,-", 'keys="", columns="*", numbered=True', {(1, 2): 3}),
    ("budget\n900", 'value="budget"', 900),
    ("area,code\nNA,1\nEU,2", 'keys="area", value="code"', {"NA": 1, "EU": 2}),
    ("part,n\n007,1\n12,2", 'keys="part", value="n"', {"007": 1, "12": 2}),
    ("part,n\nA,$1\nB,$2\nTotal,$3", 'keys="part", value="n"', {"A": 1, "B": 2}),
]


@pytest.mark.parametrize(("content", "arguments", "expected"), LAYOUTS)
def test_a_table_and_a_file_give_the_same_value(content, arguments, expected, tmp_path):
    assert value_of(f"table(1, {arguments})", as_markdown(content), tmp_path) == expected
    assert from_csv(arguments, content, tmp_path) == expected


def test_cells_of_a_table_are_read_as_people_type_them(tmp_path):
    text = (
        "| job | pay | after |\n|-|-|-|\n| **A** | $1,480 | - |\n| B | 4,5 | A |\n"
        "| C | 12 000 € | A, B |\n| D | 2 million | none |"
    )
    pay = value_of('table(1, keys="job", value="pay")', text, tmp_path)
    assert pay == {"A": 1480, "B": 4.5, "C": 12000, "D": 2000000}
    after = value_of('table(1, keys="job", value="after", split=",")', text, tmp_path)
    assert after == {"A": [], "B": ["A"], "C": ["A", "B"], "D": []}


@pytest.mark.parametrize(
    ("reference", "remedy"),
    [
        ('table(2, keys="kiln")', "the problem has 1"),
        ('table(1, keys="oven")', 'only "kiln", "fuel"'),
        ('table(1, keys="kiln", value="K2")', 'use row="K2"'),
        ('table(1, keys="fuel", value="load")', 'keys="#"'),
        ('table(1, value="load")', "matches 3 rows"),
        ('table(1, keys="kiln", where={"fuel": "coal"})', 'It has "gas", "wood"'),
        ('table(1, keys=open("x"))', "only literal"),
        ('table(1, index="kiln")', "It takes keys"),
        ('file("other.csv", keys="a")', "names no file"),
    ],
)
def test_a_bad_reference_is_told_the_remedy(reference, remedy, tmp_path):
    with pytest.raises(BadReference) as error:
        value_of(reference, as_markdown(KILNS), tmp_path)
    assert remedy in str(error.value)


SAVED = {
    "semicolons": "kiln;fuel;cost\nK1;gas;1250,5\nK2;gas;3\nK3;gas;0,25",
    "points for thousands": "kiln;fuel;cost\nK1;gas;1.250,5\nK2;gas;3\nK3;gas;0,25",
    "euros": "kiln;fuel;cost\nK1;gas;1 250,50 €\nK2;gas;3,00 €\nK3;gas;0,25 €",
    "dollars": 'kiln,fuel,cost\nK1,gas,"$1,250.50"\nK2,gas,$3.00\nK3,gas,$0.25',
    "commas for thousands": 'kiln,fuel,cost\nK1,gas,"1,250.5"\nK2,gas,3\nK3,gas,0.25',
    "mark and tabs": "\ufeffkiln\tfuel\tcost\r\nK1\tgas\t1250.5\r\nK2\tgas\t3\r\nK3\tgas\t0.25\r\n",
    "title": "Kiln costs,,\n,,\nkiln,fuel,cost\nK1,gas,1250.5\nK2,gas,3\nK3,gas,0.25",
    "details": "From,ledger\nRows,3\n\nkiln,fuel,cost\nK1,gas,1250.5\nK2,gas,3\nK3,gas,0.25",
    "sep line": "sep=;\nkiln;fuel;cost\nK1;gas;1250.5\nK2;gas;3\nK3;gas;0.25",
    "groups": "What,,Money\nkiln,fuel,cost\nK1,gas,1250.5\nK2,gas,3\nK3,gas,0.25",
    "units": "kiln,fuel,cost\n,,EUR\nK1,gas,1250.5\nK2,gas,3\nK3,gas,0.25",
    "empty rows": "kiln,fuel,cost\nK1,gas,1250.5\n,,\n  \nK2,gas,3\nK3,gas,0.25\n,,\n",
    "spaces": "kiln , fuel , cost \n K1 , gas, 1250.5\nK2 , gas , 3 \nK3, gas, 0.25",
    "case": "KILN,Fuel,Cost\nK1,gas,1250.5\nK2,Gas,3\nK3,gas,0.25",
    "last separator": "kiln,fuel,cost\nK1,gas,1250.5,\nK2,gas,3,\nK3,gas,0.25,",
    "total": "kiln,fuel,cost\nK1,gas,1250.5\nK2,gas,3\nK3,gas,0.25\nTotal,,1253.75",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(content, tmp_path):
    costs = from_csv('keys=["kiln", "fuel"], value="cost"', content, tmp_path)
    assert costs == {("K1", "gas"): 1250.5, ("K2", "gas"): 3, ("K3", "gas"): 0.25}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("kiln;cost\nK1;900\nK2;1.250", 'line 3, column "cost"'),
        ("kiln,cost\nK1,2\nK2,1,5", "line 3 has more cells"),
        ("kiln,cost\n", "no rows"),
        ("", "is empty"),
        ("K1,2.5\nK2,3", "names each column"),
    ],
)
def test_a_file_in_doubt_gets_a_message(content, cause, tmp_path):
    with pytest.raises(OptmdError, match=cause):
        from_csv('keys="kiln", value="cost"', content, tmp_path)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    costs=st.dictionaries(
        st.from_regex(r"[A-Zé][a-z\"',;]{0,2}x", fullmatch=True),
        st.integers(-(10**8), 10**8).map(lambda cents: cents / 100),
        min_size=2,
        max_size=6,
    ),
    separator=st.sampled_from(",;\t"),
    european=st.booleans(),
    grouped=st.sampled_from(["", ","]),
    sign=st.sampled_from(["{}", "${}", "{} €", " {} "]),
    above=st.sampled_from([[], [["Costs"], []], [["Costs", ""], ["", ""]]]),
    gap=st.sampled_from([[], [[]], [["", ""]]]),
    end=st.sampled_from(["\n", "\r\n"]),
)
def test_any_mix_of_habits(
    tmp_path_factory, costs, separator, european, grouped, sign, above, gap, end
):
    def cell(text):
        return '"{}"'.format(text.replace('"', '""')) if {separator, '"'} & set(text) else text

    marks = str.maketrans(".,", ",." if european else ".,")
    rows = [[k, sign.format(f"{v:{grouped}.2f}".translate(marks))] for k, v in costs.items()]
    rows = [*above, ["kiln", "cost"], rows[0], *gap, *rows[1:]]
    content = end.join(separator.join(map(cell, row)) for row in rows)
    assert from_csv('keys="kiln", value="cost"', content, tmp_path_factory.mktemp("a")) == costs


def test_workbooks(tmp_path):
    book = Workbook()
    book.active.title = "Kilns"
    for row in (["Kilns in use"], [], [None, "kiln ", 2030, 2031], [None, "K1", 4, 5.5]):
        book.active.append(row)
    for title, rows in {
        "Days": [["day", "pots"], [datetime(2030, 1, 2), 7], [], [datetime(2030, 1, 3), 8]],
        "Months": [["pot", datetime(2030, 1, 1)], ["jug", 3]],
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")

    def read(arguments):
        return value_of(f'file("a.xlsx", {arguments})', "See a.xlsx.", tmp_path)

    assert read('sheet="kilns", keys="kiln", columns="*"') == {("K1", 2030): 4, ("K1", 2031): 5.5}
    assert read('sheet="Days", keys="day", value="pots"') == {"2030-01-02": 7, "2030-01-03": 8}
    assert read('sheet="Months", keys="pot", columns="*"') == {("jug", "2030-01-01"): 3}
    with pytest.raises(BadReference, match='"Kilns", "Days", "Months"'):
        read('keys="kiln"')


def test_json(tmp_path):
    content = {
        "limits": {"budget": 9731},
        "kilns": [{"name": "K1", "load": 4217}, {"name": "K2", "load": 2583}],
        "pots": {"jug": {"clay": 3119}, "cup": {"clay": 1777}},
    }
    (tmp_path / "a.json").write_text(json.dumps(content), encoding="utf-8-sig")

    def read(arguments):
        return value_of(f'file("a.json", {arguments})', "See a.json.", tmp_path)

    assert read('path="limits.budget"') == 9731
    assert read('path="kilns", keys="name", value="load"') == {"K1": 4217, "K2": 2583}
    assert read('path=["pots"], keys="key", value="clay"') == {"jug": 3119, "cup": 1777}
    told = describe_data(read_problem("See a.json."), DataFiles(tmp_path, tmp_path))
    assert all(word in told for word in ("budget", "K1", "load", "jug"))
    assert not any(number in told for number in ("9731", "4217", "3119"))


def test_a_description_holds_no_figures_and_does_not_grow(tmp_path):
    def described(rows):
        lines = [f"pot{row:05},{7000 + row}.25,{8000 + row}" for row in range(rows)]
        content = "\n".join(["pot,cost,stock", "odd,about 7123.5,8123", *lines])
        (tmp_path / "a.csv").write_text(content)
        return describe_data(read_problem("See a.csv."), DataFiles(tmp_path, tmp_path))

    short, long = described(20), described(900)
    assert len(long) <= len(short) + 2
    assert '"pot00000"' in long and "901 rows" in long
    assert not any(figure in long for figure in ("700", "800", "7123", "8123"))


def test_files_stay_inside_the_workspace(tmp_path):
    root = tmp_path / "work"
    root.mkdir()
    (tmp_path / "outside.csv").write_text("a\n1")
    (root / "link.csv").symlink_to(tmp_path / "outside.csv")
    (root / "a.csv").write_text("a\n1")
    files = DataFiles(root, root)
    for path in ("../outside.csv", "link.csv", str(tmp_path / "outside.csv"), "file:///a.csv"):
        with pytest.raises(OptmdError, match="outside the workspace"):
            files("pandas.read_csv", path, {})
    with pytest.raises(OptmdError, match="storage_options"):
        files("pandas.read_csv", "a.csv", {"storage_options": {}})
    with pytest.raises(OptmdError, match=r"There is a a\.csv"):
        files("pandas.read_csv", "A.csv", {})


def test_a_file_is_read_once_for_each_version(tmp_path):
    files = DataFiles(tmp_path, tmp_path)
    (tmp_path / "a.csv").write_text("a\n1")
    first, version = files("pandas.read_csv", "a.csv", {}), files.version
    assert files("pandas.read_csv", "a.csv", {}) is first
    (tmp_path / "a.csv").write_text("a\n22")
    assert files.version != version
    assert files("pandas.read_csv", "a.csv", {})["a"].tolist() == [22]


def test_a_first_row_with_a_word_for_its_number_is_not_taken_for_the_header():
    rows = [["farm", "yield"], ["Quenby", "tbc"], ["Xanten", "6422"], ["Ypres", "5233"]]
    assert find_header(rows) == (0, 1)
