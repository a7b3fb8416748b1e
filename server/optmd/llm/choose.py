"""Opens the LLM back end that the user names."""

from collections.abc import Callable

from optmd.llm.cache import CachedLlm
from optmd.llm.failures import TERMINAL, SettingNames
from optmd.llm.interface import Llm, LlmError
from optmd.llm.local import DEFAULT_WEIGHTS, LocalLlm
from optmd.llm.remote import RemoteLlm


def open_llm(
    choice: str, progress: Callable[[str], None], setup: SettingNames = TERMINAL
) -> Llm | None:
    """The LLM, which loads and sends nothing until called. `progress` runs on the event loop."""
    backend, _, name = (part.strip() for part in choice.partition(":"))
    match backend.lower(), name:
        case "none", "":
            return None
        case "local", _:
            local = LocalLlm(name or DEFAULT_WEIGHTS, progress)
            return CachedLlm(local, f"{local.source}@{local.revision}")
        case "openai", "":
            raise LlmError("Name the LLM after the colon, as in `openai:gpt-4o`.")
        case "openai", _:
            remote = RemoteLlm(name, progress, setup)
            return CachedLlm(remote, remote.endpoint)
        case "editor", "":
            raise LlmError(
                "The `editor` LLM exists only inside VS Code. Here, choose `local` or "
                "`openai:NAME`."
            )
    raise LlmError(
        f"There is no LLM called `{choice}`. "
        "Choose `local`, `local:REPO_OR_FOLDER`, `openai:NAME` or `none`."
    )
