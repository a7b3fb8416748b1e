import ast
import re
from pathlib import Path
from typing import get_args

import pytest
from optmd.findings import CODES
from optmd.link.anchors import State
from optmd.solver.answer import Status

ROOT = Path(__file__).parents[1]
# An anchor's state, or a solve's status, may have the name of the finding that reports it.
NAMESAKES = {*get_args(State), *get_args(Status)}


def codes_listed(node):
    """The codes that a tuple, list, set, dict, `a | b` pattern or string of names has together."""
    match node:
        case ast.Tuple(items) | ast.List(items) | ast.Set(items) | ast.Dict(items):
            names = {item.value for item in items if isinstance(item, ast.Constant)}
            return names & CODES.keys() - NAMESAKES and names & CODES.keys()
        case ast.Compare(ast.Attribute(attr="code"), [ast.In() | ast.NotIn()], [items]):
            return constants_in(items)
        case ast.MatchOr():
            return constants_in(node)
        case ast.BoolOp(values=tests):
            return {
                code
                for each in tests
                if isinstance(each, ast.Compare)
                for code in compared_with_code(each)
            }
        case ast.Constant(str(text)) if CODES.keys() >= set(text.split()):
            return set(text.split())
    return set()


def constants_in(node):
    return {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)} & CODES.keys()


def compared_with_code(comparison):
    return constants_in(comparison) if ast.unparse(comparison.left).endswith("code") else set()


def lines_with_lists(source):
    return {node.lineno for node in ast.walk(ast.parse(source)) if len(codes_listed(node)) > 1}


@pytest.mark.parametrize(
    "source",
    [
        'FAULTS = ("bad-cell", "duplicate-row")',
        'FAULTS = "bad-cell duplicate-row".split()',
        'TITLES = {"no-script": 1, "old-format": 2}',
        'f.code in {"unverified", "unreadable"}',
        'f.code == "bad-cell" or f.code == "duplicate-row"',
        'match f.code:\n case "bad-cell" | "duplicate-row": pass',
    ],
)
def test_a_list_of_codes_is_seen_in_each_form(source):
    assert lines_with_lists(source)


def test_the_server_lists_codes_only_in_the_registry():
    server = ROOT / "server" / "optmd"
    assert not [
        f"{path.relative_to(server)}:{line}"
        for path in server.rglob("*.py")
        if path != server / "findings.py"
        for line in lines_with_lists(path.read_text("utf-8"))
    ], "Name the group in findings.py."


def test_the_client_names_no_code():
    sources = list((ROOT / "client" / "src").rglob("*.ts"))
    words = {word for path in sources for word in re.findall(r"[\w-]+", path.read_text("utf-8"))}
    assert sources
    assert not words & CODES.keys() - NAMESAKES
