"""Chat messages. Each is a dict, as it is stored, and also has the attributes of LangChain's."""

from collections.abc import Mapping
from typing import Any, ClassVar

from edged.api.message_fields import ROLES, role_of, text_of, tool_calls_of
from edged.core.data import Json, Values, as_text, printable, shorten
from edged.core.errors import Invalid

REMOVE_ALL_MESSAGES = "__remove_all__"
"""The id for a `RemoveMessage` that removes every message before it."""

_DEFAULTS: Values = {
    "content": "",
    "id": None,
    "name": None,
    "usage_metadata": None,
    "artifact": None,
    "status": "success",
}


class Message(dict[str, Any]):
    """A chat message: `message.content` and `message["content"]` are the same.

    ```python
    from edged import HumanMessage

    message = HumanMessage("Is the pump on?")
    assert message == {"role": "user", "content": message.content}
    ```

    Args:
        content: Text, or a list of parts, which may be text or images.
        fields: Other keys, such as `id`, `name`, `tool_calls` or `tool_call_id`.
    """

    type: ClassVar[str] = "chat"
    """LangChain's name for its role, such as `human`."""
    _role: ClassVar[str] = ""

    def __init__(self, content: Json = "", **fields: Json):
        given = {key: value for key, value in fields.items() if value is not None}
        super().__init__({"role": self._role, "content": content, **given})

    def __getattr__(self, name: str) -> Any:
        if name in self or name in _DEFAULTS:
            return self.get(name, _DEFAULTS.get(name))
        if name in ("additional_kwargs", "response_metadata"):
            return {}
        raise AttributeError(f"this {self.type} message has no '{name}'")

    def __setattr__(self, name: str, value: Json) -> None:
        self[name] = value

    def __eq__(self, other: object) -> bool:
        if is_langchain_message(other):
            from edged.api.langchain import to_langchain

            return bool(to_langchain(self) == other)
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> Values:
        return {"type": "any"}

    @property
    def text(self) -> str:
        """The content, without any part that is not text."""
        return text_of(self.content)

    def pretty_print(self) -> None:
        """Print it for a person, with its tool calls."""
        calls = [f"{one['name']} {as_text(one['args'])}" for one in tool_calls_of(self)]
        print(printable("\n".join(filter(None, [f"-- {self.type}", self.text, *calls]))))


class HumanMessage(Message):
    """A message from the user."""

    type, _role = "human", "user"


class SystemMessage(Message):
    """Instructions for the model."""

    type, _role = "system", "system"


class AIMessage(Message):
    """A model's answer."""

    type, _role = "ai", "assistant"

    @property
    def tool_calls(self) -> list[Values]:
        """The calls that it asks for, each with a `name`, `args` and an `id`."""
        return tool_calls_of(self)


class AIMessageChunk(AIMessage):
    """A piece of a streamed answer. Pieces can be joined with `+`."""

    def __add__(self, other: Mapping[str, Json]) -> "AIMessageChunk":
        joined = {**self, **other, "content": self.text + text_of(other["content"])}
        calls = self.tool_calls + tool_calls_of(other)
        return AIMessageChunk(**joined | {"tool_calls": calls or None})


class ToolMessage(Message):
    """A tool's result. Its `tool_call_id` is that of the call, and its `status` may be `error`."""

    type, _role = "tool", "tool"


class RemoveMessage(Message):
    """Tells `add_messages` to delete the message with this `id`."""

    type = "remove"

    def __init__(self, id: str):  # noqa: A002 (LangChain's name)
        dict.__init__(self, id=id, remove=True)


_BY_ROLE = {one._role: one for one in (HumanMessage, SystemMessage, AIMessage, ToolMessage)}


def restored(stored: Mapping[str, Json], kind: type[Message] | None = None) -> Message:
    """With exactly the keys that were stored."""
    by_role = RemoveMessage if stored.get("remove") else _BY_ROLE.get(role_of(stored), Message)
    message = dict.__new__(kind or by_role)
    message.update(stored)
    return message


def as_message(given: object) -> Message:
    """From text, a `(role, content)` pair, a dict, or a message of LangChain's."""
    match given:
        case Message():
            return given
        case str():
            return HumanMessage(given)
        case [str(role), content]:
            return restored({"role": ROLES.get(role, role), "content": content})
        case Mapping():
            return restored(given)
    if is_langchain_message(given):
        from edged.api.langchain import from_langchain

        return restored(from_langchain(given))
    raise Invalid(
        f"a message is text, a (role, content) pair or a dict, not {shorten(repr(given), 60)}"
    )


def is_langchain_message(value: object) -> bool:
    """It imports nothing."""
    return is_langchain_class(type(value), "BaseMessage")


def is_langchain_class(kind: object, name: str) -> bool:
    bases = getattr(kind, "__mro__", ())
    return any(one.__name__ == name and one.__module__.startswith("langchain") for one in bases)
