"""The back end for any server that speaks OpenAI's Chat Completions."""

import asyncio
import json
import os
import re
import time
from collections.abc import Callable
from contextlib import aclosing
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from optmd.llm.completion import ENDED, FILTERED, OUT_OF_TOKENS, Completion, was_truncated
from optmd.llm.failures import TERMINAL, SettingNames, advice, is_too_long, quoted, reason_in
from optmd.llm.interface import LlmError, Reply, Request, TooLong
from optmd.llm.replies import answer_in

if TYPE_CHECKING:
    import httpx2
    import openai

# A reasoning model may think for minutes before its first byte.
TIMEOUT_SECONDS = 900.0
CONNECT_SECONDS = 10.0
PROGRESS_SECONDS = 2.0
RETRIES = 3
CONCURRENT_CALLS = 8

# Each optional argument, and how a server that rejects it names it.
_OPTIONS = {
    "response_format": re.compile(r"response.format|json.schema|structured output|grammar", re.I),
    "temperature": re.compile("temperature", re.I),
    "max_tokens": re.compile("max_tokens", re.I),
    "stream_options": re.compile(r"stream.options|include.usage", re.I),
    "stream": re.compile(r"\bstream(?:ing|ed)?\b(?!.options)", re.I),
}
_ADDRESS = re.compile(r"https?://([^\s/@]+@)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[^\s?]*)?", re.I)
_OPENAI = re.compile(r"([\w-]+\.)?api\.openai\.com")  # With its regions, such as eu.


