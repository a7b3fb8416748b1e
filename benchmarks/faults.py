"""Plants single faults in right, unsealed scripts, and counts how many each checker reports.

A fault is caught only by a warning or error that the right script lacks, on the anchor concerned.
A dropped constraint has no anchor, so there the finding must be on its sentence.
A rule's precision is its catches, of those and its warnings on right scripts and harmless rewrites.
"""

import argparse
import asyncio
import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import planting
from optmd.actions.deep_check import deep_findings
from optmd.actions.repairs import with_repair
from optmd.actions.revise import fix
from optmd.algebra import tree
from optmd.baseline.method import SIMILAR_ENOUGH
from optmd.checks.finding import Finding
from optmd.checks.run import check
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.explain.meaning import meaning_of
from optmd.llm.choose import open_llm
from optmd.llm.embeddings import similarities
from optmd.llm.interface import LlmError
from optmd.workspace.pairs import open_pair

CHECKERS = {
    "rules": "the rules alone",
    "deep": "the rules and the LLM's verdict, as `check --deep` gives them",
    "paper-llm": "the paper's reconstruction and verdict, both by the LLM",
    "paper-similarity": "the paper's reconstruction by the LLM, compared by similarity",
    "exact-similarity": "optmd's exact meaning, compared by the paper's similarity",
}
OUTCOMES = {
    "caught": "Faults caught",
    "alone": "By it alone",
    "elsewhere": "Warned on another anchor",
    "false": "False warnings",
}


@dataclass
class Tally:
    planted: Counter = field(default_factory=Counter)
    caught: Counter = field(default_factory=Counter)
    totals: Counter = field(default_factory=Counter)
    by_rule: Counter = field(default_factory=Counter)  # By code and one of OUTCOMES.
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
                    limit = round(sign * row.rhs, 9)
                    parts.append((sign * row.body, row.sense == "==", limit, row.when))
            case tree.Objective(value, sense):
                parts.append((pair.evaluator.value(value), sense))
    return parts


def subject(finding):
    return finding.code, finding.anchor or finding.problem_span


def is_about(finding, fault):
    if fault.sentence:
        return bool(finding.problem_span and finding.problem_span.overlaps(fault.sentence))
    return finding.anchor == fault.anchor


def told(finding):
    return f"{finding.code} on {finding.anchor}: {finding.message}"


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
    tally.by_rule.update((finding.code, "false") for finding in before)
    tally.notes += [f"{sample.path.name}: false alarm, {told(finding)}" for finding in before]

    async def new_findings(variant):
        found = await objections(pair_of(variant.script), checker, llm, variant.anchor)
        return [finding for finding in found if subject(finding) not in known]

    results = await asyncio.gather(*map(new_findings, sample.faults + sample.rewrites))
    for fault, found in zip(sample.faults, results, strict=False):
        codes = {finding.code for finding in found if is_about(finding, fault)}
        is_caught = bool(codes)
        tally.by_rule.update((code, "caught") for code in codes)
        tally.by_rule.update((code, "alone") for code in codes if len(codes) == 1)
        tally.by_rule.update((code, "elsewhere") for code in {f.code for f in found} - codes)
        tally.planted[fault.kind] += 1
        tally.caught[fault.kind] += is_caught
        for finding in [f for f in found if f.repair and f.anchor == fault.anchor][:1]:
            repair, is_restored = finding.repair, False
            with suppress(OptmdError):
                mended = with_repair(pair_of(fault.script), finding)
                is_restored = model_of(mended) == model_of(right)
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
        tally.by_rule.update((finding.code, "false") for finding in found)
        tally.notes += [
            f"{sample.path.name}: rewrite of {rewrite.anchor}, {told(f)}" for f in found
        ]


async def count_fixes(samples):
    """Runs `fix` with no LLM on right scripts, which it must leave as they are."""
    tried = changed = 0
    for sample in samples:
        for script in (sample.script, *(rewrite.script for rewrite in sample.rewrites)):
            pair = open_pair(sample.path, sample.problem, script, sample.path.parent)
            tried += 1
            with suppress(LlmError):  # What is left needs an LLM, and nothing was changed.
                proposal = await fix(pair, Session(None))
                if proposal.script not in (None, script):
                    changed += 1
                    print(sample.path.name, *proposal.notes)
    print(f"`fix` changed {changed} of {tried} right scripts, harmless rewrites included.")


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
    print(f"\n| Rule | {' | '.join(OUTCOMES.values())} | Precision |\n|---|{'--:|' * 5}")
    for code in sorted({code for code, _ in tally.by_rule}):
        counts = " | ".join(str(tally.by_rule[code, outcome]) for outcome in OUTCOMES)
        caught, false = tally.by_rule[code, "caught"], tally.by_rule[code, "false"]
        precision = f"{caught / (caught + false):.0%}" if caught + false else ""
        print(f"| {code} | {counts} | {precision} |")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sources", type=Path, nargs="+", help="NL4OPT's anchors file, or a folder of cases"
    )
    parser.add_argument("--part", choices=["tuning", "held-out", "all"], default="held-out")
    explained = "; ".join(f"{name}: {what}" for name, what in CHECKERS.items())
    parser.add_argument("--checker", choices=CHECKERS, default="rules", help=explained)
    parser.add_argument("--llm", default="none")
    parser.add_argument("--sample", type=int, help="take this many problems, drawn with seed 0")
    parser.add_argument("--details", action="store_true", help="list each miss and false alarm")
    parser.add_argument("--fix", action="store_true", help="count right scripts that `fix` changes")
    options = parser.parse_args()
    samples = []
    for source in map(Path.resolve, options.sources):
        is_cases = source.is_dir()
        samples += planting.cases(source) if is_cases else planting.nl4opt(source, options.part)
    if options.sample:
        samples = random.Random(0).sample(samples, options.sample)
    if options.fix:
        await count_fixes(samples)
        return
    llm, tally = open_llm(options.llm, print), Tally()
    await asyncio.gather(*(measure(sample, options.checker, llm, tally) for sample in samples))
    report(tally)
    if options.details:
        print("", *tally.notes, sep="\n")


if __name__ == "__main__":
    asyncio.run(main())
