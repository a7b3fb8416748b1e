"""The registry of findings: each code's certainty and topic, and the groups that codes form.

No other module keeps a list of codes. To treat several codes alike, name a group here.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Kind = Literal["exact", "guess"]
Topic = Literal[
    "code",  # The code does not say what the text says, or would not run.
    "data",  # To be mended in a data file, or in the call that loads it.
    "verdict",  # What an earlier check found.
    "change",  # Something has changed since it was checked.
    "solver",  # What solving found, which says nothing on whether code and text agree.
    "note",
]


class Code(NamedTuple):
    # An exact finding follows from a seal, Python's rules, the data or the solver.
    # A guess rests on a reading of English or of names.
    kind: Kind
    topic: Topic
    # Whether it may be what the user means, so that a verdict or Accept can overrule it.
    can_be_overruled: bool


def _codes(kind: Kind, topic: Topic, names: str, can_be_overruled: bool = False) -> dict[str, Code]:
    return dict.fromkeys(names.split(), Code(kind, topic, can_be_overruled or kind == "guess"))


CODES: Mapping[str, Code] = {
    **_codes(
        "exact",
        "code",
        """comparison-not-added conflict-markers duplicate-id duplicate-key duplicate-objective
        empty-block missing-data newer-format no-objective no-script not-solved shared-expression
        sum-of-keys syntax-error too-large unrequested-code unusable-file unusable-problem
        used-up-iterator variable-as-condition would-raise""",
    ),
    **_codes(
        "exact",
        "code",
        "constant-row empty-range stray-change unused-index unused-parameter unused-variable",
        can_be_overruled=True,
    ),
    **_codes("exact", "data", "bad-cell duplicate-row labels-differ misread-file", True),
    **_codes("exact", "verdict", "failed-check"),
    **_codes(
        "exact",
        "change",
        "ambiguous-number broken-seal changed-columns missing-block proposed-change stale-passage",
    ),
    **_codes("exact", "solver", "infeasible plan-breaks-rule run-time-error unbounded"),
    **_codes(
        "exact", "note", "assumption not-english old-format reading-data unreadable unverified"
    ),
    # A rule of these may mark one finding as proved, which makes that one exact.
    **_codes(
        "guess",
        "code",
        "big-m may-be-negative missing-row uncovered-text wrap-around wrong-value",
    ),
    **_codes(
        "guess",
        "code",
        """cost-sign missing-constraint missing-parameter missing-term no-effect objective-sense
        short-range strictness stuck-index swapped-keys unit-mismatch untraced-number untraced-value
        whole-numbers wrong-coefficient wrong-direction wrong-label wrong-number wrong-ratio
        wrong-scope wrong-shift wrong-sign wrong-window""",
    ),
    **_codes("guess", "verdict", "counterexample llm-verdict"),
    **_codes("guess", "note", "second-opinion"),
}


def _group(names: str) -> frozenset[str]:
    codes = frozenset(names.split())
    assert codes <= CODES.keys(), codes - CODES.keys()
    return codes


# Of what the script's reader reports, these are errors and the rest are warnings.
READER_ERRORS = _group("duplicate-id duplicate-key duplicate-objective")
# These only inform, unless `check --strict` asks that every block be vouched for.
WARNINGS_WHEN_STRICT = _group("unreadable unverified")

# A data file is absent or malformed.
FILE_FAULTS = _group("bad-cell duplicate-row labels-differ misread-file missing-data")
# A parameter's values are not those of the text.
VALUE_FAULTS = _group("missing-row untraced-value wrong-value")
# Where the passage is a table, these compare the code with its cells.
DIFFERS_FROM_A_TABLE = _group("missing-row wrong-value")
# Where these are proved, their repair only copies a table into the code.
REPAIRED_FROM_A_TABLE = _group("missing-row would-raise wrong-value")
# The script has no code for a sentence.
TEXT_WITHOUT_CODE = _group("missing-block missing-constraint uncovered-text")
UNUSED_SYMBOLS = _group("unused-parameter unused-variable")

# Side effects of another finding, which are hidden where that one is shown.
CAUSED_BY_A_MISSING_BLOCK = _group("missing-constraint unused-parameter")
CAUSED_BY_AN_UNCLEAR_NUMBER_OR_COLUMN = _group("stale-passage wrong-value")

# The remedy to offer, beyond those that follow from a code's kind and topic.
SETTLED_BY_SYNC = _group("no-script old-format")
SETTLED_BY_A_VERDICT = _group("broken-seal stale-passage unreadable")
SETTLED_BY_ACCEPTING = _group("failed-check unrequested-code")
