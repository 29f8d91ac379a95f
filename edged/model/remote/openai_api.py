"""OpenAI's chat completions, as llama-server, Ollama, Qwen and DeepSeek also serve them."""

from collections.abc import AsyncGenerator
from typing import Any

import httpx2
import msgspec
import openai

from edged.core.chat import ChatMessage, ChatRequest
from edged.core.data import Values, as_text
from edged.model.remote.chat import Draft, DraftCall
from edged.model.settings import ModelSettings

sdk = openai

_THOUGHT = "reasoning_content"
"""DeepSeek refuses a conversation with tools unless it gets this back."""
_STOPS = {"tool_calls": "stop", "function_call": "stop"}


def options(request: ChatRequest, refused: frozenset[str]) -> Values:
    choice = {"any": "required", "none": "none"}.get(request.tool_choice)
    wanted = {
        "max_completion_tokens" if "max_tokens" in refused else "max_tokens": request.max_tokens,
        "temperature": request.temperature,
        "stream_options": {"include_usage": True},
        "tool_choice": choice if request.tools else None,
    }
    return {key: one for key, one in wanted.items() if one is not None and key not in refused}


async def events(
    http: httpx2.AsyncClient, settings: ModelSettings, request: ChatRequest, options: Values
) -> AsyncGenerator[Values, None]:
    client = openai.AsyncOpenAI(
        api_key="unused", base_url=settings.address, max_retries=0, http_client=http
    )
    tools: Any = [
        {"type": "function", "function": msgspec.to_builtins(one)} for one in request.tools
    ]
    messages: Any = list(map(_message, request.messages))
    async with await client.chat.completions.create(
        model=str(settings.name),
        messages=messages,
        tools=tools or openai.omit,
        stream=True,
        extra_body=options,
    ) as stream:
        async for chunk in stream:
            yield chunk.to_dict(mode="json", warnings=False)


def take(event: Values, draft: Draft) -> None:
    if usage := event.get("usage"):
        draft.input_tokens = int(usage.get("prompt_tokens") or 0)
        draft.output_tokens = int(usage.get("completion_tokens") or 0)
    for choice in (event.get("choices") or [])[:1]:
        delta = choice.get("delta") or {}
        if text := delta.get("content"):
            parts = text if isinstance(text, list) else [{"text": text}]
            draft.text.append("".join(one.get("text", "") for one in parts))
        if (thought := delta.get(_THOUGHT)) is not None:
            draft.reasoning[_THOUGHT] = draft.reasoning.get(_THOUGHT, "") + thought
        for part in delta.get("tool_calls") or ():
            _take_call(part, draft)
        if stop := choice.get("finish_reason"):
            draft.stop = _STOPS.get(stop, stop)


def _take_call(part: Values, draft: Draft) -> None:
    """Some servers give every call the index 0, or none, and some repeat an id as empty text."""
    index, given, function = part.get("index"), part.get("id"), part.get("function") or {}
    call = draft.calls.setdefault(index, DraftCall())
    name = function.get("name")
    if name and call.name and (name != call.name or (given and given != call.id)):
        draft.calls = {object() if key == index else key: one for key, one in draft.calls.items()}
        call = draft.calls[index] = DraftCall()
    call.id, call.name = call.id or str(given or ""), call.name or str(function.get("name") or "")
    arguments = function.get("arguments") or ""
    call.arguments += arguments if isinstance(arguments, str) else as_text(arguments)


def _message(message: ChatMessage) -> Values:
    sent: Values = {"role": message.role, "content": message.text}
    if message.images:
        sent["content"] = [
            *([{"type": "text", "text": message.text}] if message.text else []),
            *({"type": "image_url", "image_url": {"url": one}} for one in message.images),
        ]
    if message.role == "tool":
        sent["tool_call_id"] = message.answers
    if message.calls:
        sent["tool_calls"] = [
            {
                "id": one.id,
                "type": "function",
                "function": {"name": one.name, "arguments": as_text(one.args)},
            }
            for one in message.calls
        ]
    if _THOUGHT in message.reasoning:
        sent[_THOUGHT] = message.reasoning[_THOUGHT]
    return sent
