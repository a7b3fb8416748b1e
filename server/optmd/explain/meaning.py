"""A block put back into words and mathematics. Nothing here ever sees the passage."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from optmd.algebra.evaluate import Evaluator
from optmd.algebra.normal import inline, normal_form
from optmd.algebra.symbols import Symbols
from optmd.algebra.tree import Define, Statement, names_in
from optmd.explain.english import english_of
from optmd.explain.figures import Figures
from optmd.explain.maths import maths_of
from optmd.explain.notation import LATEX, UNICODE

MOST_LOCALS_PRINTED = 8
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
    """The statements in English, Unicode maths and LaTeX.

    Numbers from linked files are left out unless `file_values` asks for them. Ask only for a
    meaning that stays on the user's machine, such as a hover.
    """

    def normal() -> Sequence[Statement]:
        return normal_form(statements, symbols) or statements

    maths = _attempt(lambda: maths_of(_with_locals(normal(), symbols), UNICODE), "")
    latex = _attempt(lambda: maths_of(_with_locals(normal(), symbols), LATEX), "")
    figures = Figures(symbols, evaluator, file_values)
    gist, notes = _attempt(lambda: english_of(normal(), figures), (maths.replace("\n", "; "), ""))
    return Meaning(f"{gist} {notes}".strip(), maths, latex, gist)


def _with_locals(statements: Sequence[Statement], symbols: Symbols) -> list[Statement]:
    """Adds the lists and tables that the formulas name and no block of their own defines."""
    shown = list(statements)
    defined = {statement.name for statement in statements if isinstance(statement, Define)}
    for statement in shown:
        for name in names_in(statement):
            symbol = symbols.get(name)
            has_room = len(shown) < len(statements) + MOST_LOCALS_PRINTED
            if symbol and symbol.role == "local" and name not in defined and has_room:
                defined.add(name)
                shown.append(inline(symbol.statement, symbols))
    return shown


def _attempt(printer: Callable[[], Printed], otherwise: Printed) -> Printed:
    """The printer's result, or `otherwise` if it fails, so that a hover or check goes on."""
    try:
        return printer()
    except RecursionError:
        return otherwise  # Past the limit on nesting.
    except Exception:
        logging.getLogger(__name__).exception("A block could not be printed.")
        return otherwise
