"""What a remote LLM is told of data files, and that it can still write a model from that."""

import json

import pytest
from desk import PLAIN, Desk
from endpoint import Endpoint
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from optmd.actions import revise
from optmd.actions.sync import sync
from optmd.checks.run import check
from optmd.drafting.public import make_public
from optmd.drafting.session import Session
from optmd.drafting.shown_data import ShownData
from optmd.errors import OptmdError
from optmd.workspace.pairs import open_pair
from support import ScriptedLlm, verdict

KILNS = "kiln,fuel,load\nAlder,NG,4217\nBirch,WD,2583\nCedar,NG,3119"
PROBLEM = "The kilns are in a.csv. Fire each up to its load. Only gas counts. Fire the most."
MODEL = """kilns=file("a.csv",keys="kiln") #1
fuel=file("a.csv",keys="kiln",value="fuel") #1
load=file("a.csv",keys="kiln",value="load") #1
fire=continuous(kilns) #2
room: fire[k]<=load[k] for k in kilns #2
fired: maximize(sum(fire[k] for k in kilns)) #3,4"""


def pair_with(folder, text, script="", **files):
    for name, content in files.items():
        content = content if isinstance(content, str) else json.dumps(content)
        (folder / name.replace("_", ".")).write_text(content, "utf-8")
    return open_pair(folder / "p.opt.md", text, script, folder)


def told(folder, text, **files):
    return str(ShownData(pair_with(folder, text, **files)))


def session(folder, llm, **more):
    return Session(llm, folder / "p.opt.md", folder / "p_model.py", **more)


def answers(model):
    return ScriptedLlm(*[lambda prompt: verdict() if prompt.startswith("Check") else model] * 20)


def test_a_file_is_told_by_its_shape_and_the_labels_that_the_text_contains(tmp_path):
    arcs = "from,to,km,gain,when\nLeeds,York,7,-0.5,2030-01-02\nLeeds,Hull,9,,2030-01-03\n"
    lines = told(
        tmp_path,
        "Roads are in a.csv and towns in b.csv. Avoid YORK. <!-- Hull -->",
        a_csv=arcs + "Bath,York,2,1.5,2030-01-04",
        b_csv="town,open\nLeeds,1\nYork,0\nHull,1\nBath,1",
    ).splitlines()
    assert lines[1:] == [
        'file("a.csv"): 3 rows, told apart by "from", "to" together',
        '- "from": text, 2 different: like "Xxxxx", "Xxxx"',
        '- "to": text, 2 different: "York" and others like "Xxxx"',
        '- "km": whole numbers, all > 0',
        '- "gain": fractions, some < 0, some empty',
        '- "when": text, all different: like "####-##-##", in ascending order',
        'file("b.csv"): 4 rows',
        '- "town": text, all different: "York" and others like "Xxxx", "Xxxxx";'
        ' they include all labels of file("a.csv") "from"',
        '- "open": 0 or 1',
    ]


