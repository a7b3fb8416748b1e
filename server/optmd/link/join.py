"""Finds each block's passages in the problem."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from optmd.algebra.evaluate import Evaluator, Load, no_files
from optmd.language.sentences import Sentence
from optmd.link.anchors import NO_HISTORY, Anchor, History, Pair, Passage
from optmd.link.seals import seal_of
from optmd.problem.document import Problem, Table
from optmd.problem.locate import locate, sentences_at
from optmd.problem.tokens import digest_of, words_of
from optmd.script.document import Block, Marker, Script
from optmd.script.pair_seal import Record
from optmd.script.reader.read import read_script
from optmd.text import Span

LEAST_LIKENESS = 62  # Of 100. Below it, a sentence is a new one and not a rewording.
LONGEST_RUN = 4  # Sentences that one reworded quote may cover.
MOST_RUNS_WEIGHED = 100
WORDS = re.compile(r"[^\W_]")


def join(
    problem: Problem, script: Script, load: Load = no_files, history: History = NO_HISTORY
) -> Pair:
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
        seal = seal_of(block, script)
        record = script.seal.blocks.get(block.id) if script.seal else None
        if record:
            own = tuple(_as_recorded(problem, passage, record) for passage in own)
        elif script.seal is None:
            own = tuple(_in_format_1(problem, script, block, passage) for passage in own)
        anchors.append(Anchor(block, own, _underline(problem, block.marker, own), seal, record))
    return Pair(problem, script, tuple(anchors), Evaluator(script.symbols, load), history)


def _whole(passage: Passage) -> Passage:
    span = Span(passage.sentences[0].span.start, passage.sentences[-1].span.end)
    return replace(passage, status="reworded", span=span)


def _as_recorded(problem: Problem, passage: Passage, record: Record) -> Passage:
    """The record covers the words around a quote, and says where a reworded one was last seen."""
    if passage.status != "exact":
        seen = record.listed("now")
        now = tuple(s for s in problem.sentences if digest_of(s.text) in seen) if seen else ()
        if not now or (passage.sentences and set(passage.sentences) <= set(now)):
            return passage
        return _whole(replace(passage, sentences=now))
    known = record.listed("text")
    is_known = all(
        s.kind == "table"
        or digest_of(s.text) in known
        or words_of(s.text) in words_of(passage.quote)
        for s in passage.sentences
    )
    return passage if is_known else _whole(passage)


def _in_format_1(problem: Problem, script: Script, block: Block, passage: Passage) -> Passage:
    """With no record of the text, a quote can be held only to what optmd itself would write."""
    if passage.status != "exact" or not (passage.span and passage.sentences):
        return passage
    first, last = passage.sentences[0], passage.sentences[-1]
    if first.kind == "table" and passage.span == first.span:
        old, new = (words_of(text.replace("|", " ")) for text in (passage.quote, first.text))
        return passage if old == new else _whole(passage)
    text = problem.visible
    around = text[first.span.start : passage.span.start] + text[passage.span.end : last.span.end]
    # optmd quotes whole sentences and writes a background line. A person may do neither.
    if WORDS.search(around) and script.background is not None:
        seal = seal_of(block, script)
        if seal and seal.holds and "edited" not in block.marker.flags:
            return _whole(passage)
    return passage


def background_of(problem: Problem, script: Script) -> set[Sentence]:
    """The sentences that were once judged to state nothing, wherever they stand now."""
    if script.seal is None:
        listed = script.background or frozenset()
        tables = (t.header for t in problem.tables if not listed.isdisjoint(_paddings(t)))
        return {*tables, *(sentence for sentence in problem.sentences if sentence.digest in listed)}
    known = {record.key for record in script.seal.by_subject["text"]}
    return {sentence for sentence in problem.sentences if digest_of(sentence.text) in known}


def _paddings(table: Table) -> Iterator[str]:
    """Format 1 knows a header by its exact text, which a formatter pads."""
    for between, left, right in ((" | ", "| ", " |"), ("|", "|", "|"), (" | ", "", "")):
        text = left + between.join(cell.text for cell in table.columns) + right
        yield replace(table.header, text=text).digest


def _unclaimed(problem: Problem, script: Script, found: Sequence[Passage]) -> list[list[Sentence]]:
    """Runs of sentences in which at least one is new: not background, and not quoted whole."""
    known = {
        sentence.number
        for passage in found
        for sentence in passage.sentences
        if words_of(sentence.text) in words_of(passage.quote) or sentence.kind == "table"
    }
    background = background_of(problem, script)
    sentences = problem.sentences
    is_new = [s.number not in known and s not in background for s in sentences]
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
    return join(pair.problem, read_script(script_text), pair.evaluator.load, pair.history)


def with_problem(pair: Pair, problem: Problem) -> Pair:
    return join(problem, pair.script, pair.evaluator.load, pair.history)
