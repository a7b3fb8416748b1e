"""Imports go one way: down the layers, and never in a circle. Those inside functions count."""

import ast
import re
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from inspect import ismodule
from pathlib import Path

import optmd
import pytest
from optmd import api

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
    ("api",),
    ("lsp",),
    ("cli",),
    ("__init__", "__main__"),
]
FRONTS = ("cli", "lsp")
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
    """A file at the top stands for itself, and so does the entrance, which gathers `api/`."""
    return module if module == "api/__init__" else module.rpartition("/")[0] or module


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


def test_the_fronts_import_only_the_entrance():
    for module, imported in imports():
        front = module.split("/")[0]
        if front in FRONTS and not imported.startswith(f"{front}/"):
            starts_server = (module, imported) == ("cli/app", "lsp/server")
            assert imported == "api/__init__" or starts_server, f"{module} imports {imported}"


def test_the_entrance_offers_what_it_declares_and_the_fronts_use():
    declared = {name[-1] for name in names_imported_by("api/__init__") if name[0] == "optmd"}
    assert declared == set(" ".join(api._NAMES_BY_MODULE.values()).split())
    assert not [name for name in declared if ismodule(getattr(api, name))]
    used = set()
    for module in (module for module in MODULES if module.split("/")[0] in FRONTS):
        used |= {
            name[2]
            for name in names_imported_by(module)
            if name[:2] == ["optmd", "api"] and name[2:]
        }
        used |= set(re.findall(r"\bapi\.(\w+)", MODULES[module].read_text(encoding="utf-8")))
    assert used == declared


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
