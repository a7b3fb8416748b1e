"""Copies the pages in server/optmd/checks/pages into findings.md. Run it after changing one."""

from pathlib import Path

from optmd.checks.catalogue import pages

MANUAL = Path(__file__).with_name("findings.md")
MARK = "<!-- The rest is written by update_findings.py. -->\n"


def current() -> str:
    introduction = MANUAL.read_text("utf-8").partition(MARK)[0]
    sections = (f"\n##{path.read_text('utf-8')}" for path in pages().values())
    return introduction + MARK + "".join(sections)


if __name__ == "__main__":
    MANUAL.write_text(current(), "utf-8", newline="\n")