@pytest.mark.parametrize(
    ("content", "shown", "hidden"),
    [
        ("mill,Leeds,York,Hull\nA1,4,5,6\nB1,7,8,9", ["mill"], ["Leeds", "York", "Hull"]),
        ("mill,Leeds,York,Hull,output\nA1,4,5,6,90\nB1,7,8,9,80", ["output"], ["Leeds", "Hull"]),
        ("mill,Leeds,York\nLeeds,0,5\nYork,5,0", ["mill"], ["Leeds", "York"]),
        ("day,Ann,Bob,Cyd\n1,off,am,pm\n2,am,pm,off", ["day"], ["Ann", "Bob", "Cyd"]),
        ("mill,2031-01,2031-02\nA1,4,5\nB1,7,8", ["mill"], ["2031"]),
        ("ann@x.invalid,K-11\nbo@x.invalid,K-12\ncy@x.invalid,K-13", [], ["ann", "11"]),
        ("mill,Leeds,York\nA1,4,5\nB1,7,8", ["mill"], ["Leeds", "York"]),
        ("Mill,Leeds,York\nLeeds,4,5\nBath,7,8", ["Mill"], ["Leeds", "York"]),
        ("mill,Millers Arms,Hourglass Cafe\nA1,4,5\nB1,7,8", [], ["Arms", "Cafe"]),
        ("The mill of Ann is in debt\nCall Bob\nPay Cyd", [], ["Ann", "debt"]),
        ("Author,Ann Smith\nClient,Acme\nState,draft", [], ["Smith"]),
        ("Name,Grade\nAnn,senior\nBob,junior\nCyd,senior", ["Name", "Grade"], []),
        ('mill,"output (41,250 in all)"\nA1,4\nB1,7', ["output (", "in all"], ["41", "250"]),
        ("mill,kg per 100 m,sales 2031\nA1,4,90\nB1,7,80", ["per 100 m", "sales 2031"], []),
        ("mill,note,output\nA1,4 overdue,5 casks\nB1,7 overdue,6 casks", ["casks"], ["overdue"]),
        ("mill,Margin,Kg,Limit\nA1,400,0.5,9000\nB1,700,2,8000", ["Margin", "Kg", "Limit"], []),
        ("mill,Qty,Outp,Hrs\nA1,4,5,6\nB1,7,8,9", ["Qty", "Outp", "Hrs"], []),
        ("mill,lead_days,size,step\nA1,4,5,6\nB1,7,8,9", ["lead_days", "size", "step"], []),
    ],
)
def test_headings_that_are_labels_are_hidden_and_names_are_not(tmp_path, content, shown, hidden):
    text = told(tmp_path, "Each mill in a.csv has an output quantity and hours.", a_csv=content)
    assert [word for word in shown + hidden if word in text] == shown


def test_keys_of_json_that_are_labels_are_hidden_and_fields_are_not(tmp_path):
    content = {
        "limits": {"budget": 9731, "max_hours": 40},
        "stock": {"north": 12, "south": 14},
        "kiln": {"maker": "Acme", "heat": 900},
    }
    text = told(tmp_path, "Keep to the budget and hours in a.json.", a_json=content)
    assert all(name in text for name in ("budget", "max_hours", "stock", "maker", "heat"))
    assert not any(word in text for word in ("north", "south", "Acme", "9731", "900"))


@pytest.mark.parametrize(
    "content",
    [
        {"Acme": 41000, "Brill": 3},
        {"acme": {"order": 4}, "brill": {"order": 5}},
        {"order": {"Acme": 4, "Brill": "unknown"}},
        {"order": {"Ordering Acme": 4, "Orders Brill": 5}},
    ],
)
def test_a_json_object_with_a_key_for_each_customer_hides_them(tmp_path, content):
    text = told(tmp_path, "Meet each order in a.json.", a_json=content).lower()
    assert "acme" not in text and "brill" not in text


@pytest.mark.parametrize("titles", [("Leeds", "York", "Hull"), ("Leeds", "York")])
def test_sheets_that_are_named_after_labels_are_hidden(tmp_path, titles):
    book = Workbook()
    for title in titles:
        sheet = book.create_sheet(title)
        for row in (["pot", "sold"], ["jug", 3]):
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    text = told(tmp_path, "See a.xlsx.")
    assert 'sheet="label_2"' in text and "York" not in text


def test_a_label_counts_as_in_the_text_in_any_script_and_in_the_plural(tmp_path):
    text = told(tmp_path, "a.csv 从北京出发. Sell mugs.", a_csv="what,n\n北京,1\n上海,2\nMug,3")
    assert '"北京", "Mug" and others like "xx"' in text


def test_a_description_does_not_grow_with_the_rows(tmp_path):
    short, long = (
        told(tmp_path, "See a.csv.", a_csv="pot,n\n" + "".join(f"P{n:04},7\n" for n in range(rows)))
        for rows in (20, 2000)
    )
    assert len(long) == len(short) + 2


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text("qzé北7 ,.'\"\\\n#[_", min_size=1, max_size=9), st.sampled_from([repr, json.dumps]))
def test_any_label_comes_back_from_its_alias_as_it_was(tmp_path_factory, label, spelled):
    folder, label = tmp_path_factory.mktemp("a"), f"zq{label}qz"
    mask = ShownData(pair_with(folder, "See a.json.", a_json={"names": [label]})).mask
    code = f"x[{spelled(label)}] <= 1"
    masked = mask.applied(code)
    assert "zq" not in masked and "qz" not in masked
    assert mask.restored(masked) == code or "…" in masked


