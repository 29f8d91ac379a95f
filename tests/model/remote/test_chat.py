"""Native tool calls, against simulated servers: errors, rests, streams and replies that break off.

The replies follow each maker's own documents. `test_chat_on_llama_server.py` has the real server.
"""

import asyncio
import base64
import json
from contextlib import asynccontextmanager

import pytest

from edged.agents.conversion import chat_message
from edged.api.messages import HumanMessage
from edged.core.chat import ChatMessage, ChatRequest, ChatTool, ToolCall
from edged.core.errors import ModelError
from edged.core.model import Turn
from edged.model.remote.client import RemoteModel
from edged.model.remote.fallback import REST, WithFallback
from edged.model.settings import Auth, ModelSettings
from edged.testing import ManualClock, ScriptedModel
from tests.model.local.test_worker import FAN
from tests.model.remote.test_client import FULL

pytestmark = pytest.mark.slow
each_api = pytest.mark.parametrize("api", ["openai", "anthropic"])

TOOL = ChatTool("fan.set", "Set the fan", {"type": "object", "properties": {}})
ASKED = ChatRequest((ChatMessage("system", "Be brief."), ChatMessage("user", "Go")), (TOOL,))
HEAD = "200 OK\r\nContent-Type: text/event-stream\r\n\r\n"


@asynccontextmanager
async def served(api, *replies, **settings):
    """A model, and each request. The last reply is given for ever."""
    asked, clock, left = [], ManualClock(), list(replies)
    began = clock.now()

    async def answer(reader, writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {key.lower(): value for key, value in (one.split(": ", 1) for one in lines)}
        body = (await reader.readexactly(int(headers["content-length"]))).decode()
        fields = json.loads(body) if body.startswith("{") else {"form": body}
        asked.append(
            fields | {"path": first.split()[1], "headers": headers, "at": clock.now() - began}
        )
        writer.write(f"HTTP/1.0 {left.pop(0) if left[1:] else left[0]}".encode())
        writer.close()

    async def no_wait(seconds):
        clock.advance(seconds)

    clock.sleep = no_wait
    async with await asyncio.start_server(answer, "127.0.0.1") as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        if settings.pop("oauth", False):
            settings["auth"] = Auth(token_url=f"{url}/token", client_id="board", scope="chat")
        model = RemoteModel(ModelSettings(url=f"{url}/v1", name="m", api=api, **settings), clock)
        model.clock = clock
        yield model, asked


def chunks(*deltas, stop="stop"):
    choices = [{"delta": one} for one in deltas] + [{"delta": {}, "finish_reason": stop}] * bool(
        stop
    )
    return HEAD + "".join(f"data: {json.dumps({'choices': [one]})}\n\n" for one in choices)


def blocks(*parts, stop="end_turn"):
    events = [
        {"type": "message_start", "message": {"usage": {"input_tokens": 9}}},
        {"type": "ping"},
    ]
    for index, (start, *deltas) in enumerate(parts):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": one} for one in deltas]
    if stop:
        events.append(
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 4}}
        )
    return HEAD + "".join(f"event: {one['type']}\ndata: {json.dumps(one)}\n\n" for one in events)


def reply(api, *texts, call=(), name="fan_set", stop="whole"):
    """`call` is its arguments, in pieces."""
    if api == "openai":
        first = {"index": 0, "id": "c1", "function": {"name": name}}
        parts = [first] * bool(call) + [
            {"index": 0, "function": {"arguments": one}} for one in call
        ]
        deltas = [{"content": one} for one in texts] + [{"tool_calls": [one]} for one in parts]
        stops = {
            "whole": "tool_calls" if call else "stop",
            "limit": "length",
            "refused": "content_filter",
        }
        return chunks(*deltas, stop=stops.get(stop))
    text = [{"type": "text", "text": ""}, *({"type": "text_delta", "text": one} for one in texts)]
    use = [{"type": "tool_use", "id": "c1", "name": name, "input": {}}]
    use += [{"type": "input_json_delta", "partial_json": one} for one in call]
    stops = {
        "whole": "tool_use" if call else "end_turn",
        "limit": "max_tokens",
        "refused": "refusal",
    }
    return blocks(text, *[use] * bool(call), stop=stops.get(stop))


