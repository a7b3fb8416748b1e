"""Keeps the labels and numbers of data files out of any text that goes to a remote LLM.

A label becomes an alias, which is turned back in the reply, so that the LLM can still write code
that uses it. A number becomes "…" unless it is known to be public: a message may hold a sum or a
ratio of a file's numbers, which no list of those numbers would catch.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import compress, count, pairwise
from typing import Any

from optmd.algebra import tree
from optmd.algebra.evaluate import EvaluationError
from optmd.algebra.functions import LOADERS
from optmd.data.disclosure import CHOICES, WORD, Disclosure, phrase, texts_within, words_in
from optmd.data.files import DataFiles
from optmd.drafting.public import NUMBER, PublicText
from optmd.explain.figures import Figures
from optmd.link.anchors import Pair
from optmd.script.reader.parse import parse_python
from optmd.script.vocabulary import called_name

_ALIAS = re.compile(r"label_\d+")
# The ways in which prompts cite sentences: "#2,5-9", "[4]", or a list that is a whole value.
_CITATION = r"(?<!\S)(?:#\d+(?:[,-]\d+)*|\[\d+\])|\A\[?\d+(?:(?:, ?|-)\d+)*\]?\Z"
_CITATION_OR_NUMBER = re.compile(rf"(?P<citation>{_CITATION})|{NUMBER.pattern}")
_ESCAPE = re.compile(r"\\(?:x\w\w|u\w{4}|[nrt\\])")
# An alias never covers a quote or an escape, so it can be turned back inside code or JSON.
_PLAIN_GAP = re.compile(r"[ .@/&+_-]{0,3}")
_BREAK = re.compile(r"[\[\n]| #")
_QUOTES = "\"'“”‘’"
_OPENING = re.compile(rf"(?<!\w)[{_QUOTES}]\Z")
_CLOSING = re.compile(rf"[{_QUOTES}](?!\w)")
_WRITING = re.compile(r"[wax][bt+]*")
_READ_AS_TEXT = (".csv", ".tsv", ".json")
_STEM = 5
_MOST_WORDS_OF_A_LABEL = 12

Word = re.Match[str]


class Mask:
    """Hides private labels and numbers in one request, and restores the labels in its reply."""

    def __init__(self, pair: Pair, files: DataFiles) -> None:
        self.seen = Disclosure(pair.problem, files)
        self._pair, self._files, self._public = pair, files, PublicText(pair)
        self._aliases: dict[str, str] = {}  # By the text that each stands for.
        taken = set(_ALIAS.findall(f"{pair.problem.text} {pair.script.text}"))
        self._unused = (alias for n in count(1) if (alias := f"label_{n}") not in taken)

    @property
    def has_aliases(self) -> bool:
        return bool(self._aliases)

    def applied(self, text: str) -> str:
        """The text with aliases for private labels, and "…" for private numbers."""
        # With aliases for the choices, the LLM could pick one without knowing what it is.
        text = CHOICES.sub(self._public_choices, text)
        words = _words(text)
        private = compress(words, self._are_private(text, words))
        return self.without_numbers(self._replaced(text, private))

    def has_labels(self, text: str) -> bool:
        return any(self._are_private(text, _words(text)))

    def alias(self, label: str) -> str:
        return self._replaced(label, _words(label))

    def restored(self, reply: str) -> str:
        labels = {alias: label for label, alias in self._aliases.items()}
        return _ALIAS.sub(lambda found: labels.get(found[0], found[0]), reply)

    def without_numbers(self, text: str) -> str:
        def number(found: Word) -> str:
            return found[0] if self._public.has_number(found[0]) else "…"

        def masked(found: Word) -> str:
            last = max(map(float, re.findall(r"\d+", found[0])))
            is_cited = found["citation"] and last <= len(self._pair.problem.sentences)
            return found[0] if is_cited else NUMBER.sub(number, found[0])

        return _CITATION_OR_NUMBER.sub(masked, text)

    def _public_choices(self, found: Word) -> str:
        choices = re.findall(r'"(.*?)"', found[0])
        hidden = [c for c in choices if not self.seen.is_public(c) and self._may_be_a_label(c)]
        shown = [f'"{choice}"' for choice in choices if choice not in hidden]
        return ", ".join([*shown, "hidden labels"]) if hidden else found[0]

    def _may_be_a_label(self, text: str) -> bool:
        return any(word.isdigit() or word in self._label_words for word in words_in(text))

    def _replaced(self, text: str, words: Iterable[Word]) -> str:
        """The text with an alias for each run of these words."""
        spans: list[tuple[int, int]] = []
        for word in words:
            if spans and _PLAIN_GAP.fullmatch(text, spans[-1][1], word.start()):
                spans[-1] = spans[-1][0], word.end()
            else:
                spans.append(word.span())
        masked, end = "", 0
        for start, stop in spans:
            # A digit that follows, as it may in Chinese, would otherwise join the alias's own.
            stop += len(text[stop:]) - len(text[stop:].lstrip("0123456789"))
            if (label := text[start:stop]) not in self._aliases:
                self._aliases[label] = next(self._unused)
            masked += text[end:start] + self._aliases[label]
            end = stop
        return masked + text[end:]

    def _are_private(self, text: str, words: Sequence[Word]) -> list[bool]:
        """For each word, whether it is part of a label, whole or cut short."""
        keys = [phrase(word[0]) for word in words]
        private = [self._is_a_fragment(text, *both) for both in zip(words, keys, strict=True)]
        for start in range(len(keys)):
            for stop in range(start + 1, min(start + _MOST_WORDS_OF_A_LABEL, len(keys)) + 1):
                if keys[stop - 1] not in self._label_words:
                    break
                if " ".join(keys[start:stop]) in self._labels and self._reads_as_a_label(
                    text, words[start:stop]
                ):
                    private[start:stop] = [True] * (stop - start)
        return private

    def _is_a_fragment(self, text: str, word: Word, key: str) -> bool:
        """Whether the word may be a label cut short, or one that the script has altered."""
        if key.isdigit() or key in self._plain_words:
            return False
        before = text[max(word.start() - 2, 0) : word.start()]
        after = text[word.end() : word.end() + 2]
        is_quoted = _OPENING.search(before) or _CLOSING.match(after)
        return key[:_STEM] in self._stems or bool(is_quoted and key not in self._public.in_script)

    def _reads_as_a_label(self, text: str, words: Sequence[Word]) -> bool:
        """Whether words that match a label are meant as one here, and not by chance."""
        start, stop = words[0].start(), words[-1].end()
        if self.seen.is_in_text(text[start:stop]) or phrase(text[start:stop]) in self._names:
            return False
        if any(_BREAK.search(text, one.end(), other.start()) for one, other in pairwise(words)):
            return False
        is_quoted = {text[start - 1 : start], text[stop : stop + 1]} <= set(_QUOTES)
        is_a_date = len(words) > 2 and all(word[0].isdigit() for word in words)
        is_ours = all(word[0].isdigit() or word[0] in self._public.notation for word in words)
        return is_quoted or is_a_date or not is_ours

    @cached_property
    def _labels(self) -> set[str]:
        """Every private label, including those of files that only the script names."""
        labels = self.seen.labels | set(_looked_up(self._pair))
        if opened := opened_files(self._pair):
            labels |= Disclosure(self._pair.problem, self._files, opened).labels
        for value in _loaded(self._pair):
            if hasattr(value, "columns"):
                labels |= _texts_of_frame(value)
                labels |= set(map(str, value.columns)) - self._public.strings
            else:
                labels.update(texts_within(value, with_keys=False))
                labels |= set(texts_within(value, with_keys=True)) - self._public.strings
        return set(map(phrase, labels - self.seen.names))

    @cached_property
    def _label_words(self) -> set[str]:
        return set(" ".join(self._labels).split())

    @cached_property
    def _stems(self) -> set[str]:
        return {word[:_STEM] for word in self._label_words}

    @cached_property
    def _names(self) -> set[str]:
        return set(map(phrase, self.seen.names))

    @cached_property
    def _plain_words(self) -> set[str]:
        return self._public.words.union(self.seen.words, " ".join(self._names).split())


def loading_calls(pair: Pair) -> set[tree.Call]:
    return {n for n in _nodes(pair) if isinstance(n, tree.Call) and n.function in LOADERS}


def opened_files(pair: Pair) -> list[str]:
    """The data files that the script reads with `open`, as for the `csv` and `json` modules."""
    try:
        nodes = ast.walk(parse_python(pair.script.text))
    except SyntaxError:
        return []
    paths = []
    for node in nodes:
        if isinstance(node, ast.Call) and called_name(node) == "open":
            texts = [str(part.value) for part in ast.walk(node) if isinstance(part, ast.Constant)]
            if not any(map(_WRITING.fullmatch, texts)):
                paths += [text for text in texts if text.lower().endswith(_READ_AS_TEXT)]
    return paths


def _nodes(pair: Pair) -> Iterator[tree.Node]:
    script = pair.script
    statements: list[tree.Node] = [symbol.statement for symbol in script.symbols.values()]
    statements += [*script.unmarked, *(s for block in script.blocks for s in block.statements)]
    return (node for statement in statements for node in tree.walk(statement))


def _looked_up(pair: Pair) -> Iterator[str]:
    """The keys in lookups like `order["Acme"]`, which may no longer be in the file."""
    symbols = pair.script.symbols
    figures = Figures(symbols, pair.evaluator, file_values=False)
    for node in _nodes(pair):
        match node:
            case tree.Index(tree.Name(name) as base, keys) if (
                name in symbols and symbols[name].role == "parameter" and figures.is_private(base)
            ):
                values = (key.value for key in keys if isinstance(key, tree.Const))
                yield from (value for value in values if isinstance(value, str))


def _loaded(pair: Pair) -> Iterator[Any]:
    """Each frame and JSON value that the script reads."""
    for call in loading_calls(pair):
        with suppress(EvaluationError):
            value = pair.evaluator.value(call)
            is_a_workbook = call.function == "pandas.read_excel" and isinstance(value, dict)
            yield from value.values() if is_a_workbook else [value]


def _texts_of_frame(frame: Any) -> set[str]:
    parts = (part.select_dtypes(exclude="number") for part in (frame, frame.index.to_frame()))
    cells = {cell for part in parts for cell in part.to_numpy().ravel().tolist()}
    return {str(cell) for cell in cells if not isinstance(cell, float | bool)}


def _words(text: str) -> list[Word]:
    """The words of the text, apart from aliases and the letters of escapes."""
    for pattern in (_ESCAPE, _ALIAS):
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    return list(WORD.finditer(text))
