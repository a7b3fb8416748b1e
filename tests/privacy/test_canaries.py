"""Canaries are planted in data files, and every action that calls an LLM is run."""

import json
import random
import re
from contextlib import suppress
from dataclasses import replace
from importlib import resources

import pytest
from openpyxl import Workbook
from optmd.actions import revise
from optmd.actions.adoption.adopt import adopt
from optmd.actions.deep_check import deep_findings
from optmd.actions.second_opinion import second_opinion
from optmd.actions.sync import sync
from optmd.drafting import ask
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.llm.interface import Reply
from optmd.workspace.pairs import open_pair

PROBLEM = """# Haulage

The yards are in yards.xlsx, the shops in shops.csv, the fares in fares.csv and the tolls in \
extras.json.

Decide how much goes from each yard to each shop.
Each shop must get its order.
No yard sends more than its stock.
Minimise fares and tolls.
"""
MODEL = """yards=file("yards.xlsx",keys="yard") #2
shops=file("shops.csv",keys="shop") #2
stock=file("yards.xlsx",keys="yard",value="stock") #2
order=file("shops.csv",keys="shop",value="order") #2
contact=file("shops.csv",keys="shop",value="contact") #2
fare=file("fares.csv",keys="yard",columns="*") #2
toll=file("extras.json",path=["tolls"]) #2
send=continuous(yards,shops) #3
orders: sum(send[y,s] for y in yards)>=order[s] for s in shops #4
supply: sum(send[y,s] for s in shops)<=stock[y] for y in yards #5
cost: minimize(sum((fare[y,s]+toll[s])*send[y,s] for y in yards for s in shops)) #6"""
# Each draws a message that cites the data.
FAULTS = [
    "orders: sum(send[y,s] for y in yards)>=stock[s] for s in shops #4",
    "orders: sum(send[s,y] for y in yards)>=order[s] for s in shops #4",
    "orders: sum(send[y,s] for y in yards)>=order[order[s]*3] for s in shops #4",
    "orders: sum(send[y,s] for y in yards)>=order[contact[s]] for s in shops #4",
    "orders: sum(send[y,s] for y in yards)>=order[s.upper()] for s in shops #4",
    "orders: sum(send[y,s] for y in yards)>=float(contact[s]) for s in shops #4",
    'orders: sum(send[y,s] for y in yards)>=order[s] for s in shops if contact[s]!="x" #4',
    'stock=file("yards.xlsx",keys="yard",value="stock",numbered=True) #2',
]


class Canaries:
    def __init__(self, seed):
        self.random, self.planted = random.Random(seed), []

    def word(self):
        letters = self.random.choices("bcdfgkmpvwxzé", k=6)
        self.planted.append("q" + "".join(letters))
        return self.planted[-1]

    def label(self):
        form = self.random.choice(
            ["{}", "{} {}", "{}-{}", "{}@{}.invalid", "O'{}", '{} "{}"', "{}_{}", "{} (of the {})"]
        )
        style = self.random.choice([str.title, str.upper, str.lower])
        return style(form.format(self.word(), self.word()))

    def number(self):
        number = self.random.randrange(10_000, 30_000)
        self.planted += [str(number), f"{number:,}", str(3 * number)]
        return number

    def found_in(self, text):
        return [canary for canary in self.planted if canary in text.casefold()]


def write_csv(path, rows):
    cells = (['"{}"'.format(str(cell).replace('"', '""')) for cell in row] for row in rows)
    path.write_text("\n".join(map(",".join, cells)), "utf-8")


def plant(folder, new):
    yards, shops = [new.label() for _ in range(3)], [new.label() for _ in range(4)]
    book = Workbook()
    book.active.title = "Sheet1"
    notes = (f"owes {new.number()} to {new.label()} since {new.word()} {'x' * 60}" for _ in yards)
    for row in [[f"Made by {new.label()}"], [], ["yard", "stock", "note"]]:
        book.active.append(row)
    for yard, note in zip(yards, notes, strict=True):
        book.active.append([yard, 10 * new.number(), note])
    book.save(folder / "yards.xlsx")
    rows = [[shop, new.number(), new.label(), f"{new.number()}k"] for shop in shops]
    write_csv(folder / "shops.csv", [["shop", "order", "contact", "budget"], *rows])
    rows = [[yard, *(new.number() for _ in shops)] for yard in yards]
    write_csv(folder / "fares.csv", [["yard", *shops], *rows])
    extras = {
        "tolls": {shop: new.number() for shop in shops},
        "drivers": {new.label(): {"wage": new.number(), "home": new.label()} for _ in "12"},
        "debts": {new.label(): new.number() for _ in "12"},
        "visits": [{"who": new.label(), "paid": {new.label(): new.number()}} for _ in "12"],
        "owner": new.label(),
    }
    (folder / "extras.json").write_text(json.dumps(extras))
    write_csv(folder / "unnamed.csv", [[new.label(), new.label()], [new.label(), new.number()]])
    return shops


