"""Findings in the forms that code review tools show: SARIF and GitHub's workflow commands."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from optmd.checks.catalogue import pages
from optmd.checks.finding import Finding
from optmd.cli.report import Place, Report, say
from optmd.text import fold

SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def _level(finding: Finding, strict: bool) -> str | None:
    """None for what only informs."""
    if finding.serious:
        return finding.severity
    return "warning" if strict and finding.code in ("unverified", "unreadable") else None


def _relative(place: Place, report: Report) -> str:
    """GitHub looks for a file from the repository's root, wherever the command ran."""
    return Path(os.path.relpath(place.path.resolve(), report.opened.root)).as_posix()


def print_for_github(report: Report, strict: bool) -> None:
    def escaped(text: str, special: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in f"%\r\n{special}" else c for c in text)

    for finding in report.findings:
        for place in report.places(finding):
            file = escaped(_relative(place, report), ":,")
            where = f"file={file},line={place.line},col={place.column}"
            level = _level(finding, strict) or "notice"
            say(f"::{level} {where},title=optmd {finding.code}::{escaped(finding.message)}")


def _rule(code: str, page: str) -> dict[str, Any]:
    summary = fold(page.split("\n\n")[1])
    return {
        "id": code,
        "shortDescription": {"text": summary.partition(". ")[0]},
        "fullDescription": {"text": summary},
        "help": {"text": page, "markdown": page},
    }


def sarif(reports: Sequence[Report], strict: bool) -> dict[str, Any]:
    def location(place: Place, report: Report) -> dict[str, Any]:
        region = {"startLine": place.line, "startColumn": place.column}
        return {
            "physicalLocation": {
                "artifactLocation": {"uri": quote(_relative(place, report))},
                "region": region,
            }
        }

    results = [
        {
            "ruleId": finding.code,
            "level": _level(finding, strict) or "note",
            "message": {"text": finding.message},
            "locations": [location(report.places(finding)[0], report)],
            "relatedLocations": [location(place, report) for place in report.places(finding)[1:]],
        }
        for report in reports
        for finding in report.findings
    ]
    rules = [
        _rule(code, page.read_text(encoding="utf-8"))
        for code, page in pages().items()
        if any(result["ruleId"] == code for result in results)
    ]
    run = {"tool": {"driver": {"name": "optmd", "rules": rules}}, "columnKind": "unicodeCodePoints"}
    return {"$schema": SARIF_SCHEMA, "version": "2.1.0", "runs": [{**run, "results": results}]}
