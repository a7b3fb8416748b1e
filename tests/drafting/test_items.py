"""The lines that a large LLM writes, from the reply to the script."""

import asyncio
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optmd.drafting.ask import MalformedReply
from optmd.drafting.compile import Compiler, normalise_drafts
from optmd.drafting.items import drafts_in, item_line
from optmd.drafting.large.verify import Briefing, verify
from optmd.llm.interface import LlmError
from optmd.llm.replies import answer_in
from optmd.text import fold
from optmd.workspace.pairs import open_pair
from support import BAKERY, PREAMBLE, ScriptedLlm, pair_of

OPENING = """\
goods=["pen","ink"] #1
weeks=range(1,3) #1
cost[goods]=2,0.5 #1
price[goods]=3,1 #1
rate=4 #1
buy=integer(goods) #1
make=continuous(goods,weeks) #1
"""


def compiled(reply):
    return Compiler(pair_of(BAKERY, ""), False).all(normalise_drafts(drafts_in(OPENING + reply)))[
        -1
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cap=40 #5 kg", ("cap", "cap=40", (5,), "kg", "", "")),
        ("cap = 40  # [2, 4-6] kg a day", ("cap", "cap = 40", (2, 4, 5, 6), "kg a day", "", "")),
        ("fee=3 #2 1/day", ("fee", "fee=3", (2,), "1/day", "", "")),
        ('k=table(1,keys="#") #3', ("k", 'k=table(1,keys="#")', (3,), "", "", "")),
        ('x=binary() #1 "12" pipe used"', ("x", "x=binary()", (1,), "", '12" pipe used', "")),
        (
            'a: x<=1 #2 "at most #1" assumed: "it" is x',
            ("a", "x<=1", (2,), "", "at most #1", '"it" is x'),
        ),
        ('a: x<=1 # assumed: "few" is "one"', ("a", "x<=1", (), "", "", '"few" is "one"')),
        ("maximize(x) #7 $", ("objective", "maximize(x)", (7,), "$", "", "")),
        ("old-rule: none", ("old-rule", "", (), "", "", "")),
        ('p={\n "a": 1\n} #3', ("p", 'p={\n "a": 1\n}', (3,), "", "", "")),
        ("p[a,b]=[1,2],\n  [3,4] #3", ("p", "p[a,b]=[1,2], [3,4]", (3,), "", "", "")),
        ("a: x\n  + y\n  <= 4 #3", ("a", "x + y <= 4", (3,), "", "", "")),
    ],
)
def test_an_item_is_taken_apart(line, expected):
    (draft,) = drafts_in(line)
    parts = draft.id, draft.code, draft.sentences, draft.unit, draft.focus, draft.assumption
    assert parts == expected


@pytest.mark.parametrize(
    "reply",
    [
        "cap: #5\n  for g in goods:\n    buy[g] <= rate",
        "cap: for g in goods: #5\n    buy[g] <= rate",
        "cap: for g in goods:\r\n\tbuy[g] <= rate #5\r\n",
        "cap: buy[g] <= rate for g in goods #5\n\n# That is all.\nI hope this helps.",
    ],
)
def test_a_loop_may_be_laid_out_in_several_ways(reply):
    assert compiled(reply).code == compiled("cap: buy[g]<=rate for g in goods #5").code
    assert compiled(reply).error is None


def test_items_in_several_fences_are_all_read():
    reply = "Data:\n```python\na=1 #1\n```\nRules:\n```\nb: x<=a #2\n```"
    assert [draft.id for draft in drafts_in(answer_in(reply, wants_json=False))] == ["a", "b"]


@pytest.mark.parametrize("reply", ["Sure!", '{"items": [{"code": "a = 1"}]}'])
def test_a_reply_with_no_items_must_say_so(reply):
    assert drafts_in("None.") == []
    with pytest.raises(MalformedReply):
        drafts_in(reply)


