"""Finds the sentence behind each block by its names, labels and numbers. No LLM is asked."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from optmd.actions.adoption.match_features import BlockFeatures, Term, features_of, terms_in
from optmd.language.comparisons import comparisons_of
from optmd.language.cues import cues_of, limits_of
from optmd.language.sentences import Sentence
from optmd.language.words import phrase_of
from optmd.link.anchors import Pair

Similarities = Callable[[Sequence[str], Sequence[str]], list[list[float]]]
Scores = dict[int, float]  # By the sentence's number.

EMBEDDING_WEIGHT = 8.0  # The score for a cosine of 1 between embeddings.
UNRELATED = 0.25  # The cosine of any two sentences about one business.
IN_ORDER = 1.25  # A bonus, since code tends to follow the order of the text.
SHARED = 0.5  # A penalty, since a sentence seldom states two rules.
CLEAR_LEAD = 1.3  # With a smaller lead over the next sentence, a match is a close call.
COMMON = 100  # A term in more sentences than this tells nothing, and costs time.
PENALTY = 0.4
LEAST_SCORE = 1.7
ASKS = re.compile(r"(?i)\b(decide|choose|which|whether|how m(any|uch)|work out|determine)")
QUANTIFIES = re.compile(r"(?i)\b(each|every\w*|either|any|only|all)\b")


class Match(NamedTuple):
    sentences: tuple[int, ...] = ()  # The one that states the block is last.
    is_close_call: bool = False


def match(
    pair: Pair, names: Mapping[str, Sequence[str]], similarities: Similarities | None = None
) -> dict[str, Match]:
    """A match for each block in `names`, which gives what the block's author called it."""
    sentences = [each for each in pair.problem.sentences if each.kind != "heading"]
    sentences_with: dict[Term, list[int]] = defaultdict(list)
    for sentence in sentences:
        for term in terms_in(sentence, pair.problem):
            sentences_with[term].append(sentence.number)
    sizes = Counter(number for numbers in sentences_with.values() for number in numbers)
    anchors = [anchor for anchor in pair.anchors if anchor.id in names]
    found = dict.fromkeys(names, Match())
    for kind in dict.fromkeys(anchor.kind for anchor in anchors):
        group = [features_of(pair, each, names[each.id]) for each in anchors if each.kind == kind]
        scores = _overlap_scores(group, sentences_with, len(sentences))
        if similarities and kind not in ("parameter", "definition"):
            cosines = similarities(
                [features.summary for features in group], [s.text for s in sentences]
            )
            for row, likenesses in zip(scores, cosines, strict=True):
                ranked = zip(likenesses, (each.number for each in sentences), strict=True)
                for likeness, number in heapq.nlargest(COMMON, ranked):
                    row[number] += EMBEDDING_WEIGHT * max(0.0, likeness - UNRELATED)
        prior = {each.number: _prior(kind, each, sizes[each.number]) for each in sentences}
        for features, row in zip(group, scores, strict=True):
            for number in row:
                row[number] *= prior[number] * _penalty(
                    features, pair.problem.sentences[number - 1]
                )
        chosen = _choose(scores, kind)
        if kind == "constraint":
            chosen = _choose(_favouring_text_order(scores, chosen), kind)
        for features, row, main in zip(group, scores, chosen, strict=True):
            if main:
                rival = max((score for n, score in row.items() if n != main), default=0.0)
                quoted = _with_support(features, main, sentences_with, row)
                found[features.anchor.id] = Match(quoted, row[main] < CLEAR_LEAD * rival)
    return found


def _overlap_scores(
    group: Sequence[BlockFeatures], sentences_with: Mapping[Term, list[int]], count: int
) -> list[Scores]:
    """Scores each sentence for each block. The rarer a shared feature, the more it counts."""
    users = Counter(term for features in group for term in features.weights)
    rows: list[Scores] = [defaultdict(float) for _ in group]
    for features, row in zip(group, rows, strict=True):
        for term, weight in features.weights.items():
            numbers = sentences_with.get(term, [])
            for number in numbers if len(numbers) <= COMMON else ():
                row[number] += weight * math.log(1 + count / len(numbers)) / users[term] ** 0.5
    return rows


