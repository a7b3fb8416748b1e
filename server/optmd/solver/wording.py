"""Puts an Answer into sentences of plain text, for every front and every solver."""

from collections.abc import Iterable, Sequence

from optmd.explain.figures import unit_words
from optmd.language.lists import listing, shortened
from optmd.language.nouns import singular
from optmd.solver.answer import (
    Answer,
    Breach,
    FeasibilityReport,
    ObjectiveValue,
    Progress,
    RowSource,
    Slack,
    Tightness,
    figure,
)
from optmd.solver.solvers import SOLVERS

NEGLIGIBLE_GAP = 1e-8
LARGEST_NOISE = 1e-3


def headline(answer: Answer) -> str:
    if answer.objective is not None:
        return _plan_headline(answer)
    size, solver = answer.size, SOLVERS[answer.solver].title
    return {
        "infeasible": "No plan meets all the rules.",
        "unbounded": "There is no best plan: the objective can improve without limit.",
        "time_limit": "Time ran out before any plan was found.",
        "size_limit": f"The model is too large for this {solver} licence: {size.variables:,} "
        f"variables and {size.constraints:,} constraints"
        f"{', with quadratic or nonlinear terms' if size.nonlinear else ''}.",
        "error": "The script fails.",
    }.get(answer.status, f"{solver} stopped before it found a plan.")


def _plan_headline(answer: Answer) -> str:
    value = listing([*map(outcome, answer.objectives)])
    inexact = answer.gap is not None and answer.gap > NEGLIGIBLE_GAP
    gap = f", with a gap of {percentage(answer.gap or 0)} to the best possible" if inexact else ""
    if answer.status == "optimal":
        return f"Optimal: {value}{gap}."
    if answer.interrupted:
        return f"Stopped, and not proved optimal. The best plan so far has {value}{gap}."
    solver = SOLVERS[answer.solver].title
    why = "Time ran out" if answer.status == "time_limit" else f"{solver} stopped early"
    return f"{why}. The best plan found has {value}{gap}."


def outcome(goal: ObjectiveValue) -> str:
    return f"{_name(goal)} = {amount(goal.value or 0.0, goal.unit)}"


def _name(goal: ObjectiveValue) -> str:
    return goal.name.replace("_", " ")


def _differ(first: float, second: float) -> bool:
    """Whether the values differ by more than the solver's tolerances explain."""
    return abs(first - second) > min(1e-6 * max(abs(first), abs(second)), LARGEST_NOISE) + 1e-9


def explanation(answer: Answer) -> list[str]:
    """The sentences that follow the headline."""
    sentences = []
    if answer.conflict:
        sentences.append(f"These cannot all hold: {places(answer.conflict)}.")
    if answer.smallest_change:
        sentences.append(smallest_change(answer.smallest_change))
    if answer.ray:
        variables = shortened([place.where for place in answer.ray], 8)
        sentences.append(
            f"Nothing limits {variables}. A rule may be missing or the wrong way round."
        )
    if answer.status == "size_limit":
        sentences.append(SOLVERS[answer.solver].size_limit_advice)
    return [*sentences, *answer.notes]


def failure(answer: Answer) -> list[str]:
    """The script's error, if it had one."""
    if answer.failure is None:
        return []
    when = "The script fails" if answer.status == "error" else "After solving, the script fails"
    return [f"{when} with {answer.failure.message.rstrip('.')}."]


def what_if(answer: Answer, baseline: Answer) -> str:
    """Compares the answer to a what-if with the answer to the problem as written."""
    names = [[goal.name for goal in each.objectives] for each in (answer, baseline)]
    if answer.objective is None or baseline.objective is None or names[0] != names[1]:
        return f"Without the change: {headline(baseline)}"
    caveat = " Not both are proved optimal." * ({answer.status, baseline.status} != {"optimal"})
    goals = [*zip(answer.objectives, baseline.objectives, strict=True)]
    changes = [_change(now.value or 0.0, before.value or 0.0, now.unit) for now, before in goals]
    if not any(changes):
        return f"That is the same as with the problem as written.{caveat}"
    if len(goals) == 1:
        return f"That is {changes[0]} of the problem as written.{caveat}"
    text = (
        f"{_name(goal)} is {change or 'the same'}"
        for goal, change in zip(answer.objectives, changes, strict=True)
    )
    return f"Against the problem as written: {'; '.join(text)}.{caveat}"


def _change(now: float, before: float, unit: str) -> str:
    if not _differ(now, before):
        return ""
    share = f" ({percentage(abs(now / before - 1))})" if before else ""
    size = f"{amount(abs(now - before), unit)}{share} {'more' if now > before else 'less'}"
    return f"{size} than the {amount(before, unit)}"


def plan_check(answer: Answer, own: FeasibilityReport) -> str:
    """Says whether the user's own plan is feasible, and how it compares with the best."""
    if own.breaches:
        count = len(by_source(breach.place for breach in own.breaches))
        sentence = f"Your plan breaks {count} rule{'s' * (count > 1)}."
    elif own.objective is None:
        sentence = "Your plan breaks no rule." if own.decided else "Your plan could not be judged."
    else:
        goals = zip(answer.objectives, own.objectives, strict=True)
        text = [_against_best(goal, value, len(own.objectives) > 1) for goal, value in goals]
        sentence = f"Your plan meets every rule and comes to {'; '.join(text)}."
    if own.completed:
        sentence += f" It leaves out {listing(own.completed)}, which the solver chose to suit it."
    return sentence


