"""Helpers that many tests share."""

import json
import textwrap
from pathlib import Path

from optmd.checks.run import check
from optmd.data.files import DataFiles
from optmd.drafting.items import item_line
from optmd.link.join import join, rejoin, with_problem
from optmd.llm.interface import Reply
from optmd.problem.read import read_problem
from optmd.script.reader.read import read_script
from optmd.workspace.pairs import open_pair

EXAMPLES = Path(__file__).parents[1] / "examples"
PREAMBLE = "import gurobipy as gp\nfrom gurobipy import GRB\n\nm = gp.Model()\n"


def script_of(code):
    return read_script(PREAMBLE + textwrap.dedent(code))


def pair_of(problem_text, script_text):
    return join(read_problem(problem_text), read_script(script_text))


def example(name, folder=None):
    """In a folder it has data files and a history. With none, nothing earlier is known of it."""
    texts = [(EXAMPLES / f"{name}{end}").read_text("utf-8") for end in (".opt.md", "_model.py")]
    if folder:
        return open_pair(folder / f"{name}.opt.md", *texts, folder)
    return join(read_problem(texts[0]), read_script(texts[1]), DataFiles(EXAMPLES, EXAMPLES))


def edited(pair, text=None, code=None):
    """Each is what to find, and what to put in its first place."""
    if text:
        assert text[0] in pair.problem.text
        pair = with_problem(pair, read_problem(pair.problem.text.replace(*text, 1)))
    if code:
        assert code[0] in pair.script.text
        pair = rejoin(pair, pair.script.text.replace(*code, 1))
    return pair


def warnings_of(pair):
    return [(finding.code, finding.anchor) for finding in check(pair) if finding.serious]


def optimum(script, **names):
    space = {"__name__": "script", **names}
    exec(script, space)
    model = space["build_model"]()
    model.Params.OutputFlag = 0
    model.optimize()
    return model.ObjVal


class ScriptedLlm:
    """Gives the replies in order. One may be a function of the prompt, or an error to raise."""

    name = "scripted"
    small = False

    def __init__(self, *replies):
        self.replies = list(replies)
        self.prompts = []

    async def complete(self, request):
        prompt = "\n".join(message.content for message in request.messages)
        self.prompts.append(prompt)
        assert self.replies, f"No reply is left for:\n{prompt}"
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        reply = reply(prompt) if callable(reply) else reply
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return Reply(text, len(prompt) // 4, len(text) // 4)


BAKERY = """\
# Bakery plan

We bake loaves and cakes. A loaf earns $2 and a cake $3.

A loaf takes 0.5 kg of flour and a cake takes 0.3 kg. We can use at most 40 kg of flour a day.

We must bake at least 20 loaves.

The shop is on the corner. How many of each should we bake to earn the most?
"""


def item(id, sentences, code, unit="", note=""):
    if note and not note.startswith("assumed:"):
        note = f'"{note}"'
    return {"id": id, "sentences": sentences, "code": code, "note": f"{unit} {note}"}


def items(*given):
    lines = (item_line(i["id"], i["code"] or "none", i["sentences"], i["note"]) for i in given)
    return "\n".join(lines) or "none"


FLOUR = "sum(flour_per_item[p] * bake[p] for p in products) <= flour_available"
BAKERY_ITEMS = {
    each["id"]: each
    for each in [
        item("products", [2], 'products = ["loaf", "cake"]'),
        item("profit", [3], 'profit = {"loaf": 2, "cake": 3}', "USD/item"),
        item("flour_per_item", [4], 'flour_per_item = {"loaf": 0.5, "cake": 0.3}', "kg/item"),
        item("flour_available", [5], "flour_available = 40", "kg"),
        item("least_loaves", [6], "least_loaves = 20"),
        item("bake", [8], "bake = integer(products)", "item", "items baked a day"),
        item("flour", [5], FLOUR),
        item("order", [6], 'bake["loaf"] >= least_loaves'),
        item("earnings", [8], "maximize(sum(profit[p] * bake[p] for p in products))", "USD"),
    ]
}


def bakery_reply(**codes):
    """The right model for BAKERY, but for the code given by id."""
    return items(
        *(each | {"code": codes.get(id, each["code"])} for id, each in BAKERY_ITEMS.items())
    )


def verdict(missing=(), **wrong):
    """A reply that passes every part put to it, but for those given with a reason."""
    return (
        "".join(f"{subject}: {why}\n" for subject, why in [*wrong.items(), *missing]) + "rest right"
    )
