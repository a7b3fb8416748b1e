"""How Unicode and LaTeX spell each piece of mathematics."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from optmd.text import fold

# Each form in Unicode, then in LaTeX. `#1`, `#2` and `#3` stand for its parts.
_FORMS = {
    "+": ("#1 + #2", "#1 + #2"),
    "-": ("#1 − #2", "#1 - #2"),
    "*": ("#1·#2", r"#1 \cdot #2"),
    "/": ("#1/#2", r"\frac{#1}{#2}"),
    "%": ("#1 mod #2", r"#1 \bmod #2"),
    "**": ("#1^#2", "{#1}^{#2}"),
    "squared": ("#1²", "{#1}^{2}"),
    "&": ("#1 ∩ #2", r"#1 \cap #2"),
    "|": ("#1 ∪ #2", r"#1 \cup #2"),
    "negate": ("−#1", "-#1"),
    "<=": ("#1 ≤ #2", r"#1 \le #2"),
    ">=": ("#1 ≥ #2", r"#1 \ge #2"),
    "==": ("#1 = #2", "#1 = #2"),
    "<": ("#1 < #2", r"#1 \lt #2"),
    ">": ("#1 > #2", r"#1 \gt #2"),
    "!=": ("#1 ≠ #2", r"#1 \ne #2"),
    "is": ("#1 = #2", "#1 = #2"),
    "is not": ("#1 ≠ #2", r"#1 \ne #2"),
    "in": ("#1 ∈ #2", r"#1 \in #2"),
    "not in": ("#1 ∉ #2", r"#1 \notin #2"),
    "and": (" ∧ ", r" \land "),
    "or": (" ∨ ", r" \lor "),
    "not": ("¬#1", r"\lnot #1"),
    "implies": ("#1 ⇒ #2", r"#1 \;\Rightarrow\; #2"),
    "choice": ("#1 if #2, else #3", r"#1 \text{ if } #2 \text{, else } #3"),
    "tuple": ("(#1)", r"\left(#1\right)"),
    "list": ("[#1]", r"\left[#1\right]"),
    "set": ("{#1}", r"\left\{#1\right\}"),
    "such": ("#1 : #2", "#1 : #2"),
    "maps": ("#1: #2", r"#1\colon #2"),
    "index": ("#1[#2]", "{#1}_{#2}"),
    "member": ("#1.#2", "#1.#2"),
    "sum": ("∑[#1] #2", r"\sum_{#1} #2"),
    "total": ("∑ #1", r"\sum #1"),
    "abs": ("|#1|", r"\left|#1\right|"),
    "len": ("|#1|", r"\left|#1\right|"),
    "sqrt": ("√(#1)", r"\sqrt{#1}"),
    "floor": ("⌊#1⌋", r"\left\lfloor #1\right\rfloor "),
    "ceil": ("⌈#1⌉", r"\left\lceil #1\right\rceil "),
    "min": ("min #1", r"\min\; #1"),
    "max": ("max #1", r"\max\; #1"),
    "for all": ("∀ #1", r"\forall\, #1"),
    "qualified": ("#1   #2", r"#1 \qquad #2"),
    "domain C": ("ℝ", r"\mathbb{R}"),
    "domain I": ("ℤ", r"\mathbb{Z}"),
    "domain B": ("{0, 1}", r"\{0, 1\}"),
    "product": (" × ", r" \times "),
    "comma": (", ", r",\, "),
    "colon": (":", "{:}"),
    "dots": ("…", r"\dots "),
    "infinity": ("∞", r"\infty "),
}
_PART = re.compile(r"#(\d)")
_GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon theta lambda mu pi rho sigma tau phi omega".split(),  # noqa: SIM905
        "αβγδεθλμπρστφω",
        strict=True,
    )
)
_LATEX_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
)


@dataclass(frozen=True)
class Notation:
    """One way to write mathematics: Unicode or LaTeX."""

    forms: Mapping[str, str]
    name: Callable[[str], str]
    word: Callable[[str], str]
    label: Callable[[str], str]
    stack: Callable[[Sequence[str]], str]
    stacks: bool  # Whether fractions and powers leave the line.

    def write(self, form: str, *parts: str) -> str:
        return _PART.sub(lambda slot: parts[int(slot[1]) - 1], self.forms[form])

    def constant(self, value: float | str | None) -> str:
        if isinstance(value, str):
            return self.label(plain(value))
        if value is None:
            return self.word("none")
        return self.write("infinity") if is_unbounded(value) else digits(value)


def is_unbounded(value: float) -> bool:
    """Whether Gurobi takes the value for infinity."""
    return abs(value) >= 1e20


def digits(value: float, grouping: str = "") -> str:
    """The number in full, less the last digits, which hold only floating-point noise."""
    return f"{Decimal(f'{value:.12g}'):{grouping}f}"


def plain(label: str) -> str:
    """A label on one line, without the control characters that KaTeX refuses."""
    return fold("".join(mark if mark.isprintable() else " " for mark in label))


def _latex_text(text: str) -> str:
    return rf"\text{{{text.translate(_LATEX_ESCAPES)}}}"


def _latex_name(name: str) -> str:
    if name in _GREEK:
        return f"\\{name} "
    if re.fullmatch("[A-Za-z]", name):
        return name
    return rf"\textit{{{name.translate(_LATEX_ESCAPES)}}}"


def _latex_stack(lines: Sequence[str]) -> str:
    if len(lines) < 2:
        return "".join(lines)
    return r"\begin{gathered} " + r" \\ ".join(lines) + r" \end{gathered}"


UNICODE = Notation(
    forms={form: spellings[0] for form, spellings in _FORMS.items()},
    name=lambda name: _GREEK.get(name, name),
    word=str,
    label=lambda label: f"‘{label}’",
    stack="\n".join,
    stacks=False,
)
LATEX = Notation(
    forms={form: spellings[1] for form, spellings in _FORMS.items()},
    name=_latex_name,
    word=_latex_text,
    label=_latex_text,
    stack=_latex_stack,
    stacks=True,
)
