"""Whether an LLM can tell a right constraint from one with its direction reversed.

    python benchmarks/accuracy_verdicts.py PROBLEM.opt.md... --llm local

Each problem needs a right script beside it, such as accuracy.py leaves. Every other constraint is
reversed. No rule runs: this compares asking for a verdict with comparing a blind draft.
"""

import argparse
import asyncio
from collections import Counter
from pathlib import Path

from optmd.drafting.large.method import Standard
from optmd.drafting.local.method import Compact
from optmd.drafting.session import Session
from optmd.link.join import rejoin
from optmd.llm.choose import open_llm
from optmd.text import Edit, apply_edits
from optmd.workspace.pairs import open_from_disk


async def run(options):
    session, counts = Session(open_llm(options.llm, lambda news: None)), Counter()
    for path in options.problems:
        pair = open_from_disk(path).pair
        blocks = [anchor.block for anchor in pair.anchors if anchor.kind == "constraint"]
        blocks = [block for block in blocks if "==" not in block.code]
        edits = [
            Edit(b.code_span, b.code_span.of(pair.script.text).translate(str.maketrans("<>", "><")))
            for b in blocks[::2]
        ]
        pair = rejoin(pair, apply_edits(pair.script.text, edits))
        for way, method in (("verdict", Standard), ("blind draft", Compact)):
            found = await method(session).judge(pair, [block.id for block in blocks], [])
            for block in blocks:
                said = "wrong" if block.id in found.wrong else "right"
                said = said if block.id in {*found.wrong, *found.right} else "nothing"
                counts[way, "reversed" if block in blocks[::2] else "right", said] += 1
    for (way, code, said), count in sorted(counts.items()):
        print(f"By {way}, {code} code was called {said}: {count}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="+", type=Path)
    parser.add_argument("--llm", default="local")
    asyncio.run(run(parser.parse_args()))
