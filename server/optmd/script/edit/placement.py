"""Where new parameters, blocks and imports go in a script, and the script to start from."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from optmd.script import markers
from optmd.script.document import Block, Script
from optmd.script.edit.blocks import indent_at, insertion, removal
from optmd.script.reader.extents import (
    bodies,
    data_dictionary,
    first_line,
    is_main_guard,
    last_line,
)
from optmd.script.reader.parse import parse_python
from optmd.script.vocabulary import called_name
from optmd.text import Edit, Span

SKELETON = '''\
"""{title}"""
{header}

import gurobipy as gp
from gurobipy import GRB

DATA = {{
}}


def build_model(data=DATA):
    m = gp.Model("{name}")
    return m


if __name__ == "__main__":
    model = build_model()
    model.optimize()
    if model.SolCount:
        try:
            model.printAttr("X")
        except UnicodeDecodeError:  # addVars garbles accented labels in the names that it makes.
            print(model.X)
'''
STANDARD_LIBRARY = ("itertools", "json", "math", "pathlib")
LONE_ALIAS = re.compile(r"""\s*\w+ ?= ?\w+\[["'][^"']*["']\]\s*""")


def new_script(title: str, problem_path: str, newline: str) -> str:
    name = re.sub(r"\W+", "_", problem_path.rpartition("/")[2].split(".")[0], flags=re.ASCII)
    title = re.sub(r'["\\]', "", markers.one_line(title or name))[:88]
    header = markers.header_line(problem_path)
    text = SKELETON.format(
        title=title + "." * title[-1:].isalnum(), header=header, name=name[:200] or "model"
    )
    return text.replace("\n", newline)


@dataclass(frozen=True)
class InsertionPoint:
    offset: int
    indent: str


class Places:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.module = parse_python(script.text)
        self.data = next(
            (
                statement
                for statement in self.module.body
                if data_dictionary(statement)
                and script.lines[first_line(statement)].startswith("DATA")
            ),
            None,
        )
        self.builder = next(
            (
                statement
                for statement in reversed(self.module.body)
                if isinstance(statement, ast.FunctionDef) and statement.name == "build_model"
            ),
            None,
        )

    @property
    def takes_entries(self) -> bool:
        """DATA ends on a line of its own, and `build_model` is handed it as `data`."""
        return (
            self.data is not None
            and self.script.lines[last_line(self.data)].startswith("}")
            and self.builder is not None
            and [argument.arg for argument in self.builder.args.args[:1]] == ["data"]
        )

    def entries(
        self, lines: Sequence[str], names: Sequence[str], before: Block | None = None
    ) -> list[Edit]:
        """Adds entries to DATA, ahead of the given one or else last, and a local name for each."""
        assert self.data and self.builder
        script, dictionary = self.script, data_dictionary(self.data)
        assert dictionary
        end = script.lines.start(last_line(self.data))
        edits, indent = [], "    "
        if dictionary.values and (key := dictionary.keys[-1]):
            indent = indent_at(script, script.lines.start(key.lineno - 1))
            last = dictionary.values[-1]
            after = script.lines.offset_of_byte(last_line(last), last.end_col_offset or 0)
            if not before and "," not in re.sub(r"#.*", "", script.text[after:end]):
                edits.append(Edit(Span(after, after), ","))
        opening = self._after_opening()
        aliases = [f'{name} = data["{name}"]' for name in names]
        theirs = (
            [script.lines.line_of(s.start) for s in script.aliases.get(before.id, ())]
            if before
            else []
        )
        starts = (script.lines.start(n) for n in theirs if LONE_ALIAS.fullmatch(script.lines[n]))
        return [
            *edits,
            insertion(script, before.span.start if before else end, lines, indent),
            insertion(
                script, min(next(starts, opening.offset), opening.offset), aliases, opening.indent
            ),
        ]

    def _after_opening(self) -> InsertionPoint:
        """After the statements that start `build_model`, up to its first block."""
        assert self.builder
        lines = self.script.lines
        inside = (
            b for b in self.script.blocks if b.span.start > lines.start(self.builder.lineno - 1)
        )
        limit = next((lines.line_of(block.span.start) for block in inside), len(lines))
        body = self.builder.body
        opening = [s for s in body if isinstance(s, ast.Assign) and last_line(s) < limit]
        line = last_line(opening[-1]) + 1 if opening else min(first_line(body[0]), limit)
        return InsertionPoint(
            lines.start(line), indent_at(self.script, lines.start(first_line(body[0])))
        )

    def block(self, lines: Sequence[str], before: Block | None) -> Edit:
        """A new block ahead of the given one, or else after all."""
        script = self.script
        if before is not None:
            return insertion(
                script, before.span.start, [*lines, ""], indent_at(script, before.span.start)
            )
        place = self._end()
        # Without a blank line, what follows would become part of the block.
        following = script.lines[script.lines.line_of(place.offset)].strip()
        is_closed = (
            place.offset == len(script.text) or not following or following.startswith("return")
        )
        return insertion(script, place.offset, ["", *lines, *[""] * (not is_closed)], place.indent)

    def _end(self) -> InsertionPoint:
        script = self.script
        blocks = [block for block in script.blocks if not block.is_entry]
        if not blocks and self.builder:
            return self._after_opening()
        if not blocks:
            made = [s for s in self.module.body if called_name(getattr(s, "value", s)) == "Model"]
            return InsertionPoint(
                script.lines.start(last_line(made[0]) + 1) if made else len(script.text), ""
            )
        line = script.lines.line_of(blocks[-1].code_span.start)
        end, body = blocks[-1].span.end, self.module.body
        # Leaves any loop or `if` that the last block stands in.
        while holder := next((s for s in body if first_line(s) <= line <= last_line(s)), None):
            runs_once = isinstance(holder, ast.FunctionDef | ast.With | ast.Try)
            if not (runs_once or is_main_guard(holder)):
                end = max(end, script.lines.start(last_line(holder) + 1))
                return InsertionPoint(
                    end, indent_at(script, script.lines.start(first_line(holder)))
                )
            body = next(bodies(holder))
        return InsertionPoint(end, indent_at(script, blocks[-1].span.start))

    def prologue(self, imports: Sequence[str], setup: Sequence[str]) -> list[Edit]:
        """Imports and module-level lines that the script does not have yet."""
        script, lines = self.script, self.script.lines
        have = {ast.dump(statement) for statement in self.module.body}

        def missing(sources: Sequence[str]) -> list[str]:
            return [
                s for s in dict.fromkeys(sources) if ast.dump(parse_python(s).body[0]) not in have
            ]

        present = [s for s in self.module.body if isinstance(s, ast.Import | ast.ImportFrom)]
        present = [s for s in present if getattr(s, "module", "") != "__future__"]
        if not present:
            return []
        wanted = sorted(missing(imports), key=lambda line: (line.startswith("from"), line))
        standard = [line for line in wanted if line.split()[1] in STANDARD_LIBRARY]
        others = [line for line in wanted if line not in standard]
        top = lines.start(first_line(present[0]))
        edits = []
        if standard:
            gap = [""] * ("gurobipy" in lines[first_line(present[0])])
            edits.append(insertion(script, top, [*standard, *gap], ""))
        if others:
            gurobi = next((s for s in present if "gurobipy" in ast.unparse(s)), present[0])
            edits.append(insertion(script, lines.start(last_line(gurobi) + 1), others, ""))
        if statements := [line for source in missing(setup) for line in source.split("\n")]:
            if self.data:
                edits.append(
                    insertion(script, lines.start(first_line(self.data)), [*statements, ""], "")
                )
            else:
                edits.append(
                    insertion(
                        script, lines.start(last_line(present[-1]) + 1), ["", *statements], ""
                    )
                )
        return edits


def removal_edits(script: Script, block: Block) -> list[Edit]:
    """The block, and for a parameter the line that gives it a local name."""
    edits = [removal(script, block)]
    lines = script.lines
    for line in {lines.line_of(span.start) for span in script.aliases.get(block.id, ())}:
        if LONE_ALIAS.fullmatch(lines[line]):
            edits.append(Edit(Span(lines.start(line), lines.start(line + 1)), ""))
    return edits
