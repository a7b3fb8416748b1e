"""Imports go one way: down the layers, and never in a circle. Those inside functions count."""

import ast
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import optmd
import pytest

PACKAGE = Path(optmd.__file__).parent
LAYERS = [
    ("caching", "errors", "findings", "limits", "text"),
    ("algebra",),
    ("language",),
    ("explain", "problem"),
    ("data", "script"),
    ("link",),
    ("checks",),
    ("llm", "solver"),
    ("drafting", "workspace"),
    ("baseline",),
    ("actions",),
    ("lsp",),
    ("cli",),
    ("__init__", "__main__"),
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}
MODULES = {
    path.relative_to(PACKAGE).with_suffix("").as_posix(): path for path in PACKAGE.rglob("*.py")
}


@cache
def names_imported_by(module):
    names = []
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import, which these tests cannot see"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return [name.split(".") for name in names]


def imports():
    """Each module with each that it imports, as in ("link/join", "script/document")."""
    for module in MODULES:
        for top, *parts in names_imported_by(module):
            if top == "optmd":
                whole, parent = "/".join(parts), parts[:-1]
                choices = whole, f"{whole}/__init__", "/".join(parent)
                found = (choice for choice in choices if choice in MODULES)
                yield module, next(found, "/".join([*parent, "__init__"]))


def folder_of(module):
    """A file at the top stands for itself."""
    return module.rpartition("/")[0] or module


def test_every_folder_has_a_layer():
    assert {module.split("/")[0] for module in MODULES} == RANK.keys()


def test_imports_go_down_the_layers():
    for module, imported in imports():
        own, other = module.split("/")[0], imported.split("/")[0]
        assert own == other or RANK[other] < RANK[own], f"{module} imports {imported}"


@pytest.mark.parametrize("unit", [str, folder_of], ids=["modules", "folders"])
def test_there_is_no_circle(unit):
    graph = defaultdict(set)
    for module, imported in imports():
        graph[unit(module)] |= {unit(imported)} - {unit(module)}
    # A circle raises CycleError, which names its members.
    assert set(TopologicalSorter(graph).static_order()) >= graph.keys()


@pytest.mark.parametrize("folder", ["drafting/local/", "baseline/"])
def test_only_the_choice_of_method_depends_on(folder):
    users = {module for module, imported in imports() if imported.startswith(folder)}
    assert {user for user in users if not user.startswith(folder)} == {"actions/loop/methods"}


def test_the_solvers_child_imports_nothing_else_of_optmd():
    used = {imported for module, imported in imports() if module.startswith("solver/child/")}
    assert used and all(imported.startswith("solver/child/") for imported in used)


def test_only_one_folder_imports_gurobipy():
    users = (m for m in MODULES if any(name[0] == "gurobipy" for name in names_imported_by(m)))
    assert set(map(folder_of, users)) == {"solver/child/gurobi"}


def test_a_class_name_has_one_meaning():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py"))
    names = [node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    assert sorted(name for name in set(names) if names.count(name) > 1) == []
