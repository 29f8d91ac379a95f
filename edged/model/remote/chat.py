"""One turn of a chat with a server, through its maker's client, with native tool calls."""

import asyncio
import importlib
import re
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType
from typing import Protocol

import httpx2
import msgspec
from msgspec import structs

from edged.core.chat import ChatMessage, ChatReply, ChatRequest, ToolCall
from edged.core.data import Values, new_id, shorten
from edged.core.errors import ModelError
from edged.model.remote.failures import OptionRefused, Transient, Unreachable
from edged.model.remote.link import Link
from edged.model.settings import ModelSettings
from edged.model.text.words import escape_control_tokens

MAX_ANSWER = 4 << 20
"""Bytes, of all that a server streams for one answer."""


@dataclass
class DraftCall:
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass
class Draft:
    """An answer, as far as it has come."""

    text: list[str] = field(default_factory=list)
    calls: dict[object, DraftCall] = field(default_factory=dict)
    reasoning: Values = field(default_factory=dict)
    stop: str | None = None
    """`stop`, `length`, or the server's own word for a failure."""
    input_tokens: int = 0
    output_tokens: int = 0


class Api(Protocol):
    """A module that speaks one maker's protocol."""

    sdk: ModuleType

    def options(self, request: ChatRequest, refused: frozenset[str]) -> Values:
        """What a server may refuse, and the request can do without."""

    def events(
        self,
        http: httpx2.AsyncClient,
        settings: ModelSettings,
        request: ChatRequest,
        options: Values,
    ) -> AsyncGenerator[Values, None]: ...

    def take(self, event: Values, draft: Draft) -> None: ...


class ChatServer:
    def __init__(self, link: Link):
        self._link = link
        self._refused = frozenset[str]()

    async def chat(self, request: ChatRequest, on_token: Callable[[str], object]) -> ChatReply:
        settings = self._link.settings
        settings.require_clients()
        api: Api = await asyncio.to_thread(
            importlib.import_module, f"edged.model.remote.{settings.api or 'openai'}_api"
        )
        names = {_wire_name(one.name): one.name for one in request.tools}
        if len(names) < len(request.tools):
            raise ModelError("two tools' names differ only in punctuation; rename one")
        sent, refused = _for_the_wire(request), self._refused
        async with self._link.asking() as attempts:
            while True:
                try:
                    options = api.options(sent, refused)
                    draft = await attempts.send(partial(self._stream, api, sent, options, on_token))
                except OptionRefused as refusal:
                    refused |= {refusal.option}
                else:
                    self._refused = refused
                    return _reply(draft, names, str(settings.name))

    async def _stream(
        self, api: Api, request: ChatRequest, options: Values, on_token: Callable[[str], object]
    ) -> Draft:
        link, draft, size = self._link, Draft(), 0
        # These are not chained: they may quote the key, which the link takes out of messages.
        try:
            async with (
                link.client() as http,
                aclosing(api.events(http, link.settings, request, options)) as events,
            ):
                async for event in events:
                    if (size := size + len(msgspec.json.encode(event))) > MAX_ANSWER:
                        raise ModelError(f"its answer passed {MAX_ANSWER >> 20} MiB")
                    seen = len(draft.text)
                    api.take(event, draft)
                    for piece in filter(None, draft.text[seen:]):
                        on_token(piece)
            if draft.stop:
                return draft
            cause = "its answer was cut off"
        except api.sdk.APIStatusError as error:
            if not error.response.is_success:
                link.refuse(error.response, error.response.text[:8192], options)
            cause = f"it reported {error.message}"
        except (api.sdk.APIError, httpx2.HTTPError) as error:
            if isinstance(error.__cause__, ModelError):  # from signing in
                raise error.__cause__ from None
            cause = str(error.__cause__ or error) or type(error).__name__
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise ModelError(f"its answer cannot be read: {error!r}") from None
        # A reader has seen what was streamed, so a broken answer is not begun again.
        raise (Unreachable if any(draft.text) else Transient)(cause)


def _wire_name(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:64]


def _for_the_wire(request: ChatRequest) -> ChatRequest:
    def message(one: ChatMessage) -> ChatMessage:
        calls = tuple(structs.replace(call, name=_wire_name(call.name)) for call in one.calls)
        return structs.replace(one, text=escape_control_tokens(one.text), calls=calls)

    return structs.replace(
        request,
        messages=tuple(map(message, request.messages)),
        tools=tuple(structs.replace(one, name=_wire_name(one.name)) for one in request.tools),
    )


def _reply(draft: Draft, names: dict[str, str], model: str) -> ChatReply:
    if draft.stop not in ("stop", "length"):
        raise ModelError(f"it stopped with '{draft.stop}'")
    if draft.stop == "length" and (draft.calls or not any(draft.text)):
        raise ModelError("it reached its limit of tokens before it had answered; raise max_tokens")
    calls: dict[str, ToolCall] = {}
    for one in draft.calls.values():
        try:
            args = msgspec.json.decode(one.arguments or "{}", type=dict)
        except (msgspec.DecodeError, RecursionError):
            wrong = shorten(one.arguments)
            raise ModelError(
                f"its arguments for {one.name} are not a JSON object: {wrong}"
            ) from None
        key = one.id if one.id and one.id not in calls else f"call_{new_id()}"
        calls[key] = ToolCall(key, names.get(one.name, one.name), args)
    message = ChatMessage(
        "assistant", "".join(draft.text), calls=tuple(calls.values()), reasoning=draft.reasoning
    )
    return ChatReply(
        message, model, draft.stop == "length", draft.input_tokens, draft.output_tokens
    )
