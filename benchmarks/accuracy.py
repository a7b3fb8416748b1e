"""How often `optmd solve` reaches the published optimum, and how often it is wrong in silence.

    python benchmarks/accuracy.py FOLDER nl4opt easylp --llm local --count 50 --out runs/local

FOLDER holds a SET.jsonl for each set. Each problem's files and result are kept under --out, and
a run that is stopped carries on from there. The product sees a problem's text and data, no more.
"""

import argparse
import asyncio
import json
import re
import shutil
import time
import tomllib
from contextlib import nullcontext
from dataclasses import asdict, replace
from hashlib import sha256
from math import isclose, sqrt
from pathlib import Path
from statistics import mean, median

from optmd.api import Job, PairFiles, Settings, SolveRequest
from optmd.api.solving import sync_and_solve
from optmd.drafting.session import CORRECTION_ROUNDS, DEBUG_TRIES, Session
from optmd.errors import OptmdError
from optmd.llm.choose import open_llm

DISPUTED = tomllib.loads(Path(__file__).with_name("accuracy_disputed.toml").read_text("utf-8"))


def part_of(text):
    """The sets share problems, reworded a little, so a problem is known by the numbers in it."""
    numbers = sorted({float(n) for n in re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))})
    return "tune" if sha256(repr(numbers).encode()).digest()[0] % 3 == 0 else "report"


def draw(options, name):
    """A larger count extends a smaller one."""
    lines = (options.folder / f"{name}.jsonl").read_text("utf-8").split("\n")
    records = [
        record
        for record in map(json.loads, filter(None, lines))
        if record.get("objective") is not None and options.part in ("all", part_of(record["text"]))
    ]
    records.sort(key=lambda record: sha256(f"{options.seed} {record['id']}".encode()).digest())
    return records[: options.count]


def write_problem(record, source, target):
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    names = [Path(shutil.copy(source / f["path"], target)).name for f in record.get("files", ())]
    # Where there is a parametrised text, the data belongs to it, and the plain text has its own.
    if record.get("data") and "parametrized_text" not in record:
        (target / "data.json").write_text(json.dumps(record["data"]), "utf-8")
        names.append("data.json")
    links = [f"[{name}](<{name}>)" for name in names if name not in record["text"]]
    mention = f"\n\nThe data is in {', '.join(links)}." if links else ""
    (target / "problem.opt.md").write_text(f"{record['text']}{mention}\n", "utf-8")
    return target / "problem.opt.md"


class Watched:
    """Counts cached replies too, so that a repeated run has the same cost but no timing."""

    def __init__(self, llm, in_sequence):
        self.llm, self.name, self.small, self.cached = llm, llm.name, llm.small, False
        self.turn = asyncio.Lock() if in_sequence else nullcontext()
        self.asked = []

    async def complete(self, request):
        async with self.turn:
            reply = await self.llm.complete(request)
        # A question that comes twice in one problem is answered from the cache for a user too.
        self.cached |= reply.cached and request not in self.asked
        self.asked.append(request)
        return replace(reply, cached=False)


async def attempt(record, path, session, options):
    llm = Watched(session.llm, options.in_sequence)
    started = time.perf_counter()
    job = Job(PairFiles.read(path), replace(session, llm=llm))
    try:
        result = await sync_and_solve(job, Settings(), SolveRequest(time_limit=options.time_limit))
        answer, warned = result.as_json(), result.exit_code != 0
    except OptmdError as error:
        answer, warned = {"error": str(error)}, True
    objective = answer.get("objective")
    return {
        "id": record["id"],
        "right": objective is not None
        and isclose(objective, record["objective"], rel_tol=1e-4, abs_tol=1e-6),
        "warned": warned,
        "expected": record["objective"],
        "seconds": None if llm.cached else time.perf_counter() - started,
        **asdict(job.usage),
        "answer": answer,
    }


