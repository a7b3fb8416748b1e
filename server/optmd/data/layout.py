"""Finds the table in a file as people save it: its separator, and its header under any titles."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from optmd.data.grid import DASHES

Row = Sequence[str]

NUMBER_LIKE = re.compile(r"[-+]?(?:[^\w\s]|[A-Z]{3} )? ?[-+]?\.?\d[\d.,'’\s]*(?:[eE][-+]?\d+|\D*)")
_SAMPLE_ROWS = 60
_HEADER_WITHIN = 15


def separator_of(text: str) -> str:
    """The separator that cuts most rows into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        widths = Counter(len(row) for row in islice(rows, _SAMPLE_ROWS) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(",;\t|", key=regularity)


def find_header(rows: Sequence[Row]) -> tuple[int, int]:
    """The positions of the header and of the first row below it and any row of units."""
    sample = [[cell.strip() for cell in row] for row in rows[:_SAMPLE_ROWS]]
    width = max(map(len, sample))
    sample = [row + [""] * (width - len(row)) for row in sample]
    filled = [row for row in sample if any(row)]
    body = filled[len(filled) // 2 :]
    used = [at for at in range(width) if 2 * sum(bool(row[at]) for row in filled) >= len(filled)]
    numeric = [at for at in used if 2 * sum(_is_number(row[at]) for row in body) > len(body)]
    textual = [at for at in used if at not in numeric]

    def is_wide(row: Row) -> bool:
        cells = [at for at in used if row[at]]
        return 3 * len(cells) >= 2 * len(used) - 1 and (len(used) == 1 or cells != used[:1])

    def has_numbers(row: Row) -> bool:
        return any(_is_number(row[at]) or row[at] in DASHES for at in numeric)

    def names_all(row: Row) -> bool:
        names = [row[at] for at in used if row[at] or at != used[0]]
        return all(names) and len(set(names)) == len(names) and not has_numbers(row)

    top = sample[:_HEADER_WITHIN]
    header = next((at for at, row in enumerate(top) if any(row) and is_wide(row)), None)
    if header is None:
        header = next((at for at, row in enumerate(sample) if any(row)), 0)
    # Export details and group names can be as wide as the header, which is then further down.
    for at in range(header + 1, len(top) - 1) if numeric else ():
        # Straight under a row that could be the header, it is data with a word such as "tbc".
        is_data_row = any(map(names_all, top[header:at])) or any(map(has_numbers, top[header:at]))
        follows_details = not any(top[at - 1]) or not is_data_row
        labelled = all(top[at][column] for column in textual)
        if follows_details and labelled and names_all(top[at]) and has_numbers(top[at + 1]):
            header = at
            break
    below = sample[header + 1] if header + 2 < len(sample) else []
    is_units = any(below) and not any(_is_number(below[at]) for at in numeric)
    is_units &= not any(below[at] and below[at] not in DASHES for at in textual if below)
    return header, header + (2 if numeric and is_units else 1)


def is_data(heading: Row) -> bool:
    """Whether a supposed header is a row of data.

    Numbers can head columns, as years or places in a matrix do, but then they are in order.
    """
    cells = [cell.strip() for cell in heading if re.fullmatch(r"\s*-?[\d.,]*\d\s*", cell)]
    if len(cells) == 1:
        return re.fullmatch(r"[01]|(?:19|20)\d\d", cells[0]) is None
    numbers = [int(cell) for cell in cells if cell.isdecimal()]
    return len(numbers) < len(cells) or numbers != sorted(set(numbers))


def _is_number(cell: str) -> bool:
    return NUMBER_LIKE.fullmatch(cell) is not None
