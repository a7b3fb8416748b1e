"""Plants single faults in right, unsealed scripts, and counts how many each checker reports.

A fault is caught only by a warning or error that the right script lacks, on the anchor concerned.
A dropped constraint has no anchor, so there the finding must be on its sentence.
"""

import argparse
import asyncio
import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import planting
from optmd.algebra import tree
from optmd.algebra.meaning import meaning_of
from optmd.align.deep import deep_findings
from optmd.align.paper import SIMILAR_ENOUGH
from optmd.align.session import Session
from optmd.checks.finding import Finding
from optmd.checks.run import check
from optmd.llm.choose import open_llm
from optmd.llm.embeddings import similarities
from optmd.script.read import read_script
from optmd.script.rewrite import swap_edits
from optmd.text import apply_edits
from optmd.workspace.pairs import open_pair

CHECKERS = {
    "rules": "the rules alone",
    "deep": "the rules and the LLM's verdict, as `check --deep` gives them",
    "paper-llm": "the paper's reconstruction and verdict, both by the LLM",
    "paper-similarity": "the paper's reconstruction by the LLM, compared by similarity",
    "exact-similarity": "optmd's exact meaning, compared by the paper's similarity",
}


@dataclass
class Tally:
    planted: Counter = field(default_factory=Counter)
    caught: Counter = field(default_factory=Counter)
    totals: Counter = field(default_factory=Counter)
    notes: list = field(default_factory=list)


async def objections(pair, checker, llm, anchor_id):
    """The paper judges each anchor alone, so only the one that was changed is judged again."""
    ids = [anchor_id] if anchor_id else None
    if checker == "exact-similarity":
        return list(dissimilar(pair, ids))
    if checker.startswith("paper"):
        session = Session(llm, method="paper", verifier=checker.removeprefix("paper-"))
        return (await deep_findings(pair, session, ids))[0]
    found = [finding for finding in check(pair) if finding.serious]
    # The verdict cannot change the count for an anchor that the rules have already warned about.
    if checker != "deep" or (anchor_id and any(f.anchor == anchor_id for f in found)):
        return found
    return found + (await deep_findings(pair, Session(llm)))[0]


def dissimilar(pair, ids):
    for anchor in pair.anchors:
        passage = " ".join(anchor.block.marker.quotes or anchor.block.marker.comments)
        if anchor.kind in ("constraint", "objective") and (ids is None or anchor.id in ids):
            meaning = meaning_of(anchor.block.statements, pair.script.symbols, pair.evaluator)
            if similarities([passage], [meaning.english])[0][0] < SIMILAR_ENOUGH:
                yield Finding("similarity", "warning", meaning.english, anchor.id)


def model_of(pair):
    """What Gurobi would build, block by block."""
    parts = []
    for statement in (s for block in pair.script.blocks for s in block.statements):
        match statement:
            case tree.Declare():
                parts += pair.evaluator.columns(statement)
            case tree.Constraint() | tree.Setting():
                for row in pair.evaluator.rows(statement):
                    sign = -1 if row.sense == ">=" else 1
                    limit = round(sign * row.limit, 9)
                    parts.append((sign * row.body, row.sense == "==", limit, row.when))
            case tree.Objective(value, sense):
                parts.append((pair.evaluator.value(value), sense))
    return parts


def subject(finding):
    return finding.code, finding.anchor or finding.problem_span


async def measure(sample, checker, llm, tally):
    def pair_of(script):
        return open_pair(sample.path, sample.problem, script, sample.path.parent)

    right = pair_of(sample.script)
    before = await objections(right, checker, llm, None)
    known = set(map(subject, before))
    tally.totals["anchors"] += len(right.anchors)
    tally.totals["read exactly"] += sum(not anchor.block.unreadable for anchor in right.anchors)
    tally.totals["warned about"] += len({finding.anchor for finding in before} - {None})
    tally.totals["other warnings"] += sum(finding.anchor is None for finding in before)
    tally.notes += [f"{sample.path.name}: false alarm on {f.anchor}: {f.message}" for f in before]

    async def new_findings(variant):
        found = await objections(pair_of(variant.script), checker, llm, variant.anchor)
        return [finding for finding in found if subject(finding) not in known]

    results = await asyncio.gather(*map(new_findings, sample.faults + sample.rewrites))
    for fault, found in zip(sample.faults, results, strict=False):
        if fault.sentence:
            is_caught = any(
                f.problem_span and f.problem_span.overlaps(fault.sentence) for f in found
            )
        else:
            is_caught = any(finding.anchor == fault.anchor for finding in found)
        tally.planted[fault.kind] += 1
        tally.caught[fault.kind] += is_caught
        for repair in [f.repair for f in found if f.repair and f.anchor == fault.anchor][:1]:
            mended = apply_edits(fault.script, swap_edits(read_script(fault.script), repair.swaps))
            is_restored = model_of(pair_of(mended)) == model_of(right)
            tally.totals["repairs"] += 1
            tally.totals["restored"] += is_restored
            if not is_restored:
                tally.notes.append(
                    f"{sample.path.name}: “{repair.title}” left {fault.kind} in {fault.anchor}"
                )
        if not is_caught:
            tally.notes.append(f"{sample.path.name}: missed {fault.kind} in {fault.anchor}")
    for rewrite, found in zip(sample.rewrites, results[len(sample.faults) :], strict=True):
        tally.totals["rewrites"] += 1
        tally.totals["rewrites flagged"] += bool(found)
        tally.notes += [f"{sample.path.name}: flagged {rewrite.anchor}: {f.message}" for f in found]


def report(tally):
    totals = tally.totals
    rows = [(kind, tally.caught[kind], count) for kind, count in sorted(tally.planted.items())]
    rows += [
        ("**All faults caught**", tally.caught.total(), tally.planted.total()),
        ("Right anchors warned about", totals["warned about"], totals["anchors"]),
        ("Harmless rewrites flagged", totals["rewrites flagged"], totals["rewrites"]),
        ("Quick fixes that give back the right model", totals["restored"], totals["repairs"]),
        ("Anchors read exactly", totals["read exactly"], totals["anchors"]),
    ]
    print("| | Count | Of | Share |\n|---|--:|--:|--:|")
    for name, count, of in rows:
        print(f"| {name} | {count} | {of} | {count / (of or 1):.1%} |")
    print(f"\nWarnings on right scripts that belong to no anchor: {totals['other warnings']}")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="NL4OPT's anchors file, or a folder of cases")
    parser.add_argument("--part", choices=["tuning", "held-out"], default="held-out")
    explained = "; ".join(f"{name}: {what}" for name, what in CHECKERS.items())
    parser.add_argument("--checker", choices=CHECKERS, default="rules", help=explained)
    parser.add_argument("--llm", default="none")
    parser.add_argument("--sample", type=int, help="take this many problems, drawn with seed 0")
    parser.add_argument("--details", action="store_true", help="list each miss and false alarm")
    options = parser.parse_args()
    source = options.source.resolve()
    samples = [
        *(planting.cases(source) if source.is_dir() else planting.nl4opt(source, options.part))
    ]
    if options.sample:
        samples = random.Random(0).sample(samples, options.sample)
    llm, tally = open_llm(options.llm, print), Tally()
    await asyncio.gather(*(measure(sample, options.checker, llm, tally) for sample in samples))
    report(tally)
    if options.details:
        print("", *tally.notes, sep="\n")


if __name__ == "__main__":
    asyncio.run(main())
