"""A block put back into words and mathematics. Nothing here ever sees the passage."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from optmd.algebra.english import english_of
from optmd.algebra.evaluate import Evaluator
from optmd.algebra.figures import Figures
from optmd.algebra.maths import maths_of
from optmd.algebra.normal import normal_form
from optmd.algebra.notation import LATEX, UNICODE
from optmd.algebra.symbols import Symbols
from optmd.algebra.tree import Statement

Printed = TypeVar("Printed")


@dataclass(frozen=True)
class Meaning:
    english: str  # Plain text on one line.
    maths: str  # Unicode, a line for each statement.
    latex: str  # For KaTeX's display mode, without delimiters.
    gist: str = ""  # The English without its closing notes on values and units.


def meaning_of(
    statements: Sequence[Statement],
    symbols: Symbols,
    evaluator: Evaluator,
    *,
    file_values: bool = False,
) -> Meaning:
    """Numbers from linked files are left out unless `file_values` asks for them.

    Ask only for a meaning that stays on the user's machine, such as a hover.
    """

    def normal() -> Sequence[Statement]:
        return normal_form(statements, symbols) or statements

    maths = _attempt(lambda: maths_of(normal(), UNICODE), "")
    latex = _attempt(lambda: maths_of(normal(), LATEX), "")
    figures = Figures(symbols, evaluator, file_values)
    gist, notes = _attempt(lambda: english_of(normal(), figures), (maths.replace("\n", "; "), ""))
    return Meaning(f"{gist} {notes}".strip(), maths, latex, gist)


def _attempt(printer: Callable[[], Printed], otherwise: Printed) -> Printed:
    """A printer that fails must not take a hover or a whole check down with it."""
    try:
        return printer()
    except Exception:
        logging.getLogger(__name__).exception("A block could not be printed.")
        return otherwise