def failure(status, message="no", headers=""):
    body = json.dumps({"type": "error", "error": {"type": "api_error", "message": message}})
    return f"{status} No\r\nContent-Type: application/json\r\n{headers}\r\n{body}"


async def ask(model, request=ASKED):
    return (await model.chat(request, lambda _: None)).message


@each_api
async def test_text_streams_and_a_call_is_put_together(api):
    async with served(api, reply(api, "On ", "it.", call=['{"per', 'cent": 7}'])) as (model, asked):
        answer = await model.chat(ASKED, (heard := []).append)
    assert answer.message == ChatMessage(
        "assistant", "On it.", calls=(ToolCall("c1", "fan.set", {"percent": 7}),)
    )
    assert heard == ["On ", "it."]
    assert asked[0]["path"] == {"openai": "/v1/chat/completions", "anthropic": "/v1/messages"}[api]


@each_api
@pytest.mark.parametrize(
    ("given", "cause", "requests"),
    [
        ({"call": ['{"percent": 7}'], "stop": None}, "was cut off", 3),
        ({"call": ['{"percent": 7'], "stop": "limit"}, "limit of tokens", 1),
        ({"call": ['{"percent": 7}'], "stop": "limit"}, "limit of tokens", 1),
        ({"call": ['{"percent": 7']}, "not a JSON object", 1),
        ({"call": ["[7]"]}, "not a JSON object", 1),
        ({"call": ["{}"], "stop": "refused"}, "it stopped with", 1),
    ],
)
async def test_a_call_that_did_not_arrive_whole_is_never_made(api, given, cause, requests):
    async with served(api, reply(api, **given)) as (model, asked):
        with pytest.raises(ModelError, match=cause):
            await ask(model)
    assert len(asked) == requests


@each_api
async def test_text_that_breaks_off_is_not_begun_again_and_text_at_its_limit_says_so(api):
    async with served(api, reply(api, "The", stop=None), reply(api, "The", stop="limit")) as (
        model,
        _,
    ):
        with pytest.raises(ModelError, match="cut off"):
            await ask(model)
        assert (await model.chat(ASKED, print)).is_cut_short


@each_api
async def test_a_busy_server_is_tried_again_when_it_says(api):
    mid_stream = (
        HEAD + 'event: error\ndata: {"type": "error", "error": {"message": "Overloaded"}}\n\n'
    )
    replies = (
        failure(429, headers="Retry-After: 17\r\n"),
        failure(529),
        mid_stream,
        reply(api, "ok"),
    )
    async with served(api, *replies, retries=3) as (model, asked):
        assert (await ask(model)).text == "ok"
    assert [one["at"] for one in asked] == [0, 17, 19, 23]


@each_api
async def test_a_refusal_is_not_retried_and_does_not_show_the_key(api, monkeypatch):
    monkeypatch.setenv("KEY", "sk-secret")
    async with served(api, failure(401, "bad key sk-secret"), key_env="KEY") as (model, asked):
        with pytest.raises(ModelError, match=r"answered 401 .*bad key \[secret\]"):
            await ask(model)
    assert len(asked) == 1


@each_api
@pytest.mark.parametrize(
    "body", ["200 OK\r\n\r\n<html>Log in", HEAD + "event: message_start\ndata: <\n\n"]
)
async def test_a_captive_portal_is_an_error(api, body):
    async with served(api, body) as (model, _):
        with pytest.raises(ModelError, match=r"cut off|cannot be read"):
            await ask(model)


