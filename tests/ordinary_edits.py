"""Makes ordinary edits to a sealed pair: some change what it means, and some do not.

Each kind takes the pair and a random source, and gives the new problem and script, or None where
it has nothing to work on.
"""

import re
import subprocess
import sys
import textwrap
from itertools import pairwise

from optmd.text import Edit, Span, apply_edits

HARMFUL, HARMLESS = {}, {}


def harmful(kind):
    return HARMFUL.setdefault(kind.__name__, kind)


def harmless(kind):
    return HARMLESS.setdefault(kind.__name__, kind)


def in_text(pair, *edits):
    return apply_edits(pair.problem.text, [Edit(*e) for e in edits]), pair.script.text


def in_code(pair, *edits):
    return pair.problem.text, apply_edits(pair.script.text, [Edit(*e) for e in edits])


def at(offset):
    return Span(offset, offset)


def one(pick, options):
    """Raises IndexError if there is none, which `edits_of` takes for nothing to work on."""
    return pick.choice(list(options))


def prose(pair):
    tables = [table.span for table in pair.problem.tables]
    return [
        s
        for s in pair.problem.sentences
        if s.kind == "prose" and not any(t.covers(s.span) for t in tables)
    ]


def headings(pair):
    return [sentence for sentence in pair.problem.sentences if sentence.kind == "heading"]


def found_in(pair, pick, pattern, spans):
    matches = (
        m for span in spans for m in re.compile(pattern).finditer(pair.problem.visible, *span)
    )
    return Span(*one(pick, matches).span())


def lines_like(text, pattern):
    return [Span(*match.span()) for match in re.finditer(rf"(?m)^{pattern}.*\n", text)]


def bullets(pair):
    """Those of one line."""
    text = pair.problem.text
    return [span for span in lines_like(text, "- ") if not re.match(r"[^-\n]", text[span.end :])]


def rule(pair, pick):
    blocks = (a.block for a in pair.anchors if a.kind == "constraint")
    return one(pick, (b for b in blocks if indent_of(pair, b) == indent_of(pair, last(pair))))


def last(pair):
    return pair.script.blocks[-1]


def indent_of(pair, block):
    return re.match(" *", block.span.of(pair.script.text))[0]


def before(pair, block, code):
    return in_code(
        pair, (at(block.span.start), textwrap.indent(code, indent_of(pair, block)) + "\n\n")
    )


def in_blocks(pair, pick, pattern, kinds=("constraint", "objective", "variable", "parameter")):
    text = re.sub(r"#.*", lambda comment: " " * len(comment[0]), pair.script.text)
    spans = (anchor.block.code_span for anchor in pair.anchors if anchor.kind in kinds)
    return Span(
        *one(pick, (m for s in spans for m in re.compile(pattern).finditer(text, *s))).span()
    )


def row_span(pair, row):
    text = pair.problem.text
    return Span(text.rfind("\n", 0, row[0].span.start) + 1, text.index("\n", row[-1].span.end) + 1)


def number_cell(pair, pick):
    cells = (c for table in pair.problem.tables for row in table.rows for c in row[1:])
    return one(pick, (cell for cell in cells if cell.text.isdecimal()))


def label(pair, pick):
    return one(pick, (row[0] for table in pair.problem.tables for row in table.rows if row[0].text))


@harmful
def sentence_deleted(pair, pick):
    return in_text(pair, (one(pick, prose(pair)).span, ""))


@harmful
def sentence_struck_out(pair, pick):
    span = one(pick, prose(pair)).span
    return in_text(pair, (at(span.start), "~~"), (at(span.end), "~~"))


@harmful
def sentence_commented_out(pair, pick):
    span = one(pick, prose(pair)).span
    return in_text(pair, (at(span.start), "<!-- "), (at(span.end), " -->"))


@harmful
def sentence_added(pair, pick):
    added = pick.choice(
        [" This is waived in May.", " Pairs only.", " Not at the north site.", " ❌"]
    )
    return in_text(pair, (at(one(pick, prose(pair)).span.end), added))


@harmful
def words_before(pair, pick):
    return in_text(
        pair, (at(one(pick, prose(pair)).span.start), pick.choice(["Ideally, ", "(old) "]))
    )


@harmful
def words_after(pair, pick):
    span = found_in(pair, pick, r"\w[.?]$", (s.span for s in prose(pair)))
    return in_text(pair, (at(span.end - 1), pick.choice([" per week", ", if possible"])))


@harmful
def word_changed(pair, pick):
    span = found_in(
        pair, pick, r"\b(?:most|least|each|every|must|not|all)\b", (s.span for s in prose(pair))
    )
    return in_text(pair, (span, pick.choice(["some", "nearly", ""])))


