"""Sealed pairs of any size, for timing the language server."""

import random
from pathlib import Path
from textwrap import indent

from optmd.actions.editing.sealing import update_seal, with_pair_seal
from optmd.link.seals import Verdict
from optmd.script.reader.read import read_script
from optmd.workspace.pairs import open_from_disk

SYLLABLES = ("ba", "do", "fi", "ku", "le", "mo", "na", "pi", "ru", "so", "ti", "ve", "zo")
QUESTION = "How many of each should we make to earn the most?"
SCRIPT = """\
# optmd: format=1 problem=plant.opt.md
{top}import gurobipy as gp
from gurobipy import GRB

DATA = {{
{data}}}


def build_model(data=DATA):
    m = gp.Model("plant")
{names}
{blocks}    return m
"""
FROM_FILE = """\
from pathlib import Path

import pandas as pd

HERE = Path(__file__).parent
GOODS = pd.read_csv(HERE / "goods.csv")

"""


def write_pair(folder: Path, anchors: int, rows: int = 0) -> tuple[Path, Path]:
    """A plant with a usage, a limit and a constraint for each of many materials.

    With `rows`, the goods and all their figures are in a CSV file of that length.
    """
    chance = random.Random(0)
    words = [a + b + c for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES]
    materials = chance.sample(words, round((anchors - 4) / 3))
    listing, earning = (
        "We make tables, chairs and desks.",
        "A table earns $90, a chair $20 and a desk $75.",
    )
    data = {
        "goods": (listing, '["table", "chair", "desk"]'),
        "profit": (earning, '{"table": 90, "chair": 20, "desk": 75}'),
    }
    blocks = {"make": (QUESTION, 'make = m.addVars(goods, vtype=GRB.INTEGER, name="make")')}
    for name in materials:
        table, chair, desk, most = (*chance.sample(range(2, 40), 3), chance.randrange(500, 900))
        data[f"{name}_use"] = (
            f"A table takes {table} kg of {name}, a chair {chair} kg and a desk {desk} kg.",
            f'{{"table": {table}, "chair": {chair}, "desk": {desk}}}',
        )
        rule = f"We can use at most {most} kg of {name} a week."
        data[f"{name}_stock"] = (rule, str(most))
        total = f"gp.quicksum({name}_use[g] * make[g] for g in goods)"
        blocks[name] = (rule, f'm.addConstr({total} <= {name}_stock, name="{name}")')
    total = "gp.quicksum(profit[g] * make[g] for g in goods)"
    blocks["earnings"] = (QUESTION, f"m.setObjective({total}, GRB.MAXIMIZE)")
    if rows:
        columns = ["profit", *(f"{name}_use" for name in materials)]
        lines = [
            f"g{n}," + ",".join(str(chance.randrange(2, 40)) for _ in columns) for n in range(rows)
        ]
        (folder / "goods.csv").write_text("\n".join([",".join(["good", *columns]), *lines]))
        data["goods"] = ("Our goods are listed in goods.csv.", 'GOODS["good"].tolist()')
        for column in columns:
            source = f'GOODS.set_index("good")["{column}"].to_dict()'
            data[column] = (f"The column {column} of goods.csv gives that figure.", source)

    script = SCRIPT.format(
        top=FROM_FILE * bool(rows),
        data=indent(
            "".join(_block(id, text, f'"{id}": {code},') for id, (text, code) in data.items()),
            "    ",
        ),
        names="".join(f'    {id} = data["{id}"]\n' for id in data),
        blocks=indent("".join(_block(id, *block) + "\n" for id, block in blocks.items()), "    "),
    )
    seals = {block.id: Verdict("benchmark") for block in read_script(script).blocks}
    sentences = [text for text, _ in data.values()] + [QUESTION]
    paragraphs = [" ".join(sentences[n : n + 2]) for n in range(0, len(sentences), 2)]
    paths = folder / "plant.opt.md", folder / "plant_model.py"
    paths[0].write_text("\n\n".join(["# Plant", *paragraphs]) + "\n")
    paths[1].write_text(script)
    pair = with_pair_seal(open_from_disk(paths[0]).pair)
    paths[1].write_text(update_seal(pair, pair, seals).script.text)
    return paths


def _block(name: str, sentence: str, code: str) -> str:
    return f"# opt: {name}\n# > {sentence}\n{code}\n"
