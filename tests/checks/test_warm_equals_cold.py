"""What the checks remember between keystrokes never changes what they find."""

import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from optmd.checks.run import check
from optmd.data.files import DataFiles
from optmd.link.join import join
from optmd.problem.read import read_problem
from optmd.script.reader.read import read_script

ROOT = Path(__file__).parents[2]
PAIRS = [
    ROOT / "examples/workshop.opt.md",
    ROOT / "examples/helpdesk.opt.md",
    ROOT / "examples/deliveries/deliveries.opt.md",
    ROOT / "tests/checks/problems/dairy/dairy.opt.md",
    ROOT / "tests/checks/problems/plants/plants.opt.md",
]
SWAPS = [("<=", ">="), ("at most", "at least"), ("MAXIMIZE", "MINIMIZE"), (" + ", " - ")]
SWAPS += [("INTEGER", "CONTINUOUS"), ("each", "all"), ("unit=", "unit=k"), ("\n\n", "\n\n## B\n\n")]
# Each version is analysed in a fork of a process that has analysed none.
COLD = """
import json, os, runpy, sys
from optmd.checks.catalogue import rules_with
import markdown_it, pandas, rapidfuzz.process
rules_with("check_pair")
analysed = runpy.run_path(sys.argv[1])["analysed"]
for version in json.load(sys.stdin):
    if os.fork() == 0:
        print(json.dumps(analysed(*version)), flush=True)
        os._exit(0)
    os.wait()
"""


def analysed(path, problem, script):
    files = DataFiles(Path(path).parent, Path(path).parent)
    findings = check(join(read_problem(problem), read_script(script), files))
    return sorted(
        f"{f.code} {f.anchor} {f.problem_span} {f.script_span} {f.message}" for f in findings
    )


def edited(text, pick):
    lines = text.split("\n")
    at, to = pick.randrange(len(lines)), pick.randrange(len(lines))
    match pick.choice(["number", "number", "swap", "swap", "delete", "move"]):
        case "number":
            old, new = pick.choice(re.findall(r" \d+\b", text) or [" "]), f" {pick.randint(2, 99)}"
        case "swap":
            old, new = pick.choice([swap for swap in SWAPS if swap[0] in text])
        case "delete":
            return "\n".join(lines[:at] + lines[at + 1 :])
        case "move":
            lines.insert(to, lines.pop(at))
            return "\n".join(lines)
    start = pick.choice([found.start() for found in re.finditer(re.escape(old), text)])
    return text[:start] + new + text[start + len(old) :]


@pytest.mark.skipif(sys.platform == "win32", reason="Needs fork.")
@pytest.mark.parametrize("source", PAIRS, ids=lambda path: path.name)
def test_a_warm_analysis_equals_a_cold_one(source, tmp_path):
    path = shutil.copytree(source.parent, tmp_path / "pair") / source.name
    script = path.with_name(path.name.replace(".opt.md", "_model.py"))
    pick, first = random.Random(source.name), [path.read_text("utf-8"), script.read_text("utf-8")]
    versions, texts = [], first
    for step in range(30):
        texts, side = list(texts if step % 3 else first), pick.randrange(2)
        texts[side] = edited(texts[side], pick)
        versions.append([str(path), *texts])
    cold = subprocess.run(
        [sys.executable, "-c", COLD, __file__],
        input=json.dumps(versions),
        capture_output=True,
        text=True,
        check=True,
    )
    warm = [analysed(*version) for version in versions]
    assert warm == [json.loads(line) for line in cold.stdout.splitlines()]
    assert len(set(map(str, warm))) > 10
