"""Writes the index and the pages of findings.md. Run it after changing a code or its page."""

from pathlib import Path
from typing import get_args

from optmd.checks.catalogue import pages
from optmd.findings import CODES, Kind, Topic

MANUAL = Path(__file__).with_name("findings.md")
MARK = "<!-- The rest is written by update_findings.py. -->\n"
TOPICS: dict[Topic, str] = {
    "code": "The code differs from the text, or cannot be used",
    "data": "A data file, or the call that loads it",
    "verdict": "What an LLM or an earlier check found",
    "change": "Changed since it was checked",
    "solver": "What solving found",
    "note": "Notes",
}


def links(kind: Kind, topic: Topic) -> str:
    codes = (name for name, code in CODES.items() if (code.kind, code.topic) == (kind, topic))
    return ", ".join(f"[{name}](#{name})" for name in sorted(codes))


def index() -> str:
    rows = (
        f"| {kind.capitalize()} | {TOPICS[topic]} | {codes} |\n"
        for kind in get_args(Kind)
        for topic in get_args(Topic)
        if (codes := links(kind, topic))
    )
    return "| Kind | Topic | Codes |\n|---|---|---|\n" + "".join(rows)


def current() -> str:
    introduction = MANUAL.read_text("utf-8").partition(MARK)[0]
    sections = "".join(f"\n##{path.read_text('utf-8')}" for path in pages().values())
    return f"{introduction}{MARK}\n## Index\n\n{index()}\n## Codes\n{sections}"


if __name__ == "__main__":
    MANUAL.write_text(current(), "utf-8", newline="\n")
