import asyncio
import json
import socket
import threading
from functools import partial

import httpx2
import openai
import pytest
from optmd.llm import remote
from optmd.llm.choose import open_llm
from optmd.llm.completion import was_truncated
from optmd.llm.failures import VS_CODE
from optmd.llm.interface import LlmError, Message, Request, TooLong
from optmd.llm.remote import RemoteLlm

KEY = "sk-not-a-real-key"
SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}}
ASK = Request((Message("user", "Is it right?"),), SCHEMA, max_tokens=50)
AT_ONCE = {"Retry-After-Ms": 1}
SSE, DONE = {"Content-Type": "text/event-stream"}, "data: [DONE]"
PAGE = b"<!DOCTYPE html><html><title>Bad Gateway &amp; more</title><script>go()</script></html>"
INNER = json.dumps({"error": {"message": "prompt is too long"}})
WRAPPED = {"error": {"message": "Provider returned error", "metadata": {"raw": INNER}}}


def says(content, finish_reason="stop", **more):
    choice = {"finish_reason": finish_reason, "message": {"content": content, **more}}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}, {}


def fails(status, message):
    return status, {"error": {"message": message}}, AT_ONCE


def piece(content, finish_reason=None, **more):
    return {"choices": [{"delta": {"content": content, **more}, "finish_reason": finish_reason}]}


def streams(*pieces):
    lines = (
        p if isinstance(p, str) else f"data: {json.dumps(p, ensure_ascii=False)}" for p in pieces
    )
    return 200, "".join(f"{line}\r\n\r\n" for line in lines).encode(), SSE


