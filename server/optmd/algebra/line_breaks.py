"""Breaks printed code into lines, in the manner of ruff and black."""

from dataclasses import dataclass

WIDTH = 92  # Leaves room for the indent of `build_model` or `DATA` within 100 columns.
INDENT = "    "


@dataclass(frozen=True)
class Brackets:
    opening: str
    items: "list[Code]"
    closing: str
    comma: bool = True
    packed: bool = False  # Plain data fills its lines; a line for each item would be a long column.


@dataclass(frozen=True)
class Chain:
    """Parts joined by spaces or, only inside brackets, each on a line of its own."""

    parts: "list[Code]"


Code = str | Brackets | Chain | list["Code"]


def flat(code: Code) -> str:
    if isinstance(code, Brackets):
        separator = ", " if code.comma else " "
        return code.opening + separator.join(map(flat, code.items)) + code.closing
    if isinstance(code, Chain):
        return " ".join(map(flat, code.parts))
    return code if isinstance(code, str) else "".join(map(flat, code))


def wrapped(code: Code, indent: str = "") -> str:
    return indent + _fit(code, indent, len(indent), enclosed=False)


def _fit(code: Code, indent: str, column: int, enclosed: bool) -> str:
    """The code broken to fit from `column`. `enclosed` says that it is inside brackets."""
    line = flat(code)
    if isinstance(code, str) or column + len(line) <= WIDTH:
        return line
    if isinstance(code, Chain):
        if not enclosed:
            return _fit(Brackets("(", [code], ")", comma=False), indent, column, enclosed)
        return f"\n{indent}".join(_fit(part, indent, len(indent), True) for part in code.parts)
    if isinstance(code, Brackets):
        inner = indent + INDENT
        comma = "," if code.comma else ""
        lines: list[str] = []
        for item in code.items:
            text = _fit(item, inner, len(inner), True) + comma
            if code.packed and lines and len(lines[-1]) + len(text) < WIDTH:
                lines[-1] += f" {text}"
            else:
                lines.append(inner + text)
        return "\n".join([code.opening, *lines, indent + code.closing])
    text = ""
    for part in code:
        start = len(text.rpartition("\n")[2]) + (0 if "\n" in text else column)
        text += _fit(part, indent, start, enclosed)
    return text
