"""What answers for a `ChatModel`: one of edged's own models, or one of LangChain's."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakValueDictionary

import msgspec
from msgspec import structs

from edged.agents.conversion import ai_message
from edged.api.blocking import on_shared_loop
from edged.api.messages import Message, as_message
from edged.core.chat import ChatRequest, Chatter
from edged.core.clock import Clock
from edged.core.data import Values
from edged.core.errors import Invalid, Place
from edged.model.backends import model_of
from edged.model.settings import ModelSettings
from edged.syntax import Item, comparable, parse

_shared = WeakValueDictionary[str, Any]()
"""So that ten `ChatModel()`s do not load ten copies of the model."""


class Backend(Protocol):
    is_langchain: bool

    async def answer(
        self,
        request: ChatRequest,
        messages: Sequence[Message],
        message_id: str,
        on_token: Callable[[str], object],
    ) -> Message: ...

    async def close(self) -> None: ...


def backend_of(model: Any, given: Values) -> Backend:
    if isinstance(model, str | Path):
        keys = {"path" if isinstance(model, Path) else "name": model, **given}
        written = msgspec.to_builtins(keys, enc_hook=str)
        settings = parse(Item.of(written, Place("ChatModel")), ModelSettings)
        return _Own(_shared.setdefault(repr(comparable(settings)), model_of(settings, Clock())))
    if given:
        raise Invalid(f"'{min(given)}' goes with a model's name, and not with {model!r:.60}")
    if hasattr(model, "ainvoke"):
        return _LangChain(model)
    if hasattr(model, "chat"):
        return _Own(model)
    raise Invalid(f"a chat model is a name, a Path or one of LangChain's, not {model!r:.60}")


class _Own:
    """A model keeps to one event loop, whichever loops its callers have."""

    is_langchain = False

    def __init__(self, model: Chatter):
        self._model = model

    async def answer(
        self,
        request: ChatRequest,
        messages: Sequence[Message],
        message_id: str,
        on_token: Callable[[str], object],
    ) -> Message:
        return ai_message(await on_shared_loop(self._model.chat(request, on_token)), message_id)

    async def close(self) -> None:
        if leave := getattr(self._model, "__aexit__", None):
            await on_shared_loop(leave())


class _LangChain:
    """Its tokens reach a graph's stream through LangChain's own callbacks."""

    is_langchain = True

    def __init__(self, model: Any):
        self._model = model

    async def answer(
        self,
        request: ChatRequest,
        messages: Sequence[Message],
        message_id: str,
        on_token: Callable[[str], object],
    ) -> Message:
        from edged.api.langchain import to_langchain

        model = self._model
        if tools := [
            {"type": "function", "function": structs.asdict(one)} for one in request.tools
        ]:
            choice = {} if request.tool_choice == "auto" else {"tool_choice": request.tool_choice}
            model = model.bind_tools(tools, **choice)
        options = {"max_tokens": request.max_tokens, "temperature": request.temperature}
        given = {key: value for key, value in options.items() if value is not None}
        answer = as_message(await model.ainvoke(list(map(to_langchain, messages)), **given))
        answer.setdefault("id", message_id)
        return answer

    async def close(self) -> None:
        pass
