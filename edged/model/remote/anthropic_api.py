"""Anthropic's Messages API."""

import itertools
from collections.abc import AsyncGenerator, Iterator
from typing import Any

import anthropic
import httpx2

from edged.core.chat import ChatMessage, ChatRequest
from edged.core.data import Values
from edged.model.remote.chat import Draft, DraftCall
from edged.model.settings import ModelSettings

sdk = anthropic

MAX_TOKENS = 8192
"""The API has no default."""

_THOUGHT = "thinking_blocks"
"""Those before a call must be sent back with it, unchanged."""
_STOPS = {
    "end_turn": "stop",
    "tool_use": "stop",
    "stop_sequence": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
}


def options(request: ChatRequest, refused: frozenset[str]) -> Values:
    is_chosen = request.tools and request.tool_choice != "auto"
    wanted = {
        "temperature": request.temperature,
        "tool_choice": {"type": request.tool_choice} if is_chosen else None,
    }
    return {key: one for key, one in wanted.items() if one is not None and key not in refused}


async def events(
    http: httpx2.AsyncClient, settings: ModelSettings, request: ChatRequest, options: Values
) -> AsyncGenerator[Values, None]:
    address = settings.address.rstrip("/").removesuffix("/v1")  # which the client adds
    client = anthropic.AsyncAnthropic(
        api_key="unused", base_url=address, max_retries=0, http_client=http
    )
    tools: Any = [
        {"name": one.name, "description": one.description, "input_schema": one.parameters}
        for one in request.tools
    ]
    spoken = (one for one in request.messages if one.role != "system")
    messages: Any = [
        {"role": role, "content": blocks}
        for role, turn in itertools.groupby(spoken, _role)
        if (blocks := [block for one in turn for block in _blocks(one)])
    ]
    system = "\n\n".join(one.text for one in request.messages if one.role == "system")
    async with await client.messages.create(
        model=str(settings.name),
        max_tokens=request.max_tokens or MAX_TOKENS,
        system=system or anthropic.omit,
        messages=messages,
        tools=tools or anthropic.omit,
        stream=True,
        extra_body=options,
    ) as stream:
        async for event in stream:
            yield event.to_dict(mode="json", warnings=False)


def take(event: Values, draft: Draft) -> None:
    usage = event.get("usage") or event.get("message", {}).get("usage") or {}
    draft.input_tokens = int(usage.get("input_tokens") or draft.input_tokens)
    draft.output_tokens = int(usage.get("output_tokens") or draft.output_tokens)
    match event.get("content_block") or event.get("delta"):
        case {"type": "text" | "text_delta", "text": str(text)}:
            draft.text.append(text)
        case {"type": "tool_use", "id": str(key), "name": str(name)}:
            draft.calls[event["index"]] = DraftCall(key, name)
        case {"type": "input_json_delta", "partial_json": str(text)}:
            draft.calls[event["index"]].arguments += text
        case {"type": "thinking" | "redacted_thinking"}:
            draft.reasoning.setdefault(_THOUGHT, []).append(event["content_block"])
        case {"type": "thinking_delta", "thinking": str(text)}:
            draft.reasoning[_THOUGHT][-1]["thinking"] += text
        case {"type": "signature_delta", "signature": str(text)}:
            draft.reasoning[_THOUGHT][-1]["signature"] = text
        case {"stop_reason": str(stop)}:
            draft.stop = _STOPS.get(stop, stop)


def _role(message: ChatMessage) -> str:
    return "assistant" if message.role == "assistant" else "user"


def _blocks(message: ChatMessage) -> Iterator[Values]:
    content = list(map(_image, message.images))
    content += [{"type": "text", "text": message.text}] if message.text.strip() else []
    if message.role == "tool":
        result = {"tool_use_id": message.answers, "content": content, "is_error": message.failed}
        yield {"type": "tool_result", **result}
        return
    yield from message.reasoning.get(_THOUGHT, ())
    yield from content
    for call in message.calls:
        yield {"type": "tool_use", "id": call.id, "name": call.name, "input": call.args}


def _image(url: str) -> Values:
    if not url.startswith("data:"):
        return {"type": "image", "source": {"type": "url", "url": url}}
    kind, _, data = url.removeprefix("data:").partition(";base64,")
    return {"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}}