def test_code_and_citations_stay_readable_whatever_the_cells_say(tmp_path):
    cells = "word,n\nfor,2\nsum,3\nMin,4\nIN,5\nthe text says so,60"
    pair = pair_with(tmp_path, "See a.csv. Use 40 kg. Be quick. Be good.", a_csv=cells)
    line = "[3] The text says: min(sum(x[k] for k in ks), 40) #2-4"
    assert ShownData(pair).mask.applied(line) == line
    assert ShownData(pair).mask.applied('x["sum"] <= 60') == 'x["label_1"] <= …'
    error = "'int' object is not subscriptable"
    assert ShownData(pair).mask.applied(error) == error
    make_public(pair, "An hour has 60 minutes.")
    assert ShownData(pair).mask.applied("x <= 60") == "x <= 60"


async def test_a_model_that_is_written_with_aliases_reads_the_real_columns(tmp_path):
    text = "The fares are in a.csv. Pick a mill and a town. Minimise the fare."
    pair = pair_with(tmp_path, text, a_csv="mill,Leeds,York,St Ives\nA1,4,5,6\nB1,7,8,9")
    model = """fare=file("a.csv",keys="mill",columns=["label_1",...,"label_2"]) #1
pick=binary(fare) #2
one: sum(pick[m,t] for m,t in fare)==1 #2
paid: minimize(sum(fare[m,t]*pick[m,t] for m,t in fare)) #3"""
    llm = answers(model)
    script = (await sync(pair, session(tmp_path, llm, debug_tries=0))).script
    assert pair_with(tmp_path, text, script).evaluator.symbol("fare")["B1", "St Ives"] == 9
    assert not any(town in "".join(llm.prompts) for town in ("Leeds", "York", "Ives"))


async def test_a_filter_that_its_column_lacks_shows_the_user_the_real_values(tmp_path):
    llm = answers(MODEL.replace('keys="kiln")', 'keys="kiln",where={"fuel":"gas"})'))
    with pytest.raises(OptmdError, match=r'no "gas" in column "fuel" of a.csv. It has "NG", "WD"'):
        await sync(pair_with(tmp_path, PROBLEM, a_csv=KILNS), session(tmp_path, llm))
    assert len(llm.prompts) == 1


async def test_a_filter_on_the_wrong_column_goes_back_to_the_llm(tmp_path):
    right = MODEL.replace('keys="kiln")', 'keys="kiln",where={"fuel":"NG"})')
    llm = answers(right)
    llm.replies.insert(0, right.replace('{"fuel"', '{"kiln"'))
    pair = pair_with(tmp_path, PROBLEM.replace("gas", "NG"), a_csv=KILNS)
    assert "NG" in (await sync(pair, session(tmp_path, llm, debug_tries=0))).script
    assert 'That is in column "fuel"' in llm.prompts[1]


@pytest.mark.parametrize(
    ("condition", "real"),
    [
        ('fuel[k]!="wood"', '"NG", "WD"'),
        ('fuel[k] not in ["WD","coal"]', '"NG", "WD"'),
        ('k!="spare"', '"Alder", "Birch", "Cedar"'),
        ('fuel[k]!="WD"', None),
    ],
)
async def test_a_condition_on_a_guessed_label_is_not_sealed_as_right(tmp_path, condition, real):
    llm = answers(MODEL.replace("for k in kilns))", f"for k in kilns if {condition}))"))
    pair = pair_with(tmp_path, PROBLEM, a_csv=KILNS)
    after = pair_with(tmp_path, PROBLEM, (await sync(pair, session(tmp_path, llm))).script)
    assert after.by_id["fired"].sealed == (real is None)
    assert real is None or any(f"It has {real}" in finding.message for finding in check(after))
    assert "NG" not in "".join(llm.prompts) and "Birch" not in "".join(llm.prompts)


