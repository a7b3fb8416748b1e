import subprocess
import sys

import pytest
from optmd.link.seals import Verdict, seal_hash, with_seals
from optmd.script.reader.read import read_script
from support import pair_of

PROBLEM = "We run on three days. Each day allows at most 8 hours.\n\nA shift is half of that.\n"
SCRIPT = """\
import gurobipy as gp

DATA = {
    # opt: hours
    # > Each day allows at most 8 hours.
    "hours": {"mon": 8, 'tue': 8.0, "wed": 8},
    "other": 1,
}


def build_model(data=DATA):
    m = gp.Model()
    hours = data["hours"]
    spare = 0

    # opt: work
    # > We run on three days.
    work = m.addVars(hours, name="work")

    # opt: shift
    # > A shift is half of that.
    shift = {d: hours[d] / 2 for d in hours}

    for d in hours:
        if d == "sun":
            continue
        # opt: limit
        # > Each day allows at most 8 hours.
        m.addConstr(work[d] + spare <= 2*shift[d], name=f"limit[{d}]")
    return m
"""
SEALED = with_seals(SCRIPT, dict.fromkeys(["hours", "work", "shift", "limit"], Verdict("someone")))


def broken(script):
    return {anchor.id for anchor in pair_of(PROBLEM, script).anchors if not anchor.sealed}


def test_the_hashes_of_format_1_never_change():
    assert {block.id: seal_hash(block) for block in read_script(SCRIPT).blocks} == {
        "hours": "6dca019f",
        "work": "0d5ac17b",
        "shift": "9d156e04",
        "limit": "b6e16fbf",
    }


def test_the_hashes_of_format_2_never_change():
    assert {block.id: seal_hash(block) for block in read_script(SCRIPT, 2).blocks} == {
        "hours": "6dca019f",
        "work": "83cd78a3",
        "shift": "9d156e04",
        "limit": "b84cf60e",
    }


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("2*shift[d]", "(2 * shift[d])  ", set()),
        ("    work = m", "    # A remark.\n    work = m", set()),
        ("most 8 hours.\n        m", "most\n        # > 8 hours.\n        m", set()),
        ("\n", "\r\n", set()),
        ('"mon": 8', '"mon": 9', {"hours"}),
        ('"mon"', '"thu"', {"hours"}),
        ("<= 2", ">= 2", {"limit"}),
        ("[d] / 2", "[d] / 3", {"shift", "limit"}),
        ("spare = 0", "spare = 1", {"limit"}),
        ("    for d in hours:", "    for d in ['mon']:", {"limit"}),
        ('"sun"', '"mon"', {"limit"}),
        ('hours = data["hours"]', 'hours = data["other"]', {"work", "shift", "limit"}),
        ("> We run on three days.", "> We run", {"work"}),
    ],
)
def test_what_breaks_a_seal(old, new, expected):
    assert old in SEALED
    assert broken(SEALED.replace(old, new)) == expected


def test_a_formatter_breaks_no_seal():
    command = [sys.executable, "-m", "ruff", "format", "--line-length", "40", "--isolated", "-"]
    formatted = subprocess.run(
        command, input=SEALED, capture_output=True, text=True, check=True
    ).stdout
    assert formatted != SEALED
    assert broken(formatted) == set()


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        ("A shift is\nhalf of that.", "exact"),
        ("One shift is just half of that.", "reworded"),
        ("Lunch comes from the canteen.", "gone"),
    ],
)
def test_a_passage_is_followed_through_edits(sentence, status):
    problem = PROBLEM.replace("A shift is half of that.", sentence)
    anchor = pair_of(problem, SEALED).by_id["shift"]
    assert anchor.passages[0].status == status
    assert anchor.stale == (status != "exact")
    assert (anchor.span and anchor.span.of(problem)) == (None if status == "gone" else sentence)


@pytest.mark.parametrize(
    ("item", "edited", "stale"),
    [
        ("at most 5 jugs on Mondays", False, True),
        ("in June, at most 5 jugs", False, True),
        ("~~at most 5 jugs~~", False, True),
        ("**at most 5 jugs**.", False, False),
        ("at most 5 jugs on Mondays", True, False),
    ],
)
def test_words_added_around_a_whole_sentence_make_it_stale(item, edited, stale):
    script = "# optmd: background\n\n# opt: most\n# > at most 5 jugs\nmost = 5\n"
    script = with_seals(script, {"most": Verdict("text", edited=edited)})
    assert pair_of(f"- {item}\n", script).anchors[0].stale == stale


def test_each_quote_finds_its_sentence_after_a_replacement_throughout_a_long_text():
    sentences = [f"Line {n} makes at most {900 + n} kg a week." for n in range(150)]
    script = "".join(f"# opt: c{n}\n# > {s}\nc{n} = {900 + n}\n" for n, s in enumerate(sentences))
    pair = pair_of("\n\n".join(sentences).replace("kg", "t"), script)
    assert [a.sentences[0].text for a in pair.anchors] == [s.replace("kg", "t") for s in sentences]