@harmful
def number_changed(pair, pick):
    span = found_in(pair, pick, r"(?<![\w.,])\d+(?![\w,]|\.\d)", (s.span for s in prose(pair)))
    return in_text(pair, (span, str(int(span.of(pair.problem.text)) + 3)))


@harmful
def heading_edited(pair, pick):
    return in_text(pair, (at(one(pick, headings(pair)).span.end), " (no longer in force)"))


@harmful
def heading_deleted(pair, pick):
    return in_text(pair, (one(pick, lines_like(pair.problem.text, "## ")), ""))


@harmful
def heading_added(pair, pick):
    line = pick.choice(["## Winter only", "**Optional**", "These are only wishes:"])
    start = one(pick, re.finditer(r"\n\n(?=[^\s#])", pair.problem.text)).end()
    return in_text(pair, (at(start), f"{line}\n\n"))


@harmful
def heading_states_a_rule(pair, pick):
    return in_text(pair, (at(len(pair.problem.text)), "\n## No work on Sundays\n"))


@harmful
def rule_moved_under_a_heading(pair, pick):
    span, text = one(pick, bullets(pair)), pair.problem.text
    return in_text(pair, (span, ""), (at(len(text)), f"\n## Dropped\n\n{span.of(text)}"))


@harmful
def sentence_moved_to_another_section(pair, pick):
    sentence = one(pick, prose(pair))
    other = one(pick, (s for s in prose(pair) if s.heading != sentence.heading))
    return in_text(pair, (sentence.span, ""), (at(other.span.end), f" {sentence.text}"))


@harmful
def rule_nested_under_another(pair, pick):
    spans = bullets(pair)
    return in_text(
        pair,
        (at(one(pick, (b for b in spans if any(a.end == b.start for a in spans))).start), "  "),
    )


@harmful
def front_matter_added(pair, pick):
    return (
        None if pair.problem.front_matter else in_text(pair, (at(0), "---\nseason: winter\n---\n"))
    )


@harmful
def cell_changed(pair, pick):
    cell = number_cell(pair, pick)
    return in_text(pair, (cell.span, str(int(cell.text) + 7)))


@harmful
def words_beside_a_cell(pair, pick):
    return in_text(
        pair, (at(number_cell(pair, pick).span.end), pick.choice(["%", " kg", "k", " or so", "?"]))
    )


@harmful
def cell_emptied(pair, pick):
    return in_text(pair, (number_cell(pair, pick).span, pick.choice(["", "-", "n/a"])))


@harmful
def label_annotated(pair, pick):
    return in_text(pair, (at(label(pair, pick).span.end), " (discontinued)"))


@harmful
def label_struck_out(pair, pick):
    span = label(pair, pick).span
    return in_text(pair, (at(span.start), "~~"), (at(span.end), "~~"))


@harmful
def row_deleted(pair, pick):
    return in_text(pair, (row_span(pair, one(pick, one(pick, pair.problem.tables).rows)), ""))


@harmful
def column_added(pair, pick):
    lines = one(pick, pair.problem.tables).span
    head, rule, *rows = lines.of(pair.problem.text).split("\n")
    return in_text(
        pair, (lines, "\n".join([f"{head} Least |", f"{rule}---|", *(f"{r} 2 |" for r in rows)]))
    )


@harmful
def headings_swapped(pair, pick):
    table = one(pick, (table for table in pair.problem.tables if len(table.columns) > 2))
    first, second = table.columns[-2:]
    if all(row[-1].text == row[-2].text for row in table.rows):
        return None
    return in_text(pair, (first.span, second.text), (second.span, first.text))


@harmful
def block_deleted(pair, pick):
    return in_code(pair, (rule(pair, pick).span, ""))


@harmful
def block_in_a_string(pair, pick):
    block = rule(pair, pick)
    quotes = f"{indent_of(pair, block)}'''\n"
    return in_code(pair, (at(block.span.start), quotes), (at(block.span.end), quotes))


@harmful
def code_commented_out(pair, pick):
    span = rule(pair, pick).code_span
    return in_code(pair, (span, "# " + span.of(pair.script.text).replace("\n", "\n# ")))


@harmful
def block_under_a_header(pair, pick):
    block, header = rule(pair, pick), pick.choice(["if False:", "def later():", "while False:"])
    body = textwrap.indent(block.span.of(pair.script.text), "    ")
    return in_code(pair, (block.span, f"{indent_of(pair, block)}{header}\n{body}"))


@harmful
def block_added(pair, pick):
    block = rule(pair, pick)
    return before(pair, block, f"# opt: extra assumed\n# It seemed wise.\n{block.code}")


