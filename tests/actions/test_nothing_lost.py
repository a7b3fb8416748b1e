"""Seeded random sequences of edits, syncs, fixes and undos never lose what a person wrote."""

import asyncio
import contextlib
import random
import re

import pytest
from optmd.actions import accepting, revise
from optmd.actions.sync import sync
from optmd.drafting.session import Session
from optmd.errors import OptmdError
from optmd.llm.interface import Reply
from optmd.workspace.merge import merged
from support import BAKERY, BAKERY_ITEMS, bakery_reply, items, pair_of, verdict

PROBLEM_EDITS = [
    (r"at most \d+ kg", lambda pick: f"at most {pick.randint(41, 99)} kg"),
    (r"a cake \$\d+", lambda pick: f"a cake ${pick.randint(4, 9)}"),
    (
        r"We (must|have to|need to) bake",
        lambda pick: f"We {pick.choice(['have to', 'need to'])} bake",
    ),
    (r"We can( really)* use", lambda _: "We can really use"),
    (r"\. ", lambda _: ".\n"),
]
HAND_EDITS = {
    "order": ('bake["loaf"] >= least_loaves', 'least_loaves <= bake["loaf"]'),
    "flour": ("flour_per_item[p] * bake[p]", "bake[p] * flour_per_item[p]"),
    "earnings": ("profit[p] * bake[p]", "bake[p] * profit[p]"),
}


class EagerLlm:
    """Rewrites every rule whenever it is asked for anything, and passes whatever it is shown."""

    name, small = "eager", False

    async def complete(self, request):
        prompt = request.messages[0].content
        if "Check this" in prompt:
            return Reply(verdict())
        if "The model so far" not in prompt:
            return Reply(bakery_reply())
        return Reply(items(*(BAKERY_ITEMS[id] for id in HAND_EDITS)))


def blocks(script):
    return {a.id: a.block.span.of(script) for a in pair_of("", script).anchors}


def outside_blocks(script):
    for text in blocks(script).values():
        script = script.replace(text, "")
    return re.sub(r"# optmd: .*\n", "", script)


@pytest.mark.parametrize("seed", range(25))
def test_hand_edits_and_bytes_outside_blocks_survive(seed):
    pick, session = random.Random(seed), Session(EagerLlm(), debug_tries=0)
    newline = pick.choice(["\n", "\r\n"])
    problem = BAKERY.replace("\n", newline)
    script = asyncio.run(sync(pair_of(problem, ""), session)).script
    history = []

    def typed(text):
        if pick.random() < 0.5:
            return text.replace(*HAND_EDITS[pick.choice(list(HAND_EDITS))])
        marker = pick.choice(re.findall(r"    # opt: (?:bake|order|flour) [^\n]*\n", text))
        return text.replace(marker, f"{marker}    # mine {pick.randint(0, 999)}{newline}")

    for _ in range(14):
        history.append((problem, script))
        step = pick.choice(
            ["text", "text", "code", "sync", "sync", "race", "fix", "accept", "undo"]
        )
        if step == "text":
            pattern, new = pick.choice(PROBLEM_EDITS)
            problem = re.sub(pattern, new(pick), problem, count=1)
        elif step == "code":
            script = typed(script)
        elif step == "undo":
            problem, script = pick.choice(history)
        else:
            pair, chosen, proposed = pair_of(problem, script), pick.choice(list(HAND_EDITS)), None
            with contextlib.suppress(OptmdError):
                if step == "accept":
                    proposed = accepting.accept(pair, [chosen]).script
                elif step == "fix":
                    proposed = asyncio.run(revise.fix(pair, session, [chosen])).script
                else:
                    proposed = asyncio.run(sync(pair, session)).script
            theirs = typed(script) if step == "race" else script
            script = merged(script, proposed or script, theirs)
            assert pair_of(problem, script).script.obstacle is None
            assert outside_blocks(script) == outside_blocks(theirs)
            assert sorted(re.findall(r"# mine \d+", script)) == sorted(
                re.findall(r"# mine \d+", theirs)
            )
            for id, (_, by_hand) in HAND_EDITS.items():
                if by_hand in theirs and (step, id) != ("fix", chosen):
                    assert by_hand in script