async def test_a_rewording_does_not_carry_a_hidden_label_into_the_text(tmp_path):
    pair = pair_with(tmp_path, PROBLEM, a_csv=KILNS)
    script = (await sync(pair, session(tmp_path, answers(MODEL), debug_tries=0))).script
    edited = pair_with(tmp_path, PROBLEM, script.replace("<= load[k]", '<= load["Birch"]'))
    llm = ScriptedLlm({"passage": "Fire each up to the load of label_1."})
    with pytest.raises(OptmdError, match="write it yourself: Fire each up to the load of Birch"):
        await revise.reword(edited, session(tmp_path, llm), "room")


async def test_a_label_in_the_code_stays_hidden_once_it_has_left_the_file(tmp_path):
    pair = pair_with(tmp_path, PROBLEM, a_csv=KILNS)
    script = (await sync(pair, session(tmp_path, answers(MODEL), debug_tries=0))).script
    script = script.replace("<= load[k]", '<= load["Birch"]')
    later = pair_with(tmp_path, PROBLEM, script, a_csv=KILNS.replace("Birch", "Damson"))
    llm = answers(MODEL)
    await revise.regenerate(later, session(tmp_path, llm, debug_tries=0), "room")
    assert "load[" in llm.prompts[0] and "Birch" not in "".join(llm.prompts)


@pytest.mark.parametrize(
    "reading", ["json.load(open('a.json'))", "dict(csv.reader(open(HERE / 'b.csv', 'r')))"]
)
def test_a_file_that_only_the_script_names_is_masked_however_it_is_read(tmp_path, reading):
    script = f"import csv, json\nload = {reading}\n# opt: cap\ncap = load['Birch']\n"
    loads = {"Alder": 4, "Birch": 5}
    pair = pair_with(tmp_path, "Fire them.", script, a_json=loads, b_csv=KILNS)
    assert ShownData(pair).mask.applied("load['Birch']") == "load['label_1']"


def test_a_file_that_the_script_writes_masks_nothing(tmp_path):
    pair = pair_with(tmp_path, "See c.csv.", "open('a.csv', 'w')", a_csv=KILNS, c_csv="a\n1")
    assert ShownData(pair).mask.applied("Birch") == "Birch"


async def test_the_problem_is_sent_as_it_is_written_whatever_the_cells_say(tmp_path):
    pair = pair_with(tmp_path, PROBLEM, a_csv=KILNS.replace("Alder", "1 The kilns"))
    llm = answers(MODEL)
    await sync(pair, session(tmp_path, llm, debug_tries=0))
    assert "[1] The kilns are in a.csv." in llm.prompts[0]


async def test_the_local_llm_is_shown_labels_since_nothing_leaves_the_machine(tmp_path):
    llm = answers(MODEL)
    llm.small = True
    await sync(pair_with(tmp_path, PROBLEM, a_csv=KILNS), session(tmp_path, llm, debug_tries=0))
    assert '"Alder", "Birch", "Cedar"' in llm.prompts[0]


@pytest.mark.parametrize(("setting", "shares"), [("1", True), ("0", False), ("", False)])
def test_the_user_may_share_sample_rows_and_a_problem_may_not(
    tmp_path, monkeypatch, setting, shares
):
    monkeypatch.setenv("OPTMD_SHARE_SAMPLES", setting)
    text = f"---\nshare_samples: true\nshareSamples: true\n---\n{PROBLEM}"
    assert ("Alder|NG|4217" in told(tmp_path, text, a_csv=KILNS)) == shares


@pytest.mark.parametrize(("option", "variable", "shares"), [(True, "", True), (False, "1", False)])
async def test_an_editor_chooses_with_an_initialisation_option(tmp_path, option, variable, shares):
    (tmp_path / "a.csv").write_text(KILNS)
    endpoint = Endpoint()
    endpoint.replies.append(MODEL)
    desk = await Desk().start(
        tmp_path,
        PLAIN,
        {"llm": "openai:mock", "shareSamples": option},
        OPENAI_BASE_URL=endpoint.url,
        OPTMD_SHARE_SAMPLES=variable,
    )
    try:
        await desk.execute("optmd.sync", desk.file(tmp_path / "p.opt.md").write(PROBLEM).uri)
    finally:
        await desk.stop()
        endpoint.close()
    assert ("Alder|NG|4217" in endpoint.prompts[0]) == shares