def _against_best(best: ObjectiveValue, value: float, is_one_of_several: bool) -> str:
    text = f"{_name(best)} = " * is_one_of_several + amount(value, best.unit)
    if best.value is None or not _differ(value, best.value):
        return text
    if is_one_of_several:
        return f"{text}, where the best plan has {amount(best.value, best.unit)}"
    return f"{text}, {amount(abs(value - best.value), best.unit)} from the best"


def broken_rules(own: FeasibilityReport) -> list[tuple[RowSource, str]]:
    """For each block that the user's plan breaks, which rows and by how much."""
    groups: dict[str, list[Breach]] = {}
    for breach in own.breaches:
        groups.setdefault(source_of(breach.place), []).append(breach)

    def described(breach: Breach) -> str:
        return f"{details([breach.place])}: {overshoot(breach)}".removeprefix(": ")

    return [
        (each[0].place, shortened([*map(described, each)], separator="; "))
        for each in groups.values()
    ]


def progress_line(progress: Progress) -> str:
    if progress.stage != "solving":
        return {"building": "Building the model", "explaining": "Explaining"}[progress.stage]
    parts = [f"Solving, {progress.seconds:.0f} s"]
    if progress.objective is not None:
        parts.append(f"best {figure(progress.objective)}")
    if progress.gap is not None:
        parts.append(f"gap {percentage(progress.gap)}")
    return ", ".join(parts)


def amount(value: float, unit: str) -> str:
    if unit in ("percent", "%"):
        return f"{figure(value)}%"
    if unit.startswith(("$", "€", "£", "¥", "₹")):
        return f"{'-' * (value < 0)}{unit[0]}{figure(abs(value))}{unit[1:]}"
    return f"{figure(value)} {unit_words(unit, value)}".strip()


def percentage(fraction: float) -> str:
    return f"{fraction * 100:.2g}%" if abs(fraction) < 0.1 else f"{fraction:,.0%}"


def source_of(part: RowSource | Tightness) -> str:
    """The id of the row's block, or its line where it has no block."""
    return part.anchor or (f"line {part.line}" if part.line else "a row that was not traced")


def by_source(parts: Iterable[RowSource]) -> dict[str, list[RowSource]]:
    groups: dict[str, list[RowSource]] = {}
    for part in parts:
        groups.setdefault(source_of(part), []).append(part)
    return groups


def details(parts: Sequence[RowSource]) -> str:
    """Which rows and bounds of one block: "day 6, early; day 7, early"."""
    texts = dict.fromkeys(f"{part.where} {part.bound}".strip() for part in parts)
    return shortened([*filter(None, texts)], separator="; ")


def places(parts: Iterable[RowSource]) -> str:
    """Lists rows by block: "cover (day 6) and available (staff[6] at most 8)"."""
    return listing(
        [
            f"{source} ({which})" if (which := details(group)) else source
            for source, group in by_source(parts).items()
        ]
    )


def smallest_change(breaches: Sequence[Breach]) -> str:
    changes = [
        f"let {places([breach.place])} go {overshoot(breach)}"
        for breach in breaches
        if breach.amount
    ]
    return f"The smallest change that allows a plan: {shortened(changes, separator='; ')}."


def overshoot(breach: Breach) -> str:
    if breach.amount is None:
        return "broken"
    side = "over" if breach.amount > 0 else "under"
    return f"{amount(abs(breach.amount), breach.place.unit)} {side}"


def hint(tightness: Tightness, unit: str = "") -> str:
    """A few words on a constraint's slack and shadow price. `unit` is the objective's."""
    rows = tightness.rows
    limits = [row for row in rows if not row.equation]
    if len(rows) == 1:
        return slack(rows[0], unit)
    binding = sum(not row.slack for row in limits)
    if limits and not binding:
        return f"{slack(min(limits, key=lambda row: row.slack))} or more"
    state = "met exactly"
    if limits:
        state = f"binding for {'all' if binding == len(limits) else f'{binding} of'} {len(limits)}"
    most_valuable = max(limits or rows, key=lambda row: abs(row.shadow_price or 0.0))
    if not most_valuable.shadow_price:
        return state
    worth = amount(abs(most_valuable.shadow_price), unit)
    return f"{state}, worth up to {worth} {_per(most_valuable)}"


def slack(row: Slack, unit: str = "") -> str:
    """A few words on one row's slack and shadow price. `unit` is the objective's."""
    if row.slack:
        return f"slack {amount(row.slack, row.unit)}"
    if not row.shadow_price:
        return "met exactly" if row.equation else "binding"
    if row.equation:
        sign = "+" if row.shadow_price > 0 else ""
        return f"met exactly, {sign}{amount(row.shadow_price, unit)} {_per(row)} more"
    return f"binding, worth {amount(row.shadow_price, unit)} {_per(row)}"


def _per(row: Slack) -> str:
    return f"per {singular(row.unit) or 'unit'}"


def tightest(tightness: Tightness, unit: str = "", most: int = 8) -> list[str]:
    """A line for each of the rows that matter most, for a hover."""
    rows = sorted(tightness.rows, key=lambda row: (row.slack, -abs(row.shadow_price or 0.0)))
    lines = [f"{row.where}: {slack(row, unit)}".removeprefix(": ") for row in rows[:most]]
    return lines + [f"and {len(rows) - most:,} more"] * (len(rows) > most)
