"""Has an LLM write each model in `maintenance/`, then follow each edit to its text.

    python benchmarks/maintain.py --llm openai:MODEL --out FOLDER [--only NAME...] [--jobs N]

An edit gets one `optmd sync`, and `optmd remove` for the rules that it then says are no longer
stated. The answer is right if it is the reference model's optimum.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

CASES = Path(__file__).with_name("maintenance")


def optmd(problem: Path, command: str, *arguments: str) -> dict[str, Any]:
    words = [sys.executable, "-m", "optmd", command, problem.name, *arguments, "--format", "json"]
    done = subprocess.run(words, cwd=problem.parent, capture_output=True, text=True, check=False)
    with (problem.parent / "log.txt").open("a") as log:
        log.write(f"optmd {command} {' '.join(arguments)}\n{done.stderr}")
    return dict(json.loads(done.stdout))


def followed(problem: Path, llm: str, optimum: float) -> dict[str, Any]:
    report = optmd(problem, "sync", "--llm", llm)
    rules = {anchor["id"] for anchor in report["anchors"] if anchor["kind"] == "constraint"}
    unstated = {
        finding["anchor"]
        for finding in report["findings"]
        if finding["anchor"] in rules and "no longer" in finding["message"]
    }
    if unstated:
        optmd(problem, "remove", *sorted(unstated))
    solved = optmd(problem, "solve", "--llm", "none")
    found = solved.get("objective")
    warnings = [f["message"] for f in solved["findings"] if f["severity"] in ("error", "warning")]
    return {
        "right": found is not None and math.isclose(found, optimum, rel_tol=2e-4),
        "aligned": {a["state"] for a in solved["anchors"]} == {"aligned"} and not warnings,
        "found": found,
        "optimum": optimum,
        "calls": report["usage"]["calls"],
        "removed": sorted(unstated),
        "trouble": [*filter(None, [report.get("error")]), *warnings],
    }


def edited(original: Path, edit: dict[str, Any]) -> Path:
    folder = original.parent.with_name(edit["name"])
    problem = shutil.copytree(original.parent, folder) / original.name
    text = problem.read_text("utf-8")
    for old, new in edit["replace"]:
        text = text.replace(old, new)
    problem.write_text(text, "utf-8")
    for name, content in edit.get("files", {}).items():
        (folder / name).write_text(content, "utf-8")
    return problem


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llm", required=True)
    parser.add_argument("--out", type=Path, required=True, help="A new folder.")
    parser.add_argument("--cases", type=Path, default=CASES)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--jobs", type=int, default=8)
    options = parser.parse_args()
    os.environ["XDG_CACHE_HOME"] = str(options.out.resolve() / "cache")
    names = options.only or sorted(path.parent.name for path in options.cases.glob("*/edits.toml"))
    cases = {n: tomllib.loads((options.cases / n / "edits.toml").read_text("utf-8")) for n in names}
    answers = shutil.ignore_patterns("edits.toml", "reference.py", "__pycache__")
    originals = {
        name: shutil.copytree(options.cases / name, options.out / name / "original", ignore=answers)
        / f"{name}.opt.md"
        for name in names
    }

    def run(name: str, edit: dict[str, Any] | None) -> dict[str, Any]:
        problem = edited(originals[name], edit) if edit else originals[name]
        result = followed(problem, options.llm, (edit or cases[name])["optimum"])
        result = {"case": f"{name}/{problem.parent.name}", "kind": edit and edit["kind"], **result}
        print(json.dumps(result), flush=True)
        return result

    with ThreadPoolExecutor(options.jobs) as pool:
        written = list(pool.map(run, names, [None] * len(names)))
        jobs = [pool.submit(run, name, edit) for name in names for edit in cases[name]["edits"]]
        results = [job.result() for job in jobs]
    print(f"Written right: {sum(result['right'] for result in written)} of {len(written)}.")
    for kind in (*Counter(result["kind"] for result in results), None):
        own = [result for result in results if kind in (None, result["kind"])]
        print(
            f"{kind or 'All'}: {sum(r['right'] for r in own)} of {len(own)} right,"
            f" {sum(r['aligned'] and not r['right'] for r in own)} wrong and aligned,"
            f" {sum(r['right'] and not r['aligned'] for r in own)} right and not aligned,"
            f" {sum(r['calls'] for r in own) / len(own):.1f} calls."
        )


if __name__ == "__main__":
    main()
