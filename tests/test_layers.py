"""Each layer imports only from those before it."""

import ast
from pathlib import Path

import optmd

PACKAGE = Path(optmd.__file__).parent
LAYERS = [
    ("errors", "findings", "limits", "text"),
    ("algebra",),
    ("problem", "script"),
    ("link",),
    ("checks",),
    ("llm", "solver"),
    ("agents",),
    ("align",),
    ("workspace",),
    ("solving",),
    ("lsp",),
    ("cli",),
    ("__init__", "__main__"),
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}


def imports():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


def test_imports_go_one_way():
    for path, name in imports():
        if name.startswith("optmd."):
            own, other = path.relative_to(PACKAGE).parts[0].removesuffix(".py"), name.split(".")[1]
            assert own == other or RANK[other] < RANK[own], f"{path} imports {name}"


def test_only_the_solvers_child_imports_gurobipy():
    users = {path.parent for path, name in imports() if name.split(".")[0] == "gurobipy"}
    assert users == {PACKAGE / "solver" / "child"}
