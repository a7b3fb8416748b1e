"""Findings in the forms that code review tools show: SARIF and GitHub's workflow commands."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from optmd.checks.catalogue import pages
from optmd.checks.finding import Finding
from optmd.cli.report import Place, Report, say


def _level(finding: Finding, strict: bool) -> str | None:
    """None for what only informs."""
    if finding.serious:
        return finding.severity
    return "warning" if strict and finding.code in ("unverified", "unreadable") else None


def _relative(path: Path) -> str:
    return Path(os.path.relpath(path)).as_posix()


def print_for_github(report: Report, strict: bool) -> None:
    def escaped(text: str, special: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in f"%\r\n{special}" else c for c in text)

    for finding in report.findings:
        for place in report.places(finding):
            where = (
                f"file={escaped(_relative(place.path), ':,')},line={place.line},col={place.column}"
            )
            level = _level(finding, strict) or "notice"
            say(f"::{level} {where},title=optmd {finding.code}::{escaped(finding.message)}")


def sarif(reports: Sequence[Report], strict: bool) -> dict[str, Any]:
    def location(place: Place) -> dict[str, Any]:
        region = {"startLine": place.line, "startColumn": place.column}
        return {
            "physicalLocation": {
                "artifactLocation": {"uri": quote(_relative(place.path))},
                "region": region,
            }
        }

    results = [
        {
            "ruleId": finding.code,
            "level": _level(finding, strict) or "note",
            "message": {"text": finding.message},
            "locations": [location(report.places(finding)[0])],
            "relatedLocations": [location(place) for place in report.places(finding)[1:]],
        }
        for report in reports
        for finding in report.findings
    ]
    rules = [
        {"id": code, "help": {"text": page.read_text(encoding="utf-8")}}
        for code, page in pages().items()
        if any(result["ruleId"] == code for result in results)
    ]
    run = {"tool": {"driver": {"name": "optmd", "rules": rules}}, "columnKind": "unicodeCodePoints"}
    return {"version": "2.1.0", "runs": [{**run, "results": results}]}
