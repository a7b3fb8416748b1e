"""Finds each block's passages in the problem."""

import re
from collections.abc import Sequence
from dataclasses import replace

from optmd.algebra.evaluate import Evaluator, Load, no_files
from optmd.link.anchors import Anchor, Pair, Passage
from optmd.link.seals import seal_of
from optmd.problem.document import Problem, Sentence
from optmd.problem.locate import locate, sentences_at
from optmd.script.document import Marker, Script
from optmd.script.read import read_script
from optmd.text import Span

LEAST_LIKENESS = 62  # Of 100. Below it, a sentence is a new one and not a rewording.
LONGEST_RUN = 4  # Sentences that one reworded quote may cover.
MOST_RUNS_WEIGHED = 100
WORDS = re.compile(r"[^\W_]|~~")  # Or the marks that strike a sentence out.


def join(problem: Problem, script: Script, load: Load = no_files) -> Pair:
    def key(marker: Marker, quote: str) -> tuple[str, str | None]:
        return quote, marker.attributes.get("under")

    wanted = {key(b.marker, quote): None for b in script.blocks for quote in b.marker.quotes}
    spans = {each: locate(problem, *each) for each in wanted}
    passages = {
        each: Passage(each[0], "exact", span, sentences_at(problem, span))
        for each, span in spans.items()
        if span is not None
    }
    if len(passages) < len(spans):
        runs = _unclaimed(problem, script, list(passages.values()))
        texts = [" ".join(sentence.text for sentence in run) for run in runs]
        for each in spans.keys() - passages.keys():
            passages[each] = _reworded(each[0], runs, texts)
    anchors = []
    for block in script.blocks:
        own = tuple(passages[key(block.marker, quote)] for quote in block.marker.quotes)
        seal = seal_of(block)
        # optmd quotes whole sentences and writes a background line. A person may do neither.
        is_ours = script.background is not None and "edited" not in block.marker.flags
        if is_ours and seal and seal.holds:
            own = tuple(_grown(problem, passage) or passage for passage in own)
        anchors.append(Anchor(block, own, _underline(problem, block.marker, own), seal))
    return Pair(problem, script, tuple(anchors), Evaluator(script.symbols, load))


def _grown(problem: Problem, passage: Passage) -> Passage | None:
    """Words put around a sentence, as in "In June only: ...", leave its quote to be found."""
    if passage.status != "exact" or not (passage.span and passage.sentences):
        return None
    whole = Span(passage.sentences[0].span.start, passage.sentences[-1].span.end)
    text = problem.visible
    added = text[whole.start : passage.span.start] + text[passage.span.end : whole.end]
    return replace(passage, status="reworded", span=whole) if WORDS.search(added) else None


def _unclaimed(problem: Problem, script: Script, found: Sequence[Passage]) -> list[list[Sentence]]:
    """Runs of sentences in which at least one is new: not background, and not quoted whole."""
    known = {
        sentence.number
        for passage in found
        for sentence in passage.sentences
        if sentence.text in passage.quote
    }
    background = script.background or frozenset()
    sentences = problem.sentences
    is_new = [s.number not in known and s.digest not in background for s in sentences]
    return [
        list(sentences[start:end])
        for start in range(len(sentences))
        for end in range(start + 1, min(start + LONGEST_RUN, len(sentences)) + 1)
        if any(is_new[start:end]) and sentences[start].paragraph == sentences[end - 1].paragraph
    ]


def _reworded(quote: str, runs: Sequence[list[Sentence]], texts: Sequence[str]) -> Passage:
    from rapidfuzz import fuzz, process

    def likeness(first: str, second: str, **_: object) -> float:
        whole = max(fuzz.ratio(first, second), fuzz.token_sort_ratio(first, second) - 5)
        # A person may have quoted only a clause of the sentence.
        is_clause = not first.endswith((".", "?", "!", "|")) and len(first) < len(second)
        part = fuzz.partial_ratio(first, second) - len(second) / len(first) if is_clause else 0
        return max(whole, part - 15)

    # After a replacement throughout a long text, every quote meets every run, so sift them first.
    nearest = process.extract(quote, texts, scorer=fuzz.ratio, limit=MOST_RUNS_WEIGHED)
    shortlist = dict(sorted((position, text) for text, _, position in nearest))
    best = process.extractOne(quote, shortlist, scorer=likeness, score_cutoff=LEAST_LIKENESS)
    if best is None or best[1] < LEAST_LIKENESS:
        return Passage(quote, "gone")
    run = runs[best[2]]
    return Passage(quote, "reworded", Span(run[0].span.start, run[-1].span.end), tuple(run))


def _underline(problem: Problem, marker: Marker, passages: Sequence[Passage]) -> Span | None:
    spans = [passage.span for passage in passages if passage.span is not None]
    words = marker.attributes.get("focus") or marker.attributes.get("column")
    if words:
        pattern = re.compile(r"\s+".join(map(re.escape, words.split())))
        for span in reversed(spans):
            if match := pattern.search(problem.text, *span):
                return Span(*match.span())
    changed = [p.span for p in passages if p.status == "reworded"]
    return (changed or spans or [None])[-1]


def rejoin(pair: Pair, script_text: str) -> Pair:
    """The same problem and data files with another script."""
    return join(pair.problem, read_script(script_text), pair.evaluator.load)