def _prior(kind: str, sentence: Sentence, size: int) -> float:
    """How likely such a sentence is to state such a block, whatever it is about."""
    if sentence.kind == "table":
        return 0.8 if kind == "parameter" else 0.1
    phrase = phrase_of(sentence.text)
    is_goal = bool(phrase.find("goals.max") or phrase.find("goals.min"))
    prior: float = (8 / max(size, 4)) ** 0.2
    if kind == "objective":
        return prior * (6.0 if is_goal else 1.0)
    if kind == "variable":
        return prior * (2.5 if ASKS.search(sentence.text) else 1.0)
    if kind != "constraint":
        return prior
    cues = {
        limit.cue.strength for limit in limits_of(phrase) if limit.cue and limit.cue.sense != "?"
    }
    if cues or comparisons_of(phrase):
        # "We have eight nurses" more often gives data than a rule.
        return prior * (0.8 if cues == {"owned"} else 1.3)
    if is_goal or ASKS.search(sentence.text):
        return prior * 0.3
    if cues_of(phrase) or any(map(phrase.has, ("negation", "obligation", "prohibition"))):
        return prior * 1.3
    return prior * (1.0 if QUANTIFIES.search(sentence.text) else 0.6)


def _penalty(features: BlockFeatures, sentence: Sentence) -> float:
    if features.is_one_value and sentence.kind == "table":
        return PENALTY  # A big table has almost any one number somewhere.
    limits = limits_of(phrase_of(sentence.text))
    given = {reading for limit in limits for reading in limit.quantity.readings}
    # A mistyped limit still has a sentence that states one. A sentence of plain figures does not.
    has_others = features.limits and given and given.isdisjoint(features.limits)
    return PENALTY if has_others and not any(limit.stated for limit in limits) else 1.0


def _choose(scores: Sequence[Scores], kind: str) -> list[int | None]:
    """Picks a sentence for each block, best score first. One that is taken counts for less."""
    queue = [
        (-score, at, number, 0)
        for at, row in enumerate(scores)
        for number, score in row.items()
        if score >= LEAST_SCORE
    ]
    heapq.heapify(queue)
    chosen: list[int | None] = [None] * len(scores)
    claims: Counter[int] = Counter()
    while queue:
        _, at, number, seen = heapq.heappop(queue)
        if chosen[at] is None and seen < claims[number]:
            heapq.heappush(queue, (-scores[at][number] * SHARED, at, number, 1))
        elif chosen[at] is None:
            chosen[at] = number
            claims[number] = int(kind == "constraint")
    return chosen


def _favouring_text_order(scores: Sequence[Scores], chosen: Sequence[int | None]) -> list[Scores]:
    def favour(at: int, number: int) -> float:
        before = chosen[at - 1] if at else None
        after = chosen[at + 1] if at + 1 < len(chosen) else None
        steps = (number - before if before else -1, after - number if after else -1)
        return IN_ORDER ** sum(0 <= step <= 2 for step in steps)

    return [{n: score * favour(at, n) for n, score in row.items()} for at, row in enumerate(scores)]


def _with_support(
    features: BlockFeatures, main: int, sentences_with: Mapping[Term, list[int]], scores: Scores
) -> tuple[int, ...]:
    """Adds the sentences that give the block's other numbers, such as its coefficients."""
    numbers = {main}
    # A lone number that the sentence lacks is more likely a change of unit, such as 60.
    for value in features.inline if len(features.inline) > 2 else ():
        if sentences_with.get(value) and numbers.isdisjoint(sentences_with[value]):
            numbers.add(max(sentences_with[value], key=lambda number: scores.get(number, 0.0)))
    return (*sorted(numbers - {main}), main)
