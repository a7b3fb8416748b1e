"""Any server that speaks OpenAI's Chat Completions."""

import asyncio
import json
import os
import re
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from optmd.llm.interface import LlmError, Reply, Request, TooLong
from optmd.llm.replies import TOO_LONG, answer_in
from optmd.text import fold

if TYPE_CHECKING:
    import openai

# A reasoning model may think for minutes before its first byte.
TIMEOUT_SECONDS = 900.0
CONNECT_SECONDS = 10.0
RETRIES = 3
CONCURRENT_CALLS = 8

# Each optional argument, and how a server that rejects it names it.
_OPTIONS = {
    "response_format": re.compile(r"response.format|json.schema|structured output|grammar", re.I),
    "temperature": re.compile("temperature", re.I),
    "max_tokens": re.compile("max_tokens", re.I),
}
_ADDRESS = re.compile(r"https?://([^\s/@]+@)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[^\s?]*)?", re.I)


def _reason(error: "openai.APIStatusError") -> str:
    """The SDK's own message leaves out a reason that is not laid out as OpenAI's are."""
    body = error.body
    return str((body.get("message", body) if isinstance(body, dict) else body) or "")


class RemoteLlm:
    small = False

    def __init__(self, name: str, timeout: float = TIMEOUT_SECONDS) -> None:
        self.name = name
        self.endpoint = os.environ.get("OPENAI_BASE_URL", "").strip() or "https://api.openai.com/v1"
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._timeout = timeout
        self._rejected: set[str] = set()
        # A semaphore serves one event loop, and a command runs a new one for each file.
        self._slots = WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore]()

    async def complete(self, request: Request) -> Reply:
        self._check_settings()
        # Importing the SDK takes a second, in which the editor must still be answered.
        try:
            client = await asyncio.to_thread(self._connect)
        except ImportError as error:
            raise LlmError(f"Cannot connect through the proxy that is set: {error}") from None
        loop = asyncio.get_running_loop()
        async with self._slots.setdefault(loop, asyncio.Semaphore(CONCURRENT_CALLS)), client:
            return self._reply(await self._send(client, request), request)

    def _check_settings(self) -> None:
        if not _ADDRESS.fullmatch(self.endpoint):
            raise LlmError(
                "OPENAI_BASE_URL must be an address like http://localhost:11434/v1 or "
                "https://NAME.openai.azure.com/openai/v1, with no `?`."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise LlmError("OPENAI_API_KEY holds characters that no key has. Copy it again.")
        if not self._key and self._host == "api.openai.com":
            raise LlmError("Set OPENAI_API_KEY, or point OPENAI_BASE_URL at a server of your own.")

    @property
    def _host(self) -> str:
        """The endpoint as messages name it: the rest of an address may hold a secret."""
        return urlsplit(self.endpoint).netloc.rpartition("@")[2]

    def _connect(self) -> "openai.AsyncOpenAI":
        import openai

        return openai.AsyncOpenAI(
            base_url=self.endpoint,
            api_key=self._key or "unused",  # The SDK insists on one.
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
            max_retries=RETRIES,
        )

    async def _send(self, client: "openai.AsyncOpenAI", request: Request) -> Any:
        import openai

        while True:
            arguments = self._arguments(request)
            try:
                # One deadline over all the SDK's retries, so that a hang is waited for once.
                async with asyncio.timeout(self._timeout):
                    return await client.chat.completions.create(**arguments)
            except TimeoutError:
                raise LlmError(
                    f"{self._host} did not answer within {self._timeout:g} s. Try again, or "
                    "choose another LLM."
                ) from None
            except openai.APIStatusError as error:
                rejected = {
                    option
                    for option, wording in _OPTIONS.items()
                    if option in arguments and wording.search(_reason(error))
                }
                refused = error.status_code in (400, 422, 500, 501)
                if not (refused and rejected) or TOO_LONG.search(_reason(error)):
                    raise self._explain(error) from None
                self._rejected |= rejected
            except openai.APIConnectionError:
                raise LlmError(
                    f"Cannot reach {self._host}. Check that the server is running, and that "
                    "OPENAI_BASE_URL names it."
                ) from None
            except ValueError:
                raise self._not_a_chat_server() from None

    def _arguments(self, request: Request) -> dict[str, Any]:
        messages = [message._asdict() for message in request.messages]
        options: dict[str, Any] = {"temperature": 0}
        if request.max_tokens:
            options["max_tokens"] = request.max_tokens
        if request.schema and "response_format" in self._rejected:
            schema = json.dumps(request.schema)
            messages[-1]["content"] += f"\n\nReply with JSON alone, in this schema: {schema}"
        elif request.schema:
            options["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": request.schema},
            }
        accepted = {name: value for name, value in options.items() if name not in self._rejected}
        return {"model": self.name, "messages": messages, **accepted}

    def _explain(self, error: "openai.APIStatusError") -> LlmError:
        status = error.status_code
        if status in (401, 403):
            # The server's own words are left out: they often repeat part of the key.
            return LlmError(f"{self._host} refused access ({status}). Check OPENAI_API_KEY.")
        answered = f"{self._host} answered {status}: {self._quote(_reason(error))}"
        if status == 413 or (status != 429 and TOO_LONG.search(_reason(error))):
            return TooLong(f"{answered} Choose an LLM with a longer context, or split the problem.")
        if status == 404:
            remedy = f"Check the name `{self.name}`, and OPENAI_BASE_URL, which often ends in /v1."
        elif status == 429:
            remedy = "Wait and try again, or check your quota."
        else:
            remedy = "Try again later, or choose another LLM."
        return LlmError(f"{answered} {remedy}")

    def _reply(self, completion: Any, request: Request) -> Reply:
        if error := getattr(completion, "error", None):
            said = self._quote(error.get("message", error) if isinstance(error, dict) else error)
            raise LlmError(f"{self._host} answered: {said} Try again later, or choose another LLM.")
        try:
            choice = completion.choices[0]
            text, refusal = choice.message.content or "", choice.message.refusal
        except (AttributeError, IndexError, TypeError):
            raise self._not_a_chat_server() from None
        if not isinstance(text, str):
            raise self._not_a_chat_server()
        if refusal or choice.finish_reason == "content_filter":
            reason = self._quote(refusal or "its content filter stopped the reply")
            raise LlmError(f"{self.name} refused: {reason} Reword the text, or choose another LLM.")
        if choice.finish_reason == "length":
            raise TooLong(
                f"{self.name}'s reply was cut short. Raise the server's limit on tokens, or split "
                "the problem."
            )
        read = getattr(completion.usage, "prompt_tokens", 0) or 0
        # Ollama drops what does not fit and answers all the same. A word is at least a token.
        if 0 < read < 0.9 * sum(len(message.content.split()) for message in request.messages):
            raise TooLong(
                f"{self._host} read only {read:,} tokens of the request. Give the LLM a longer "
                "context; for Ollama, set OLLAMA_CONTEXT_LENGTH to 16384 or more."
            )
        return Reply(
            answer_in(text, wants_json=request.schema is not None),
            read,
            getattr(completion.usage, "completion_tokens", 0) or 0,
        )

    def _not_a_chat_server(self) -> LlmError:
        return LlmError(f"{self._host} sent no chat completion. Check OPENAI_BASE_URL.")

    def _quote(self, said: object) -> str:
        words = str(said or "no reason given")
        if self._key:
            words = words.replace(self._key, "***")
        return fold(words)[:300].rstrip(".") + "."
