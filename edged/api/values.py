"""A program's objects as the JSON data that the store keeps, and back.

A message or a `Command` is stored with a mark that says what it was. The store names no class and
holds no code, so reading it runs nothing.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import UNSET, structs

from edged.api import messages
from edged.api.messages import AIMessageChunk, Message
from edged.core.data import Json, Values
from edged.core.entries import Send
from edged.core.errors import Invalid
from edged.graph import Command
from edged.graph.state import OVERWRITE

MARK = "$is"
LANGCHAIN = "langchain message"

_SCALARS = frozenset([str, int, float, bool, type(None)])
_MESSAGE, _CHUNK, _LANGCHAIN_CHUNK = "message", "message chunk", "langchain message chunk"


@dataclasses.dataclass(frozen=True)
class Overwrite:
    """An update that replaces a key's value, and does not pass through its reducer."""

    value: Any
    """The new value."""


class Extended(dict[str, Any]):
    """A dict that can also be asked for some keys that it does not list.

    It equals LangGraph's, and still has what programs were given before it did.
    """

    def __init__(self, listed: Mapping[str, Any] = {}, unlisted: Mapping[str, Any] = {}):
        super().__init__(listed)
        self._unlisted = unlisted

    def __missing__(self, key: str) -> Any:
        return self._unlisted[key]

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or key in self._unlisted

    def get(self, key: str, default: Any = None) -> Any:
        return super().get(key, self._unlisted.get(key, default))


def is_pydantic(kind: object) -> bool:
    return isinstance(kind, type) and hasattr(kind, "model_validate")


def to_stored(value: object, *, is_typed: bool = False) -> Json:
    """With `is_typed`, a schema will restore such things as dates, so they may be stored as text.

    What cannot be stored is left as it is, for `plain` to refuse.
    """
    try:
        return _stored(value, is_typed)
    except RecursionError:
        raise Invalid("the value is not JSON data: it is nested too deeply") from None


def _stored(value: Any, is_typed: bool) -> Json:
    if type(value) in _SCALARS:
        return value
    if isinstance(value, Mapping):
        fields = {key: _stored(one, is_typed) for key, one in value.items()}
        if isinstance(value, Message):
            fields[MARK] = _CHUNK if isinstance(value, AIMessageChunk) else _MESSAGE
        return fields
    if isinstance(value, list | tuple):
        return value if _is_flat(value) else [_stored(one, is_typed) for one in value]
    if isinstance(value, Overwrite):
        return {OVERWRITE: _stored(value.value, is_typed)}
    if isinstance(value, Send):
        return {MARK: "send", **_stored(structs.asdict(value), is_typed)}
    if isinstance(value, Command) and value.resume is UNSET:
        parts = {"update": value.update, "goto": value.goto, "graph": value.graph}
        return {MARK: "command", **_stored(parts, is_typed)}
    if messages.is_langchain_message(value):
        from edged.api.langchain import from_langchain

        is_chunk = messages.is_langchain_class(type(value), "AIMessageChunk")
        return from_langchain(value) | {MARK: _LANGCHAIN_CHUNK if is_chunk else LANGCHAIN}
    if is_pydantic(type(value)):
        return _stored(dict(value), is_typed=True)
    if is_typed and dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _stored(
            {one.name: getattr(value, one.name) for one in dataclasses.fields(value)}, True
        )
    if is_typed and not isinstance(value, bytes | bytearray):
        return msgspec.to_builtins(value, enc_hook=lambda one: _refuse(one))
    return value


def from_stored(value: Json) -> Any:
    """A copy, so that the program may change it."""
    if type(value) is list:
        return value.copy() if _is_flat(value) else [from_stored(one) for one in value]
    if type(value) is not dict:
        return value
    fields = {key: from_stored(one) for key, one in value.items()}
    return _unmarked(fields) if MARK in fields else fields


def _unmarked(fields: Values) -> Any:
    rest = {key: one for key, one in fields.items() if key != MARK}
    mark = fields[MARK]
    if mark in (_MESSAGE, _CHUNK):
        return messages.restored(rest, AIMessageChunk if mark == _CHUNK else None)
    if mark in (LANGCHAIN, _LANGCHAIN_CHUNK):
        from edged.api.langchain import to_langchain

        return to_langchain(rest, is_chunk=mark == _LANGCHAIN_CHUNK)
    if mark == "command":
        goto = rest.pop("goto")
        return Command(goto=tuple(goto) if isinstance(goto, list) else goto, **rest)
    return Send(**rest) if mark == "send" else fields


def _is_flat(items: list[Any] | tuple[Any, ...]) -> bool:
    return _SCALARS.issuperset(map(type, items))


def _refuse(value: object) -> None:
    raise Invalid(f"the value is not JSON data: it holds {type(value).__name__}")