@pytest.fixture
def endpoint(serve, monkeypatch):
    """Gives each answer in turn, and the last for ever. Returns the requests as they come."""

    def start(*answers):
        requests = []

        def answer(request):
            requests.append(json.loads(request.body))
            given = answers[min(len(requests), len(answers)) - 1]
            return given() if callable(given) else given

        monkeypatch.setenv("OPENAI_BASE_URL", f"{serve(answer)}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        return requests

    return start


async def test_asks_for_the_schema_and_counts_tokens(endpoint):
    requests = endpoint(says('{"ok": true}'))
    reply = await RemoteLlm("large").complete(ASK)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ('{"ok": true}', 7, 3)
    assert requests[0]["model"] == "large"
    assert requests[0]["response_format"]["json_schema"]["schema"] == SCHEMA


async def test_a_server_of_ones_own_needs_no_key(endpoint, monkeypatch):
    endpoint(says("{}"))
    monkeypatch.delenv("OPENAI_API_KEY")
    assert (await RemoteLlm("large").complete(ASK)).text == "{}"


@pytest.mark.parametrize(
    "content",
    [
        '```json\n{"ok": true}\n```',
        'Here it is:\r\n```\r\n{"ok": true}\r\n```\r\nAnything else?',
        '<think>Perhaps {"ok": false}?</think>\n{"ok": true}',
        'The set {a, b} fits.</think>{"ok": true}',
        'Take the set {a, b}. So: {"ok": true} Done.',
    ],
)
async def test_what_surrounds_the_json_is_dropped(endpoint, content):
    endpoint(says(content))
    assert (await RemoteLlm("large").complete(ASK)).text == '{"ok": true}'


async def test_tags_and_fences_inside_the_json_stay(endpoint):
    content = json.dumps({"quote": "</think> and ```json\n{}\n```"})
    endpoint(says(content))
    assert (await RemoteLlm("large").complete(ASK)).text == content


@pytest.mark.parametrize("status", [429, 500, 503])
async def test_a_passing_failure_is_retried(endpoint, status):
    requests = endpoint(fails(status, "Busy"), says("{}"))
    assert (await RemoteLlm("large").complete(ASK)).text == "{}"
    assert len(requests) == 2


@pytest.mark.parametrize(
    ("answer", "kind", "remedy"),
    [
        (fails(401, f"Incorrect key {KEY}"), LlmError, r"key \*+\. Check OPENAI_API_KEY"),
        (fails(401, "Incorrect key: sk-not-a*****-key."), LlmError, r"key: \*\*\*\. Check"),
        (fails(402, "Insufficient credits"), LlmError, "credits. Add credit"),
        (fails(403, "Region not supported"), LlmError, "Region not supported. Ask the provider"),
        (fails(400, "large is not a valid model ID"), LlmError, "ID. Check the name `large`"),
        (fails(400, "This model takes only images"), LlmError, "does not take this request"),
        (fails(429, "Quota exceeded: see your billing details"), LlmError, "Add credit"),
        (fails(500, "model requires more system memory"), LlmError, "smaller LLM"),
        (fails(504, "The upstream took too long to respond"), LlmError, "timed out"),
        (fails(502, "The upstream took too long to respond"), LlmError, "Try again later"),
        ((502, PAGE, AT_ONCE), LlmError, "502: Bad Gateway & more. Try again later"),
        (fails(502, f"Upstream said {PAGE.decode()}"), LlmError, "said Bad Gateway & more. Try"),
        ((413, PAGE, {}), TooLong, "longer context"),
        ((400, WRAPPED, {}), TooLong, "Provider returned error: prompt is too long"),
        (says('{"ok": true}', "error"), LlmError, "cut short.*reason: error"),
        (says('{"ok": true}', "MAX_TOKENS"), TooLong, "cut short"),
        (says('{"ok": true}', "insufficient_system_resource"), LlmError, "cut short"),
        (says('{"ok": true}', None), LlmError, "cut off"),
        (says("<|channel|>analysis<|message|>{}<|end|>"), LlmError, "empty reply"),
        (streams(piece('{"ok": true}')), LlmError, "cut off"),
        ((200, b'data: {"choi', {**SSE, "Content-Length": 99}), LlmError, "cut off"),
        (
            streams(piece("{}"), {"error": {"code": 402, "message": "Spent"}}),
            LlmError,
            "Add credit",
        ),
        (streams(piece("{}"), piece("", "length"), DONE), TooLong, "cut short"),
        (streams(piece("{}", "length"), piece("", "stop"), DONE), TooLong, "cut short"),
        (streams(piece("{}"), 'data: {"choices": [{"del'), LlmError, "cut off"),
        (says('<think>Perhaps {"ok": true}, or'), LlmError, "empty reply"),
        ((403, b"<center><b>Blocked</b> here</center>", {}), LlmError, "403: Blocked here. Ask"),
        (fails(404, "Not supported in v1/chat/completions"), LlmError, "needs an LLM that takes"),
        ((200, b"event: error\ndata: Overloaded\n\n", SSE), LlmError, "answered: Overloaded"),
        (fails(404, "No such model"), LlmError, "No such model. Check the name `large`"),
        (fails(429, "Slow down"), LlmError, "Wait and try again"),
        (fails(500, f"Broke on {KEY}"), LlmError, "Try again later"),
        (fails(400, "Maximum context length is 8192; lower max_tokens"), TooLong, "longer context"),
        (says('{"ok": tr', "length"), TooLong, "cut short"),
        (says(""), LlmError, "empty reply"),
        (says("<think>Hm.</think>"), LlmError, "empty reply"),
        (says(None, refusal="I cannot help"), LlmError, "refused: I cannot help"),
        (says(None, "content_filter"), LlmError, "refused"),
        ((200, b"<html>Sign in</html>", {"Content-Type": "text/html"}), LlmError, "no chat"),
        ((200, b'{"choices": [', {}), LlmError, "no chat completion"),
        (fails(200, "Upstream is down"), LlmError, "Upstream is down"),
        ((200, {"choices": []}, {}), LlmError, "no chat completion"),
    ],
)
async def test_a_failure_says_what_to_do_and_hides_the_key(
    endpoint, empty_cache, answer, kind, remedy
):
    endpoint(answer)
    with pytest.raises(LlmError, match=remedy) as raised:
        await open_llm("openai:large", print).complete(ASK)
    assert raised.type is kind
    assert KEY not in str(raised.value) and "<" not in str(raised.value)
    assert not any(empty_cache.rglob("*.json"))


@pytest.mark.parametrize("status", [401, 402, 404, 405, 500])
async def test_advice_in_vs_code_names_its_command_and_no_variable(endpoint, status):
    endpoint(fails(status, "No"))
    with pytest.raises(LlmError, match="optmd: Choose LLM") as raised:
        await RemoteLlm("large", setup=VS_CODE).complete(ASK)
    assert "OPENAI" not in str(raised.value) and "--llm" not in str(raised.value)


THINKING = {"type": "thinking", "thinking": [{"type": "text", "text": "{no}"}]}
OK, STOP = '{"ok": true}', piece("", "stop")


@pytest.mark.parametrize(
    "answer",
    [
        streams({"choices": []}, piece('{"ok"'), ": PROCESSING", piece(": true}"), STOP, DONE),
        streams(piece(OK, "eos")),
        streams(piece(OK), "event: ping\r\ndata: alive", "data: null", STOP, DONE),
        says(['{"ok"', {"type": "output_text", "text": ": true}"}]),
        streams(piece(None, reasoning="{no}"), piece([THINKING]), piece(OK), STOP, DONE),
        (200, streams(piece(OK), STOP, DONE)[1], {"Content-Type": "text/plain"}),
        (200, {"choices": [{"message": {"content": OK}}]}, {}),
        says([THINKING, {"type": "text", "text": OK}]),
        says(OK, reasoning_content="{no}"),
        says("", reasoning_content=OK),
        says(f"[THINK]{{no}}[/THINK]{OK}"),
        says(
            f"<|channel|>analysis<|message|>{{no}}<|end|><|channel|>final<|message|>{OK}<|return|>"
        ),
    ],
)
async def test_the_answer_is_found_however_it_is_sent(endpoint, answer):
    requests = endpoint(answer)
    assert (await RemoteLlm("large").complete(ASK)).text == OK
    assert [request["stream"] for request in requests] == [True]


async def test_a_stream_shows_progress_and_reports_its_usage(endpoint, monkeypatch):
    monkeypatch.setattr(remote, "PROGRESS_SECONDS", 0)
    usage = {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}
    endpoint(streams(piece(None, reasoning_content="Hm"), piece("é\u2028x"), STOP, usage, DONE))
    news = []
    reply = await RemoteLlm("large", news.append).complete(Request(ASK.messages))
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("é\u2028x", 7, 3)
    assert news[:2] == [
        "The LLM is thinking (2 characters so far)",
        "The LLM is writing (3 characters so far)",
    ]


@pytest.mark.parametrize(
    ("first", "option"),
    [
        (fails(400, "Your organization must be verified to stream this model"), "stream"),
        (fails(403, "Streaming requests are not allowed"), "stream"),
        (fails(400, "Bad request"), "stream"),
        (streams(piece('{"ok": false}'), DONE), "stream"),
        (
            (422, {"message": {"detail": [{"loc": ["body", "stream_options"]}]}}, {}),
            "stream_options",
        ),
        (says("", reasoning_content="Let me see"), "response_format"),
    ],
)
async def test_an_option_that_fails_is_the_only_one_left_out(endpoint, first, option):
    requests = endpoint(first, says(OK))
    llm = RemoteLlm("large")
    assert [(await llm.complete(ASK)).text for _ in "12"] == [OK, OK]
    dropped = {option, "stream_options"} if option == "stream" else {option}
    assert [set(requests[0]) - set(request) for request in requests[1:]] == [dropped, dropped]


async def test_a_server_that_can_only_stream_has_its_first_reason_told(endpoint):
    endpoint(fails(400, "Input is not allowed"), fails(400, "Only stream mode is supported"))
    with pytest.raises(LlmError, match="Input is not allowed"):
        await RemoteLlm("large").complete(ASK)


async def test_a_failure_that_was_not_about_streaming_does_not_turn_it_off(endpoint):
    requests = endpoint(fails(400, "Bad request"), fails(400, "Bad request"), says(OK))
    llm = RemoteLlm("large")
    with pytest.raises(LlmError):
        await llm.complete(ASK)
    await llm.complete(ASK)
    assert ["stream" in request for request in requests] == [True, False, True]


@pytest.mark.parametrize(
    ("host", "is_told"),
    [
        ("api.openai.com", True),
        ("eu.api.openai.com", True),
        ("llm.invalid", False),
        ("api.openai.com.invalid", False),
        ("api.openai.com@llm.invalid", False),
    ],
)
async def test_only_openai_is_told_the_organisation_and_project(monkeypatch, host, is_told):
    sent = []

    def answer(request):
        sent.append(request.headers)
        return httpx2.Response(200, json=says(OK)[1])

    # The transport answers in this process, so no host is contacted.
    client = httpx2.AsyncClient(transport=httpx2.MockTransport(answer), trust_env=False)
    monkeypatch.setattr(openai, "AsyncOpenAI", partial(openai.AsyncOpenAI, http_client=client))
    monkeypatch.setenv("OPENAI_BASE_URL", f"https://{host}/v1")
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "made-up")
    await RemoteLlm("large").complete(ASK)
    assert ["openai-organization" in sent[0], "openai-project" in sent[0]] == [is_told, is_told]


