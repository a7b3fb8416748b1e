"""How often `optmd link` puts a constraint on the right sentence.

Each script loses its markers and is linked again. A constraint is right if the sentence that it is
underlined on is one that the original marker quoted. An `assumed` constraint has no sentence, and
is right if it gets none.
"""

import argparse
import asyncio
import json
import re
from collections import Counter
from pathlib import Path

from optmd.actions.adoption.adopt import adopt
from optmd.drafting.session import Session
from optmd.link.join import rejoin
from optmd.llm.choose import open_llm
from optmd.text import Span
from optmd.workspace.pairs import open_from_disk, open_pair

MARKER = re.compile(r"^[ \t]*# opt(md)?:.*\n([ \t]*#.*\n)*", re.MULTILINE)
ROW_NAME = re.compile(r',\s*name=f?"[^"]*"')
ADDS_ROWS = re.compile(r"\.add(?!Var)\w+\(|\.[LU]B =")


def rows_of(pair):
    """The anchor of each call that adds rows, in the order of the script."""
    return [anchor for anchor in pair.anchors for _ in ADDS_ROWS.findall(anchor.block.code)]


async def link(pair, session, options):
    proposal = await adopt(pair, session, options.embeddings)
    if proposal.failure:
        raise SystemExit(proposal.failure)
    return rejoin(pair, proposal.script)


def is_on(anchor, spans):
    return anchor.span is not None and any(anchor.span.overlaps(span) for span in spans)


async def cases(folder, session, options):
    for problem in sorted(folder.glob("*/*.opt.md")):
        truth = open_from_disk(problem).pair
        stripped = MARKER.sub("", truth.script.text)
        bare = rejoin(truth, ROW_NAME.sub("", stripped) if options.unnamed else stripped)
        linked = await link(bare, session, options)
        right = dict.fromkeys(rows_of(truth), True)
        for wanted, got in zip(rows_of(truth), rows_of(linked), strict=True):
            spans = [passage.span for passage in wanted.passages]
            right[wanted] &= is_on(got, spans) if spans else not got.passages
            if not right[wanted] and options.misses:
                print(f"{problem.name} {wanted.id}: {got.block.marker.quotes}")
        for wanted, verdict in right.items():
            yield "cases: assumed" if wanted.assumed else "cases: stated", verdict
        goals = [next(a for a in p.anchors if a.kind == "objective") for p in (truth, linked)]
        yield "cases: objectives", is_on(goals[1], [each.span for each in goals[0].passages])


def script_for(record):
    """With numbers inline, no names on the rows, and the rows in reverse order."""
    names = {name: re.sub(r"\W+|^(?=\d)", "_", name) for name in record["variables"]}

    def total(coefficients):
        return " + ".join(f"{value:g} * {names[name]}" for name, value in coefficients.items())

    goal = record["objective"]
    lines = ["import gurobipy as gp", "m = gp.Model()"]
    lines += [f"{name} = m.addVar()" for name in names.values()]
    for row in reversed(record["constraints"]):
        lines.append(f"m.addConstr({total(row['coefficients'])} {row['sense']} {row['rhs']:.12g})")
    sense = f"gp.GRB.{goal['sense'].upper()}IMIZE"
    return "\n".join([*lines, f"m.setObjective({total(goal['coefficients'])}, {sense})", ""])


async def public(path, session, options):
    for record in map(json.loads, path.read_text().splitlines()):
        if record["flags"] or record["split"] != options.split:
            continue
        pair = open_pair(session.problem_path, record["text"], script_for(record), Path.cwd())
        linked = await link(pair, session, options)
        for row, got in zip(reversed(record["constraints"]), rows_of(linked), strict=True):
            if row["span"]:
                right = is_on(got, [Span(*row["span"])])
                if not right and options.misses:
                    print(record["id"], got.block.code, got.block.marker.quotes)
                yield f"NL4OPT {options.split}", right


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the folder of cases, or anchors/nl4opt.jsonl")
    parser.add_argument("--llm", default="none")
    parser.add_argument("--embeddings", action="store_true")
    parser.add_argument("--unnamed", action="store_true", help="also strip every name= argument")
    parser.add_argument("--split", default="test", help="of NL4OPT")
    parser.add_argument("--misses", action="store_true", help="list them")
    options = parser.parse_args()
    session = Session(open_llm(options.llm, lambda message: None))
    right, total = Counter(), Counter()
    verdicts = cases if options.source.is_dir() else public
    async for group, verdict in verdicts(options.source, session, options):
        right[group] += verdict
        total[group] += 1
    for group in sorted(total):
        print(f"{group}: {right[group]} of {total[group]} ({right[group] / total[group]:.1%})")
    print(session.usage)


if __name__ == "__main__":
    asyncio.run(main())
