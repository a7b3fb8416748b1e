"""Writes lists in English, and keeps long ones short."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from optmd.text import fold

_LONGEST_LABEL = 60


def listing(items: Sequence[str], word: str = "and") -> str:
    """The whole list, as in "a, b and c"."""
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def shortened(
    items: Sequence[Any],
    most: int = 4,
    separator: str = ", ",
    *,
    gap: str = " and {:,} more",
    ends: tuple[int, int] | None = None,
    show: Callable[[Any], str] = str,
) -> str:
    """All the items if there are at most `most`; otherwise some, as in "a, b and 7 more".

    `gap` stands for those left out, and is given their number. `ends` is how many to keep before
    and after it; by default `most` and none.
    """
    if len(items) <= most:
        return separator.join(map(show, items))
    head, tail = ends or (most, 0)
    parts = items[:head], items[len(items) - tail :]
    return gap.format(len(items) - head - tail).join(separator.join(map(show, p)) for p in parts)


def few(labels: Iterable[object], most: int = 8) -> str:
    """Labels in quotes. A long list keeps both ends, which show the span of dates or weeks."""
    return shortened(list(labels), most, gap=", ..., ", ends=(most - 3, 2), show=_quoted)


def _quoted(label: object) -> str:
    return f'"{fold(label)[:_LONGEST_LABEL]}"' if isinstance(label, str) else str(label)