@each_api
async def test_each_kind_of_credential_is_sent_and_none_from_the_environment(api, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "api-key: ambient")
    monkeypatch.setenv("KEY", "k")
    own = {"openai": {"authorization": "Bearer k"}, "anthropic": {"x-api-key": "k"}}[api]
    for settings, wanted in [
        ({}, {}),
        ({"key_env": "KEY"}, own),
        ({"key_env": "KEY", "auth": Auth(header="Api-Key")}, {"api-key": "k"}),
        ({"key_env": "KEY", "auth": Auth(username="u")}, {"authorization": "Basic dTpr"}),
    ]:
        async with served(api, reply(api, "ok"), **settings) as (model, asked):
            await ask(model)
        sent = asked[0]["headers"]
        assert {
            key: sent[key] for key in sent if key in ("authorization", "x-api-key", "api-key")
        } == wanted


@each_api
async def test_an_oauth_token_is_kept_until_it_runs_out_or_is_refused(api, monkeypatch):
    def token(name):
        body = {"access_token": name, "token_type": "Bearer", "expires_in": 600}
        return f"200 OK\r\nContent-Type: application/json\r\n\r\n{json.dumps(body)}"

    monkeypatch.setenv("KEY", "secret")
    ok, denied = reply(api, "ok"), '401 No\r\n\r\n{"error": "invalid_client"}'
    replies = token("a"), ok, ok, token("b"), ok, failure(401), token("c"), ok, denied
    async with served(api, *replies, oauth=True, key_env="KEY") as (model, asked):
        for rest in (0, 0, 600, 0):
            model.clock.advance(rest)
            await ask(model)
        model.clock.advance(600)
        with pytest.raises(ModelError, match="gave no token: invalid_client"):
            await ask(model)
    basic = f"Basic {base64.b64encode(b'board:secret').decode()}"
    sent = [one["headers"]["authorization"].replace(basic, "-")[-1] for one in asked]
    assert ("".join(sent), asked[0]["form"]) == (
        "-aa-bb-c-",
        "grant_type=client_credentials&scope=chat",
    )


async def test_requests_keep_to_their_rate():
    async with served("openai", reply("openai", "ok"), per_minute=2) as (model, asked):
        for _ in range(5):
            await ask(model)
    assert [one["at"] for one in asked] == [0, 0, 60, 60, 120]


async def test_the_local_model_stands_in_while_the_link_is_down_but_not_for_a_refusal():
    replies = failure(503), reply("openai", "far"), failure(401)
    async with served("openai", *replies, retries=0) as (remote, asked):
        model = WithFallback(remote, ScriptedModel("near", "disk"), remote.clock)
        answer = await model.chat(ASKED, print)
        assert (answer.message.text, "answered 503" in answer.note) == ("near", True)
        assert ((await model.score(FULL)).choices, len(asked)) == ({"disk": 1}, 1)
        remote.clock.advance(REST)
        assert (await ask(model)).text == "far"
        with pytest.raises(ModelError, match="answered 401"):
            await ask(model)