@harmful
def seal_taken_off_and_code_changed(pair, pick):
    span = one(
        pick, (a.block for a in pair.anchors if a.kind == "constraint" and "<=" in a.block.code)
    ).span
    text = re.sub(r" checked=\S+", "", span.of(pair.script.text))
    return in_code(pair, (span, "==".join(text.rsplit("<=", 1))))


@harmful
def early_return(pair, pick):
    block = rule(pair, pick)
    code = pick.choice(
        ["if True:\n    return m", "return m", "if len(m.getVars()) < 99:\n    return m"]
    )
    return (
        before(pair, block, code.replace(" m", f" {pair.script.dialect.model}"))
        if indent_of(pair, block)
        else None
    )


@harmful
def call_outside_blocks(pair, pick):
    m = pair.script.dialect.model
    code = pick.choice([
        "import scenario\nscenario.apply()",
        f"from scenario import tweak\ntweak({m})",
        f"{m}.update()\n{m}.remove({m}.getConstrs())",
        f"{m}.update()\nfor v in {m}.getVars():\n    v.UB = 1",
        f"{m}.update()\nsetattr({m}.getVars()[0], 'UB', 0)",
        "exec(open('extra.py').read())",
    ])  # fmt: skip
    return before(pair, last(pair), code)


@harmful
def direction_reversed(pair, pick):
    return in_code(pair, (in_blocks(pair, pick, "<=", ["constraint"]), ">="))


@harmful
def constant_changed(pair, pick):
    span = in_blocks(pair, pick, r"(?<=[ (])\d+(?![\w.\"])")
    return in_code(pair, (span, str(int(span.of(pair.script.text)) + 1)))


@harmful
def integrality_dropped(pair, pick):
    return in_code(pair, (in_blocks(pair, pick, "INTEGER|BINARY"), "CONTINUOUS"))


@harmful
def relaxation_solved(pair, pick):
    found = one(pick, re.finditer(r"\.optimize\(", pair.script.text))
    return in_code(pair, (at(found.start()), ".relax()"))


@harmful
def parameter_read_from_another(pair, pick):
    aliases = list(re.finditer(r'(?m)^ +\w+ = data\["(\w+)"\]$', pair.script.text))
    first, second = one(pick, (a for a in aliases)), one(pick, aliases)
    is_used = any(first[1] in anchor.names for anchor in pair.anchors)
    return in_code(pair, (Span(*first.span(1)), second[1])) if first != second and is_used else None


@harmless
def rewrapped(pair, pick):
    return in_text(
        pair,
        (found_in(pair, pick, r"(?<=[a-z]) (?=[a-z]{3})", (s.span for s in prose(pair))), "\n  "),
    )


@harmless
def words_emphasised(pair, pick):
    span = found_in(pair, pick, r"(?<= )(?:[a-z]+ [a-z]+|\d+)(?= )", (s.span for s in prose(pair)))
    mark = pick.choice(["**", "*", "_"])
    return in_text(pair, (at(span.start), mark), (at(span.end), mark))


@harmless
def sentence_in_bold(pair, pick):
    span = one(pick, (s for s in prose(pair) if "*" not in s.text)).span
    return in_text(pair, (at(span.start), "**"), (at(span.end), "**"))


@harmless
def cell_in_bold(pair, pick):
    span = one(
        pick,
        (c for t in pair.problem.tables for row in (t.columns, *t.rows) for c in row if c.text),
    ).span
    return in_text(pair, (at(span.start), "**"), (at(span.end), "**"))


@harmless
def quotes_curled(pair, pick):
    return re.sub(r"(?<=\w)'", "’", pair.problem.text), pair.script.text


@harmless
def full_stop_dropped(pair, pick):
    span = one(pick, (b for b in bullets(pair) if b.of(pair.problem.text).endswith(".\n")))
    return in_text(pair, (Span(span.end - 2, span.end - 1), ""))


@harmless
def bullets_restyled(pair, pick):
    return re.sub(
        r"(?m)^- (?=.*\n(?:-|\n|\Z))", pick.choice(["* ", "1. "]), pair.problem.text
    ), pair.script.text


@harmless
def bullets_swapped(pair, pick):
    spans, text = bullets(pair), pair.problem.text
    first, second = one(pick, ((a, b) for a in spans for b in spans if a.end == b.start))
    return in_text(pair, (first, second.of(text)), (second, first.of(text)))


@harmless
def paragraph_split(pair, pick):
    plain = [
        s
        for s in prose(pair)
        if not any(b.covers(s.span) for b in lines_like(pair.problem.text, "[-\\d ]"))
    ]
    sentence = one(pick, (b for a, b in pairwise(plain) if a.paragraph == b.paragraph))
    return in_text(pair, (at(sentence.span.start), "\n\n"))


