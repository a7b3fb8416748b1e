"""The LLM, the paths and the settings that an action runs with."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from optmd.llm.interface import Llm, LlmError, Reply, Request, Usage

CORRECTION_ROUNDS = 5
DEBUG_TRIES = 3


class MeteredLlm:
    """Wraps an LLM, and counts the calls and tokens that did not come from the cache."""

    def __init__(self, llm: Llm, usage: Usage) -> None:
        self._llm, self._usage = llm, usage
        self.name, self.small = llm.name, llm.small

    async def complete(self, request: Request) -> Reply:
        reply = await self._llm.complete(request)
        # An editor tells which LLM it has only by answering.
        self.name = self._llm.name
        if not reply.cached:
            self._usage.calls += 1
            self._usage.input_tokens += reply.input_tokens
            self._usage.output_tokens += reply.output_tokens
        return reply


@dataclass
class Session:
    llm: Llm | None
    problem_path: Path = Path("problem.opt.md")
    script_path: Path = Path("problem_model.py")
    progress: Callable[[str], None] = lambda message: None
    python: str | None = None  # The interpreter for the solver; None for optmd's own.
    method: Literal["optmd", "paper"] = "optmd"
    verifier: Literal["llm", "similarity"] = "llm"
    rounds: int = CORRECTION_ROUNDS  # With 0, the loop verifies and corrects nothing.
    debug_tries: int = DEBUG_TRIES
    rules: bool = True  # Whether the loop applies the rule checks; benchmarks turn them off.
    usage: Usage = field(default_factory=Usage)

    @property
    def gives_verdicts(self) -> bool:
        """Whether the LLM can judge code, and what a change to the text does to a model."""
        return self.method == "optmd" and not (self.llm and self.llm.small)

    @property
    def problem_from_script(self) -> str:
        """The problem's path as the script's header gives it."""
        return Path(os.path.relpath(self.problem_path, self.script_path.parent)).as_posix()

    def need_llm(self) -> Llm:
        """The LLM, with its usage counted. Raises LlmError if none is chosen."""
        if self.llm is None:
            raise LlmError(
                "This needs an LLM, and none is chosen. Choose one with `--llm local` or"
                " `--llm openai:NAME`, with OPTMD_LLM, or in the editor's settings."
            )
        return MeteredLlm(self.llm, self.usage)
