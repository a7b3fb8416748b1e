"""The one entrance to optmd for its fronts, which import nothing else of it.

On disk: `check`, `explain`, `sync`, `fix`, `verify`, `accept`, `remove`, `link` and `solve` take a
path, do the job, and give a `Report`. They print nothing: messages go where the `Settings` say.

In an editor: a `Workspace` follows the buffers and gives a `View` of either file of a pair, which
the other functions of `editor/` take. A `Job` does slow work, and gives a `Proposal` to deliver.

A module is imported when one of its names is first used, so a command loads only what it needs.
"""

# ruff: noqa: F401
# mypy: implicit-reexport

from importlib import import_module
from typing import TYPE_CHECKING

_NAMES_BY_MODULE = {
    "actions.editing.proposal": "FOLLOWED Proposal",
    "actions.solving": "SolveRequest",
    "api.analysis": "Analysis",
    "api.changing": "accept fix link remove sync verify",
    "api.doctor": "describe_llm describe_solver",
    "api.editor.chat": "editor_llm",
    "api.editor.completion": "suggestions_at",
    "api.editor.hints": "hints_in",
    "api.editor.hover": "hover_at",
    "api.editor.menu": """accept_reworded accepted_between menu_at next_step offer_named
        prepare_repairs""",
    "api.editor.notices": "Notice joined_notes spaced",
    "api.editor.offers": "ASK_FOR_HINT Offer",
    "api.editor.overview": "overview",
    "api.editor.plans": "Plan solve_on_screen",
    "api.editor.view": "View",
    "api.editor.workspace": "Workspace",
    "api.files": "Document NewText PairFiles",
    "api.inspecting": "check deepen explain find_problems",
    "api.job": "Job",
    "api.plan_text": "describe_plan",
    "api.report": "FileLocation Report error_as_json",
    "api.settings": "Settings",
    "api.solving": "SolveReport solve",
    "checks.catalogue": "pages",
    "checks.finding": "Finding",
    "data.disclosure": "SHARE_SAMPLES",
    "errors": "OptmdError",
    "limits": "SOLVE_SECONDS",
    "llm.interface": "LlmError",
    "solver.tables": "PlanTable",
    "text": "Span",
    "workspace.pairs": "root_for",
}

if TYPE_CHECKING:
    from optmd.actions.editing.proposal import FOLLOWED, Proposal
    from optmd.actions.solving import SolveRequest
    from optmd.api.analysis import Analysis
    from optmd.api.changing import accept, fix, link, remove, sync, verify
    from optmd.api.doctor import describe_llm, describe_solver
    from optmd.api.editor.chat import editor_llm
    from optmd.api.editor.completion import suggestions_at
    from optmd.api.editor.hints import hints_in
    from optmd.api.editor.hover import hover_at
    from optmd.api.editor.menu import (
        accept_reworded,
        accepted_between,
        menu_at,
        next_step,
        offer_named,
        prepare_repairs,
    )
    from optmd.api.editor.notices import Notice, joined_notes, spaced
    from optmd.api.editor.offers import ASK_FOR_HINT, Offer
    from optmd.api.editor.overview import overview
    from optmd.api.editor.plans import Plan, solve_on_screen
    from optmd.api.editor.view import View
    from optmd.api.editor.workspace import Workspace
    from optmd.api.files import Document, NewText, PairFiles
    from optmd.api.inspecting import check, deepen, explain, find_problems
    from optmd.api.job import Job
    from optmd.api.plan_text import describe_plan
    from optmd.api.report import FileLocation, Report, error_as_json
    from optmd.api.settings import Settings
    from optmd.api.solving import SolveReport, solve
    from optmd.checks.catalogue import pages
    from optmd.checks.finding import Finding
    from optmd.data.disclosure import SHARE_SAMPLES
    from optmd.errors import OptmdError
    from optmd.limits import SOLVE_SECONDS
    from optmd.llm.interface import LlmError
    from optmd.solver.tables import PlanTable
    from optmd.text import Span
    from optmd.workspace.pairs import root_for
else:

    def __getattr__(name):
        for module, names in _NAMES_BY_MODULE.items():
            if name in names.split():
                return getattr(import_module(f"optmd.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