@pytest.mark.parametrize(
    ("read", "is_cut"),
    [(0, False), (4300, False), (3325, False), (3510, False), (2050, True), (3584, True)],
)
def test_a_low_count_of_tokens_is_told_from_an_estimate(read, is_cut):
    # At least 3,700 tokens, though at four characters each it would be 3,325.
    prompt = "Bake at most 40 pies, and 9 buns. Then, stop now. " * 266
    assert was_truncated(Request((Message("user", prompt),)), read) == is_cut


@pytest.mark.parametrize("option", ["response_format", "temperature", "max_tokens"])
async def test_a_rejected_option_is_left_out_from_then_on(endpoint, option):
    requests = endpoint(fails(400, f"Unsupported parameter: '{option}'"), says("{}"))
    llm = RemoteLlm("large")
    await llm.complete(ASK)
    await llm.complete(ASK)
    assert [option in request for request in requests] == [True, False, False]
    schema_in_prompt = json.dumps(SCHEMA) in requests[-1]["messages"][-1]["content"]
    assert schema_in_prompt == (option == "response_format")


@pytest.mark.parametrize("layout", ['{"error": "%s"}', '[{"error": {"message": "%s"}}]', "%s"])
async def test_a_reason_counts_in_any_layout(endpoint, layout):
    reasons = "response_format must be text", "The input exceeds the limit of 9 tokens"
    requests = endpoint(*((400, (layout % reason).encode(), {}) for reason in reasons))
    with pytest.raises(TooLong):
        await RemoteLlm("large").complete(ASK)
    assert ["response_format" in request for request in requests] == [True, False]


