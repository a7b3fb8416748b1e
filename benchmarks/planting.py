"""Builds right scripts, and the same with one fault or one harmless rewrite, for `faults.py`."""

import json
import keyword
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from optmd.text import Span, fold


@dataclass(frozen=True)
class Variant:
    kind: str
    anchor: str
    script: str
    # For a constraint that was dropped, and so has no anchor: the sentence that states it.
    sentence: Span | None = None


@dataclass(frozen=True)
class Sample:
    path: Path  # Of the problem. Only its folder need exist.
    problem: str
    script: str
    faults: tuple[Variant, ...]
    rewrites: tuple[Variant, ...]


def cases(folder: Path) -> Iterator[Sample]:
    """Each folder holds a problem, its script and a `case.json` of replacements."""
    for file in sorted(folder.glob("*/case.json")):
        (path,) = file.parent.glob("*.opt.md")
        (script,) = (each.read_text("utf-8") for each in file.parent.glob("*_model.py"))
        case = json.loads(file.read_text("utf-8"))
        faults, rewrites = (
            tuple(
                Variant(v.get("kind", "rewrite"), v["anchor"], script.replace(v["old"], v["new"]))
                for v in case[key]
            )
            for key in ("faults", "rewrites")
        )
        yield Sample(path, path.read_text("utf-8"), script, faults, rewrites)


@dataclass(frozen=True)
class Row:
    id: str
    span: Span
    terms: dict[str, float]
    sense: str  # "max" or "min" for the objective.
    limit: float | None = None
    code: str | None = None  # Another way to write it.


def nl4opt(file: Path, part: str) -> Iterator[Sample]:
    """The rules were tuned on the dev split and the even records of the test split."""
    for line in file.read_text("utf-8").splitlines():
        record = json.loads(line)
        is_held_out = record["split"] == "test" and int(record["id"].split("/")[1]) % 2 == 1
        if not record["flags"] and part in ("all", "held-out" if is_held_out else "tuning"):
            yield _sample(record, file.parent)


def _sample(record: dict, folder: Path) -> Sample:
    names = {label: _identifier(label) for label in record["variables"]}

    def row(row_id: str, given: dict) -> Row:
        terms = {names[label]: value for label, value in given["coefficients"].items() if value}
        return Row(row_id, Span(*given["span"]), terms, given["sense"], given.get("rhs"))

    rows = [row(f"c{n}", given) for n, given in enumerate(record["constraints"], 1)]
    rows.append(row("goal", record["objective"]))

    def script(old: Row | None = None, new: Row | None = None) -> str:
        kept = (new if each is old else each for each in rows)
        blocks = (_block(each, record["text"]) for each in kept if each)
        declared = (f'{name} = m.addVar(name="{name}")' for name in names.values())
        head = ["import gurobipy as gp", "from gurobipy import GRB", "", "m = gp.Model()"]
        return "\n".join([*head, *declared, "", *blocks])

    chance = random.Random(record["id"])
    faults = [
        Variant(kind, old.id, script(old, new), None if new else old.span)
        for old in rows
        for kind, new in _faults(old, rows, chance)
    ]
    rewrites = [
        Variant(kind, old.id, script(old, replace(old, code=code)))
        for old in rows[:-1]
        for kind, code in _rewrites(old)
    ]
    path = folder / f"{record['id'].replace('/', '_')}.opt.md"
    return Sample(path, record["text"], script(), tuple(faults), tuple(rewrites))


def _faults(row: Row, rows: list[Row], chance: random.Random) -> Iterator[tuple[str, Row | None]]:
    if len(row.terms) > 1:
        dropped = chance.choice([*row.terms])
        kept = {name: value for name, value in row.terms.items() if name != dropped}
        yield "term dropped", replace(row, terms=kept)
        pairs = [(a, b) for a in row.terms for b in row.terms if row.terms[a] < row.terms[b]]
        if pairs:
            a, b = chance.choice(pairs)
            kind = "comparison reversed" if row.limit == 0 else "coefficients swapped"
            yield kind, replace(row, terms=row.terms | {a: row.terms[b], b: row.terms[a]})
    if row.limit is None:
        yield "objective sense", replace(row, sense={"max": "min", "min": "max"}[row.sense])
        return
    yield "direction reversed", replace(row, sense={"<=": ">=", ">=": "<="}[row.sense])
    yield "constraint dropped", None
    if row.limit:
        yield "limit mistyped", replace(row, limit=_mistyped(row.limit, chance))
        if others := sorted({each.limit for each in rows if each.limit} - {row.limit}):
            yield "limit of another rule", replace(row, limit=chance.choice(others))


def _mistyped(limit: float, chance: random.Random) -> float:
    """A zero too many or too few, or one wrong digit."""
    digits = f"{limit:.12g}"
    at = chance.choice([at for at, digit in enumerate(digits) if digit.isdigit()][:2])
    wrong = chance.choice([digit for digit in "123456789" if digit != digits[at]])
    return chance.choice([limit * 10, limit / 10, float(digits[:at] + wrong + digits[at + 1 :])])


def _rewrites(row: Row) -> Iterator[tuple[str, str]]:
    turned = {"<=": ">=", ">=": "<="}[row.sense]
    limit = row.limit or 0
    yield "sides swapped", f"{limit:.12g} {turned} {_sum(row.terms)}"
    doubled = {name: 2 * value for name, value in row.terms.items()}
    yield "scaled", f"{_sum(doubled)} {row.sense} {2 * limit:.12g}"
    (first, value), *rest = row.terms.items()
    moved = _sum({"": limit} | {name: -each for name, each in rest})
    yield "terms moved", f"{_sum({first: value})} {row.sense} {moved}"


def _identifier(label: str) -> str:
    name = "_".join(re.findall(r"[a-z0-9]+", label.lower()))
    return (
        name if name.isidentifier() and not keyword.iskeyword(name) and name != "m" else f"x_{name}"
    )


def _sum(terms: dict[str, float]) -> str:
    parts = (
        " * ".join(filter(None, ["" if name and abs(value) == 1 else f"{abs(value):.12g}", name]))
        for name, value in terms.items()
    )
    signs = ("- " if value < 0 else "+ " for value in terms.values())
    return " ".join(map(str.__add__, signs, parts)).removeprefix("+ ")


def _block(row: Row, text: str) -> str:
    if row.limit is None:
        code = f"m.setObjective({_sum(row.terms)}, GRB.{row.sense.upper()}IMIZE)"
    else:
        code = f"m.addConstr({row.code or f'{_sum(row.terms)} {row.sense} {row.limit:.12g}'})"
    return f"# opt: {row.id}\n# > {fold(row.span.of(text))}\n{code}\n"
