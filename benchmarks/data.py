"""Data: how well values are traced, what sync patches with no LLM, and the cost of a large file."""

import argparse
import json
import random
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from optmd.actions.editing.patch import patch
from optmd.actions.editing.sealing import update_seal, with_pair_seal
from optmd.checks.run import check
from optmd.data.files import DataFiles
from optmd.language.quantities import quantities_in
from optmd.link.anchors import Pair
from optmd.link.drift.changes import changes_of
from optmd.link.join import join
from optmd.link.seals import Verdict
from optmd.link.tracing.values import fully_traced
from optmd.problem.locate import quantities_of
from optmd.problem.read import read_problem
from optmd.script.reader.read import read_script
from optmd.text import Edit, Span, apply_edits

CODES = ("wrong-value", "untraced-value", "missing-row")
KEYSTROKES = 30
LARGE_PROBLEM = "The orders are in orders.csv. We can ship at most 900 units.\n"
LARGE_SCRIPT = """from pathlib import Path

import gurobipy as gp
import pandas as pd

ORDERS = pd.read_csv(Path(__file__).parent / "orders.csv")
DATA = {
    # opt: orders
    # > The orders are in orders.csv.
    "orders": ORDERS["order"].drop_duplicates().tolist(),
    # opt: units
    # > The orders are in orders.csv.
    "units": ORDERS.set_index("order")["units"].to_dict(),
    # opt: margin
    # > The orders are in orders.csv.
    "margin": ORDERS.set_index("order")["margin"].to_dict(),
}
m = gp.Model()
share = m.addVars(DATA["orders"], ub=1)

# opt: shipping
# > We can ship at most 900 units.
m.addConstr(gp.quicksum(DATA["units"][o] * share[o] for o in DATA["orders"]) <= 900)
"""


def joined(problem: str, script: str, folder: Path = Path()) -> Pair:
    return join(read_problem(problem), read_script(script), DataFiles(folder, folder))


def tracing(shared: Path) -> None:
    """Each labelled objective becomes a parameter that quotes the sentences with its numbers."""
    counts: Counter[tuple[str, str]] = Counter()
    chance = random.Random(1)
    for line in (shared / "benchmarks/anchors/nl4opt.jsonl").read_text("utf-8").splitlines():
        record = json.loads(line)
        right = record["objective"]["coefficients"]
        labels, values = list(right), list(right.values())
        quotes = [
            sentence.text
            for sentence in read_problem(record["text"]).sentences
            if any(set(q.readings) & set(values) for q in quantities_in(sentence.text))
        ]
        if record["flags"] or set(values) == {1} or len(right) < 2 or not quotes:
            continue
        others = [q.value for text in quotes for q in quantities_in(text) if q.value not in values]
        versions = {
            "mistyped": right | {labels[0]: values[0] + 7.3},
            "swapped": dict(zip(labels, values[1:] + values[:1], strict=True)),
            "another number": right | {labels[-1]: chance.choice(others or values[-1:])},
        }
        name = re.sub(r"\W+", "_", record["objective"]["name"].strip())
        marker = "# opt: p\n" + "# >\n".join(f"# > {quote}\n" for quote in quotes)
        for kind, value in [("right", right), *(v for v in versions.items() if v[1] != right)]:
            pair = joined(record["text"], f"{marker}{name} = {value!r}\n")
            counts[kind, "all"] += 1
            counts[kind, "sealed"] += fully_traced(pair, pair.anchors[0])
            counts[kind, "warned"] += any(f.code in CODES and f.serious for f in check(pair))
    for kind in dict.fromkeys(kind for kind, _ in counts):
        print(kind, {what: counts[kind, what] for what in ("all", "sealed", "warned")})


def changes(pair: Pair) -> Iterator[tuple[str, Edit]]:
    """Each quoted number and each table cell, with 11 added to its last run of digits."""
    problem = pair.problem
    quoted = {s for anchor in pair.anchors for s in anchor.sentences if s.kind == "prose"}
    spans = [("sentence", q.span) for s in quoted for q in quantities_of(problem, s)]
    cells = (cell for table in problem.tables for row in table.rows for cell in row)
    spans += [("cell", cell.span) for cell in cells if re.fullmatch(r"[\d.,]+", cell.text)]
    for kind, span in spans:
        if digits := re.compile(r"\d+(?!.*\d)").search(problem.text, *span):
            yield kind, Edit(Span(*digits.span()), str(int(digits[0]) + 11))


def patching(shared: Path) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for path in sorted(shared.glob("cases/*/*.opt.md")):
        text, folder = path.read_text("utf-8"), path.parent
        pair = joined(text, next(folder.glob("*_model.py")).read_text("utf-8"), folder)
        seals = {a.id: Verdict("text" if fully_traced(pair, a) else "llm") for a in pair.anchors}
        pair = with_pair_seal(pair)
        script = update_seal(pair, pair, seals).script.text
        for kind, edit in changes(pair):
            changed = apply_edits(text, [edit])
            before = joined(changed, script, folder)
            if kind == "cell" or any(anchor.stale for anchor in before.anchors):
                after = joined(changed, patch(before).script.text, folder)
                is_done = all(anchor.sealed and not anchor.stale for anchor in after.anchors)
                is_done &= not any(finding.code in CODES for finding in check(after))
                is_done &= not changes_of(after)
                counts[kind, "patched" if is_done else "left"] += 1
    print(dict(sorted(counts.items())))


def large_file() -> None:
    """Processor time, so that other work on the machine matters less."""
    for rows in (10, 100, 100_000):  # The first run pays for the imports.
        with tempfile.TemporaryDirectory() as name:
            lines = (f"O{row},{row % 90 + 1},{row % 977 / 10}\n" for row in range(rows))
            Path(name, "orders.csv").write_text("order,units,margin\n" + "".join(lines))
            times = []
            for typed in range(KEYSTROKES):
                start = time.process_time()
                check(joined(LARGE_PROBLEM + "x" * typed, LARGE_SCRIPT, Path(name)))
                times.append(1000 * (time.process_time() - start))
        if rows > 10:
            print(f"{rows} rows: first check {times[0]:.0f} ms,", end=" ")
            print(f"keystroke {statistics.median(times[1:]):.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds benchmarks/ and cases/")
    folder = parser.parse_args().shared
    tracing(folder)
    patching(folder)
    large_file()
