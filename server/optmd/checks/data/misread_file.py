"""A file is saved in a way that the script's loading call does not read rightly."""

from collections.abc import Iterator

from optmd.checks.data.data_files import about_file
from optmd.checks.finding import Finding
from optmd.language.lists import listing
from optmd.link.anchors import Pair
from optmd.link.loads import all_uses
from optmd.link.reloading import reloading


def check_pair(pair: Pair) -> Iterator[Finding]:
    for loading, use in {use.loading: use for use in reversed(all_uses(pair))}.items():
        if better := reloading(pair, loading):
            remedy = (
                "Sync updates the call, with no LLM."
                if better.is_certain
                else "Move the unit to the heading, and check that the numbers are in the old unit."
            )
            message = (
                f"{loading.path} has {listing(better.causes)}, so the script misreads it. {remedy}"
            )
            finding = Finding("misread-file", "error", message, script_span=better.edit.span)
            yield about_file(pair, use, finding)
