import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optmd.limits import MAX_PROBLEM_CHARACTERS
from optmd.problem.locate import locate, quantities_of, sentences_at
from optmd.problem.read import read_problem
from optmd.text import fold


def sentences(text):
    return [sentence.text for sentence in read_problem(text).sentences]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A loaf takes 0.5 kg. A cake\ntakes 0.3.", ["A loaf takes 0.5 kg.", "A cake takes 0.3."]),
        ("need 4 vans. no overtime", ["need 4 vans.", "no overtime"]),
        ("Use e.g. Oak, approx. 4 t. Go.", ["Use e.g. Oak, approx. 4 t.", "Go."]),
        ("It has 9 sq. ft. of room. Go.", ["It has 9 sq. ft. of room.", "Go."]),
        ("Take max. 5 pallets.", ["Take max. 5 pallets."]),
        ("- [ ] One rule\n- [x] Two\n  rules\n1. Three", ["One rule", "Two rules", "Three"]),
        ("> Keep to\n> 40 kg.\n>\n> > Or less.", ["Keep to 40 kg.", "Or less."]),
        ("Let $a. b$ hold. Pay $5. Earn $6.", ["Let $a. b$ hold.", "Pay $5.", "Earn $6."]),
        ("$$\nx\n- y \\le 4\n$$", ["$$ x - y \\le 4 $$"]),
        ("Use <!-- not. this --> 4 t.\n<!--\n\nNor this.\n-->", ["Use 4 t."]),
        ("Write `<!-- x -->` so.", ["Write `<!-- x -->` so."]),
        ("```\nx <= 4\n\ny >= 2\n```", ["x <= 4", "y >= 2"]),
        ("    Indented mail. Still prose.", ["Indented mail.", "Still prose."]),
        ("Rules:\n• no nights\n• no weekends", ["Rules:", "no nights", "no weekends"]),
        ("#\xa0Vans\n-\xa0Hire 4", ["Vans", "Hire 4"]),
        ("Rules:- Use 4 t.- Hire 2.", ["Rules:", "Use 4 t.", "Hire 2."]),
        ("Max 4 vans\nMin 2 drivers", ["Max 4 vans", "Min 2 drivers"]),
        ("🥖 Bake.\r\n\r\n# 🎂 Cakes #\r\n", ["🥖 Bake.", "🎂 Cakes"]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_a_table_is_its_header_row_and_the_prose_in_its_cells():
    text = (
        "# Plan\n| No. | Rule | t |\n|-|-|-|\n| R1 | Ship what is due. No backlog. | 4 |\n| R2 |\n"
    )
    problem = read_problem(text)
    assert sentences(text) == ["Plan", "| No. | Rule | t |", "Ship what is due.", "No backlog."]
    assert problem.title == problem.sentences[-1].heading == "Plan"
    first, second = problem.tables[0].rows
    assert first[2].span.of(text) == "4"
    assert [cell.text for cell in second] == ["R2", "", ""]


def test_prose_straight_under_a_table_is_no_row():
    problem = read_problem("a | b\n--|--\n1 | 2\nUse at most\n4 t.\n")
    assert [[cell.text for cell in row] for row in problem.tables[0].rows] == [["1", "2"]]
    assert problem.sentences[-1].text == "Use at most 4 t."


def test_file_mentions():
    text = (
        'See [the sites](data/my%20sites.csv), "unit costs.xlsx", `a.json` and demand.CSV. '
        "Not https://example.org/b.csv, c.csv.bak or <!-- d.csv -->."
    )
    paths = [mention.path for mention in read_problem(text).files]
    assert paths == ["data/my sites.csv", "unit costs.xlsx", "a.json", "demand.CSV"]


def test_front_matter_is_no_part_of_the_problem():
    problem = read_problem("---\r\nscript: plan.py\r\n---\r\nBake.")
    assert (problem.script_path, problem.obstacle) == ("plan.py", None)
    assert [sentence.text for sentence in problem.sentences] == ["Bake."]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\nscript: [\n---\nBake.", "not valid YAML"),
        ("---\nscript: a.py\nBake.", "never closed"),
        ("---\nscript:a.py\n---\n", "space after the colon"),
        ("---\nscript: 4\n---\n", "must be a path"),
        ("<<<<<<< HEAD\nBake.\n=======\nFry.\n>>>>>>> theirs\n", "conflict markers"),
        pytest.param("a" * (MAX_PROBLEM_CHARACTERS + 1), "the limit is", id="too long"),
    ],
)
def test_obstacles(text, cause):
    assert cause in read_problem(text).obstacle


@pytest.mark.parametrize("text", ["at most 400", "at most 40.5", "at most 40%", "at most 40,000"])
def test_a_quote_is_not_found_inside_a_longer_number(text):
    assert locate(read_problem(text), "at most 40") is None


def test_a_quote_is_not_found_in_a_comment():
    assert locate(read_problem("<!-- Use 4 t. -->"), "Use 4 t.") is None


def test_a_header_row_is_found_after_its_columns_are_realigned():
    assert locate(read_problem("|a|b   |\n|-|-|\n"), "| a | b |") == (0, 8)


def test_a_whole_sentence_is_preferred_to_part_of_one():
    text = "On Sundays: Use 4 t. Use 4 t."
    assert locate(read_problem(text), "Use 4 t.").start == text.rindex("Use")


def test_a_heading_tells_repeated_sentences_apart():
    problem = read_problem("# A\nUse 4 t.\n# B\nUse 4 t.\n# C\nUse 5 t.")
    assert sentences_at(problem, locate(problem, "Use 4 t.", "B"))[0].heading == "B"
    assert locate(problem, "Use 4 t.", "C") is None
    assert locate(problem, "Use 5 t.", "Renamed") is not None


PIECES = [
    *(
        "Use",
        "at most",
        "40",
        "0.5",
        "kg",
        "e.g.",
        "half",
        "1,200",
        "%",
        "$",
        "$$",
        "06:00",
        "a.csv",
    ),
    *(
        ".",
        ". ",
        " ",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        "\t",
        "\x0c",
        "\u2028",
        "\xa0",
        "\x00",
        "🥖",
        "İ",
    ),
    *("# ", "- ", "1. ", "> ", "|", "|-|-|\n", "```", "`", "<!--", "-->", "---\n", "a: ", "[ ] "),
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_ordered_sentences_with_exact_spans(text):
    problem = read_problem(text)
    assert len(problem.visible) == len(text)
    end = 0
    for sentence in problem.sentences:
        assert end <= sentence.span.start < sentence.span.end
        end = sentence.span.end
        assert sentence.text == fold(sentence.span.of(problem.visible))
        assert locate(problem, sentence.text) is not None
        assert sentences_at(problem, sentence.span) == (sentence,)
        for quantity in quantities_of(problem, sentence):
            assert sentence.span.covers(quantity.span)


RULES = [
    "Use at most 40.5 kg a day.",
    "Mr. Ray pays $1.40 a km, i.e. a lot.",
    "Is Oak or Elm best?",
]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.sampled_from(RULES), min_size=1, max_size=5),
    st.integers(8, 90),
    st.sampled_from([("", ""), ("> ", "> "), ("- ", "  "), ("1. ", "")]),
    st.sampled_from(["\n", "\r\n", "  \n"]),
)
def test_wrapping_changes_no_sentence(rules, width, indents, line_end):
    lines = textwrap.wrap(
        " ".join(rules), width, initial_indent=indents[0], subsequent_indent=indents[1]
    )
    assert sentences(line_end.join(lines)) == rules