async def test_a_prompt_that_the_server_cut_in_silence_is_too_long(endpoint):
    endpoint(says("{}"))
    with pytest.raises(TooLong, match="read only 7 tokens"):
        await RemoteLlm("large").complete(Request((Message("user", "word " * 50),)))


async def test_a_hang_ends_at_the_deadline(endpoint):
    release = threading.Event()
    endpoint(lambda: release.wait() and says("{}"))
    with pytest.raises(LlmError, match="did not answer within"):
        await RemoteLlm("large", timeout=0.1).complete(ASK)
    release.set()


async def test_a_server_that_is_down_is_named(monkeypatch):
    monkeypatch.setattr(remote, "RETRIES", 0)
    with socket.socket() as never_listens:
        never_listens.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{never_listens.getsockname()[1]}"
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://user:secret@{host}/v1")
        with pytest.raises(LlmError, match=f"Cannot reach {host}"):
            await RemoteLlm("large").complete(ASK)


def test_calls_overlap_up_to_the_bound(endpoint, monkeypatch):
    monkeypatch.setattr(remote, "CONCURRENT_CALLS", 2)
    pair, running, peaks = threading.Barrier(2, timeout=20), [], []

    def answer():
        running.append(1)
        peaks.append(len(running))
        pair.wait()
        running.pop()
        return says("{}")

    endpoint(answer)
    llm = RemoteLlm("large")

    async def one_file():
        await asyncio.gather(*(llm.complete(ASK) for _ in range(4)))

    asyncio.run(one_file())
    asyncio.run(one_file())
    assert max(peaks) == 2


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1:1/v1", "http://", "http://[::1", "http://127.0.0.1:1/v1?v=2", "http://127.0.0.1:x"],
)
async def test_a_mistyped_address_is_explained(monkeypatch, address):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    with pytest.raises(LlmError, match="must be an address like"):
        await RemoteLlm("large").complete(ASK)


async def test_the_cache_is_kept_by_endpoint_and_holds_no_key(endpoint, empty_cache):
    first = endpoint(says('{"ok": true}'))
    await open_llm("openai:large", print).complete(ASK)
    assert (await open_llm("openai:large", print).complete(ASK)).cached
    second = endpoint(says('{"ok": false}'))
    assert (await open_llm("openai:large", print).complete(ASK)).text == '{"ok": false}'
    assert len(first) == len(second) == 1
    assert not any(KEY in f"{path}{path.read_text()}" for path in empty_cache.rglob("*.json"))
