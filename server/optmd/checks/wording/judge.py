"""Sets each constraint and objective against its passage, once for all the wording rules."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from optmd.checks.guard import guarded
from optmd.checks.memo import per_anchor
from optmd.checks.wording.coded import Coded, coded_in
from optmd.checks.wording.goals import goals_of
from optmd.checks.wording.leanings import Leanings
from optmd.checks.wording.mentions import Family
from optmd.checks.wording.proportions import proportion
from optmd.checks.wording.scene import Scene, as_used, stage_of
from optmd.checks.wording.sums import Sums
from optmd.checks.wording.verdict import Fault, Verdict
from optmd.link.anchors import Anchor, Pair

_SCENES_REMEMBERED = 4


@lru_cache(maxsize=2)
def verdicts(pair: Pair) -> Mapping[Anchor, tuple[Verdict | None, ...]]:
    """One for each comparison in a block; None where the wording decides nothing."""
    stage = stage_of(pair)
    judged = {}
    for anchor in pair.anchors:
        if anchor.kind in ("constraint", "objective") and anchor.sentences and not anchor.stale:
            scene, remembered = stage.scene(anchor), _remembered(pair, anchor)
            if scene not in remembered:
                if len(remembered) > _SCENES_REMEMBERED:
                    remembered.clear()
                remembered[scene] = tuple(guarded(_judge, pair, anchor, scene))
            judged[anchor] = remembered[scene]
    return judged


def faults(pair: Pair, *kinds: Fault | None) -> list[tuple[Anchor, Verdict]]:
    return [
        (anchor, verdict)
        for anchor, found in verdicts(pair).items()
        for verdict in found
        if verdict and verdict.fault in kinds
    ]


@per_anchor
def _remembered(pair: Pair, anchor: Anchor) -> dict[Scene, tuple[Verdict | None, ...]]:
    return {}


def _judge(pair: Pair, anchor: Anchor, scene: Scene) -> Iterator[Verdict | None]:
    block = coded_in(pair, anchor)
    leanings = Leanings(pair, anchor, scene, block)
    phrases = (*scene.around, *(phrase for phrase, _ in scene.quoted))
    for coded, family in zip(block, scene.families, strict=True):
        verdict = _of_a_short_row(coded, scene, as_used(family, phrases)) if family else None
        if verdict is None and coded.sense not in ("min", "max"):
            verdict = leanings.verdict(coded)
        yield verdict


def _of_a_short_row(coded: Coded, scene: Scene, family: Family) -> Verdict | None:
    is_plain = not coded.repeats and all(
        len(figure.values) == 1 or not figure.name for figure in coded.figures
    )
    if coded.sense in ("min", "max"):
        goals = [goal for phrase, _ in scene.quoted for goal in goals_of(phrase)]
        if not goals or not is_plain:
            return None
        return Sums(coded, scene, family).of_objective(goals[0].phrase, goals[0].subject)
    if verdict := proportion(coded, scene, family):
        return verdict
    return Sums(coded, scene, family).of_constraint() if coded.limit and is_plain else None