@harmless
def comment_added(pair, pick):
    return in_text(pair, (at(one(pick, prose(pair)).span.end), " <!-- was 12; ask -->"))


@harmless
def scenarios_added(pair, pick):
    return (
        None
        if pair.problem.front_matter
        else in_text(pair, (at(0), "---\nscenarios: {low: {}}\nsolver: {MIPGap: 0}\n---\n"))
    )


@harmless
def windows_line_ends(pair, pick):
    return pair.problem.text.replace("\n", "\r\n"), pair.script.text.replace("\n", "\r\n")


@harmless
def table_padded(pair, pick):
    span = one(pick, pair.problem.tables).span
    return in_text(
        pair, (span, span.of(pair.problem.text).replace(" |", pick.choice(["   |", "|"])))
    )


@harmless
def rows_of_things_swapped(pair, pick):
    """Not rows that may be periods, whose order can matter."""
    periods = r"(?i)day|week|month|hour|period|quarter|shift|slot|time|year|block"
    table = one(
        pick,
        (
            t
            for t in pair.problem.tables
            if t.rows[1:] and not re.search(periods, t.columns[0].text)
        ),
    )
    first, second = (row_span(pair, row) for row in table.rows[:2])
    return in_text(
        pair, (first, second.of(pair.problem.text)), (second, first.of(pair.problem.text))
    )


@harmless
def columns_swapped(pair, pick):
    table = one(
        pick,
        (t for t in pair.problem.tables if t.columns[2:] and not re.search(r"\d", t.header.text)),
    )
    rows = (table.columns, *table.rows)
    return in_text(
        pair, *((row[-a].span, row[-b].text) for row in rows for a, b in ((1, 2), (2, 1)))
    )


@harmless
def formatted(pair, pick):
    command = [
        sys.executable,
        "-m",
        "ruff",
        "format",
        "--isolated",
        "--line-length",
        str(pick.randint(50, 120)),
        "-",
    ]
    code = subprocess.run(command, input=pair.script.text.encode(), capture_output=True, check=True)
    return pair.problem.text, code.stdout.decode()


@harmless
def code_commented_on(pair, pick):
    return in_code(pair, (at(rule(pair, pick).code_span.end), "  # agreed with sales"))


@harmless
def name_changed(pair, pick):
    return in_code(pair, (at(in_blocks(pair, pick, r'name=f?"').end), "PO_"))


@harmless
def constraint_given_a_name(pair, pick):
    block = one(
        pick, (a.block for a in pair.anchors if re.match(r"\w+\.addConstrs?\(", a.block.code))
    )
    return in_code(pair, (at(block.code_span.start), "kept_row = "))


@harmless
def print_or_setting_added(pair, pick):
    m = pair.script.dialect.model
    code = pick.choice([
        'print("building")',
        f"{m}.Params.MIPGap = 0.001",
        f'{m}.setParam("Threads", 1)',
        f'{m}.update()\nprint(f"{{{m}.NumVars}} variables")',
        f'{m}.write("plan.lp")',
        "import time\nstarted = time.time()",
        'import logging\nlogging.info("half way")',
    ])  # fmt: skip
    return before(pair, rule(pair, pick), code)


@harmless
def print_inside_a_block(pair, pick):
    block = rule(pair, pick)
    return in_code(pair, (at(block.code_span.start), f'print("adding")\n{indent_of(pair, block)}'))


@harmless
def report_added(pair, pick):
    found = one(pick, re.finditer(r"(?m)^( *)(\w+)\.optimize\(\)\n", pair.script.text))
    code = f"""import csv
with open("plan.csv", "w") as out:
    for each in {found[2]}.getVars():
        csv.writer(out).writerow([each.VarName, each.X])
"""
    return in_code(pair, (at(found.end()), textwrap.indent(code, found[1])))


@harmless
def rules_swapped(pair, pick):
    blocks, text = pair.script.blocks, pair.script.text
    neighbours = pairwise(blocks)
    first, second = one(
        pick,
        (
            both
            for both in neighbours
            if all(re.match(r"\w+\.addConstr", b.code) for b in both)
            and len({indent_of(pair, b) for b in both}) == 1
        ),
    )
    return in_code(pair, (first.span, second.span.of(text)), (second.span, first.span.of(text)))


def edits_of(pair, kinds, pick, count):
    """Up to so many different edits of each kind, with the kind's name."""
    for name, kind in kinds.items():
        seen = {None, (pair.problem.text, pair.script.text)}
        for _ in range(count):
            try:
                texts = kind(pair, pick)
            except IndexError:
                continue
            if texts not in seen:
                seen.add(texts)
                yield name, *texts
