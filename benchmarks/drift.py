"""Makes ordinary edits to sealed pairs, and counts the silent ones and the false alarms.

    python benchmarks/drift.py FOLDER... [--seed N] [--count N]

A pair with no seal is accepted as it stands first. An edit that changes the meaning must give a
warning, and still give one after a sync with no LLM, unless that changed the model.
"""

import argparse
import asyncio
import random
import sys
from collections import Counter
from contextlib import suppress
from difflib import unified_diff
from pathlib import Path

from optmd.actions.accepting import accept_changes
from optmd.actions.sync import sync
from optmd.checks.run import check
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.link.anchors import Pair
from optmd.link.join import join, rejoin
from optmd.problem.read import read_problem
from optmd.script.reader.read import read_script
from optmd.workspace.pairs import open_from_disk, problems_under

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from ordinary_edits import HARMFUL, HARMLESS, edits_of


def warnings(pair: Pair) -> list[str]:
    return [f"{finding.code}: {finding.message}" for finding in check(pair) if finding.serious]


def synced(pair: Pair) -> Pair:
    with suppress(OptmdError):
        return rejoin(pair, asyncio.run(sync(pair, Session(None))).script or pair.script.text)
    return pair


def is_silent(pair: Pair) -> bool:
    if not warnings(pair):
        return True
    after = synced(pair)
    codes = ([block.syntax for block in each.script.blocks] for each in (pair, after))
    return not warnings(after) and next(codes) == next(codes)


def show(kind: str, before: Pair, after: Pair) -> None:
    old, new = (f"{each.problem.text}{each.script.text}".splitlines() for each in (before, after))
    changed = [line for line in unified_diff(old, new, n=0) if line[:2] not in ("--", "++", "@@")]
    print(f"  {kind}: {' '.join(changed)[:300]} {' '.join(warnings(after))[:300]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=3, help="Edits of each kind to each pair.")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    for path in (path for folder in options.folders for path in problems_under(folder)):
        pair = open_from_disk(path).pair
        if not pair.anchors:
            continue
        pair = synced(pair)
        if not all(anchor.sealed for anchor in pair.anchors) or warnings(pair):
            pair = rejoin(pair, accept_changes(pair, everything=True).script or pair.script.text)
        if left := warnings(pair):
            print(f"{path.name} cannot be sealed: {left[0]}")
            continue
        print(path.name)
        tally["pairs"] += 1
        pick = random.Random(f"{options.seed} {path.name}")
        for group, kinds in (("harmful", HARMFUL), ("harmless", HARMLESS)):
            for kind, problem, script in edits_of(pair, kinds, pick, options.count):
                after = join(read_problem(problem), read_script(script), pair.evaluator.load)
                tally[group] += 1
                if is_silent(after) if group == "harmful" else warnings(after):
                    tally[f"{group} missed"] += 1
                    show(kind, pair, after)
    print(
        f"{tally['pairs']} pairs. Silent: {tally['harmful missed']} of {tally['harmful']} edits"
        f" that change the meaning. Warned: {tally['harmless missed']} of {tally['harmless']}"
        " harmless ones."
    )


if __name__ == "__main__":
    main()
