"""A text's words, apart from the typography that does not change what they say."""

import re
from functools import lru_cache
from hashlib import sha256

from optmd.text import Span

STRUCK = r"~~(?=\S)(?s:(?!\n[ \t]*\r?\n).){1,2000}?~~|<(?P<tag>del|s|strike)>(?s:.*?)</(?P=tag)>"

_TOKEN = re.compile(r"(?:(?<![\w)\]}%])[-−.](?=\d))?[^\W_]+(?:(?<=\d)[.,:/]\d+)*(?:(?<=\d)%)?|\S")
# A star between two words or two spaces multiplies, and an underscore inside a name joins.
_MARKUP = re.compile(
    rf"{STRUCK}|(?P<kept>(?<=[^\W_])(?:\*\*?|_+)(?=[^\W_])|(?<=\s)\*+(?=\s)|(?<=[)\]])\*(?=[\w(]))"
    r"|[*_`]+|\\(?=[*_$#<>\[\]().+~-])|</?(?:b|i|u|em|strong|mark)>|[\u00ad\u200b\ufeff]"
)
_TYPOGRAPHY = str.maketrans("“”„«»‘’‚–‑", '"""""\'\'\'--')


@lru_cache(maxsize=40_000)
def tokens_of(text: str) -> tuple[list[str], list[Span]]:
    """Whole words, whole numbers and single marks, and where each stands."""
    offsets: list[int] = []
    pieces, start = [], 0
    for markup in _MARKUP.finditer(text):
        if not markup["kept"]:
            pieces.append(text[start : markup.start()])
            offsets += range(start, markup.start())
            start = markup.end()
    offsets += range(start, len(text))
    found = list(_TOKEN.finditer("".join([*pieces, text[start:]]).translate(_TYPOGRAPHY)))
    return [m[0] for m in found], [
        Span(offsets[m.start()], offsets[m.end() - 1] + 1) for m in found
    ]


@lru_cache(maxsize=40_000)
def words_of(text: str) -> str:
    """The same for two sentences that differ only in layout, emphasis or their last stop."""
    return " ".join(tokens_of(text)[0]).rstrip(" .;,")


@lru_cache(maxsize=40_000)
def digest_of(*texts: str) -> str:
    """How the pair's seal names these words."""
    return digest_of_words("\n".join(map(words_of, texts)))


def digest_of_words(words: str) -> str:
    return sha256(words.encode(errors="replace")).hexdigest()[:8]
