"""LangChain's messages and callbacks. Only a program that has imported LangChain loads this."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from langchain_core import messages as lc
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables.config import var_child_runnable_config

from edged.api.message_fields import role_of, tool_calls_of
from edged.core.data import Json, Values

_CLASSES: dict[str, Any] = {
    "user": lc.HumanMessage,
    "assistant": lc.AIMessage,
    "system": lc.SystemMessage,
    "tool": lc.ToolMessage,
}


def from_langchain(message: Any) -> Values:
    if isinstance(message, lc.RemoveMessage):
        return {"id": message.id, "remove": True}
    role = next((role for role, kind in _CLASSES.items() if isinstance(message, kind)), "")
    fields = message.model_dump(mode="json", exclude={"type"}).items()
    kept = {key: value for key, value in fields if value not in (None, [], {})}
    return {"role": role, "content": message.content, **kept}


def to_langchain(stored: Mapping[str, Json], *, is_chunk: bool = False) -> Any:
    if stored.get("remove"):
        return lc.RemoveMessage(id=stored["id"])
    fields = {key: value for key, value in stored.items() if key not in ("role", "type")}
    fields["content"] = "" if fields.get("content") is None else fields["content"]
    if "tool_calls" in fields:
        fields["tool_calls"] = tool_calls_of(stored)
    if not (kind := lc.AIMessageChunk if is_chunk else _CLASSES.get(role := role_of(stored))):
        return lc.ChatMessage(role=role, **fields)
    return kind(**fields)


class MessageListener(BaseCallbackHandler):
    """Passes on what LangChain's chat models write in a node."""

    run_inline = True

    def __init__(self, emit: Callable[[Any, Values], None]):
        self._emit = emit
        self._metadata: dict[UUID, Values] = {}

    def on_chat_model_start(self, *_: Any, run_id: UUID, **given: Any) -> None:
        tags = [one for one in given.get("tags") or () if not one.startswith("seq:step")]
        if "nostream" not in tags:
            self._metadata[run_id] = (given.get("metadata") or {}) | (
                {"tags": tags} if tags else {}
            )

    def on_llm_new_token(self, *_: Any, run_id: UUID, chunk: Any = None, **_others: Any) -> None:
        if run_id in self._metadata and hasattr(chunk, "message"):
            self._emit(chunk.message, self._metadata[run_id])

    def on_llm_end(self, response: Any, *, run_id: UUID, **_: Any) -> None:
        if (metadata := self._metadata.pop(run_id, None)) is not None:
            self._emit(response.generations[0][0].message, metadata)

    # A chat model streams its answer, even under `invoke`, to a handler that has these two.

    def tap_output_iter(self, _run_id: UUID, output: Any) -> Any:
        return output

    def tap_output_aiter(self, _run_id: UUID, output: Any) -> Any:
        return output


@contextmanager
def inherited(config: Any) -> Iterator[None]:
    """Within the block, LangChain's runnables take this config unless they are given another."""
    token = var_child_runnable_config.set(config)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)
