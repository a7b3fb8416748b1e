"""Finds the reason in a server's error, and gives advice that fits it."""

import html
import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from optmd.text import fold

_LONGEST_REASON = 300
_TIMED_OUT = (408, 504, 522, 524)
_MARKUP = re.compile(r"<(?:!doctype|\?xml|html|head|body|title|h1|div|p)\b", re.IGNORECASE)
_TAG = re.compile(r"</?\w+(?:\s[^<>]*)?/?>")
_HEADLINE = re.compile(r"<(title|h1|message)\b[^>]*>(.*?)</\1>", re.IGNORECASE | re.DOTALL)
# How providers word a refusal of a prompt that does not fit.
TOO_LONG = re.compile(
    r"context.(length|window|size)|too many tokens|exceeds? .{0,40}token"
    r"|(?<!took )(?<!taking )(?<!waited )too (long|large)",
    re.IGNORECASE,
)


class SettingNames(NamedTuple):
    """How advice refers to each setting, which differs between the terminal and editors."""

    key: str
    address: str
    name: str


TERMINAL = SettingNames("OPENAI_API_KEY", "OPENAI_BASE_URL", "--llm or OPTMD_LLM")
OTHER_EDITOR = SettingNames(
    "OPENAI_API_KEY in the editor's environment",
    "OPENAI_BASE_URL in the editor's environment",
    "the server's option `llm` or OPTMD_LLM",
)
VS_CODE = SettingNames(
    'the key under "optmd: Choose LLM"',
    'the address under "optmd: Choose LLM"',
    '"optmd: Choose LLM"',
)


def reason_in(body: Any) -> str:
    """Plain words from an error in any layout: JSON, JSON inside JSON, text or a web page."""
    if isinstance(body, str):
        with suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(body), dict | list):
                return reason_in(parsed)
        if page := _MARKUP.search(body):
            headline = _HEADLINE.search(body, page.start())
            title = html.unescape(re.sub("<[^>]*>", " ", headline[2])) if headline else "a web page"
            return fold(f"{body[: page.start()]} {title}")
        # Without a closing tag, "<model>" is more likely a word of the reason.
        return fold(_TAG.sub(" ", body) if "</" in body else body)
    if isinstance(body, list):
        return "; ".join(filter(None, map(reason_in, body)))
    if not isinstance(body, dict):
        return ""
    keys = ("error", "message", "detail", "msg", "metadata", "raw", "loc")
    return ": ".join(dict.fromkeys(filter(None, (reason_in(body.get(key)) for key in keys))))


def quoted(reason: str, *secrets: str) -> str:
    """The reason as one short sentence, with any secret or either end of one blanked out."""
    for secret in filter(None, secrets):
        ends = [secret[:7], secret[-4:]] if len(secret) > 11 else []
        parts = [rf"(?<!\w){re.escape(secret)}(?!\w)"]
        parts += (rf"[\w*.-]*{re.escape(end)}(?:[\w*.-]*[\w*])?" for end in ends)
        reason = re.sub("|".join(parts), "***", reason[: 10 * _LONGEST_REASON])
    return (reason or "no reason given")[:_LONGEST_REASON].rstrip(".") + "."


def is_too_long(status: int, reason: str) -> bool:
    can_be = status not in (401, 402, 429, *_TIMED_OUT)
    return status == 413 or (can_be and bool(TOO_LONG.search(reason)))


def advice(status: int, reason: str, name: str, setup: SettingNames) -> str:
    def says(pattern: str) -> bool:
        return bool(re.search(pattern, reason, re.IGNORECASE))

    other = f"choose another LLM with {setup.name}"
    if is_too_long(status, reason):
        return "Choose an LLM with a longer context, or split the problem."
    if status == 402 or (status in (400, 403, 429) and says("credit|billing|insufficient.quota")):
        return f"Add credit to your account there, or {other}."
    if status == 401 or (status in (400, 403) and says("api.?key")):
        return f"Check {setup.key}."
    if status == 403:
        return f"Ask the provider or your administrator for access, or {other}."
    if status == 407:
        return "Check the user name and password of your proxy."
    if status in (400, 404) and says("not (a chat|.{0,30}chat/completions)"):
        return f"optmd needs an LLM that takes Chat Completions, so {other}."
    if status == 404:
        return (
            f"Check the name `{name}` that you gave with {setup.name}, and {setup.address}."
            " An address often ends in /v1."
        )
    if status == 405 or 300 <= status < 400:
        return f"Check {setup.address}. An address often ends in /v1."
    if status in _TIMED_OUT:
        return f"The server timed out. Try again, or {other}."
    if status == 429:
        return "Wait and try again, or check your quota."
    if says("memory"):
        return f"Free some memory on the server, or choose a smaller LLM with {setup.name}."
    if 400 <= status < 500 and says(
        r"model.{0,40}(id\b|name|not (found|exist))|(invalid|unknown) model"
    ):
        return f"Check the name `{name}`, or {other}."
    if 400 <= status < 500:
        return f"The server does not take this request, so {other}."
    return f"Try again later, or {other}."