class Parrot:
    """Makes each fault in turn, and repeats the aliases that it is shown wherever it can."""

    name, small = "parrot", False

    def __init__(self):
        self.prompts, self.faults = [], []

    async def complete(self, request):
        prompt = "\n".join(message.content for message in request.messages)
        self.prompts.append(prompt)
        echo = " ".join(re.findall(r"label_\d+", prompt)) or "nothing"
        if request.schema:
            return Reply(json.dumps(self.filled(request.schema, echo)))
        if prompt.startswith("Check this"):
            return Reply(f"supply: It lacks {echo}.\nrest right" if self.faults else "rest right")
        return Reply(self.faults.pop() if self.faults else MODEL)

    def filled(self, schema, text):
        if "properties" in schema:
            return {name: self.filled(part, text) for name, part in schema["properties"].items()}
        return schema["enum"][-1] if "enum" in schema else [] if "items" in schema else text


@pytest.fixture
def templates_used(monkeypatch):
    used, environment = set(), ask._templates()
    get = environment.get_template
    monkeypatch.setattr(environment, "get_template", lambda *a: used.add(a[0]) or get(*a))
    return used


async def run_every_action(folder, shops):
    llm = Parrot()
    session = Session(llm, folder / "haul.opt.md", folder / "haul_model.py", debug_tries=0)

    def pair(script, problem=PROBLEM):
        return open_pair(session.problem_path, problem, script, folder)

    script = (await sync(pair(""), session)).script
    # A person has since written labels into the code, and reads a file that the text does not name.
    by_hand = script.replace(
        "<= stock[y]", f'<= stock[y] - order[{shops[0]!r}] - cut[OTHER.iloc[0, 0] + "s"]'
    ).replace("DATA = {", 'OTHER = pd.read_csv(HERE / "unnamed.csv")\ncut = {}\nDATA = {')
    labelled = script.replace("<= stock[y]", f"<= stock[y] - order[{shops[1]!r}]")
    unreadable = labelled.replace("<= stock[y]", "<= helper(stock[y])")
    bare = re.sub(r"(?m)^ *#.*\n", "", labelled)
    paper = replace(session, method="paper", rounds=1)
    jobs = [
        lambda: sync(pair(labelled, PROBLEM.replace("must get", "has to be given")), session),
        lambda: revise.fix(pair(by_hand), session, hint="Mind the stock."),
        lambda: revise.verify(pair(unreadable), session),
        lambda: revise.debug(pair(labelled), session, "supply", f"KeyError: {shops[2]!r}"),
        lambda: revise.add_missing(pair(labelled), session, [4]),
        lambda: revise.reword(pair(labelled), session, "supply"),
        lambda: adopt(pair(bare), session),
        lambda: deep_findings(pair(labelled), session),
        lambda: second_opinion(pair(labelled), ["orders"], session),
        lambda: sync(pair(""), paper),
        lambda: deep_findings(pair(labelled), paper),
        lambda: revise.regenerate(pair(labelled), paper, "supply"),
    ]
    for job in jobs:
        asked = len(llm.prompts)
        with suppress(OptmdError):
            await job()
        assert len(llm.prompts) > asked
    for fault in FAULTS:
        llm.faults = [fault, "chatter"]
        name = re.match(r"\w+", fault)[0]
        tries = replace(session, rounds=1, debug_tries=int("!=" in fault))
        with suppress(OptmdError):
            await revise.regenerate(pair(labelled), tries, name)
    return "\n".join(llm.prompts)


@pytest.mark.parametrize("seed", range(3))
async def test_no_prompt_holds_a_canary(tmp_path, seed, templates_used):
    canaries = Canaries(seed)
    sent = await run_every_action(tmp_path, plant(tmp_path, canaries))
    assert canaries.found_in(sent) == []
    assert all(name in sent for name in ('"order"', '"contact"', '"tolls"', '"wage"', "Trouble:"))
    templates = {path.name for path in resources.files("optmd.prompts").iterdir()}
    assert templates_used == {name for name in templates if name.endswith(".jinja")}


async def test_the_same_actions_do_send_canaries_once_samples_are_shared(tmp_path, monkeypatch):
    monkeypatch.setenv("OPTMD_SHARE_SAMPLES", "1")
    canaries = Canaries(0)
    sent = await run_every_action(tmp_path, plant(tmp_path, canaries))
    assert canaries.found_in("\n".join(re.findall("Trouble:.*", sent)))