async def result_of(record, options, session, slots):
    folder = options.out / record["id"]
    saved = folder / "result.json"
    if not saved.exists() and not options.summary:
        async with slots:
            path = write_problem(record, options.folder, folder)
            result = await attempt(record, path, session, options)
        saved.with_suffix(".partial").write_text(json.dumps(result, indent=1))
        saved.with_suffix(".partial").replace(saved)
        verdict = "right" if result["right"] else "WRONG"
        print(record["id"], verdict, "with a warning" * result["warned"], flush=True)
    return json.loads(saved.read_text()) if saved.exists() else None


def wilson(hits, count, z=1.96):
    centre = hits + z * z / 2
    spread = z * sqrt(hits * (count - hits) / count + z * z / 4)
    return [(centre + side * spread) / (count + z * z) for side in (-1, 1)]


def row(name, results):
    count, right = len(results), sum(result["right"] for result in results)
    low, high = wilson(right, count)
    silent = sum(not result["right"] and not result["warned"] for result in results)
    seconds = [result["seconds"] for result in results if result["seconds"]]
    return [
        name,
        f"{right}/{count} = {right / count:.0%} ({low:.0%} to {high:.0%})",
        f"{silent} = {silent / count:.0%}",
        str(sum(result["right"] and result["warned"] for result in results)),
        f"{mean(result['calls'] for result in results):.1f}",
        f"{mean(result['input_tokens'] + result['output_tokens'] for result in results):,.0f}",
        f"{median(seconds):.1f} (of {len(seconds)})" if seconds else "-",
    ]


def print_summary(by_set):
    headings = ["Set", "Right (95% interval)", "Wrong, no warning", "Right, with a warning"]
    headings += ["Calls", "Tokens", "Median seconds"]
    rows = [row(name, results) for name, results in by_set.items() if results]
    for cells in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(cells)} |")
    for result in (result for results in by_set.values() for result in results):
        if not result["right"] and result["id"] in DISPUTED:
            print(f"Counted wrong, label disputed: {result['id']}. {DISPUTED[result['id']]}")


async def run(options):
    session = Session(
        open_llm(options.llm, lambda news: None),
        method=options.method,
        verifier=options.verifier,
        rounds=0 if options.no_correction else CORRECTION_ROUNDS,
        debug_tries=0 if options.no_debugging else DEBUG_TRIES,
        rules=not options.no_rules,
    )
    slots = asyncio.Semaphore(options.jobs)

    async def results_of(name):
        jobs = (result_of(record, options, session, slots) for record in draw(options, name))
        return [result for result in await asyncio.gather(*jobs) if result]

    results = await asyncio.gather(*map(results_of, options.sets))
    print_summary(dict(zip(options.sets, results, strict=True)))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path)
    add("sets", nargs="+")
    add("--out", type=Path, required=True, help="one folder for each choice of LLM and switches")
    add("--llm", default="local")
    add("--method", choices=["optmd", "paper"], default="optmd")
    add("--verifier", choices=["llm", "similarity"], default="llm")
    add("--part", choices=["tune", "report", "all"], default="report")
    add("--count", type=int, help="problems from each set; all by default")
    add("--seed", type=int, default=0)
    add("--jobs", type=int, default=1, help="problems at once, for a remote LLM")
    add("--time-limit", type=float, default=60, help="seconds for Gurobi")
    add("--in-sequence", action="store_true", help="one call at a time, as in the paper")
    add("--no-correction", action="store_true")
    add("--no-debugging", action="store_true")
    add("--no-rules", action="store_true")
    add("--summary", action="store_true", help="only sum up the results so far")
    options = parser.parse_args()
    switches = ("llm", "method", "verifier", "no_correction", "no_debugging", "no_rules")
    settings = json.dumps({name: getattr(options, name) for name in switches})
    saved = options.out / "settings.json"
    if options.llm == "none":
        parser.error("writing a model needs an LLM")
    if saved.exists() and saved.read_text() != settings:
        parser.error(f"{options.out} holds a run with other settings: {saved.read_text()}")
    options.out.mkdir(parents=True, exist_ok=True)
    saved.write_text(settings)
    try:
        asyncio.run(run(options))
    except OptmdError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
