"""Strips the reasoning, code fences and chatter that chat LLMs put around an answer."""

import re

from optmd.llm.interface import LlmError

# Some servers put the opening tag in the prompt, so that only the closing one comes back.
_REASONING = re.compile(r"\A.*?(?:</(?:think|thinking|reasoning)>|\[/THINK\])[ \t]*", re.DOTALL)
_UNFINISHED = re.compile(r"\A\s*(?:<(?:think|thinking|reasoning)>|\[THINK\]).*", re.DOTALL)
_FENCED = re.compile(r"^[ \t]*```[\w-]*[ \t]*\r?\n(.*?)\s*```[ \t\r]*$", re.DOTALL | re.MULTILINE)
_JSON_START = re.compile(r'^[ \t]*\{|\{\s*"', re.MULTILINE)
# gpt-oss writes in channels, and a server that does not know its format passes them on.
_CHANNEL = "<|channel|>"
_FINAL = re.compile(
    r"<\|channel\|>final.*?<\|message\|>(.*?)(?:<\|(?:return|end)\|>|\Z)", re.DOTALL
)


def answer_in(text: str, wants_json: bool) -> str:
    """The answer alone, without reasoning, a code fence or chatter around its JSON."""
    text = text.strip()
    # An answer that opens as JSON may quote tags and fences from the user's text.
    if not text.startswith("{"):
        if _CHANNEL in text:
            text = "\n".join(_FINAL.findall(text))
        text = _UNFINISHED.sub("", _REASONING.sub("", text))
        if not wants_json:
            # Lines may stand in several fences, or between them.
            text = _FENCED.sub(r"\1", text)
        elif fenced := _FENCED.findall(text):
            text = fenced[-1]
    if wants_json and (start := _JSON_START.search(text)) and "}" in text:
        text = text[start.start() : text.rindex("}") + 1]
    if not text.strip():
        raise LlmError("The LLM sent an empty reply. Try again, or choose another LLM.")
    return text.strip()
