"""Finds the sentence behind each block by its names, labels and numbers. No LLM is asked."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from optmd.actions.adoption.match_features import Clues, Term, clues_of, terms_in
from optmd.language.comparisons import comparisons_of
from optmd.language.cues import cues_of, limits_of
from optmd.language.sentences import Sentence
from optmd.language.words import phrase_of
from optmd.link.anchors import Pair

Similarities = Callable[[Sequence[str], Sequence[str]], list[list[float]]]
Scores = dict[int, float]  # By the sentence's number.

LIKENESS = 8.0  # What a cosine of 1 between embeddings is worth, beside the other clues.
UNRELATED = 0.25  # The cosine of any two sentences about one business.
IN_ORDER = 1.25  # Code tends to follow the text,
SHARED = 0.5  # and a sentence seldom states two rules.
CLEAR_LEAD = 1.3
COMMON = 100  # A term in more sentences than this tells nothing, and costs time.
DOUBTED = 0.4
LEAST_SCORE = 1.7
ASKS = re.compile(r"(?i)\b(decide|choose|which|whether|how m(any|uch)|work out|determine)")
QUANTIFIES = re.compile(r"(?i)\b(each|every\w*|either|any|only|all)\b")


class Match(NamedTuple):
    sentences: tuple[int, ...] = ()  # The one that states the block is last.
    is_close_call: bool = False


def match(
    pair: Pair, names: Mapping[str, Sequence[str]], similarities: Similarities | None = None
) -> dict[str, Match]:
    """For each block named, with what its author called it."""
    sentences = [each for each in pair.problem.sentences if each.kind != "heading"]
    holders: dict[Term, list[int]] = defaultdict(list)
    for sentence in sentences:
        for term in terms_in(sentence, pair.problem):
            holders[term].append(sentence.number)
    sizes = Counter(number for numbers in holders.values() for number in numbers)
    anchors = [anchor for anchor in pair.anchors if anchor.id in names]
    found = dict.fromkeys(names, Match())
    for kind in dict.fromkeys(anchor.kind for anchor in anchors):
        group = [clues_of(pair, each, names[each.id]) for each in anchors if each.kind == kind]
        scores = _overlaps(group, holders, len(sentences))
        if similarities and kind not in ("parameter", "definition"):
            cosines = similarities([clues.summary for clues in group], [s.text for s in sentences])
            for row, likenesses in zip(scores, cosines, strict=True):
                ranked = zip(likenesses, (each.number for each in sentences), strict=True)
                for likeness, number in heapq.nlargest(COMMON, ranked):
                    row[number] += LIKENESS * max(0.0, likeness - UNRELATED)
        fitness = {each.number: _fitness(kind, each, sizes[each.number]) for each in sentences}
        for clues, row in zip(group, scores, strict=True):
            for number in row:
                row[number] *= fitness[number] * _doubt(clues, pair.problem.sentences[number - 1])
        chosen = _choose(scores, kind)
        if kind == "constraint":
            chosen = _choose(_in_order(scores, chosen), kind)
        for clues, row, main in zip(group, scores, chosen, strict=True):
            if main:
                rival = max((score for n, score in row.items() if n != main), default=0.0)
                quoted = _with_support(clues, main, holders, row)
                found[clues.anchor.id] = Match(quoted, row[main] < CLEAR_LEAD * rival)
    return found


def _overlaps(
    group: Sequence[Clues], holders: Mapping[Term, list[int]], count: int
) -> list[Scores]:
    """A clue counts for more the fewer sentences, and the fewer other blocks, have it."""
    users = Counter(term for clues in group for term in clues.weights)
    rows: list[Scores] = [defaultdict(float) for _ in group]
    for clues, row in zip(group, rows, strict=True):
        for term, weight in clues.weights.items():
            for number in holders[term] if 0 < len(holders.get(term, ())) <= COMMON else ():
                row[number] += (
                    weight * math.log(1 + count / len(holders[term])) / users[term] ** 0.5
                )
    return rows


def _fitness(kind: str, sentence: Sentence, size: int) -> float:
    """How likely such a sentence is to state such a block, whatever it is about."""
    if sentence.kind == "table":
        return 0.8 if kind == "parameter" else 0.1
    phrase = phrase_of(sentence.text)
    is_goal = bool(phrase.find("goals.max") or phrase.find("goals.min"))
    fitness: float = (8 / max(size, 4)) ** 0.2
    if kind == "objective":
        return fitness * (6.0 if is_goal else 1.0)
    if kind == "variable":
        return fitness * (2.5 if ASKS.search(sentence.text) else 1.0)
    if kind != "constraint":
        return fitness
    cues = {
        limit.cue.strength for limit in limits_of(phrase) if limit.cue and limit.cue.sense != "?"
    }
    if cues or comparisons_of(phrase):
        # "We have eight nurses" more often gives data than a rule.
        return fitness * (0.8 if cues == {"owned"} else 1.3)
    if is_goal or ASKS.search(sentence.text):
        return fitness * 0.3
    if cues_of(phrase) or any(map(phrase.has, ("negation", "obligation", "prohibition"))):
        return fitness * 1.3
    return fitness * (1.0 if QUANTIFIES.search(sentence.text) else 0.6)


def _doubt(clues: Clues, sentence: Sentence) -> float:
    if clues.is_one_value and sentence.kind == "table":
        return DOUBTED  # A big table has almost any one number somewhere.
    limits = limits_of(phrase_of(sentence.text))
    given = {reading for limit in limits for reading in limit.quantity.readings}
    # A mistyped limit still has a sentence that states one. A sentence of plain figures does not.
    has_others = clues.limits and given and given.isdisjoint(clues.limits)
    return DOUBTED if has_others and not any(limit.stated for limit in limits) else 1.0


def _choose(scores: Sequence[Scores], kind: str) -> list[int | None]:
    """The surest pairs first. A sentence that a rule has taken is worth less to the next."""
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


def _in_order(scores: Sequence[Scores], chosen: Sequence[int | None]) -> list[Scores]:
    def favour(at: int, number: int) -> float:
        before = chosen[at - 1] if at else None
        after = chosen[at + 1] if at + 1 < len(chosen) else None
        steps = (number - before if before else -1, after - number if after else -1)
        return IN_ORDER ** sum(0 <= step <= 2 for step in steps)

    return [{n: score * favour(at, n) for n, score in row.items()} for at, row in enumerate(scores)]


def _with_support(
    clues: Clues, main: int, holders: Mapping[Term, list[int]], scores: Scores
) -> tuple[int, ...]:
    """Adds the sentences that give the block's other numbers, such as its coefficients."""
    numbers = {main}
    # A lone number that the sentence lacks is more likely a change of unit, such as 60.
    for value in clues.inline if len(clues.inline) > 2 else ():
        if holders.get(value) and numbers.isdisjoint(holders[value]):
            numbers.add(max(holders[value], key=lambda number: scores.get(number, 0.0)))
    return (*sorted(numbers - {main}), main)
