"""The runner, and the findings on the state of a pair."""

import logging

import pytest
from optmd.checks.run import check, check_anchors
from optmd.checks.wording import wrong_number
from optmd.checks.wording.uncovered_text import uncovered
from optmd.link.seals import Verdict, with_seals
from support import PREAMBLE, pair_of

PROBLEM = "# Cakes\n\nIt is a fine day. Bake at most 8 cakes. Maximise the cakes.\n"
SCRIPT = f"""{PREAMBLE}cakes = m.addVar()

# opt: cap
# > Bake at most 8 cakes.
m.addConstr(cakes <= 8)

# opt: goal
# > Maximise the cakes.
m.setObjective(cakes, GRB.MAXIMIZE)
"""


def codes(problem=PROBLEM, script=SCRIPT):
    return [
        finding.code for finding in check(pair_of(problem, script)) if finding.code != "old-format"
    ]


def sealed(verdict, script=SCRIPT):
    return with_seals(script, {"cap": verdict, "goal": Verdict("user")})


def test_unsealed_blocks_share_one_note():
    (finding,) = check(pair_of(PROBLEM, SCRIPT))
    assert (finding.code, finding.severity, finding.anchor) == ("unverified", "information", None)


def test_a_seal_is_quiet_until_the_code_changes():
    script = sealed(Verdict("some-llm"))
    assert codes(script=script) == []
    assert codes(script=script.replace("cakes <= 8", "8 >= cakes")) == ["broken-seal"]


def test_a_failed_check_keeps_its_reason():
    finding, _ = check(pair_of(PROBLEM, sealed(Verdict("some-llm", "It counts trays."))))
    assert (finding.code, finding.anchor) == ("failed-check", "cap")
    assert "It counts trays." in finding.message


def test_accepting_a_block_silences_the_rules_but_not_a_change_of_text():
    wrong = SCRIPT.replace("<= 8", ">= 8")
    assert "wrong-direction" in codes(script=wrong)
    accepted = sealed(Verdict("user"), wrong)
    assert codes(script=accepted) == []
    assert codes(PROBLEM.replace("8", "9"), accepted) == ["stale-passage"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Bake at most 8 cakes.", "Bake at most 8 cakes a day.", "stale-passage"),
        ("Bake at most 8 cakes.", "", "stale-passage"),
        ("It is a fine day.", "Bake at least 2 cakes.", "uncovered-text"),
        ("It is a fine day.", "Cakes must be iced by hand.", "uncovered-text"),
        ("It is a fine day.", "Each table gets exactly one cake.", "uncovered-text"),
        ("# Cakes", "# Never more than 3 trays", "uncovered-text"),
        ("# Cakes", "---\nscript: [\n---", "unusable-problem"),
    ],
)
def test_changes_to_the_problem(old, new, expected):
    assert codes(PROBLEM.replace(old, new)) == [expected, "unverified"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("cakes = m.addVar()", "cakes = m.addVar()\nm.addConstr(cakes >= 1)", "unrequested-code"),
        ("# opt: goal", "# opt: extra\nm.addConstr(cakes >= 1)\n\n# opt: goal", "unrequested-code"),
        (
            "# opt: goal",
            "# opt: x assumed\n# Why.\nm.addConstr(cakes >= 1)\n\n# opt: goal",
            "assumption",
        ),
        ("m.setObjective(cakes, GRB.MAXIMIZE)", "m.addConstr(cakes >= 1)", "no-objective"),
        ("m.addConstr(cakes <= 8)", "add_rules(m, cakes)", "unreadable"),
        ("# opt: goal", "# opt: cap", "duplicate-id"),
    ],
)
def test_changes_to_the_script(old, new, expected):
    assert set(codes(script=SCRIPT.replace(old, new))) == {expected, "unverified"}


def test_a_syntax_error_leaves_the_other_findings():
    script = SCRIPT.replace("<= 8)", "<= ").replace("MAXIMIZE", "MINIMIZE")
    assert codes(script=script)[:2] == ["syntax-error", "objective-sense"]


def test_with_a_background_line_every_other_sentence_is_reported():
    (sentence,) = uncovered(pair_of(PROBLEM, SCRIPT))
    assert sentence.text == "It is a fine day."
    assert "uncovered-text" in codes(script=f"# optmd: background 00000000\n{SCRIPT}")
    assert "uncovered-text" not in codes(script=f"# optmd: background {sentence.digest}\n{SCRIPT}")


def test_checking_some_anchors():
    pair = pair_of(PROBLEM, SCRIPT.replace("<= 8", ">= 8").replace("MAXIMIZE", "MINIMIZE"))
    assert [finding.code for finding in check_anchors(pair, ["goal"])] == ["objective-sense"]


def test_findings_follow_their_text_when_it_moves():
    wrong = SCRIPT.replace("<= 8", ">= 8")
    for lead in ("", "🥖\r\n\r\n"):
        pair = pair_of(lead + PROBLEM, "# A note.\n" * len(lead) + wrong)
        finding = check(pair)[0]
        assert finding.problem_span.of(pair.problem.text) == "at most 8"
        assert finding.script_span.of(pair.script.text) == "cakes >= 8"


def test_silence_is_forgotten_when_something_that_the_block_uses_changes():
    script = SCRIPT.replace("cakes <= 8", "cakes <= most").replace("cakes = ", "most = 8\ncakes = ")
    assert codes(script=script) == ["unverified"]
    assert "wrong-number" in codes(script=script.replace("most = 8", "most = 9"))


def test_a_rule_that_crashes_is_logged_and_the_others_still_run(monkeypatch, caplog):
    monkeypatch.setattr(wrong_number, "check_pair", lambda pair: 1 / 0)
    assert "wrong-direction" in codes(script=SCRIPT.replace("<= 8", ">= 8"))
    assert [record.levelno for record in caplog.records] == [logging.ERROR]
    caplog.clear()


def test_a_rule_that_only_its_data_quotes_is_reported():
    rule = "Each shop gets exactly its order."
    script = f"{SCRIPT}\n# opt: order\n# > {rule}\norder = {{}}\n"
    assert "missing-constraint" in codes(f"{PROBLEM}\n{rule}\n", script)
