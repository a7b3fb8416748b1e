"""An answer as the command line prints it."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from optmd.cli.report import CONTROL, Report, say
from optmd.language.cues import cues_of
from optmd.language.sentences import Sentence
from optmd.language.words import phrase_of
from optmd.link.anchors import Anchor, Pair
from optmd.link.seals import reason_for
from optmd.solver import tables, wording
from optmd.solver.answer import Answer, RowSource
from optmd.solver.findings import findings_of
from optmd.text import Lines, fold

LONGEST_SENTENCE = 70
UNWRAPPED = 100_000
LINES_OF_LOG = 8


def print_answer(checked: Report, answer: Answer, baseline: Answer | None) -> None:
    pair = checked.opened.pair
    checked.print_findings()
    if checked.findings:
        say()
    say(wording.headline(answer), colour="green" if answer.status == "optimal" else "yellow")
    for sentence in wording.explanation(answer):
        say(sentence)
    if baseline:
        say(wording.what_if(answer, baseline))
    if any(finding.serious for finding in checked.findings):
        say(
            "This is the script's answer. Given the findings above, it may not be the text's.",
            colour="yellow",
        )
    failures = [each for each in findings_of(answer, pair) if each.code == "run-time-error"]
    replace(checked, findings=failures).print_findings()
    if failures and not failures[0].anchor:
        say("\n".join(answer.log.splitlines()[-LINES_OF_LOG:]), err=True, colour="bright_black")
    if answer.conflict:
        groups = wording.by_source(answer.conflict).values()
        _print_rules("In conflict", pair, [(group[0], wording.details(group)) for group in groups])
    if answer.plan_check:
        say(f"\n{wording.plan_check(answer, answer.plan_check)}")
        _print_rules("", pair, wording.broken_rules(answer.plan_check))
        return
    for table in tables.tables_of(answer):
        for part in _fitting(table):
            _print_table(part.title, part.columns, part.rows, part.labels)
        if table.footnote:
            say(table.footnote, colour="bright_black")
    unit = answer.objective_unit
    _print_rules(
        "Rules",
        pair,
        [(RowSource(t.anchor, t.line, ""), wording.hint(t, unit)) for t in answer.tightness],
    )


def _fitting(table: tables.PlanTable) -> Iterator[tables.PlanTable]:
    """A table too wide for the terminal comes in several, each with the labels."""
    labels, grid = table.labels, (table.columns, *table.rows)
    widths = [max(map(len, column)) + 2 for column in zip(*grid, strict=True)]
    step = max(1, (_width() - sum(widths[:labels])) // max(widths[labels:]))
    step = len(widths) if sum(widths) <= _width() or len(widths) <= labels + 2 else step
    for start in range(labels, len(widths), step):
        columns, *rows = (row[:labels] + row[start : start + step] for row in grid)
        yield table._replace(columns=columns, rows=tuple(rows))


def _width() -> int:
    return Console().width if sys.stdout.isatty() else UNWRAPPED


def _print_rules(title: str, pair: Pair, rules: Sequence[tuple[RowSource, str]]) -> None:
    lines, rows = Lines(pair.problem.text), []
    for place, remark in rules:
        anchor = pair.by_id.get(place.anchor or "")
        text = _passage(anchor, lines) if anchor else ""
        if title == "Rules" and len(text) > LONGEST_SENTENCE:
            text = f"{text[: LONGEST_SENTENCE - 1]}…"
        rows.append((wording.source_of(place), remark, text))
    if rows:
        _print_table(title, ("rule", "", "line and sentence"), rows, 3)


def _passage(anchor: Anchor, lines: Lines) -> str:
    """Of several sentences, the longest that sets a limit is likeliest to be the rule itself."""

    def weight(sentence: Sentence) -> tuple[bool, bool, int]:
        return sentence.kind == "prose", bool(cues_of(phrase_of(sentence.text))), len(sentence.text)

    span = anchor.span
    if len(anchor.sentences) > 1 and "focus" not in anchor.block.marker.attributes:
        span = max(anchor.sentences, key=weight).span
    if span is None:
        return f"assumed: {reason_for(anchor.block.marker)}" if anchor.assumed else ""
    return f"{lines.line_of(span.start) + 1}: {fold(span.of(lines.text))}"


def _print_table(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[str]], labels: int
) -> None:
    def plain(cell: str) -> Text:
        return Text(CONTROL.sub("", cell))

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, column in enumerate(columns):
        table.add_column(
            plain(column), justify="left" if number < labels else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*map(plain, row))
    console = Console(width=_width())
    console.print()
    if title:
        console.print(plain(title), style="bold")
    console.print(table)