@each_api
@pytest.mark.parametrize(
    "part",
    [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
        {"type": "image", "base64": "AAAA", "mime_type": "image/png"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
    ],
)
async def test_an_image_in_any_form_goes_in_the_servers_own(api, part):
    message = chat_message(HumanMessage([{"type": "text", "text": "Which LED?"}, part]))
    async with served(api, reply(api, "Red.")) as (model, asked):
        await ask(model, ChatRequest((message,)))
    assert {
        "openai": {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
        "anthropic": {
            "type": "image",
            "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"},
        },
    }[api] in asked[0]["messages"][0]["content"]


def whole_call(key, index=0):
    return {"index": index, "id": key, "function": {"name": "fan_set", "arguments": "{}"}}


async def test_calls_are_told_apart_in_the_dialects_of_ollama_and_qwen():
    same_index = chunks({"tool_calls": [whole_call("a")]}, {"tool_calls": [whole_call("b")]})
    pieces = (
        {"id": "a", "function": {"name": "fan_set", "arguments": "{"}},
        {"id": "", "function": {"name": "", "arguments": "}"}},
    )
    empty_ids = chunks(*({"tool_calls": [one | {"index": 0}]} for one in pieces))
    async with served("openai", same_index, empty_ids) as (model, _):
        assert [[one.id for one in (await ask(model)).calls] for _ in range(2)] == [
            ["a", "b"],
            ["a"],
        ]


async def test_two_calls_with_no_index_and_no_id_do_not_run_together():
    parts = [{"function": {"name": "on"}}, {"function": {"name": "off", "arguments": '{"z": 1}'}}]
    async with served("openai", chunks({"tool_calls": parts})) as (model, _):
        assert [(one.name, one.args) for one in (await ask(model)).calls] == [
            ("on", {}),
            ("off", {"z": 1}),
        ]


async def test_deepseek_gets_its_reasoning_back_and_may_refuse_a_forced_call():
    refusal = failure(400, "Thinking mode does not support this tool_choice")
    thought = chunks(
        {"reasoning_content": "Hm"}, {"reasoning_content": "m."}, {"tool_calls": [whole_call("a")]}
    )
    async with served("openai", refusal, thought) as (model, asked):
        answer = await ask(model, ChatRequest(ASKED.messages, (TOOL,), "any"))
        await ask(
            model,
            ChatRequest(
                (*ASKED.messages, answer, ChatMessage("tool", "ok", answers="a")), (TOOL,), "any"
            ),
        )
    assert [one.get("tool_choice") for one in asked] == ["required", None, None]
    assert asked[2]["messages"][2:] == [
        {
            "role": "assistant",
            "content": "",
            "reasoning_content": "Hmm.",
            "tool_calls": [
                {"id": "a", "type": "function", "function": {"name": "fan_set", "arguments": "{}"}}
            ],
        },
        {"role": "tool", "content": "ok", "tool_call_id": "a"},
    ]


async def test_anthropic_gets_its_thinking_back_and_all_the_results_in_one_turn():
    thinking = (
        {"type": "thinking", "thinking": "", "signature": ""},
        {"type": "thinking_delta", "thinking": "Hm"},
        {"type": "signature_delta", "signature": "s"},
    )
    uses = [{"type": "tool_use", "id": key, "name": "fan_set", "input": {}} for key in "ab"]
    async with served("anthropic", blocks(thinking, *zip(uses), stop="tool_use")) as (model, asked):
        answer = await model.chat(ASKED, print)
        results = (
            ChatMessage("tool", "ok", answers="a"),
            ChatMessage("tool", "no", answers="b", failed=True),
        )
        await ask(model, ChatRequest((*ASKED.messages, answer.message, *results), (TOOL,)))
    _, said, told = asked[1]["messages"]
    assert said["content"] == [{"type": "thinking", "thinking": "Hm", "signature": "s"}, *uses]
    assert [(one["tool_use_id"], one["is_error"]) for one in told["content"]] == [
        ("a", False),
        ("b", True),
    ]
    assert (asked[1]["system"], answer.input_tokens, answer.output_tokens) == ("Be brief.", 9, 4)


@each_api
async def test_a_workflow_decides_and_calls_natively_under_the_same_checks(api):
    calls = [
        ("answer", '{"choice": "disk"}'),
        ("fan", '{"percent": 75}'),
        ("fan", '{"percent": 99}'),
    ]
    replies = [reply(api, call=[args], name=name) for name, args in calls]
    async with served(api, *replies, reply(api, "Sorry.")) as (model, _):
        assert (await model.score(FULL)).choices == {"hot": 0, "disk": 1}
        made = [await model.propose(Turn("", (FAN,), ("fan to 75",)), print) for _ in range(3)]
    assert [(one.tool, one.args) for one in made] == [
        ("fan", {"percent": 75}),
        (None, {}),
        (None, {}),
    ]
