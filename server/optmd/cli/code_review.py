"""Findings in the forms that code review tools show: SARIF and GitHub's workflow commands."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from optmd import api
from optmd.cli.output import say

SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
NOT_CHECKED = "not-checked"
_NOT_CHECKED_PAGE = (
    f"# {NOT_CHECKED}\n\nThe check could not be finished, so findings may be missing."
)


def _relative(path: Path, root: Path) -> str:
    """GitHub looks for a file from the repository's root, wherever the command ran."""
    return Path(os.path.relpath(path.resolve(), root)).as_posix()


def _escaped(text: str, special: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in f"%\r\n{special}" else c for c in text)


def print_for_github(report: api.Report, strict: bool) -> None:
    """One annotation for each finding, since GitHub shows only ten of a level for each step."""
    root = report.files.root
    for finding in report.findings:
        first, *others = report.locations(finding)
        file = _escaped(_relative(first.path, root), ":,")
        where = f"file={file},line={first.line},col={first.column}"
        code = "".join(f"\nCode: {_relative(place.path, root)}:{place.line}" for place in others)
        level = report.level(finding, strict) or "notice"
        say(f"::{level} {where},title=optmd {finding.code}::{_escaped(finding.message + code)}")


def print_failure_for_github(path: Path, message: str) -> None:
    file = _escaped(_relative(path, api.root_for(path)), ":,")
    say(f"::error file={file},title=optmd {NOT_CHECKED}::{_escaped(message)}")


def _rule(code: str, page: str) -> dict[str, Any]:
    summary = " ".join(page.split("\n\n")[1].split())
    return {
        "id": code,
        "shortDescription": {"text": summary.partition(". ")[0]},
        "fullDescription": {"text": summary},
        "help": {"text": page, "markdown": page},
    }


def _location(place: api.FileLocation, root: Path) -> dict[str, Any]:
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(_relative(place.path, root))},
            "region": {"startLine": place.line, "startColumn": place.column},
        }
    }


def _result(finding: api.Finding, report: api.Report, strict: bool) -> dict[str, Any]:
    first, *others = (_location(place, report.files.root) for place in report.locations(finding))
    return {
        "ruleId": finding.code,
        "level": report.level(finding, strict) or "note",
        "message": {"text": finding.message},
        "locations": [first],
        "relatedLocations": others,
    }


def sarif(
    reports: Sequence[api.Report], failures: Mapping[Path, str], strict: bool
) -> dict[str, Any]:
    results = [_result(finding, each, strict) for each in reports for finding in each.findings]
    notifications = [
        {
            "level": "error",
            "message": {"text": message},
            "locations": [_location(api.FileLocation(path), api.root_for(path))],
        }
        for path, message in failures.items()
    ]
    # Many viewers show only the results, and would take a failed run for a clean one.
    results += ({"ruleId": NOT_CHECKED, **notification} for notification in notifications)
    codes = {result["ruleId"] for result in results}
    rules = [
        _rule(code, page.read_text("utf-8")) for code, page in api.pages().items() if code in codes
    ]
    rules += [_rule(NOT_CHECKED, _NOT_CHECKED_PAGE)] if failures else []
    run = {
        "tool": {"driver": {"name": "optmd", "rules": rules}},
        "invocations": [
            {"executionSuccessful": not failures, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return {"$schema": SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}