class RemoteLlm:
    small = False

    def __init__(
        self,
        name: str,
        progress: Callable[[str], None] = lambda message: None,
        setup: SettingNames = TERMINAL,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        self.name = name
        self.endpoint = os.environ.get("OPENAI_BASE_URL", "").strip() or "https://api.openai.com/v1"
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._progress, self._setup, self._timeout = progress, setup, timeout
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
            return await self._complete_with_fallbacks(client, request)

    def _check_settings(self) -> None:
        setup = self._setup
        if not _ADDRESS.fullmatch(self.endpoint):
            raise LlmError(
                f"Check {setup.address}: it must be an address like http://localhost:11434/v1 or "
                "https://NAME.openai.azure.com/openai/v1, with no `?`."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise LlmError(f"Copy {setup.key} again: it holds characters that no key has.")
        if not self._key and self._is_openai:
            raise LlmError(f"Set {setup.key}, or point {setup.address} at a server of your own.")

    @property
    def _host(self) -> str:
        """The endpoint's host, for messages. The rest of an address may hold a secret."""
        return urlsplit(self.endpoint).netloc.rpartition("@")[2]

    @property
    def _is_openai(self) -> bool:
        return bool(_OPENAI.fullmatch(urlsplit(self.endpoint).hostname or ""))

    def _connect(self) -> "openai.AsyncOpenAI":
        import openai

        # The SDK fills these in from the environment, whatever the host.
        account: Any = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
        return openai.AsyncOpenAI(
            base_url=self.endpoint,
            api_key=self._key or "unused",  # The SDK insists on one.
            default_headers=None if self._is_openai else account,
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
            max_retries=RETRIES,
        )

    async def _complete_with_fallbacks(
        self, client: "openai.AsyncOpenAI", request: Request
    ) -> Reply:
        """Asks again without each option that the server turns out not to support."""
        import openai

        left_out = set(self._rejected)
        unexplained: LlmError | None = None
        while True:
            arguments = self._arguments(request, left_out)
            try:
                completion = await self._send(client, arguments)
            except openai.APIStatusError as error:
                status, body = error.status_code, error.response.text
                rejected = _rejected_in(status, body, arguments)
                failure = self._failure(status, body)
                # A server that cannot stream does not always say so.
                may_be_streaming = "stream" in arguments and status in (400, 422, 501)
                if not rejected and may_be_streaming and not isinstance(failure, TooLong):
                    rejected, unexplained = {"stream"}, failure
                if not rejected:
                    # A server that can only stream now complains of that, so show its first error.
                    wants_a_stream = _OPTIONS["stream"].search(body)
                    raise (unexplained if unexplained and wants_a_stream else failure) from None
            else:
                rejected = _mishandled(completion, arguments)
                if not rejected:
                    reply = self._reply(completion, request)
                    # Only a good reply shows that the options were at fault.
                    self._rejected |= left_out
                    return reply
            left_out |= rejected

    def _arguments(self, request: Request, left_out: set[str]) -> dict[str, Any]:
        messages = [message._asdict() for message in request.messages]
        options: dict[str, Any] = {"temperature": 0}
        if "stream" not in left_out:
            options |= {"stream": True, "stream_options": {"include_usage": True}}
        if request.max_tokens:
            options["max_tokens"] = request.max_tokens
        if request.schema and "response_format" in left_out:
            schema = json.dumps(request.schema)
            messages[-1]["content"] += f"\n\nReply with JSON alone, in this schema: {schema}"
        elif request.schema:
            options["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": request.schema},
            }
        accepted = {name: value for name, value in options.items() if name not in left_out}
        return {"model": self.name, "messages": messages, **accepted}

    async def _send(self, client: "openai.AsyncOpenAI", arguments: dict[str, Any]) -> Completion:
        import httpx2
        import openai

        try:
            # One deadline over all the SDK's retries, so that a hang is waited for once.
            async with (
                asyncio.timeout(self._timeout),
                client.chat.completions.with_streaming_response.create(**arguments) as response,
            ):
                return await self._read_response(response.http_response)
        except TimeoutError:
            raise LlmError(
                f"{self._host} did not answer within {self._timeout:g} s. Try again, or "
                f"choose another LLM with {self._setup.name}."
            ) from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                raise LlmError(
                    f"Cannot reach {self._host}: {self._quote(str(cause) or 'timed out')} Check "
                    f"that the server is running, and {self._setup.address}."
                ) from None
            raise self._cut_off() from None

    async def _read_response(self, response: "httpx2.Response") -> Completion:
        """Reads a whole or a streamed reply, whichever it is, whatever was asked for."""
        import httpx2

        completion = Completion()
        body = ""
        try:
            if "text/event-stream" not in response.headers.get("content-type", "").lower():
                body = (await response.aread()).decode("utf-8-sig", "replace")
                if not re.match(r"\s*(data|event)?:", body):
                    completion.add(json.loads(body))
                    if not (completion.has_choice or completion.error):
                        raise self._not_a_chat_server(body)
                    return completion
                response.headers["content-type"] = "text/event-stream"
            wait = PROGRESS_SECONDS
            due = time.monotonic() + wait
            events: Any = aiter(httpx2.EventSource(response))
            async with aclosing(events):
                async for event in events:
                    if event.data.strip() == "[DONE]":
                        completion.is_closed = True
                        break
                    if event.event == "error":
                        completion.error = event.data
                    elif event.data.lstrip().startswith("{"):  # Others only keep the line open.
                        completion.add(event.json())
                    if time.monotonic() >= due:
                        self._progress(_progress_line(completion))
                        # Ever more seldom, since a log gets a line for each.
                        wait = min(2 * wait, 8 * PROGRESS_SECONDS)
                        due = time.monotonic() + wait
        except ValueError:
            if completion.has_choice:
                raise self._cut_off() from None
            raise self._not_a_chat_server(body) from None
        return completion

    def _reply(self, completion: Completion, request: Request) -> Reply:
        if error := completion.error:
            code = error.get("code") if isinstance(error, dict) else None
            raise self._failure(code if isinstance(code, int) else 0, error)
        if completion.refusal or completion.finish in FILTERED:
            reason = self._quote(completion.refusal or "its content filter stopped the reply")
            raise LlmError(f"{self.name} refused: {reason} Reword the text, or choose another LLM.")
        if completion.finish in OUT_OF_TOKENS:
            raise TooLong(
                f"{self.name}'s reply was cut short. Raise the server's limit on tokens, or split "
                "the problem."
            )
        if completion.finish is None:
            raise self._cut_off()
        if completion.finish not in ENDED:
            raise LlmError(
                f"{self.name}'s reply was cut short, and is not used. {self._host} gave as the "
                f"reason: {self._quote(completion.finish)} Try again, or choose another LLM with "
                f"{self._setup.name}."
            )
        if was_truncated(request, completion.input_tokens):
            raise TooLong(
                f"{self._host} read only {completion.input_tokens:,} tokens of the request. Give "
                "the LLM a longer context; for Ollama, set OLLAMA_CONTEXT_LENGTH to 16384 or more."
            )
        # Some servers file all that an LLM says under reasoning.
        text = completion.text if completion.text.strip() else completion.reasoning
        answer = answer_in(text, wants_json=request.schema is not None)
        return Reply(answer, completion.input_tokens, completion.output_tokens)

    def _failure(self, status: int, body: Any) -> LlmError:
        reason = reason_in(body)
        answered = f"{self._host} answered {status}" if status else f"{self._host} answered"
        kind = TooLong if is_too_long(status, reason) else LlmError
        remedy = advice(status, reason, self.name, self._setup)
        return kind(f"{answered}: {self._quote(reason)} {remedy}")

    def _cut_off(self) -> LlmError:
        return LlmError(
            f"The reply from {self._host} was cut off before its end, so none of it is used. Try "
            "again. If that keeps happening, a proxy on the way may be timing out."
        )

    def _not_a_chat_server(self, body: str) -> LlmError:
        reason = reason_in(body)
        sent = f", but: {self._quote(reason)}" if reason else "."
        return LlmError(f"{self._host} sent no chat completion{sent} Check {self._setup.address}.")

    def _quote(self, reason: str) -> str:
        return quoted(reason_in(reason), self._key, urlsplit(self.endpoint).password or "")


def _rejected_in(status: int, body: str, arguments: dict[str, Any]) -> set[str]:
    """The options that an error may be about."""
    if status not in (400, 403, 405, 406, 415, 422, 500, 501) or is_too_long(status, body):
        return set()
    return {name for name, words in _OPTIONS.items() if name in arguments and words.search(body)}


def _mishandled(completion: Completion, arguments: dict[str, Any]) -> set[str]:
    """The options that a server took, but that spoiled its reply."""
    if completion.error:
        return set()
    if completion.is_closed and completion.finish is None:
        return {"stream"}.intersection(arguments)  # Nothing tells whether the reply is whole.
    # LM Studio holds an LLM's reasoning to the schema, and then gives no answer.
    is_lost = completion.finish in ENDED and not (completion.text.strip() or completion.refusal)
    if is_lost and completion.reasoning and not _is_json(completion.reasoning):
        return {"response_format"}.intersection(arguments)
    return set()


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def _progress_line(completion: Completion) -> str:
    doing = "writing" if completion.text else "thinking"
    count = len(completion.text or completion.reasoning)
    return f"The LLM is {doing}" + (f" ({count:,} characters so far)" if count else "")
