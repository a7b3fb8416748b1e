import asyncio
import json
import socket
import threading

import pytest
from optmd.llm import remote
from optmd.llm.choose import open_llm
from optmd.llm.interface import LlmError, Message, Request, TooLong
from optmd.llm.remote import RemoteLlm

KEY = "sk-not-a-real-key"
SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}}
ASK = Request((Message("user", "Is it right?"),), SCHEMA, max_tokens=50)
AT_ONCE = {"Retry-After-Ms": 1}


def says(content, finish_reason="stop", **more):
    choice = {"finish_reason": finish_reason, "message": {"content": content, **more}}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}, {}


def fails(status, message):
    return status, {"error": {"message": message}}, AT_ONCE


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
        (fails(401, f"Incorrect key {KEY}"), LlmError, "Check OPENAI_API_KEY"),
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
async def test_a_failure_says_what_to_do_and_hides_the_key(endpoint, answer, kind, remedy):
    endpoint(answer)
    with pytest.raises(LlmError, match=remedy) as raised:
        await RemoteLlm("large").complete(ASK)
    assert raised.type is kind
    assert KEY not in str(raised.value)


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
