"""Reads the patterns and word lists that the rules keep in TOML files."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any


class Vocabulary:
    def __init__(self, file: Path) -> None:
        self.entries = tomllib.loads(file.read_text("utf-8"))
        self.words = cache(self._words)
        self.pattern = lru_cache(maxsize=4_000)(self._pattern)

    def _words(self, name: str) -> frozenset[str]:
        return frozenset(self.entries["words"][name].split())

    def _pattern(self, path: str, /, **slots: str) -> re.Pattern[str]:
        """An entry such as "cues.plain.<=", with each `<slot>` filled in."""
        source: Any = self.entries
        for key in path.split("."):
            source = source[key]
        source = re.sub(r"\s+\| ", "|", source).replace("\n", "")
        for slot, value in slots.items():
            source = source.replace(f"<{slot}>", value)
        return whole_words(source)


def whole_words(source: str) -> re.Pattern[str]:
    """A pattern that matches only whole words of a `Phrase.line`."""
    return re.compile(rf"(?<![^ ])(?:{source})(?![^ ])")
