import asyncio

from optmd.actions.deep_check import deep_findings
from optmd.actions.sync import sync
from optmd.drafting.session import Session
from optmd.workspace.pairs import open_pair
from support import BAKERY, BAKERY_ITEMS, ScriptedLlm, bakery_reply, item, items, pair_of, verdict


def synced(pair, *replies):
    llm = ScriptedLlm(*replies)
    return asyncio.run(sync(pair, Session(llm, debug_tries=0))).script, llm.prompts


def bakery():
    return synced(pair_of(BAKERY, ""), bakery_reply(), verdict())[0]


def test_an_unreadable_block_is_read_by_an_llm_that_does_not_see_the_passage():
    script = bakery().replace('bake["loaf"] >= least_loaves', "mystery(bake)")
    llm = ScriptedLlm({"meaning": "At most 20 loaves."}, verdict(order="The code has at most."))
    findings, readings = asyncio.run(deep_findings(pair_of(BAKERY, script), Session(llm)))
    assert "mystery(bake)" in llm.prompts[0] and "We must bake" not in llm.prompts[0]
    assert "At most 20 loaves." in llm.prompts[1]
    assert readings == {"order": "At most 20 loaves."}
    assert [(f.code, f.anchor, f.serious) for f in findings] == [("llm-verdict", "order", True)]


def test_a_sentence_in_wholly_new_words_keeps_its_blocks():
    problem = BAKERY.replace("We must bake at least 20 loaves.", "Loaf output: 20 minimum.")
    assert pair_of(problem, bakery()).by_id["order"].passages[0].status == "gone"
    reply = items(BAKERY_ITEMS["order"], BAKERY_ITEMS["least_loaves"])
    script = synced(pair_of(problem, bakery()), reply, verdict())[0]
    order = pair_of(problem, script).by_id["order"]
    assert order.sealed and order.block.marker.quotes == ("Loaf output: 20 minimum.",)


def test_no_prompt_holds_a_number_from_a_data_file(tmp_path):
    (tmp_path / "goods.csv").write_text("good,margin,cap\npen,7319,8641\nink,5273,9157\n")
    problem = (
        "Goods are in goods.csv. Make at most the `cap` of each. Maximise the total `margin`.\n"
    )
    limit = "make[g] <= cap[g] for g in goods"
    first = items(
        item("goods", [1], 'goods = file("goods.csv", keys="good")'),
        item("cap", [2], 'cap = file("goods.csv", keys="good", value="cap")'),
        item("margin", [3], 'margin = file("goods.csv", keys="good", value="margin")'),
        item("make", [2], "make = continuous(goods)"),
        item("limit", [2], limit.replace("<=", ">=")),
        item("total", [3], "maximize(sum(margin[g] * make[g] for g in goods))"),
    )
    pair = open_pair(tmp_path / "goods.opt.md", problem, "", tmp_path)
    replies = first, verdict(limit="Reversed."), items(item("limit", [2], limit)), verdict()
    script, prompts = synced(pair, *replies)
    assert len(prompts) == 4 and "make[g] <= cap[g]" in script
    shown = " ".join([*prompts, script]).replace(",", "")
    assert not any(number in shown for number in ("7319", "8641", "5273", "9157"))
