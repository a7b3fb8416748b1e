import re
import runpy
from pathlib import Path

import optmd
from optmd.checks.catalogue import pages
from optmd.findings import CODES

ROOT = Path(__file__).parents[2]
REPORTED = re.compile(r'(?:Finding|Irregularity|\.report)\(\s*"([a-z-]+)",')


def test_every_code_has_a_page_headed_by_it():
    sources = Path(optmd.__file__).parent.rglob("*.py")
    codes = {code for path in sources for code in REPORTED.findall(path.read_text("utf-8"))}
    assert "wrong-direction" in codes
    assert codes <= CODES.keys() == pages().keys()
    for code, path in pages().items():
        assert path.read_text("utf-8").startswith(f"# {code}\n")


def test_the_manual_has_the_current_index_and_pages():
    script = runpy.run_path(str(ROOT / "docs" / "update_findings.py"))
    assert script["MANUAL"].read_text("utf-8") == script["current"](), "Run docs/update_findings.py"


def test_the_manuals_index_lists_each_code_once_under_its_kind():
    manual = (ROOT / "docs" / "findings.md").read_text("utf-8")
    listed = [
        (code, kind.lower())
        for kind, row in re.findall(r"^\| (Exact|Guess) \|(.*)$", manual, re.MULTILINE)
        for code in re.findall(r"\[([a-z-]+)\]\(#\1\)", row)
    ]
    assert sorted(listed) == sorted((name, code.kind) for name, code in CODES.items())
