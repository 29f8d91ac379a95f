"""A program's messages and tools, as a model is given them, and its reply as a message."""

import inspect
from collections.abc import Mapping
from typing import Any, Literal

from edged.api.message_fields import role_of, tool_calls_of
from edged.api.messages import AIMessage, Message, as_message
from edged.api.open_tools import OpenTool
from edged.api.shapes import schema_of
from edged.api.tools import Invokable
from edged.core.chat import ChatMessage, ChatReply, ChatTool, ToolCall
from edged.core.data import Json, shorten
from edged.core.errors import Invalid
from edged.model.grammar import arguments_of
from edged.model.schemas import inlined

_ROLES: tuple[Literal["system", "user", "assistant", "tool"], ...] = (
    "system",
    "user",
    "assistant",
    "tool",
)
_REASONING = ("reasoning_content", "thinking_blocks")


def listed(given: Any) -> list[Any]:
    """Text, one message, a list of them, or what a prompt template of LangChain's gives."""
    if hasattr(type(given), "to_messages"):
        given = given.to_messages()
    if not (messages := list(given) if isinstance(given, list | tuple) else [given]):
        raise Invalid("a chat model needs at least one message")
    return messages


def as_tool(given: Any) -> Invokable:
    if isinstance(given, Invokable):
        return given
    if hasattr(given, "tool_call_schema") or inspect.isroutine(given):
        return OpenTool(given)
    raise Invalid(f"a tool is a function, or one of LangChain's, and not {given!r:.60}")


def chat_tool(given: Any) -> ChatTool:
    """A class or a JSON Schema is shown as a tool too, though nothing can call it."""
    if isinstance(given, type):
        schema = schema_of(given)
        return ChatTool(given.__name__, schema.pop("description", ""), schema)
    if isinstance(given, Mapping):
        own = given.get("function", given)
        schema = inlined(dict(own.get("parameters") or own.get("input_schema") or own))
        return ChatTool(
            own.get("name") or own.get("title") or "answer", own.get("description", ""), schema
        )
    tool = as_tool(given)
    return ChatTool(tool.name, tool.description, inlined(arguments_of(tool.spec)))


def chat_message(message: Message) -> ChatMessage:
    if not (role := next((one for one in _ROLES if one == role_of(message)), None)):
        raise Invalid(f"a message's role is one of {', '.join(_ROLES)}, not '{role_of(message)}'")
    parts = message.content if isinstance(message.content, list) else ()
    more = message.additional_kwargs
    return ChatMessage(
        role,
        message.text,
        tuple(filter(None, map(_image_url, parts))),
        tuple(
            ToolCall(str(one.get("id")), one["name"], one["args"]) for one in tool_calls_of(message)
        ),
        str(message.get("tool_call_id", "")),
        message.status == "error",
        {key: more[key] for key in _REASONING if key in more},
    )


def ai_message(reply: ChatReply, message_id: str) -> Message:
    said, read, written = reply.message, reply.input_tokens, reply.output_tokens
    calls = [
        {"name": one.name, "args": one.args, "id": one.id, "type": "tool_call"}
        for one in said.calls
    ]
    finish = "length" if reply.is_cut_short else "tool_calls" if calls else "stop"
    return as_message(
        AIMessage(
            said.text,
            id=message_id,
            tool_calls=calls or None,
            additional_kwargs=said.reasoning or None,
            usage_metadata={
                "input_tokens": read,
                "output_tokens": written,
                "total_tokens": read + written,
            },
            response_metadata={"model_name": reply.model, "finish_reason": finish}
            | ({"note": reply.note} if reply.note else {}),
        )
    )


def _image_url(part: Json) -> str | None:
    """In OpenAI's, LangChain's or Anthropic's form."""
    match part:
        case str() | {"type": "text" | "reasoning" | "thinking" | "tool_use" | "tool_call"}:
            return None
        case {"type": "image_url", "image_url": {"url": str(url)} | str(url)}:
            return url
        case {"type": "image", "url": str(url)} | {"type": "image", "source": {"url": str(url)}}:
            return url
        case (
            {"type": "image", "base64": str(data), "mime_type": str(kind)}
            | {"type": "image", "data": str(data), "mime_type": str(kind)}
            | {"type": "image", "source": {"data": str(data), "media_type": str(kind)}}
        ):
            return f"data:{kind};base64,{data}"
    raise Invalid(f"a part of a message is text or an image, not {shorten(repr(part), 80)}")
