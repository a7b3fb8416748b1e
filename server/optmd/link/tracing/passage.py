"""Finds the labels and numbers of a passage, and which numbers go with which label."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from optmd.language.nouns import stem
from optmd.language.quantities import Quantity, quantities_in
from optmd.language.sentences import split_sentences
from optmd.link.tracing.entries import stems
from optmd.text import Span

LONGEST_RANGE = 2000
_WORD = re.compile(r"[^\W_]+")
_RANGE = re.compile(
    r"(?<![\w.])(?:(?P<prefix>[^\W\d]*)(?P<first>\d+)|(?P<low>[A-Z]))"
    r"(?: (?:to|through|thru) (?:[a-z]+ (?=\d))?| ?(?:-|–|\.\.\.?|…) ?|, (?:\.\.\.|…),? )"
    r"(?(first)(?P=prefix)(?P<last>\d+)|(?P<high>[A-Z]))(?!\w|[.,]\d)"
)
_IN_A_LIST = re.compile(r"(?: [\w-]+)?(?:,|,? (?:and|or|&)|/) ?(?:(?:the|an?|for|on|at) )*")
# "40 t of starter", "$3 for each cake", "5 chairs".
_ATTACHED = re.compile(
    r"(?: ?(?!and\b|or\b|while\b|but\b|whereas\b)[\w/%°²³.-]+){0,5}?"
    r" (?:of|for|per|on|at|in|from|to|by|an?|each)(?: (?:the|an?|each|every|one))?(?: [\w-]+)? "
    r"|[ /-](?:(?!and\b|or\b|while\b|but\b)[\w/]+ )?"
)
_ONE_OF = re.compile(r"(?:one|1) (?:[\w-]+ ){1,5}(?=[$€£]?\d)(?<!\band )(?<!\bor )", re.IGNORECASE)
_BREAK = re.compile(r"[,;:.?!](?= |$)| (?:and|but|while|whereas|plus|or) ")
_EXCEPTION = re.compile(r"\b(?:except|apart from|other than|else|otherwise|(?:all|the) others?)\b")
_RELATIVE = re.compile(
    r"(?: [\w/]+){0,2} (?:more|less|fewer|higher|lower|longer|shorter|cheaper|extra|additional)\b"
)
_NAMES_A_NUMBER = re.compile(
    r"(?<!\ba )(?<!\bper )(?<!\beach )\b(?:day|week|month|year|quarter|period|hour|shift|slot|stage"
    r"|step|plant|factory|line|machine|product|item|job|task|site|depot|store|warehouse|type|node"
    r"|project|process|route|zone|region|option|supplier|customer|farm|mine|alloy|grade|no\.)s? $",
    re.IGNORECASE,
)


class LabelMention(NamedTuple):
    labels: frozenset[Any]
    span: Span


def ranges_in(text: str) -> Iterator[tuple[list[Any], Span]]:
    """The members and place of each range, such as "weeks 1 to 6", "N1 to N8" or "A-G"."""
    for match in _RANGE.finditer(text):
        members: list[Any]
        if match["low"]:
            members = [chr(code) for code in range(ord(match["low"]), ord(match["high"]) + 1)]
        elif (
            len(match["last"]) < 9 and int(match["last"]) - int(match["first"][:9]) < LONGEST_RANGE
        ):
            numbers = range(int(match["first"]), int(match["last"]) + 1)
            prefix, width = match["prefix"], len(match["first"])
            members = [f"{prefix}{n:0{width}}" if prefix else n for n in numbers]
        else:
            continue
        if len(members) > 1:
            yield members, Span(*match.span())


@dataclass(frozen=True)
class Prose:
    """A block's quotes, a line each. Spans count from the start of `text`."""

    text: str

    @cached_property
    def sentences(self) -> list[Span]:
        spans, offset = [], 0
        for quote in self.text.split("\n"):
            spans += [Span(s.start + offset, s.end + offset) for s in split_sentences(quote)]
            offset += len(quote) + 1
        return spans

    @cached_property
    def quantities(self) -> tuple[Quantity, ...]:
        return quantities_in(self.text)

    @cached_property
    def words(self) -> list[tuple[str, Span]]:
        return [(match[0], Span(*match.span())) for match in _WORD.finditer(self.text)]

    def is_relative(self, quantity: Quantity) -> bool:
        """Whether the number is a difference or factor, as in "3 more than" and "twice"."""
        return quantity.form == "multiple" or bool(_RELATIVE.match(self.text, quantity.span.end))

    def clause(self, quantity: Quantity) -> frozenset[str]:
        """The words around a number, as far as a break or the next number."""
        others = [q.span for q in self.quantities if q is not quantity]
        stops = [*(Span(*match.span()) for match in _BREAK.finditer(self.text)), *others]
        start = max((s.end for s in stops if s.end <= quantity.span.start), default=0)
        end = min((s.start for s in stops if s.start >= quantity.span.end), default=len(self.text))
        before, after = self.text[start : quantity.span.start], self.text[quantity.span.end : end]
        return stems(f"{before} {after} _x")  # With a last word, a final "a" is no label.

    def mentions(self, labels: Iterable[Any]) -> list[LabelMention]:
        """Each mention of a label, in order. Words that all labels share may be left out."""
        wanted = list(dict.fromkeys(labels))
        found = [
            LabelMention(frozenset(members), span)
            for members, span in ranges_in(self.text)
            if set(members) & set(wanted) and not self._is_amount(span, members[0])
        ]
        parts = {label: _parts(label) for label in wanted if isinstance(label, str)}
        shared = set.intersection(*map(set, parts.values())) if len(parts) > 1 else set()
        for label, words in parts.items():
            # Where "zinc-rich ore" is spelled out, "4 kg of zinc" is the metal.
            full = list(self._runs(words, label))
            short = self._runs(tuple(word for word in words if word not in shared), label)
            spans = [*full, *(s for s in short if not (full and self._is_measured(s)))]
            found += [LabelMention(frozenset([label]), span) for span in spans]
        for word, span in self.words:
            if word.isdecimal() and len(word) < 9 and int(word) in wanted:
                found += [LabelMention(frozenset([int(word)]), span)] * self._is_label(span, found)
        kept: list[LabelMention] = []
        for mention in sorted(found, key=lambda m: (m.span.start, -m.span.end)):
            if not kept or kept[-1].span.end <= mention.span.start:
                kept.append(mention)
        return kept

    def lists(self, mentions: Sequence[LabelMention]) -> list[list[LabelMention]]:
        """Groups the labels that are named side by side: "earlies and lates"."""
        groups: list[list[LabelMention]] = []
        for mention in mentions:
            gap = Span(groups[-1][-1].span.end, mention.span.start) if groups else None
            if gap and _IN_A_LIST.fullmatch(self.text, *gap) and not self._has_a_number(gap):
                groups[-1].append(mention)
            else:
                groups.append([mention])
        return groups

    def owners(self, labels: Sequence[Any]) -> tuple[dict[Any, list[Quantity]], bool]:
        """The numbers that go with each label, and whether the wording leaves no doubt of it."""
        mentions = self.mentions(labels)
        owned: dict[Any, list[Quantity]] = {label: [] for label in labels}
        amounts = [q for q in self.quantities if not any(m.span.overlaps(q.span) for m in mentions)]
        # "One bag of clay costs $4" gives no amount of 1.
        amounts = [q for q in amounts if not _ONE_OF.match(self.text, q.span.start)]
        is_clear, taken = True, set()
        for sentence in self.sentences:
            named = [mention for mention in mentions if sentence.covers(mention.span)]
            numbers = [q for q in amounts if sentence.covers(q.span)]
            if named and numbers:
                shares, clear = self._numbers_by_mention(sentence, named, numbers)
                is_clear &= clear
                for mention, share in shares:
                    taken.update(share)
                    for label in mention.labels & owned.keys():
                        owned[label] += share
        rest = [quantity for quantity in amounts if quantity not in taken]
        if _EXCEPTION.search(self.text) or not mentions:
            owned = {label: share or rest for label, share in owned.items()}
        return owned, is_clear and bool(mentions)

    def _numbers_by_mention(
        self, sentence: Span, named: list[LabelMention], numbers: list[Quantity]
    ) -> tuple[list[tuple[LabelMention, list[Quantity]]], bool]:
        """The numbers of one sentence for each mention, and whether that leaves no doubt."""
        groups = self.lists(named)
        longest = max(groups, key=len)
        words = sentence.of(self.text)
        gaps = [Span(a.span.end, b.span.start) for a, b in pairwise(numbers)]
        is_one_list = all(_IN_A_LIST.fullmatch(self.text, *gap) for gap in gaps)
        if "respectively" in words or (len(groups) == 1 and len(longest) > 1 and gaps):
            are_paired = len(longest) == len(numbers) and is_one_list and "between" not in words
            if are_paired and len(groups) == 1:
                return [(m, [q]) for m, q in zip(longest, numbers, strict=True)], True
            if not _EXCEPTION.search(words):
                return [(mention, numbers) for mention in named], False
        edges = [sentence.start, *(g[0].span.start for g in groups), sentence.end]
        between = [[q for q in numbers if a <= q.span.start < b] for a, b in pairwise(edges)]
        attached = [
            before and _ATTACHED.fullmatch(self.text, before[-1].span.end, group[0].span.start)
            for group, before in zip(groups, between, strict=False)
        ]
        labels = [label for mention in named for label in mention.labels]
        if len(set(labels)) < len(labels) and len(numbers) > len(groups):
            # The A of "feed A" is not the A of "vitamin A".
            shares, is_clear = [numbers] * len(groups), False
        elif all(attached) and not all(between[1:]):
            shares, is_clear = between[:-1], True
        elif all(between[1:]) and not attached[0]:
            shares, is_clear = between[1:], True
        else:
            both = [before + after for before, after in pairwise(between)]
            shares, is_clear = both, False
        return [(m, share) for g, share in zip(groups, shares, strict=True) for m in g], is_clear

    def _is_measured(self, span: Span) -> bool:
        return bool(re.search(r"\d \w+ of $", self.text[max(span.start - 30, 0) : span.start]))

    def _has_a_number(self, span: Span) -> bool:
        return any(span.covers(quantity.span) for quantity in self.quantities)

    def _runs(self, run: tuple[str, ...], label: str) -> Iterator[Span]:
        """Each place where the prose has these stems in a row."""
        for at in self._positions.get(run[0], ()) if run else ():
            words = self.words[at : at + len(run)]
            if tuple(stem(word) for word, _ in words) != run:
                continue
            span = Span(words[0][1].start, words[-1][1].end)
            if len(run) == 1 and run[0].isdecimal() and not self._is_label(span, ()):
                continue
            # "A" may be an article, and "t" a unit.
            is_article = run == ("a",) and self._is_article(span)
            is_letter = len(run) == len(run[0]) == 1
            if not is_letter or (
                not is_article and (words[0][0] in label or words[0][0].isupper())
            ):
                yield span

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for at, (word, _) in enumerate(self.words):
            positions.setdefault(stem(word), []).append(at)
        return positions

    def _is_article(self, span: Span) -> bool:
        """Whether an "a" or "A" is an article here, and no label."""
        is_first = any(sentence.start == span.start for sentence in self.sentences)
        before_a_word = re.match(
            r" (?!and |to |or |is |has |[a-z]+[^su]s )[a-z]", self.text[span.end :]
        )
        return (is_first or span.of(self.text) == "a") and bool(before_a_word)

    def _is_amount(self, span: Span, first: Any) -> bool:
        return isinstance(first, int) and not _NAMES_A_NUMBER.search(self.text, 0, span.start)

    def _is_label(self, span: Span, earlier: Iterable[LabelMention]) -> bool:
        """Whether a number is a name, as in "week 4" and "weeks 4 and 5"."""
        if re.match(r"[.,:]\d|%", self.text[span.end : span.end + 2]):
            return False
        named = _NAMES_A_NUMBER.search(self.text, max(span.start - 40, 0), span.start)
        return bool(named) or any(
            re.fullmatch(r",|,? and|,? or", self.text[m.span.end : span.start].rstrip())
            and re.search(r"s[\d, ]*$", self.text[: m.span.start])
            for m in earlier
        )


def _parts(label: str) -> tuple[str, ...]:
    return tuple(map(stem, _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", label))))


@lru_cache(maxsize=10_000)
def prose_of(quotes: tuple[str, ...]) -> Prose:
    return Prose("\n".join(quotes))