@settings(derandomize=True, max_examples=60)
@given(
    st.lists(st.integers(1, 30), unique=True),
    st.sampled_from(["x <= 1", 'p["#"] >= y', "for t in T:\n    x[t] <= 1", "a = 1\nx <= a"]),
    st.text("ab #:=,'%$1", min_size=1).map(fold).filter(bool),
)
def test_a_line_reads_back_as_it_was_written(sentences, code, words):
    (draft,) = drafts_in(item_line("rule", code, sentences, f'kg "{words}"'))
    assert (draft.code, draft.sentences, draft.focus) == (code, tuple(sentences), words)


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("p[goods]=7,8", 'p={"pen":7,"ink":8}'),
        ("p[weeks]=[7,-8]", "p={1:7,2:-8}"),
        ("p[goods,weeks]=[1,2],[3,4]", 'p={("pen",1):1,("pen",2):2,("ink",1):3,("ink",2):4}'),
        ('p[goods]={"ink":8,"pen":7}', 'p={"ink":8,"pen":7}'),
        ("r: cost@buy<=9", "r: sum(cost[g]*buy[g] for g in goods)<=9"),
        ("r: buy@cost/60<=9", "r: sum(buy[g]*cost[g] for g in goods)/60<=9"),
        ("r: rate*(price-cost)@buy<=9", "r: sum(rate*(price[g]-cost[g])*buy[g] for g in goods)<=9"),
        (
            "r: abs(buy['pen']-buy['ink'])<=9",
            "r: buy['pen']-buy['ink']<=9, buy['ink']-buy['pen']<=9",
        ),
        ("r: sum(make)<=9", "r: sum(make[g,w] for g in goods for w in weeks)<=9"),
        (
            "r: buy[g]<=0.6*sum(buy) for g in goods",
            "r: buy[g]<=0.6*sum(buy[i] for i in goods) for g in goods",
        ),
    ],
)
def test_shorthand_gives_the_same_code_as_writing_it_out(short, long):
    assert compiled(f"{short} #1").error is None
    assert compiled(f"{short} #1").code == compiled(f"{long} #1").code


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("p[goods]=1,2,3", "has 2 members, and 3 values"),
        ("p[goods,weeks]=1,2,3,4", "has 2 members, and 4 values"),
        ("p[rate]=1,2", "order of `rate`"),
        ("p[shops]=1,2", "`shops` is not defined"),
        ("r: buy@make<=9", "the same sets"),
        ("r: cost@price<=buy['pen']", "the same sets"),
        ("r: cost['pen']@buy<=9", "whole names"),
    ],
)
def test_shorthand_that_could_mean_two_things_is_refused(code, message):
    assert message in compiled(f"{code} #1").error


@pytest.mark.parametrize("over", ["sites", "in_order", "big"])
def test_values_are_not_listed_over_a_set_from_a_file(over):
    folder = Path(__file__).parents[2] / "examples/deliveries"
    problem, script = folder / "deliveries.opt.md", folder / "deliveries_model.py"
    pair = open_pair(problem, problem.read_text(), script.read_text(), folder)
    reply = f"""in_order=sorted(sites) #2
big=[s for s in sites if order[s]>0] #2
toll[{over}]=1,2,3,4 #2"""
    assert "Write a dict with keys" in Compiler(pair, False).all(drafts_in(reply))[-1].error


def judged(*replies):
    pair = pair_of(BAKERY, PREAMBLE + "# opt: a\nx = m.addVar()\n# opt: b\ny = m.addVar()\n")
    return asyncio.run(verify(ScriptedLlm(*replies), pair, {"a": "x", "b": "y"}, [5], Briefing()))


def test_a_verdict_names_what_is_wrong_and_what_is_missing():
    found = judged("- **a**: The text says 3: not 4.\nb: right\n[5]: A limit.\n\nRest right.")
    assert (found.right, found.wrong, found.missing) == (
        {"b"},
        {"a": "The text says 3: not 4."},
        {5: "A limit."},
    )


@pytest.mark.parametrize(
    "reply", ["a: The text sa", "The first is wrong.\nrest right", "c: Not so.\nrest right", "ok"]
)
def test_a_verdict_that_is_cut_short_or_not_understood_passes_nothing(reply):
    with pytest.raises(LlmError, match="makes no sense"):
        judged(reply, reply)
