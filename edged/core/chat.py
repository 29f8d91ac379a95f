"""A conversation with a chat model, in one form for every kind of model."""

from collections.abc import Callable
from typing import Literal, Protocol

from msgspec import Struct

from edged.core.data import Values


class ChatTool(Struct, frozen=True):
    name: str
    description: str
    parameters: Values
    """One JSON Schema for all of its arguments, with no references."""


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    args: Values


class ChatMessage(Struct, frozen=True, omit_defaults=True):
    role: Literal["system", "user", "assistant", "tool"]
    text: str = ""
    images: tuple[str, ...] = ()
    """Each is a URL, which may be a `data:` one."""
    calls: tuple[ToolCall, ...] = ()
    answers: str = ""
    """For a tool's result, the id of the call."""
    failed: bool = False
    reasoning: Values = {}
    """What a server sent of its model's reasoning. Some demand it back, unchanged."""


class ChatRequest(Struct, frozen=True, omit_defaults=True, tag=True):
    messages: tuple[ChatMessage, ...]
    tools: tuple[ChatTool, ...] = ()
    tool_choice: Literal["auto", "any", "none"] = "auto"
    max_tokens: int | None = None
    temperature: float | None = None


class ChatReply(Struct, frozen=True, omit_defaults=True, tag=True):
    message: ChatMessage
    model: str = ""
    is_cut_short: bool = False
    """Its text stops at the limit of tokens. A call that is cut short is an error instead."""
    input_tokens: int = 0
    output_tokens: int = 0
    note: str = ""


class Chatter(Protocol):
    async def chat(self, request: ChatRequest, on_token: Callable[[str], object]) -> ChatReply:
        """`on_token` gets the text as it is written. Raises `ModelError` if it cannot answer."""
